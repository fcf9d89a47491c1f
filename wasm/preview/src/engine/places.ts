/** Turns the engine's names of files into places that the page can open. */

import type { CharthouseError, Diagnostic, LineOrigin, SourceMap } from "charthouse";
import { LOOKUP_FILE, type Origin, type Place, type Problem, VALUES_FILE } from "../shared/model.js";
import type { OpenedChart } from "./opened-chart.js";
import { placeOfField } from "./settings.js";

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
  if (code === "incompatible_kube_version") others.push(placeOfField("kubeVersion"));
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

function startsWith(path: string[], start: string[]): boolean {
  return start.every((key, index) => key === path[index]);
}

/** The numbers of the manifest's lines that are made from the value at `path`, or from a part of it. */
export function linesFedBy({ manifest, lines }: SourceMap, path: string[]): number[] {
  const texts = manifest.split("\n");
  // A subchart reads a global under its own name.
  const asGiven = (read: string[]) => (path[0] === "global" ? read.slice(Math.max(0, read.indexOf("global"))) : read);
  const isFed = ({ manifestLine, values }: LineOrigin) => {
    // The key of a map that holds the value is not made from it, but that map's checksum or JSON is.
    const isKeyAlone = texts[manifestLine - 1]?.trimEnd().endsWith(":");
    const reads = values.map((value) => asGiven(value.path));
    return reads.some((read) => startsWith(read, path) || (!isKeyAlone && startsWith(path, read)));
  };
  return lines.filter(isFed).map(({ manifestLine }) => manifestLine);
}
