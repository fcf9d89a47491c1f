/** The user's values, beside the chart's defaults and README. */

import { yaml } from "@codemirror/lang-yaml";
import { placeholder } from "@codemirror/view";
import { type ChartSource, type Markup, messageOf, VALUES_FILE } from "../shared/model.js";
import { byId, emptyState, html } from "./dom.js";
import { valuesCompletion } from "./editor/completion.js";
import { Editor } from "./editor/editor.js";
import { mode } from "./embedded.js";
import { ask } from "./engine.js";
import type { Session } from "./session.js";
import { whenShown } from "./tabs.js";

export const DEFAULTS_FILE = "values.yaml";
const HINT = "# Your overrides. Ctrl+Space lists the keys.";

function nodeOf(markup: Markup): Node | string {
  if (typeof markup === "string") return markup;
  const link = markup.href ? { href: markup.href, target: "_blank", rel: "noopener noreferrer" } : {};
  const element = html(markup.tag, link);
  for (const child of markup.children) element.append(nodeOf(child));
  return element;
}

export class ValuesPanel {
  readonly values = new Editor(byId("values-editor"));
  readonly defaults = new Editor(byId("defaults"));
  #originalDefaults = "";
  #shownDefaults?: string;
  #readmeOf?: ChartSource;

  constructor(private readonly session: Session) {
    session.on("opened", () => this.#open());
    session.on("work", () => this.#showDefaults());
    session.on("problems", () => {
      this.values.showProblems(session.problems, VALUES_FILE);
      this.defaults.showProblems(session.problems, DEFAULTS_FILE);
    });
    whenShown("readme", () => this.#showReadme());
  }

  async #open(): Promise<void> {
    const { chart, values } = this.session.work.input;
    const isLocked = mode === "read-only";
    const completion = valuesCompletion((path) => ask("suggest", chart, path));
    this.values.load(values, {
      extensions: [
        yaml(),
        isLocked ? placeholder("# No overrides: the defaults apply.") : [completion, placeholder(HINT)],
      ],
      onEdit: isLocked ? undefined : (text) => this.session.edit({ values: text }),
    });
    this.#originalDefaults = (await ask("file", chart, DEFAULTS_FILE).catch(() => null)) ?? "";
    this.#showDefaults();
    if (!byId("readme").hidden) this.#showReadme();
  }

  #showDefaults(): void {
    const text = new Map(this.session.work.input.edits).get(DEFAULTS_FILE) ?? this.#originalDefaults;
    if (text === this.#shownDefaults) return;
    this.#shownDefaults = text;
    this.defaults.load(text, { extensions: [yaml(), placeholder("# The chart has no default values.")] });
  }

  async #showReadme(): Promise<void> {
    const chart = this.session.work?.input.chart;
    if (chart === this.#readmeOf) return;
    this.#readmeOf = chart;
    const children = await ask("readme", chart).catch((error) => [`Cannot show the README: ${messageOf(error)}`]);
    const content =
      children.length > 0 ? nodeOf({ tag: "article", children }) : emptyState("No README", "The chart has none.");
    byId("readme").replaceChildren(content);
  }
}
