/** The package's entry in Node, which adds files and the local time zone. */

import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { readChart } from "./folder.js";
import { platform } from "./platform.js";

const isRemote = (url: URL | string): boolean => /^https?:/.test(String(url));

platform.fetch = (url) => (isRemote(url) ? fetch(url) : readFile(url));
platform.readFile = readFileSync;
platform.readChart = readChart;
platform.localTimeZone = () => new Intl.DateTimeFormat().resolvedOptions().timeZone;

export * from "./index.js";
