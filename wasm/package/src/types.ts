/** The types that only JavaScript has. Requests and results are in `model.ts`. */

import type { Values } from "./values.js";

export type Json = null | boolean | number | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

/** Plain objects, arrays, strings, finite numbers, booleans and nulls, in a type of any name. */
export type PlainObject = Readonly<Record<string, unknown>> | (object & { readonly [Symbol.iterator]?: never });

/** Layers over a chart's defaults, lowest first. A plain object behaves as a values file would. */
export type ValuesLayers = PlainObject | Values | readonly (PlainObject | Values)[];

export interface Version {
  version: string;
  /** The version of Helm whose output Charthouse matches. */
  helmVersion: string;
}
