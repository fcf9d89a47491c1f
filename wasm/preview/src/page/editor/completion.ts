/** Completes the keys of the values, and values that have few choices. */

import {
  acceptCompletion,
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
} from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";
import { keymap } from "@codemirror/view";
import type { KeySuggestion, Suggestions } from "../../shared/model.js";
import { isBlankOrComment, Outline } from "../../shared/outline.js";

const AT_KEY = /^( *(?:- +)*)([\w./-]*)$/;
const AT_VALUE = /: +([\w./-]*)$/;
const LONGEST_DETAIL = 32;

function keyOption({ key, type, preset, description }: KeySuggestion, indent: number): Completion {
  const nested = `\n${" ".repeat(indent + 2)}`;
  const after = type === "object" ? nested : type === "array" ? `${nested}- ` : " ";
  const written = /^[\w./-]+$/.test(key) ? key : JSON.stringify(key);
  const detail = preset !== undefined && preset.length <= LONGEST_DETAIL ? preset : type;
  return { label: key, apply: `${written}:${after}`, detail, info: description };
}

export function valuesCompletion(suggest: (path: string[]) => Promise<Suggestions>): Extension {
  async function complete({ state, pos, explicit }: CompletionContext): Promise<CompletionResult | null> {
    const line = state.doc.lineAt(pos);
    const before = line.text.slice(0, pos - line.from);
    const [atKey, atValue] = [AT_KEY.exec(before), AT_VALUE.exec(before)];
    const typed = atKey?.[2] ?? atValue?.[1];
    // Unasked, a list on an empty line would take the Enter that was meant for a new one.
    if (typed === undefined || pos < line.to || (!explicit && /^-?$/.test(typed))) return null;

    const outline = new Outline();
    for (const text of state.doc.iterLines(1, line.number)) if (!isBlankOrComment(text)) outline.read(text);
    outline.read(before);
    const { keys, values } = await suggest(outline.path);
    const options = atKey
      ? keys.map((key) => keyOption(key, before.length - typed.length))
      : values.map((label) => ({ label }));
    return { from: pos - typed.length, options, validFor: /^[\w./-]*$/ };
  }
  return [autocompletion({ override: [complete], icons: false }), keymap.of([{ key: "Tab", run: acceptCompletion }])];
}
