/** The requests and results of the API. They have the names and shapes of its JSON. */

import type { Values } from "./values.js";

export type Json = null | boolean | number | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

/** Plain objects, arrays, strings, finite numbers, booleans and nulls, in a type of any name. */
export type PlainObject = Readonly<Record<string, unknown>> | (object & { readonly [Symbol.iterator]?: never });

/** Layers over a chart's defaults, lowest first. A plain object behaves as a values file would. */
export type ValuesLayers = PlainObject | Values | readonly (PlainObject | Values)[];

/** Bounds on what a chart may cost. Passing one throws `limit_exceeded`. */
export interface Limits {
  /** Bytes of all of a chart's files, unpacked, subcharts included. */
  chartSize?: number;
  /** Bytes of any one file of a chart, unpacked. */
  fileSize?: number;
  /** Nesting of maps and lists. At most 1,000. */
  valueDepth?: number;
  /** Nodes that the aliases of one YAML document may expand to. */
  aliasNodes?: number;
  /** Nesting of `include`, `template` and `tpl` calls. */
  templateDepth?: number;
  /** Steps of work in one render. A step is about one template instruction. */
  work?: number;
  /** Bytes of strings, lists and maps that one render may build. */
  memory?: number;
  /** Bytes of one render's output, and of any one string. */
  outputSize?: number;
}

export interface LoadOptions {
  /** The metadata of a chart that has no `Chart.yaml`. */
  metadata?: Metadata;
  limits?: Limits;
}

/** How to render a chart. The default is what `helm template CHART` does. */
export interface RenderRequest {
  /** The release's name; by default `release-name`. */
  name?: string;
  /** The release's namespace; by default `default`. */
  namespace?: string;
  /** `.Release.Revision`; by default 1. */
  revision?: number;
  /** Sets `.Release.IsUpgrade` instead of `.Release.IsInstall`. */
  isUpgrade?: boolean;
  values?: ValuesLayers;
  /** The Kubernetes version, such as `1.34.0`; by default Helm's. */
  kubeVersion?: string;
  /** Further entries of `.Capabilities.APIVersions`. */
  apiVersions?: readonly string[];
  /** Kubernetes objects, or lists of them, that `lookup` finds. */
  lookup?: readonly PlainObject[];
  /**
   * Makes random values repeatable, and so predictable: for previews and diffs, never for an install. It also fixes
   * the time, unless `now` does, and makes local time UTC.
   */
  seed?: number | bigint;
  /** The time that templates see: a date, or RFC 3339. */
  now?: Date | string;
  /** Puts the files of `crds/` at the start of the manifest. */
  includeCrds?: boolean;
  /** Leaves hooks out. */
  noHooks?: boolean;
  /** Leaves test hooks out. */
  skipTests?: boolean;
  /** Keeps only what comes from files that match these patterns, such as `templates/*.yaml`. */
  showOnly?: readonly string[];
  /** Does not check the values against `values.schema.json`. */
  skipSchemaValidation?: boolean;
  /** Adds the notes of subcharts to those of the chart. */
  renderSubchartNotes?: boolean;
  /** Labels for every object, with hooks, `crds/` and pod templates. The objects' YAML is then written anew. */
  commonLabels?: Readonly<Record<string, string>>;
  /** Annotations for the same places as `commonLabels`. */
  commonAnnotations?: Readonly<Record<string, string>>;
  /** Adds the common labels to selectors too. A workload's selector cannot change once it is installed. */
  commonLabelsInSelectors?: boolean;
  limits?: Limits;
}

/** The content of `Chart.yaml`. Empty fields are left out. */
export interface Metadata {
  name: string;
  version: string;
  apiVersion?: string;
  appVersion?: string;
  type?: string;
  description?: string;
  home?: string;
  icon?: string;
  sources?: string[];
  keywords?: string[];
  maintainers?: Maintainer[];
  condition?: string;
  tags?: string;
  deprecated?: boolean;
  annotations?: Record<string, string>;
  kubeVersion?: string;
  dependencies?: Dependency[];
}

