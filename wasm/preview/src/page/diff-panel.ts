/** How the output differs from that of the defaults, of a pinned state, of a second version, or of the other Helm. */

import type { ObjectDiff } from "charthouse";
import { type Input, messageOf } from "../shared/model.js";
import { byId, count, emptyState, html } from "./dom.js";
import { ask } from "./engine.js";
import { followOutput } from "./following.js";
import { setUpPickers } from "./opening.js";
import type { Baseline, Session, Work } from "./session.js";

/** Past this many lines, an object's lines are drawn when it is unfolded. */
const UNFOLDED_LINES = 1500;
const MOST_LINES = 5000;
const MOST_OBJECTS = 500;
const LINE_CLASSES: Record<string, string> = { "+": "added", "-": "removed", "@": "gap" };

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

function drawLines(lines: string[]): HTMLElement {
  const rows = lines.slice(0, MOST_LINES).map((line) => html("div", { class: LINE_CLASSES[line.charAt(0)] }, line));
  const rest =
    lines.length > MOST_LINES && html("div", { class: "gap" }, count(lines.length - MOST_LINES, "more line"));
  return html("pre", {}, html("code", {}, ...rows, rest));
}

function drawChanges(changes: ObjectDiff[]): HTMLElement[] {
  let room = UNFOLDED_LINES;
  return changes.slice(0, MOST_OBJECTS).map((change) => {
    const { action, kind, name, fields, restartsPods, holdsData, inCrds, unapplied, unified } = change;
    const lines = unified.slice(unified.indexOf("\n@@") + 1, -1).split("\n");
    const immutable = fields.filter((field) => field.immutable).map((field) => field.path);
    const heading = html(
      "summary",
      {},
      html("span", { class: `badge ${action}` }, action),
      html("span", { class: "kind" }, kind),
      html("strong", {}, name),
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
    const sameness = isMove ? `with ${name} and ${currentName}` : `as with ${name}`;
    if (changes.length === 0) return [emptyState("No differences", `The objects are the same ${sameness}.`)];
    const direction = isReversed ? `from ${currentName} to ${name}` : `from ${name} to ${currentName}`;
    const cut = changes.length > MOST_OBJECTS ? ` The first ${MOST_OBJECTS} are shown.` : "";
    return [html("p", {}, `${count(changes.length, "object")} changed ${direction}.${cut}`), ...drawChanges(changes)];
  } catch (error) {
    return [emptyState(`Cannot compare ${isMove ? `${currentName} ` : ""}with ${name}`, messageOf(error))];
  }
}

export function setUpDiffPanel(session: Session): void {
  const [picker, reverse] = [byId<HTMLSelectElement>("baseline"), byId<HTMLInputElement>("reverse")];
  const causes = () => [
    session.work.baseline,
    session.work.pinned,
    session.work.version,
    session.showsSecrets,
    reverse.checked,
  ];
  let latest: unknown;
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
  byId("pin").addEventListener("click", () => session.compareWith({ pinned: session.output?.input }));
  setUpPickers("version", async (chart) => {
    const { name, version } = (await ask("open", chart)).metadata;
    session.compareWith({ version: { chart, title: `${name} ${version}` } });
  });
}
