/** Writes requests. Unlike `JSON.stringify`, it refuses what JSON cannot hold rather than write `null` or `{}`. */

import { CharthouseError, invalidRequest } from "./error.js";
import { Values } from "./values.js";

/** Deeper than the engine takes, so that it words the refusal. Cycles end here too. */
const DEEPEST = 1100;

const encoder = new TextEncoder();

export function toBytes(content: string | Uint8Array | ArrayBuffer, what: string): Uint8Array {
  if (typeof content === "string") return encoder.encode(content);
  if (ArrayBuffer.isView(content)) return new Uint8Array(content.buffer, content.byteOffset, content.byteLength);
  if (typeName(content) === "ArrayBuffer") return new Uint8Array(content);
  throw invalidRequest(`${what} must be a string, a Uint8Array or an ArrayBuffer, not ${typeName(content)}`);
}

export function encode(request: unknown): Uint8Array {
  return encoder.encode(write(request));
}

export function typeName(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

/** An array or object that is being written. */
interface Open {
  entries: [key: string | number, item: unknown][];
  next: number;
  closer: string;
}

/** Keeps a stack of its own, as a worker's is too small for the deepest values. */
function write(request: unknown): string {
  const open: Open[] = [];
  let json = begin(request, open);
  for (let inner = open.at(-1); inner; inner = open.at(-1)) {
    const entry = inner.entries[inner.next++];
    if (entry) {
      const [key, item] = entry;
      json += (inner.next > 1 ? "," : "") + (typeof key === "string" ? `${JSON.stringify(key)}:` : "");
      json += begin(item, open);
    } else {
      json += inner.closer;
      open.pop();
    }
  }
  return json;
}

/** A scalar's text, or the bracket of what it opens. */
function begin(value: unknown, open: Open[]): string {
  if (typeof value === "string" || typeof value === "boolean" || value === null) return JSON.stringify(value);
  if (typeof value === "bigint" || Number.isFinite(value)) return String(value);
  if (value instanceof Date && !Number.isNaN(value.getTime())) return JSON.stringify(value);
  if (open.length > DEEPEST) {
    throw new CharthouseError({ code: "limit_exceeded", message: "the request nests too deep, or contains itself" });
  }
  if (Array.isArray(value)) {
    open.push({ entries: [...value.entries()], next: 0, closer: "]" });
    return "[";
  }
  if (typeName(value) === "Object" && !(value instanceof Values)) {
    const entries = Object.entries(value as object).filter(([, item]) => item !== undefined);
    open.push({ entries, next: 0, closer: "}" });
    return "{";
  }
  const path = open.map(({ entries, next }) => entries[next - 1]?.[0]).join(".");
  const what = typeof value === "number" ? "a number that is not finite" : value instanceof Values ? "a layer" : null;
  throw invalidRequest(`invalid request at ${path}: JSON cannot hold ${what ?? `this ${typeName(value)}`}`);
}
