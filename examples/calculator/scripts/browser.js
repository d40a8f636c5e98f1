// Chromium, for the tests and the screenshots.

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

assert.ok(process.env.BLOOMWIRE_PAGE, "run this through `cargo xtask calculator`");

export const PAGE = pathToFileURL(process.env.BLOOMWIRE_PAGE).href;
export const DESKTOP = { width: 1200, height: 900 };
export const PHONE = { width: 360, height: 740 };

export function launch() {
  return chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
}
