/** The one WebAssembly instance: starts it, keeps the charts in it few, and replaces it when it breaks. */

import { CharthouseError, invalidRequest, ioError, messageOf } from "./error.js";
import instantiate, { __wbg_reset_state, instanceExports, type LoadedChart } from "./generated/charthouse.js";
import { jinja, kubernetesSchemas, unitTests } from "./on-demand.js";
import { JINJA_WANTED } from "./placeholder.js";
import { bytesOf, platform } from "./platform.js";
import type { Source } from "./source.js";

export interface InitOptions {
  /** The package's `charthouse.wasm`, where a bundler or a host has put it elsewhere: its URL, bytes or module. */
  wasm?: URL | string | Uint8Array | ArrayBuffer | WebAssembly.Module;
  /** How many charts stay compiled; by default 16. Using one more drops the idlest, until it is used again. */
  compiledCharts?: number;
}

let starting: Promise<void> | undefined;
let isStarted = false;
let isLintLinked = false;
let areUnitTestsLinked = false;
let mostCharts = 16;
/** The idlest first. */
const charts = new Map<Source, LoadedChart>();

/** Loads the engine. Call it before anything else; later calls wait for the first. */
export async function init(options: InitOptions = {}): Promise<void> {
  const { wasm, compiledCharts = mostCharts } = options;
  // An operation may use two charts at once.
  if (!(compiledCharts >= 2)) throw invalidRequest("compiledCharts must be at least 2");
  mostCharts = compiledCharts;
  starting ??= start(wasm ?? new URL("./charthouse.wasm", import.meta.url)).catch((cause) => {
    starting = undefined;
    throw ioError("charthouse.wasm", cause);
  });
  await starting;
}

async function start(wasm: NonNullable<InitOptions["wasm"]>): Promise<void> {
  const isAddress = typeof wasm === "string" || wasm instanceof URL;
  await instantiate({ module_or_path: isAddress ? await compile(await platform.fetch(wasm)) : wasm });
  isStarted = true;
}

async function compile(file: Response | Uint8Array): Promise<WebAssembly.Module> {
  const canStream = !ArrayBuffer.isView(file) && file.ok && file.headers.get("content-type") === "application/wasm";
  return canStream ? WebAssembly.compileStreaming(file) : WebAssembly.compile(await bytesOf(file));
}

/** @internal Runs calls into the instance, and turns what they throw into errors of the package. */
export function run<T>(calls: () => T): T {
  if (!isStarted) throw invalidRequest("the engine is not loaded: call `await init()` first");
  try {
    return calls();
  } catch (cause) {
    if (cause instanceof CharthouseError) throw cause;
    if (typeof cause === "string") throw new CharthouseError(JSON.parse(cause));
    // A trap unwinds nothing, so neither the instance's stack nor its heap can be trusted.
    charts.clear();
    __wbg_reset_state();
    isLintLinked = false;
    areUnitTestsLinked = false;
    if (cause === JINJA_WANTED) {
      linkJinja();
      return run(calls);
    }
    const isOutOfRoom = /call stack|recursion|unreachable|allocation failed/.test(messageOf(cause));
    const message = `${isOutOfRoom ? "the engine ran out of memory or stack" : "the engine failed"}: ${messageOf(cause)}`;
    throw new CharthouseError({ code: isOutOfRoom ? "limit_exceeded" : "internal", message }, { cause });
  }
}

function linkJinja(): void {
  const module = jinja.content;
  if (!module) throw jinja.lack();
  link(module, "jinja.wasm");
}

/** @internal Call it within `run`, before lint. */
export function linkLint(): void {
  if (isLintLinked) return;
  const file = kubernetesSchemas.content;
  if (!file) throw kubernetesSchemas.lack();
  link(file.code, "kubernetes-schemas.txt");
  isLintLinked = true;
}

/** @internal Call it within `run`, before unit tests. They share some of lint's code. */
export function linkUnitTests(): void {
  if (areUnitTestsLinked) return;
  const module = unitTests.content;
  if (!module) throw unitTests.lack();
  linkLint();
  link(module, "unittest.wasm");
  areUnitTestsLinked = true;
}

/** Instantiating a module puts its functions in the engine's table, and its constants in the engine's memory. */
function link(module: WebAssembly.Module, file: string): void {
  try {
    new WebAssembly.Instance(module, { primary: instanceExports() });
  } catch (cause) {
    throw ioError(`${file}, which must be from the same build as charthouse.wasm`, cause);
  }
}

/** @internal Uses something in the instance, then frees it. */
export function borrow<H extends { free(): void }, T>(handle: H, use: (handle: H) => T): T {
  try {
    const result = use(handle);
    handle.free();
    return result;
  } catch (cause) {
    if (typeof cause === "string" || cause instanceof CharthouseError) handle.free();
    throw cause;
  }
}

/** @internal A chart in the instance. Call it within `run`. */
export function compiled(source: Source): LoadedChart {
  const chart = charts.get(source) ?? source();
  charts.delete(source);
  charts.set(source, chart);
  for (const [idlest, dropped] of charts) {
    if (charts.size <= mostCharts) break;
    charts.delete(idlest);
    dropped.free();
  }
  return chart;
}
