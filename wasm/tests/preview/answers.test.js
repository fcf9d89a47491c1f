import assert from "node:assert/strict";
import { test } from "node:test";
import { chartFolder, eventually } from "./driver.js";
import { start } from "./setup.js";

const object = (kind, name, rest = "") => `---\napiVersion: v1\nkind: ${kind}\nmetadata: {name: ${name}}\n${rest}\n`;

test("a tap traces the line under the finger", async (context) => {
  const preview = await start(context, { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true });
  for (const [text, line] of [
    ["kind: Deployment", 2],
    ["replicas: 2", 6],
  ]) {
    await preview.$("#viewer .cm-line", { hasText: text }).tap({ position: { x: 40, y: 8 } });
    await preview.says("#origin", new RegExp(`Written by\\s+templates/deployment\\.yaml:${line}\\b`));
  }
});

test("the first click on a line that a search scrolled to traces it, even if the line is redrawn", async (context) => {
  const preview = await start(context);
  const lines = Array.from({ length: 600 }, (_, index) => `key${index}: "word${index}x"`);
  await preview.openChart({ "templates/t.yaml": `kind: Long\n${lines.join("\n")}` });
  for (const index of [500, 90, 320]) {
    await preview.$("#search").fill(`word${index}x`);
    const found = preview.$("#viewer .found", { hasText: `word${index}x` });
    await found.hover();
    await preview.page.mouse.down();
    await preview.$("#search").evaluate((search, key) => {
      search.value = key;
      search.dispatchEvent(new Event("input"));
    }, `key${index}:`);
    await preview.page.mouse.up();
    await preview.says("#origin", new RegExp(`templates/t\\.yaml:${index + 2}\\b`));
  }
});

test("a line of a printed map, or of an empty value, leads to its own key", async (context) => {
  const preview = await start(context);
  await preview.openChart({
    "values.yaml": 'context:\n  runAsUser: 1\n  fsGroup: 2\nclass: ""',
    "templates/t.yaml": "class: {{ .Values.class }}\ncontext: {{- toYaml .Values.context | nindent 2 }}",
  });
  await preview.write("values-editor", "context:\n  runAsUser: 3");
  const origins = {
    fsGroup: /context\.fsGroup values\.yaml:3$/,
    runAsUser: /context\.runAsUser my-values\.yaml:2$/,
    class: /class values\.yaml:4$/,
  };
  for (const [key, origin] of Object.entries(origins)) {
    await preview.$("#viewer .cm-line", { hasText: key }).click();
    await preview.says("#origin", origin);
  }
});

test("an object stays open while others come and go, or it is renamed, and only the last edit is marked", async (context) => {
  const preview = await start(context);
  const template = `{{ range .Values.names }}\n${object("ConfigMap", "{{ . }}", "data: {a: '{{ $.Values.a }}'}")}{{ end }}`;
  await preview.openChart({
    "values.yaml": "names: [a, b, c]",
    "templates/t.yaml": template.replace("{{ . }}", "'{{ . }}'"),
  });
  const marks = async () => [
    await preview.$("#object-list .changed").count(),
    await preview.$("#viewer .changed").count(),
  ];
  await preview.select("ConfigMap", "b");
  await preview.write("values-editor", "a: 1");
  assert.deepEqual(await marks(), [3, 1]);
  await preview.write("values-editor", "a: 1\nnames: [b, c]");
  assert.deepEqual([await preview.$("#viewer-name").innerText(), await marks()], ["b", [0, 0]]);
  await preview.write("values-editor", "a: 1\nnames: [c, renamed]");
  assert.deepEqual([await preview.$("#viewer-name").innerText(), await marks()], ["renamed", [1, 1]]);
});

