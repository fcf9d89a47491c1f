/** What differs between a browser and Node. These are a browser's answers; `node.ts` replaces them. */

import type { LoadOptions } from "./model.js";
import type { Source } from "./source.js";

/** The folders and programs of unit tests. */
export interface Workspace {
  /** The names in a folder, with a `/` after those of folders. */
  list(folder: string): string[];
  read(path: string): Uint8Array | undefined;
  write(path: string, text: string): void;
  run(program: string, args: string[], input: Uint8Array): Uint8Array;
}

interface Platform {
  /** Fetches one of the package's own files. */
  fetch(url: URL | string): Promise<Response | Uint8Array>;
  decode(utf8: Uint8Array): string;
  /** Reads a file at once. */
  readFile?(path: URL | string): Uint8Array;
  readChart?(path: string, options: LoadOptions): Source;
  readChartFile?(folder: string, path: string): Uint8Array | undefined;
  isFolder?(path: string): boolean;
  listFolder?(path: string): string[];
  localTimeZone?(): string;
  workspace?: Workspace;
}

export const platform: Platform = {
  fetch: (url) => fetch(url),
  decode: (utf8) => new TextDecoder().decode(utf8),
};

/** The bytes of one of the package's own files. */
export async function bytesOf(file: Response | Uint8Array): Promise<Uint8Array<ArrayBuffer>> {
  if (ArrayBuffer.isView(file)) return new Uint8Array(file);
  if (!file.ok) throw new Error(`${file.url} gives status ${file.status}`);
  return new Uint8Array(await file.arrayBuffer());
}
