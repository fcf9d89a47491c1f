/** What lint takes and gives. */

import { renderJson } from "./json.js";
import type { Diagnostic, PlainObject, RenderRequest } from "./types.js";

/** A schema or a file of CustomResourceDefinitions, other than a plain object. */
export class SchemaSource {
  readonly #source: object;

  private constructor(source: object) {
    this.#source = source;
  }

  /** YAML or JSON text. `name` is what diagnostics call it; after a `#` it may point to a part of a schema. */
  static yaml(text: string, name?: string): SchemaSource {
    return new SchemaSource({ yaml: { text, name } });
  }

  /** The path of a file. Node only. */
  static file(path: string): SchemaSource {
    return new SchemaSource({ file: path });
  }

  /** @internal The sources of a request, in the form of its JSON. */
  static listOf(sources: unknown): object[] {
    return [sources ?? []].flat().map((source) => (source instanceof SchemaSource ? source.#source : { map: source }));
  }
}

type AsForRender =
  "namespace" | "values" | "kubeVersion" | "apiVersions" | "lookup" | "skipSchemaValidation" | "limits";

/** How to lint a chart. The default is what `charthouse lint CHART` does. */
export interface LintRequest extends Pick<RenderRequest, AsForRender> {
  /** The release's name; by default `test-release`, as in `helm lint`. */
  name?: string;
  /** Further JSON or OpenAPI schemas that the values must meet. */
  schemas?: readonly (PlainObject | SchemaSource)[];
  /** CustomResourceDefinitions to check custom resources against, beside the chart's own. */
  crds?: readonly (PlainObject | SchemaSource)[];
  /** Also lints each subchart as a chart of its own. */
  withSubcharts?: boolean;
  /** Makes warnings fail too. */
  strict?: boolean;
  /** The codes to switch off, such as `duplicate_key`. */
  ignore?: readonly string[];
}

/** What lint found, as `charthouse lint -o json` prints it. */
export interface LintResult {
  /** Errors, then warnings, then notes, each by file and line. */
  diagnostics: Diagnostic[];
  /** Whether there is no error and, in a strict run, no warning. */
  passed: boolean;
}

/** @internal A lint request in the form of its JSON. */
export function lintJson(request: LintRequest): unknown {
  const json = renderJson(request);
  if (json === request) return json;
  return {
    ...(json as object),
    schemas: SchemaSource.listOf(request.schemas),
    crds: SchemaSource.listOf(request.crds),
  };
}
