import { byId } from "./dom.js";
import { moveByArrows } from "./keyboard.js";

const listeners = new Map<string, () => void>();

/** Shows a panel, and the panels around it. */
export function showPanel(id: string): void {
  const outer = byId(id).parentElement?.closest("[role=tabpanel]");
  if (outer) showPanel(outer.id);
  for (const tab of byId(`${id}-tab`).parentElement?.children ?? []) {
    const panel = byId(tab.getAttribute("aria-controls") as string);
    panel.hidden = panel.id !== id;
    tab.setAttribute("aria-selected", String(!panel.hidden));
    tab.setAttribute("tabindex", panel.hidden ? "-1" : "0");
  }
  for (const { id: shown } of [byId(id), ...byId(id).querySelectorAll("[role=tabpanel]:not([hidden])")]) {
    listeners.get(shown)?.();
  }
}

export function isShown(id: string): boolean {
  return byId(id).closest("[hidden]") === null;
}

export function whenShown(id: string, listener: () => void): void {
  listeners.set(id, listener);
}

/** A narrow screen has room for one side at a time. */
export function showSide(side: "input" | "output"): void {
  document.body.dataset.side = side;
  for (const name of ["input", "output"]) byId(`show-${name}`).setAttribute("aria-pressed", String(name === side));
}

export function setUpTabs(): void {
  for (const list of document.querySelectorAll<HTMLElement>("[role=tablist]")) moveByArrows(list);
  for (const tab of document.querySelectorAll("[role=tab]")) {
    tab.addEventListener("click", () => showPanel(tab.getAttribute("aria-controls") as string));
  }
  for (const side of ["input", "output"] as const) byId(`show-${side}`).addEventListener("click", () => showSide(side));
}
