import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Chart, init } from "charthouse";
import { archiveOf, CHART_YAML, HELLO } from "../support.js";
import { chartFolder, eventually, newPage, Preview } from "./driver.js";
import { browser, site, start } from "./setup.js";

/** The rows of the list of recent charts, without their times. */
async function recent(preview) {
  await preview.press("Open");
  await preview.$("#recent li").first().waitFor();
  const rows = await preview.$("#recent button:first-child").allInnerTexts();
  await preview.page.keyboard.press("Escape");
  return rows.map((row) => row.replace(/\n[^·]*/, " ").trim());
}

const lists = (preview, rows) => eventually(async () => assert.deepEqual(await recent(preview), rows));

test("each chart keeps its work, to return to or to remove", async (context) => {
  const preview = await start(context);
  const template = { "templates/t.yaml": "said: {{ .Values.word }}" };
  await preview.write("values-editor", "replicaCount: 7");
  await preview.pickFolder(chartFolder(template));
  await preview.opened("app");
  assert.doesNotMatch(await preview.text("values-editor"), /replicaCount/);
  await preview.write("values-editor", "word: one");
  await preview.tab("Templates");
  await preview.write("file-editor", "edited: {{ .Values.word }}");

  await preview.choose("Open", "Shop, with a subchart");
  await preview.shows("viewer", /replicas: 7/);
  await preview.pickFolder(chartFolder(template));
  await preview.shows("viewer", /edited: one/);
  await lists(preview, ["app 0.1.0 · values, 1 edited file", "shop 1.2.0 · values"]);

  // Other files of the same chart take its values, and leave its edits where they are.
  await preview.pickFolder(chartFolder({ "templates/t.yaml": "newer: {{ .Values.word }}" }));
  await preview.shows("viewer", /newer: one/);
  await lists(preview, ["app 0.1.0 · values", "app 0.1.0 · values, 1 edited file", "shop 1.2.0 · values"]);
  await preview.page.reload();
  await preview.shows("viewer", /newer: one/);
  await preview.choose("Open", /1 edited file/);
  await preview.shows("viewer", /edited: one/);

  preview.page.once("dialog", (dialog) => dialog.dismiss());
  await preview.choose("Open", "Remove shop 1.2.0");
  assert.equal((await recent(preview)).length, 3);
  preview.page.once("dialog", (dialog) => dialog.accept());
  await preview.choose("Open", "Remove shop 1.2.0");
  await lists(preview, ["app 0.1.0 · values", "app 0.1.0 · values, 1 edited file"]);
  preview.page.once("dialog", (dialog) => dialog.accept());
  await preview.press("Open");
  await preview.$("#recent li:has([aria-current=true]) button:last-child").click();
  await preview.shows("viewer", /replicas: 2/);
  await lists(preview, ["app 0.1.0 · values"]);
});

test("two tabs on one chart both keep their edits", async (context) => {
  const first = await start(context);
  await first.write("values-editor", "replicaCount: 3");
  await lists(first, ["shop 1.2.0 · values"]);
  const second = new Preview(await first.page.context().newPage());
  await second.page.goto(site.url);
  await second.shows("viewer", /replicas: 3/);
  await second.write("values-editor", "replicaCount: 4");
  await first.write("values-editor", "replicaCount: 5");
  await first.says("#notice", /Both are kept/);
  await second.write("values-editor", "replicaCount: 6");
  await lists(second, ["shop 1.2.0 · values", "shop 1.2.0 · values"]);
  await Promise.all([first.page.reload(), second.page.reload()]);
  await first.shows("viewer", /replicas: 5/);
  await second.shows("viewer", /replicas: 6/);
});

test("work that cannot be saved is not left unasked", async (context) => {
  const preview = await start(context);
  await preview.page.evaluate(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("the disk is full", "QuotaExceededError");
    };
  });
  await preview.write("values-editor", "replicaCount: 7");
  await preview.says("#notice [role=alert]", /the disk is full/);
  const refusing = preview.page.waitForEvent("dialog").then((dialog) => dialog.dismiss());
  await Promise.all([refusing, preview.choose("Open", "Hello, a small chart")]);
  await preview.write("values-editor", "replicaCount: 8");
  await preview.shows("viewer", /demo-shop.*replicas: 8/s);
});

