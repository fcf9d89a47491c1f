/** What a chart is loaded from. A chart keeps it, to be loaded again when the engine has dropped it. */

import { invalidRequest } from "./error.js";
import { LoadedChart } from "./generated/charthouse.js";
import { encode, toBytes } from "./json.js";
import type { LoadOptions } from "./model.js";

export type Source = () => LoadedChart;

export function archiveSource(archive: Uint8Array | ArrayBuffer, options: LoadOptions): Source {
  const [json, bytes] = [encode(options), toBytes(archive, "a chart").slice()];
  return () => LoadedChart.fromArchive(json, bytes);
}

export function filesSource(entries: Iterable<readonly [string, string | Uint8Array]>, options: LoadOptions): Source {
  const files = Array.from(entries, (entry) => {
    if (!Array.isArray(entry)) throw invalidRequest("a file must be a pair of its path and its content");
    return { path: entry[0], bytes: toBytes(entry[1], `the content of ${entry[0]}`) };
  });
  const index = encode({ files: files.map(({ path, bytes }) => ({ path, size: bytes.length })), options });
  return joinedSource(index, concatenate(files.map((file) => file.bytes)));
}

/** Apart from its caller, so that the closure holds no second copy of the files. */
function joinedSource(index: Uint8Array, contents: Uint8Array): Source {
  return () => LoadedChart.fromFiles(index, contents);
}

function concatenate(parts: Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}
