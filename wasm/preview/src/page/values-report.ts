/** What another version of the chart does otherwise with the user's values. */

import type { ChangedDefault, DroppedValue, Json, ValuesReport } from "charthouse";
import { html } from "./dom.js";

const LONGEST_VALUE = 200;

const code = (text: string): HTMLElement => html("code", {}, text);

function shown(value: Json): HTMLElement | string {
  const text = JSON.stringify(value);
  return value === null ? "none" : code(text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text);
}

function droppedRow({ path, likelyPaths }: DroppedValue): HTMLElement {
  const advice = likelyPaths.flatMap((other, index) => [index ? " or " : "; it may now be ", code(other)]);
  return html("li", {}, code(path), ...advice);
}

function defaultRow(change: ChangedDefault): HTMLElement {
  const values = change.masked ? [" is masked"] : [" from ", shown(change.old), " to ", shown(change.new)];
  return html("li", {}, code(change.path), ...values);
}

export function drawValuesReport({ dropped, changedDefaults }: ValuesReport): HTMLElement[] {
  const section = (title: string, rows: HTMLElement[]) =>
    rows.length > 0 ? [html("section", { "aria-label": title }, html("h3", {}, title), html("ul", {}, ...rows))] : [];
  return [
    ...section("Your values that are no longer read", dropped.map(droppedRow)),
    ...section("Defaults that changed", changedDefaults.map(defaultRow)),
  ];
}
