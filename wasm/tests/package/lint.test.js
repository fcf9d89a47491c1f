import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Chart, init, SchemaSource, Values } from "charthouse";
import { CHART_YAML, CLI, HELLO, scratchFolder } from "../support.js";

await init();

const codesOf = (chart, request) => chart.lint(request).diagnostics.map((diagnostic) => diagnostic.code);

test("lint finds what the command does, Kubernetes' schemas included", () => {
  const assignments = "replicaCont=3,resources.limit.cpu=1";
  const printed = JSON.parse(spawnSync(CLI, ["lint", HELLO, "--set", assignments, "-o", "json"]).stdout);
  const [chart, request] = [Chart.load(HELLO), { values: Values.set(assignments) }];
  assert.deepEqual(chart.lint(request), printed);
  assert.deepEqual(codesOf(chart, request), ["unknown_field", "unused_value"]);
  assert.equal(chart.lint({ ...request, ignore: ["unknown_field"] }).passed, true);
  assert.equal(chart.lint({ ...request, ignore: ["unknown_field"], strict: true }).passed, false);
});

test("a folder's settings and ci/ count as for the command, although .helmignore lists them", () => {
  const folder = scratchFolder();
  const files = {
    "Chart.yaml": CHART_YAML,
    ".helmignore": ".charthouse-lint.yaml\nci/",
    ".charthouse-lint.yaml": "strict: true\nci-values: true",
    "ci/a-values.yaml": "unread: 1",
    "templates/t.yaml": "",
  };
  for (const name of ["ci", "templates"]) mkdirSync(join(folder, name));
  for (const [path, text] of Object.entries(files)) writeFileSync(join(folder, path), text);
  const result = Chart.load(folder).lint();
  assert.deepEqual([result.passed, result.diagnostics[0].path], [false, `${folder}/ci/a-values.yaml`]);
  assert.deepEqual(result, JSON.parse(spawnSync(CLI, ["lint", folder, "-o", "json"]).stdout));
});

test("all branches are searched as by the command", () => {
  const chart = Chart.fromFiles({
    "Chart.yaml": CHART_YAML,
    "templates/t.yaml": "{{ if .Values.extra }}a: b: c{{ end }}",
  });
  assert.deepEqual(chart.lint({ allBranches: true }).diagnostics[0].reproduce, { values: "extra: example\n" });
  for (const folder of [HELLO, `${HELLO}-jinja`]) {
    const printed = spawnSync(CLI, ["lint", folder, "--all-branches", "--branch-values", "-o", "json"]).stdout;
    assert.deepEqual(Chart.load(folder).lint({ allBranches: true, branchValues: true }), JSON.parse(printed));
  }
});

test("a schema is an object, a text or a file", () => {
  const file = join(scratchFolder(), "schema.yaml");
  writeFileSync(file, "required: [owner]");
  for (const schema of [{ required: ["owner"] }, SchemaSource.yaml("required: [owner]"), SchemaSource.file(file)]) {
    assert.deepEqual(codesOf(Chart.load(HELLO), { schemas: [schema] }), ["schema_violation"]);
  }
});

test("custom resources are checked against the given CRDs", () => {
  const template = "{apiVersion: example.com/v1, kind: Pet, metadata: {name: rex}, legs: four}";
  const chart = Chart.fromFiles({ "Chart.yaml": CHART_YAML, "templates/t.yaml": template });
  const crd = SchemaSource.yaml(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: example.com
  names: {kind: Pet}
  versions: [{name: v1, served: true, schema: {openAPIV3Schema: {type: object, properties: {legs: {type: integer}}}}}]`);
  assert.deepEqual(codesOf(chart), ["unchecked_kind"]);
  assert.deepEqual(codesOf(chart, { crds: [crd] }), ["wrong_type"]);
});

test("a fault of the request is thrown", () => {
  for (const request of [null, "strict", { revision: 1 }, { ignore: ["no_such_code"] }, { schemas: ["text"] }]) {
    assert.throws(() => Chart.load(HELLO).lint(request), { code: "invalid_request" });
  }
});
