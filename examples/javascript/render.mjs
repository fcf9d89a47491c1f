// Lists what a chart would install. Usage: node render.mjs CHART

import { Chart, CharthouseError, init, Values } from "charthouse";

await init();
try {
  const rendered = Chart.load(process.argv[2]).render({
    name: "web",
    values: [{ replicaCount: 3 }, Values.set("service.port=8080")],
    kubeVersion: "1.34.0",
  });
  for (const object of rendered.objects) console.log(`${object.kind}/${object.name}`);
} catch (error) {
  if (!(error instanceof CharthouseError)) throw error;
  console.error(`${error.code}: ${error.message}`);
  process.exitCode = 1;
}
