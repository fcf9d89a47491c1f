/** Completes the keys of the values, and values that have few choices. */

import {
  acceptCompletion,
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
  closeCompletion,
  currentCompletions,
} from "@codemirror/autocomplete";
import { type Extension, Prec } from "@codemirror/state";
import { type EditorView, keymap, type Rect } from "@codemirror/view";
import type { KeySuggestion, Suggestions } from "../../shared/model.js";
import { isBlankOrComment, Outline } from "../../shared/outline.js";

const AT_KEY = /^( *(?:- +)*)([\w./-]*)$/;
const AT_VALUE = /: +([\w./-]*)$/;
/** The rest of a key that the cursor is in, and any colon after it. */
const REST_OF_KEY = /^([\w./-]*)(:(?= |$)|\s*$)/;
const LONGEST_DETAIL = 32;
/** The share of their pairs of letters that a mistyped key and the right one have in common. */
const LEAST_LIKENESS = 0.4;

function keyOption({ key, type, preset, description }: KeySuggestion, indent: number, hasColon: boolean): Completion {
  const nested = `\n${" ".repeat(indent + 2)}`;
  const after = type === "object" ? nested : type === "array" ? `${nested}- ` : " ";
  const written = /^[\w./-]+$/.test(key) ? key : JSON.stringify(key);
  const scalar = typeof preset === "object" ? undefined : JSON.stringify(preset);
  const detail = scalar !== undefined && scalar.length <= LONGEST_DETAIL ? scalar : type;
  return { label: key, apply: hasColon ? written : `${written}:${after}`, detail, info: description || undefined };
}

function likeness(first: string, second: string): number {
  const pairsOf = (word: string) => new Set([...word].map((_, at) => ` ${word.toLowerCase()}`.slice(at, at + 2)));
  const [own, other] = [pairsOf(first), pairsOf(second)];
  return (2 * [...own].filter((pair) => other.has(pair)).length) / (own.size + other.size);
}

/** The editor's own filter needs each typed letter to be right. */
function nearest(options: Completion[], word: string, explicit: boolean): Completion[] {
  if (!explicit && options.some(({ label }) => label === word)) return [];
  const scored = options.map((option) => ({ option, score: likeness(word, option.label) }));
  const near = scored.filter(
    ({ option, score }) => explicit || score >= LEAST_LIKENESS || option.label.startsWith(word),
  );
  return near.sort((first, second) => second.score - first.score).map(({ option }) => option);
}

/** A value that is typed in full needs no completion, so Enter goes on to start a line. */
function closeIfTyped(view: EditorView): boolean {
  const { head } = view.state.selection.main;
  const typed = AT_VALUE.exec(view.state.sliceDoc(view.state.doc.lineAt(head).from, head))?.[1];
  if (currentCompletions(view.state).some(({ label }) => label === typed)) closeCompletion(view);
  return false;
}

/** Beside the list if there is room, and else under or over it. */
function positionInfo(_view: EditorView, list: Rect, _option: Rect, info: Rect, space: Rect) {
  const width = Math.min(320, space.right - space.left - 16);
  if (list.right + width <= space.right) return { style: `left: 100%; top: 0; max-width: ${width}px` };
  const side = space.bottom - list.bottom >= info.bottom - info.top ? "top" : "bottom";
  const left = Math.min(0, space.right - 8 - width - list.left);
  return { style: `left: ${left}px; ${side}: calc(100% + 4px); max-width: ${width}px` };
}

export function valuesCompletion(suggest: (path: string[]) => Promise<Suggestions>): Extension {
  async function complete({ state, pos, explicit }: CompletionContext): Promise<CompletionResult | null> {
    const line = state.doc.lineAt(pos);
    const [before, after] = [line.text.slice(0, pos - line.from), line.text.slice(pos - line.from)];
    const [atKey, atValue] = [AT_KEY.exec(before), after ? null : AT_VALUE.exec(before)];
    const [isCompletable, rest = "", end] = REST_OF_KEY.exec(after) ?? [];
    const typed = atKey?.[2] ?? atValue?.[1];
    // Unasked, a list on an empty line would take the Enter that was meant for a new one.
    if (typed === undefined || isCompletable === undefined || (!explicit && /^-?$/.test(typed))) return null;

    const outline = new Outline();
    for (const text of state.doc.iterLines(1, line.number)) if (!isBlankOrComment(text)) outline.read(text);
    outline.read(before);
    const { keys, values } = await suggest(outline.path);
    const from = pos - typed.length;
    const options = atKey
      ? keys.map((key) => keyOption(key, before.length - typed.length, end === ":"))
      : values.map((label) => ({ label }));
    return rest || end === ":"
      ? { from, to: pos + rest.length, options: nearest(options, typed + rest, explicit), filter: false }
      : { from, options, validFor: /^[\w./-]*$/ };
  }
  return [
    Prec.highest(keymap.of([{ key: "Enter", run: closeIfTyped }])),
    autocompletion({ override: [complete], icons: false, positionInfo }),
    keymap.of([{ key: "Tab", run: acceptCompletion }]),
  ];
}
