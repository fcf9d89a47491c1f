/** Shades the lines of the open template that did not run, and offers the values that reach them. */

import { Decoration } from "@codemirror/view";
import type { Input, WayIn } from "../shared/model.js";
import { button, byId, count, html } from "./dom.js";
import { decorationLayer, type Editor } from "./editor/editor.js";
import { mode } from "./embedded.js";
import { ask } from "./engine.js";
import { followOutput } from "./following.js";
import { attempt } from "./notice.js";
import type { Session } from "./session.js";

/** The worker does one thing at a time, so this waits for a pause in the typing. */
const PAUSE_MS = 600;
export const shading = decorationLayer();

export class UnrunLines {
  readonly #bar = byId("unrun");
  readonly #refresh: () => void;
  /** Another object each time that the editor is loaded. */
  #file?: { path: string };

  constructor(
    private readonly session: Session,
    private readonly editor: Editor,
  ) {
    const causes = () => [this.#file, session.work.input];
    this.#refresh = followOutput(session, "files", causes, () => attempt("tell which lines ran", () => this.#draw()));
  }

  follow(path: string): void {
    this.#file = { path };
    this.#bar.replaceChildren();
    this.#refresh();
  }

  async #draw(): Promise<void> {
    const [file, { input }] = [this.#file, this.session.work];
    const isLatest = () => file === this.#file && input === this.session.work.input;
    await new Promise((paused) => setTimeout(paused, PAUSE_MS));
    if (!file || !isLatest()) return;
    const lines = this.session.isStale ? [] : await ask("unrunLines", input, file.path);
    if (!isLatest()) return;

    const { view } = this.editor;
    const { doc } = view.state;
    const shade = Decoration.line({ class: "unrun" });
    const shades = lines.filter((line) => line <= doc.lines).map((line) => shade.range(doc.line(line).from));
    view.dispatch({ effects: shading.set.of(Decoration.set(shades, true)) });
    if (lines.length === 0) return this.#bar.replaceChildren();

    const search = async () => {
      find.disabled = true;
      const ways = await ask("waysIn", input, file.path).finally(() => find.remove());
      if (!isLatest()) return;
      this.#bar.append(...ways.map((way) => this.#offer(way, input)));
      if (ways.length === 0) this.#bar.append(html("p", {}, "No values were found that reach them from this file."));
    };
    const find = button({}, () => attempt("find the values", search), "Find values that reach them");
    this.#bar.replaceChildren(
      html("p", {}, html("span", {}, `${count(lines.length, "shaded line")} did not run.`), find),
    );
  }

  #offer(way: WayIn, input: Input): HTMLElement {
    const { line, values, kubeVersion, apiVersions = [], isUpgrade } = way;
    const needs = [
      kubeVersion && `# With Kubernetes ${kubeVersion}`,
      ...apiVersions.map((version) => `# With the API ${version}`),
      isUpgrade && "# In an upgrade, which the preview does not render",
      values.trim(),
    ];
    const canApply = !isUpgrade && (mode === "full" || (mode === "values" && !kubeVersion && !apiVersions.length));
    const apply = async () => {
      const { withValuesOf } = await import("./form/values-text.js");
      if (input !== this.session.work.input) throw new Error("your input has changed since the search");
      const settings = { ...input.settings, kubeVersion: kubeVersion ?? input.settings.kubeVersion };
      settings.apiVersions = [settings.apiVersions.trim(), ...apiVersions].filter(Boolean).join(", ");
      this.session.edit({ values: withValuesOf(input.values, values), settings });
    };
    return html(
      "div",
      { role: "group", "aria-label": `Line ${line}` },
      button({ class: "place" }, () => this.editor.goTo(line, null), `line ${line}`),
      html("pre", {}, needs.filter(Boolean).join("\n")),
      canApply && button({}, () => attempt("apply the values", apply), "Apply"),
    );
  }
}
