/** The things that the list of objects offers to look at. */

import type { Document } from "../shared/model.js";
import type { Output } from "./session.js";

export interface Entry {
  /** The same for as long as the object keeps its name. */
  key: string;
  /** Its template and kind. */
  family: string;
  group: string;
  name: string;
  detail: string;
  text: string;
  hasSecrets: boolean;
  /** The document's position in the output. */
  document?: number;
  /** How many lines of the output come before the text; none if no template lines are known for it. */
  linesBefore?: number;
}

const GROUPS = { hook: "Hooks", crd: "CRDs" };

function detailOf({ role, kind, events, namespace }: Document, hasNamesake: boolean): string {
  const parts = role === "hook" ? [kind, events] : [];
  return [...parts, ...(hasNamesake && namespace ? [`in ${namespace}`] : [])].join(" · ");
}

function groupBy<T>(items: T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) groups.get(keyOf(item))?.push(item) ?? groups.set(keyOf(item), [item]);
  return groups;
}

/** The release as a whole, the kinds in alphabetical order, then hooks and CRDs. */
export function entriesOf({ documents, notes }: Output, showsSecrets: boolean): Entry[] {
  const namesakes = groupBy(documents, ({ kind, name }) => `${kind} ${name}`);
  const uses = new Map<string, number>();
  let lines = 0;
  const all = documents.map((document, index) => {
    const { role, source, kind, name, namespace, text, masked, lineCount } = document;
    const identity = JSON.stringify([source, kind, namespace, name]);
    uses.set(identity, (uses.get(identity) ?? 0) + 1);
    const entry: Entry = {
      key: `${identity} ${uses.get(identity)}`,
      family: `${source} ${kind}`,
      group: role === "object" ? kind : GROUPS[role],
      name: name || "(no name)",
      detail: detailOf(document, namesakes.get(`${kind} ${name}`)?.length !== 1),
      text: showsSecrets ? text : (masked ?? text),
      hasSecrets: masked !== undefined,
      document: index,
      linesBefore: lines,
    };
    lines += lineCount;
    return { role, kind, entry };
  });
  const ofRole = (wanted: string) => all.filter(({ role, kind }) => role === wanted && kind).map(({ entry }) => entry);
  const rendered = all.filter(({ role }) => role !== "crd").map(({ entry }) => entry);
  const whole = { family: "", group: "Release", detail: "", hasSecrets: false };
  const manifest: Entry = {
    ...whole,
    key: "manifest",
    name: "Whole manifest",
    // Not joined, so that the text is only put together if it is shown.
    text: rendered.reduce((text, entry) => text + entry.text, ""),
    hasSecrets: rendered.some((entry) => entry.hasSecrets),
    linesBefore: rendered[0]?.linesBefore,
  };
  return [
    manifest,
    ...(notes.trim() ? [{ ...whole, key: "notes", name: "Notes", text: notes }] : []),
    ...ofRole("object").sort(
      (first, second) => Number(first.group > second.group) - Number(first.group < second.group),
    ),
    ...ofRole("hook"),
    ...ofRole("crd"),
  ];
}

/** What each entry was before an edit. If a template gains as many objects of a kind as it loses, they were renamed. */
export function predecessors(before: Entry[], after: Entry[]): Map<string, Entry> {
  const [found, kept] = [new Map(before.map((entry) => [entry.key, entry])), new Set(after.map(({ key }) => key))];
  const familyOf = ({ family }: Entry) => family;
  const [lost, gained] = [before.filter(({ key }) => !kept.has(key)), after.filter(({ key }) => !found.has(key))];
  const lostByFamily = groupBy(lost, familyOf);
  for (const [family, entries] of groupBy(gained, familyOf)) {
    const earlier = lostByFamily.get(family) ?? [];
    if (earlier.length !== entries.length) continue;
    for (const [index, { key }] of entries.entries()) found.set(key, earlier[index] as Entry);
  }
  return found;
}
