// Times the preview from a keystroke to the painted output, and to lint's findings. Usage: node preview.js CORPUS

import { readFileSync } from "node:fs";
import { SITE, visit } from "../tests/preview/driver.js";
import { launchChromium, serve } from "../tests/support.js";
import { archiveOf, median } from "./charts.js";

/** Each chart's folder and name, values whose last key changes the object on show, and the goal in milliseconds. */
const CASES = [
  ["kubernetes--ingress-nginx", "ingress-nginx", "controller:\n  replicaCount: 1", 50],
  ["bitnami--postgresql", "postgresql", "primary:\n  terminationGracePeriodSeconds: 1"],
  ["prometheus--kube-prometheus-stack", "kube-prometheus-stack", "prometheusOperator:\n  revisionHistoryLimit: 1", 300],
];
const [WARM_UP, ROUNDS] = [10, 21];

/** Runs in the page. Afterwards `edit` is a promise of the next keystroke's times. */
function watchNextEdit() {
  const painted = (start) =>
    new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now() - start))));
  const output = document.getElementById("output");
  window.edit = new Promise((done) => {
    const time = ({ timeStamp }) => {
      const echo = painted(timeStamp);
      // The count is written as the output is drawn, which is before lint has answered.
      const drawn = new Promise((seen) => {
        new MutationObserver((_, observer) => {
          observer.disconnect();
          seen(painted(timeStamp));
        }).observe(document.getElementById("object-count"), { childList: true });
      });
      new MutationObserver((_, observer) => {
        if (output.ariaBusy === "true") return;
        observer.disconnect();
        done(Promise.all([echo, drawn, painted(timeStamp)]));
      }).observe(output, { attributeFilter: ["aria-busy"] });
    };
    addEventListener("keydown", time, { once: true, capture: true });
  });
}

const [browser, site] = await Promise.all([launchChromium(), serve(SITE)]);
const cleanUps = [];
try {
  console.log("the preview, median ms from a keystroke to the painted key, output, and output with lint's findings");
  const preview = await visit({ after: (cleanUp) => cleanUps.push(cleanUp) }, browser, site);
  for (const [folder, name, values, goal] of CASES) {
    await preview.pickArchive(readFileSync(archiveOf(process.argv[2], folder)));
    await preview.opened(name);
    await preview.write("values-editor", values);
    const times = [];
    for (let round = 0; round < WARM_UP + ROUNDS; round++) {
      const digit = String(2 + (round % 8));
      await preview.page.keyboard.press("Shift+ArrowLeft");
      await preview.page.evaluate(watchNextEdit);
      await preview.page.keyboard.press(digit);
      times.push(await preview.page.evaluate(() => window.edit));
      if (!(await preview.$("#object-list .changed").count())) throw new Error(`${name}: the edit changed nothing`);
    }
    const [echo, drawn, update] = [0, 1, 2].map((part) => median(times.slice(WARM_UP).map((pair) => pair[part])));
    const verdict = goal ? ` (${(drawn / goal).toFixed(2)} of the goal of ${goal})` : "";
    console.log(
      `${name.padEnd(24)} key ${echo.toFixed(1)}  output ${drawn.toFixed(1)}${verdict}  with lint ${update.toFixed(1)}`,
    );
  }
  for (const cleanUp of cleanUps) await cleanUp();
} finally {
  await browser.close();
  site.close();
}
