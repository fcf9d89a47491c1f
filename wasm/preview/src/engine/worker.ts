/** The engine's thread. The page sends one request at a time. */

import { init, loadKubernetesSchemas } from "charthouse";
import { messageOf } from "../shared/model.js";
import { fetchOnce } from "../shared/offline-cache.js";
import { type Methods, methods } from "./methods.js";

export interface Request {
  method: keyof Methods;
  parameters: unknown[];
}

/** The first reply answers no request: it tells whether the engine has started. */
export type Reply = { result: unknown } | { error: string };

async function reply(work: () => Promise<unknown>): Promise<void> {
  try {
    postMessage({ result: await work() } satisfies Reply);
  } catch (error) {
    postMessage({ error: messageOf(error) } satisfies Reply);
  }
}

/** Through the service worker's cache, so that the first load fetches each file once. */
async function asset(name: string): Promise<Uint8Array> {
  const assets = new URL("./", import.meta.url);
  const file = await fetchOnce(assets, new URL(name, assets));
  return new Uint8Array(await file.arrayBuffer());
}

async function startEngine(): Promise<void> {
  await init({ wasm: await asset("charthouse.wasm"), compiledCharts: 4 });
}

addEventListener("message", ({ data }: MessageEvent<Request>) => {
  reply(() => Reflect.apply(methods[data.method], undefined, data.parameters));
});
reply(() => Promise.all([startEngine(), asset("kubernetes-schemas.txt").then(loadKubernetesSchemas)]));
