import { borrow, run } from "./engine.js";
import { checksum, Parser, type Render } from "./generated/charthouse.js";
import type { Diagnostic, Hook, KubernetesObject, RenderResult } from "./model.js";
import { platform } from "./platform.js";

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

/** @internal */
export interface KeptCrds {
  texts?: Text[];
}

function cut(joined: Uint8Array, sizes: Sizes): Text[] {
  let end = 0;
  return sizes.map(([source, size]) => {
    end += size;
    return { source, bytes: joined.subarray(end - size, end) };
  });
}

function fits(texts: Text[], sizes: Sizes): boolean {
  const isSame = ({ source, bytes }: Text, at: number) => source === sizes[at]?.[0] && bytes.length === sizes[at][1];
  return texts.length === sizes.length && texts.every(isSame);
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

  /** @internal `kept` is shared by a chart's renders, so that the same CRDs are not copied out of the instance again. */
  static copy(render: Render, limits: Uint8Array, kept: KeptCrds): Rendered {
    const outline: Outline = JSON.parse(render.outline());
    const objects = cut(render.texts(), [...outline.objects, ...outline.hooks]);
    const hooks = objects.splice(outline.objects.length);
    if (!kept.texts || !fits(kept.texts, outline.crds)) kept.texts = cut(render.crds(), outline.crds);
    return new Rendered(render.manifest(), outline, { objects, hooks, crds: kept.texts }, limits);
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
    this.#hooks ??= this.#parse<Hook>(this.#texts.hooks, "hooks");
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

  #parse<T = KubernetesObject>(texts: Text[], as: "objects" | "hooks" = "objects"): T[] {
    const parseAll = (parser: Parser): T[] =>
      texts.flatMap(({ source, bytes }) => JSON.parse(parser[as](source, bytes)));
    return run(() => borrow(new Parser(this.#limits), parseAll));
  }
}
