/** What may stand at a path of the values, going by the defaults and schemas of a chart and its subcharts. */

import type { Json, JsonObject } from "charthouse";
import type { KeySuggestion, Suggestions } from "../shared/model.js";
import { ITEM, Outline } from "../shared/outline.js";
import { allAt, field, isMap, mapOf, textAt } from "./json.js";
import type { OpenedChart } from "./opened-chart.js";

const PARAMETER = /# @param (\S+) +(?:\[.*?\] *)?(.*)/g;
const MOST_COMMENT_LINES = 16;

/** A schema with all that it refers to or combines. */
function facets(schema: Json | undefined, root: JsonObject, seen = new Set<Json>()): JsonObject[] {
  if (!isMap(schema) || seen.has(schema)) return [];
  seen.add(schema);
  const [base, pointer] = textAt(schema, "$ref").split("#");
  const steps = base === "" ? pointer?.split("/").slice(1) : undefined;
  const step = (at: Json | undefined, key: string) => field(at, key.replaceAll("~1", "/").replaceAll("~0", "~"));
  const combined = ["allOf", "anyOf", "oneOf"].flatMap((keyword) => allAt(schema, keyword));
  return [schema, ...[steps?.reduce(step, root), ...combined].flatMap((other) => facets(other, root, seen))];
}

function below(schemas: JsonObject[], key: string, root: JsonObject): JsonObject[] {
  const child = (schema: JsonObject) =>
    key === ITEM ? schema.items : (field(schema.properties, key) ?? schema.additionalProperties);
  return schemas.flatMap((schema) => facets(child(schema), root));
}

/** How `values.yaml` has a key: as which in order, and with what comment. By the JSON of its path. */
type Entries = Map<string, { position: number; comment: string }>;

/** By a file of defaults, as parsed. */
const knownEntries = new WeakMap<JsonObject, Entries>();

/** The prose of a comment, without the markers of documentation generators. */
function proseOf(lines: string[]): string {
  const start = lines.findLastIndex((line) => line.startsWith("-- "));
  const own = lines.slice(Math.max(0, start)).filter((line) => !line.startsWith("@"));
  if (own.length > MOST_COMMENT_LINES) own.splice(MOST_COMMENT_LINES, own.length, "…");
  return own.join("\n").replace(/^--/, "").trim();
}

function entriesIn(text: string): Entries {
  const [entries, outline] = [new Map() as Entries, new Outline()];
  // These name their key, and may stand far above it.
  const parameters = new Map([...text.matchAll(PARAMETER)].map(([, name, description]) => [name, description]));
  let above: string[] = [];
  for (const line of text.split(/\r?\n/)) {
    if (/^\s*#/.test(line)) {
      above.push(line.replace(/^\s*#+| #+ *$/g, "").trim());
      continue;
    }
    if (line.trim() && outline.read(line)) {
      const comment = parameters.get(outline.path.join(".")) ?? proseOf(above);
      entries.set(JSON.stringify(outline.path), { position: entries.size, comment });
    }
    above = [];
  }
  return entries;
}

function typeOf(value: Json | undefined): string {
  return Array.isArray(value) ? "array" : value === null || value === undefined ? "" : typeof value;
}

function suggestOwn(chart: OpenedChart, folder: string, path: string[]): Suggestions {
  const root = chart.map(`${folder}values.schema.json`);
  const schemas = path.reduce((found, key) => below(found, key, root), facets(root, root));
  const step = (value: Json | undefined, key: string) => (Array.isArray(value) ? value[0] : field(value, key));
  const allDefaults = chart.map(`${folder}values.yaml`);
  const defaults = path.reduce(step, allDefaults);
  const entries = knownEntries.get(allDefaults) ?? entriesIn(chart.text(`${folder}values.yaml`) ?? "");
  knownEntries.set(allDefaults, entries);
  const entryOf = (key: string) =>
    entries.get(JSON.stringify([...path, key])) ?? { position: entries.size, comment: "" };

  const names = [defaults, ...schemas.map((schema) => schema.properties)].flatMap((map) => Object.keys(mapOf(map)));
  names.sort((first, second) => entryOf(first).position - entryOf(second).position);
  const keys = [...new Set(names)].map((key): KeySuggestion => {
    const own = below(schemas, key, root);
    const stated = (keyword: string) => own.flatMap((schema) => allAt(schema, keyword));
    const [preset, types] = [field(defaults, key), [...new Set(stated("type"))].filter((type) => type !== "null")];
    return {
      key,
      type: types.length === 1 ? String(types[0]) : typeOf(preset),
      preset,
      choices: [...new Set(stated("enum"))],
      description: String(stated("description")[0] ?? entryOf(key).comment),
    };
  });

  const isFlag = typeof defaults === "boolean" || schemas.some((schema) => allAt(schema, "type").includes("boolean"));
  const choices = [...schemas.flatMap((schema) => allAt(schema, "enum")), ...(isFlag ? [true, false] : [])];
  const isPlain = (choice: Json) =>
    typeof choice === "string" &&
    /^[a-z][\w./-]*$/i.test(choice) &&
    !/^(y|n|yes|no|on|off|true|false|null)$/i.test(choice);
  return { keys, values: choices.map((choice) => (isPlain(choice) ? String(choice) : JSON.stringify(choice))) };
}

/** A parent's word on a key stands, and its subchart's fills the gaps. */
function combine(parent: KeySuggestion, subchart: KeySuggestion): KeySuggestion {
  return {
    key: parent.key,
    type: parent.type || subchart.type,
    preset: parent.preset === undefined ? subchart.preset : parent.preset,
    choices: parent.choices.length > 0 ? parent.choices : subchart.choices,
    description: parent.description || subchart.description,
  };
}

export function suggest(chart: OpenedChart, path: string[], folder = ""): Suggestions {
  const subcharts = chart.subcharts(folder);
  const parts = [suggestOwn(chart, folder, path)];
  const [first, ...rest] = path;
  if (first === undefined) {
    const takesValues = (subchart: string) => chart.map(`${subchart}Chart.yaml`).type !== "library";
    const names = [...subcharts].filter(([, subchart]) => takesValues(subchart)).map(([key]) => key);
    parts.push({
      keys: names.map((key) => ({ key, type: "object", choices: [], description: "The values of a subchart." })),
      values: [],
    });
  }
  for (const [name, subchart] of subcharts) {
    if (first === name || first === "global") parts.push(suggest(chart, first === name ? rest : path, subchart));
  }
  const keys = new Map<string, KeySuggestion>();
  for (const key of parts.flatMap((part) => part.keys)) keys.set(key.key, combine(keys.get(key.key) ?? key, key));
  return { keys: [...keys.values()], values: [...new Set(parts.flatMap((part) => part.values))] };
}
