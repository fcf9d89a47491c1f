/** What the page and its worker say to each other. */

import type { Metadata, Severity } from "charthouse";

/** What diagnostics and the source map call the user's texts. A chart's own files always have a folder in their name. */
export const VALUES_FILE = "my-values.yaml";
export const LOOKUP_FILE = "lookup.yaml";

/** The engine's default bound on a chart's size, which the page also keeps to before it reads one. */
export const LARGEST_CHART = 100 << 20;

/** A chart as it was opened. A blob reaches the worker without a copy, so each request can carry its chart. */
export interface ChartSource {
  id: string;
  /** A `.tgz`, or else the contents of `files`, one after another. */
  contents: Blob;
  files?: [path: string, size: number][];
}

export interface Settings {
  name: string;
  namespace: string;
  kubeVersion: string;
  /** `3` or `4`. Saved work may lack it, which means 4. */
  helmVersion?: string;
  apiVersions: string;
  lookup: string;
}

/** All that a render depends on. */
export interface Input {
  chart: ChartSource;
  /** The new text of each edited file. */
  edits: [path: string, text: string][];
  values: string;
  settings: Settings;
}

export interface ChartInfo {
  metadata: Metadata;
  /** Every file, with those of packed subcharts. */
  paths: string[];
}

/** One document of the manifest or of `crds/`. */
export interface Document {
  /** The same for as long as the text is. */
  id: number;
  role: "object" | "hook" | "crd";
  source: string;
  kind: string;
  name: string;
  /** A hook's events. */
  events: string;
  text: string;
  /** The same lines, without the data of a Secret. */
  masked?: string;
  lineCount: number;
}

export interface Place {
  /** One of the user's texts, a path in the chart, or null if it is no file that can be opened. */
  path: string | null;
  label: string;
  line: number | null;
  column: number | null;
}

export interface Problem {
  severity: Severity;
  code: string;
  message: string;
  help: string | null;
  place: Place | null;
  /** Callers, and other places that take part. */
  related: Place[];
}

/** The output is there if the chart rendered. A document that the reply before had too is only its id. */
export interface RenderReply<D = Document | number> {
  output?: { documents: D[]; notes: string };
  problems: Problem[];
}

export interface Origin {
  place: Place;
  calls: Place[];
  values: { key: string; place: Place | null }[];
}

export interface Graph {
  /** `document` is a position among the documents; there is none if the chart only refers to the object. */
  nodes: { kind: string; name: string; column: number; document?: number }[];
  edges: [from: number, to: number][];
}

export interface KeySuggestion {
  key: string;
  type: string;
  /** The default as JSON, if it is a scalar. */
  preset?: string;
  description?: string;
}

export interface Suggestions {
  keys: KeySuggestion[];
  values: string[];
}

/** A README, as the few elements that Markdown makes. */
export type Markup = string | { tag: keyof HTMLElementTagNameMap; href?: string; children: Markup[] };

export function messageOf(cause: unknown): string {
  return cause instanceof Error ? cause.message : String(cause);
}
