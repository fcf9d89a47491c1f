/** A CodeMirror editor, in a shadow root: there its styles need no `<style>` element, which the page's policy forbids. */

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { setDiagnostics } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { Annotation, EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import type { Problem } from "../../shared/model.js";
import { indenting } from "./indenting.js";
import { theme } from "./theme.js";

/** A set of decorations that an effect replaces, and an edit clears. */
export function decorationLayer() {
  const set = StateEffect.define<ReturnType<typeof Decoration.set>>();
  const field = StateField.define({
    create: () => Decoration.none,
    update: (marks, { effects, docChanged }) =>
      effects.find((effect) => effect.is(set))?.value ?? (docChanged ? Decoration.none : marks),
    provide: (own) => EditorView.decorations.from(own),
  });
  return { set, field };
}

const marked = decorationLayer();
/** On a change that the user made elsewhere, and that is therefore not reported. */
const isFollowing = Annotation.define<boolean>();

/** Left to itself, Chromium types over a selection by adding an inline style, which the page's policy reports. */
const typeOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    const { state } = view;
    if (inputType !== "insertText" || data === null || state.readOnly || state.selection.main.empty) return false;
    view.dispatch(state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

export interface EditorOptions {
  extensions: Extension;
  /** Without it, the text is read-only. */
  onEdit?: (text: string) => void;
}

export class Editor {
  readonly view: EditorView;
  #problemCount = 0;

  constructor(private readonly host: HTMLElement) {
    const root = host.attachShadow({ mode: "open" });
    this.view = new EditorView({ parent: root, root, extensions: [theme, EditorView.editable.of(false)] });
  }

  /** Starts over with another text, and an empty history. */
  load(doc: string, { extensions, onEdit }: EditorOptions): void {
    const all = [
      extensions,
      lineNumbers(),
      highlightActiveLine(),
      history(),
      indenting,
      search({ top: true }),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      theme,
      marked.field,
      typeOverSelection,
      EditorState.readOnly.of(!onEdit),
      EditorView.contentAttributes.of({
        "aria-label": this.host.dataset.label ?? "",
        inputmode: onEdit ? "text" : "none",
      }),
      EditorView.updateListener.of(({ docChanged, state, transactions }) => {
        if (docChanged && !transactions.some((one) => one.annotation(isFollowing))) onEdit?.(state.doc.toString());
      }),
    ];
    this.view.setState(EditorState.create({ doc, extensions: all }));
    this.view.scrollDOM.scrollTo(0, 0);
  }

  /** Changes only the stretch that differs, so that the view and the cursor stay. */
  replace(text: string, annotations: Annotation<boolean>[] = []): void {
    const old = this.view.state.doc.toString();
    if (old === text) return;
    const most = Math.min(old.length, text.length);
    let [start, end] = [0, 0];
    while (start < most && old.charCodeAt(start) === text.charCodeAt(start)) start++;
    while (end < most - start && old.charCodeAt(old.length - end - 1) === text.charCodeAt(text.length - end - 1)) end++;
    this.view.dispatch({
      changes: { from: start, to: old.length - end, insert: text.slice(start, text.length - end) },
      annotations,
    });
  }

  /** As `replace`, for a text that the session has already. Undo takes it back. */
  follow(text: string): void {
    this.replace(text.replace(/\r\n?/g, "\n"), [isFollowing.of(true)]);
  }

  /** Marks a line, puts the cursor there, and scrolls to it. */
  goTo(line: number | null, column: number | null): void {
    const anchor = this.#offset(line, column);
    this.view.dispatch({
      selection: { anchor },
      effects: EditorView.scrollIntoView(anchor, { y: "center", xMargin: 80 }),
    });
    if (line !== null) this.mark(anchor);
  }

  mark(offset: number): void {
    const line = Decoration.line({ class: "marked" }).range(this.view.state.doc.lineAt(offset).from);
    this.view.dispatch({ effects: marked.set.of(Decoration.set(line)) });
  }

  /** Underlines the problems that are in the file at `path`. */
  showProblems(problems: Problem[], path: string | undefined): void {
    const own = problems.filter(({ place }) => place !== null && place.path === path);
    if (own.length + this.#problemCount === 0) return;
    this.#problemCount = own.length;
    const diagnostics = own.map(({ severity, message, help, place }) => {
      const offset = this.#offset(place?.line ?? null, place?.column ?? null);
      const { from, to } = this.view.state.doc.lineAt(offset);
      return { from: offset < to ? offset : from, to, severity, message: help ? `${message}\n${help}` : message };
    });
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
  }

  /** Columns count code points from 1. */
  #offset(line: number | null, column: number | null): number {
    const { doc } = this.view.state;
    const { from, text } = doc.line(Math.max(1, Math.min(line ?? 1, doc.lines)));
    return from + [...text].slice(0, (column ?? 1) - 1).join("").length;
  }
}
