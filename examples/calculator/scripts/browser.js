// The browser of the tests and the screenshots: Chromium, unless BLOOMWIRE_FIREFOX names a Firefox.

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";

import { chromium, firefox } from "playwright-core";

assert.ok(process.env.BLOOMWIRE_PAGE, "run this through `cargo xtask calculator`");

export const PAGE = pathToFileURL(process.env.BLOOMWIRE_PAGE).href;
export const FIREFOX = process.env.BLOOMWIRE_FIREFOX;
export const DESKTOP = { width: 1200, height: 900 };
export const PHONE = { width: 360, height: 740 };

export function launch() {
  if (FIREFOX) {
    const firefoxUserPrefs = {
      "network.dns.disabled": true, // with no proxy either, it cannot call home
      "network.proxy.type": 0,
      "dom.events.testing.asyncClipboard": true,
      "ui.prefersReducedMotion": 1,
    };
    // This channel drives an unpatched Firefox through WebDriver BiDi. Playwright 1.65 needs a command that ESR 153 lacks.
    return firefox.launch({ channel: "moz-firefox", executablePath: FIREFOX, firefoxUserPrefs });
  }
  return chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
}
