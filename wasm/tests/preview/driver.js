// Drives the built preview as a user would. Every page fails its test on an error, or a request to another origin.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "esbuild";
import { archiveOf, CHART_YAML, ROOT, scratchFolder } from "../support.js";

export const SITE = resolve(ROOT, process.env.DIST ?? "dist", "preview");
export const SHOP = join(ROOT, "wasm/preview/example/shop");
const PATIENCE_MS = 30_000;

/** Repeats a check until it passes. */
export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(20)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** A module of the page or the worker that needs no browser. */
export async function importSource(path) {
  const outfile = join(scratchFolder(), "module.mjs");
  await build({ entryPoints: [join(ROOT, "wasm/preview/src", path)], bundle: true, format: "esm", outfile });
  return import(outfile);
}

export function chartFolder(files) {
  const folder = join(scratchFolder(), "app");
  for (const [path, content] of Object.entries({ "Chart.yaml": CHART_YAML, ...files })) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** A page of a browser that has never seen the site. */
export async function newPage(test, browser, origins, options = {}) {
  const context = await browser.newContext({
    viewport: { width: 1440, height: 900 },
    serviceWorkers: "block",
    ...options,
  });
  context.setDefaultTimeout(PATIENCE_MS);
  const faults = [];
  context.on("request", (request) => origins.includes(new URL(request.url()).origin) || faults.push(request.url()));
  context.on("weberror", (fault) => faults.push(fault.error().stack));
  context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  test.after(async () => {
    await context.close();
    const expected = options.expectedErrors ?? /^$/;
    assert.deepEqual(
      faults.filter((fault) => !expected.test(fault)),
      [],
    );
  });
  return context.newPage();
}

export async function visit(test, browser, site, options) {
  const page = await newPage(test, browser, [site.url], options);
  await page.goto(site.url);
  return new Preview(page).settled();
}

export class Preview {
  /** `root` is the page, or the frame that the preview is in. */
  constructor(page, root = page) {
    this.page = page;
    this.root = root;
  }

  $(selector, options) {
    return this.root.locator(selector, options);
  }

  async settled() {
    await this.$("#output[aria-busy=false]").waitFor({ state: "attached" });
    return this;
  }

  press(name) {
    return this.root.getByRole("button", { name, exact: true }).click();
  }

  tab(name) {
    return this.root.getByRole("tab", { name }).click();
  }

  async choose(menu, item) {
    await this.press(menu);
    await this.press(item);
  }

  /** Replaces the text of an editor. */
  async write(editor, text) {
    await this.$(`#${editor} .cm-content`).focus();
    await this.page.keyboard.press("ControlOrMeta+a");
    await (text ? this.page.keyboard.insertText(text) : this.page.keyboard.press("Backspace"));
    await this.settled();
  }

  /** The lines that an editor has drawn. */
  async text(editor) {
    return (await this.$(`#${editor} .cm-line`).allTextContents()).join("\n");
  }

  shows(editor, pattern) {
    return eventually(async () => assert.match(await this.text(editor), pattern));
  }

  says(selector, pattern) {
    return eventually(async () => assert.match(await this.$(selector).innerText(), pattern));
  }

  select(group, name) {
    return this.root.getByRole("group", { name: group, exact: true }).getByRole("button", { name }).first().click();
  }

  /** The list, as `Group/name`. */
  listed() {
    return this.$("#object-list button").evaluateAll((items) =>
      items.map((item) => `${item.parentNode.ariaLabel}/${item.title}`),
    );
  }

  /** Answers the picker that `open` brings up. */
  async pick(open, files) {
    const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), open()]);
    await chooser.setFiles(files);
  }

  pickArchive(buffer) {
    return this.pick(() => this.choose("Open", "Chart archive (.tgz)…"), {
      name: "chart.tgz",
      mimeType: "application/gzip",
      buffer,
    });
  }

  pickFolder(folder) {
    return this.pick(() => this.choose("Open", "Chart folder…"), folder);
  }

  async openFile(path) {
    await this.tab("Templates");
    await this.$("#file-picker").click();
    await this.$("#file-list").getByTitle(path, { exact: true }).click();
    await eventually(async () => assert.equal(await this.$("#file-picker").getAttribute("title"), path));
  }

  async opened(name) {
    await this.$("#chart-name").getByText(name, { exact: true }).waitFor();
    await this.settled();
  }

  /** Opens the archive of a chart named `app`. */
  async openChart(files) {
    await this.pickArchive(archiveOf(chartFolder(files)));
    await this.opened("app");
  }
}
