/** Reads data of a shape that nothing guarantees. */

import { type Json, type JsonObject, parseObjects } from "charthouse";

type Maybe = Json | undefined;

export function isMap(value: Maybe): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function mapOf(value: Maybe): JsonObject {
  return isMap(value) ? value : {};
}

export function field(value: Maybe, key: string): Maybe {
  return isMap(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

/** Everything at a path of keys with dots between them, through any lists on the way. */
export function allAt(value: Maybe, path: string): Json[] {
  const step = (found: Json[], key: string) => found.flatMap((item) => field(item, key) ?? []);
  return path.split(".").reduce(step, [value ?? null]);
}

export function textAt(value: Maybe, path: string): string {
  const [found = ""] = allAt(value, path);
  return typeof found === "object" ? "" : String(found);
}

/** Empty unless the text is a YAML or JSON map. */
export function parseMap(text: string | Uint8Array | undefined): JsonObject {
  try {
    return parseObjects("", text ?? "")[0]?.content ?? {};
  } catch {
    return {};
  }
}
