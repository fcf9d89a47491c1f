import { byId } from "./dom.js";
import type { Session } from "./session.js";
import { whenShown } from "./tabs.js";

/**
 * Draws a costly panel only while it shows and the engine has caught up with the user, and only once for the same
 * `causes`. Returns a function that asks for a fresh look.
 */
export function followOutput(
  session: Session,
  panel: string,
  causes: () => unknown[],
  draw: () => Promise<void>,
): () => void {
  let drawn: unknown[] = [];
  const refresh = () => {
    if (byId(panel).hidden || session.isBusy || !session.work) return;
    const now = [session.output, ...causes()];
    if (drawn.length > 0 && now.every((cause, index) => cause === drawn[index])) return;
    drawn = now;
    byId(panel).ariaBusy = "true";
    draw().finally(() => {
      if (drawn === now) byId(panel).ariaBusy = "false";
    });
  };
  whenShown(panel, refresh);
  for (const topic of ["status", "work", "secrets"] as const) session.on(topic, refresh);
  return refresh;
}
