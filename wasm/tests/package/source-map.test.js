import assert from "node:assert/strict";
import { test } from "node:test";
import { Chart, init, Values } from "charthouse";
import { CHART_YAML, HELLO } from "../support.js";

await init();

/** Each mapped line's text, with its place, its calls and its values. */
function describe({ manifest, lines }) {
  const texts = manifest.split("\n");
  return lines.map(({ manifestLine, file, line, stack, values }) => [
    texts[manifestLine - 1],
    [`${file}:${line}`, ...stack.map((frame) => `${frame.name}@${frame.line}`)].join(" "),
    ...values.map((value) => `${value.path.join(".")}=${value.file}:${value.line}`),
  ]);
}

test("lines are followed through include, nindent, toYaml, tpl and subcharts", () => {
  const chart = Chart.fromFiles({
    "Chart.yaml": CHART_YAML,
    "values.yaml": 'a: 1\nmap: {k: v}\ntext: "{{ .Values.a }}"',
    "templates/_h.tpl": '{{ define "h" -}}\nb: {{ .Values.b }}{{ .Values.c }}{{ .Values.unset }}\n{{- end }}',
    "templates/t.yaml": `kind: Service
x:
  {{- include "h" . | nindent 2 }}

  {{ toYaml .Values.map }}
y: {{ tpl .Values.text . }}
---
kind: Secret`,
    "charts/sub/Chart.yaml": "{name: sub, version: 1.0.0}",
    "charts/sub/values.yaml": "\nd: 4",
    "charts/sub/templates/t.yaml": "d: {{ .Values.d }}",
    "crds/c.yaml": "kind: Service",
  });
  const request = { values: [Values.yaml("\n\nb: 2", "mine.yaml"), Values.set("c=3")], includeCrds: true };
  const map = chart.sourceMap(request);
  assert.equal(map.manifest, chart.render(request).manifest);
  assert.deepEqual(describe(map), [
    ["kind: Secret", "app/templates/t.yaml:8"],
    ["kind: Service", "app/templates/t.yaml:1"],
    ["x:", "app/templates/t.yaml:2"],
    ["  b: 23", "app/templates/_h.tpl:2 h@3", "b=mine.yaml:3", "c=--set:null", "unset=null:null"],
    ["  k: v", "app/templates/t.yaml:5", "map.k=app/values.yaml:2"],
    ["y: 1", "app/templates/t.yaml:6", "a=app/values.yaml:1", "text=app/values.yaml:3"],
    ["d: 4", "app/charts/sub/templates/t.yaml:1", "sub.d=app/charts/sub/values.yaml:2"],
  ]);
});

/** The values behind each line of a template's output. */
function valuesOf(defaults, mine, template) {
  const chart = Chart.fromFiles({ "Chart.yaml": CHART_YAML, "values.yaml": defaults, "templates/t.yaml": template });
  const map = chart.sourceMap({ values: Values.yaml(mine, "mine") });
  return describe(map).map(([text, , ...values]) =>
    [text.trim(), ...values].join(" < ").replaceAll("app/values.yaml", ""),
  );
}

test("each line of a printed map has the supplier of its own key", () => {
  const defaults = "pod:\n  group: 1\n  user: 1\n  inner:\n    list: [{user: 1}]\n    text: x\nmore:\n  extra: 1";
  const mine = "pod:\n  user: 2\n  inner:\n    text: |\n      user: 3";
  assert.deepEqual(valuesOf(defaults, mine, "a:\n{{ toYaml .Values.pod | indent 2 }}"), [
    "a:",
    "group: 1 < pod.group=:2",
    "inner: < pod.inner=mine:3",
    "list: < pod.inner.list=:5",
    "- user: 1 < pod.inner.list=:5",
    "text: | < pod.inner.text=mine:4",
    "user: 3 < pod.inner.text=mine:4",
    "user: 2 < pod.user=mine:2",
  ]);
  const merged = '{{ merge (omit .Values.pod "inner") .Values.more | toYaml }}';
  assert.deepEqual(valuesOf(defaults, mine, merged), [
    "extra: 1 < more.extra=:8",
    "group: 1 < pod.group=:2",
    "user: 2 < pod.user=mine:2",
  ]);
});

test("a value that prints as nothing is named at its own line", () => {
  const template = `{{ define "e" }}{{ .Values.e }}{{ end }}{{ define "next" }}next: 1{{ end -}}
a: {{ .Values.e }}
{{- include "next" . | nindent 0 }}
b: "{{ .Values.e }}"
c: {{ include "e" . }}
h: {{ include "e" . | quote }}
{{- $unused := include "e" . }}
d: 1
{{ .Values.e }}
f: {{ .Values.unset }}{{ .Values.other }}
g: 1`;
  assert.deepEqual(valuesOf('e: ""', "", template), [
    "a: < e=:1",
    "next: 1",
    'b: "" < e=:1',
    "c: < e=:1",
    'h: "" < e=:1',
    "d: 1",
    "f: < unset=null:null < other=null:null",
    "g: 1",
  ]);
});

test("hooks are mapped, and showOnly may change the order", () => {
  const map = Chart.load(HELLO).sourceMap({ showOnly: ["templates/tests/page.yaml", "templates/service.yaml"] });
  assert.deepEqual(
    describe(map).filter(([text]) => text.startsWith("kind:")),
    [
      ["kind: Pod", "hello/templates/tests/page.yaml:2"],
      ["kind: Service", "hello/templates/service.yaml:2"],
    ],
  );
});

test("it fails as a render does, and refuses rewritten objects", () => {
  const broken = Chart.fromFiles({ "Chart.yaml": CHART_YAML, "templates/t.yaml": "a: [" });
  assert.throws(() => broken.sourceMap(), { code: "invalid_manifest" });
  assert.throws(() => Chart.load(HELLO).sourceMap({ commonLabels: { a: "b" } }), { code: "invalid_request" });
});
