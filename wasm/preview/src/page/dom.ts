/** Builds elements. Text only ever becomes text nodes. */

type Child = Node | string | false | null | undefined;
type Attributes = Record<string, string | number | undefined>;

function fill<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

export function html<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag: keyof SVGElementTagNameMap, attributes: Attributes = {}, ...children: Child[]): SVGElement {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function button(attributes: Attributes, press: () => unknown, ...children: Child[]): HTMLButtonElement {
  const element = html("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", press);
  return element;
}

export function byId<E extends HTMLElement = HTMLElement>(id: string): E {
  return document.getElementById(id) as E;
}

export function emptyState(title: string, ...detail: Child[]): HTMLElement {
  return html("div", { class: "empty" }, html("strong", {}, title), html("p", {}, ...detail));
}

/** A name that may wrap after each `separator`. */
export function wrapping(name: string, separator: string): Child[] {
  return name.split(separator).flatMap((part, index) => (index ? [separator, html("wbr"), part] : part));
}

export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** The page's policy on trusted types lets only these two be run. */
export function scriptUrl(name: "worker.js" | "../service-worker.js"): string {
  return trusted.createScriptURL(name);
}

const rules = { createScriptURL: (name: string) => new URL(name, import.meta.url).href };
const { trustedTypes } = globalThis as { trustedTypes?: { createPolicy<R>(name: string, rules: R): R } };
const trusted = trustedTypes?.createPolicy("own-scripts", rules) ?? rules;
