/** Turns the engine's names of files into places that the page can open. */

import type { CharthouseError, Diagnostic, LineOrigin } from "charthouse";
import { LOOKUP_FILE, type Origin, type Place, type Problem, VALUES_FILE } from "../shared/model.js";
import type { OpenedChart } from "./opened-chart.js";

interface Spot {
  file: string | null;
  line: number | null;
  column?: number | null;
}

function placeOf(chart: OpenedChart, { file, line, column = null }: Spot): Place | null {
  if (file === null) return null;
  const path = file === VALUES_FILE || file === LOOKUP_FILE ? file : chart.pathOf(file);
  return { path, label: file.slice(file.indexOf("/") + 1), line, column };
}

function placesOf(chart: OpenedChart, spots: Spot[]): Place[] {
  return spots.flatMap((spot) => placeOf(chart, spot) ?? []);
}

export function problemOf(chart: OpenedChart, diagnostic: Diagnostic): Problem {
  const { severity, code, message, help, stack, related } = diagnostic;
  const others = placesOf(chart, [...related, ...stack].slice(0, 4));
  return { severity, code, message, help, place: placeOf(chart, diagnostic), related: others };
}

export function problemsOf(chart: OpenedChart, { code, message, diagnostics }: CharthouseError): Problem[] {
  if (diagnostics.length > 0) return diagnostics.map((diagnostic) => problemOf(chart, diagnostic));
  return [{ severity: "error", code, message, help: null, place: null, related: [] }];
}

export function originOf(chart: OpenedChart, origin: LineOrigin): Origin {
  return {
    place: placeOf(chart, origin) as Place,
    calls: placesOf(chart, origin.stack.slice(0, 20)),
    values: origin.values.map((value) => ({ key: value.path.join("."), place: placeOf(chart, value) })),
  };
}
