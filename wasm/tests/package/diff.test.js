import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { Chart, diffManifests, init, Values } from "charthouse";
import { CHART_YAML, CLI, HELLO } from "../support.js";

await init();

const secretOf = (data) =>
  Chart.fromFiles({ "Chart.yaml": CHART_YAML, "templates/t": `kind: Secret\ndata: {r: "{{ uuidv4 }}", ${data} }` });

test("a chart with other values gives the command's diff", () => {
  const args = ["diff", "local", HELLO, "-n", "demo", "--set", "replicaCount=2", "--new-set", "replicaCount=3"];
  const printed = JSON.parse(execFileSync(CLI, [...args, "-o", "json"]));
  const chart = Chart.load(HELLO);
  const render = { namespace: "demo", values: { replicaCount: 2 } };
  assert.deepEqual(chart.diff(chart, { render, newValues: Values.set("replicaCount=3") }), printed);
  assert.equal(printed.changes[0].fields[0].old, 2);
});

test("each side may have a Helm of its own", () => {
  const chart = Chart.fromFiles({
    "Chart.yaml": CHART_YAML,
    "values.yaml": "unset: null",
    "templates/t": "kind: Note\ncount: {{ len .Values }}",
  });
  const [field] = chart.diff(chart, { render: { helmVersion: 3 }, newHelmVersion: 4 }).changes[0].fields;
  assert.deepEqual([field.path, field.old, field.new], ["count", 1, 0]);
  assert.throws(() => chart.render({ helmVersion: 2 }), { code: "invalid_request" });
});

test("two charts differ by their real changes, and Secret data is masked unless asked for", () => {
  const fieldsOf = (request) => secretOf("a: one").diff(secretOf("a: two"), request).changes[0].fields;
  assert.deepEqual(
    fieldsOf().map((field) => [field.path, field.new]),
    [["data.a", "(hidden, new)"]],
  );
  assert.equal(fieldsOf({ options: { showSecrets: true } })[0].new, "two");
  assert.throws(() => secretOf("").diff({}), { code: "invalid_request" });
});

test("manifests are compared as text", () => {
  const diff = diffManifests("{kind: A, x: 1}", "{kind: A, x: 2}", { options: { context: 0 } });
  assert.match(diff.unified, /@@\n-x: 1\n\+x: 2\n$/);
  assert.throws(() => diffManifests("a: b: c", ""), { code: "invalid_manifest", message: /old manifest:1/ });
});

test("a diff says whether it has changes", () => {
  assert.equal(diffManifests("{kind: A, x: 1}", "{kind: A, x: 2}").hasChanges, true);
  assert.equal(secretOf("a: one").diff(secretOf("a: one"), { newValues: Values.map({ unread: 1 }) }).hasChanges, false);
});
