/** How the output differs from that of the defaults, of a pinned state, of a second version, or of the other Helm. */

import type { ObjectDiff } from "charthouse";
import { type Input, messageOf } from "../shared/model.js";
import { drawLines } from "./diff-lines.js";
import { byId, count, emptyState, html } from "./dom.js";
import { ask } from "./engine.js";
import { followOutput } from "./following.js";
import { attempt } from "./notice.js";
import { setUpPickers } from "./opening.js";
import type { Baseline, Session, Work } from "./session.js";
import { drawValuesReport } from "./values-report.js";

/** Past this many lines, an object's lines are drawn when it is unfolded. */
const UNFOLDED_LINES = 1500;
const MOST_OBJECTS = 500;

const ABSENT: Record<Baseline, [string, string]> = {
  defaults: ["", ""],
  pinned: ["Nothing is pinned", "Pin the current state, then edit to see what changes."],
  version: ["No second version", "Open another version of the chart. It is rendered with your values."],
  helm: ["", ""],
};

function withHelm(input: Input, helmVersion: string): Input {
  return { ...input, settings: { ...input.settings, helmVersion } };
}

function baselineOf({ baseline, pinned, version }: Work, input: Input): Input | undefined {
  if (baseline === "defaults") return { ...input, edits: [], values: "" };
  if (baseline === "helm") return withHelm(input, "3");
  return baseline === "pinned" ? pinned : version && { ...input, chart: version.chart, edits: [] };
}

function drawChanges(changes: ObjectDiff[], releaseNamespace: string): HTMLElement[] {
  const namesNamespaces = changes.some(({ namespace }) => namespace && namespace !== releaseNamespace);
  let room = UNFOLDED_LINES;
  return changes.slice(0, MOST_OBJECTS).map((change) => {
    const { action, kind, name, namespace, fields, restartsPods, holdsData, inCrds, unapplied, unified } = change;
    const lines = unified.slice(unified.indexOf("\n@@") + 1, -1).split("\n");
    const immutable = fields.filter((field) => field.immutable).map((field) => field.path);
    const heading = html(
      "summary",
      {},
      html("span", { class: `badge ${action}` }, action),
      html("span", { class: "kind" }, kind),
      html("strong", {}, name),
      namesNamespaces && namespace && html("span", { class: "kind" }, `in ${namespace}`),
      holdsData && html("span", { class: "badge error" }, "holds data"),
      inCrds &&
        html("span", { class: "badge warning" }, `crds/: ${unapplied ? "not applied" : "applied"} by an upgrade`),
      restartsPods && html("span", { class: "badge warning" }, "restarts pods"),
      immutable.length > 0 && html("span", { class: "badge error" }, `immutable: ${immutable.join(", ")}`),
    );
    const details = html("details", {}, heading);
    const fill = () => details.children.length === 1 && details.append(drawLines(lines));
    details.addEventListener("toggle", fill);
    details.open = lines.length <= room;
    room -= details.open ? lines.length : 0;
    if (details.open) fill();
    return details;
  });
}

/** There is one only between two charts, which both get the current values. */
async function valuesReport(from: Input, to: Input, current: Input, showsSecrets: boolean): Promise<HTMLElement[]> {
  if (from.chart.id === to.chart.id && `${from.edits}` === `${to.edits}`) return [];
  const report = ask("valuesReport", from, { ...current, chart: to.chart, edits: to.edits }, showsSecrets);
  return report.then(drawValuesReport, (error) => [html("p", {}, `Cannot report on the values: ${messageOf(error)}`)]);
}

async function compare(session: Session, isReversed: boolean): Promise<HTMLElement[]> {
  const { work, output, showsSecrets } = session;
  if (!output) return [];
  const baseline = baselineOf(work, output.input);
  if (!baseline) return [emptyState(...ABSENT[work.baseline])];
  const names = { defaults: "the defaults", pinned: "the pinned state", version: work.version?.title, helm: "Helm 3" };
  const name = names[work.baseline];
  // People move from Helm 3 to Helm 4, whichever of them the page shows.
  const isMove = work.baseline === "helm";
  const [current, currentName] = isMove ? [withHelm(output.input, "4"), "Helm 4"] : [output.input, "the current state"];
  const [from, to] = isReversed ? [current, baseline] : [baseline, current];
  try {
    const changes = await ask("diff", from, to, showsSecrets);
    const report = await valuesReport(from, to, current, showsSecrets);
    const sameness = isMove ? `with ${name} and ${currentName}` : `as with ${name}`;
    if (changes.length === 0) return [...report, emptyState("No differences", `The objects are the same ${sameness}.`)];
    const direction = isReversed ? `from ${currentName} to ${name}` : `from ${name} to ${currentName}`;
    const cut = changes.length > MOST_OBJECTS ? ` The first ${MOST_OBJECTS} are shown.` : "";
    const summary = html("p", {}, `${count(changes.length, "object")} changed ${direction}.${cut}`);
    return [...report, summary, ...drawChanges(changes, current.settings.namespace.trim() || "default")];
  } catch (error) {
    return [emptyState(`Cannot compare ${isMove ? `${currentName} ` : ""}with ${name}`, messageOf(error))];
  }
}

export function setUpDiffPanel(session: Session): void {
  const [picker, reverse] = [byId<HTMLSelectElement>("baseline"), byId<HTMLInputElement>("reverse")];
  let latest: unknown;
  let clearings = 0;
  // At once, even while the panel is hidden: what it has drawn, or is about to, may show secrets.
  session.on("secrets", () => {
    latest = undefined;
    clearings++;
    byId("changes").replaceChildren();
  });
  const causes = () => [session.work.baseline, session.work.pinned, session.work.version, clearings, reverse.checked];
  const refresh = followOutput(session, "diff", causes, async () => {
    const comparing = compare(session, reverse.checked);
    latest = comparing;
    const elements = await comparing;
    if (latest === comparing) byId("changes").replaceChildren(...elements);
  });
  session.on("work", () => {
    picker.value = session.work.baseline;
    byId("pin").hidden = picker.value !== "pinned";
    byId("version-pickers").hidden = picker.value !== "version";
  });
  reverse.addEventListener("change", refresh);
  picker.addEventListener("change", () => session.compareWith({ baseline: picker.value as Baseline }));
  const pin = async () => session.compareWith({ pinned: (await session.currentOutput()).input });
  byId("pin").addEventListener("click", () => attempt("pin this state", pin));
  setUpPickers("version", async (chart) => {
    const { name, version } = (await ask("open", chart)).metadata;
    session.compareWith({ version: { chart, title: `${name} ${version}` } });
  });
}
