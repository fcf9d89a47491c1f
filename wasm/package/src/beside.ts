/** Files that lint reads beside a loaded chart. */

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { Bounds } from "./links.js";

const LARGEST_FILE = 20 * 1024 * 1024;

/** The chart chooses `path`, so it may lead only where a link of the chart may. */
export function readChartFile(folder: string, path: string): Uint8Array | undefined {
  const location = resolve(folder, path);
  if (!existsSync(location)) return undefined;
  if (new Bounds(folder).objection(location)) throw new Error(`${path} leads out of the chart and its Git work tree`);
  const stats = statSync(location);
  if (stats.isFile() && stats.size > LARGEST_FILE) throw new Error(`${path} is too large`);
  return stats.isFile() ? readFileSync(location) : undefined;
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** The files below a folder, with `/` between names. Hidden folders and links to folders are left out. */
export function listFolder(path: string): string[] {
  return readdirSync(path, { withFileTypes: true }).flatMap((entry) => {
    const location = join(path, entry.name);
    if (!entry.isDirectory()) return existsSync(location) && statSync(location).isFile() ? [entry.name] : [];
    return entry.name.startsWith(".") ? [] : listFolder(location).map((name) => `${entry.name}/${name}`);
  });
}
