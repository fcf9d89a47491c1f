/** The things that the list of objects offers to look at. */

import type { Document } from "../shared/model.js";
import type { Output } from "./session.js";

export interface Entry {
  /** Stays the same while the user edits, even if the name changes. */
  key: string;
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

function detailOf({ role, kind, events }: Document): string {
  return role === "hook" ? `${kind} · ${events}` : "";
}

/** The release as a whole, the kinds in alphabetical order, then hooks and CRDs. */
export function entriesOf({ documents, notes }: Output, showsSecrets: boolean): Entry[] {
  const uses = new Map<string, number>();
  let lines = 0;
  const all = documents.map((document, index) => {
    const { role, source, kind, name, text, masked, lineCount } = document;
    const identity = `${source} ${kind}`;
    uses.set(identity, (uses.get(identity) ?? 0) + 1);
    const entry: Entry = {
      key: `${identity} ${uses.get(identity)}`,
      group: role === "object" ? kind : GROUPS[role],
      name: name || "(no name)",
      detail: detailOf(document),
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
  const whole = { group: "Release", detail: "", hasSecrets: false };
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
