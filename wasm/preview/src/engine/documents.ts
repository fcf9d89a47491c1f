/** Cuts a manifest into documents, and parses only those that the manifest before did not have. */

import type { JsonObject } from "charthouse";
import { parseDocument } from "../../../package/dist/secrets.js";
import type { Document } from "../shared/model.js";
import { field, mapOf, textAt } from "./json.js";
import { mask } from "./mask.js";

const HEADING = /^---\n# Source: (.*)/;
const CRD_FILE = /^[^/]*\/(charts\/[^/]+\/)*crds\//;

export interface Piece {
  source: string;
  /** With the separator before it, so that the pieces add up to the manifest. */
  text: string;
}

export interface Parsed {
  document: Document;
  /** Empty for a CRD, which is large and relates to nothing. */
  content: JsonObject;
}

export function cut(manifest: string): Piece[] {
  const pieces: Piece[] = [];
  let [start, source] = [0, ""];
  for (let at = 0; start < manifest.length; ) {
    at = manifest.indexOf("\n---", at) + 1 || manifest.length;
    if (/\S/.test(manifest.charAt(at + 3))) continue;
    const text = manifest.slice(start, at);
    // A file of `crds/` has one heading for all of its documents.
    source = HEADING.exec(text)?.[1] ?? source;
    pieces.push({ source, text });
    start = at;
  }
  return pieces;
}

export class DocumentReader {
  #known = new Map<string, Parsed>();
  #nextId = 0;

  read(manifest: string): Parsed[] {
    const known = new Map<string, Parsed>();
    const all = cut(manifest).map((piece) => {
      const before = known.has(piece.text) ? undefined : this.#known.get(piece.text);
      const parsed = before?.document.source === piece.source ? before : this.#parse(piece);
      known.set(parsed.document.text, parsed);
      return parsed;
    });
    this.#known = known;
    return all;
  }

  #parse(piece: Piece): Parsed {
    // A slice would keep its whole manifest alive.
    const { source, text } = structuredClone(piece);
    const parsed = parseDocument(source, text);
    const { object } = parsed;
    const content = object?.content ?? {};
    const hook = field(mapOf(content.metadata).annotations, "helm.sh/hook");
    const role = CRD_FILE.test(source) ? "crd" : hook === undefined ? "object" : "hook";
    const document: Document = {
      id: this.#nextId++,
      role,
      source,
      // Empty only for a document of nothing but comments.
      kind: object ? object.kind || "(no kind)" : "",
      name: object?.name || textAt(content, "metadata.generateName"),
      namespace: object?.namespace ?? "",
      events: typeof hook === "string" ? hook.split(/\s*,\s*/).join(", ") : "",
      text,
      masked: mask(text, parsed),
      lineCount: text.split("\n").length - 1,
    };
    return { document, content: role === "crd" ? {} : content };
  }
}
