/** The objects and lines that a value feeds, and those that it switches on or off. */

import { messageOf } from "../shared/model.js";
import { button, byId, count, html } from "./dom.js";
import { ask } from "./engine.js";
import { type Entry, entriesOf } from "./entries.js";
import type { Output, Session } from "./session.js";

const MOST_LINES = 200;
const MOST_NAMED = 20;

export class UsesPanel {
  readonly #element = byId("uses");
  /** The value that is asked for or shown. */
  #path?: string[];

  constructor(
    private readonly session: Session,
    private readonly open: (document: number, line: number) => void,
  ) {
    // What it shows holds for one input, and may quote a Secret.
    for (const topic of ["work", "secrets"] as const) session.on(topic, () => this.#close());
  }

  async show(path: string[]): Promise<void> {
    if (path.length === 0) return this.#close();
    this.#path = path;
    const content = await this.#describe(path).catch((error) => [html("p", {}, `Cannot tell: ${messageOf(error)}.`)]);
    if (path !== this.#path) return;
    const close = button({ class: "quiet", "aria-label": "Close" }, () => this.#close(), "×");
    this.#element.replaceChildren(html("h2", {}, html("code", {}, path.join(".")), close), ...content);
  }

  #close(): void {
    this.#path = undefined;
    this.#element.replaceChildren();
  }

  async #describe(path: string[]): Promise<HTMLElement[]> {
    const output = await this.session.currentOutput();
    const fed = new Set(await ask("linesFedBy", output.input, path));
    const { setting, lost = [], gaining = [] } = (await ask("switchedBy", output.input, path)) ?? {};
    const switched = lost.filter((line) => !fed.has(line));
    const others = gaining.length > MOST_NAMED ? ` and ${gaining.length - MOST_NAMED} more` : "";
    const gains = `With ${setting}, lines would be added to ${gaining.slice(0, MOST_NAMED).join(", ")}${others}.`;
    const parts = [
      ...this.#list(output, [...fed], (amount) => `It feeds ${amount}.`),
      ...this.#list(output, switched, (amount) => `With ${setting}, ${amount} would go or change.`),
      ...(gaining.length > 0 ? [html("p", {}, gains)] : []),
    ];
    return parts.length > 0 ? parts : [html("p", {}, "No line is made from it, or switched by it alone.")];
  }

  #list(output: Output, lines: number[], sentence: (amount: string) => string): HTMLElement[] {
    if (lines.length === 0) return [];
    const objects = entriesOf(output, this.session.showsSecrets).filter(({ document }) => document !== undefined);
    const within = ({ document = 0, linesBefore = 0 }: Entry) => {
      const last = linesBefore + (output.documents[document]?.lineCount ?? 0);
      return lines.filter((line) => line > linesBefore && line <= last).map((line) => line - linesBefore);
    };
    const fed = objects.map((entry) => ({ entry, own: within(entry) })).filter(({ own }) => own.length > 0);
    let room = MOST_LINES;
    const groups = fed.flatMap(({ entry: { document = 0, name, text }, own }) => {
      const [texts, shown] = [text.split("\n"), own.slice(0, room)];
      room -= shown.length;
      const links = shown.map((line) =>
        button({ class: "place" }, () => this.open(document, line), texts[line - 1]?.trim().slice(0, 200)),
      );
      const title = `${output.documents[document]?.kind} ${name}`;
      return links.length > 0
        ? html("div", { role: "group", "aria-label": title }, html("h3", {}, title), ...links)
        : [];
    });
    const cut = lines.length > MOST_LINES ? ` The first ${MOST_LINES} are shown.` : "";
    return [
      html("p", {}, sentence(`${count(lines.length, "line")} of ${count(fed.length, "object")}`) + cut),
      ...groups,
    ];
  }
}
