/** The values as a form. The text is the only state: the form writes to it, and shows what it says. */

import type { Json } from "charthouse";
import { type Field, type Input, messageOf, VALUES_FILE } from "../../shared/model.js";
import { keysAt } from "../../shared/outline.js";
import { byId, count, emptyState, html } from "../dom.js";
import { ask } from "../engine.js";
import { Search } from "../search.js";
import type { Session } from "../session.js";
import { isShown } from "../tabs.js";
import { Row, type RowActions } from "./row.js";
import { readValues, valueAt, withValue } from "./values-text.js";

/** A chart with no more values starts with every group unfolded. */
const MOST_UNFOLDED = 40;
const MOST_FOUND = 100;

function leavesOf(fields: Field[]): Field[] {
  return fields.flatMap((field) => (field.fields ? leavesOf(field.fields) : field));
}

export class Form {
  readonly #list = byId("form-fields");
  readonly #search = byId<HTMLInputElement>("form-search");
  readonly #actions: RowActions;
  #fields: Field[] = [];
  #leaves: Field[] = [];
  /** What the fields are of. */
  #input?: Input;
  #values: Json = {};
  #rows: Row[] = [];
  #groups: { field: Field; badge: HTMLElement }[] = [];

  constructor(
    private readonly session: Session,
    showUses: RowActions["showUses"],
  ) {
    const write = ({ path, preset }: Field, value: Json | undefined) =>
      session.edit({ values: withValue(session.work.input.values, path, value, preset) });
    this.#actions = { write, showUses };
    this.#search.addEventListener("input", () => this.#draw());
    session.on("work", () => this.refresh());
    session.on("problems", () => this.#showProblems());
  }

  async refresh(): Promise<void> {
    const input = this.session.work?.input;
    if (!input || !isShown("form")) return;
    this.#showValues();
    if (input.chart === this.#input?.chart && input.edits === this.#input.edits) return;
    if (input.chart !== this.#input?.chart) this.#search.value = "";
    this.#input = input;
    // The fields of the chart before must not write to this one's values.
    [this.#fields, this.#leaves] = [[], []];
    this.#list.replaceChildren();
    try {
      const fields = await ask("fields", input);
      if (input !== this.#input) return;
      [this.#fields, this.#leaves] = [fields, leavesOf(fields)];
      this.#draw();
    } catch (error) {
      this.#list.replaceChildren(emptyState("Cannot show the form", messageOf(error)));
    }
  }

  #draw(): void {
    [this.#rows, this.#groups] = [[], []];
    const nameOf = ({ path }: Field) => path.join(".");
    const found = Search.of(this.#search.value)?.rank(this.#leaves, nameOf, ({ description }) => description);
    const items = found
      ? found.slice(0, MOST_FOUND).map((field) => this.#row(field, nameOf(field)))
      : this.#fields.map((field) => this.#item(field));
    const leftOut = (found?.length ?? 0) - items.length;
    const absence = found ? "Nothing matches." : "The chart has no default values and no schema.";
    const remark =
      leftOut > 0 ? `${count(leftOut, "more value")}: add a word to find them.` : items.length ? "" : absence;
    this.#list.replaceChildren(...items, html("p", {}, remark));
    this.#list.scrollTop = 0;
    this.#showValues();
    this.#showProblems();
  }

  #row(field: Field, title: string): HTMLElement {
    const row = new Row(field, title, this.#actions);
    this.#rows.push(row);
    return row.element;
  }

  /** A group's fields are drawn when it is first unfolded. */
  #item(field: Field): HTMLElement {
    const { key, description, fields } = field;
    if (!fields) return this.#row(field, key);
    const badge = html("span", { class: "badge modified" });
    this.#groups.push({ field, badge });
    const group = html("details", {}, html("summary", {}, html("span", { class: "key" }, key), badge));
    const fill = () => group.append(html("p", {}, description), ...fields.map((inner) => this.#item(inner)));
    group.open = this.#leaves.length <= MOST_UNFOLDED;
    if (group.open) fill();
    group.addEventListener("toggle", () => {
      if (group.children.length > 1) return;
      fill();
      this.#showValues();
      this.#showProblems();
    });
    return group;
  }

  #showValues(): void {
    let fault = "";
    try {
      this.#values = readValues(this.session.work.input.values);
    } catch {
      fault = "The form waits until the text of the values is one valid YAML map.";
    }
    byId("form-fault").textContent = fault;
    this.#list.inert = fault !== "";
    for (const row of this.#rows) row.show(valueAt(this.#values, row.field.path));
    for (const { field, badge } of this.#groups) {
      badge.textContent = valueAt(this.#values, field.path) === undefined ? "" : "changed";
    }
  }

  #showProblems(): void {
    if (this.#rows.length === 0) return;
    const lines = this.session.work.input.values.split("\n");
    const own = this.session.problems.flatMap(({ place, message }) =>
      place?.path === VALUES_FILE && place.line ? { message, keys: keysAt(lines.slice(0, place.line)) } : [],
    );
    for (const row of this.#rows) {
      const found = own.find(({ keys }) => row.field.path.every((key, index) => key === keys[index]));
      row.showFault(found?.message.replaceAll("`", "") ?? "");
    }
  }
}
