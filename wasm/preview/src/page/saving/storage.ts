/** Keeps the work on each chart. A chart's bytes are stored apart, so that a keystroke does not write them again. */

import type { ChartSource } from "../../shared/model.js";
import type { Work } from "../session.js";
import { newId } from "../sources.js";
import { FOLDER, openDatabase, outcome, transact } from "./database.js";

const [WORKS, CHARTS] = ["works", "charts"];

export interface Saved {
  id: string;
  name: string;
  version: string;
  /** What the user has done, in a few words. Empty if nothing. */
  summary: string;
  savedAt: number;
  /** New with each save. */
  revision: string;
  /** The slot that saved it last. */
  writer: string;
  /** The work as JSON, with an id in place of each chart. */
  work: string;
  charts: string[];
}

/** Where one tab saves the work that it has open. */
export class Slot {
  id: string;
  readonly writer = newId();

  constructor(readonly loaded?: Saved) {
    this.id = loaded?.id ?? newId();
  }
}

let database: Promise<IDBDatabase> | undefined;

async function using<T>(
  mode: IDBTransactionMode,
  use: (works: IDBObjectStore, charts: IDBObjectStore) => Promise<T>,
): Promise<T> {
  database ??= openDatabase(`charthouse-works ${FOLDER}`, [WORKS, CHARTS]);
  return transact(await database, mode, (store) => use(store(WORKS), store(CHARTS)));
}

async function dropUnusedCharts(works: IDBObjectStore, charts: IDBObjectStore): Promise<void> {
  const used = new Set((await outcome<Saved[]>(works.getAll())).flatMap((saved) => saved.charts));
  for (const id of await outcome(charts.getAllKeys())) if (!used.has(id as string)) charts.delete(id);
}

/** If another tab has saved over what this slot loaded, the slot moves to a copy, and the result is true. */
export function save(slot: Slot, work: Work, about: Pick<Saved, "name" | "version" | "summary">): Promise<boolean> {
  const sources = new Map<string, ChartSource>();
  const text = JSON.stringify(work, (key, chart: ChartSource) => {
    if (key === "chart") sources.set(chart.id, chart);
    return key === "chart" ? chart.id : chart;
  });
  return using("readwrite", async (works, charts) => {
    const before = await outcome<Saved | undefined>(works.get(slot.id));
    const isCopied = before !== undefined && before.writer !== slot.writer && before.revision !== slot.loaded?.revision;
    if (isCopied) slot.id = newId();
    const { id, writer } = slot;
    const saved = {
      ...about,
      id,
      writer,
      savedAt: Date.now(),
      revision: newId(),
      work: text,
      charts: [...sources.keys()],
    };
    works.put(saved satisfies Saved, id);
    for (const [key, chart] of sources) if (!(await outcome(charts.getKey(key)))) charts.put(chart, key);
    if (before?.charts.some((key) => !sources.has(key))) await dropUnusedCharts(works, charts);
    return isCopied;
  });
}

/** The latest first. */
export async function listSaved(): Promise<Saved[]> {
  const all = await using("readonly", (works) => outcome<Saved[]>(works.getAll()));
  return all.sort((first, second) => second.savedAt - first.savedAt);
}

export function parseWork(text: string, charts: ChartSource[]): Work {
  return JSON.parse(text, (key, value) => (key === "chart" ? charts.find(({ id }) => id === value) : value));
}

export function load(id: string): Promise<{ work: Work; slot: Slot }> {
  return using("readonly", async (works, charts) => {
    const saved = await outcome<Saved | undefined>(works.get(id));
    if (!saved) throw new Error("another tab has removed it");
    const sources = await Promise.all(saved.charts.map((key) => outcome<ChartSource>(charts.get(key))));
    return { work: parseWork(saved.work, sources), slot: new Slot(saved) };
  });
}

export function remove(id: string): Promise<void> {
  return using("readwrite", (works, charts) => {
    works.delete(id);
    return dropUnusedCharts(works, charts);
  });
}
