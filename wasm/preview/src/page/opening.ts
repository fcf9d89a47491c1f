/** The ways to open a chart: pickers, a drop, an example, and the work of earlier visits. */

import type { ChartSource } from "../shared/model.js";
import { button, byId } from "./dom.js";
import { attempt } from "./notice.js";
import { setUpRecentList } from "./saving/recent-list.js";
import { Shelf } from "./saving/shelf.js";
import type { Session } from "./session.js";
import { fromArchive, fromDroppedFolder, fromListing, fromPickedFolder } from "./sources.js";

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

function setUpDrop(shelf: Shelf): void {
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
    attempt(`open ${file?.name ?? "it"}`, async () => shelf.open(await read()));
  });
  zone.addEventListener("dragleave", () => {
    zone.hidden = true;
  });
}

export async function startStandalone(session: Session): Promise<void> {
  const shelf = new Shelf(session);
  setUpPickers("open", (chart) => shelf.open(chart));
  setUpDrop(shelf);
  setUpRecentList(shelf, () => fromExample(0));
  const openExample = (index: number) => attempt("open the example", async () => shelf.open(await fromExample(index)));
  byId("examples").append(...EXAMPLES.map(({ title }, index) => button({}, () => openExample(index), title)));
  if (!(await shelf.resume())) await openExample(0);
}
