/** The list of diagnostics, and the signs that the output is on its way or out of date. */

import type { Problem } from "../shared/model.js";
import { button, byId, count, html } from "./dom.js";
import { canGoTo, type Inputs } from "./inputs.js";
import type { Session } from "./session.js";

const MOST_LISTED = 200;
const NOUNS = { error: "error", warning: "warning", info: "note" };

/** The engine puts names between backticks. */
function withCode(text: string): (string | HTMLElement)[] {
  return text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? html("code", {}, part) : part));
}

function row({ severity, code, message, help, place, related }: Problem, inputs: Inputs): HTMLElement {
  const text = [...withCode(message), help && html("span", { class: "help" }, ...withCode(help))];
  const attributes = { class: "message" };
  return html(
    "li",
    {},
    html("span", { class: `badge ${severity}`, title: code }, NOUNS[severity]),
    canGoTo(place)
      ? button({ ...attributes, tabindex: -1 }, () => inputs.goTo(place), ...text)
      : html("span", attributes, ...text),
    html("span", { class: "places" }, ...[place ?? [], related].flat().map((one) => inputs.link(one))),
  );
}

function summary(problems: Problem[]): HTMLElement[] {
  if (problems.length === 0) return [html("span", { class: "badge fine" }, "No problems")];
  return Object.entries(NOUNS).flatMap(([severity, noun]) => {
    const number = problems.filter((problem) => problem.severity === severity).length;
    return number > 0 ? html("span", { class: `badge ${severity}` }, count(number, noun)) : [];
  });
}

export function setUpProblemsPanel(session: Session, inputs: Inputs): void {
  let drawn = "";
  session.on("problems", () => {
    const json = JSON.stringify(session.problems);
    if (json === drawn) return;
    drawn = json;
    byId("problem-counts").replaceChildren(...summary(session.problems));
    byId("problem-list").replaceChildren(
      ...session.problems.slice(0, MOST_LISTED).map((problem) => row(problem, inputs)),
    );
  });
  const showStatus = () => {
    byId("output").setAttribute("aria-busy", String(session.isBusy));
    byId("stale").hidden = !(session.isStale && session.output);
  };
  session.on("status", showStatus);
  session.on("output", showStatus);
}
