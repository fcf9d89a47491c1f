// Lays out the relations of each chart of a corpus, with each of its values files. Usage: node relations.corpus.js CORPUS

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Chart, CharthouseError, init, Values } from "charthouse";
import { importSource } from "./driver.js";

const { relate } = await importSource("engine/relations.ts");
const { layOut } = await importSource("engine/graph-layout.ts");
/** Lines end on the edges of boxes. */
const MARGIN = 1e-6;

function overlaps(box, [left, top], [right, bottom]) {
  const isAcross = left + MARGIN < box.x + box.width && right - MARGIN > box.x;
  return isAcross && Math.min(top, bottom) < box.y + box.height && Math.max(top, bottom) > box.y;
}

/** A curve keeps within the rectangle of its two points. */
function faultsOf({ boxes, lines }) {
  const stretches = lines.flatMap(({ points }) => points.slice(1).map((point, index) => [points[index], point]));
  const corners = ({ x, y, width, height }) => [
    [x, y],
    [x + width, y + height],
  ];
  const isCovered = (box) =>
    [...stretches, ...boxes.filter((other) => other !== box).map(corners)].some((ends) => overlaps(box, ...ends));
  return boxes.filter(isCovered).map(({ kind, name }) => `${kind} ${name}`);
}

await init();
const corpus = process.argv[2];
const faults = [];
const totals = { pictures: 0, lines: 0, "renders that fail": 0 };
for (const name of readdirSync(corpus).filter((name) => existsSync(join(corpus, name, "chart.tgz")))) {
  const chart = Chart.load(join(corpus, name, "chart.tgz"));
  for (const file of ["", ...readdirSync(join(corpus, name)).filter((file) => file.endsWith(".yaml"))]) {
    try {
      const values = Values.yaml(file && readFileSync(join(corpus, name, file), "utf8"));
      const { objects, hooks } = chart.render({ name: "demo", values, seed: 0 });
      const picture = layOut(relate([...objects, ...hooks], "default"));
      faults.push(...faultsOf(picture).map((fault) => `${name} ${file}: ${fault}`));
      totals.pictures++;
      totals.lines += picture.lines.length;
    } catch (error) {
      if (!(error instanceof CharthouseError)) throw error;
      totals["renders that fail"]++;
    }
  }
}
console.log(totals);
assert.ok(totals.lines > 0);
assert.deepEqual(faults, [], "a line or a box covers these boxes");
