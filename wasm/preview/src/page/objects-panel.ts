/** What the chart installs: a list to search, and the text of the chosen entry. */

import { byId, emptyState } from "./dom.js";
import { type Entry, entriesOf } from "./entries.js";
import type { Inputs } from "./inputs.js";
import { ObjectList } from "./object-list.js";
import type { Session } from "./session.js";
import { showPanel } from "./tabs.js";
import { Viewer } from "./viewer.js";

const FIRST_SHOWN = ["Deployment", "StatefulSet", "DaemonSet"];

export class ObjectsPanel {
  readonly #list = new ObjectList((key) => this.#select(key));
  readonly #search = byId<HTMLInputElement>("search");
  readonly #viewer: Viewer;
  #entries: Entry[] = [];
  /** The entries that the last edit with any effect changed. */
  #changed = new Set<string>();
  /** Kept while its entry is gone, as it may be back with the next keystroke. */
  #chosen?: string;
  #query?: RegExp;

  constructor(
    private readonly session: Session,
    inputs: Inputs,
  ) {
    this.#viewer = new Viewer(session, inputs);
    session.on("opened", () => {
      [this.#entries, this.#changed, this.#chosen] = [[], new Set(), undefined];
      this.#setSearch("");
    });
    session.on("output", () => this.#read(true));
    session.on("secrets", () => this.#read(false));
    session.on("status", () => this.#showAbsence());
    this.#search.addEventListener("input", () => {
      this.#setSearch(this.#search.value);
      this.#draw(false);
    });
  }

  /** Shows the document at a position of the output. */
  showDocument(document: number): void {
    showPanel("objects");
    this.#setSearch("");
    this.#select(this.#entries.find((entry) => entry.document === document)?.key);
    byId("object-list").querySelector<HTMLElement>("[aria-current=true]")?.focus();
  }

  #setSearch(text: string): void {
    if (this.#search.value !== text) this.#search.value = text;
    this.#query = text.trim() ? new RegExp(text.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi") : undefined;
  }

  #select(key: string | undefined): void {
    this.#chosen = key;
    this.#draw(false);
  }

  #read(isEdit: boolean): void {
    const { output, showsSecrets } = this.session;
    const before = new Map(this.#entries.map(({ key, text }) => [key, text]));
    this.#entries = output ? entriesOf(output, showsSecrets) : [];
    const changed = this.#entries.filter(({ key, text }) => key !== "manifest" && before.get(key) !== text);
    if (isEdit && before.size > 0 && changed.length > 0) this.#changed = new Set(changed.map(({ key }) => key));
    const objects = this.#entries.filter((entry) => entry.document !== undefined).length;
    byId("object-count").textContent = output ? String(objects) : "";
    this.#draw(isEdit);
    this.#showAbsence();
  }

  #draw(isEdit: boolean): void {
    const query = this.#query;
    const found = this.#entries.filter(({ key, text }) => !query || (key !== "manifest" && text.search(query) >= 0));
    const workload = () => FIRST_SHOWN.flatMap((kind) => found.findLast(({ group }) => group === kind) ?? [])[0];
    const entry = found.find(({ key }) => key === this.#chosen) ?? (query ? undefined : workload()) ?? found[0];
    this.#chosen ??= entry?.key;
    this.#list.show(found, entry?.key, this.#changed);
    this.#viewer.show(entry, query, isEdit);
    byId("viewer-kind").textContent = entry?.detail || (entry?.group ?? "");
    byId("viewer-name").textContent = entry?.name ?? "";
    byId("viewer-secrets").hidden = !entry?.hasSecrets;
  }

  #showAbsence(): void {
    const { output, isStale } = this.session;
    const absence = byId("no-output");
    absence.hidden = output !== undefined;
    if (output) return;
    const failed = emptyState("Nothing to show yet", "The chart does not render. The problems below say why.");
    absence.replaceChildren(isStale ? failed : emptyState("Rendering…"));
  }
}
