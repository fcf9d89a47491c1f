/** The IANA time zones, which are fetched only for the charts that name one. */

import { ioError } from "./error.js";
import { bytesOf, platform } from "./platform.js";

/** Each distinct TZif file in base64, with its names. */
type Packed = [string, string[]][];

let zones: Map<string, string> | undefined;

const bundled = (): URL => new URL("./zones.json", import.meta.url);

function unpack(file: Uint8Array): Map<string, string> {
  const packed: Packed = JSON.parse(new TextDecoder().decode(file));
  return new Map(packed.flatMap(([data, names]) => names.map((name) => [name, data] as const)));
}

/**
 * Fetches the time zones, by default from the package's `zones.json`. Until then, outside Node, a render that names a
 * zone throws a retryable `io` error.
 */
export async function loadTimeZones(url?: URL | string): Promise<void> {
  try {
    zones ??= unpack(await bytesOf(await platform.fetch(url ?? bundled())));
  } catch (cause) {
    throw ioError("the time zones", cause);
  }
}

/** @internal The zones, if they are loaded or can be read at once. */
export function loadedZones(): Map<string, string> | undefined {
  try {
    zones ??= platform.readFile && unpack(platform.readFile(bundled()));
  } catch {
    // A bundler has left the file behind, so the caller has to say where it is.
  }
  return zones;
}
