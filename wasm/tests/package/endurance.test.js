import assert from "node:assert/strict";
import { test } from "node:test";
import * as charthouse from "charthouse";
import { archiveOf, CHART_YAML, HELLO } from "../support.js";
import { EXPECTED, nest } from "./nesting.js";

const { Chart, init } = charthouse;

const instantiate = WebAssembly.instantiate;
let memory;
WebAssembly.instantiate = async (...parts) => {
  const instance = await instantiate(...parts);
  memory = instance.exports.memory;
  return instance;
};
await init();

test("memory is flat in a synchronous loop of loads, renders and failures", () => {
  const archive = archiveOf(HELLO);
  const kept = Chart.fromArchive(archive);
  const first = kept.render();
  const rounds = (count) => {
    for (let round = 0; round < count; round++) {
      const chart = round % 10 === 0 ? Chart.load(archive) : kept;
      assert.equal(chart.render({ values: { replicaCount: round } }).objects[2].content.spec.replicas, round);
      assert.throws(() => chart.render({ values: { replicaCount: "three" } }), { code: "schema_violation" });
      assert.throws(() => chart.render({ limits: { work: 300 } }), { code: "limit_exceeded" });
    }
    return memory.buffer.byteLength;
  };
  const warm = rounds(1000);
  const growth = rounds(10000) - warm;
  // The heap settles in a few steps of 128 KiB, whose number varies with the build.
  assert.ok(growth <= 1 << 20, `grew by ${growth} bytes`);
  assert.deepEqual(first.toJSON(), kept.render().toJSON());
});

test("a chart that was dropped loads again, whatever became of the caller's bytes", () => {
  const archive = archiveOf(HELLO);
  const chart = Chart.load(archive);
  archive.fill(0);
  for (let count = 0; count < 20; count++) Chart.fromFiles({ "Chart.yaml": CHART_YAML });
  assert.equal(chart.render().objects.length, 3);
});

test("deep nesting works, and errs cleanly past the limits", () => {
  assert.deepEqual(nest(charthouse), EXPECTED);
});

test("after the instance breaks, earlier charts and renders go on working", () => {
  const chart = Chart.load(HELLO);
  const before = chart.render();
  const random = Chart.fromFiles({ "Chart.yaml": CHART_YAML, "templates/t": "a: {{ randAlpha 3 }}" });
  const { getRandomValues } = crypto;
  crypto.getRandomValues = () => assert.fail("no entropy");
  assert.throws(() => random.render(), { name: "CharthouseError", code: "internal", message: /no entropy/ });
  crypto.getRandomValues = getRandomValues;
  assert.deepEqual(before.objects, chart.render().objects);
  assert.equal(random.render().objects[0].content.a.length, 3);
});

test("Jinja is linked again after the instance breaks", () => {
  const chart = Chart.fromFiles({
    "Chart.yaml": `${CHART_YAML}annotations: {charthouse/jinja: "true"}`,
    "templates/t.j2": "a: {{ randAlpha(3) }}",
  });
  assert.match(chart.render().manifest, /a: \w{3}/);
  const { getRandomValues } = crypto;
  crypto.getRandomValues = () => assert.fail("no entropy");
  assert.throws(() => chart.render(), { code: "internal" });
  crypto.getRandomValues = getRandomValues;
  assert.match(chart.render().manifest, /a: \w{3}/);
});
