/** The editors' looks, in the page's colour variables. */

import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const colours = HighlightStyle.define([
  { tag: [tags.propertyName, tags.definition(tags.propertyName)], color: "var(--code-key)" },
  { tag: tags.string, color: "var(--code-string)" },
  { tag: [tags.number, tags.bool, tags.labelName, tags.variableName], color: "var(--code-value)" },
  { tag: [tags.keyword, tags.brace], color: "var(--code-action)" },
  { tag: [tags.comment, tags.meta], color: "var(--muted)" },
]);

const control = {
  border: "1px solid var(--line)",
  borderRadius: "5px",
  background: "var(--surface)",
  color: "inherit",
};

const frame = EditorView.theme({
  "&": { height: "100%", fontSize: "var(--code-size)", color: "var(--text)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.6" },
  ".cm-content": { padding: "8px 0", caretColor: "var(--text)" },
  ".cm-line": { padding: "0 12px 0 8px" },
  ".cm-gutters": { background: "var(--surface)", color: "var(--faint)", border: "none" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "40px", padding: "0 6px" },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-activeLine": { background: "none" },
  "&.cm-focused .cm-activeLine": { background: "var(--hover)" },
  ".cm-line.unrun": { background: "var(--unrun)", opacity: "0.7" },
  ".cm-line.changed": { background: "var(--added-soft)" },
  "& .cm-line.marked, &.cm-focused .cm-line.marked": {
    background: "var(--accent-soft)",
    boxShadow: "inset 2px 0 var(--accent)",
  },
  ".cm-lintRange": { backgroundImage: "none !important", textDecoration: "underline wavy", textUnderlineOffset: "3px" },
  ".cm-lintRange-error": { textDecorationColor: "var(--error)" },
  ".cm-lintRange-warning": { textDecorationColor: "var(--warning)" },
  ".cm-lintRange-info": { textDecorationColor: "var(--faint)" },
  ".cm-tooltip": { ...control, boxShadow: "var(--shadow)" },
  ".cm-diagnostic": { maxWidth: "min(460px, 80vw)", fontFamily: "var(--sans)", padding: "6px 10px" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--mono)", maxHeight: "14em", padding: "3px" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "3px 8px", borderRadius: "3px" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]": {
    background: "var(--accent-soft)",
    color: "inherit",
  },
  ".cm-completionDetail": { color: "var(--muted)", fontStyle: "normal", marginLeft: "1.2em" },
  ".cm-completionMatchedText": { textDecoration: "none", fontWeight: "700" },
  ".cm-tooltip.cm-completionInfo": { fontFamily: "var(--sans)", padding: "6px 10px" },
  ".cm-panels": { background: "var(--page)", color: "inherit", borderColor: "var(--line)", fontFamily: "var(--sans)" },
  ".cm-textfield, .cm-button": { ...control, fontSize: "12px" },
  ".cm-panel.cm-search [name=close]": { color: "inherit" },
  ".cm-searchMatch, .cm-line .found": { background: "var(--found)" },
});

export const theme = [frame, syntaxHighlighting(colours)];
