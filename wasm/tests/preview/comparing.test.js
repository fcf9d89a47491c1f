import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Chart, init } from "charthouse";
import { archiveOf, HELLO, scratchFolder } from "../support.js";
import { eventually, SHOP } from "./driver.js";
import { start } from "./setup.js";

test("the diff is against the defaults, a pinned state or a second version, and a reload keeps it all", async (context) => {
  const preview = await start(context);
  const changed = (...lines) =>
    eventually(async () =>
      assert.deepEqual(await preview.$("#changes code :is(.added, .removed)").allTextContents(), lines),
    );
  await preview.tab("Diff");
  await preview.says("#changes", /No differences/);
  await preview.write("values-editor", "replicaCount: 3");
  await changed("-  replicas: 2", "+  replicas: 3");

  await preview.write("values-editor", "admin: {password: hunter2}\nimage: {tag: x}\ningress: {enabled: false}");
  await preview.says("#changes", /modified\s*Deployment\s*demo-shop\s*restarts pods.*removed\s*Ingress/s);
  assert.doesNotMatch(await preview.$("#changes").innerText(), /hunter2/);
  await preview.press("Reveal secrets");
  await preview.says("#changes", /hunter2/);

  await preview.write("values-editor", "replicaCount: 3");
  await preview.$("#baseline").selectOption("pinned");
  await preview.press("Pin current state");
  await preview.write("values-editor", "replicaCount: 4");
  await changed("-  replicas: 3", "+  replicas: 4");

  const second = join(scratchFolder(), "shop");
  cpSync(SHOP, second, { recursive: true });
  writeFileSync(join(second, "values.yaml"), readFileSync(join(SHOP, "values.yaml"), "utf8").replace("50m", "75m"));
  await preview.$("#baseline").selectOption("version");
  await preview.pick(() => preview.press("Open folder…"), second);
  await changed("-              cpu: 75m", "+              cpu: 50m");
  await preview.root.getByLabel("Reverse").check();
  await changed("-              cpu: 50m", "+              cpu: 75m");

  await preview.page.reload();
  await preview.settled();
  await preview.tab("Diff");
  await preview.says("#changes", /cpu: 75m/);
  await preview.$("#baseline").selectOption("pinned");
  await preview.says("#changes", /replicas: 3/);
});

