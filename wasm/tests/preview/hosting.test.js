import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { archiveOf, HELLO, ROOT, scratchFolder, serve } from "../support.js";
import { eventually, newPage, Preview, SITE, visit } from "./driver.js";
import { browser, site, start } from "./setup.js";

const FIRST_SCREEN = 1_800_000;

test("the first screen needs little", async (context) => {
  const host = await serve(SITE);
  context.after(host.close);
  const preview = await visit(context, browser, host);
  await preview.says("#problem-counts", /^No problems$/);
  const size = host.served.reduce((sum, path) => sum + gzipSync(readFileSync(path)).length, 0);
  context.diagnostic(`first screen: ${size} bytes gzipped, of at most ${FIRST_SCREEN}`);
  assert.ok(size <= FIRST_SCREEN && host.served.some((path) => path.endsWith(".wasm")));
});

test("after the first visit the page works with the network off", async (context) => {
  const folder = scratchFolder();
  cpSync(SITE, join(folder, "any/path"), { recursive: true });
  const host = await serve(folder);
  context.after(host.close);
  const page = await newPage(context, browser, [host.url], { serviceWorkers: "allow" });
  await page.goto(`${host.url}/any/path/`);
  await eventually(async () => assert.ok(await page.evaluate(() => navigator.serviceWorker.controller !== null)));
  const large = host.served.filter((path) => !/\.(html|js|css|svg)$/.test(path));
  assert.deepEqual(large, [...new Set(large)]);

  host.close();
  await page.context().setOffline(true);
  // Also before any reload, what is loaded on demand is there.
  const preview = new Preview(page);
  await preview.tab("Relations");
  await preview.says("#graph", /Workloads/);
  await page.reload();
  await preview.settled();
  await preview.tab("Form");
  await preview.says("#form", /replicaCount/);
  await preview.openChart({
    "templates/t.yaml": 'apiVersion: v1\nkind: Pod\nhour: {{ dateInZone "15 MST" 0 "Asia/Tokyo" }}',
  });
  await preview.shows("viewer", /09 JST/);
  await preview.says("#problem-list", /hour/);
  await preview.choose("Open", "Hello, in Jinja");
  await preview.shows("viewer", /deployment\.yaml\.j2/);
});

test("the content security policy refuses inline code, markup from text and other origins", async (context) => {
  const other = await serve(SITE);
  context.after(other.close);
  const { page } = await start(context, { expectedErrors: /Content Security Policy|Trusted/ });
  const outcomes = await page.evaluate(async (url) => {
    const attempts = [
      () => fetch(url, { mode: "no-cors" }),
      () => document.body.insertAdjacentHTML("beforeend", "<b>"),
      () => setTimeout("1"),
    ];
    return (await Promise.allSettled(attempts.map(async (attempt) => attempt()))).map(({ status }) => status);
  }, other.url);
  assert.deepEqual([outcomes, other.served], [["rejected", "rejected", "rejected"], []]);
  assert.doesNotMatch(await page.locator("meta[http-equiv]").getAttribute("content"), /'unsafe-|\*|https?:|data:/);
});

test("a phone's screen shows one side at a time, with nothing cut off", async (context) => {
  const preview = await start(context, { viewport: { width: 390, height: 844 }, colorScheme: "dark" });
  const fits = async () => assert.equal(await preview.page.evaluate(() => document.documentElement.scrollWidth), 390);
  assert.ok(await preview.$("#input").isHidden());
  for (const tab of ["Diff", "Relations", "Objects"]) await preview.tab(tab).then(fits);
  await preview.$("#viewer .cm-line").getByText("replicas").click();
  await preview.press("templates/deployment.yaml:6");
  await preview.says("#file-editor .cm-focused .marked", /replicas/);
  assert.ok(await preview.$("#output").isHidden());
  await fits();
});

test("another site embeds it with the manual's lines", async (context) => {
  const folder = scratchFolder();
  const [, sample] = /^```html\n(.*?)^```/ms.exec(readFileSync(join(ROOT, "docs/preview.md"), "utf8"));
  const icon = '<link rel="icon" href="data:,">';
  writeFileSync(join(folder, "index.html"), icon + sample.replace("https://example.com/preview", site.url));
  writeFileSync(join(folder, "hello-1.0.0.tgz"), archiveOf(HELLO));
  const host = await serve(folder);
  context.after(host.close);
  const page = await newPage(context, browser, [host.url, site.url], { expectedErrors: /404/ });
  const logged = [];
  page.on("console", (message) => logged.push(message.text()));
  await page.goto(host.url);
  const preview = new Preview(page, page.frameLocator("iframe"));
  const set = (name, text) =>
    page.locator("charthouse-preview").evaluate((element, pair) => element.setAttribute(...pair), [name, text]);
  const isLocked = async (editor) =>
    (await preview.$(`#${editor} .cm-content`).getAttribute("aria-readonly")) === "true";

  await preview.shows("viewer", /name: web-hello.*replicas: 2/s);
  await preview.write("values-editor", "replicaCount: 9");
  await preview.shows("viewer", /replicas: 9/);
  await eventually(() => assert.deepEqual(logged, ["replicaCount: 9"]));
  assert.deepEqual(
    [await isLocked("file-editor"), await preview.root.getByRole("button", { name: "Open" }).count()],
    [true, 0],
  );
  assert.deepEqual(await preview.$("body").evaluate(() => indexedDB.databases()), []);

  await set("mode", "form");
  await preview.root.getByLabel("replicaCount", { exact: true }).fill("4");
  await eventually(() => assert.equal(logged.at(-1), "replicaCount: 4\n"));
  assert.equal(await preview.$(":is(header, #output, .editor, [role=tab], #problems):visible").count(), 0);

  await set("mode", "read-only");
  await preview.shows("viewer", /replicas: 2/);
  assert.ok(await isLocked("values-editor"));
  await set("chart", "absent.tgz");
  await preview.says("#notice", /absent\.tgz gives status 404/);
});
