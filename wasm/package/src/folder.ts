/** Reads a chart from Node's file system. */

import { existsSync, readdirSync, readFileSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { borrow, run } from "./engine.js";
import { CharthouseError, ioError } from "./error.js";
import { FolderRules } from "./generated/charthouse.js";
import { encode } from "./json.js";
import type { LoadOptions } from "./model.js";
import { archiveSource, filesSource, type Source } from "./source.js";

export function readChart(path: string, options: LoadOptions): Source {
  if (!stat(path).isDirectory()) return archiveSource(read(path), options);
  // Say so before reading what may be a whole home folder.
  if (!options?.metadata && !existsSync(join(path, "Chart.yaml"))) throw refusal(`${path}: Chart.yaml is missing`);
  const ignoreFile = join(path, ".helmignore");
  const ignored = existsSync(ignoreFile) ? read(ignoreFile) : new Uint8Array();
  const limits = encode(options?.limits ?? {});
  const files = run(() => borrow(new FolderRules(ignored, limits), (rules) => [...walk(path, "", rules, [])]));
  return filesSource(files, options);
}

function* walk(folder: string, prefix: string, rules: FolderRules, above: string[]): Generator<[string, Uint8Array]> {
  for (const name of attempt(folder, (path) => readdirSync(path))) {
    const [location, path] = [join(folder, name), prefix + name];
    // Helm follows a link wherever it leads, and fails on a broken one even if it is ignored.
    const entry = stat(location);
    if (!rules.admit(path, entry.isDirectory(), entry.isDirectory() ? 0 : entry.size)) continue;
    if (entry.isDirectory()) {
      // The ignore rules may end a loop, so only a second round counts.
      const identity = `${entry.dev}:${entry.ino}`;
      if (above.indexOf(identity) !== above.lastIndexOf(identity)) {
        throw refusal(`${location} is reached through a link to a folder that contains it`);
      }
      yield* walk(location, `${path}/`, rules, [...above, identity]);
    } else if (entry.isFile()) {
      yield [path, read(location)];
    } else {
      throw refusal(`${location} is neither a file nor a folder`);
    }
  }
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
