import { messageOf } from "./error.js";
import { type DataFile, kubernetesSchemas, timeZones } from "./on-demand.js";
import { platform, type Workspace } from "./platform.js";

/** The most that `getRandomValues` gives at once. */
const RANDOM_CHUNK = 65536;
const KUBERNETES_SCHEMAS = "urn:charthouse:kubernetes-schemas";

/** Answers the engine's questions about the world during one call. */
export class Host {
  #lacked?: DataFile<unknown>;

  now(): number {
    return Date.now();
  }

  fillRandom(bytes: Uint8Array<ArrayBuffer>): void {
    for (let at = 0; at < bytes.length; at += RANDOM_CHUNK) {
      crypto.getRandomValues(bytes.subarray(at, at + RANDOM_CHUNK));
    }
  }

  /** Throws the cause as text. */
  readFile(path: string): Uint8Array {
    if (!platform.readFile) throw "only Node has files";
    try {
      return platform.readFile(path);
    } catch (cause) {
      throw messageOf(cause);
    }
  }

  /** The paths, with a NUL between them. A folder that cannot be listed is then read as a file, which says why. */
  listFolder(path: string): string | undefined {
    try {
      return platform.isFolder?.(path) ? platform.listFolder?.(path).join("\0") : undefined;
    } catch {
      return undefined;
    }
  }

  /** Throws the cause as text. */
  readChartFile(folder: string, path: string): Uint8Array | undefined {
    try {
      return platform.readChartFile?.(folder, path);
    } catch (cause) {
      throw messageOf(cause);
    }
  }

  workspace(): Workspace | undefined {
    return platform.workspace;
  }

  timeZone(name: string): Uint8Array | undefined {
    const data = this.#read(timeZones)?.get(name);
    return data === undefined ? undefined : Uint8Array.from(atob(data), (character) => character.charCodeAt(0));
  }

  localTimeZone(): Uint8Array | undefined {
    const name = platform.localTimeZone?.();
    return name === undefined || name === "UTC" ? undefined : this.timeZone(name);
  }

  /** A schema's remote `$ref` is not fetched. */
  schema(url: string): Uint8Array | undefined {
    return url === KUBERNETES_SCHEMAS ? this.#read(kubernetesSchemas)?.schemas : undefined;
  }

  /** The engine makes do without a zone or a schema that it cannot find, so such a call's outcome must not be used. */
  checkComplete(): void {
    if (this.#lacked) throw this.#lacked.lack();
  }

  #read<T>(file: DataFile<T>): T | undefined {
    const { content } = file;
    if (!content) this.#lacked = file;
    return content;
  }
}
