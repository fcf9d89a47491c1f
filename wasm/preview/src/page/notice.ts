/** The one message that floats over the page. */

import { messageOf } from "../shared/model.js";
import { button, byId, html } from "./dom.js";

const SHOWN_MS = 4000;
let timer: number | undefined;

export function dismissNotice(): void {
  clearTimeout(timer);
  byId("notice").replaceChildren();
}

function show(role: "status" | "alert", text: string): void {
  dismissNotice();
  const close = button({ class: "quiet", "aria-label": "Dismiss" }, dismissNotice, "×");
  byId("notice").append(html("div", { role }, html("span", {}, text), close));
}

export function notify(text: string): void {
  show("status", text);
  timer = window.setTimeout(dismissNotice, SHOWN_MS);
}

/** Runs something that the user asked for, and says so if it fails. */
export async function attempt(what: string, work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    show("alert", `Cannot ${what}: ${messageOf(error)}`);
  }
}
