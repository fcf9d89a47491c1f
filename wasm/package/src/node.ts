/** The package's entry in Node, which adds files and the local time zone. */

import { Buffer, isAscii } from "node:buffer";
import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { isFolder, listFolder, readChartFile } from "./beside.js";
import { readChart } from "./folder.js";
import { platform } from "./platform.js";
import { workspace } from "./workspace.js";

const isRemote = (url: URL | string): boolean => /^https?:/.test(String(url));

platform.fetch = (url) => (isRemote(url) ? fetch(url) : readFile(url));
// For ASCII, Node's decoder is several times slower than a copy.
platform.decode = (utf8) =>
  isAscii(utf8)
    ? Buffer.from(utf8.buffer, utf8.byteOffset, utf8.length).toString("latin1")
    : new TextDecoder().decode(utf8);
platform.readFile = readFileSync;
platform.readChart = readChart;
platform.readChartFile = readChartFile;
platform.isFolder = isFolder;
platform.listFolder = listFolder;
platform.workspace = workspace;
platform.localTimeZone = () => new Intl.DateTimeFormat().resolvedOptions().timeZone;

export * from "./index.js";
