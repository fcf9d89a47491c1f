/** Helm as a small, fast library: `await init()`, then `Chart.load(bytes).render({ name: "web" })`. */

export { Chart, type Files } from "./chart.js";
export type { Diff, DiffAction, DiffOptions, DiffRequest, FieldDiff, ManifestDiffRequest, ObjectDiff } from "./diff.js";
export { type InitOptions, init } from "./engine.js";
export { CharthouseError, type ErrorCode, type ErrorData } from "./error.js";
export { diffManifests, parseObjects, version } from "./library.js";
export { type LintRequest, type LintResult, SchemaSource } from "./lint.js";
export { loadJinja, loadKubernetesSchemas, loadTimeZones } from "./on-demand.js";
export { Rendered } from "./rendered.js";
export type * from "./types.js";
export { Values } from "./values.js";
