/** Which lines of a template did not run, and what would make them. The engine tells it of the chart's own templates. */

import type { Chart, FileCoverage, LintRequest } from "charthouse";
import type { Input, WayIn } from "../shared/model.js";
import type { OpenedChart } from "./opened-chart.js";

/** A few seconds in a browser. */
const SEARCH_BUDGET = 200_000_000;

function coverageOf(chart: Chart, request: LintRequest, path: string): FileCoverage | undefined {
  const { coverage } = chart.lint({ ...request, allBranches: true });
  return coverage?.files.find(({ file }) => file.slice(file.indexOf("/") + 1) === path);
}

/** Without a budget there is no search, so the counts are those of the request itself. */
export function unrunLines(chart: Chart, request: LintRequest, path: string): number[] {
  const lines = coverageOf(chart, { ...request, branchBudget: 0 }, path)?.lines ?? [];
  return lines.filter(({ count }) => count === 0).map(({ line }) => line);
}

export function waysIn(chart: Chart, request: LintRequest, path: string): WayIn[] {
  const file = coverageOf(chart, { ...request, branchValues: true, branchBudget: SEARCH_BUDGET }, path);
  const written = file?.branches.filter((branch) => branch.written) ?? [];
  return written.flatMap(({ line, reachedWith }) => (reachedWith ? { line, ...reachedWith } : []));
}

/** Edits that empty the templates which this one does not need, so that the whole search goes to it. */
export function editsToIsolate(chart: OpenedChart, path: string): Input["edits"] {
  const isPlain = (other: string) =>
    /^templates\/(.*\/)?[^_/][^/]*\.ya?ml$/.test(other) && !/\{\{-?\s*(define|block)\b/.test(chart.text(other) ?? "");
  return isPlain(path) ? chart.paths.filter((other) => other !== path && isPlain(other)).map((it) => [it, ""]) : [];
}
