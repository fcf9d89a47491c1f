/** What the page and its worker say to each other. */

import type { Json, Metadata, Scenario, Severity } from "charthouse";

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

export interface EditedChart {
  chart: ChartSource;
  /** The new text of each edited file. */
  edits: [path: string, text: string][];
}

/** All that a render depends on. */
export interface Input extends EditedChart {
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
  namespace: string;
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
  /** The setting, if the place is one. */
  field?: keyof Settings;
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

/** What to add to the input so that the branch at a line runs. */
export interface WayIn extends Scenario {
  line: number;
}

/** What happens if a value is given this setting. */
export interface Switched {
  setting: boolean | null;
  /** The lines that go or change, counted through all documents. */
  lost: number[];
  /** The kind and name of each object that appears or grows. */
  gaining: string[];
}

export interface GraphNode {
  kind: string;
  name: string;
  /** Unless it is the release's. */
  namespace?: string;
  column: number;
  /** A position among the documents; there is none if the chart only refers to the object. */
  document?: number;
}

/** Each edge leads to a later column. */
export interface Graph {
  nodes: GraphNode[];
  edges: [from: number, to: number][];
}

export type Point = [x: number, y: number];

/** A graph that is laid out: across in columns, and down in pixels. */
export interface Picture {
  /** Those that have a box. */
  columns: number[];
  boxes: (GraphNode & { x: number; y: number; width: number; height: number })[];
  lines: { from: number; to: number; points: Point[] }[];
  width: number;
  height: number;
}

export interface KeySuggestion {
  key: string;
  /** A type of JSON Schema, or empty. */
  type: string;
  /** What `values.yaml` has. A schema's `default` is none, since Helm does not apply it. */
  preset?: Json;
  choices: Json[];
  description: string;
}

/** A value in the form, or with `fields` a group of them. */
export interface Field extends KeySuggestion {
  path: string[];
  fields?: Field[];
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
