// Installs the tarball outside the checkout, and uses it as each kind of project would.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { archiveOf, CLI, HELLO, launchChromium, ROOT, scratchFolder, serve } from "../support.js";
import { EXPECTED } from "./nesting.js";

const project = scratchFolder();
const run = (program, ...args) => execFileSync(program, args, { cwd: project, encoding: "utf8" });
const tool = (name) => join(ROOT, "wasm/node_modules/.bin", name);
const write = (name, text) => writeFileSync(join(project, name), text);

write("package.json", '{"type": "module"}');
run(
  "npm",
  "install",
  "--offline",
  "--silent",
  `./${run("npm", "pack", "--silent", join(ROOT, "wasm/package")).trim()}`,
);
mkdirSync(join(project, "public"));
write("public/hello.tgz", archiveOf(HELLO));
copyFileSync(new URL("nesting.js", import.meta.url), join(project, "nesting.js"));

const browser = await launchChromium();
after(() => browser.close());

/** Writes a page that runs the same checks itself and in a worker. */
function writeSite(specifier, archiveUrl) {
  write(
    "check.js",
    `import * as charthouse from "${specifier}";
    import { nest } from "./nesting.js";
    export async function check() {
      const { Chart, init, loadJinja, loadKubernetesSchemas, loadTimeZones, loadUnitTests } = charthouse;
      await init();
      const bytes = await (await fetch("${archiveUrl}")).arrayBuffer();
      const { manifest } = Chart.load(bytes).render({ name: "r", kubeVersion: "1.34.0" });
      const metadata = { name: "app", version: "1.0.0" };
      const clock = Chart.fromFiles({ t: '{{ dateInZone "15 MST" 0 "Asia/Tokyo" }} {{ randAlpha 4 | len }}' }, { metadata });
      let refusal;
      try { clock.renderFiles(); } catch (error) { refusal = [error.code, error.retryable]; }
      await loadTimeZones();
      const reading = (key) => Chart.fromFiles({ t: "a: {{ .Values." + key + " }}" }, { metadata });
      const { dropped } = reading("level").diff(reading("logLevel"), { render: { values: { level: 1 } } }).valuesReport;
      const lint = () => Chart.load(bytes).lint({ values: { service: { type: "Elsewhere" } }, skipSchemaValidation: true });
      try { lint(); } catch (error) { refusal.push(error.code, error.retryable); }
      await loadKubernetesSchemas("/").catch((error) => refusal.push(error.code, error.retryable));
      await loadKubernetesSchemas();
      const found = lint().diagnostics.map((diagnostic) => diagnostic.code);
      const annotations = { "charthouse/jinja": "true" };
      const jinja = Chart.fromFiles({ "templates/t.j2": "{{ 'a' | b64enc }}" }, { metadata: { ...metadata, annotations } });
      try { jinja.renderFiles(); } catch (error) { refusal.push(error.code, error.retryable); }
      await loadJinja();
      const files = { "tests/a_test.yaml": "tests: [{template: deployment.yaml, asserts: [isKind: {of: Deployment}]}]" };
      const verdict = () => Chart.load(bytes).unitTest({ files }).suites[0].tests[0].verdict;
      try { verdict(); } catch (error) { refusal.push(error.code, error.retryable); }
      await loadUnitTests();
      found.push(verdict());
      return { manifest, refusal, dropped, found, encoded: jinja.renderFiles()[0].text, zoned: clock.renderFiles()[0].text, nesting: nest(charthouse) };
    }`,
  );
  write("worker.js", 'import { check } from "./check.js"; check().catch(String).then(postMessage);');
  write(
    "main.js",
    `import { check } from "./check.js";
    const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
    window.outcomes = Promise.all([check(), new Promise((done) => { worker.onmessage = (event) => done(event.data); })]);`,
  );
  write("index.html", '<!doctype html><script type="module" src="./main.js"></script>');
}

async function assertSiteWorks(context, folder, options) {
  const site = await serve(folder, options);
  context.after(site.close);
  const page = await browser.newPage();
  await page.goto(site.url);
  const manifest = run(CLI, "template", "r", HELLO, "--kube-version", "1.34.0");
  const refusal = ["io", true, "io", true, "io", false, "io", true, "io", true];
  const dropped = [{ path: "level", likelyPaths: ["logLevel"] }];
  const wanted = {
    manifest,
    refusal,
    dropped,
    found: ["invalid_field", "passed"],
    encoded: "YQ==",
    zoned: "09 JST 4",
    nesting: EXPECTED,
  };
  assert.deepEqual(await page.evaluate(() => window.outcomes), [wanted, wanted]);
}

test("the example runs in Node", () => {
  copyFileSync(join(ROOT, "examples/javascript/render.mjs"), join(project, "render.mjs"));
  assert.equal(run("node", "render.mjs", HELLO), "ConfigMap/web-hello\nService/web-hello\nDeployment/web-hello\n");
});

test("the samples of the manual and of the package's README run", () => {
  write("hello.tgz", archiveOf(HELLO));
  for (const page of ["docs/javascript.md", "wasm/package/README.md"]) {
    const samples = [...readFileSync(join(ROOT, page), "utf8").matchAll(/^```js\n(.*?)^```/gms)].map(
      (match) => match[1],
    );
    // A page's samples make one program, and a comment that starts with an arrow tells what it prints.
    write("samples.mjs", samples.join(""));
    const promised = [...samples.join("").matchAll(/\/\/ => (.*)/g)].map((match) => `${match[1]}\n`);
    assert.ok(promised.length > 0, page);
    assert.equal(run("node", "samples.mjs"), promised.join(""));
  }
});

test("the types take what is right and refuse what is wrong", () => {
  write(
    "use.ts",
    `import { Chart, CharthouseError, type ErrorCode, init, Values } from "charthouse";
    interface Mine { replicaCount: number }
    const mine: Mine = { replicaCount: 2 };
    await init();
    const chart = Chart.load(new Uint8Array());
    const kind: string | undefined = chart.render({ values: [mine, Values.set("a=1")], seed: 1n }).objects[0]?.kind;
    const code: ErrorCode = new CharthouseError({ code: "io", message: kind ?? "" }).code;
    const passed: boolean = chart.lint({ strict: true, schemas: [{ type: "object" }] }).passed;
    chart.render({ values: [{ a: { b: 1 } }], lookup: [{ kind: "Secret" }] });
    // @ts-expect-error
    chart.lint({ showOnly: [] });
    // @ts-expect-error
    chart.render({ kube_version: "1.34.0" });
    // @ts-expect-error
    chart.render({ values: "a: 1" });
    // @ts-expect-error
    chart.render({ values: new Map() });
    // @ts-expect-error
    chart.readme.length;
    // @ts-expect-error
    code === "no_such_code";`,
  );
  run(tool("tsc"), "--strict", "--noEmit", "--module", "nodenext", "--target", "es2022", "use.ts");
});

test("a page and its worker use it with no bundler, on a host that does not know wasm", async (context) => {
  writeSite("./node_modules/charthouse/dist/index.js", "/public/hello.tgz");
  await assertSiteWorks(context, project, { wasmType: "application/octet-stream" });
});

test("a page and its worker use it through Vite", async (context) => {
  writeSite("charthouse", "/hello.tgz");
  run(tool("vite"), "build", "--logLevel", "error");
  await assertSiteWorks(context, join(project, "dist"));
});
