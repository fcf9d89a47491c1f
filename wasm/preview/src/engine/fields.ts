/** All values of a chart as a tree, for the form. */

import type { Field } from "../shared/model.js";
import type { OpenedChart } from "./opened-chart.js";
import { suggest } from "./suggestions.js";

/** A schema may refer to itself, or spell out whole Kubernetes objects. Past these, a map is one field of YAML. */
const [DEEPEST, MOST_FIELDS] = [8, 10_000];

export function fieldsOf(chart: OpenedChart): Field[] {
  const below = (path: string[]) =>
    suggest(chart, path).keys.map((key): Field => ({ ...key, path: [...path, key.key] }));
  const top = below([]);
  const all = [...top];
  // The loop also meets the fields that it adds, so the shallow ones come first.
  for (const field of all) {
    if (all.length > MOST_FIELDS || field.path.length === DEEPEST) break;
    const inner = field.type === "object" || field.type === "" ? below(field.path) : [];
    if (inner.length === 0) continue;
    [field.fields, field.preset] = [inner, undefined];
    all.push(...inner);
  }
  return top;
}
