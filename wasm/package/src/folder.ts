/** Reads a chart from Node's file system. */

import { existsSync, lstatSync, readdirSync, readFileSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { borrow, run } from "./engine.js";
import { CharthouseError, ioError } from "./error.js";
import { FolderRules } from "./generated/charthouse.js";
import { encode } from "./json.js";
import { Bounds } from "./links.js";
import type { LoadOptions } from "./model.js";
import { archiveSource, filesSource, type Source } from "./source.js";
import { progressOf, replacements } from "./update.js";

/** A folder is read again if an update of its dependencies came between. */
const MOST_READINGS = 1000;

export function readChart(path: string, options: LoadOptions): Source {
  if (!stat(path).isDirectory()) return archiveSource(read(path), options);
  // Say so before reading what may be a whole home folder.
  if (!options?.metadata && !existsSync(join(path, "Chart.yaml"))) throw refusal(`${path}: Chart.yaml is missing`);
  for (let reading = 0; reading < MOST_READINGS; reading++) {
    const walk = new Walk(path, options);
    try {
      const files = walk.run();
      if (walk.isCurrent()) return filesSource(files, options);
    } catch (error) {
      if (walk.isCurrent()) throw error;
    }
  }
  throw new CharthouseError({ code: "io", message: `the dependencies of ${path} keep changing` });
}

type Files = Generator<[string, Uint8Array]>;

/** How an entry was reached. */
interface Way {
  rules: FolderRules;
  /** The identities of the folders above it. */
  above: string[];
  isBehindLink: boolean;
}

class Walk {
  readonly #root: string;
  readonly #options: LoadOptions;
  /** Found at the first link. */
  #bounds: Bounds | undefined;
  /** Of the chart and of each unpacked subchart, from before it was read. */
  readonly #updates = new Map<string, string>();
  /** The paths for which an update's journal speaks. */
  readonly #replaced = new Set<string>();

  constructor(root: string, options: LoadOptions) {
    this.#root = root;
    this.#options = options;
  }

  run(): [string, Uint8Array][] {
    const ignoreFile = join(this.#root, ".helmignore");
    const hasRules = existsSync(ignoreFile);
    if (hasRules && isLink(ignoreFile)) this.#checkLink(ignoreFile);
    const [ignored, limits] = [hasRules ? read(ignoreFile) : new Uint8Array(), encode(this.#options?.limits ?? {})];
    const walk = (rules: FolderRules) => [...this.#folder(this.#root, "", { rules, above: [], isBehindLink: false })];
    return run(() => borrow(new FolderRules(ignored, limits), walk));
  }

  isCurrent(): boolean {
    return [...this.#updates].every(([chart, progress]) => progressOf(chart) === progress);
  }

  *#folder(folder: string, prefix: string, way: Way): Files {
    if (prefix === "" || prefix.split("/").at(-3) === "charts") yield* this.#journal(folder, prefix, way);
    for (const name of attempt(folder, (path) => readdirSync(path))) {
      if (!this.#replaced.has(prefix + name)) yield* this.#entry(join(folder, name), prefix + name, way);
    }
  }

  *#journal(chart: string, prefix: string, way: Way): Files {
    this.#updates.set(chart, progressOf(chart));
    for (const [path, location] of replacements(chart)) {
      this.#replaced.add(prefix + path);
      if (!location) continue;
      // `charts` itself may be a link.
      this.#checkLink(location);
      yield* this.#entry(location, prefix + path, { ...way, isBehindLink: true });
    }
  }

  *#entry(location: string, path: string, { rules, above, isBehindLink }: Way): Files {
    // Helm fails on a broken link even if it is ignored.
    const entry = stat(location);
    if (isBehindLink && attempt(location, (file) => this.#bounds?.hides(file))) return;
    if (!rules.admit(path, entry.isDirectory(), entry.isDirectory() ? 0 : entry.size)) return;
    const leadsElsewhere = isLink(location);
    if (leadsElsewhere) this.#checkLink(location);
    if (entry.isDirectory()) {
      // The ignore rules may end a loop, so only a second round counts.
      const identity = `${entry.dev}:${entry.ino}`;
      if (above.indexOf(identity) !== above.lastIndexOf(identity)) {
        throw refusal(`${location} is reached through a link to a folder that contains it`);
      }
      const way = { rules, above: [...above, identity], isBehindLink: isBehindLink || leadsElsewhere };
      yield* this.#folder(location, `${path}/`, way);
    } else if (entry.isFile()) {
      yield [path, read(location)];
    } else {
      throw refusal(`${location} is neither a file nor a folder`);
    }
  }

  #checkLink(link: string): void {
    if (this.#options?.allowOutsideLinks) return;
    this.#bounds ??= attempt(this.#root, (root) => new Bounds(root));
    const objection = attempt(link, (path) => this.#bounds?.objection(path));
    if (objection) throw refusal(objection);
  }
}

function isLink(path: string): boolean {
  return attempt(path, (file) => lstatSync(file).isSymbolicLink());
}

function stat(path: string): Stats {
  return attempt(path, (file) => statSync(file));
}

function read(path: string): Uint8Array {
  return attempt(path, (file) => readFileSync(file));
}

function attempt<T>(path: string, use: (path: string) => T): T {
  try {
    return use(path);
  } catch (cause) {
    throw ioError(path, cause);
  }
}

function refusal(message: string): CharthouseError {
  return new CharthouseError({ code: "invalid_chart", message });
}
