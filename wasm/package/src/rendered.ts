import { run } from "./engine.js";
import { CharthouseError, type ErrorData } from "./error.js";
import { checksum, parseDocuments, type Render } from "./generated/charthouse.js";
import { platform } from "./platform.js";
import type { Diagnostic, Hook, KubernetesObject, RenderResult } from "./types.js";

type Sizes = [source: string, size: number][];
type Text = { source: string; bytes: Uint8Array };

interface Outline {
  notes: string;
  warnings: Diagnostic[];
  objects: Sizes;
  crds: Sizes;
  hooks: { Ok: Hook[] } | { Err: ErrorData };
}

/** A rendered chart. Objects are parsed when they are first asked for, as that costs more than rendering them. */
export class Rendered {
  /** The manifest's exact bytes. */
  readonly manifestBytes: Uint8Array;
  /** The rendered `NOTES.txt`. */
  readonly notes: string;
  /** What Helm would have warned of. */
  readonly warnings: Diagnostic[];

  readonly #limits: Uint8Array;
  readonly #hooks: Outline["hooks"];
  readonly #objectTexts: Text[];
  readonly #crdTexts: Text[];
  #manifest?: string;
  #checksum?: string;
  #objects?: KubernetesObject[];
  #crds?: KubernetesObject[];

  /** @internal `crdFiles` is shared by a chart's renders, so that each file is copied out of the instance once. */
  static copy(render: Render, limits: Uint8Array, crdFiles: Map<string, Text>): Rendered {
    const outline: Outline = JSON.parse(render.outline());
    const joined = render.objects();
    let end = 0;
    const objects = outline.objects.map(([source, size]) => {
      end += size;
      return { source, bytes: joined.subarray(end - size, end) };
    });
    const crds = outline.crds.map(([source, size], index) => {
      const known = crdFiles.get(source);
      const text = known?.bytes.length === size ? known : { source, bytes: render.crd(index) };
      crdFiles.set(source, text);
      return text;
    });
    return new Rendered(render.manifest(), outline, objects, crds, limits);
  }

  private constructor(manifest: Uint8Array, outline: Outline, objects: Text[], crds: Text[], limits: Uint8Array) {
    this.manifestBytes = manifest;
    this.notes = outline.notes;
    this.warnings = outline.warnings;
    this.#hooks = outline.hooks;
    this.#objectTexts = objects;
    this.#crdTexts = crds;
    this.#limits = limits;
  }

  /** What `helm template` prints, hooks included. Bytes that are not UTF-8 become U+FFFD. */
  get manifest(): string {
    this.#manifest ??= platform.decode(this.manifestBytes);
    return this.#manifest;
  }

  /** The SHA-256 of the manifest, as `sha256:` and 64 hexadecimal digits. */
  get checksum(): string {
    this.#checksum ??= run(() => checksum(this.manifestBytes));
    return this.#checksum;
  }

  /** The release's objects, in install order. Hooks and CRDs are not among them. */
  get objects(): KubernetesObject[] {
    this.#objects ??= this.#parse(this.#objectTexts);
    return this.#objects;
  }

  /** The hooks, in the manifest's order. */
  get hooks(): Hook[] {
    if ("Err" in this.#hooks) throw new CharthouseError(this.#hooks.Err);
    return this.#hooks.Ok;
  }

  /** The objects in `crds/` of the chart and its enabled subcharts, whether or not the manifest includes them. */
  get crds(): KubernetesObject[] {
    this.#crds ??= this.#parse(this.#crdTexts);
    return this.#crds;
  }

  /** Everything at once, parsed, as plain data that `JSON.stringify` and `postMessage` take. */
  toJSON(): RenderResult {
    const { manifest, checksum, objects, hooks, crds, notes, warnings } = this;
    return { manifest, checksum, objects, hooks, crds, notes, warnings };
  }

  #parse(texts: Text[]): KubernetesObject[] {
    return run(() => texts.flatMap(({ source, bytes }) => JSON.parse(parseDocuments(source, bytes, this.#limits))));
  }
}
