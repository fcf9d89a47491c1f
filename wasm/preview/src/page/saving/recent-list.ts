/** The saved works in the Open menu. */

import type { ChartSource } from "../../shared/model.js";
import { button, byId, html } from "../dom.js";
import { attempt } from "../notice.js";
import type { Shelf } from "./shelf.js";
import { listSaved, type Saved } from "./storage.js";

export function setUpRecentList(shelf: Shelf, firstExample: () => Promise<ChartSource>): void {
  const row = ({ id, name, version, summary, savedAt }: Saved) => {
    const title = `${name} ${version}`;
    const time = new Date(savedAt).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const remove = async () => {
      if (summary && !confirm(`Remove ${title}, with its ${summary}?`)) return;
      await shelf.remove(id, await firstExample());
    };
    return html(
      "li",
      {},
      button(
        { "aria-current": String(id === shelf.id) },
        () => attempt(`open ${title}`, () => shelf.returnTo(id)),
        html("span", {}, title),
        html("small", {}, summary ? `${time} · ${summary}` : time),
      ),
      button({ "aria-label": `Remove ${title}`, title: "Remove" }, () => attempt(`remove ${title}`, remove), "×"),
    );
  };
  byId("open-menu").addEventListener("beforetoggle", async ({ newState }) => {
    if (newState !== "open") return;
    byId("recent").replaceChildren();
    byId("recent").replaceChildren(...(await listSaved().catch(() => [])).map(row));
  });
}
