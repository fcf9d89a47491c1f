// Writes the preview as static files. Usage: node build.js FOLDER

import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const EXAMPLES = [
  ["Shop, with a subchart", "example/shop"],
  ["Hello, a small chart", "../../examples/charts/hello"],
  ["Hello, in Jinja", "../../examples/charts/hello-jinja"],
];
const COPIED = [
  "icon.svg",
  ...["charthouse.wasm", "jinja.wasm", "kubernetes-schemas.txt", "zones.json"].map((name) => `../package/dist/${name}`),
];

const libraries = new Set();

/** The files of an entry, by name: its own, and for a module what that imports on demand. */
async function bundle(name, entry, format, constants = {}) {
  const define = Object.fromEntries(Object.entries(constants).map(([name, value]) => [name, JSON.stringify(value)]));
  const options = { bundle: true, minify: true, write: false, metafile: true, target: "es2022", legalComments: "none" };
  const { outputFiles, metafile } = await build({
    ...options,
    absWorkingDir: here("."),
    entryPoints: { [name]: `src/${entry}` },
    outdir: ".",
    splitting: format === "esm",
    chunkNames: `${name}-[name]-[hash]`,
    format,
    define,
  });
  for (const input of Object.keys(metafile.inputs)) libraries.add(/^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0]);
  return outputFiles.map(({ path, contents }) => [basename(path), contents]);
}

function filesOf(folder) {
  const paths = readdirSync(folder, { recursive: true }).filter((path) => statSync(join(folder, path)).isFile());
  return paths.sort().map((path) => [path, readFileSync(join(folder, path), "utf8")]);
}

/** The bundled libraries' licences ask to go with each copy. */
function licences() {
  const folders = [...libraries].filter(Boolean).sort();
  const texts = folders.map((folder) => {
    const name = readdirSync(here(folder)).find((file) => /^licen[cs]e/i.test(file));
    return `${folder.split("node_modules/").at(-1)}\n\n${readFileSync(here(`${folder}/${name}`))}`;
  });
  return [`charthouse\n\n${readFileSync(here("../../LICENSE"))}`, ...texts].join("\n\n");
}

const examples = EXAMPLES.map(([title, folder]) => ({ title, files: filesOf(here(folder)) }));
const assets = [
  ...(await bundle("page", "page/main.ts", "esm", { EXAMPLES: examples })),
  ...(await bundle("worker", "engine/worker.ts", "esm")),
  ...(await bundle("page", "styles/page.css")),
  ...COPIED.map((path) => [basename(path), readFileSync(here(path))]),
];
const page = readFileSync(here("index.html"), "utf8");
// A folder named by its content may be cached for good, and a page never meets another build's files.
const hash = assets.reduce((sum, [, content]) => sum.update(content), createHash("sha256").update(page));
const folder = `assets-${hash.digest("hex").slice(0, 12)}`;
const files = [
  ...assets.map(([name, content]) => [`${folder}/${name}`, content]),
  ["index.html", page.replaceAll("ASSETS", folder)],
  ...(await bundle("service-worker", "service-worker.ts", "iife", {
    ASSETS: { folder, files: assets.map(([name]) => name) },
  })),
  ...(await bundle("embed", "embed.ts", "iife")),
  ["licences.txt", licences()],
];

const out = process.argv[2];
if (!out) throw new Error("usage: node build.js FOLDER");
mkdirSync(out, { recursive: true });
for (const older of readdirSync(out).filter((name) => name.startsWith("assets-")))
  rmSync(join(out, older), { recursive: true });
for (const [path, content] of files) {
  mkdirSync(dirname(join(out, path)), { recursive: true });
  writeFileSync(join(out, path), content);
}
