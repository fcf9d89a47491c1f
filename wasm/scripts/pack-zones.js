// Prints a folder of TZif files as the package's zones.json. Usage: node pack-zones.js FOLDER

import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

const folder = process.argv[2];
const names = new Map();
for (const name of readdirSync(folder, { recursive: true }).sort()) {
  const path = join(folder, name);
  if (/^(posix|right)\//.test(name) || !statSync(path).isFile()) continue;
  const bytes = readFileSync(path);
  if (bytes.toString("latin1", 0, 4) !== "TZif") continue;
  const data = bytes.toString("base64");
  names.set(data, [...(names.get(data) ?? []), name]);
}
console.log(JSON.stringify([...names]));
