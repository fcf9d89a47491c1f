/** The objects and lines that a value feeds. */

import { messageOf } from "../shared/model.js";
import { button, byId, count, html } from "./dom.js";
import { ask } from "./engine.js";
import { type Entry, entriesOf } from "./entries.js";
import type { Session } from "./session.js";

const MOST_LINES = 200;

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
    const lines = await ask("linesFedBy", output.input, path);
    if (lines.length === 0) return [html("p", {}, "No line is made from it. It may still switch lines on or off.")];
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
      html("p", {}, `It feeds ${count(lines.length, "line")} of ${count(fed.length, "object")}.${cut}`),
      ...groups,
    ];
  }
}
