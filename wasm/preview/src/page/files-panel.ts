/** The chart's templates and other files, one at a time. */

import { yaml } from "@codemirror/lang-yaml";
import type { Extension } from "@codemirror/state";
import { placeholder } from "@codemirror/view";
import { byId, html } from "./dom.js";
import { templateColouring } from "./editor/colouring.js";
import { Editor } from "./editor/editor.js";
import { mode } from "./embedded.js";
import { ask } from "./engine.js";
import { attempt } from "./notice.js";
import type { Session } from "./session.js";

const isTemplate = (path: string): boolean => /(^|\/)templates\//.test(path);

function languageOf(path: string): Extension {
  return isTemplate(path) ? templateColouring : /\.(ya?ml|json|lock)$/.test(path) ? yaml() : [];
}

/** The chart's own templates, then its other files, then its subcharts. */
function rankOf(path: string): number {
  return path.startsWith("templates/") ? 0 : path.startsWith("charts/") ? 2 : 1;
}

export class FilesPanel {
  readonly editor = new Editor(byId("file-editor"));
  readonly #picker = byId<HTMLSelectElement>("file-picker");
  readonly #revert = byId<HTMLButtonElement>("revert-file");
  #path?: string;
  #original = "";

  constructor(private readonly session: Session) {
    session.on("opened", () => this.#list());
    session.on("work", () => this.#markEdits());
    session.on("problems", () => this.editor.showProblems(session.problems, this.#path));
    this.#picker.addEventListener("change", () => attempt("show the file", () => this.show(this.#picker.value)));
    this.#revert.addEventListener("click", () => {
      this.editor.replace(this.#original);
      this.editor.view.focus();
    });
  }

  async show(path: string): Promise<void> {
    if (path === this.#path) return;
    const { chart } = this.session.work.input;
    const text = await ask("file", chart, path);
    if (chart !== this.session.work.input.chart) return;
    // The editor ends each line with a line feed.
    [this.#path, this.#original, this.#picker.value] = [path, text?.replace(/\r\n?/g, "\n") ?? "", path];
    this.editor.load(new Map(this.session.work.input.edits).get(path) ?? this.#original, {
      extensions: text === null ? placeholder("This file is not UTF-8 text.") : languageOf(path),
      onEdit: text !== null && mode === "full" ? (edited) => this.#edit(path, edited) : undefined,
    });
    this.editor.showProblems(this.session.problems, path);
    this.#markEdits();
  }

  #edit(path: string, text: string): void {
    const others = this.session.work.input.edits.filter(([other]) => other !== path);
    this.session.edit({ edits: text === this.#original ? others : [...others, [path, text]] });
  }

  #list(): void {
    const paths = this.session.info.paths.toSorted((first, second) => rankOf(first) - rankOf(second));
    this.#picker.replaceChildren(...paths.map((path) => html("option", { value: path }, path)));
    this.#path = undefined;
    this.editor.load("", { extensions: [] });
    const edited = this.session.work.input.edits.at(-1)?.[0];
    const first = edited ?? paths.find((path) => /deployment\./.test(path)) ?? (paths[0] as string);
    attempt("show the file", () => this.show(first));
  }

  #markEdits(): void {
    const edited = new Set(this.session.work.input.edits.map(([path]) => path));
    for (const option of this.#picker.options) {
      const label = edited.has(option.value) ? `${option.value} (edited)` : option.value;
      if (option.textContent !== label) option.textContent = label;
    }
    this.#revert.disabled = !edited.has(this.#path ?? "");
  }
}
