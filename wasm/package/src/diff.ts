/** What a diff takes and gives. */

import { renderJson } from "./json.js";
import type { Json, Limits, RenderRequest, ValuesLayers } from "./types.js";
import { Values } from "./values.js";

/** How to show a difference. */
export interface DiffOptions {
  /** Shows the data of Secrets, which is otherwise masked. */
  showSecrets?: boolean;
  /** The unchanged lines around each change of the unified diff; by default 3. */
  context?: number;
}

/** How to compare two renders. */
export interface DiffRequest {
  /** How both sides are rendered. They always share a seed, so that randomness is not a change. */
  render?: RenderRequest;
  /** Further layers of values for the new side alone. */
  newValues?: ValuesLayers;
  options?: DiffOptions;
}

/** How to compare two manifests. */
export interface ManifestDiffRequest {
  /** The namespace of objects that name none; by default `default`. */
  namespace?: string;
  options?: DiffOptions;
  limits?: Limits;
}

/** What differs between two sets of objects. */
export interface Diff {
  /** Whether any object is added, removed or modified. It is not part of the JSON, nor of a copy. */
  readonly hasChanges: boolean;
  /** The objects that differ, in the order of the new side and then the removed ones. Empty if nothing changed. */
  changes: ObjectDiff[];
  /** Empty here: only the diff of an upgrade on a cluster has any. */
  regenerated: ObjectDiff[];
  /** All of it as a unified diff, with notes in lines that start with `#`. */
  unified: string;
}

export type DiffAction = "added" | "removed" | "modified";

/** One object that differs. */
export interface ObjectDiff {
  action: DiffAction;
  /** The file that it comes from, as in its `# Source:` comment, or empty. */
  source: string;
  apiVersion: string;
  kind: string;
  name: string;
  namespace: string;
  hook: boolean;
  /** The fields that differ, if the object is modified. */
  fields: FieldDiff[];
  /** Whether the change replaces or restarts running pods. */
  restartsPods: boolean;
  /** This object's part of the unified diff. */
  unified: string;
}

/** One field that differs. */
export interface FieldDiff {
  /** Such as `spec.ports[0].port`. */
  path: string;
  action: DiffAction;
  /** Null if the field is added. */
  old: Json;
  /** Null if the field is removed. */
  new: Json;
  /** Whether the values are placeholders for the data of a Secret. */
  masked: boolean;
  /** Whether Kubernetes refuses to change this field of an existing object. */
  immutable: boolean;
}

/** A diff request in the form of its JSON. */
export function diffJson(request: DiffRequest): unknown {
  return { ...request, render: renderJson(request?.render ?? {}), newValues: Values.layersOf(request?.newValues) };
}

export function diffFrom(json: Omit<Diff, "hasChanges">): Diff {
  return Object.defineProperty(json, "hasChanges", { value: json.changes.length > 0 }) as Diff;
}
