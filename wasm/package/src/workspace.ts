/** The folders and programs of unit tests, in Node. */

import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import type { Workspace } from "./platform.js";

function ifPresent<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch (cause) {
    if (["ENOENT", "ENOTDIR"].includes((cause as { code?: string }).code ?? "")) return undefined;
    throw cause;
  }
}

export const workspace: Workspace = {
  list(folder) {
    const entries = ifPresent(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];
    return entries.map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name));
  },

  read: (path) =>
    ifPresent(() => {
      // A suite may name a device, or a pipe, which has no end.
      if (!fs.statSync(path).isFile()) throw new Error("it is no plain file");
      return fs.readFileSync(path);
    }),

  write(path, text) {
    // A link stays one.
    const target = ifPresent(() => fs.realpathSync(path)) ?? path;
    const draft = join(dirname(target), `.${randomUUID()}.tmp`);
    fs.mkdirSync(dirname(target), { recursive: true });
    try {
      fs.writeFileSync(draft, text, { flag: "wx", flush: true, mode: ifPresent(() => fs.statSync(target).mode) });
      fs.renameSync(draft, target);
    } finally {
      fs.rmSync(draft, { force: true });
    }
  },

  run(program, args, input) {
    const { error, status, signal, stdout, stderr } = spawnSync(program, args, { input, maxBuffer: Infinity });
    // A program need not read all of its input.
    if (status === 0) return stdout;
    throw status === null && !signal ? error : new Error(`it ended with ${status ?? signal}: ${stderr}`.trim());
  },
};
