import { diffFrom } from "./diff.js";
import { borrow, compiled, linkLint, linkUnitTests, run } from "./engine.js";
import { CharthouseError, invalidRequest } from "./error.js";
import type { Render } from "./generated/charthouse.js";
import { Host } from "./host.js";
import { encode } from "./json.js";
import type {
  Diff,
  DiffRequest,
  LintRequest,
  LintResult,
  LoadOptions,
  Metadata,
  RenderedFile,
  RenderRequest,
  SourceMap,
  UnitTestRequest,
  UnitTestResult,
} from "./model.js";
import { platform } from "./platform.js";
import { type KeptCrds, Rendered } from "./rendered.js";
import { requestJson } from "./request.js";
import { archiveSource, filesSource, type Source } from "./source.js";
import type { JsonObject } from "./types.js";

/** The contents of a chart's files, by their paths within it. */
export type Files = Readonly<Record<string, string | Uint8Array>> | Iterable<readonly [string, string | Uint8Array]>;

/** A loaded chart, with its subcharts. It never changes, and needs no freeing. */
export class Chart {
  readonly #source: Source;
  readonly #crds: KeptCrds = {};
  /** Where it was loaded from, if that is a folder. */
  readonly #folder: string | undefined;

  private constructor(source: Source, folder?: string) {
    this.#folder = folder;
    this.#source = source;
    run(() => compiled(source));
  }

  /** Loads a chart from the bytes of a `.tgz` or, in Node, from the path of a `.tgz` or a folder. */
  static load(source: Uint8Array | ArrayBuffer | string, options: LoadOptions = {}): Chart {
    if (typeof source !== "string") return Chart.fromArchive(source, options);
    if (!platform.readChart) throw invalidRequest("only Node loads a chart from a path: pass the archive's bytes");
    return new Chart(platform.readChart(source, options), platform.isFolder?.(source) ? source : undefined);
  }

  /** Loads a chart from the bytes of a `.tgz`. Unlike `load`, it never reads a file. */
  static fromArchive(archive: Uint8Array | ArrayBuffer, options: LoadOptions = {}): Chart {
    if (typeof archive === "string") throw invalidRequest("an archive must be bytes; Chart.load takes a path");
    return new Chart(archiveSource(archive, options));
  }

  /** Loads a chart from the paths and contents of its files, as if they were in a folder. */
  static fromFiles(files: Files, options: LoadOptions = {}): Chart {
    if (typeof files !== "object" || files === null) throw invalidRequest("the files must be an object or a Map");
    return new Chart(filesSource(Symbol.iterator in files ? files : Object.entries(files), options));
  }

  /** What `Chart.yaml` says. */
  get metadata(): Metadata {
    return this.#ask("metadata");
  }

  /** The chart's own default values, without those of its subcharts. */
  get defaultValues(): JsonObject {
    return this.#ask("defaultValues");
  }

  /** The text of `values.yaml`, with its comments. */
  get defaultValuesYaml(): string | null {
    return this.#ask("defaultValuesYaml");
  }

  /** The text of `values.schema.json`. */
  get schema(): string | null {
    return this.#ask("schema");
  }

  /** The text of the README. */
  get readme(): string | null {
    return this.#ask("readme");
  }

  /** Compares this chart's render with that of `newChart`, which may be the same chart with further values. */
  diff(newChart: Chart, request: DiffRequest = {}): Diff {
    if (!(newChart instanceof Chart)) throw invalidRequest("the first argument of diff must be a Chart");
    const json = requestJson("DiffRequest", request);
    const base = newChart === this ? undefined : this.#ask<string>("diffBase", json);
    return diffFrom(newChart.#ask("diff", { request: json, base }));
  }

  /**
   * Finds the mistakes of the chart and its values, each at the file and line to edit. They are in the result; it
   * throws only when the request itself is at fault. Outside Node, call `loadKubernetesSchemas` first.
   */
  lint(request: LintRequest = {}): LintResult {
    const json = requestJson("LintRequest", request);
    const isObject = typeof json === "object" && json !== null && !Array.isArray(json);
    return this.#ask("lint", isObject ? { ...json, folder: request.folder ?? this.#folder } : json);
  }

  /**
   * Runs the chart's helm-unittest suites and, in Node, stores new snapshots. Failures are in the result; it throws only
   * when the request itself is at fault. Outside Node, call `loadUnitTests` first.
   */
  unitTest(request: UnitTestRequest = {}): UnitTestResult {
    return this.#ask(
      "unitTest",
      requestJson("UnitTestRequest", { ...request, folder: request?.folder ?? this.#folder }),
    );
  }

  /** Renders the chart as `helm template` does. */
  render(request: RenderRequest = {}): Rendered {
    const [json, limits] = [encode(requestJson("RenderRequest", request)), encode(request?.limits ?? {})];
    const rewritesCrds = request?.commonLabels || request?.commonAnnotations;
    const copy = (render: Render) => Rendered.copy(render, limits, rewritesCrds ? {} : this.#crds);
    return this.#call("render", json, (reply) => borrow(reply as Render, copy));
  }

  /** Renders the chart once for each request, in turn. A failure is not thrown, but stands in its request's place. */
  renderMany(requests: readonly RenderRequest[]): (Rendered | CharthouseError)[] {
    if (!Array.isArray(requests)) throw invalidRequest("the requests must be an array");
    return requests.map((request) => {
      try {
        return this.render(request);
      } catch (cause) {
        if (cause instanceof CharthouseError) return cause;
        throw cause;
      }
    });
  }

  /** Renders each template to text, without reading that as YAML. Partials and notes are left out. */
  renderFiles(request: RenderRequest = {}): RenderedFile[] {
    return this.#ask("renderFiles", requestJson("RenderRequest", request));
  }

  /** Renders the chart, and tells for each line of the manifest which template line wrote it and what it read. */
  sourceMap(request: RenderRequest = {}): SourceMap {
    return this.#ask("sourceMap", requestJson("RenderRequest", request));
  }

  /** Calls a method of the bridge that gives JSON. */
  #ask<T>(method: string, request: unknown = {}): T {
    return this.#call(method, encode(request), (reply) => JSON.parse(reply as string));
  }

  #call<T>(method: string, request: Uint8Array, read: (reply: Render | string) => T): T {
    const host = new Host();
    try {
      return run(() => {
        if (method === "lint") linkLint();
        if (method === "unitTest") linkUnitTests();
        return read(compiled(this.#source).call(method, request, host));
      });
    } finally {
      host.checkComplete();
    }
  }
}
