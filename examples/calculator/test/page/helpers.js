import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after } from "node:test";

import { DESKTOP, FIREFOX, launch, PAGE } from "../../scripts/browser.js";

/** The page, from a server on the loopback interface. */
async function served() {
  const html = readFileSync(process.env.BLOOMWIRE_PAGE);
  const server = createServer((_, response) => response.setHeader("content-type", "text/html").end(html));
  await once(server.unref().listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}/`;
}

// Between them, the browsers open the page in both ways that people do.
const url = FIREFOX ? await served() : PAGE;
const settings = FIREFOX ? {} : { offline: true, permissions: ["clipboard-read", "clipboard-write"] };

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

/** Gives `use` the page, and fails on any console message, exception or request. */
export async function visit(fragment, use) {
  const page = await browser.newPage({ viewport: DESKTOP, reducedMotion: "reduce", ...settings });
  const complaints = [];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.stack));
  page.on("request", (request) => request.url().startsWith("data:") || request.url() === url || complaints.push(request.url()));
  try {
    await page.goto(url + fragment);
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
