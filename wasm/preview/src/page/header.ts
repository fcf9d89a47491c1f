/** The chart's name, the menus, and what they export. */

import type { Metadata } from "charthouse";
import { VALUES_FILE } from "../shared/model.js";
import { byId, html } from "./dom.js";
import { ask } from "./engine.js";
import { attempt, notify } from "./notice.js";
import type { Session } from "./session.js";

/** A browser may start reading a download's bytes well after the click. */
const KEPT_MS = 60_000;

function download(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}

async function copy(content: Promise<Blob>): Promise<void> {
  if (!navigator.clipboard) throw new Error("the clipboard needs HTTPS; download it instead");
  // Safari takes a write only during the click, so it gets a promise. A failed render says more than the write does.
  const writing = navigator.clipboard.write([new ClipboardItem({ "text/plain": content })]);
  await Promise.all([content, writing]);
}

function setUpExport(
  session: Session,
  what: string,
  name: () => string,
  read: () => Promise<string | Uint8Array>,
): void {
  const content = async () => new Blob([(await read()) as BlobPart], { type: "text/plain" });
  const done = (verb: string) =>
    notify(`${verb} the ${what}${what === "manifest" ? ", with fresh random values" : ""}.`);
  const actions = {
    copy: () => copy(content()).then(() => done("Copied")),
    download: async () => {
      download(name(), new Blob([await content()], { type: "application/yaml" }));
      done("Downloaded");
    },
  };
  for (const [verb, action] of Object.entries(actions)) {
    byId(`${verb}-${what}`).addEventListener("click", () => session.work && attempt(`${verb} the ${what}`, action));
  }
}

export function setUpHeader(session: Session): void {
  let metadata: Metadata;
  /** The edit of `Chart.yaml` that the header follows. */
  let edit: string | undefined;
  const show = (shown: Metadata) => {
    metadata = shown;
    document.title = `${shown.name} ${shown.version} · Charthouse`;
    byId("chart-name").textContent = shown.name;
    byId("chart-version").textContent = shown.version;
    byId("chart-description").textContent = shown.description ?? "";
  };
  session.on("opened", () => {
    edit = undefined;
    show(session.info.metadata);
  });
  session.on("status", async () => {
    const { input } = session.work;
    const latest = new Map(input.edits).get("Chart.yaml");
    if (session.isBusy || latest === edit) return;
    // While the chart does not load, Problems says why.
    const edited = await ask("metadata", input).catch(() => undefined);
    if (!edited || input !== session.work.input) return;
    edit = latest;
    show(edited);
  });
  for (const menu of document.querySelectorAll<HTMLElement>("[popover]")) {
    menu.addEventListener("click", ({ target }) => (target as Element).closest("button") && menu.hidePopover());
  }
  const includeCrds = byId<HTMLInputElement>("include-crds");
  const manifest = () => ask("manifest", session.work.input, includeCrds.checked);
  setUpExport(
    session,
    "values",
    () => VALUES_FILE,
    async () => session.work.input.values,
  );
  setUpExport(session, "manifest", () => `${metadata.name}-manifest.yaml`, manifest);
  const downloadChart = async () => {
    const { input } = session.work;
    const [{ name, version }, archive] = await Promise.all([ask("metadata", input), ask("archive", input)]);
    download(`${name}-${version}.tgz`, new Blob([archive as BlobPart], { type: "application/gzip" }));
    notify("Downloaded the chart, with your edits of its files.");
  };
  byId("download-chart").addEventListener("click", () => session.work && attempt("download the chart", downloadChart));
}
