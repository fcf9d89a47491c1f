/** Keeps the page working with the network off. */

import { fetchOnce } from "./shared/offline-cache.js";

declare const self: ServiceWorkerGlobalScope;
/** Set by the build: the folder of its files, and their names. */
declare const ASSETS: { folder: string; files: string[] };

const page = new URL("./", self.location.href);
const assets = new URL(`${ASSETS.folder}/`, page);

async function install(): Promise<void> {
  await Promise.all(ASSETS.files.map((file) => fetchOnce(assets, new URL(file, assets))));
  await (await caches.open(assets.href)).add(new Request(new URL("index.html", page), { cache: "no-cache" }));
  await self.skipWaiting();
}

async function activate(): Promise<void> {
  const older = (await caches.keys()).filter((name) => name.startsWith(`${page.href}assets-`) && name !== assets.href);
  await Promise.all(older.map((name) => caches.delete(name)));
  await self.clients.claim();
}

/** The network comes first, so that a new build shows on the next load. */
async function frontPage(request: Request): Promise<Response> {
  const response = await fetch(request).catch(() => Response.error());
  if (response.type !== "error" && response.status < 500) return response;
  const kept = await caches.match(new URL("index.html", page), { cacheName: assets.href, ignoreVary: true });
  // A host may have redirected `index.html` to its folder, and a navigation refuses a response that says so.
  return kept ? new Response(kept.body, kept) : response;
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("fetch", (event) => {
  const url = new URL(event.request.url);
  if (url.href.startsWith(assets.href)) event.respondWith(fetchOnce(assets, url));
  else if (url.origin + url.pathname.replace(/index\.html$/, "") === page.href)
    event.respondWith(frontPage(event.request));
});
