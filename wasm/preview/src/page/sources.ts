/** Reads a chart from what was picked or dropped. */

import { type ChartSource, LARGEST_CHART } from "../shared/model.js";

const MOST_FILES = 20_000;

export type Listing = [path: string, content: Blob][];

export function newId(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/** A copy, as a file on disk may change or go. */
async function sourceOf(parts: Blob[], files?: ChartSource["files"]): Promise<ChartSource> {
  const contents = new Blob(parts);
  if (contents.size > LARGEST_CHART) throw new Error(`it is too large: a chart may have ${LARGEST_CHART >> 20} MiB`);
  return { id: newId(), contents: new Blob([await contents.arrayBuffer()]), files };
}

export function fromArchive(archive: Blob): Promise<ChartSource> {
  return sourceOf([archive]);
}

export async function fromListing(listing: Listing): Promise<ChartSource> {
  const files = listing.filter(([path]) => !path.startsWith(".git/"));
  // A picker and a drop list a folder in different orders.
  files.sort(([first], [second]) => (first < second ? -1 : 1));
  if (!files.some(([path]) => path === "Chart.yaml")) throw new Error("the folder has no Chart.yaml");
  checkCount(files);
  return sourceOf(
    files.map(([, content]) => content),
    files.map(([path, content]) => [path, content.size]),
  );
}

export function fromPickedFolder(files: File[]): Promise<ChartSource> {
  return fromListing(files.map((file) => [file.webkitRelativePath.replace(/^[^/]*\//, ""), file]));
}

export async function fromDroppedFolder(folder: FileSystemDirectoryEntry): Promise<ChartSource> {
  // Looking first spares a walk through what may be a whole home folder.
  const isChart = (await entriesOf(folder)).some(({ name }) => name === "Chart.yaml");
  return fromListing(isChart ? await walk(folder, "", []) : []);
}

export async function haveSameFiles(first: ChartSource, second: ChartSource): Promise<boolean> {
  if (first.contents.size !== second.contents.size || `${first.files}` !== `${second.files}`) return false;
  const read = async ({ contents }: ChartSource) => new Uint8Array(await contents.arrayBuffer());
  const [own, other] = await Promise.all([read(first), read(second)]);
  return own.every((byte, index) => byte === other[index]);
}

function checkCount(listing: Listing): void {
  if (listing.length > MOST_FILES) throw new Error(`it is too large: the folder has over ${MOST_FILES} files`);
}

async function entriesOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const [reader, entries] = [folder.createReader(), [] as FileSystemEntry[]];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return entries;
    entries.push(...batch);
  }
}

async function walk(folder: FileSystemDirectoryEntry, prefix: string, listing: Listing): Promise<Listing> {
  for (const entry of await entriesOf(folder)) {
    const path = prefix + entry.name;
    if (entry.isFile) {
      listing.push([
        path,
        await new Promise((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)),
      ]);
      checkCount(listing);
    } else if (path !== ".git") {
      await walk(entry as FileSystemDirectoryEntry, `${path}/`, listing);
    }
  }
  return listing;
}
