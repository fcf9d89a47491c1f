/** Reads and writes a chart's `.tgz`. */

import { Gunzip, gzipSync } from "fflate";
import { packTar, unpackTar } from "modern-tar";
import { FolderRules } from "../../../package/dist/generated/charthouse.js";
import { LARGEST_CHART } from "../shared/model.js";

export type Files = Map<string, Uint8Array>;

/** Small enough that what one step inflates to is no burden. */
const STEP = 1 << 14;

/** Lists the files of a chart's archives. The engine judges them, but passes over ignored ones, so size is bounded here. */
export class Unpacker {
  #room = 2 * LARGEST_CHART;

  /** The files under the archive's top folder. */
  async unpack(archive: Uint8Array): Promise<Files> {
    const files: Files = new Map();
    for (const { header, data } of await unpackTar(await this.#inflate(archive), { strict: false })) {
      const parts = header.name.split(/[/\\]/).slice(1);
      const path = parts.filter((part) => part !== "" && part !== ".").join("/");
      if (header.type !== "directory" && path) files.set(path, data ?? new Uint8Array());
    }
    return files;
  }

  #inflate(archive: Uint8Array): Promise<ArrayBuffer> {
    const parts: Uint8Array<ArrayBuffer>[] = [];
    const inflater = new Gunzip((part) => {
      this.#room -= part.length;
      parts.push(part as Uint8Array<ArrayBuffer>);
    });
    try {
      for (let at = 0; at < archive.length && this.#room > 0; at += STEP) {
        inflater.push(archive.subarray(at, at + STEP), at + STEP >= archive.length);
      }
    } catch {
      // Helm accepts junk after the end of the data.
    }
    if (this.#room <= 0) throw new Error("the chart is too large once unpacked");
    return new Blob(parts).arrayBuffer();
  }
}

/** Level 0 is for an archive that is only read again at once. */
export async function pack(folder: string, files: Files, level: 0 | 6): Promise<Uint8Array> {
  const entries = [...files].map(([path, body]) => ({
    header: { name: `${folder}/${path}`, size: body.length },
    body,
  }));
  return gzipSync(await packTar(entries), { level });
}

/** The files of a folder that its `.helmignore` lets into the chart. */
export function withoutIgnored(files: Files): Files {
  const rules = new FolderRules(files.get(".helmignore") ?? new Uint8Array(), new Uint8Array());
  const isAdmitted = (path: string) =>
    path.split("/").every((_, at, parts) => rules.admit(parts.slice(0, at + 1).join("/"), at < parts.length - 1, 0));
  try {
    return new Map([...files].filter(([path]) => isAdmitted(path)));
  } finally {
    rules.free();
  }
}

/** False too if the rules are invalid. */
export function ignoresNothing(files: Files): boolean {
  try {
    return withoutIgnored(files).size === files.size;
  } catch {
    return false;
  }
}