export interface Maintainer {
  name?: string;
  email?: string;
  url?: string;
}

/** A subchart that a chart declares. */
export interface Dependency {
  name: string;
  repository: string;
  version?: string;
  condition?: string;
  tags?: string[];
  enabled?: boolean;
  "import-values"?: Json[];
  alias?: string;
}

/** A Kubernetes object that a chart rendered. A field that the object lacks is empty. */
export interface KubernetesObject {
  /** The file that it comes from, as in its `# Source:` comment. */
  source: string;
  apiVersion: string;
  kind: string;
  name: string;
  namespace: string;
  /** The whole object. */
  content: JsonObject;
}

/** An object that Helm creates at some event, outside the release. */
export interface Hook extends KubernetesObject {
  /** Such as `pre-install` or `test`. */
  events: string[];
  /** Lighter hooks run first. */
  weight: number;
  /** Such as `hook-succeeded`. None means `before-hook-creation`. */
  deletePolicies: string[];
  /** When the logs of its pods are shown: `hook-failed` or `hook-succeeded`. */
  outputLogPolicies: string[];
}

/** All that a render gives, as `charthouse template -o json` prints it. */
export interface RenderResult {
  manifest: string;
  checksum: string;
  objects: KubernetesObject[];
  hooks: Hook[];
  crds: KubernetesObject[];
  notes: string;
  warnings: Diagnostic[];
}

/** The text that one template wrote, which need not be YAML. */
export interface RenderedFile {
  source: string;
  text: string;
}

/** A manifest, and where each of its lines comes from. */
export interface SourceMap {
  /** The manifest that the map is of. Another render gives the same one if both have the same seed. */
  manifest: string;
  /** In the manifest's order. Blank lines, separators, `# Source:` comments and `crds/` have no entry. */
  lines: LineOrigin[];
}

/** The place in a template that wrote the start of a line. */
export interface LineOrigin {
  manifestLine: number;
  /** The template or helper, named as in `# Source:` comments. */
  file: string;
  line: number;
  column: number;
  /** The `include`, `template` and `tpl` calls that led to the place, innermost first. */
  stack: Frame[];
  /** The values that any part of the line was made from. Those that only chose a branch are not among them. */
  values: ValueOrigin[];
}

/** A value that a template read, and who supplied it. */
export interface ValueOrigin {
  /** The keys that lead to it from the root chart's values. A list index is in decimal. */
  path: string[];
  /** A chart's `values.yaml` or a layer's name; null if nothing supplies the value. */
  file: string | null;
  /** Null in a layer that has no text. */
  line: number | null;
}

export type Severity = "error" | "warning" | "info";

/** One finding, at the place that a person has to edit. Lines and columns count from 1, columns in code points. */
export interface Diagnostic {
  /** A stable name for this kind of finding. */
  code: string;
  severity: Severity;
  message: string;
  /** A chart's file, named as in `# Source:` comments, or a values layer's name. */
  file: string | null;
  line: number | null;
  column: number | null;
  /** How to mend it. */
  help: string | null;
  excerpt: Excerpt | null;
  /** The `include`, `template` and `tpl` calls that led to the place, innermost first. */
  stack: Frame[];
  /** Other places that take part, such as the rendered lines. */
  related: Related[];
}

/** A few lines of text around a place. */
export interface Excerpt {
  firstLine: number;
  lines: string[];
}

/** One call in an include stack. */
export interface Frame {
  /** The template that was called, or `tpl`. */
  name: string;
  file: string;
  line: number;
  column: number;
}

/** A further place that a diagnostic refers to. */
export interface Related {
  message: string;
  /** Null for text that is in no file, such as rendered output. */
  file: string | null;
  line: number;
  column: number;
  excerpt: Excerpt | null;
}

export interface Version {
  version: string;
  /** The version of Helm whose output Charthouse matches. */
  helmVersion: string;
}
