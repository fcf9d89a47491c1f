/** The list of entries by group. It is drawn again only when its names change. */

import { button, byId, count, html } from "./dom.js";
import type { Entry } from "./entries.js";
import { moveByArrows } from "./keyboard.js";

const MOST_LISTED = 1000;

export class ObjectList {
  readonly #element = byId("object-list");
  #buttons = new Map<string, HTMLElement>();
  #drawn?: string;
  #selected?: string;

  constructor(private readonly select: (key: string) => void) {
    moveByArrows(this.#element);
  }

  show(entries: Entry[], selected: string | undefined, changed: Set<string>): void {
    const listed = entries.slice(0, MOST_LISTED);
    const names = JSON.stringify([
      entries.length,
      listed.map(({ key, group, name, detail }) => [key, group, name, detail]),
    ]);
    if (names !== this.#drawn) this.#draw(listed, entries.length - listed.length);
    this.#drawn = names;
    const tabStop = this.#buttons.has(selected ?? "") ? selected : listed[0]?.key;
    for (const [key, item] of this.#buttons) {
      item.classList.toggle("changed", changed.has(key));
      if (item.ariaCurrent !== String(key === selected)) item.ariaCurrent = String(key === selected);
      if ((item.tabIndex === 0) !== (key === tabStop)) item.tabIndex = key === tabStop ? 0 : -1;
    }
    if (selected !== this.#selected) this.#scrollTo(this.#buttons.get(selected ?? ""));
    this.#selected = selected;
  }

  /** `scrollIntoView` would also scroll a site that embeds the page. */
  #scrollTo(item: HTMLElement | undefined): void {
    const { scrollTop, clientHeight } = this.#element;
    if (!item || (item.offsetTop >= scrollTop && item.offsetTop + item.offsetHeight <= scrollTop + clientHeight))
      return;
    this.#element.scrollTop = item.offsetTop - clientHeight / 2;
  }

  #draw(entries: Entry[], leftOut: number): void {
    // Runs rather than whole groups, since a search ranks the entries.
    const groups: [group: string, items: HTMLElement[]][] = [];
    this.#buttons = new Map();
    for (const { key, group, name, detail } of entries) {
      const item = button(
        { title: name },
        () => this.select(key),
        html("span", {}, name),
        detail && html("small", {}, detail),
      );
      this.#buttons.set(key, item);
      if (groups.at(-1)?.[0] !== group) groups.push([group, []]);
      groups.at(-1)?.[1].push(item);
    }
    const sections = groups.map(([group, items]) => {
      const number = group !== "Release" && html("span", {}, String(items.length));
      return html(
        "div",
        { role: "group", "aria-label": group },
        html("h3", {}, html("span", {}, group), number),
        ...items,
      );
    });
    const remark =
      leftOut > 0 ? `${count(leftOut, "more object")}: search to find them.` : entries.length ? "" : "Nothing matches.";
    this.#element.replaceChildren(...sections, html("p", {}, remark));
  }
}
