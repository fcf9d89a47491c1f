/** The user's work, and the output that follows it. Views listen here, and never talk to each other's state. */

import {
  type ChartInfo,
  type ChartSource,
  type Document,
  type Input,
  messageOf,
  type Problem,
  type RenderReply,
  type Settings,
} from "../shared/model.js";
import { abandonRender, ask } from "./engine.js";

export type Baseline = "defaults" | "pinned" | "version" | "helm";

/** All that a reload keeps. */
export interface Work {
  input: Input;
  baseline: Baseline;
  pinned?: Input;
  /** A second version of the chart, and what to call it. */
  version?: { chart: ChartSource; title: string };
}

export interface Output {
  /** What it was rendered from. */
  input: Input;
  documents: Document[];
  notes: string;
}

/** `opened`: other work was put in place. `work`: it changed. `status`: busy or stale changed. */
type Topic = "opened" | "work" | "output" | "problems" | "status" | "secrets";

const SETTINGS: Settings = { name: "demo", namespace: "default", kubeVersion: "", apiVersions: "", lookup: "" };
const RANKS = { error: 0, warning: 1, info: 2 };

export function newWork(chart: ChartSource, settings: Settings = SETTINGS): Work {
  return { input: { chart, edits: [], values: "", settings }, baseline: "defaults" };
}

function failure(error: unknown): Problem {
  return { severity: "error", code: "stopped", message: messageOf(error), help: null, place: null, related: [] };
}

/** Lint repeats why a render failed, in other words and sometimes only as a warning. */
function merge(failures: Problem[], findings: Problem[]): Problem[] {
  const keyOf = ({ code, place }: Problem) => JSON.stringify([code, place?.label, place?.line]);
  const [failed, found] = [new Set(failures.map(keyOf)), new Set(findings.map(keyOf))];
  const raise = (finding: Problem): Problem =>
    failed.has(keyOf(finding)) ? { ...finding, severity: "error" } : finding;
  const all = [...failures.filter((problem) => !found.has(keyOf(problem))), ...findings.map(raise)];
  return all.sort((first, second) => RANKS[first.severity] - RANKS[second.severity]);
}

export class Session {
  /** These two are there from the first `opened` on. */
  work!: Work;
  info!: ChartInfo;
  /** The last good one. */
  output?: Output;
  problems: Problem[] = [];
  isBusy = false;
  isStale = false;
  showsSecrets = false;

  readonly #events = new EventTarget();
  #documents = new Map<number, Document>();

  on(topic: Topic, listener: () => void): void {
    this.#events.addEventListener(topic, listener);
  }

  open(work: Work, info: ChartInfo): void {
    [this.work, this.info] = [work, info];
    [this.output, this.problems, this.isStale, this.showsSecrets] = [undefined, [], false, false];
    this.#follow();
    this.#tell("opened", "work", "secrets", "output", "problems");
  }

  edit(change: Partial<Input>): void {
    if (!this.work) return;
    this.work = { ...this.work, input: { ...this.work.input, ...change } };
    abandonRender();
    this.#follow();
    this.#tell("work");
  }

  /** Waits for the output of the input as it is now, and throws if that does not render. */
  async currentOutput(): Promise<Output> {
    while (this.isBusy) await new Promise((told) => this.#events.addEventListener("status", told, { once: true }));
    if (!this.output || this.isStale) throw new Error("the input does not render; mend its problems first");
    return this.output;
  }

  compareWith(change: Partial<Omit<Work, "input">>): void {
    this.work = { ...this.work, ...change };
    this.#tell("work");
  }

  showSecrets(showsSecrets: boolean): void {
    this.showsSecrets = showsSecrets;
    this.#tell("secrets");
  }

  #tell(...topics: Topic[]): void {
    for (const topic of topics) this.#events.dispatchEvent(new Event(topic));
  }

  /** Renders until the output is that of the latest input. Edits made meanwhile share one render. */
  async #follow(): Promise<void> {
    if (this.isBusy) return;
    this.isBusy = true;
    this.#tell("status");
    for (let done: Input | undefined; done !== this.work.input; ) {
      done = this.work.input;
      await this.#update(done);
    }
    this.isBusy = false;
    this.#tell("status");
  }

  async #update(input: Input): Promise<void> {
    const { output, problems } = await this.#render(input);
    const isLatest = () => input === this.work.input;
    const isTooCostly = problems.some(({ code }) => code === "limit_exceeded" || code === "stopped");
    // Asked before the output is drawn, so that both threads work.
    const linting = isLatest() && !isTooCostly ? ask("lint", input).catch((error) => [failure(error)]) : [];
    if (output && input.chart === this.work.input.chart) {
      [this.output, this.isStale] = [{ input, ...output }, false];
      this.#tell("output");
    }
    const findings = await linting;
    if (!isLatest()) return;
    [this.problems, this.isStale] = [merge(problems, findings), !output];
    this.#tell("problems");
  }

  async #render(input: Input): Promise<RenderReply<Document>> {
    const { output, problems } = await ask("render", input).catch(
      (error): RenderReply => ({ problems: [failure(error)] }),
    );
    if (!output) return { problems };
    const documents = output.documents.map((one) =>
      typeof one === "number" ? (this.#documents.get(one) as Document) : one,
    );
    this.#documents = new Map(documents.map((document) => [document.id, document]));
    return { output: { documents, notes: output.notes }, problems };
  }
}