test("the diff marks the changed words of a long line, names namespaces, and hides secrets at once", async (context) => {
  const preview = await start(context);
  const long = `data: {json: '{{ repeat 3000 "same, " }}{{ .Values.zone }}{{ repeat 3000 ", same" }}'}`;
  await preview.openChart({
    "values.yaml": "zone: utc",
    "templates/t.yaml": ["one", "two"]
      .map((namespace) => object("ConfigMap", `a, namespace: ${namespace}`, long))
      .join(""),
    "templates/s.yaml": object("Secret", "s", "stringData: {a: 'hunter2 {{ .Values.zone }}'}"),
  });
  assert.deepEqual(await preview.$("#object-list small").allInnerTexts(), ["in one", "in two"]);
  await preview.write("values-editor", "zone: tokyo");
  await preview.tab("Diff");
  await preview.says("#changes", /ConfigMap\s*a\s*in one.*ConfigMap\s*a\s*in two/s);
  const first = preview.$("#changes details", { hasText: "in one" });
  assert.deepEqual(await first.locator("mark").allInnerTexts(), ["utc", "tokyo"]);
  assert.ok(await first.locator("pre").evaluate((pre) => pre.scrollWidth <= pre.clientWidth && pre.clientHeight < 300));
  await preview.write("values-editor", `zone: ${"x".repeat(1000)}`);
  await first.locator("mark .fold").click();
  await preview.says("#changes", /x{1000}/);

  await preview.press("Reveal secrets");
  await preview.says("#changes", /hunter2/);
  await preview.tab("Objects");
  await preview.select("Secret", "s");
  await preview.press("Hide secrets");
  assert.doesNotMatch(await preview.$("#changes").textContent(), /hunter2/);
  await preview.tab("Diff");
  await preview.says("#changes", /Secret/);
  assert.doesNotMatch(await preview.$("#changes").textContent(), /hunter2/);
});

test("a stale output is neither traced nor pinned", async (context) => {
  const preview = await start(context);
  await preview.$("#viewer .cm-line", { hasText: "replicas" }).click();
  await preview.says("#origin", /deployment\.yaml:6/);
  await preview.write("file-editor", "\n\n{{ broken");
  await preview.says("#origin", /^Click a line/);
  await preview.$("#viewer .cm-line", { hasText: "replicas" }).click();
  await preview.says("#notice", /^Cannot trace the line: the input does not render/);
  await preview.tab("Diff");
  await preview.$("#baseline").selectOption("pinned");
  await preview.press("Pin current state");
  await preview.says("#notice", /^Cannot pin this state/);
  await preview.says("#changes", /Nothing is pinned/);
});

test("no line of the picture crosses a box, each name shows whole, and a backend may be in another namespace", async (context) => {
  const preview = await start(context);
  const prefix = "demo-a-chart-with-a-very-long-name-indeed-that-goes-on";
  const names = ["core", "portal", "jobs", "registry"].map((name) => `${prefix}-${name}`);
  const workload = (name, index) => {
    const volumes = names.slice(index).map((secretName) => ({ secret: { secretName } }));
    const template = { metadata: { labels: { name } }, spec: { containers: [{}], volumes } };
    const service = index < 3 ? object("Service", name, `spec: {selector: {name: ${name}}}`) : "";
    return service + object("Deployment", name, `spec: ${JSON.stringify({ template })}`);
  };
  const paths = names.slice(0, 2).map((name) => ({ backend: { service: { name } } }));
  const ingress = { tls: [{ secretName: "tls" }, { secretName: names[3] }], rules: [{ http: { paths } }] };
  const route = `spec: {rules: [{backendRefs: [{name: ${names[0]}, namespace: other}]}]}`;
  await preview.openChart({
    "templates/t.yaml": [
      object("Ingress", "in", `spec: ${JSON.stringify(ingress)}`),
      object("HTTPRoute", "r", route),
      ...names.map(workload),
    ].join(""),
  });
  await preview.tab("Relations");
  await preview.root
    .getByRole("button", { name: `HTTPRoute r, which leads to Service ${names[0]} in other` })
    .waitFor();
  const faults = await preview.$(".picture").evaluate((picture) => {
    const nodes = [...picture.querySelectorAll(".node")];
    const points = [...picture.querySelectorAll("path")].flatMap((path) =>
      Array.from({ length: 400 }, (_, step) => {
        const { x, y } = path.getPointAtLength((path.getTotalLength() * step) / 400);
        return new DOMPoint(x, y).matrixTransform(path.getScreenCTM());
      }),
    );
    const isCrossed = ({ left, right, top, bottom }) =>
      points.some(({ x, y }) => x > left + 2 && x < right - 2 && y > top && y < bottom);
    const isCut = (node) =>
      node.lastChild.getBoundingClientRect().bottom > node.getBoundingClientRect().bottom ||
      node.firstChild.clientHeight < 14;
    return [
      points.length / 400,
      ...nodes.filter((node) => isCrossed(node.getBoundingClientRect()) || isCut(node)).map((node) => node.title),
    ];
  });
  assert.deepEqual(faults, [18]);
});

