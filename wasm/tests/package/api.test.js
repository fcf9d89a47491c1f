import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Chart, CharthouseError, init, parseObjects, Values, version } from "charthouse";
import { archiveOf, CHART_YAML, CLI, HELLO, scratchFolder } from "../support.js";

assert.throws(() => Chart.load(HELLO), { code: "invalid_request", message: /await init\(\)/ });
await assert.rejects(init({ wasm: join(scratchFolder(), "absent.wasm") }), { code: "io", message: /absent\.wasm/ });
await Promise.all([init(), init()]);

const chartOf = (template, files) => Chart.fromFiles({ "Chart.yaml": CHART_YAML, "templates/t": template, ...files });
const textOf = (template, request) => chartOf(template).renderFiles(request)[0].text;

test("a batch keeps its order, and a failure stands in its request's place", () => {
  const chart = chartOf('a: {{ required "no a" .Values.a }}');
  const [first, failure, last] = chart.renderMany([{ values: { a: 1 } }, {}, { values: { a: 3 } }]);
  assert.deepEqual([first.objects[0].content, last.objects[0].content], [{ a: 1 }, { a: 3 }]);
  assert.ok(failure instanceof CharthouseError);
  assert.equal(failure.code, "chart_refused");
  assert.throws(() => chart.renderMany({}), { code: "invalid_request" });
});

test("a path, an archive and its buffer give what the command does", () => {
  const printed = JSON.parse(execFileSync(CLI, ["template", "web", HELLO, "-n", "demo", "-o", "json"]));
  const archive = archiveOf(HELLO);
  const path = join(scratchFolder(), "hello.tgz");
  writeFileSync(path, archive);
  for (const source of [HELLO, path, archive, new Uint8Array(archive).buffer]) {
    assert.deepEqual(Chart.load(source).render({ name: "web", namespace: "demo" }).toJSON(), printed);
  }
});

