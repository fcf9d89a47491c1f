/** What the `<charthouse-preview>` element and the page in its frame say to each other. */

import type { Settings } from "./model.js";

export interface ToPreview {
  type: "chart";
  /** The archive, or why it could not be fetched. */
  chart: Blob | string;
  values: string;
  settings: Partial<Settings>;
}

export type FromPreview = { type: "ready" } | { type: "values"; values: string };
