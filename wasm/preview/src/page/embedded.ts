/** The page inside `<charthouse-preview>`. It neither reads nor writes saved work, so the site around it sees none. */

import type { FromPreview, ToPreview } from "../shared/embedding.js";
import { ask } from "./engine.js";
import { attempt } from "./notice.js";
import { newWork, type Session } from "./session.js";
import { fromArchive } from "./sources.js";

export type Mode = "full" | "values" | "form" | "read-only";

const wanted = new URLSearchParams(location.search).get("embed");
export const mode: Mode = wanted === null ? "full" : wanted === "values" || wanted === "form" ? wanted : "read-only";

async function show(session: Session, { chart, values, settings }: ToPreview): Promise<void> {
  if (typeof chart === "string") throw new Error(chart);
  const work = newWork(await fromArchive(chart));
  const given = Object.fromEntries(Object.entries(settings).filter(([, text]) => text));
  work.input = { ...work.input, values, settings: { ...work.input.settings, ...given } };
  session.open(work, await ask("open", work.input.chart));
}

export function startEmbedded(session: Session): void {
  const tell = (message: FromPreview) => parent.postMessage(message, "*");
  let told = "";
  addEventListener("message", ({ source, data }: MessageEvent<ToPreview>) => {
    if (source !== parent || data?.type !== "chart") return;
    told = data.values;
    attempt("open the chart", () => show(session, data));
  });
  session.on("work", () => {
    const { values } = session.work.input;
    if (values !== told) tell({ type: "values", values });
    told = values;
  });
  tell({ type: "ready" });
}
