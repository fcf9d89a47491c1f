import type { Diff } from "./model.js";

export function diffFrom(json: Omit<Diff, "hasChanges">): Diff {
  return Object.defineProperty(json, "hasChanges", { value: json.changes.length > 0 }) as Diff;
}
