/** The work on each chart: saves the open one as it changes, and puts another in its place. */

import type { ChartInfo, ChartSource } from "../../shared/model.js";
import { count } from "../dom.js";
import { abandonRender, ask } from "../engine.js";
import { attempt, dismissNotice, notify } from "../notice.js";
import { newWork, type Session, type Work } from "../session.js";
import { haveSameFiles } from "../sources.js";
import { moveSingleWork } from "./single-work.js";
import { listSaved, load, remove, Slot, save } from "./storage.js";

function describe({ input, pinned }: Work, { metadata }: ChartInfo) {
  const parts = [
    input.values.trim() && "values",
    input.edits.length > 0 && count(input.edits.length, "edited file"),
    input.settings.lookup.trim() && "lookup objects",
    pinned && "a pinned state",
  ];
  return { name: metadata.name, version: metadata.version, summary: parts.filter(Boolean).join(", ") };
}

function inspect(chart: ChartSource): Promise<ChartInfo> {
  abandonRender();
  return ask("open", chart);
}

export class Shelf {
  #slot = new Slot();
  /** The work that needs no saving. */
  #saved?: Work;
  #saving: Promise<unknown> = Promise.resolve();
  #hasFailed = false;

  constructor(private readonly session: Session) {
    session.on("work", () => this.#save());
    addEventListener("beforeunload", (event) => this.#isAtRisk() && event.preventDefault());
  }

  /** The id of the open work. */
  get id(): string {
    return this.#slot.id;
  }

  /** Opens the work of this tab, or else the latest. False if there is none. */
  async resume(): Promise<boolean> {
    const keep = async (work: Work) => save(new Slot(), work, describe(work, await inspect(work.input.chart)));
    await attempt("open your last chart", () => moveSingleWork(keep));
    const all = await listSaved().catch(() => []);
    const saved = all.find(({ id }) => id === history.state?.work) ?? all[0];
    if (saved) await attempt("open your last chart", () => this.returnTo(saved.id));
    return this.session.work !== undefined;
  }

  async returnTo(id: string): Promise<void> {
    if (id === this.id) return;
    const { work, slot } = await load(id);
    await this.#replace(slot, await inspect(work.input.chart), () => work, work);
  }

  /**
   * The same files open with all of their work. Other files of a chart with that name take its values and settings;
   * they take its place in the list too, unless that has another version or edited files.
   */
  async open(chart: ChartSource): Promise<void> {
    const info = await inspect(chart);
    const earlier = await this.#earlierWork(info);
    if (!earlier) return this.#replace(new Slot(), info, () => newWork(chart, this.session.work?.input.settings));
    const isSame = await haveSameFiles(earlier.work.input.chart, chart);
    // The user may still be typing.
    const latest = () => (earlier.slot === this.#slot ? this.session.work : earlier.work);
    if (isSame) return this.#replace(earlier.slot, info, () => ({ ...latest() }));
    const isSuperseded = earlier.version === info.metadata.version && latest().input.edits.length === 0;
    const work = () => ({ ...latest(), input: { ...latest().input, chart, edits: [] } });
    await this.#replace(isSuperseded ? earlier.slot : new Slot(), info, work);
    if (earlier.work.input.edits.length > 0)
      notify("These files differ. Your edits of the earlier ones are under Open.");
  }

  /** If it is the open work, `substitute` is opened afresh. */
  async remove(id: string, substitute: ChartSource): Promise<void> {
    if (id === this.id) {
      const work = newWork(substitute);
      await this.#replace(new Slot(), await inspect(substitute), () => work, work);
    }
    await remove(id);
  }

  async #earlierWork({ metadata }: ChartInfo): Promise<{ work: Work; slot: Slot; version: string } | undefined> {
    const named = (await listSaved().catch(() => [])).filter(({ name }) => name === metadata.name);
    const saved = named.find(({ version }) => version === metadata.version);
    const open = this.session.info?.metadata;
    if (open?.name === metadata.name && (open.version === metadata.version || !saved)) {
      return { work: this.session.work, slot: this.#slot, version: open.version };
    }
    const earlier = saved ?? named[0];
    return earlier && { ...(await load(earlier.id)), version: earlier.version };
  }

  async #replace(slot: Slot, info: ChartInfo, work: () => Work, saved?: Work): Promise<void> {
    await this.#saving;
    const question = "This browser could not save your work on the open chart. Leave that work?";
    if (slot !== this.#slot && this.#isAtRisk() && !confirm(question)) return;
    const next = work();
    [this.#slot, this.#saved] = [slot, saved];
    if (this.session.work) dismissNotice();
    this.#remember();
    this.session.open(next, info);
  }

  #isAtRisk(): boolean {
    return this.#hasFailed && describe(this.session.work, this.session.info).summary !== "";
  }

  /** So that a reload returns to this tab's own work. */
  #remember(): void {
    history.replaceState({ work: this.id }, "");
  }

  #save(): void {
    const { work, info } = this.session;
    if (work === this.#saved) return;
    this.#saved = work;
    this.#saving = save(this.#slot, work, describe(work, info)).then(
      (isCopied) => {
        this.#hasFailed = false;
        if (!isCopied) return;
        this.#remember();
        notify("Another tab has edited this chart too. Both are kept, under Open.");
      },
      (error) => {
        if (!this.#hasFailed) attempt("keep your work for a reload", () => Promise.reject(error));
        this.#hasFailed = true;
      },
    );
  }
}
