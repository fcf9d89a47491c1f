import { CONVERSIONS } from "./conversions.js";
import { typeName } from "./json.js";
import { SchemaSource } from "./schema-source.js";
import { Values } from "./values.js";

type RequestType = keyof typeof CONVERSIONS;
type Conversion = "layers" | "schemas" | RequestType;

/** A request in the form of its JSON. What is no object is passed on, for the engine to refuse. */
export function requestJson(type: RequestType, request: unknown): unknown {
  if (typeName(request) !== "Object") return request;
  const json: Record<string, unknown> = { ...(request as object) };
  for (const [key, conversion] of Object.entries<Conversion>(CONVERSIONS[type])) {
    json[key] = convert(conversion, (request as Record<string, unknown>)[key]);
  }
  return json;
}

function convert(conversion: Conversion, given: unknown): unknown {
  if (given === undefined || given === null) return undefined;
  if (conversion === "layers") return Values.layersOf(given);
  if (conversion === "schemas") return SchemaSource.listOf(given);
  return requestJson(conversion, given);
}
