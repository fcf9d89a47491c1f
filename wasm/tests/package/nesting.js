// Runs in Node, in a page and in a worker, whose stacks differ.

const CHART_YAML = "apiVersion: v2\nname: app\nversion: 0.1.0\n";

const countdown = (call) =>
  `{{ define "n" }}{{ if gt . 1 }}{{ ${call} "n" (sub . 1) }}{{ else }}end{{ end }}{{ end }}a: {{ ${call} "n" (int .Values.n) }}`;
const nested = (depth) => (depth === 0 ? 1 : { k: nested(depth - 1) });
const WALKS = [
  "toYaml",
  "toJson",
  "toPrettyJson",
  "toToml",
  "deepCopy",
  "toString",
  "toJson | fromJson",
  "toYaml | fromYaml",
]
  .map((walk) => `{{ $_ := .Values | ${walk} }}`)
  .join("");

export const EXPECTED = {
  includes: "end",
  templates: "end",
  endlessIncludes: "limit_exceeded",
  endlessTemplates: "limit_exceeded",
  deepValues: true,
  deepObject: 990,
  deeperValues: "limit_exceeded",
  deepText: "limit_exceeded",
  cycle: "limit_exceeded",
};

export function nest({ Chart, Values }) {
  const outcome = (template, values, read = (a) => a) => {
    try {
      const chart = Chart.fromFiles({ "Chart.yaml": CHART_YAML, "templates/t.yaml": template });
      return read(chart.render({ values, limits: { valueDepth: 1000 } }).objects[0].content.a);
    } catch (error) {
      // With a cause, the instance broke.
      return error.cause ? error.message : error.code;
    }
  };
  const depthOf = (value) => (value.k ? 1 + depthOf(value.k) : 0);
  return {
    includes: outcome(countdown("include"), { n: 1001 }),
    templates: outcome(countdown("template"), { n: 1000 }),
    endlessIncludes: outcome(countdown("include"), { n: 1e6 }),
    endlessTemplates: outcome(countdown("template"), { n: 1e6 }),
    deepValues: outcome(`${WALKS}a: {{ deepEqual .Values.k (merge (deepCopy .Values.k) .Values.k) }}`, nested(1000)),
    deepObject: outcome("a: {{ toJson .Values }}", nested(990), depthOf),
    deeperValues: outcome("a: 1", nested(1002)),
    deepText: outcome("a: 1", Values.yaml(`a: ${"[".repeat(100000)}`)),
    cycle: outcome('{{ $d := dict }}{{ $_ := set $d "d" $d }}a: {{ print $d }}'),
  };
}
