import { readFileSync } from "node:fs";
import { Chart, CharthouseError, init, Values } from "charthouse";

await init();
for (const line of readFileSync(0, "utf8").split("\n").filter(Boolean)) {
  const [path, text] = line.split("\t");
  const job = JSON.parse(text);
  const values = job.values.map((layer) => layer.map ?? (layer.file ? Values.file(layer.file) : Values.set(layer.set)));
  let [code, manifest] = ["ok", Buffer.alloc(0)];
  try {
    manifest = Buffer.from(Chart.load(path).render({ ...job, values }).manifest);
  } catch (error) {
    if (!(error instanceof CharthouseError)) throw error;
    code = error.code;
  }
  process.stdout.write(Buffer.concat([Buffer.from(`${code} ${manifest.length}\n`), manifest]));
}
