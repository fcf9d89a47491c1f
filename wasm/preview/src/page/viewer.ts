/** Shows one entry's text, and where a line of it comes from. */

import { EditorState, Prec, type Range } from "@codemirror/state";
import { Decoration, EditorView, keymap } from "@codemirror/view";
import type { Origin } from "../shared/model.js";
import { byId, html } from "./dom.js";
import { manifestColouring } from "./editor/colouring.js";
import { decorationLayer, Editor } from "./editor/editor.js";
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
  ) {}

  /** With `marksChanges`, lines that the same entry did not have before stand out. */
  show(entry: Entry | undefined, query: RegExp | undefined, marksChanges: boolean): void {
    const [before, isNewQuery] = [this.#entry, query !== this.#query];
    [this.#entry, this.#query] = [entry, query];
    const isOther = !entry || entry.key !== before?.key;
    const isChanged = isOther || entry.text !== before.text;
    const text = entry?.text.replace(/\n$/, "") ?? "";
    if (isOther) this.#load(text, entry?.key === "notes");
    else this.#editor.replace(text);
    if (isChanged && !isOther && marksChanges) this.#markChanges(before.text);
    if (isChanged || isNewQuery) this.#markMatches(text, isOther || isNewQuery);
    if (isChanged) this.#explain(entry?.linesBefore === undefined ? "" : HINT);
  }

  #load(text: string, isProse: boolean): void {
    const trace = (view: EditorView): boolean => {
      const { empty, head } = view.state.selection.main;
      // A drag selects text to copy.
      if (empty) attempt("trace the line", () => this.#trace(head));
      return empty;
    };
    this.#editor.load(text, {
      extensions: [
        isProse ? EditorView.lineWrapping : manifestColouring,
        // As the source map counts lines.
        EditorState.lineSeparator.of("\n"),
        changes.field,
        matches.field,
        EditorView.domEventHandlers({ click: (_event, view) => void trace(view) }),
        Prec.high(keymap.of([{ key: "Enter", run: trace }])),
      ],
    });
  }

  #markChanges(before: string): void {
    const { view } = this.#editor;
    const [old, marks, mark] = [
      new Set(before.split("\n")),
      [] as Range<Decoration>[],
      Decoration.line({ class: "changed" }),
    ];
    let offset = 0;
    for (const line of view.state.doc.iterLines()) {
      if (!old.has(line) && marks.length < MOST_MARKS) marks.push(mark.range(offset));
      offset += line.length + 1;
    }
    view.dispatch({ effects: changes.set.of(Decoration.set(marks)) });
  }

  #markMatches(text: string, scrolls: boolean): void {
    const [marks, mark] = [[] as Range<Decoration>[], Decoration.mark({ class: "found" })];
    for (const found of this.#query ? text.matchAll(this.#query) : []) {
      if (marks.push(mark.range(found.index, found.index + found[0].length)) === MOST_MARKS) break;
    }
    const scroll = scrolls && marks[0] ? [EditorView.scrollIntoView(marks[0].from, { y: "center" })] : [];
    this.#editor.view.dispatch({ effects: [matches.set.of(Decoration.set(marks)), ...scroll] });
  }

  async #trace(offset: number): Promise<void> {
    const [entry, { output }] = [this.#entry, this.session];
    if (entry?.linesBefore === undefined || !output) return;
    this.#editor.mark(offset);
    const origin = await ask(
      "origin",
      output.input,
      entry.linesBefore + this.#editor.view.state.doc.lineAt(offset).number,
    );
    if (entry.text !== this.#entry?.text) return;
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

  #explain(content: HTMLElement | string): void {
    byId("origin").replaceChildren(content);
  }
}
