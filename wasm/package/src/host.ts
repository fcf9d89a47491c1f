import { CharthouseError, messageOf } from "./error.js";
import { platform } from "./platform.js";
import { loadedZones } from "./zones.js";

/** The most that `getRandomValues` gives at once. */
const RANDOM_CHUNK = 65536;

/** Answers the engine's questions about the world during one call. */
export class Host {
  #lackedZones = false;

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

  timeZone(name: string): Uint8Array | undefined {
    const zones = loadedZones();
    this.#lackedZones ||= !zones;
    const data = zones?.get(name);
    return data === undefined ? undefined : Uint8Array.from(atob(data), (character) => character.charCodeAt(0));
  }

  localTimeZone(): Uint8Array | undefined {
    const name = platform.localTimeZone?.();
    return name === undefined || name === "UTC" ? undefined : this.timeZone(name);
  }

  /** The engine takes a zone that it cannot find for UTC, as Helm does, so such a call's outcome must not be used. */
  checkComplete(): void {
    if (this.#lackedZones) {
      const message = "the chart needs a time zone: call `await loadTimeZones()`, then try again";
      throw new CharthouseError({ code: "io", message, retryable: true });
    }
  }
}
