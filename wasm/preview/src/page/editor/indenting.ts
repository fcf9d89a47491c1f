import { Prec } from "@codemirror/state";
import { type EditorView, keymap } from "@codemirror/view";

/** A key with nothing after it, or only the start of a block of text. The first group is what stands before the key. */
const OPEN_KEY = /^( *(?:- +)*)(?:"[^"]*"|'[^']*'|[^\s#'"](?:[^\s:]|:\S| (?!#))*):(?: +[|>][+-]?)? *(?: #.*)?$/;

function indentUnderKey(view: EditorView): boolean {
  const { state } = view;
  const { head, empty } = state.selection.main;
  const line = state.doc.lineAt(head);
  const before = empty && head === line.to && !state.readOnly ? OPEN_KEY.exec(line.text)?.[1] : undefined;
  if (before === undefined) return false;
  view.dispatch(state.replaceSelection(`\n${" ".repeat(before.length + 2)}`), {
    userEvent: "input",
    scrollIntoView: true,
  });
  return true;
}

/** Enter after `key:` starts a line within that key. */
export const indenting = Prec.high(keymap.of([{ key: "Enter", run: indentUnderKey }]));
