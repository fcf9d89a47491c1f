/** Shows one entry's text, and where a line of it comes from. */

import { EditorState, type Range } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import type { Origin } from "../shared/model.js";
import { byId, html } from "./dom.js";
import { manifestColouring } from "./editor/colouring.js";
import { decorationLayer, Editor } from "./editor/editor.js";
import { onPress } from "./editor/pressing.js";
import { ask } from "./engine.js";
import type { Entry } from "./entries.js";
import type { Inputs } from "./inputs.js";
import { attempt } from "./notice.js";
import type { Session } from "./session.js";

const HINT = "Click a line, or press Enter on it, to see the template and the values behind it.";
const MOST_MARKS = 500;
const [changes, matches] = [decorationLayer(), decorationLayer()];

export class Viewer {
  readonly #editor = new Editor(byId("viewer"));
  #entry?: Entry;
  #query?: RegExp;

  constructor(
    private readonly session: Session,
    private readonly inputs: Inputs,
  ) {
    // An origin's line numbers hold only for the input that it was found for.
    session.on("status", () => session.isBusy && this.#hint());
  }

  /** After an edit, the lines that `earlier` did not have stand out. */
  show(entry: Entry | undefined, query: RegExp | undefined, earlier?: Entry): void {
    const [before, isNewQuery] = [this.#entry, query !== this.#query];
    [this.#entry, this.#query] = [entry, query];
    const isOther = !entry || (earlier ?? entry).key !== before?.key;
    const isChanged = isOther || entry.text !== before?.text;
    const text = entry?.text.replace(/\n$/, "") ?? "";
    if (isOther) this.#load(text, entry?.key === "notes");
    else this.#editor.replace(text);
    if (earlier) this.#markChanges(isChanged ? earlier.text : undefined);
    if (isChanged || isNewQuery) this.#markMatches(text, isOther || isNewQuery);
    if (isChanged) this.#hint();
  }

  goTo(line: number): void {
    this.#editor.goTo(line, null);
    this.#editor.view.focus();
  }

  #load(text: string, isProse: boolean): void {
    this.#editor.load(text, {
      extensions: [
        isProse ? EditorView.lineWrapping : manifestColouring,
        // As the source map counts lines.
        EditorState.lineSeparator.of("\n"),
        changes.field,
        matches.field,
        onPress("Enter", (offset) => attempt("trace the line", () => this.#trace(offset))),
      ],
    });
  }

  /** Without the text before, it only takes the marks away. */
  #markChanges(before: string | undefined): void {
    const { view } = this.#editor;
    const [old, marks, mark] = [
      new Set(before?.split("\n")),
      [] as Range<Decoration>[],
      Decoration.line({ class: "changed" }),
    ];
    let offset = 0;
    for (const line of before === undefined ? [] : view.state.doc.iterLines()) {
      if (!old.has(line) && marks.length < MOST_MARKS) marks.push(mark.range(offset));
      offset += line.length + 1;
    }
    view.dispatch({ effects: changes.set.of(Decoration.set(marks)) });
  }

  #markMatches(text: string, scrolls: boolean): void {
    const [marks, mark] = [[] as Range<Decoration>[], Decoration.mark({ class: "found" })];
    const starts = new Map<string, number[]>();
    for (const found of this.#query ? text.matchAll(this.#query) : []) {
      const word = found[0].toLowerCase();
      starts.set(word, [...(starts.get(word) ?? []), found.index]);
      if (marks.push(mark.range(found.index, found.index + found[0].length)) === MOST_MARKS) break;
    }
    // Of several words, the rarest says most about what is sought.
    const start = [...starts.values()].sort((first, second) => first.length - second.length)[0]?.[0];
    const scroll = scrolls && start !== undefined ? [EditorView.scrollIntoView(start, { y: "center" })] : [];
    this.#editor.view.dispatch({ effects: [matches.set.of(Decoration.set(marks)), ...scroll] });
  }

  async #trace(offset: number): Promise<void> {
    const [pressed, line] = [this.#entry, this.#editor.view.state.doc.lineAt(offset).number];
    if (pressed?.linesBefore === undefined) return;
    const { input } = await this.session.currentOutput();
    // A render that was under way may have moved the object, or changed it.
    const entry = this.#entry;
    if (entry?.linesBefore === undefined || entry.text !== pressed.text) return;
    this.#editor.mark(offset);
    const origin = await ask("origin", input, entry.linesBefore + line);
    if (entry.text !== this.#entry?.text || input !== this.session.work.input) return;
    if (!origin) return this.#explain("No template wrote this line.");
    this.#explain(this.#describe(origin));
    // The answer takes room from the text, and may have covered the line.
    this.#editor.view.dispatch({ effects: EditorView.scrollIntoView(offset, { yMargin: 24 }) });
    await this.inputs.reveal(origin.place);
  }

  #describe({ place, calls, values }: Origin): HTMLElement {
    const row = (term: string, items: HTMLElement[]) =>
      items.length > 0 ? [html("dt", {}, term), html("dd", {}, ...items)] : [];
    const value = ({ key, place: supplier }: Origin["values"][number]) =>
      html("span", {}, html("code", {}, key || ".Values"), " ", supplier ? this.inputs.link(supplier) : "not set");
    const callers = calls.map((call) => this.inputs.link(call));
    return html(
      "dl",
      {},
      ...row("Written by", [this.inputs.link(place)]),
      ...row("Called from", callers),
      ...row("Values read", values.map(value)),
    );
  }

  #hint(): void {
    this.#explain(this.#entry?.linesBefore === undefined ? "" : HINT);
  }

  #explain(content: HTMLElement | string): void {
    byId("origin").replaceChildren(content);
  }
}
