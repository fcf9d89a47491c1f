/** Draws the lines of a unified diff, with the changed words marked and long stretches folded. */

import { type Change, diffArrays } from "diff";
import { button, count, html } from "./dom.js";

const MOST_LINES = 5000;
const LINE_CLASSES: Record<string, string> = { "+": "added", "-": "removed", "@": "gap" };
/** In characters: what stays at each end of a folded stretch, and the longest stretch that is shown whole. */
const [KEPT, LONGEST] = [60, 240];
/** Lines that differ in more words are marked from their first difference on. */
const MOST_CHANGED_WORDS = 100;

type Part = Pick<Change, "value" | "added" | "removed">;

function folded(text: string): (Node | string)[] {
  if (text.length <= LONGEST) return [text];
  const hidden = text.slice(KEPT, -KEPT);
  const title = `Show ${count(hidden.length, "more character")}`;
  const unfold = button({ class: "fold", title, "aria-label": title }, () => unfold.replaceWith(hidden), "…");
  return [text.slice(0, KEPT), unfold, text.slice(-KEPT)];
}

/** Both lines lack their sign. */
function compareWords(old: string, now: string): Part[] {
  const wordsOf = (line: string) => line.match(/[\p{L}\p{N}]+|./gsu) ?? [];
  const [before, after] = [wordsOf(old), wordsOf(now)];
  const changes = diffArrays(before, after, { maxEditLength: MOST_CHANGED_WORDS });
  if (changes) return changes.map((change) => ({ ...change, value: change.value.join("") }));
  let start = 0;
  while (start < before.length && before[start] === after[start]) start++;
  return [
    { value: before.slice(0, start).join(""), added: false, removed: false },
    { value: before.slice(start).join(""), added: false, removed: true },
    { value: after.slice(start).join(""), added: true, removed: false },
  ];
}

/** The parts of each line that replaces another or is replaced, by its index. */
function pairUp(lines: string[]): Map<number, Part[]> {
  const parts = new Map<number, Part[]>();
  const signs = lines.map((line) => line.charAt(0) || " ").join("");
  for (const { index, 1: removed = "", 2: added = "" } of signs.matchAll(/(-+)(\+*)/g)) {
    for (let at = index; at < index + Math.min(removed.length, added.length); at++) {
      const other = at + removed.length;
      const both = compareWords(lines[at]?.slice(1) ?? "", lines[other]?.slice(1) ?? "");
      parts.set(
        at,
        both.filter((part) => !part.added),
      );
      parts.set(
        other,
        both.filter((part) => !part.removed),
      );
    }
  }
  return parts;
}

export function drawLines(all: string[]): HTMLElement {
  const lines = all.slice(0, MOST_LINES);
  const parts = pairUp(lines);
  const draw = ({ value, added, removed }: Part) =>
    added || removed ? html("mark", {}, ...folded(value)) : folded(value);
  const rows = lines.map((line, index) => {
    const content = parts.get(index)?.flatMap(draw) ?? folded(line.slice(1));
    return html("div", { class: LINE_CLASSES[line.charAt(0)] }, line.charAt(0), ...content);
  });
  const rest = all.length > MOST_LINES && html("div", { class: "gap" }, count(all.length - MOST_LINES, "more line"));
  return html("pre", {}, html("code", {}, ...rows, rest));
}