test("a chart tells about itself", () => {
  const chart = Chart.load(HELLO);
  assert.equal(chart.metadata.name, "hello");
  assert.equal(chart.defaultValues.replicaCount, 1);
  assert.match(chart.defaultValuesYaml, /^# The text/);
  assert.equal(JSON.parse(chart.schema).type, "object");
  assert.match(chart.readme, /hello/i);
  assert.equal(chartOf("").readme, null);
  assert.equal(version().helmVersion, "4.3.3");
});

test("templates alone make a chart", () => {
  const metadata = { name: "addon", version: "1.0.0" };
  const chart = Chart.fromFiles(new Map([["pod.yaml", Buffer.from("name: {{ .Chart.Name }}")]]), { metadata });
  assert.equal(chart.render().manifest, "---\n# Source: addon/templates/pod.yaml\nname: addon\n");
});

test("later layers win, and a map behaves as a values file", () => {
  const file = join(scratchFolder(), "values.yaml");
  writeFileSync(file, "h: 8");
  const values = [
    { a: 0, big: 12345678, gone: null, absent: undefined },
    Values.yaml("a: 1\nb: 0"),
    Values.set("b=2"),
    Values.setString("c=3"),
    Values.setJson("d=[4]"),
    Values.setLiteral("e=5,6"),
    Values.setFile(`g=${file}`),
    Values.file(file),
  ];
  const chart = chartOf("{{ .Values }}", { "values.yaml": "gone: 1" });
  assert.equal(chart.renderFiles({ values })[0].text, "map[a:1 b:2 big:1.2345678e+07 c:3 d:[4] e:5,6 g:h: 8 h:8]");
  assert.equal(textOf("{{ .Values.a }}", { values: Values.set("a=1") }), "1");
});

test("what JSON cannot hold is refused, not dropped", () => {
  for (const bad of [Number.NaN, new Map([["a", 1]]), () => 1, [undefined], Values.set("a=1")]) {
    assert.throws(() => textOf("", { values: { bad } }), { code: "invalid_request", message: /values\.0\.map\.bad/ });
  }
  const cycle = {};
  cycle.self = cycle;
  assert.throws(() => textOf("", { values: cycle }), { code: "limit_exceeded" });
  for (const request of [null, "web", { kubeversion: "1" }, { seed: -1 }, { values: "a: 1" }]) {
    assert.throws(() => chartOf("").render(request), { code: "invalid_request" });
  }
  assert.throws(() => Chart.load(42), { code: "invalid_request" });
  assert.throws(() => Chart.fromArchive(HELLO), { code: "invalid_request", message: /must be bytes/ });
  assert.throws(() => Chart.fromFiles({ "Chart.yaml": 42 }), { code: "invalid_request" });
});

test("a seed repeats random values, and its absence does not", () => {
  const draw = (request) => textOf("{{ randAlphaNum 20 }}", request);
  assert.equal(draw({ seed: 7 }), draw({ seed: 7n }));
  assert.notEqual(draw({ seed: 2n ** 64n - 1n }), draw({ seed: 2n ** 64n - 2n }));
  assert.notEqual(draw(), draw());
});

test("templates see capabilities, lookup objects, the clock and time zones", () => {
  const lookup = parseObjects("live.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: s}, type: found}");
  const request = { kubeVersion: "1.31.2", apiVersions: ["x/v1"], lookup: lookup.map((object) => object.content) };
  const template = `{{ .Capabilities.KubeVersion }} {{ .Capabilities.APIVersions.Has "x/v1" }} {{ (lookup "v1" "Secret" "" "s").type }}`;
  assert.equal(textOf(template, request), "v1.31.2 true found");
  assert.ok(Math.abs(textOf("{{ now | unixEpoch }}") - Date.now() / 1000) < 60);
  const now = new Date("2024-07-01T12:00:00Z");
  assert.equal(textOf('{{ dateInZone "15:04 MST" now "Europe/Paris" }}', { now }), "14:00 CEST");
  assert.equal(textOf('{{ dateInZone "15:04 MST" now "Nowhere/Land" }}', { now }), "12:00 UTC");
});

test("an error has a code and a place, and the chart goes on working", () => {
  const chart = chartOf('a: 1\nb: {{ required "b is needed" .Values.b }}');
  assert.throws(
    () => chart.render(),
    (error) => {
      assert.ok(error instanceof CharthouseError && error instanceof Error);
      const [{ file, line }] = error.diagnostics;
      assert.deepEqual([error.code, error.retryable, file, line], ["chart_refused", false, "app/templates/t", 2]);
      return true;
    },
  );
  assert.equal(chart.render({ values: { b: 2 } }).objects[0].content.b, 2);
  assert.throws(() => Chart.load(Buffer.from("<html>")), { code: "invalid_archive" });
  assert.throws(() => Chart.load(join(HELLO, "absent")), { code: "io" });
  assert.throws(() => Chart.load(HELLO, { limits: { fileSize: 10 } }), { code: "limit_exceeded" });
});

test("CRDs are parsed on demand, and belong to their own render", () => {
  const chart = chartOf("", { "crds/a.yaml": "kind: A\nmetadata: {name: a}\n---\nkind: B" });
  const [plain, one, two] = [undefined, { n: "1" }, { n: "2" }].map((commonLabels) => chart.render({ commonLabels }));
  const labels = [plain, one, two, chart.render()].map((rendered) => rendered.crds[0].content.metadata.labels?.n);
  assert.deepEqual(labels, [undefined, "1", "2", undefined]);
  assert.equal(plain.crds[1].kind, "B");
  const broken = chartOf("", { "crds/a.yaml": "a: [" }).render();
  assert.throws(() => broken.crds, { code: "invalid_manifest" });
});

test("CRDs follow the subcharts that each render enables", () => {
  const dependencies = ["a", "b"].map((alias) => ({ name: "s", version: "1.0.0", alias, condition: `${alias}.use` }));
  const chart = chartOf("", {
    "Chart.yaml": `${CHART_YAML}dependencies: ${JSON.stringify(dependencies)}`,
    "charts/s/Chart.yaml": "name: s\nversion: 1.0.0",
    "charts/s/crds/c.yaml": "kind: C",
  });
  const users = (values) => chart.render({ values }).crds.map(({ source }) => source.split("/")[2]);
  assert.deepEqual([{ a: { use: false } }, { b: { use: false } }, {}].map(users), [["b"], ["a"], ["a", "b"]]);
});

test("a render's objects share one limit on memory", () => {
  const chart = chartOf(`{{ range int .Values.count }}\n---\na: [${"{a: 1}, ".repeat(100)}]{{ end }}`);
  const render = (count) => chart.render({ values: { count }, limits: { memory: 4 << 20 } });
  assert.equal(render(10).objects.length, 10);
  const many = render(100);
  assert.throws(() => many.objects, { code: "limit_exceeded" });
});

test("a folder's ignored files are not read, and a loop of links ends", () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, "Chart.yaml"), CHART_YAML);
  writeFileSync(join(folder, ".helmignore"), "big/");
  mkdirSync(join(folder, "big"));
  writeFileSync(join(folder, "big/file"), Buffer.alloc(6 << 20));
  assert.equal(Chart.load(folder).metadata.name, "app");
  symlinkSync(folder, join(folder, "again"));
  writeFileSync(join(folder, ".helmignore"), "big");
  assert.throws(() => Chart.load(folder), { code: "invalid_chart", message: /link/ });
});

