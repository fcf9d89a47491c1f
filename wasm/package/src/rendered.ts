import { run } from "./engine.js";
import { checksum, parseDocuments, parseHook, type Render } from "./generated/charthouse.js";
import { platform } from "./platform.js";
import type { Diagnostic, Hook, KubernetesObject, RenderResult } from "./types.js";

type Sizes = [source: string, size: number][];
type Text = { source: string; bytes: Uint8Array };
type Texts = Record<"objects" | "hooks" | "crds", Text[]>;

interface Outline {
  notes: string;
  warnings: Diagnostic[];
  objects: Sizes;
  crds: Sizes;
  hooks: Sizes;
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
  readonly #texts: Texts;
  #manifest?: string;
  #checksum?: string;
  #objects?: KubernetesObject[];
  #hooks?: Hook[];
  #crds?: KubernetesObject[];

  /** @internal `crdFiles` is shared by a chart's renders, so that each file is copied out of the instance once. */
  static copy(render: Render, limits: Uint8Array, crdFiles: Map<string, Text>): Rendered {
    const outline: Outline = JSON.parse(render.outline());
    const joined = render.texts();
    let end = 0;
    const next = ([source, size]: Sizes[number]): Text => {
      end += size;
      return { source, bytes: joined.subarray(end - size, end) };
    };
    const [objects, hooks] = [outline.objects.map(next), outline.hooks.map(next)];
    const crds = outline.crds.map(([source, size], index) => {
      const known = crdFiles.get(source);
      const text = known?.bytes.length === size ? known : { source, bytes: render.crd(index) };
      crdFiles.set(source, text);
      return text;
    });
    return new Rendered(render.manifest(), outline, { objects, hooks, crds }, limits);
  }

  private constructor(manifest: Uint8Array, outline: Outline, texts: Texts, limits: Uint8Array) {
    this.manifestBytes = manifest;
    this.notes = outline.notes;
    this.warnings = outline.warnings;
    this.#texts = texts;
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
    this.#objects ??= this.#parse(this.#texts.objects);
    return this.#objects;
  }

  /** The hooks, in the manifest's order. */
  get hooks(): Hook[] {
    this.#hooks ??= this.#parse<Hook>(this.#texts.hooks, parseHook);
    return this.#hooks;
  }

  /** The objects in `crds/` of the chart and its enabled subcharts, whether or not the manifest includes them. */
  get crds(): KubernetesObject[] {
    this.#crds ??= this.#parse(this.#texts.crds);
    return this.#crds;
  }

  /** Everything at once, parsed, as plain data that `JSON.stringify` and `postMessage` take. */
  toJSON(): RenderResult {
    const { manifest, checksum, objects, hooks, crds, notes, warnings } = this;
    return { manifest, checksum, objects, hooks, crds, notes, warnings };
  }

  #parse<T = KubernetesObject>(texts: Text[], parse = parseDocuments): T[] {
    return run(() => texts.flatMap(({ source, bytes }) => JSON.parse(parse(source, bytes, this.#limits))));
  }
}
