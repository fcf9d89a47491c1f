import { after } from "node:test";
import { launchChromium, serve } from "../support.js";
import { SITE, visit } from "./driver.js";

export const [browser, site] = await Promise.all([launchChromium(), serve(SITE)]);
after(() => Promise.all([browser.close(), site.close()]));

/** The preview's first screen. */
export const start = (test, options) => visit(test, browser, site, options);
