import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after } from "node:test";

import { DESKTOP, launch, PAGE } from "../../scripts/browser.js";

export const browser = await launch();
export const folder = mkdtempSync(join(tmpdir(), "bloomwire-"));
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** Runs a program in the scratch folder, with `bloomwire` on its path. */
export function run(program, ...args) {
  const env = { ...process.env, PATH: process.env.BLOOMWIRE_BIN + delimiter + process.env.PATH };
  return execFileSync(program, args, { cwd: folder, env, encoding: "utf8", stdio: "pipe" });
}

/** Gives `use` the page, offline, and fails on any console message, exception or request. */
export async function visit(fragment, use) {
  const page = await browser.newPage({ viewport: DESKTOP, offline: true, reducedMotion: "reduce", permissions: ["clipboard-read", "clipboard-write"] });
  const complaints = [];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.stack));
  page.on("request", (request) => request.url().startsWith("data:") || request.url() === PAGE || complaints.push(request.url()));
  try {
    await page.goto(PAGE + fragment);
    await use(page);
  } finally {
    await page.close();
    assert.deepEqual(complaints, []);
  }
}

/** Follows a link to other inputs, without loading the page again. */
export function follow(page, fragment) {
  return page.evaluate(
    (hash) => new Promise((resolve) => {
      addEventListener("hashchange", () => setTimeout(resolve), { once: true });
      location.hash = hash;
    }),
    fragment,
  );
}

/** The text of each child of each match. */
export function rows(page, selector) {
  return page.locator(selector).evaluateAll((found) => found.map((row) => Array.from(row.children, (cell) => cell.textContent)));
}

export async function assertText(page, selector, pattern) {
  assert.match(await page.locator(selector).textContent(), pattern);
}
