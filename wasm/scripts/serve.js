// Serves a folder on loopback, as a plain static host does. Usage: node serve.js FOLDER PORT

import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

/** `served` gains the path of each file that is sent. */
export async function serve(folder, { port = 0, wasmType = "application/wasm" } = {}) {
  const served = [];
  const server = createServer((request, response) => {
    try {
      const path = join(folder, new URL(request.url, "http://localhost").pathname.replace(/\/$/, "/index.html"));
      const body = readFileSync(path);
      const type = { ...TYPES, ".wasm": wasmType }[extname(path)] ?? "application/octet-stream";
      served.push(path);
      response.writeHead(200, { "content-type": type }).end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  await new Promise((listening, failed) => server.on("error", failed).listen(port, "127.0.0.1", listening));
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  return { url: `http://127.0.0.1:${server.address().port}`, served, close };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [folder, port] = process.argv.slice(2);
  try {
    console.log(`Serving ${(await serve(folder, { port: Number(port) })).url}/ until Ctrl+C`);
  } catch (error) {
    console.error(`cannot serve: ${error.message}; choose another port, as in PORT=8081`);
    process.exitCode = 1;
  }
}
