/** Reads the text of the values, and changes single keys of it. No comment is lost. */

import type { Json } from "charthouse";
import {
  Document,
  isCollection,
  isMap,
  isNode,
  isScalar,
  type Node,
  Pair,
  parse,
  parseDocument,
  Scalar,
  type Tags,
  type ToStringOptions,
  visit,
  YAMLMap,
} from "yaml";

/** Helm reads YAML 1.1, where `no` is a boolean, but takes dates and times as text. */
const AS_HELM = {
  version: "1.1",
  uniqueKeys: false,
  logLevel: "error",
  customTags: (tags: Tags) =>
    tags.filter((tag) => typeof tag === "string" || !(tag.format === "TIME" || tag.tag.endsWith("timestamp"))),
} as const;
/** Each scalar stays text, so that what is not changed is written back as it was typed. */
const AS_TYPED = { schema: "failsafe", uniqueKeys: false } as const;

export function readYaml(text: string): Json {
  return parse(text, { ...AS_HELM, prettyErrors: false });
}

function textOf(document: Document, options: ToStringOptions = {}): string {
  // The library misstates the indentation of a block that starts with white space.
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === "string" && /^\s/.test(node.value)) node.type = "QUOTE_DOUBLE";
    },
  });
  return document.toString({ ...options, lineWidth: 0 });
}

export function writeYaml(value: Json): string {
  return textOf(new Document(value, { version: "1.1", compat: "core", aliasDuplicateObjects: false }));
}

function isObject(value: Json | undefined): value is Record<string, Json> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** It throws unless the text is one map, or empty. */
export function readValues(text: string): Json {
  const values = readYaml(text) ?? {};
  if (!isObject(values)) throw new Error("the values must be a map");
  return values;
}

export function valueAt(values: Json, path: string[]): Json | undefined {
  const step = (at: Json | undefined, key: string) => (isObject(at) && Object.hasOwn(at, key) ? at[key] : undefined);
  return path.reduce(step, values);
}

export function isSame(first: Json | undefined, second: Json | undefined): boolean {
  const sorted = (_: string, value: Json) =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort()) : value;
  return JSON.stringify(first, sorted) === JSON.stringify(second, sorted);
}

function commentsIn(...nodes: unknown[]): string[] {
  const comments: (string | null | undefined)[] = [];
  for (const root of nodes.filter((node) => isNode(node))) {
    visit(root, { Node: (_, node) => void comments.push(node.commentBefore, node.comment) });
  }
  return comments.filter((comment) => typeof comment === "string");
}

function joined(...comments: (string | null | undefined)[]): string | null {
  return comments.filter(Boolean).join("\n") || null;
}

/** Of a key that is written twice, the last counts. */
function pairOf(map: YAMLMap, name: string): Pair | undefined {
  return map.items.findLast(({ key }) => isScalar(key) && key.value === name);
}

function nodeOf(value: Json): Node {
  return parseDocument(writeYaml(value), AS_TYPED).contents as Node;
}

/** The map in `node`, or a new one in place of anything else. */
function mapFor(node: unknown, document: Document): YAMLMap {
  if (isMap(node)) {
    // An empty map has to be written in braces, but need not keep them.
    node.flow &&= node.items.length > 0;
    return node;
  }
  const map = new YAMLMap();
  map.commentBefore = joined(...commentsIn(node));
  // What an alias stands for is merged in, so that its other uses stay as they are.
  if (isNode(node) && "resolve" in node && isMap(node.resolve(document))) map.add(new Pair(new Scalar("<<"), node));
  return map;
}

function set(document: Document, path: string[], value: Json): void {
  let map = mapFor(document.contents, document);
  document.contents = map;
  for (const [index, name] of path.entries()) {
    const pair = pairOf(map, name) ?? new Pair<unknown, unknown>(nodeOf(name));
    if (!map.items.includes(pair)) map.items.push(pair);
    if (index < path.length - 1) {
      map = mapFor(pair.value, document);
      pair.value = map;
      continue;
    }
    const [old, node] = [pair.value, nodeOf(value)];
    if (isScalar(old) || isCollection(old)) node.anchor = old.anchor;
    node[isScalar(node) ? "comment" : "commentBefore"] = joined(...commentsIn(old));
    pair.value = node;
  }
}

/** Takes out a key, and each map that this empties. Returns the comments that have no key after them to go to. */
function remove(map: unknown, [name = "", ...rest]: string[]): string[] {
  const pair = isMap(map) && pairOf(map, name);
  if (!pair) return [];
  const inner = rest.length > 0 ? remove(pair.value, rest) : [];
  if (rest.length > 0 && !(isMap(pair.value) && pair.value.items.length === 0)) {
    if (isMap(pair.value)) pair.value.comment = joined(...inner, pair.value.comment);
    return [];
  }
  const [comments, at] = [[...commentsIn(pair.key, pair.value), ...inner], map.items.indexOf(pair)];
  map.items.splice(at, 1);
  const next = map.items[at]?.key;
  if (!isNode(next)) return comments;
  next.commentBefore = joined(...comments, next.commentBefore);
  return [];
}

function edited(text: string, edit: (document: Document) => void): string {
  readValues(text);
  const document: Document = parseDocument(text, AS_TYPED);
  edit(document);
  if (!isMap(document.contents) || document.contents.items.length === 0) {
    const comments = joined(document.commentBefore, ...commentsIn(document.contents), document.comment);
    return comments === null ? "" : `${comments.replace(/^(?=.)/gm, "#")}\n`;
  }
  const indent = /^\w.*:\n( +)\w/m.exec(text)?.[1]?.length ?? 2;
  const indentSeq = !/^( *)\w.*:\n\1- /m.test(text);
  return textOf(document, { indent, indentSeq, flowCollectionPadding: /\{ \S/.test(text) });
}

/** The text with `value` at `path`, which is left out if it is undefined or the same as `preset`. */
export function withValue(text: string, path: string[], value: Json | undefined, preset: Json | undefined): string {
  if (value === undefined || isSame(value, preset)) {
    const without = edited(text, (document) => {
      document.comment = joined(...remove(document.contents, path), document.comment);
    });
    // It stays if an alias brings it in.
    if (valueAt(readValues(without), path) === undefined) return without;
  }
  return edited(text, (document) => set(document, path, value === undefined ? (preset ?? null) : value));
}

/** The text with another layer of values merged into it. */
export function withValuesOf(text: string, layer: string): string {
  const merge = (document: Document, path: string[], value: Json) => {
    if (!isObject(value) || Object.keys(value).length === 0) return path.length > 0 && set(document, path, value);
    for (const [key, inner] of Object.entries(value)) merge(document, [...path, key], inner);
  };
  return layer.trim() ? edited(text, (document) => merge(document, [], readValues(layer))) : text;
}
