/** Which lines of a template did not run, and what would make them. */

import type { Chart, FileCoverage, LintRequest } from "charthouse";
import type { WayIn } from "../shared/model.js";

/** A few seconds in a browser. */
const SEARCH_BUDGET = 200_000_000;

function coverageOf(chart: Chart, request: LintRequest, template: string): FileCoverage | undefined {
  const { coverage } = chart.lint({ ...request, allBranches: true, branchTemplates: [template], isolated: true });
  return coverage?.files[0];
}

/** Without a budget there is no search, so the counts are those of the request itself. */
export function unrunLines(chart: Chart, request: LintRequest, template: string): number[] {
  const lines = coverageOf(chart, { ...request, branchBudget: 0 }, template)?.lines ?? [];
  return lines.filter(({ count }) => count === 0).map(({ line }) => line);
}

export function waysIn(chart: Chart, request: LintRequest, template: string): WayIn[] {
  const file = coverageOf(chart, { ...request, branchValues: true, branchBudget: SEARCH_BUDGET }, template);
  const written = file?.branches.filter((branch) => branch.written) ?? [];
  return written.flatMap(({ line, reachedWith }) => (reachedWith ? { line, ...reachedWith } : []));
}
