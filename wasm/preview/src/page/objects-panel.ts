/** What the chart installs: a list to search, and the text of the chosen entry. */

import { byId, emptyState } from "./dom.js";
import { type Entry, entriesOf, predecessors } from "./entries.js";
import type { Inputs } from "./inputs.js";
import { ObjectList } from "./object-list.js";
import { Search } from "./search.js";
import type { Session } from "./session.js";
import { showPanel, showSide } from "./tabs.js";
import { Viewer } from "./viewer.js";

const FIRST_SHOWN = ["Deployment", "StatefulSet", "DaemonSet"];

export class ObjectsPanel {
  readonly #list = new ObjectList((key) => this.#select(key));
  readonly #search = byId<HTMLInputElement>("search");
  readonly #viewer: Viewer;
  #entries: Entry[] = [];
  /** The entries that the last edit changed. */
  #changed = new Set<string>();
  /** Kept while its entry is gone, as it may be back with the next keystroke. */
  #chosen?: string;
  #query?: Search;
  /** A new search shows its best result, until the user chooses another. */
  #showsBest = false;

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
      this.#draw();
    });
  }

  /** Shows the document at a position of the output, and marks any line of it. */
  showDocument(document: number, line?: number): void {
    showSide("output");
    showPanel("objects");
    this.#setSearch("");
    this.#select(this.#entries.find((entry) => entry.document === document)?.key);
    if (line) this.#viewer.goTo(line);
    else byId("object-list").querySelector<HTMLElement>("[aria-current=true]")?.focus();
  }

  #setSearch(text: string): void {
    if (this.#search.value !== text) this.#search.value = text;
    this.#query = Search.of(text);
    this.#showsBest = this.#query !== undefined;
  }

  #select(key: string | undefined): void {
    [this.#chosen, this.#showsBest] = [key, false];
    this.#draw();
  }

  #read(isEdit: boolean): void {
    const [{ output, showsSecrets }, before] = [this.session, this.#entries];
    this.#entries = output ? entriesOf(output, showsSecrets) : [];
    const earlier = isEdit && before.length > 0 ? predecessors(before, this.#entries) : undefined;
    if (earlier) {
      // A document's last line break depends on what follows it.
      const differs = ({ key, text }: Entry) => earlier.get(key)?.text.trimEnd() !== text.trimEnd();
      const changed = this.#entries.filter((entry) => entry.key !== "manifest" && differs(entry));
      this.#changed = new Set(changed.map(({ key }) => key));
      this.#chosen = this.#entries.find(({ key }) => earlier.get(key)?.key === this.#chosen)?.key ?? this.#chosen;
    }
    const objects = this.#entries.filter((entry) => entry.document !== undefined).length;
    byId("object-count").textContent = output ? String(objects) : "";
    this.#draw(earlier);
    this.#showAbsence();
  }

  /** After an edit, `earlier` has what each entry was before it. */
  #draw(earlier?: Map<string, Entry>): void {
    const query = this.#query;
    const searched = this.#entries.filter(({ key }) => key !== "manifest");
    const found =
      query?.rank(
        searched,
        ({ group, name }) => `${group} ${name}`,
        ({ text }) => text,
      ) ?? this.#entries;
    const workload = () => FIRST_SHOWN.flatMap((kind) => found.findLast(({ group }) => group === kind) ?? [])[0];
    const chosen = this.#showsBest ? undefined : found.find(({ key }) => key === this.#chosen);
    const entry = chosen ?? (query ? undefined : workload()) ?? found[0];
    this.#chosen ??= entry?.key;
    this.#list.show(found, entry?.key, this.#changed);
    this.#viewer.show(entry, query?.pattern, entry && earlier?.get(entry.key));
    byId("viewer-kind").textContent = entry?.group === "Hooks" ? entry.detail : (entry?.group ?? "");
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