test("a value leads to the lines that it feeds", async (context) => {
  const preview = await start(context);
  const fed = (...lines) =>
    eventually(async () => assert.deepEqual(await preview.$("#uses .place").allInnerTexts(), lines));
  await preview.$("#defaults .cm-line", { hasText: "replicaCount" }).click();
  await fed("replicas: 2");
  await preview.write("values-editor", "resources:\n  requests:\n    cpu: 1m\nadmin:\n  password: hunter2");
  await preview.$("#values-editor .cm-line", { hasText: "hunter2" }).click();
  await fed("ADMIN_PASSWORD: ••••••••");
  await preview.$("#values-editor .cm-line", { hasText: "cpu" }).click();
  await fed("cpu: 1m");
  await preview.page.keyboard.press("ArrowUp");
  await preview.page.keyboard.press("Alt+Enter");
  await fed("requests:", "cpu: 1m", "memory: 64Mi");
  await preview.select("Release", "Notes");
  await preview.press("memory: 64Mi");
  await preview.says("#viewer .marked", /memory: 64Mi/);
});

test("a value that only a condition reads leads to the lines that it switches", async (context) => {
  const preview = await start(context);
  await preview.openChart({
    "values.yaml": "tls: true\nmode: cluster\nmetrics: false\nidle: 1",
    "templates/a.yaml": object(
      "ConfigMap",
      "a",
      'data:\n  a: b\n{{- if .Values.tls }}\n  port: "443"\n{{- end }}\n' +
        '{{- if eq .Values.mode "cluster" }}\n  peers: all\n{{- end }}',
    ),
    "templates/b.yaml": `{{ if .Values.metrics }}\n${object("Service", "metrics", "")}\n{{ end }}`,
  });
  const tells = async (key, pattern) => {
    await preview.$("#defaults .cm-line", { hasText: key }).click();
    await preview.says("#uses", pattern);
  };
  await tells("idle", /No line is made from it/);
  await tells("metrics", /With true, lines would be added to Service metrics\.$/);
  await tells("mode", /With null, 1 line of 1 object would go or change\.\s+ConfigMap a\s+peers: all$/);
  await tells("tls", /With false, 1 line of 1 object would go or change\.\s+ConfigMap a\s+port: "443"$/);
  await preview.press('port: "443"');
  await preview.says("#viewer .marked", /port: "443"/);
});

test("a subchart's template is shaded under the values that its parent gives it", async (context) => {
  const preview = await start(context);
  await preview.openChart({
    "values.yaml": "db: {tls: true, backup: false}",
    "charts/folder/Chart.yaml": "{apiVersion: v2, name: db, version: 1.0.0}",
    "charts/folder/templates/a.yaml": object(
      "ConfigMap",
      "a",
      "data:\n{{- if .Values.tls }}\n  tls: x\n{{- end }}\n{{- if .Values.backup }}\n  backup: x\n{{- end }}",
    ),
  });
  await preview.openFile("charts/folder/templates/a.yaml");
  await preview.says("#file-editor .unrun", /^\s*backup: x$/);
  await preview.press("Find values that reach them");
  await preview.says("#unrun [role=group]", /db:\s+backup: true\s+Apply$/);
  await preview.press("Apply");
  await preview.shows("viewer", /backup: x/);
});

test("a template shades the lines that did not run, and offers values that reach them", async (context) => {
  const preview = await start(context);
  await preview.write("values-editor", "# Mine\nreplicaCount: 3\n");
  await preview.openFile("templates/deployment.yaml");
  await preview.says("#unrun", /^1 shaded line did not run/);
  await preview.$("#file-editor .cm-scroller").evaluate((scroller) => scroller.scrollTo(0, 9999));
  await preview.says("#file-editor .unrun", /emptyDir/);
  await preview.press("Find values that reach them");
  await preview.says("#unrun [role=group]", /^line 37\s+persistence:\s+enabled: false\s+Apply$/);
  await preview.press("Apply");
  await preview.says("#unrun", /^2 shaded lines did not run/);
  await preview.tab("Values");
  await preview.shows("values-editor", /^# Mine\nreplicaCount: 3\npersistence:\n {2}enabled: false\n$/);
});

test("the diff with a second version reports on the values", async (context) => {
  const preview = await start(context);
  const version = (key, tag) => ({
    "values.yaml": `${key}: 1\ntag: ${tag}`,
    "templates/t.yaml": object("ConfigMap", "a", `data: {a: "{{ .Values.${key} }}", b: "{{ .Values.tag }}"}`),
  });
  await preview.openChart(version("replicaCount", "two"));
  await preview.write("values-editor", "replicas: 3");
  await preview.tab("Diff");
  await preview.$("#baseline").selectOption("version");
  await preview.pick(() => preview.press("Open folder…"), chartFolder(version("replicas", "one")));
  await preview.says(
    "#changes",
    /no longer read\s+replicas; it may now be replicaCount.*changed\s.*tag from "one" to "two"/s,
  );
});
