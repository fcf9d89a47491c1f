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
const WARM_UP_MS = 1500;

const [timeRenders, corpus] = process.argv.slice(2);
await init();
console.log("wasm against native, ms a render (goal: within 3x)");
for (const name of CHARTS) {
  const archive = archiveOf(corpus, name);
  const chart = Chart.load(archive);
  const time = () => {
    const start = performance.now();
    chart.render({ name: "r", kubeVersion: "1.34.0", seed: 1 }).manifest;
    return performance.now() - start;
  };
  for (let spent = 0; spent < WARM_UP_MS; ) spent += time();
  const wasm = median(Array.from({ length: 51 }, time));
  const native = Number(execFileSync(timeRenders, [archive], { encoding: "utf8" }));
  console.log(
    `${name.padEnd(36)} native ${native.toFixed(2)}  wasm ${wasm.toFixed(2)}  ${(wasm / native).toFixed(1)}x`,
  );
}
