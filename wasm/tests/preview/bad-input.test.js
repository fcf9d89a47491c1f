import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { archiveOf, HELLO } from "../support.js";
import { chartFolder } from "./driver.js";
import { site, start } from "./setup.js";

test("markup in a chart stays text", async (context) => {
  const preview = await start(context);
  const markup = "<img src=/planted onerror=document.title=1><script>document.title=1</script>";
  const object = (kind, rest = "") => `apiVersion: v1\nkind: ${kind}\nmetadata: {name: '${markup}'}\n${rest}\n---\n`;
  await preview.openChart({
    "Chart.yaml": `{apiVersion: v2, name: app, version: 1.0.0, description: '${markup}'}`,
    "README.md": `# ${markup}\n\n${markup}\n\n![shown](/planted) [run](javascript:document.title=1) [data](data:text/html,x) [fine](${site.url}/)`,
    "values.yaml": `# ${markup}\nkey: '${markup}'`,
    "templates/NOTES.txt": markup,
    "templates/<img src=x>.yaml": `${object("Service", "spec: {a: '{{ .Values.key }}'}")}${object(`'${markup}'`)}`,
  });
  const isText = (selector) => preview.$(selector).getByText(markup).first().waitFor();
  for (const selector of ["header", "#object-list", "#viewer", "#defaults"]) await isText(selector);
  await preview.select("Release", "Notes");
  await isText("#viewer");
  await preview.tab("README");
  await isText("#readme");
  assert.deepEqual(await preview.$("#readme [href]").allTextContents(), ["fine"]);
  await preview.write("values-editor", `'${markup}': 1\nkey: other`);
  await preview.says("#problem-list", /<img src=x>/);
  await preview.write("values-editor", "key: other\n");
  await preview.page.keyboard.type("k");
  await isText("#values-editor .cm-completionInfo");
  await preview.write("values-editor", "key: other");
  await preview.tab("Form");
  await isText("#form");
  await preview.tab("Diff");
  await isText("#changes");
  await preview.tab("Relations");
  await isText("#graph");
  assert.equal(await preview.$("body :is(script, img:not(h1 img, .cm-widgetBuffer))").count(), 0);
  assert.equal(await preview.page.title(), "app 1.0.0 · Charthouse");
});

test("Secret data is masked however it is written", async (context) => {
  const preview = await start(context);
  const documents = [
    "kind: Secret\nstringData:\n  file: |\n    hunter2: hunter2\n    # hunter2\n\n    hunter2\n  other: hunter2\ntype: Kept",
    "kind: Secret\ndata: {a: hunter2,\n  b: hunter2}",
    'kind: Secret\nstringData:\n  a: "one\n  hunter2: two"',
    '{"kind": "Secret", "data": {"a": "hunter2"}}',
    "kind: List\nitems:\n- kind: Secret\n  data:\n    a: hunter2",
    "kind: Secret\nx: &x {a: hunter2}\ndata:\n  <<: *x",
    "kind: Secret\nstringdata:\n  a: hunter2",
    "kind: Secret\nstringData:\na.b: hunter2",
    "kind: Secret\nmetadata:\n  data:\n    a: hunter2",
    "kind: Secret\r\ndata:\r\n  a: hunter2\r\nmetadata:\r\n  annotations: {helm.sh/hook: test}",
  ];
  await preview.openChart({ "templates/t.yaml": documents.join("\n---\n") });
  assert.match(await preview.text("viewer"), /file: •+.*other: •+\ntype: Kept/s);
  await preview.$("#search").fill("hunter2");
  assert.deepEqual(await preview.listed(), []);
  await preview.$("#search").fill("");
  await preview.press("Reveal secrets");
  await preview.$("#search").fill("hunter2");
  assert.equal((await preview.listed()).length, documents.length);
});

test("the preview hides what diffs hide", async (context) => {
  const preview = await start(context);
  const table = readFileSync(new URL("../../../core/check/tests/secret_documents.yaml", import.meta.url), "utf8");
  const documents = table.replace(/^#.*\n/gm, "").split("---\n");
  await preview.openChart({ "templates/t.yaml": documents.join("---\n") });
  const found = async (word) => {
    await preview.$("#search").fill(word);
    return (await preview.listed()).length;
  };
  const having = (word) => documents.filter((document) => document.includes(word)).length;
  assert.equal(await found("hunter2"), 0);
  assert.equal(await found("visible"), having("visible"));
  await found("");
  await preview.press("Reveal secrets");
  assert.equal(await found("hunter2"), having("hunter2"));
});

test("a chart that does not load names the cause, and the work stays", async (context) => {
  const preview = await start(context);
  const refusals = [
    [Buffer.from("<html>"), /looks like a web page/],
    [archiveOf(HELLO).subarray(0, 400), /cut short/],
    [archiveOf(chartFolder({ "values.yaml": "a: b: c" })), /values\.yaml:1/],
    [archiveOf(chartFolder({ big: Buffer.alloc(21 << 20) })), /fileSize/],
  ];
  for (const [archive, cause] of refusals) {
    await preview.pickArchive(archive);
    await preview.says("#notice [role=alert]", cause);
  }
  await preview.pickFolder(`${HELLO}/templates`);
  await preview.says("#notice [role=alert]", /^Cannot open templates: the folder has no Chart\.yaml/);
  await preview.write("values-editor", "replicaCount: 7");
  await preview.shows("viewer", /replicas: 7/);
});

test("a chart that loops or writes too much gives a message, and the page stays alive", async (context) => {
  const preview = await start(context);
  await preview.openChart({
    "values.yaml": "fault: recurse",
    "templates/t.yaml": `{{ define "again" }}{{ include "again" . }}{{ end }}
      {{- if eq .Values.fault "recurse" }}{{ include "again" . }}{{ end }}
      {{- if eq .Values.fault "flood" }}{{ repeat 50000000 "x" }}{{ end }}
      {{- if eq .Values.fault "crawl" }}{{ range until 99 }}{{ genPrivateKey "rsa" }}{{ end }}{{ end -}}
      fault: {{ .Values.fault }}`,
  });
  await preview.says("#no-output", /does not render/);
  await preview.says("#problem-list", /again/);
  await preview.write("values-editor", "fault: flood");
  await preview.says("#problem-list", /outputSize/);

  await preview.page.clock.install();
  const crawl = async () => {
    await preview.write("values-editor", "fault: craw");
    await preview.page.keyboard.type("l");
    await preview.$("#output[aria-busy=true]").waitFor();
  };
  await crawl();
  await preview.page.clock.fastForward(21_000);
  await preview.says("#problem-list", /stopped after 20 seconds/);
  // Mending the input does not wait for the deadline either.
  await crawl();
  await preview.page.keyboard.type("ed");
  await preview.page.clock.fastForward(2_000);
  await preview.shows("viewer", /fault: crawled/);
});
