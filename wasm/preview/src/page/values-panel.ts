/** The user's values, beside their form, and the chart's defaults and README. */

import { yaml } from "@codemirror/lang-yaml";
import type { Extension } from "@codemirror/state";
import { placeholder } from "@codemirror/view";
import { type Input, type Markup, messageOf, VALUES_FILE } from "../shared/model.js";
import { isBlankOrComment, keysAt } from "../shared/outline.js";
import { byId, emptyState, html } from "./dom.js";
import { valuesCompletion } from "./editor/completion.js";
import { Editor } from "./editor/editor.js";
import { onPress } from "./editor/pressing.js";
import { mode } from "./embedded.js";
import { ask } from "./engine.js";
import type { Form } from "./form/form.js";
import { attempt } from "./notice.js";
import type { Session } from "./session.js";
import { isShown, whenShown } from "./tabs.js";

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
  readonly #pressing: Extension;
  #originalDefaults = "";
  #shownDefaults?: string;
  #readmeOf?: Input;
  #form?: Promise<Form>;

  constructor(
    private readonly session: Session,
    private readonly showUses: (path: string[]) => void,
  ) {
    this.#pressing = onPress("Alt-Enter", (offset, { state: { doc } }) => {
      const line = doc.lineAt(offset);
      showUses(isBlankOrComment(line.text) ? [] : keysAt(doc.iterLines(1, line.number + 1)));
    });
    session.on("opened", () => this.#open());
    session.on("work", () => {
      this.values.follow(session.work.input.values);
      this.#showDefaults();
      this.#showReadme();
    });
    session.on("problems", () => {
      this.values.showProblems(session.problems, VALUES_FILE);
      this.defaults.showProblems(session.problems, DEFAULTS_FILE);
    });
    whenShown("readme", () => this.#showReadme());
    whenShown("form", () => attempt("show the form", () => this.#showForm()));
  }

  async #open(): Promise<void> {
    const { chart, values } = this.session.work.input;
    const isLocked = mode === "read-only";
    const completion = valuesCompletion((path) => ask("suggest", this.session.work.input, path));
    this.values.load(values, {
      extensions: [
        yaml(),
        this.#pressing,
        isLocked ? placeholder("# No overrides: the defaults apply.") : [completion, placeholder(HINT)],
      ],
      onEdit: isLocked ? undefined : (text) => this.session.edit({ values: text }),
    });
    this.#originalDefaults = (await ask("file", chart, DEFAULTS_FILE).catch(() => null)) ?? "";
    this.#showDefaults();
  }

  #showDefaults(): void {
    const text = new Map(this.session.work.input.edits).get(DEFAULTS_FILE) ?? this.#originalDefaults;
    if (text === this.#shownDefaults) return;
    this.#shownDefaults = text;
    this.defaults.load(text, {
      extensions: [yaml(), this.#pressing, placeholder("# The chart has no default values.")],
    });
  }

  async #showForm(): Promise<void> {
    this.#form ??= import("./form/form.js").then(({ Form }) => new Form(this.session, this.showUses));
    await (await this.#form).refresh();
  }

  async #showReadme(): Promise<void> {
    const input = this.session.work?.input;
    if (!input || !isShown("readme")) return;
    if (input.chart === this.#readmeOf?.chart && input.edits === this.#readmeOf.edits) return;
    this.#readmeOf = input;
    const children = await ask("readme", input).catch((error) => [`Cannot show the README: ${messageOf(error)}`]);
    const content =
      children.length > 0 ? nodeOf({ tag: "article", children }) : emptyState("No README", "The chart has none.");
    byId("readme").replaceChildren(content);
  }
}
