/** The cache of one build's files. The worker and the service worker both fill it, so no file is fetched twice. */

/** `assets` is the URL of the build's folder, whose name changes with its content. */
export async function fetchOnce(assets: URL, url: URL): Promise<Response> {
  // There are no caches on a plain-HTTP host, or where storage is blocked.
  const cache = await globalThis.caches?.open(assets.href).catch(() => undefined);
  const kept = await cache?.match(url, { ignoreVary: true });
  if (kept) return kept;
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} gives status ${response.status}`);
  await cache?.put(url, response.clone()).catch(() => {});
  return response;
}
