/** Makes a request of the user's input, and finds the setting that is at fault. */

import { Chart, CharthouseError, type LintRequest, parseObjects, Values } from "charthouse";
import { type Input, LOOKUP_FILE, type Place, type Problem, type Settings, VALUES_FILE } from "../shared/model.js";
import { cut } from "./documents.js";
import { allAt, textAt } from "./json.js";

/** Half of the default, since a page holds the output several times over. */
const LIMITS = { outputSize: 32 << 20 };
const NAMESPACE = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;
const LABELS = { name: "Release name", namespace: "Namespace", kubeVersion: "Kubernetes version" };

function releaseOf({ name, namespace, kubeVersion }: Settings) {
  return {
    name: name.trim() || "release-name",
    namespace: namespace.trim() || "default",
    kubeVersion: kubeVersion.trim() || undefined,
  };
}

export function requestOf({ values, settings }: Input): LintRequest & { namespace: string } {
  return {
    ...releaseOf(settings),
    helmVersion: settings.helmVersion ? Number(settings.helmVersion) : undefined,
    apiVersions: settings.apiVersions.split(/[\s,]+/).filter(Boolean),
    lookup: parseObjects(LOOKUP_FILE, settings.lookup).map((object) => object.content),
    values: Values.yaml(values, VALUES_FILE),
    limits: LIMITS,
  };
}

export function placeOfField(field: keyof typeof LABELS): Place {
  return { path: null, field, label: LABELS[field], line: null, column: null };
}

function problemAt(place: Place, message: string, severity: Problem["severity"] = "error"): Problem {
  return { severity, code: "invalid_request", message, help: null, place, related: [] };
}

let emptyChart: Chart | undefined;

/** A refused request does not say which field is at fault, so each is tried alone. */
export function refusedSettings(settings: Settings): Problem[] {
  return (["name", "kubeVersion"] as const).flatMap((field) => {
    try {
      emptyChart ??= Chart.fromFiles({ "Chart.yaml": "{apiVersion: v2, name: empty, version: 1.0.0}" });
      emptyChart.render({ [field]: releaseOf(settings)[field] });
      return [];
    } catch (error) {
      if (!(error instanceof CharthouseError)) throw error;
      return problemAt(placeOfField(field), error.message);
    }
  });
}

/** A render takes any namespace, as Helm's does, but no cluster would. */
export function badNamespace(settings: Settings): Problem[] {
  const rule = "may have up to 63 lower-case letters, digits and -, and must start and end with a letter or digit";
  const isValid = NAMESPACE.test(releaseOf(settings).namespace);
  return isValid ? [] : [problemAt(placeOfField("namespace"), `a namespace ${rule}`)];
}

/** The objects that no `lookup` can find. The text must parse. */
export function badLookups(text: string): Problem[] {
  let linesBefore = 0;
  return cut(text).flatMap((piece) => {
    const lines = piece.text.split("\n");
    const line = linesBefore + lines.findIndex((one) => !/^(---|\s*#|\s*$)/.test(one)) + 1;
    linesBefore += lines.length - 1;
    const objects = parseObjects(LOOKUP_FILE, piece.text).flatMap(({ kind, content }) =>
      kind.endsWith("List") && content.items ? allAt(content, "items") : [content],
    );
    const lacking = ["apiVersion", "kind", "metadata.name"].filter((key) => objects.some((it) => !textAt(it, key)));
    const message = `an object without \`${lacking.join("` or `")}\` is not found by \`lookup\``;
    const place = { path: LOOKUP_FILE, label: LOOKUP_FILE, line, column: null };
    return lacking.length > 0 ? problemAt(place, message, "warning") : [];
  });
}