test("what version 0.1.0 saved opens whole, once", async (context) => {
  const page = await newPage(context, browser, [site.url], { expectedErrors: /404/ });
  await page.goto(`${site.url}/embed.js`);
  const files = [
    ["Chart.yaml", CHART_YAML],
    ["templates/t.yaml", "kind: A\nsaid: {{ .Values.word }}"],
  ];
  // The database as that version wrote it: one work as JSON, with the ids of its charts.
  const plant = async ({ files, archive }) => {
    const settings = { name: "old", namespace: "ns", kubeVersion: "1.30", apiVersions: "a/v1", lookup: "" };
    const edits = [["templates/t.yaml", "kind: A\nsaid: {{ .Values.word }} {{ .Release.Name }}"]];
    const work = {
      input: { chart: "1-1", edits, values: "# Mine\nword: kept", settings },
      baseline: "pinned",
      pinned: { chart: "1-1", edits: [], values: "word: pinned", settings },
      version: { chart: "2-2", title: "hello 1.0.0" },
    };
    const request = indexedDB.open("charthouse-preview /");
    request.onupgradeneeded = () => ["work", "charts"].map((name) => request.result.createObjectStore(name));
    await new Promise((done) => request.addEventListener("success", done));
    const transaction = request.result.transaction(["work", "charts"], "readwrite");
    const sizes = files.map(([path, text]) => [path, text.length]);
    const contents = new Blob(files.map(([, text]) => text));
    transaction.objectStore("work").put(JSON.stringify(work), "work");
    transaction.objectStore("charts").put({ id: "1-1", contents, files: sizes }, "1-1");
    transaction.objectStore("charts").put({ id: "2-2", contents: new Blob([new Uint8Array(archive)]) }, "2-2");
    await new Promise((done) => transaction.addEventListener("complete", done));
  };
  await page.evaluate(plant, { files, archive: [...archiveOf(HELLO)] });
  await page.goto(site.url);
  const preview = new Preview(page);
  await preview.shows("viewer", /said: kept old/);
  await page.reload();
  await preview.shows("viewer", /said: kept old/);
  assert.equal(await preview.text("values-editor"), "# Mine\nword: kept");
  await lists(preview, ["app 0.1.0 · values, 1 edited file, a pinned state"]);
  await preview.tab("Diff");
  await preview.says("#changes", /-said: pinned/);
  await preview.$("#baseline").selectOption("version");
  await preview.says("#changes", /to the current state.*old-hello/s);
});

test("a packed subchart is edited as it is packed, and the chart downloads without what it ignores", async (context) => {
  const preview = await start(context);
  const subchart = chartFolder({
    "Chart.yaml": "{apiVersion: v2, name: db, version: 1.0.0}",
    "about.md": "packed",
    "templates/t.yaml": 'read: {{ .Files.Get "about.md" }}',
  });
  await preview.pickFolder(
    chartFolder({
      "Chart.yaml": `${CHART_YAML}dependencies: [{name: db, version: 1.0.0}]`,
      ".helmignore": "*.md\nprivate/",
      "notes.md": "ignored",
      "private/key": "ignored",
      "charts/db-1.0.0.tgz": archiveOf(subchart),
    }),
  );
  await preview.shows("viewer", /read: packed/);
  await preview.openFile("charts/db-1.0.0.tgz/Chart.yaml");
  await preview.write("file-editor", "a: b: c");
  await preview.says("#problem-list", /charts\/db-1\.0\.0\.tgz\/Chart\.yaml:1/);
  await preview.press("Revert");
  await preview.openFile("charts/db-1.0.0.tgz/templates/t.yaml");
  await preview.write("file-editor", 'edited: {{ .Files.Get "about.md" }}');
  await preview.shows("viewer", /edited: packed/);

  const [file] = await Promise.all([preview.page.waitForEvent("download"), preview.choose("Export", "Download chart")]);
  assert.equal(file.suggestedFilename(), "app-0.1.0.tgz");
  const listed = execFileSync("tar", ["-tzf", await file.path()], { encoding: "utf8" });
  assert.deepEqual(listed.trim().split("\n").sort(), ["app/.helmignore", "app/Chart.yaml", "app/charts/db-1.0.0.tgz"]);
  await init();
  assert.match(Chart.load(readFileSync(await file.path())).render().manifest, /edited: packed/);
});

test("an edit does not make .helmignore apply to an archive", async (context) => {
  const preview = await start(context);
  await preview.openChart({ ".helmignore": "*.md", "about.md": "packed", "templates/t.yaml": "a: 1" });
  await preview.openFile("templates/t.yaml");
  await preview.write("file-editor", 'edited: {{ .Files.Get "about.md" }} {{ .Files.Get ".helmignore" }}');
  await preview.shows("viewer", /edited: packed \*\.md/);
});
