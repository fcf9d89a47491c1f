/** Finds the lines that a value switches on or off, by rendering without it and with it. */

import { type Chart, CharthouseError, type Json, type RenderRequest, Values } from "charthouse";
import { diffArrays } from "diff";
import { parseDocument } from "../../../package/dist/secrets.js";
import type { Switched } from "../shared/model.js";
import { cut, type Piece } from "./documents.js";

/** A template that compares the value with a word refuses the first two. */
const SETTINGS = [false, true, null];
const MOST_EDITS = 2000;

interface Line {
  /** Through all documents, from 1. */
  number: number;
  text: string;
  piece: Piece;
}

/** Null if no setting both renders and makes a difference. */
export function switchedBy(chart: Chart, request: RenderRequest, manifest: string, path: string[]): Switched | null {
  for (const setting of SETTINGS) {
    const layer = path.reduceRight<Json>((inner, key) => ({ [key]: inner }), setting);
    const values = [request.values ?? [], Values.setJson(JSON.stringify(layer))].flat();
    try {
      const other = chart.render({ ...request, values, skipSchemaValidation: true }).manifest;
      if (other !== manifest) return { setting, ...compare(linesBySource(manifest), linesBySource(other)) };
    } catch (error) {
      if (!(error instanceof CharthouseError) || error.retryable) throw error;
    }
  }
  return null;
}

function linesBySource(manifest: string): Map<string, Line[]> {
  const sources = new Map<string, Line[]>();
  let number = 0;
  for (const piece of cut(manifest)) {
    const lines = sources.get(piece.source) ?? [];
    sources.set(piece.source, lines);
    for (const text of piece.text.split("\n").slice(0, -1)) {
      number++;
      if (!/^(---$|# Source: |\s*$)/.test(text)) lines.push({ number, text, piece });
    }
  }
  return sources;
}

function compare(now: Map<string, Line[]>, other: Map<string, Line[]>): Omit<Switched, "setting"> {
  const [lost, gaining] = [[] as Line[][], new Set<Piece>()];
  for (const source of new Set([...now.keys(), ...other.keys()])) {
    const [before, after] = [now.get(source) ?? [], other.get(source) ?? []];
    const comparator = (first: Line, second: Line) => first.text === second.text;
    const changes = diffArrays(before, after, { comparator, maxEditLength: MOST_EDITS }) ?? [
      { value: before, removed: true, added: false },
      { value: after, removed: false, added: true },
    ];
    for (const { value, removed, added } of changes) {
      if (removed) lost.push(value);
      if (added && after.length > before.length) for (const { piece } of value) gaining.add(piece);
    }
  }
  const objects = [...gaining].flatMap(({ source, text }) => parseDocument(source, text).object ?? []);
  return { lost: lost.flat().map(({ number }) => number), gaining: objects.map(({ kind, name }) => `${kind} ${name}`) };
}
