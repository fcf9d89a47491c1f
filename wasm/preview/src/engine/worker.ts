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

async function startEngine(): Promise<void> {
  const assets = new URL("./", import.meta.url);
  const file = await fetchOnce(assets, new URL("charthouse.wasm", assets));
  await init({ wasm: await file.arrayBuffer(), compiledCharts: 4 });
}

addEventListener("message", ({ data }: MessageEvent<Request>) => {
  reply(() => Reflect.apply(methods[data.method], undefined, data.parameters));
});
reply(() => Promise.all([startEngine(), loadKubernetesSchemas()]));
