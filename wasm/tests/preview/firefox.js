// The main jobs in Firefox, through WebDriver BiDi. Playwright drives only a Firefox of its own making.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import puppeteer from "puppeteer-core";
import { archiveOf, HELLO, scratchFolder, serve } from "../support.js";
import { eventually, SITE } from "./driver.js";

const name = process.env.FIREFOX || "firefox-esr";
const executablePath = execFileSync("sh", ["-c", 'command -v "$0"', name], { encoding: "utf8" }).trim();
const downloads = scratchFolder();
const extraPrefsFirefox = { "browser.download.folderList": 2, "browser.download.dir": downloads };
const browser = await puppeteer.launch({ browser: "firefox", executablePath, extraPrefsFirefox, timeout: 120_000 });
const site = await serve(SITE);
after(() => Promise.all([browser.close(), site.close()]));

const page = await browser.newPage();
const errors = [];
page.on("pageerror", (error) => errors.push(error.message));

// biome-ignore lint/performance/useDomNodeTextContent: the checks are of what shows
const shownText = (element) => element.innerText;
const says = (selector, pattern) =>
  eventually(async () => assert.match(await page.$eval(selector, shownText), pattern));
const shows = (editor, pattern) => says(`#${editor} >>> .cm-content`, pattern);
const click = (selector) => page.locator(selector).click();

async function clickLine(editor, text) {
  for (const line of await page.$$(`#${editor} >>> .cm-line`)) {
    if (await line.evaluate((element, wanted) => element.textContent.includes(wanted), text)) return line.click();
  }
  assert.fail(`no line has ${text}`);
}

test("values are typed, and reach the output", async () => {
  await page.setViewport({ width: 1440, height: 900 });
  await page.goto(site.url);
  await shows("viewer", /replicas: 2/);
  await click("#values-editor >>> .cm-content");
  await page.keyboard.type("replicaCount: 5\nimage:\ntag: edge");
  await shows("viewer", /replicas: 5.*nginx:edge/s);
  await says("#problem-counts", /^No problems$/);
});

test("a value leads to its lines, and a line to its template", async () => {
  await clickLine("values-editor", "tag: edge");
  await says("#uses", /nginx:edge/);
  await clickLine("viewer", "replicas: 5");
  await says("#origin", /templates\/deployment\.yaml:6.*my-values\.yaml:1/s);
  await says("#unrun", /1 shaded line/);
});

test("the form, the diff and the picture follow", async () => {
  await click("#values-tab");
  await click("#form-tab");
  await click('[aria-label="ingress.enabled"]');
  await shows("values-editor", /ingress:\s+enabled: false/);
  await click("#diff-tab");
  await says("#changes", /replicas: 5.*removed\s*Ingress/s);
  await click("#graph-tab");
  await says("#graph", /StatefulSet\s+demo-cache/);
});

test("an archive opens and downloads, and the work on the chart before it is there offline", async () => {
  const archive = join(scratchFolder(), "hello.tgz");
  writeFileSync(archive, archiveOf(HELLO));
  await (await page.$("#open-archive-input")).uploadFile(archive);
  await says("#chart-name", /^hello$/);
  await click("[popovertarget=export-menu]");
  await click("#download-manifest");
  await eventually(() => assert.match(readFileSync(join(downloads, "hello-manifest.yaml"), "utf8"), /demo-hello/));

  await eventually(async () => assert.ok(await page.evaluate(() => navigator.serviceWorker.controller !== null)));
  site.close();
  await page.reload();
  await shows("viewer", /demo-hello/);
  await click("[popovertarget=open-menu]");
  await click("#recent li:last-child button");
  await shows("viewer", /replicas: 5/);
  assert.deepEqual(errors, []);
});
