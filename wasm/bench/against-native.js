// Times a loaded chart's render in wasm and natively. Usage: node against-native.js TIME_RENDERS CORPUS

import { execFileSync } from "node:child_process";
import { Chart, init } from "charthouse";
import { archiveOf, median } from "./charts.js";

const CHARTS = [
  "kubernetes--ingress-nginx",
  "bitnami--postgresql",
  "argo--argo-cd",
  "bitnami--grafana-mimir",
  "prometheus--kube-prometheus-stack",
];
// V8 compiles hot functions again, better, in the background.
const WARM_UP_MS = 4000;
const REQUEST = { name: "r", kubeVersion: "1.34.0", seed: 1 };

const [timeRenders, corpus] = process.argv.slice(2);
await init();
console.log("wasm against native, ms a render (goal: within 3x)");
for (const name of CHARTS) {
  const archive = archiveOf(corpus, name);
  const chart = Chart.load(archive);
  const time = () => {
    const start = performance.now();
    chart.render(REQUEST).manifest;
    return performance.now() - start;
  };
  for (let spent = 0; spent < WARM_UP_MS; ) spent += time();
  // The two take turns, so that a busy moment does not fall on one alone.
  const turns = Array.from({ length: 5 }, () => [
    median(Array.from({ length: 21 }, time)),
    Number(execFileSync(timeRenders, [archive, JSON.stringify(REQUEST)], { encoding: "utf8" })),
  ]);
  const [wasm, native] = [0, 1].map((side) => median(turns.map((turn) => turn[side])));
  console.log(
    `${name.padEnd(36)} native ${native.toFixed(2)}  wasm ${wasm.toFixed(2)}  ${(wasm / native).toFixed(1)}x`,
  );
}
