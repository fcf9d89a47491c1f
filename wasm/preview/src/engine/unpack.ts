import { Gunzip } from "fflate";
import { unpackTar } from "modern-tar";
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
