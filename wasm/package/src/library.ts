/** The functions that need no chart. */

import { diffFrom } from "./diff.js";
import { run } from "./engine.js";
import { call } from "./generated/charthouse.js";
import { encode, toBytes } from "./json.js";
import type { Diff, KubernetesObject, ManifestDiffRequest } from "./model.js";
import type { Version } from "./types.js";

function ask<T>(method: string, request: unknown = {}, data: Uint8Array = new Uint8Array()): T {
  const json = encode(request);
  return run(() => JSON.parse(call(method, json, data)));
}

export function version(): Version {
  return ask("version");
}

/**
 * Reads a file of YAML or JSON documents as Kubernetes objects, such as those for a request's `lookup`. `source` is
 * what the objects and any error call the file.
 */
export function parseObjects(source: string, text: string | Uint8Array): KubernetesObject[] {
  return ask("parseObjects", { source }, toBytes(text, "the text"));
}

/** Compares two manifests, or any two files of Kubernetes objects. Order, comments and style are not changes. */
export function diffManifests(oldManifest: string, newManifest: string, request: ManifestDiffRequest = {}): Diff {
  return diffFrom(ask("diffManifests", { old: oldManifest, new: newManifest, request }));
}
