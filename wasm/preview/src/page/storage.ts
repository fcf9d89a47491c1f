/** Keeps the work in IndexedDB. A chart's bytes are stored apart, so that a keystroke does not write them again. */

import type { ChartSource } from "../shared/model.js";
import type { Work } from "./session.js";

const [WORK, CHARTS] = ["work", "charts"];
let database: Promise<IDBDatabase> | undefined;

function outcome<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function begin(mode: IDBTransactionMode): Promise<IDBTransaction> {
  if (!database) {
    const request = indexedDB.open(`charthouse-preview ${new URL("./", location.href).pathname}`);
    request.onupgradeneeded = () => [WORK, CHARTS].map((name) => request.result.createObjectStore(name));
    database = outcome(request);
  }
  return (await database).transaction([WORK, CHARTS], mode);
}

export async function saveWork(work: Work): Promise<void> {
  const transaction = await begin("readwrite");
  const ended = new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
  const [store, charts] = [transaction.objectStore(CHARTS), new Map<string, ChartSource>()];
  const setAside = (key: string, chart: ChartSource) => {
    if (key === "chart") charts.set(chart.id, chart);
    return key === "chart" ? chart.id : chart;
  };
  transaction.objectStore(WORK).put(JSON.stringify(work, setAside), WORK);
  // Asked each time, since another tab may have saved its own work.
  const stored = store.getAllKeys();
  stored.onsuccess = () => {
    for (const id of stored.result) if (!charts.delete(id as string)) store.delete(id);
    for (const [id, chart] of charts) store.put(chart, id);
  };
  await ended;
}

export async function savedWork(): Promise<Work | undefined> {
  const transaction = await begin("readonly");
  const [text, charts] = await Promise.all([
    outcome<string | undefined>(transaction.objectStore(WORK).get(WORK)),
    outcome<ChartSource[]>(transaction.objectStore(CHARTS).getAll()),
  ]);
  return text && JSON.parse(text, (key, value) => (key === "chart" ? charts.find(({ id }) => id === value) : value));
}
