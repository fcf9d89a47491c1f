/** The ways to open a chart: pickers, a drop, an example, and the work of the last visit. */

import type { ChartSource } from "../shared/model.js";
import { button, byId } from "./dom.js";
import { attempt, dismissNotice, notify } from "./notice.js";
import { newWork, type Session, type Work } from "./session.js";
import { fromArchive, fromDroppedFolder, fromListing, fromPickedFolder } from "./sources.js";
import { savedWork, saveWork } from "./storage.js";

/** Set by the build: the files of each example. The first is the one to start with. */
declare const EXAMPLES: { title: string; files: [path: string, text: string][] }[];

/** Hands what the user picks to `use`. The ids of the two buttons and their inputs start with `prefix`. */
export function setUpPickers(prefix: string, use: (chart: ChartSource) => Promise<void>): void {
  for (const kind of ["archive", "folder"]) {
    const input = byId<HTMLInputElement>(`${prefix}-${kind}-input`);
    byId(`${prefix}-${kind}`).addEventListener("click", () => input.click());
    input.addEventListener("change", () => {
      const files = [...(input.files ?? [])];
      // Or picking the same again would not be a change.
      input.value = "";
      const [first] = files;
      const read = () => (first && kind === "archive" ? fromArchive(first) : fromPickedFolder(files));
      attempt(`open ${first?.webkitRelativePath.split("/")[0] || first?.name || "it"}`, async () => use(await read()));
    });
  }
}

function fromExample(index: number): Promise<ChartSource> {
  return fromListing(EXAMPLES[index]?.files.map(([path, text]) => [path, new Blob([text])]) ?? []);
}

function restore(session: Session, work: Work): Promise<void> {
  dismissNotice();
  return session.open(() => work, work.input.chart);
}

/** Another copy of the same chart keeps the values. Whatever is dropped, the user can have back. */
async function openChart(session: Session, chart: ChartSource, isFresh = false): Promise<void> {
  let lost: Work | undefined;
  await session.open(({ metadata }) => {
    const before: Work | undefined = session.work;
    const isSame = !isFresh && metadata.name === session.info?.metadata.name;
    if (before?.input.edits.length || (!isSame && (before?.input.values || before?.pinned))) lost = before;
    return isSame
      ? { ...before, input: { ...before.input, chart, edits: [] } }
      : newWork(chart, before?.input.settings);
  }, chart);
  dismissNotice();
  const undo = () => attempt("undo", () => restore(session, lost as Work));
  if (lost) notify(`Opened ${session.info.metadata.name} in place of your edits.`, undo);
}

function setUpDrop(session: Session): void {
  const zone = byId("drop-zone");
  const listen = (type: "dragenter" | "dragover" | "drop", handle: (transfer: DataTransfer) => void) => {
    const listener = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      // Or an editor would take the file as text.
      event.preventDefault();
      event.stopPropagation();
      zone.hidden = type === "drop";
      handle(event.dataTransfer);
    };
    addEventListener(type, listener, { capture: true });
  };
  listen("dragenter", () => {});
  listen("dragover", () => {});
  listen("drop", ({ items, files: [file] }) => {
    const entry = [...items].find(({ kind }) => kind === "file")?.webkitGetAsEntry();
    const read = () =>
      entry?.isDirectory ? fromDroppedFolder(entry as FileSystemDirectoryEntry) : fromArchive(file as File);
    attempt(`open ${file?.name ?? "it"}`, async () => openChart(session, await read()));
  });
  zone.addEventListener("dragleave", () => {
    zone.hidden = true;
  });
}

function keepWork(session: Session): void {
  let hasWarned = false;
  session.on("work", () =>
    saveWork(session.work).catch((error) => {
      if (!hasWarned) attempt("keep your work for a reload", () => Promise.reject(error));
      hasWarned = true;
    }),
  );
}

export async function startStandalone(session: Session): Promise<void> {
  setUpPickers("open", (chart) => openChart(session, chart));
  setUpDrop(session);
  keepWork(session);
  const openExample = (index: number) =>
    attempt("open the example", async () => openChart(session, await fromExample(index), true));
  byId("examples").append(...EXAMPLES.map(({ title }, index) => button({}, () => openExample(index), title)));

  const saved = await savedWork().catch(() => undefined);
  // The example does not stand in if this fails, since it would be saved over the work.
  if (saved) await attempt("open your last chart", () => restore(session, saved));
  else await attempt("start", async () => restore(session, newWork(await fromExample(0))));
}
