/** Hides the data of Secrets, line for line, so that the source map still fits. */

import type { Json, JsonObject } from "charthouse";
import { Outline } from "../shared/outline.js";
import { allAt, field, isMap, mapOf, parseMap, textAt } from "./json.js";

const MASK = "••••••••";
const DATA = ["data", "stringData"];
const OPEN_FIELDS = ["apiVersion", "kind", "metadata", "type", "immutable"];

/** A field that a Secret does not have is data that is misnamed, or indented too little. */
function dataFields(object: Json): string[] {
  if (field(object, "kind") !== "Secret") return [];
  const isCustomResource = textAt(object, "apiVersion").includes("/");
  return isCustomResource ? DATA : Object.keys(mapOf(object)).filter((key) => !OPEN_FIELDS.includes(key));
}

function secretData(object: Json): Json[] {
  const own = dataFields(object).flatMap((key) => field(object, key) ?? []);
  const tooDeep = field(object, "kind") === "Secret" ? DATA.flatMap((key) => allAt(object, `metadata.${key}`)) : [];
  return [...own, ...tooDeep, ...allAt(object, "items").flatMap(secretData)];
}

function isHidden(value: Json): boolean {
  return isMap(value) ? Object.values(value).every(isHidden) : value === null || /^[•\s]*$/.test(String(value));
}

function maskData(text: string, fields: Set<string>): string {
  const outline = new Outline();
  let isInData = false;
  const maskLine = (line: string): string => {
    if (line.trim() === "") return line;
    // Within a block scalar, what looks like a comment is data.
    if (/^\s*#/.test(line)) return isInData ? "" : line;
    const hasKey = outline.read(line);
    const [top = "", ...below] = outline.path;
    isInData = fields.has(top);
    if (!isInData) return line;
    return hasKey && below.length <= 1 ? line.replace(/: +\S.*/s, `: ${MASK}`) : line.replace(/\S.*/s, MASK);
  };
  return text.split("\n").map(maskLine).join("\n");
}

/** Undefined if the object holds no Secret data. */
export function mask(text: string, object: JsonObject): string | undefined {
  const data = secretData(object);
  if (data.every(isHidden)) return undefined;
  const masked = maskData(text.replaceAll("\r\n", "\n"), new Set(dataFields(object)));
  // Reading it back shows whether indentation told the truth. For JSON, a List or an alias it does not.
  const [left, keys] = [secretData(parseMap(masked)), (maps: Json[]) => maps.filter(isMap).flatMap(Object.keys)];
  const original = new Set(keys(data));
  const isSound = left.length === data.length && left.every(isHidden) && keys(left).every((key) => original.has(key));
  return isSound ? masked : text.replace(/^(?!---$|# Source: )( *)\S.*/gm, `$1${MASK}`);
}
