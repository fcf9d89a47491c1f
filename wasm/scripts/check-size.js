// Fails if files are together too large once gzipped. Usage: node check-size.js WHAT MOST_BYTES FILE...

import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

const [what, most, ...files] = process.argv.slice(2);
const size = files.reduce((sum, file) => sum + gzipSync(readFileSync(file), { level: 9 }).length, 0);
console.log(`${what}: ${size} bytes gzipped, of at most ${most}`);
process.exitCode = files.length > 0 && size <= Number(most) ? 0 : 1;
