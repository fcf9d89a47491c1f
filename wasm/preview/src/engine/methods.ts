/** All that the page asks of the engine. Each request is complete, so a new worker can take over at any time. */

import {
  type Chart,
  CharthouseError,
  diffManifests,
  type LintRequest,
  loadJinja,
  loadTimeZones,
  type Metadata,
  type ObjectDiff,
  type SourceMap,
  type ValuesReport,
} from "charthouse";
import type * as model from "../shared/model.js";
import type { ChartSource, EditedChart, Input } from "../shared/model.js";
import { unrunLines, waysIn } from "./coverage.js";
import { cut, DocumentReader, type Parsed } from "./documents.js";
import { fieldsOf } from "./fields.js";
import { OpenedChart } from "./opened-chart.js";
import { linesFedBy, originOf, problemOf, problemsOf } from "./places.js";
import { Recent } from "./recent.js";
import { relate } from "./relations.js";
import { badLookups, badNamespace, refusedSettings, requestOf } from "./settings.js";
import { suggest } from "./suggestions.js";

/** Lint's seed too, so that both use the same generated keys. */
const PREVIEW = { seed: 0, includeCrds: true };
const MOST_DRAWN = 2000;

const charts = new Recent<OpenedChart>(3);
const renders = new Recent<{ manifest: string; notes: string }>(2);
const sourceMaps = new Recent<SourceMap>(1);
const findings = new Recent<model.Problem[]>(1);
const reader = new DocumentReader();
/** The documents that the page has. */
let sent = new Set<number>();

function opened(source: ChartSource): Promise<OpenedChart> {
  return charts.get(source.id, () => OpenedChart.open(source));
}

function keyOf({ chart, edits, values, settings }: Input): string {
  return JSON.stringify([chart.id, edits, values, settings]);
}

async function edited({ chart, edits }: EditedChart): Promise<OpenedChart> {
  return (await opened(chart)).withEdits(edits);
}

async function using<T>(input: Input, use: (chart: Chart, request: LintRequest) => T): Promise<T> {
  const chart = await (await edited(input)).load();
  try {
    return use(chart, requestOf(input));
  } catch (error) {
    if (!(error instanceof CharthouseError && error.retryable)) throw error;
    await Promise.all([loadJinja(), loadTimeZones()]);
    return use(chart, requestOf(input));
  }
}

function preview(input: Input): Promise<{ manifest: string; notes: string }> {
  return renders.get(keyOf(input), async () => {
    const { manifest, notes } = await using(input, (chart, request) => chart.render({ ...request, ...PREVIEW }));
    return { manifest, notes };
  });
}

async function documentsOf(input: Input): Promise<Parsed[]> {
  return reader.read((await preview(input)).manifest);
}

function sourceMapOf(input: Input): Promise<SourceMap> {
  const trace = () => using(input, (chart, request) => chart.sourceMap({ ...request, ...PREVIEW }));
  return sourceMaps.get(keyOf(input), trace);
}

/** Nothing for a file that the engine does not read as a template, such as one that `.helmignore` excludes. */
async function ofTemplate<T>(
  input: Input,
  path: string,
  use: (chart: Chart, request: LintRequest, template: string) => T[],
): Promise<T[]> {
  const template = (await edited(input)).templateName(path);
  if (template === null) return [];
  return using(input, (chart, request) => use(chart, request, template)).catch((error) => {
    if (error instanceof CharthouseError && error.code === "invalid_request") return [];
    throw error;
  });
}

async function problemsIn(input: Input, error: unknown): Promise<model.Problem[]> {
  if (!(error instanceof CharthouseError)) throw error;
  const refused = error.code === "invalid_request" ? refusedSettings(input.settings) : [];
  return refused.length > 0 ? refused : problemsOf(await edited(input), error);
}

async function lint(input: Input): Promise<model.Problem[]> {
  try {
    const { diagnostics } = await using(input, (chart, request) => chart.lint(request));
    const [chart, ofNamespace] = [await edited(input), badNamespace(input.settings)];
    // Each object that names the namespace would repeat that it is bad.
    const all = ofNamespace.length > 0 ? ofNamespace : diagnostics.map((found) => problemOf(chart, found));
    return [...all, ...badLookups(input.settings.lookup)];
  } catch (error) {
    return problemsIn(input, error);
  }
}

function findingsOf(input: Input): Promise<model.Problem[]> {
  return findings.get(keyOf(input), () => lint(input));
}

