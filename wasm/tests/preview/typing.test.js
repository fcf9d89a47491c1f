import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { CHART_YAML } from "../support.js";
import { eventually } from "./driver.js";
import { start } from "./setup.js";

const SELECTED = "#values-editor [role=option][aria-selected=true]";
/** The list takes no key in its first moments. */
const LIST_DELAY_MS = 150;

test("Enter indents under a key and ends a typed value, and a mistyped key completes", async (context) => {
  const preview = await start(context);
  const { keyboard } = preview.page;
  const enterOn = async (option) => {
    await preview.says(SELECTED, option);
    await sleep(LIST_DELAY_MS);
    await keyboard.press("Enter");
  };
  await preview.write("values-editor", "ingress:");
  await keyboard.type("\nenabled: false");
  await enterOn(/^false$/);
  await keyboard.type("host: a");
  assert.equal(await preview.text("values-editor"), "ingress:\n  enabled: false\n  host: a");
  await preview.write("values-editor", "list:\n- first:");
  await keyboard.press("Enter");
  assert.equal(await preview.text("values-editor"), "list:\n- first:\n    ");

  await preview.write("values-editor", "replicaCuont: 3");
  for (const key of ["Home", "ArrowRight", "ArrowRight", "Control+Space"]) await keyboard.press(key);
  await enterOn(/^replicaCount/);
  assert.equal(await preview.text("values-editor"), "replicaCount: 3");
});

test("on a phone a description does not cover the list of completions", async (context) => {
  const preview = await start(context, { viewport: { width: 390, height: 844 } });
  await preview.press("Input");
  await preview.$("#values-editor .cm-content").focus();
  await preview.page.keyboard.type("re");
  await preview.says("#values-editor .cm-completionInfo", /How many/);
  await eventually(async () => {
    const [list, info] = await Promise.all(
      ["[role=listbox]", ".cm-completionInfo"].map((part) => preview.$(`#values-editor ${part}`).boundingBox()),
    );
    assert.ok(info.y >= list.y + list.height && info.x >= 0 && info.x + info.width <= 390);
  });
});

test("a slip in the values, a bad setting or a bad lookup object is one problem, at its place", async (context) => {
  const preview = await start(context);
  const isOnlyProblem = async (pattern) => {
    await preview.says("#problem-list", pattern);
    assert.equal(await preview.$("#problem-list li").count(), 1, await preview.$("#problem-list").innerText());
  };
  for (const slip of ["admin:", "admin: root", "admin: [", "\tadmin: {}"]) {
    await preview.write("values-editor", `title: x\n${slip}`);
    await isOnlyProblem(/my-values\.yaml:\d/);
    await preview.$("#values-editor .cm-lintRange-error").first().waitFor();
  }
  await preview.write("values-editor", "");

  await preview.tab("Release");
  for (const [label, text] of Object.entries({
    "Release name": "A b",
    Namespace: "A b",
    "Kubernetes version": "new",
  })) {
    const field = preview.root.getByLabel(label);
    await field.fill(text);
    await preview.settled();
    await isOnlyProblem(new RegExp(`${label}$`));
    await preview.tab("Values");
    await preview.press(label);
    assert.ok(await field.evaluate((input) => input === document.activeElement && input.ariaInvalid === "true"));
    await field.fill("");
  }
  await preview.write("lookup-editor", "{apiVersion: v1, kind: Secret, metadata: {name: a}}\n---\n# b\nkind: Secret");
  await isOnlyProblem(/without apiVersion or metadata\.name.*lookup\.yaml:4/s);
});

test("files are found by search, and their edits reach completion, the header and the README", async (context) => {
  const preview = await start(context);
  const long = `templates/${"folder/".repeat(20)}end.yaml`;
  await preview.openChart({ [long]: "a: 1", "templates/end/a.yaml": "a: 1", "values.yaml": "", "README.md": "Before" });
  await preview.says("#defaults-tab", /read-only/);
  await preview.tab("README");
  await preview.says("#readme", /Before/);
  await preview.tab("Templates");
  await preview.$("#file-picker").click();
  await preview.page.keyboard.type("END templ");
  assert.deepEqual(await preview.$("#file-list button").allInnerTexts(), [long, "templates/end/a.yaml"]);
  await preview.page.keyboard.press("Enter");
  await preview.says("#file-picker", /end\.yaml/);
  const [frame, text] = await Promise.all(
    [".path", "bdi"].map((part) => preview.$(`#file-picker ${part}`).boundingBox()),
  );
  assert.ok(text.x < frame.x && text.x + text.width <= frame.x + frame.width + 1);

  const edits = { "Chart.yaml": CHART_YAML.replace("0.1.0", "2.0.0"), "README.md": "After", "values.yaml": "added: 1" };
  for (const [path, edit] of Object.entries(edits)) {
    await preview.openFile(path);
    await preview.write("file-editor", edit);
  }
  await preview.says("#chart-version", /^2\.0\.0$/);
  await preview.tab("Values");
  await preview.says("#readme", /After/);
  await preview.$("#values-editor .cm-content").focus();
  await preview.page.keyboard.type("ad");
  await preview.says(SELECTED, /^added/);
});

test("search takes several words, and ranks names first", async (context) => {
  const preview = await start(context);
  await preview.$("#search").fill("secret  shop");
  assert.deepEqual((await preview.listed()).slice(0, 2), ["Secret/demo-shop", "Deployment/demo-shop"]);
  await preview.says("#viewer-kind", /^Secret$/);
});
