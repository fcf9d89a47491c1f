/** What may stand at a path of the values, going by the defaults and schemas of a chart and its subcharts. */

import type { Json, JsonObject } from "charthouse";
import type { KeySuggestion, Suggestions } from "../shared/model.js";
import { ITEM, isBlankOrComment, Outline } from "../shared/outline.js";
import { allAt, field, isMap, mapOf, textAt } from "./json.js";
import type { OpenedChart } from "./opened-chart.js";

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

/** The comment above each key under `path`, without the markers of documentation generators. */
function comments(text: string, path: string[]): Map<string, string> {
  const [found, outline] = [new Map<string, string>(), new Outline()];
  let above: string[] = [];
  for (const line of text.split(/\r?\n/)) {
    if (isBlankOrComment(line)) {
      above = line.trim() ? [...above.slice(0, 7), line.replace(/^\s*#+\s*(--|@param \S+)?/, "").trim()] : [];
      continue;
    }
    if (outline.read(line) && above.length > 0) {
      const keys = outline.path;
      const isChild = keys.length === path.length + 1 && path.every((key, index) => key === keys[index]);
      if (isChild) found.set(keys.at(-1) as string, above.join("\n").trim());
    }
    above = [];
  }
  return found;
}

function typeOf(value: Json | undefined): string {
  return Array.isArray(value) ? "array" : value === null || value === undefined ? "" : typeof value;
}

function suggestOwn(chart: OpenedChart, folder: string, path: string[]): Suggestions {
  const root = chart.map(`${folder}values.schema.json`);
  const schemas = path.reduce((found, key) => below(found, key, root), facets(root, root));
  const step = (value: Json | undefined, key: string) => (Array.isArray(value) ? value[0] : field(value, key));
  const defaults = path.reduce(step, chart.map(`${folder}values.yaml`));
  const described = comments(chart.text(`${folder}values.yaml`) ?? "", path);

  const names = [defaults, ...schemas.map((schema) => schema.properties)].flatMap((map) => Object.keys(mapOf(map)));
  const keys = [...new Set(names)].map((key): KeySuggestion => {
    const own = below(schemas, key, root);
    const stated = (keyword: string) => own.map((schema) => textAt(schema, keyword)).find(Boolean);
    const value = field(defaults, key) ?? own.find((schema) => "default" in schema)?.default;
    const preset = typeof value === "object" ? undefined : JSON.stringify(value);
    return {
      key,
      type: typeOf(value) || stated("type") || "",
      preset,
      description: stated("description") || described.get(key),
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

export function suggest(chart: OpenedChart, path: string[], folder = ""): Suggestions {
  const subcharts = chart.subcharts(folder);
  const parts = [suggestOwn(chart, folder, path)];
  const [first, ...rest] = path;
  if (first === undefined) {
    const takesValues = (subchart: string) => chart.map(`${subchart}Chart.yaml`).type !== "library";
    const names = [...subcharts].filter(([, subchart]) => takesValues(subchart)).map(([key]) => key);
    parts.push({
      keys: names.map((key) => ({ key, type: "object", description: "The values of a subchart." })),
      values: [],
    });
  }
  for (const [name, subchart] of subcharts) {
    if (first === name || first === "global") parts.push(suggest(chart, first === name ? rest : path, subchart));
  }
  // The parent's word on a key comes last, and so stands.
  const keys = new Map(parts.toReversed().flatMap((part) => part.keys.map((key) => [key.key, key] as const)));
  return { keys: [...keys.values()], values: [...new Set(parts.flatMap((part) => part.values))] };
}