export const methods = {
  async open(source: ChartSource): Promise<model.ChartInfo> {
    const chart = await opened(source);
    return { metadata: (await chart.load()).metadata, paths: chart.paths };
  },

  async metadata(chart: EditedChart): Promise<Metadata> {
    return (await (await edited(chart)).load()).metadata;
  },

  /** As it was opened. */
  async file(source: ChartSource, path: string): Promise<string | null> {
    return (await opened(source)).text(path);
  },

  async readme(chart: EditedChart): Promise<model.Markup[]> {
    const { readMarkdown } = await import("./readme.js");
    return readMarkdown((await (await edited(chart)).load()).readme ?? "");
  },

  async suggest(chart: EditedChart, path: string[]): Promise<model.Suggestions> {
    return suggest(await edited(chart), path);
  },

  async fields(chart: EditedChart): Promise<model.Field[]> {
    return fieldsOf(await edited(chart));
  },

  async archive(chart: EditedChart): Promise<Uint8Array> {
    return (await edited(chart)).archive();
  },

  async render(input: Input): Promise<model.RenderReply> {
    try {
      const all = (await documentsOf(input)).map(({ document }) => document);
      const documents = all.map((document) => (sent.has(document.id) ? document.id : document));
      const { notes } = await preview(input);
      sent = new Set(all.map(({ id }) => id));
      // The page asks for lint next, but only once it has painted the key. A failure is told then.
      setTimeout(() => findingsOf(input).catch(() => {}));
      return { output: { documents, notes }, problems: [] };
    } catch (error) {
      return { problems: await problemsIn(input, error) };
    }
  },

  async lint(input: Input): Promise<model.Problem[]> {
    return findingsOf(input);
  },

  /** `line` counts through all documents, from 1. */
  async origin(input: Input, line: number): Promise<model.Origin | null> {
    const origin = (await sourceMapOf(input)).lines.find(({ manifestLine }) => manifestLine === line);
    return origin ? originOf(await edited(input), origin) : null;
  },

  async linesFedBy(input: Input, path: string[]): Promise<number[]> {
    return linesFedBy(await sourceMapOf(input), path);
  },

  /** What changes if the value at `path` is turned off or on, beside the lines that are made from it. */
  async switchedBy(input: Input, path: string[]): Promise<model.Switched | null> {
    const { switchedBy } = await import("./switches.js");
    const { manifest } = await preview(input);
    return using(input, (chart, request) => switchedBy(chart, { ...request, ...PREVIEW }, manifest, path));
  },

  async unrunLines(input: Input, path: string): Promise<number[]> {
    return ofTemplate(input, path, unrunLines);
  },

  async waysIn(input: Input, path: string): Promise<model.WayIn[]> {
    return ofTemplate(input, path, waysIn);
  },

  async diff(before: Input, after: Input, showSecrets: boolean): Promise<ObjectDiff[]> {
    const [old, now] = [cut((await preview(before)).manifest), cut((await preview(after)).manifest)];
    const namespace = requestOf(after).namespace;
    // Most documents are the same text on both sides, and need no parsing.
    const without = (own: typeof old, other: typeof old) => {
      const shared = new Set(other.map(({ text }) => text));
      return own.flatMap(({ text }) => (shared.has(text) ? [] : text)).join("");
    };
    return diffManifests(without(old, now), without(now, old), { namespace, options: { showSecrets } }).changes;
  },

  /** What the chart of `after` does otherwise with its values than the chart of `before` would. */
  async valuesReport(before: EditedChart, after: Input, showSecrets: boolean): Promise<ValuesReport> {
    const old = await (await edited(before)).load();
    // No object is of this kind, so none is compared.
    const options = { showSecrets, includeKinds: ["-"] };
    return using(after, (chart, render) => old.diff(chart, { render: { ...render, seed: 0 }, options }).valuesReport);
  },

  async relations(input: Input): Promise<model.Picture> {
    const { layOut } = await import("./graph-layout.js");
    const graph = relate(await documentsOf(input), requestOf(input).namespace);
    if (graph.nodes.length + graph.edges.length > MOST_DRAWN) throw new Error("the chart has too many objects");
    return layOut(graph);
  },

  /** With no seed, since people apply it. */
  async manifest(input: Input, includeCrds: boolean): Promise<Uint8Array> {
    return using(input, (chart, request) => chart.render({ ...request, includeCrds }).manifestBytes);
  },
};

export type Methods = typeof methods;
