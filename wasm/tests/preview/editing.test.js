import assert from "node:assert/strict";
import { test } from "node:test";
import { archiveOf } from "../support.js";
import { chartFolder, eventually } from "./driver.js";
import { start } from "./setup.js";

test("the first screen is a working example, which follows the values", async (context) => {
  const preview = await start(context);
  assert.match(await preview.text("viewer"), /kind: Deployment.*replicas: 2/s);
  assert.deepEqual(await preview.listed(), [
    "Release/Whole manifest",
    "Release/Notes",
    "ConfigMap/demo-shop",
    "Deployment/demo-shop",
    "Ingress/demo-shop",
    "PersistentVolumeClaim/demo-shop",
    "Secret/demo-shop",
    "Service/demo-cache",
    "Service/demo-shop",
    "StatefulSet/demo-cache",
    "Hooks/demo-shop-check",
  ]);
  await preview.says("#problem-counts", /^No problems$/);
  await preview.shows("defaults", /# How many web servers run/);
  await preview.tab("README");
  await preview.says("#readme table", /admin\.password/);

  await preview.write("values-editor", "replicaCount: 5");
  assert.deepEqual(await preview.$("#viewer .changed").allTextContents(), ["  replicas: 5"]);
  assert.equal(await preview.$("#object-list .changed").count(), 1);

  await context.test("search looks in names and text", async () => {
    await preview.$("#search").fill("VALKEY/");
    assert.deepEqual(await preview.listed(), ["StatefulSet/demo-cache"]);
    await preview.says("#viewer .found", /^valkey\/$/);
    await preview.$("#search").fill("(nothing");
    await preview.says("#object-list", /Nothing matches/);
    await preview.$("#search").fill("");
    await preview.select("Release", "Notes");
    await preview.shows("viewer", /opens at http:\/\/shop\.example\.com/);
  });

  await context.test("Secret data is masked until revealed, and a password holds still", async () => {
    await preview.select("Secret", "demo-shop");
    await preview.shows("viewer", /ADMIN_PASSWORD: •+$/m);
    await preview.press("Reveal secrets");
    const [, password] = /ADMIN_PASSWORD: "(\w{20})"/.exec(await preview.text("viewer"));
    await preview.write("values-editor", "admin: {user: root}");
    await preview.shows("viewer", new RegExp(`"root"\n.*${password}`));
    await preview.press("Hide secrets");
    await preview.$("#search").fill(password);
    assert.deepEqual(await preview.listed(), []);
    await preview.$("#search").fill("");
  });

  await context.test("keys and choices complete from the defaults, the schema and subcharts", async () => {
    const complete = async (before, typed, wanted, after) => {
      await preview.write("values-editor", before);
      await preview.page.keyboard.type(typed);
      await preview.says("#values-editor [role=option][aria-selected=true]", wanted);
      // The list takes no click or key in its first moments.
      await eventually(async () => {
        await preview
          .$("#values-editor [role=option][aria-selected=true]")
          .dispatchEvent("mousedown", {}, { timeout: 1000 });
      });
      assert.equal(await preview.text("values-editor"), after);
    };
    await complete("", "repl", /^replicaCount2$/, "replicaCount: ");
    await complete("title: x\n", "ingr", /^ingress/, "title: x\ningress:\n  ");
    await complete(
      "ingress:\n  host: a\n  # c\n  ",
      "tls",
      /^tlsSecretstring$/,
      "ingress:\n  host: a\n  # c\n  tlsSecret: ",
    );
    await complete("service:\n  type: ", "No", /^NodePort$/, "service:\n  type: NodePort");
    await preview.write("values-editor", "cache:\n  ");
    await preview.page.keyboard.type("max");
    await preview.says("#values-editor .cm-completionInfo", /^The most that the cache holds\.$/);
  });
});

test("a broken input keeps the last output as stale, and its problem leads to the place", async (context) => {
  const preview = await start(context);
  await preview.write("values-editor", "replicaCount: 4");
  await preview.write("values-editor", "replicaCount: 5\nservice:\n  port: http");
  assert.ok(await preview.$("#stale").isVisible());
  assert.match(await preview.text("viewer"), /replicas: 4/);
  await preview.says("#values-editor .cm-lintRange-error", /http/);
  await preview.tab("Release");
  await preview.$("#problem-list .message").first().click();
  await preview.says("#values-editor .cm-focused .marked", /port: http/);

  await preview.write("values-editor", "replicaCont: 6");
  assert.ok(await preview.$("#stale").isHidden());
  await preview.says("#problem-list", /warning.*did you mean replicaCount.*my-values\.yaml:1/s);

  await preview.write("values-editor", "");
  await preview.openFile("templates/service.yaml");
  await preview.shows("file-editor", /kind: Service/);
  await preview.write("file-editor", "apiVersion: v1\nkind: Service\nmetadata: {{ nosuch }}");
  await preview.says("#problem-counts", /^1 error$/);
  await preview.openFile("Chart.yaml");
  await preview.press("templates/service.yaml:3");
  await preview.says("#file-editor .marked .cm-lintRange-error", /nosuch/);
  await preview.write("file-editor", "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: mine}\nsecret: []");
  assert.ok((await preview.listed()).includes("ServiceAccount/mine"));
  await preview.says("#problem-list", /secret.*templates\/service\.yaml:4/s);
  await preview.press("Revert");
  await preview.says("#problem-counts", /^No problems$/);
});

test("the release's settings reach the templates", async (context) => {
  const preview = await start(context);
  await preview.openChart({
    "templates/t.yaml": `seen: {{ .Release.Name }} {{ .Release.Namespace }} {{ .Capabilities.KubeVersion }} {{ .Capabilities.APIVersions.Has "b/v1" }} {{ (lookup "v1" "Secret" "" "s").type }}
hour: {{ dateInZone "15 MST" 0 "Asia/Tokyo" }}`,
    "crds/two.yaml":
      "kind: CustomResourceDefinition\nmetadata: {name: as}\n---\nkind: CustomResourceDefinition\nmetadata: {name: bs}",
  });
  assert.deepEqual((await preview.listed()).slice(-2), ["CRDs/as", "CRDs/bs"]);
  await preview.tab("Release");
  const fields = {
    "Release name": "web",
    Namespace: "prod",
    "Kubernetes version": "1.31.2",
    "API versions": "a/v1, b/v1",
  };
  for (const [label, text] of Object.entries(fields)) await preview.root.getByLabel(label).fill(text);
  await preview.write("lookup-editor", "{apiVersion: v1, kind: Secret, metadata: {name: s}, type: found}");
  await preview.shows("viewer", /seen: web prod v1\.31\.2 true found\nhour: 09 JST/);
  await preview.$("#viewer .cm-line").getByText("JST").click();
  await preview.says("#origin", /templates\/t\.yaml:2/);

  await preview.tab("Release");
  await preview.write("lookup-editor", "kind: Secret\na: b: c");
  await preview.says("#problem-list", /lookup\.yaml:2/);
  await preview.write("lookup-editor", "");
  await preview.root.getByLabel("Release name").fill("Not A Name");
  await preview.says("#problem-list", /release name/);
});

test("a rendered line leads to its template and its values", async (context) => {
  const preview = await start(context);
  await preview.write("values-editor", "\nimage:\n  tag: edge");
  await preview.$("#viewer .cm-line", { hasText: "nginx:edge" }).getByText("nginx:edge").click();
  await preview.says("#file-editor .marked", /image: {{ include "shop.image"/);
  await preview.says("#origin", /image\.repository values\.yaml:5\s+image\.tag my-values\.yaml:3/);
  await preview.press("values.yaml:5");
  await preview.says("#defaults .cm-focused .marked", /repository: nginx/);
  await preview.press("my-values.yaml:3");
  await preview.says("#values-editor .cm-focused .marked", /tag: edge/);

  await context.test("through a helper, in a packed subchart with an alias, which can be edited", async () => {
    const subchart = chartFolder({
      "Chart.yaml": "{apiVersion: v2, name: db, version: 1.0.0}",
      "values.yaml": "size: 3",
      "templates/_h.tpl": '{{ define "h" -}}\nsize: {{ .Values.size }}{{ end }}',
      [`templates/${"long/".repeat(25)}t.yaml`]: 'kind: Db\n{{ include "h" . }}',
    });
    await preview.openChart({
      "Chart.yaml":
        "{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: db, version: 1.0.0, alias: main}]}",
      "charts/db-1.0.0.tgz": archiveOf(subchart),
    });
    await preview.$("#viewer .cm-line").getByText("size").click();
    await preview.says("#origin", /_h\.tpl:2\s+Called from\s+\S+long\/t\.yaml:2\s+Values read\s+main\.size/);
    await preview.says("#file-editor .marked", /^size: /);
    assert.equal(await preview.$("#file-picker").innerText(), "charts/db-1.0.0.tgz/templates/_h.tpl");
    await preview.write("file-editor", '{{ define "h" }}twice: {{ mul 2 .Values.size }}{{ end }}');
    await preview.shows("viewer", /twice: 6/);
  });
});

test("it works by keyboard alone", async (context) => {
  const preview = await start(context);
  const { keyboard } = preview.page;
  const focused = () => preview.page.evaluate(() => document.activeElement.id || document.activeElement.textContent);
  const press = async (...keys) => {
    for (const key of keys) {
      await keyboard.press(key);
      // An editor moves by lines only once it has measured its new text.
      await preview.page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
    }
  };
  const stops = [];
  while (stops.at(-1) !== "viewer" && stops.length < 20) stops.push(await press("Tab").then(focused));
  const inputs = ["values-tab", "values-editor", "defaults-tab", "defaults"];
  assert.deepEqual(stops, ["Open", "Export", ...inputs, "objects-tab", "search", "demo-shop", "viewer"]);

  await press("Shift+Tab", "ArrowDown", "Tab", "ArrowDown", "ArrowDown", "ArrowDown", "Enter");
  await preview.says("#file-editor .marked", /kind: Ingress/);
  await press("Tab", "Enter");
  await eventually(async () => assert.equal(await focused(), "file-editor"));
  await press("Tab", "End");
  await preview.says("#graph", /Workloads/);
});
