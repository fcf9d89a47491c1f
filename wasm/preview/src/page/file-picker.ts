/** Chooses one of the chart's files, from a list that can be searched. */

import { button, byId, count, html } from "./dom.js";
import { moveByArrows } from "./keyboard.js";
import { Search } from "./search.js";

const MOST_LISTED = 500;

/** The chart's own templates, then its other files, then its subcharts. */
function rankOf(path: string): number {
  return path.startsWith("templates/") ? 0 : path.startsWith("charts/") ? 2 : 1;
}

export class FilePicker {
  readonly #button = byId<HTMLButtonElement>("file-picker");
  readonly #chooser = byId("file-chooser");
  readonly #search = byId<HTMLInputElement>("file-search");
  readonly #list = byId("file-list");
  #paths: string[] = [];
  #edited = new Set<string>();

  constructor(private readonly pick: (path: string) => unknown) {
    this.#button.addEventListener("click", () => this.#unfold(this.#chooser.hidden !== false));
    this.#search.addEventListener("input", () => this.#draw());
    this.#search.addEventListener("keydown", (event) => {
      const first = this.#list.querySelector("button");
      if (event.key === "Enter") first?.click();
      else if (event.key === "ArrowDown") first?.focus();
      else return;
      event.preventDefault();
    });
    this.#chooser.addEventListener("keydown", ({ key }) => key === "Escape" && this.#unfold(false));
    moveByArrows(this.#list, { presses: false });
  }

  get paths(): string[] {
    return this.#paths;
  }

  set paths(paths: string[]) {
    this.#paths = paths.toSorted((first, second) => rankOf(first) - rankOf(second));
    this.fold();
  }

  show(path: string, edited: Set<string>): void {
    this.#edited = edited;
    [this.#button.value, this.#button.title] = [path, path];
    this.#button.replaceChildren(...this.#label(path));
  }

  fold(): void {
    [this.#chooser.hidden, this.#button.ariaExpanded] = [true, "false"];
  }

  #unfold(isOpen: boolean): void {
    [this.#chooser.hidden, this.#button.ariaExpanded, this.#search.value] = [!isOpen, String(isOpen), ""];
    if (isOpen) this.#draw();
    (isOpen ? this.#search : this.#button).focus();
  }

  #label(path: string): HTMLElement[] {
    const mark = html("span", { class: "badge modified" }, this.#edited.has(path) && "edited");
    return [html("span", { class: "path" }, html("bdi", {}, path)), mark];
  }

  #draw(): void {
    const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);
    const found = Search.of(this.#search.value)?.rank(this.#paths, nameOf, (path) => path) ?? this.#paths;
    const items = found.slice(0, MOST_LISTED).map((path, index) => {
      const attributes = { title: path, tabindex: index ? -1 : 0, "aria-current": String(path === this.#button.value) };
      const choose = () => {
        this.#unfold(false);
        this.pick(path);
      };
      return button(attributes, choose, ...this.#label(path));
    });
    const leftOut = found.length - items.length;
    const remark = leftOut > 0 ? `${count(leftOut, "more file")}: search to find them.` : "";
    this.#list.replaceChildren(...items, html("p", {}, found.length > 0 ? remark : "Nothing matches."));
    this.#list.scrollTop = 0;
  }
}
