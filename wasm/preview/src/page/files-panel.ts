/** The chart's templates and other files, one at a time. */

import { yaml } from "@codemirror/lang-yaml";
import type { Extension } from "@codemirror/state";
import { placeholder } from "@codemirror/view";
import { byId } from "./dom.js";
import { templateColouring } from "./editor/colouring.js";
import { Editor } from "./editor/editor.js";
import { mode } from "./embedded.js";
import { ask } from "./engine.js";
import { FilePicker } from "./file-picker.js";
import { attempt } from "./notice.js";
import type { Session } from "./session.js";
import { shading, UnrunLines } from "./unrun-lines.js";

const isTemplate = (path: string): boolean => /(^|\/)templates\//.test(path);

function languageOf(path: string): Extension {
  return isTemplate(path) ? templateColouring : /\.(ya?ml|json|lock)$/.test(path) ? yaml() : [];
}

export class FilesPanel {
  readonly editor = new Editor(byId("file-editor"));
  readonly #picker = new FilePicker((path) => attempt("show the file", () => this.show(path)));
  readonly #unrun: UnrunLines;
  readonly #revert = byId<HTMLButtonElement>("revert-file");
  #path?: string;
  #original = "";

  constructor(private readonly session: Session) {
    this.#unrun = new UnrunLines(session, this.editor);
    session.on("opened", () => this.#list());
    session.on("work", () => this.#markEdits());
    session.on("problems", () => this.editor.showProblems(session.problems, this.#path));
    this.#revert.addEventListener("click", () => {
      this.editor.replace(this.#original);
      this.editor.view.focus();
    });
  }

  async show(path: string): Promise<void> {
    this.#picker.fold();
    if (path === this.#path) return;
    const { chart } = this.session.work.input;
    const text = await ask("file", chart, path);
    if (chart !== this.session.work.input.chart) return;
    // The editor ends each line with a line feed.
    [this.#path, this.#original] = [path, text?.replace(/\r\n?/g, "\n") ?? ""];
    this.editor.load(new Map(this.session.work.input.edits).get(path) ?? this.#original, {
      extensions: text === null ? placeholder("This file is not UTF-8 text.") : [languageOf(path), shading.field],
      onEdit: text !== null && mode === "full" ? (edited) => this.#edit(path, edited) : undefined,
    });
    this.editor.showProblems(this.session.problems, path);
    this.#unrun.follow(path);
    this.#markEdits();
  }

  #edit(path: string, text: string): void {
    const others = this.session.work.input.edits.filter(([other]) => other !== path);
    this.session.edit({ edits: text === this.#original ? others : [...others, [path, text]] });
  }

  #list(): void {
    this.#picker.paths = this.session.info.paths;
    const { paths } = this.#picker;
    this.#path = undefined;
    this.editor.load("", { extensions: [] });
    const edited = this.session.work.input.edits.at(-1)?.[0];
    const first = edited ?? paths.find((path) => /deployment\./.test(path)) ?? (paths[0] as string);
    attempt("show the file", () => this.show(first));
  }

  #markEdits(): void {
    const edited = new Set(this.session.work.input.edits.map(([path]) => path));
    this.#picker.show(this.#path ?? "", edited);
    this.#revert.disabled = !edited.has(this.#path ?? "");
  }
}
