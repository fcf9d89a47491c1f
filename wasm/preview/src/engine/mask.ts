/** Hides what the engine calls secret, line for line, so that the source map still fits. */

import type { Json } from "charthouse";
import { type ParsedDocument, type Path, parseDocument } from "../../../package/dist/secrets.js";
import { Outline } from "../shared/outline.js";
import { field, isMap } from "./json.js";

const MASK = "••••••••";
/** No secret outside a list lies deeper than an annotation. */
const DEEPEST_PLACE = 3;

function valueAt({ object }: ParsedDocument, path: Path): Json | undefined {
  const follow = (value: Json | undefined, step: string | number) =>
    Array.isArray(value) ? value[Number(step)] : field(value, String(step));
  return path.reduce(follow, object?.content);
}

function isHidden(value: Json | undefined): boolean {
  return isMap(value) ? Object.values(value).every(isHidden) : value === null || /^[•\s]*$/.test(String(value));
}

function maskLines(text: string, places: Set<string>): string {
  const outline = new Outline();
  let isInData = false;
  const maskLine = (line: string): string => {
    if (line.trim() === "") return line;
    // Within a block scalar, what looks like a comment is data.
    if (/^\s*#/.test(line)) return isInData ? "" : line;
    const hasKey = outline.read(line);
    const { path } = outline;
    const place = path.slice(0, DEEPEST_PLACE).findIndex((_, at) => places.has(JSON.stringify(path.slice(0, at + 1))));
    isInData = place >= 0;
    if (!isInData) return line;
    const keepsKey = hasKey && path.length <= place + 2;
    return keepsKey ? line.replace(/: +\S.*/s, `: ${MASK}`) : line.replace(/\S.*/s, MASK);
  };
  return text.split("\n").map(maskLine).join("\n");
}

/** Reading the masked text back shows whether indentation told the truth. For JSON, a List or an alias it does not. */
function isSound(masked: string, original: ParsedDocument, places: Set<string>): boolean {
  let reread: ParsedDocument;
  try {
    reread = parseDocument("", masked);
  } catch {
    return false;
  }
  const isMasked = (path: Path) => {
    const left = valueAt(reread, path);
    const keys = isMap(left) ? Object.keys(left) : [];
    return isHidden(left) && keys.every((key) => field(valueAt(original, path), key) !== undefined);
  };
  return original.secrets.every(isMasked) && reread.secrets.every((path) => places.has(JSON.stringify(path)));
}

/** Undefined if the document holds no Secret data. */
export function mask(text: string, parsed: ParsedDocument): string | undefined {
  if (parsed.secrets.every((path) => isHidden(valueAt(parsed, path)))) return undefined;
  const places = new Set(parsed.secrets.map((path) => JSON.stringify(path)));
  const masked = maskLines(text.replaceAll("\r\n", "\n"), places);
  return isSound(masked, parsed, places) ? masked : text.replace(/^(?!---$|# Source: )( *)\S.*/gm, `$1${MASK}`);
}
