import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { basename, dirname, extname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const HELLO = join(ROOT, "examples/charts/hello");
export const CLI = resolve(ROOT, process.env.CHARTHOUSE ?? "target/release/charthouse");
export const CHART_YAML = "apiVersion: v2\nname: app\nversion: 0.1.0\n";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

/** A folder outside the checkout, which lasts as long as the process. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "charthouse-js-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function archiveOf(folder) {
  return execFileSync("tar", ["-czf", "-", "-C", dirname(folder), basename(folder)], { maxBuffer: 1 << 28 });
}

/** Serves a folder on loopback, as a plain static host does. */
export async function serve(folder, { wasmType = "application/wasm" } = {}) {
  const server = createServer((request, response) => {
    const path = new URL(request.url, "http://localhost").pathname.replace(/\/$/, "/index.html");
    try {
      const body = readFileSync(join(folder, path));
      const type = { ...TYPES, ".wasm": wasmType }[extname(path)] ?? "application/octet-stream";
      response.writeHead(200, { "content-type": type }).end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  return { url: `http://127.0.0.1:${server.address().port}`, close };
}

export function launchChromium() {
  const name = process.env.CHROMIUM || "chromium";
  const executablePath = execFileSync("sh", ["-c", 'command -v "$0"', name], { encoding: "utf8" }).trim();
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  return chromium.launch({ executablePath, args });
}
