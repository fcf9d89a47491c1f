import { Chart, type JsonObject } from "charthouse";
import type { ChartSource, Input } from "../shared/model.js";
import { allAt, parseMap, textAt } from "./json.js";
import { Recent } from "./recent.js";
import { type Files, Unpacker } from "./unpack.js";

const PACKED_SUBCHART = /^(charts\/[^/]+\/)*charts\/[^/_.][^/]*\.tgz$/;
const SUBCHART_FILE = /^charts\/([^/]+)\/Chart\.yaml$/;

/** A chart with its files, those of packed subcharts included. `charts/db.tgz` unpacks to `charts/db.tgz/`. */
export class OpenedChart {
  readonly #edited = new Recent<Chart>(2);
  readonly #maps = new Map<string, JsonObject>();
  readonly #subcharts = new Map<string, Map<string, string>>();

  private constructor(
    readonly original: Chart,
    private readonly isArchive: boolean,
    private readonly files: Files,
    /** The archives that were unpacked, with their bytes. */
    private readonly packed: Files,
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
    return new OpenedChart(chart, !index, files, packed);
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

  /** A YAML or JSON file as it was opened. */
  map(path: string): JsonObject {
    const map = this.#maps.get(path) ?? parseMap(this.files.get(path));
    this.#maps.set(path, map);
    return map;
  }

  async withEdits(edits: Input["edits"]): Promise<Chart> {
    return edits.length === 0 ? this.original : this.#edited.get(JSON.stringify(edits), () => this.#load(edits));
  }

  /** The folder of each subchart of the chart in `folder`, by its name and its aliases. Folders end in a slash. */
  subcharts(folder: string): Map<string, string> {
    const known = this.#subcharts.get(folder);
    if (known) return known;
    const found = new Map<string, string>();
    for (const path of this.files.keys()) {
      if (!(path.startsWith(folder) && SUBCHART_FILE.test(path.slice(folder.length)))) continue;
      found.set(textAt(this.map(path), "name"), path.slice(0, -"Chart.yaml".length));
    }
    const declaring = [this.map(`${folder}Chart.yaml`), this.map(`${folder}requirements.yaml`)];
    for (const dependency of declaring.flatMap((file) => allAt(file, "dependencies"))) {
      const [alias, subchart] = [textAt(dependency, "alias"), found.get(textAt(dependency, "name"))];
      if (alias && subchart) found.set(alias, subchart);
    }
    this.#subcharts.set(folder, found);
    return found;
  }

  /** The file that the engine calls `name`, where subcharts go by name or alias rather than by folder. */
  pathOf(name: string): string | null {
    let [folder, parts] = ["", name.split("/").slice(1)];
    for (; parts[0] === "charts" && parts.length > 2; parts = parts.slice(2)) {
      const subchart = parts[1] as string;
      folder = this.subcharts(folder).get(subchart) ?? `${folder}charts/${subchart.replace(/\.tgz\.d$/, ".tgz")}/`;
    }
    const path = folder + parts.join("/");
    return this.files.has(path) ? path : null;
  }

  /** An archive with no edit stays packed, as the engine would otherwise apply `.helmignore` to its files. */
  #load(edits: Input["edits"]): Chart {
    const intact = [...this.packed].filter(([archive]) => !edits.some(([path]) => path.startsWith(`${archive}/`)));
    const files = new Map<string, string | Uint8Array>([...this.files, ...intact, ...edits]);
    if (this.isArchive) files.delete(".helmignore");
    const kept = [...files].filter(([path]) => !intact.some(([archive]) => path.startsWith(`${archive}/`)));
    // The engine refuses a folder with an archive's name.
    return Chart.fromFiles(kept.map(([path, content]) => [path.replaceAll(".tgz/", ".tgz.d/"), content] as const));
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
