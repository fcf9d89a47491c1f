/** For the preview, which masks by the engine's rule. It is no part of the package's API. */

import { run } from "./engine.js";
import { parseWithSecrets } from "./generated/charthouse.js";
import { toBytes } from "./json.js";
import type { KubernetesObject } from "./model.js";

export type Path = (string | number)[];

export interface ParsedDocument {
  /** Undefined for a document of nothing but comments. */
  object?: KubernetesObject;
  /** The maps and scalars in it that are secret. */
  secrets: Path[];
}

export function parseDocument(source: string, text: string): ParsedDocument {
  const [[object], secrets] = run(() => JSON.parse(parseWithSecrets(source, toBytes(text, "the text"))));
  return { object, secrets };
}
