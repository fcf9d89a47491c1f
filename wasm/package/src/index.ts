/** Helm as a small, fast library: `await init()`, then `Chart.load(bytes).render({ name: "web" })`. */

export { Chart, type Files } from "./chart.js";
export { type InitOptions, init } from "./engine.js";
export { CharthouseError } from "./error.js";
export { diffManifests, parseObjects, version } from "./library.js";
export type * from "./model.js";
export { loadJinja, loadKubernetesSchemas, loadTimeZones, loadUnitTests } from "./on-demand.js";
export { Rendered } from "./rendered.js";
export { SchemaSource } from "./schema-source.js";
export type * from "./types.js";
export { Values } from "./values.js";
