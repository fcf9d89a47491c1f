import assert from "node:assert/strict";
import { test } from "node:test";
import { Chart, init, Values } from "charthouse";
import { CHART_YAML } from "../support.js";
import { eventually, importSource } from "./driver.js";
import { start } from "./setup.js";

const { withValue } = await importSource("page/form/values-text.ts");

test("the form and the text stay in step, and only what differs is written", async (context) => {
  const preview = await start(context);
  const control = (name) => preview.root.getByLabel(name, { exact: true });
  const reads = (text) => eventually(async () => assert.equal(await preview.text("values-editor"), text));
  await preview.write("values-editor", "# Mine\nreplicaCount: 3 # for the sale\n");
  await preview.tab("Form");
  assert.equal(await control("replicaCount").inputValue(), "3");
  await preview.says(
    "#form-fields",
    /How many web servers run.*Without it, HTTP is served.*The most that the cache holds/s,
  );

  await control("replicaCount").fill("4");
  await control("ingress.enabled").uncheck();
  await control("service.type").selectOption("NodePort");
  await control("image.tag").pressSequentially("1.10");
  await reads(
    '# Mine\nreplicaCount: 4 # for the sale\ningress:\n  enabled: false\nservice:\n  type: NodePort\nimage:\n  tag: "1.10"\n',
  );
  await preview.shows("viewer", /replicas: 4.*nginx:1\.10/s);
  await control("ingress.enabled").check();
  await control("service.type").selectOption("ClusterIP");
  await preview.press("Reset image.tag");
  await reads("# Mine\nreplicaCount: 4 # for the sale\n");

  await control("service.port").fill("70000");
  await preview.says(".row:has([aria-invalid=true])", /^port.*65535/s);
  await preview.write("values-editor", "persistence: {enabled: no}\ntitle: [a]");
  assert.deepEqual(
    [await control("persistence.enabled").isChecked(), await control("title").inputValue()],
    [false, "- a"],
  );
  await preview.write("values-editor", "title: [");
  await preview.says("#form-fault", /waits until/);

  await preview.write("values-editor", "");
  await preview.$("#form-search").fill("most cache");
  assert.deepEqual(await preview.$("#form-fields .key").allInnerTexts(), ["cache.maxMemory"]);
  await preview.press("cache.maxMemory");
  await preview.says("#uses", /1 line of 1 object/);
});

test("an edit by the form keeps every comment, and the rest as it was typed", () => {
  const cases = [
    ["", "a.b", 1, "a:\n  b: 1\n"],
    ["# only\n", "a", 1, "# only\n\na: 1\n"],
    ["a: # empty\n", "a.b", 1, "a:\n  # empty\n  b: 1\n"],
    ["{}", "a", ["x"], "a:\n  - x\n"],
    ["v: 1.10\nw: 0755\nx: yes\ny:\nz: ~\n", "a", 1, "v: 1.10\nw: 0755\nx: yes\ny:\nz: ~\na: 1\n"],
    ["a:\n    b: 1\n\nd: 1\n", "a.c", 2, "a:\n    b: 1\n    c: 2\n\nd: 1\n"],
    ["l:\n- x\n", "a", 1, "l:\n- x\na: 1\n"],
    ["a: {b: 1}\n", "a.c", "x, y", 'a: {b: 1, c: "x, y"}\n'],
    ["a: 1\na: 2\n", "a", 3, "a: 1\na: 3\n"],
    ["a: &x {b: 1}\nc: *x\n", "c.b", 2, "a: &x {b: 1}\nc:\n  <<: *x\n  b: 2\n"],
    ["a: &x {b: 1}\nc: *x\n", "c.b", "default", "a: &x {b: 1}\nc:\n  <<: *x\n  b: default\n"],
    ["# 1\na:\n  # 2\n  b: 1 # 3\nc: 1\n", "a.b", "default", "# 1\n# 2\n# 3\nc: 1\n"],
    ["# 1\na:\n  b: 1 # 2\n", "a.b", "default", "# 1\n# 2\n"],
    ["a:\n  b: 1\n  # 1\n  c: 1\n", "a.c", "default", "a:\n  b: 1\n  # 1\n"],
    ["a: 1\na: 2\n", "a", "default", "a: 1\na: default\n"],
  ];
  const results = cases.map(([text, path, value]) => withValue(text, path.split("."), value, "default"));
  assert.deepEqual(
    results,
    cases.map((one) => one[3]),
  );
});

test("the engine reads back what the form writes", async () => {
  await init();
  const chart = Chart.fromFiles({ "Chart.yaml": CHART_YAML, "templates/t.yaml": "{{ toJson .Values }}" });
  const texts = [
    "",
    " ",
    "no",
    "y",
    "On",
    "null",
    "~",
    "1e3",
    "0o7",
    "0x1F",
    "1_000",
    "010",
    "1:30",
    "2025-01-01",
    ".inf",
  ];
  const values = [
    ...texts,
    "a: b",
    "# c",
    "- d",
    "*e",
    "{{ f }}",
    "'",
    '"',
    "g\nh",
    " i\n",
    "j\n\n",
    "é\t😀",
    1.5,
    -1,
    1e21,
    true,
    null,
    [],
    {},
    [{ k: "on" }],
  ];
  for (const start of ["", "a: {z: 1} # c\nb: 1\n"]) {
    for (const value of values) {
      const text = withValue(start, ["a", "on"], value, undefined);
      const [rendered] = chart.renderFiles({ values: Values.yaml(text) });
      assert.deepEqual(JSON.parse(rendered.text).a.on ?? null, value, text);
    }
  }
});
