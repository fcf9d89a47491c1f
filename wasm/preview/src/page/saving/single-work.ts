/** Version 0.1.0 kept a single work, in a database of its own. A tab of it that is still open goes on writing there. */

import type { ChartSource } from "../../shared/model.js";
import type { Work } from "../session.js";
import { FOLDER, openDatabase, outcome, transact } from "./database.js";
import { parseWork } from "./storage.js";

const [WORK, CHARTS] = ["work", "charts"];

/** Hands any such work to `keep`, and erases it only once that has succeeded. */
export async function moveSingleWork(keep: (work: Work) => Promise<unknown>): Promise<void> {
  const database = await openDatabase(`charthouse-preview ${FOLDER}`, [WORK, CHARTS]);
  try {
    const [text, charts] = await transact(database, "readonly", (store) =>
      Promise.all([outcome<string | undefined>(store(WORK).get(WORK)), outcome<ChartSource[]>(store(CHARTS).getAll())]),
    );
    if (!text) return;
    // A blob that was read from a record may go with that record.
    for (const chart of charts) chart.contents = new Blob([await chart.contents.arrayBuffer()]);
    await keep(parseWork(text, charts));
    await transact(database, "readwrite", async (store) => {
      if ((await outcome(store(WORK).get(WORK))) !== text) return;
      for (const name of [WORK, CHARTS]) store(name).clear();
    });
  } finally {
    database.close();
  }
}
