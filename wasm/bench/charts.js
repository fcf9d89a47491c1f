import { existsSync } from "node:fs";
import { join } from "node:path";

/** The archive of a chart in a corpus, which has one folder a chart. */
export function archiveOf(corpus, name) {
  const path = join(corpus ?? "", name, "chart.tgz");
  if (!existsSync(path)) throw new Error(`${path} is missing: name a corpus in CHARTS`);
  return path;
}

export function median(times) {
  return times.toSorted((first, second) => first - second)[times.length >> 1];
}