test("a link stays in the chart or its Git work tree, and out of .git", () => {
  const tree = scratchFolder();
  const folder = join(tree, "app");
  mkdirSync(folder);
  writeFileSync(join(folder, "Chart.yaml"), CHART_YAML);
  writeFileSync(join(tree, "shared.txt"), "shared");
  symlinkSync("../shared.txt", join(folder, "shared"));
  assert.throws(() => Chart.load(folder), { code: "invalid_chart", message: /allowOutsideLinks/ });
  assert.equal(Chart.load(folder, { allowOutsideLinks: true }).metadata.name, "app");
  mkdirSync(join(tree, ".git"));
  assert.equal(Chart.load(folder).metadata.name, "app");
  symlinkSync("../.git", join(folder, "history"));
  assert.throws(() => Chart.load(folder), { code: "invalid_chart", message: /Git's own/ });
});

test("an update of dependencies that was killed counts once its journal is ready", () => {
  const folder = scratchFolder();
  const journal = join(folder, "charts/.charthouse-update");
  mkdirSync(journal, { recursive: true });
  writeFileSync(join(folder, "Chart.yaml"), CHART_YAML);
  writeFileSync(join(folder, "charts/old.tgz"), "no archive");
  writeFileSync(join(journal, "old.tgz.obsolete"), "");
  execFileSync(CLI, ["package", HELLO, "--destination", journal]);
  assert.throws(() => Chart.load(folder), { code: "invalid_archive" });
  writeFileSync(join(journal, "ready"), "");
  assert.match(Chart.load(folder).render().manifest, /app\/charts\/hello\//);
});

test("a Jinja chart gives what the command does", () => {
  const folder = `${HELLO}-jinja`;
  const printed = execFileSync(CLI, ["template", "web", folder], { encoding: "utf8" });
  assert.equal(Chart.load(folder).render({ name: "web" }).manifest, printed);
  assert.match(printed, /kind: Deployment/);
});

test("a character that YAML forbids is found at any offset, and other text comes through whole", () => {
  const chart = chartOf("a: {{ .Values.text }}");
  for (let offset = 0; offset < 140; offset++) {
    const around = (character) => `x${"x".repeat(offset)}${character}${"x".repeat(140 - offset)}`;
    const render = (character) => chart.render({ values: { text: around(character) } });
    for (const forbidden of ["\x1f", "\x7f", "\x80"])
      assert.throws(() => render(forbidden), { code: "invalid_manifest" });
    for (const allowed of ["~", "é"]) assert.ok(render(allowed).manifest.endsWith(`a: ${around(allowed)}\n`));
  }
});
