import { Chart, type JsonObject } from "charthouse";
import type { ChartSource, Input } from "../shared/model.js";
import { type Files, ignoresNothing, pack, Unpacker, withoutIgnored } from "./archives.js";
import { allAt, parseMap, textAt } from "./json.js";
import { Recent } from "./recent.js";

const PACKED_SUBCHART = /^(charts\/[^/]+\/)*charts\/[^/_.][^/]*\.tgz$/;
const SUBCHART_FILE = /^charts\/([^/]+)\/Chart\.yaml$/;

/** By a file's bytes, which a chart shares with its edited copies. */
const maps = new WeakMap<Uint8Array, JsonObject>();

/** A chart with its files, those of packed subcharts included. `charts/db.tgz` unpacks to `charts/db.tgz/`. */
export class OpenedChart {
  readonly #edited = new Recent<OpenedChart>(2);
  readonly #subcharts = new Map<string, Map<string, string>>();
  #loaded?: Chart;

  private constructor(
    private readonly isArchive: boolean,
    private readonly files: Files,
    /** The archives that were unpacked, outermost first, with their bytes unless a file in them is edited. */
    private readonly packed: Map<string, Uint8Array | undefined>,
  ) {}

  static async open({ contents, files: index }: ChartSource): Promise<OpenedChart> {
    const bytes = new Uint8Array(await contents.arrayBuffer());
    const [unpacker, packed] = [new Unpacker(), new Map()];
    const listed = index && split(bytes, index);
    // The engine comes first: it names what is wrong with an archive.
    const chart = listed ? Chart.fromFiles(listed) : Chart.load(bytes);
    const files = listed ?? (await unpacker.unpack(bytes));
    // The loop also meets the files that it adds.
    for (const [path, archive] of files) {
      const inner = PACKED_SUBCHART.test(path) ? await unpacker.unpack(archive).catch(() => undefined) : undefined;
      if (!inner?.has("Chart.yaml")) continue;
      files.delete(path);
      packed.set(path, archive);
      for (const [name, content] of inner) files.set(`${path}/${name}`, content);
    }
    const opened = new OpenedChart(!index, files, packed);
    opened.#loaded = chart;
    return opened;
  }

  async withEdits(edits: Input["edits"]): Promise<OpenedChart> {
    if (edits.length === 0) return this;
    return this.#edited.get(JSON.stringify(edits), () => {
      const [files, packed] = [new Map(this.files), new Map(this.packed)];
      for (const [path, text] of edits) {
        files.set(path, new TextEncoder().encode(text));
        for (const archive of packed.keys()) if (path.startsWith(`${archive}/`)) packed.set(archive, undefined);
      }
      return new OpenedChart(this.isArchive, files, packed);
    });
  }

  /** It throws if an edit has broken the chart. */
  async load(): Promise<Chart> {
    if (this.#loaded) return this.#loaded;
    const files = await this.#withSubchartsPacked();
    // `.helmignore` applies only to a folder. Packing is slow, though, and mostly makes no difference.
    const mustPack = this.isArchive && !ignoresNothing(files);
    this.#loaded = mustPack ? Chart.load(await pack("chart", files, 0)) : Chart.fromFiles(files);
    return this.#loaded;
  }

  /** A `.tgz` of the files that the engine reads. */
  async archive(): Promise<Uint8Array> {
    const { name } = (await this.load()).metadata;
    const files = await this.#withSubchartsPacked();
    return pack(name, this.isArchive ? files : withoutIgnored(files), 6);
  }

  get paths(): string[] {
    return [...this.files.keys()].sort();
  }

  /** Null if there is no such file, or it is not text. */
  text(path: string): string | null {
    const bytes = this.files.get(path);
    try {
      return bytes && !bytes.includes(0) ? new TextDecoder("utf-8", { fatal: true }).decode(bytes) : null;
    } catch {
      return null;
    }
  }

  /** A YAML or JSON file. */
  map(path: string): JsonObject {
    const bytes = this.files.get(path);
    if (!bytes) return {};
    const map = maps.get(bytes) ?? parseMap(bytes);
    maps.set(bytes, map);
    return map;
  }

  /** The folder of each subchart of the chart in `folder`, by the key of its values. Folders end in a slash. */
  subcharts(folder: string): Map<string, string> {
    const known = this.#subcharts.get(folder);
    if (known) return known;
    const declaring = [this.map(`${folder}Chart.yaml`), this.map(`${folder}requirements.yaml`)];
    const dependencies = declaring.flatMap((file) => allAt(file, "dependencies"));
    const found = new Map<string, string>();
    for (const path of this.files.keys()) {
      if (!(path.startsWith(folder) && SUBCHART_FILE.test(path.slice(folder.length)))) continue;
      const name = textAt(this.map(path), "name");
      const aliases = dependencies.filter((it) => textAt(it, "name") === name).map((it) => textAt(it, "alias") || name);
      for (const key of aliases.length > 0 ? aliases : [name]) found.set(key, path.slice(0, -"Chart.yaml".length));
    }
    this.#subcharts.set(folder, found);
    return found;
  }

  /** The file that the engine calls `name`, where subcharts go by name or alias rather than by folder. */
  pathOf(name: string): string | null {
    let [folder, parts] = ["", name.split("/").slice(1)];
    for (; parts[0] === "charts" && parts.length > 2; parts = parts.slice(2)) {
      const [subchart, subcharts] = [parts[1] as string, this.subcharts(folder)];
      const named = [...subcharts.values()].find((path) => this.map(`${path}Chart.yaml`).name === subchart);
      folder = subcharts.get(subchart) ?? named ?? `${folder}charts/${subchart}/`;
    }
    const path = folder + parts.join("/");
    return this.files.has(path) ? path : null;
  }

  /** A template's path with each subchart under its name, as the engine takes it. Null for any other file. */
  templateName(path: string): string | null {
    const [, folders = "", template] = /^((?:charts\/[^/]+\/)*)(templates\/.+)$/.exec(path) ?? [];
    if (!template) return null;
    let [folder, name] = ["", ""];
    for (const [step] of folders.matchAll(/charts\/[^/]+\//g)) {
      folder += step;
      name += `charts/${textAt(this.map(`${folder}Chart.yaml`), "name")}/`;
    }
    return name + template;
  }

  async #withSubchartsPacked(): Promise<Files> {
    const files = new Map(this.files);
    for (const [archive, bytes] of [...this.packed].reverse()) {
      const inner: Files = new Map();
      for (const [path, content] of files) {
        if (!path.startsWith(`${archive}/`)) continue;
        inner.set(path.slice(archive.length + 1), content);
        files.delete(path);
      }
      files.set(archive, bytes ?? (await pack(textAt(this.map(`${archive}/Chart.yaml`), "name") || "chart", inner, 0)));
    }
    return files;
  }
}

function split(bytes: Uint8Array, index: [string, number][]): Files {
  let end = 0;
  return new Map(
    index.map(([path, size]) => {
      end += size;
      return [path, bytes.subarray(end - size, end)];
    }),
  );
}
