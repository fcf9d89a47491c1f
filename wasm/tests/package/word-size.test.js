// The native build is compared with Helm. Here the 32 bits of wasm are compared with its 64, on the same expressions.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Chart, init } from "charthouse";
import { CHART_YAML, CLI, HELLO, ROOT, scratchFolder } from "../support.js";

await init();
let modulesCompiled = 0;
WebAssembly.Module = new Proxy(WebAssembly.Module, {
  construct(target, parts) {
    modulesCompiled++;
    return new target(...parts);
  },
});

const folder = scratchFolder();
mkdirSync(join(folder, "templates"));
writeFileSync(join(folder, "Chart.yaml"), CHART_YAML);
writeFileSync(join(folder, "templates/t.yaml"), 'out: {{ include "e" . | quote }}');

function differences(expression) {
  writeFileSync(join(folder, "templates/_e.tpl"), `{{ define "e" }}${expression}{{ end }}`, "latin1");
  const printed = JSON.parse(
    spawnSync(CLI, ["template", "r", folder, "--seed", "1", "-o", "json"], { maxBuffer: 1 << 28 }).stdout,
  );
  let ours;
  try {
    ours = Chart.load(folder).render({ name: "r", seed: 1 }).manifest;
  } catch (error) {
    ours = error.cause ? error.message : error.code;
  }
  return ours === (printed.manifest ?? printed.error.code)
    ? []
    : [{ expression, ours, native: printed.manifest ?? printed.error.code }];
}

/** Each takes up to seconds, so one of a kind has to do. */
const COSTLY = /derivePassword|gen(CA|SelfSignedCert) .*\.(Cert|Key)\b/;

const expressions = join(ROOT, "tests/conformance/expressions");
for (const name of readdirSync(expressions)) {
  test(name, () => {
    const lines = readFileSync(join(expressions, name), "latin1").split("\n");
    assert.deepEqual(lines.filter((line) => /^[^#]/.test(line) && !COSTLY.test(line)).flatMap(differences), []);
  });
}

test("numbers that do not fit 32 bits", () => {
  const calls = [
    'repeat N "a"',
    'repeat N ""',
    'trunc N "abcdef"',
    'substr N 3 "abcdef"',
    'substr 1 N "abcdef"',
    'abbrev N "abcdefghij"',
    'abbrevboth N 7 "abcdefghijklmnop"',
    'abbrevboth 5 N "abcdefghijklmnop"',
    'indent N "a"',
    'nindent N "a"',
    'wrap N "a b c"',
    'wrapWith N "|" "a b c"',
    "until N",
    "untilStep 0 9 N",
    "untilStep 0 N 2147483647",
    "seq 1 N 9",
    "seq N N",
    "index (list 1 2) N",
    'index "abc" N',
    "slice (list 1 2 3) N",
    "slice (list 1 2 3) 0 N",
    "chunk N (list 1 2 3)",
    'splitn "," N "a,b,c"',
    'regexFindAll "a" "aaa" N',
    'regexSplit "a" "babab" N',
    'regexReplaceAll "(a)" "a" "$N"',
    'regexMatch "a{N}" "a"',
    "randAlpha N",
    "randBytes N",
    "randInt 0 N",
    "randInt N 9999999999",
    "round 1.2345 N",
    'printf "%*d" N 1',
    'printf "%.*f" N 1.5',
    'printf "%Nd" 1',
    'printf "%[N]d" 1',
    'printf "%c %U %q" N N N',
    'plural "a" "b" N',
    'date "2006" N',
    "duration N",
    'semverCompare ">N" "1.0.0"',
    'fromYaml "a: N" | toYaml',
    'fromToml "a = N" | toToml',
  ];
  const numbers = ["4294967296", "4294967297", "-4294967295", "2147483648", "9223372036854775807"];
  const all = calls.flatMap((call) =>
    numbers.map((number) => `{{ ${call.replace(/(?<![a-zA-Z])N(?![a-zA-Z]{2})/g, number)} }}`),
  );
  assert.deepEqual(all.flatMap(differences), []);
});

test("a certificate, a DSA key, and a derived password", () => {
  const costly = [
    '{{ genCA "x" 1 }}',
    '{{ genPrivateKey "dsa" }}',
    '{{ derivePassword 4294967297 "long" "p" "u" "s" }}',
  ];
  assert.deepEqual(costly.flatMap(differences), []);
});

test("none of these needed the Jinja module, as a Jinja chart does", () => {
  assert.equal(modulesCompiled, 0);
  Chart.load(`${HELLO}-jinja`).render();
  assert.equal(modulesCompiled, 1);
});
