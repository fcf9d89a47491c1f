/** All that the page asks of the engine. Each request is complete, so a new worker can take over at any time. */

import {
  type Chart,
  CharthouseError,
  diffManifests,
  type LintRequest,
  loadJinja,
  loadTimeZones,
  type ObjectDiff,
  parseObjects,
  type SourceMap,
  Values,
} from "charthouse";
import type * as model from "../shared/model.js";
import { type ChartSource, type Input, LOOKUP_FILE, VALUES_FILE } from "../shared/model.js";
import { cut, DocumentReader, type Parsed } from "./documents.js";
import { OpenedChart } from "./opened-chart.js";
import { originOf, problemOf, problemsOf } from "./places.js";
import { readMarkdown } from "./readme.js";
import { Recent } from "./recent.js";
import { relate } from "./relations.js";
import { suggest } from "./suggestions.js";

/** Lint's seed too, so that both use the same generated keys. */
const PREVIEW = { seed: 0, includeCrds: true };
/** Half of the default, since a page holds the output several times over. */
const LIMITS = { outputSize: 32 << 20 };

const charts = new Recent<OpenedChart>(3);
const renders = new Recent<{ manifest: string; notes: string }>(2);
const sourceMaps = new Recent<SourceMap>(1);
const reader = new DocumentReader();
/** The documents that the page has. */
let sent = new Set<number>();

function opened(source: ChartSource): Promise<OpenedChart> {
  return charts.get(source.id, () => OpenedChart.open(source));
}

function keyOf({ chart, edits, values, settings }: Input): string {
  return JSON.stringify([chart.id, edits, values, settings]);
}

function requestOf({ values, settings }: Input): LintRequest {
  return {
    name: settings.name.trim() || "release-name",
    namespace: settings.namespace.trim() || "default",
    helmVersion: settings.helmVersion ? Number(settings.helmVersion) : undefined,
    kubeVersion: settings.kubeVersion.trim() || undefined,
    apiVersions: settings.apiVersions.split(/[\s,]+/).filter(Boolean),
    lookup: parseObjects(LOOKUP_FILE, settings.lookup).map((object) => object.content),
    values: Values.yaml(values, VALUES_FILE),
    limits: LIMITS,
  };
}

async function using<T>(input: Input, use: (chart: Chart, request: LintRequest) => T): Promise<T> {
  const chart = await (await opened(input.chart)).withEdits(input.edits);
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

async function problemsIn(input: Input, error: unknown): Promise<model.Problem[]> {
  if (!(error instanceof CharthouseError)) throw error;
  return problemsOf(await opened(input.chart), error);
}

export const methods = {
  async open(source: ChartSource): Promise<model.ChartInfo> {
    const chart = await opened(source);
    return { metadata: chart.original.metadata, paths: chart.paths };
  },

  async file(source: ChartSource, path: string): Promise<string | null> {
    return (await opened(source)).text(path);
  },

  async readme(source: ChartSource): Promise<model.Markup[]> {
    return readMarkdown((await opened(source)).original.readme ?? "");
  },

  async suggest(source: ChartSource, path: string[]): Promise<model.Suggestions> {
    return suggest(await opened(source), path);
  },

  async render(input: Input): Promise<model.RenderReply> {
    try {
      const all = (await documentsOf(input)).map(({ document }) => document);
      const documents = all.map((document) => (sent.has(document.id) ? document.id : document));
      const { notes } = await preview(input);
      sent = new Set(all.map(({ id }) => id));
      return { output: { documents, notes }, problems: [] };
    } catch (error) {
      return { problems: await problemsIn(input, error) };
    }
  },

  async lint(input: Input): Promise<model.Problem[]> {
    try {
      const { diagnostics } = await using(input, (chart, request) => chart.lint(request));
      const chart = await opened(input.chart);
      return diagnostics.map((diagnostic) => problemOf(chart, diagnostic));
    } catch (error) {
      return problemsIn(input, error);
    }
  },

  /** `line` counts through all documents, from 1. */
  async origin(input: Input, line: number): Promise<model.Origin | null> {
    const trace = () => using(input, (chart, request) => chart.sourceMap({ ...request, ...PREVIEW }));
    const origin = (await sourceMaps.get(keyOf(input), trace)).lines.find(({ manifestLine }) => manifestLine === line);
    return origin ? originOf(await opened(input.chart), origin) : null;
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

  async relations(input: Input): Promise<model.Graph> {
    return relate(await documentsOf(input), requestOf(input).namespace as string);
  },

  /** With no seed, since people apply it. */
  async manifest(input: Input, includeCrds: boolean): Promise<Uint8Array> {
    return using(input, (chart, request) => chart.render({ ...request, includeCrds }).manifestBytes);
  },
};

export type Methods = typeof methods;
