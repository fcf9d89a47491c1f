import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Chart, init } from "charthouse";
import { CHART_YAML, CLI, ROOT, scratchFolder } from "../support.js";

await init();

const withoutTimes = (text) => JSON.parse(text, (key, value) => (key === "seconds" ? 0 : value));

test("a folder's suites give what the command does, with its snapshots and post-renderers", () => {
  const [ours, theirs] = [scratchFolder(), scratchFolder()];
  for (const folder of [ours, theirs]) cpSync(join(ROOT, "tests/suites/charts/world"), folder, { recursive: true });
  const report = join(scratchFolder(), "report.json");
  spawnSync(CLI, ["unittest", theirs, "--chart-tests-path", "generator", "--coverage", "-t", "JSON", "-o", report]);
  const request = { chartTestsPath: "generator", runPostRenderers: true, coverage: true };
  const results = [JSON.stringify(Chart.load(ours).unitTest(request)), readFileSync(report, "utf8")].map(withoutTimes);
  const [result, [{ result: printed }]] = results;
  // Node words a program's failure in its own way.
  for (const { suites } of [result, printed]) {
    for (const test of suites.find(({ name }) => name === "postRenderer").tests) test.reason = null;
  }
  assert.deepEqual(result, printed);
  assert.equal(Object.keys(result.snapshots).length, 2);
  for (const [path, text] of Object.entries(result.snapshots))
    assert.equal(readFileSync(join(ours, path), "utf8"), text);
});

test("suites in memory, on a Jinja chart, with every report", () => {
  const chart = Chart.fromFiles({
    "Chart.yaml": `${CHART_YAML}annotations: {charthouse/jinja: "true"}\n`,
    "values.yaml": "big: false\n",
    "templates/a.yaml.j2": "kind: {% if values.big %}Big{% else %}Small{% endif %}\n",
  });
  const files = { "tests/a_test.yaml": "tests: [{it: is big, asserts: [isKind: {of: Big}]}]" };
  const reports = ["junit", "nunit", "xunit", "sonar", "lcov", "cobertura", "html"];
  const result = chart.unitTest({ files, reports, suggestValues: true });
  assert.equal(result.suites[0].tests[0].failures[0].actual, "Small\n");
  assert.deepEqual(result.coverage.branches, { reached: 1, total: 2 });
  assert.equal(result.coverage.files[0].branches[0].reachedWith.values, "big: true\n");
  for (const text of result.reports) assert.match(text, /is big|a\.yaml\.j2/);
  assert.equal(chart.unitTest({ files, values: { big: true } }).passed, true);
  assert.throws(() => chart.unitTest({ minLineCoverage: 101 }), { code: "invalid_request" });
});

test("the module of a plain render has none of the runner's texts", () => {
  const [core, runner] = ["charthouse", "unittest"].map((name) =>
    readFileSync(join(ROOT, `wasm/package/dist/${name}.wasm`)),
  );
  for (const word of ["matchSnapshot", "documentSelector", "cobertura", "testsuite"]) {
    assert.deepEqual([word, core.includes(word), runner.includes(word)], [word, false, true]);
  }
});