test("either Helm renders, the diff shows what moving to Helm 4 changes, and a reload keeps the choice", async (context) => {
  const preview = await start(context);
  await preview.openChart({
    "values.yaml": "annotations: {team: shop, unset: null}",
    "templates/t.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    metadata:
      annotations: {count: "{{ len .Values.annotations }}"}
# {{ .Capabilities.HelmVersion.Version }}`,
  });
  await preview.shows("viewer", /count: "1"}\n# v4\./);
  await preview.tab("Release");
  await preview.$("#helm-version").selectOption("Helm 3");
  await preview.shows("viewer", /count: "2"}\n# v3\./);
  await preview.tab("Diff");
  await preview.$("#baseline").selectOption("the other Helm");
  const move =
    /1 object changed from Helm 3 to Helm 4.*Deployment\s*web\s*restarts pods.*-\s+count: "2".*\+\s+count: "1"/s;
  await preview.says("#changes", move);

  await preview.page.reload();
  await preview.settled();
  await preview.shows("viewer", /# v3\./);
  assert.equal(await preview.$("#helm-version").inputValue(), "3");
  await preview.tab("Diff");
  await preview.says("#changes", move);
});

test("the picture leads from Ingress to Service to workload to what that uses", async (context) => {
  const preview = await start(context);
  await preview.tab("Relations");
  await preview.write("values-editor", "ingress: {tlsSecret: cert}");
  const labels = () =>
    preview.$(".node").evaluateAll((nodes) => nodes.map((node) => node.title).filter((title) => /leads/.test(title)));
  await eventually(async () =>
    assert.deepEqual((await labels()).sort(), [
      "Deployment demo-shop, which leads to Secret demo-shop, ConfigMap demo-shop, PersistentVolumeClaim demo-shop",
      "Ingress demo-shop, which leads to Service demo-shop, Secret cert",
      "Service demo-cache, which leads to StatefulSet demo-cache",
      "Service demo-shop, which leads to Deployment demo-shop",
      "StatefulSet demo-cache, which leads to PersistentVolumeClaim data-demo-cache-*",
    ]),
  );
  assert.equal(await preview.$("#graph path").count(), 8);
  await preview.says("div.node", /Secret · external\s+cert/);
  const places = await preview
    .$(".node")
    .evaluateAll((nodes) => nodes.map((node) => `${node.offsetLeft} ${node.offsetTop}`));
  assert.equal(new Set(places).size, places.length);
  await preview.press("ConfigMap demo-shop");
  await preview.shows("viewer", /kind: ConfigMap/);
});

test("values and manifest are copied and downloaded, the manifest with real entropy", async (context) => {
  const preview = await start(context, { permissions: ["clipboard-read", "clipboard-write"] });
  const download = async (what) => {
    const [file] = await Promise.all([
      preview.page.waitForEvent("download"),
      preview.choose("Export", `Download ${what}`),
    ]);
    return readFileSync(await file.path(), "utf8");
  };
  const copy = async (what) => {
    await preview.choose("Export", `Copy ${what}`);
    await preview.says("#notice", new RegExp(`Copied the ${what}`));
    return preview.page.evaluate(() => navigator.clipboard.readText());
  };
  await preview.write("values-editor", "# Mine\nreplicaCount: 3\n");
  assert.deepEqual([await copy("values"), await download("values")], Array(2).fill("# Mine\nreplicaCount: 3\n"));

  await init();
  const seeded = Chart.load(SHOP).render({ name: "demo", values: { replicaCount: 3 }, seed: 0 }).manifest;
  const manifests = [seeded, await download("manifest"), await copy("manifest")];
  assert.equal(new Set(manifests).size, 3);
  assert.equal(new Set(manifests.map((text) => text.replace(/PASSWORD: "\w{20}"/, ""))).size, 1);

  await preview.write("values-editor", "a: [");
  await preview.choose("Export", "Download manifest");
  await preview.says("#notice [role=alert]", /^Cannot download the manifest: .*my-values\.yaml/);
});

test("a chart opens from a picker, a drop or the examples, and a reload keeps the work", async (context) => {
  const preview = await start(context);
  const devtools = await preview.page.context().newCDPSession(preview.page);
  const drop = async (path) => {
    const data = { items: [], files: [path], dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"])
      await devtools.send("Input.dispatchDragEvent", { type, x: 200, y: 200, data });
  };
  const archive = join(scratchFolder(), "hello.tgz");
  writeFileSync(archive, archiveOf(HELLO));
  await drop(archive);
  await preview.opened("hello");
  await drop(SHOP);
  await preview.opened("shop");
  assert.ok((await preview.listed()).includes("StatefulSet/demo-cache"));
  await preview.choose("Open", "Hello, in Jinja");
  await preview.opened("hello-jinja");
  await preview.shows("viewer", /deployment\.yaml\.j2/);
  await preview.pickFolder(HELLO);
  await preview.opened("hello");

  await preview.write("values-editor", "greeting: Ahoy");
  await preview.tab("Release");
  await preview.root.getByLabel("Release name").fill("kept");
  await preview.tab("Templates");
  await preview.write("file-editor", "kind: Deployment\nsaid: {{ .Values.greeting }} {{ .Release.Name }}");
  await preview.page.reload();
  await preview.shows("viewer", /said: Ahoy kept/);
  assert.equal(await preview.text("values-editor"), "greeting: Ahoy");

  await preview.choose("Open", "Shop, with a subchart");
  await preview.opened("shop");
  await preview.choose("Open", /^hello 1/);
  await preview.shows("viewer", /said: Ahoy kept/);
});
