import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export { serve } from "../scripts/serve.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const HELLO = join(ROOT, "examples/charts/hello");
export const CLI = resolve(ROOT, process.env.CHARTHOUSE ?? "target/release/charthouse");
export const CHART_YAML = "apiVersion: v2\nname: app\nversion: 0.1.0\n";

/** A folder outside the checkout, which lasts as long as the process. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "charthouse-js-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function archiveOf(folder) {
  return execFileSync("tar", ["-czf", "-", "-C", dirname(folder), basename(folder)], { maxBuffer: 1 << 28 });
}

export function launchChromium() {
  const name = process.env.CHROMIUM || "chromium";
  const executablePath = execFileSync("sh", ["-c", 'command -v "$0"', name], { encoding: "utf8" }).trim();
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
  ];
  return chromium.launch({ executablePath, args });
}
