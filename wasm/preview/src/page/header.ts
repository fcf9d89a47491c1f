/** The chart's name, the menus, and what they export. */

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
  session.on("opened", () => {
    const { name, version, description = "" } = session.info.metadata;
    document.title = `${name} ${version} · Charthouse`;
    byId("chart-name").textContent = name;
    byId("chart-version").textContent = version;
    byId("chart-description").textContent = description;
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
  setUpExport(session, "manifest", () => `${session.info.metadata.name}-manifest.yaml`, manifest);
}
