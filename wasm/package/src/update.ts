/** What a reader sees of a `dependency update` that is running, or was killed. `core/chart` describes its journal. */

import { lstatSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";

const JOURNAL = "charts/.charthouse-update";
const LOCKS = ["requirements.lock", "Chart.lock"];

/** How far updates of a chart have got. While this stays equal, the chart's dependencies are the same. */
export function progressOf(chart: string): string {
  const charts = ifPresent(() => statSync(join(chart, "charts")));
  return JSON.stringify([charts?.mtimeMs, charts?.ino, journalOf(chart)]);
}

/** The paths in the chart that a ready journal replaces, each with the file that stands for it, if one does. */
export function replacements(chart: string): [string, string | undefined][] {
  const ready = modified(join(chart, JOURNAL, "ready"));
  // A later lock is the work of another tool, which has overtaken the journal.
  if (ready < 0 || LOCKS.some((name) => modified(join(chart, name)) > ready)) return [];
  return (journalOf(chart) ?? []).flatMap((name): [string, string | undefined][] => {
    if (name.endsWith(".tgz.obsolete")) return [[`charts/${name.slice(0, -".obsolete".length)}`, undefined]];
    if (name.endsWith(".tgz")) return [[`charts/${name}`, join(chart, JOURNAL, name)]];
    return LOCKS.includes(name) ? [[name, join(chart, JOURNAL, name)]] : [];
  });
}

function journalOf(chart: string): string[] | undefined {
  const folder = join(chart, JOURNAL);
  return ifPresent(() => (lstatSync(folder).isDirectory() ? readdirSync(folder) : undefined));
}

function modified(path: string): number {
  return ifPresent(() => statSync(path).mtimeMs) ?? -1;
}

function ifPresent<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
