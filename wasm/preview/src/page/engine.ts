/** Calls the worker, one request at a time, and replaces it if a request does not end. */

import type { Methods } from "../engine/methods.js";
import type { Reply, Request } from "../engine/worker.js";
import { scriptUrl } from "./dom.js";

const DEADLINE_S = 20;
/** A request that is outdated may still run this long, as a new worker has to load the chart again. */
const GRACE_MS = 2000;

interface Call {
  request: Request;
  settle(reply: Reply): void;
}

const queue: Call[] = [];
let worker: Worker | undefined;
let isStarted = false;
let running: { since: number; timer: number } | undefined;

function startWorker(): Worker {
  const started = new Worker(scriptUrl("worker.js"), { type: "module" });
  started.onerror = () => stop("the engine did not start; reload the page");
  started.onmessage = ({ data }: MessageEvent<Reply>) => {
    if (started !== worker) return;
    if (isStarted) return finish(data);
    if ("error" in data) return stop(`the engine did not start: ${data.error}`);
    isStarted = true;
    next();
  };
  return started;
}

function next(): void {
  if (running || !queue[0]) return;
  worker ??= startWorker();
  if (!isStarted) return;
  worker.postMessage(queue[0].request);
  running = { since: performance.now(), timer: 0 };
  stopAfter(DEADLINE_S * 1000, `the chart was stopped after ${DEADLINE_S} seconds; it may loop, or be too large`);
}

function stopAfter(milliseconds: number, reason: string): void {
  if (!running) return;
  clearTimeout(running.timer);
  running.timer = window.setTimeout(() => stop(reason), running.since + milliseconds - performance.now());
}

function finish(reply: Reply): void {
  clearTimeout(running?.timer);
  running = undefined;
  queue.shift()?.settle(reply);
  next();
}

function stop(reason: string): void {
  worker?.terminate();
  [worker, isStarted] = [undefined, false];
  finish({ error: reason });
}

export function ask<M extends keyof Methods>(method: M, ...parameters: Parameters<Methods[M]>): ReturnType<Methods[M]> {
  return new Promise<unknown>((resolve, reject) => {
    const settle = (reply: Reply) => ("error" in reply ? reject(new Error(reply.error)) : resolve(reply.result));
    queue.push({ request: { method, parameters }, settle });
    next();
  }) as ReturnType<Methods[M]>;
}

/** Says that nobody waits for the render or lint in progress any more. */
export function abandonRender(): void {
  const method = queue[0]?.request.method;
  if (method === "render" || method === "lint") stopAfter(GRACE_MS, "the input has changed");
}
