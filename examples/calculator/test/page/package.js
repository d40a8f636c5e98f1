import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { Filter } from "bloomwire";

import { browser } from "./helpers.js";

test("the package runs unbundled in a browser, as docs/languages/javascript.md shows", async () => {
  const filter = new Filter(100, 0.01);
  filter.insert("ada@example.com");
  const files = {
    "/": { contentType: "text/html", body: /^```html\n(.*?)^```/ms.exec(readFileSync("../../docs/languages/javascript.md", "utf8"))[1] },
    "/users.bloom": { body: Buffer.from(filter.toBytes()) },
  };
  const page = await browser.newPage();
  // Every request is answered here, and none reaches a socket.
  await page.route("**", (route) => {
    const { pathname } = new URL(route.request().url());
    return route.fulfill(files[pathname] ?? { path: `.${pathname}` });
  });
  await page.goto("http://localhost/");
  assert.equal(await page.locator("body:not(:empty)").textContent(), "maybe");
});

test("the page carries the licences of the crates and packages in it", () => {
  const notices = readFileSync(process.env.BLOOMWIRE_PAGE, "utf8").split("This file contains the following software")[1];
  for (const name of ["siphasher v", "xxhash-rust v", "icu_normalizer v", "preact"]) assert.ok(notices.includes(name), name);
  assert.equal(notices.indexOf("-->"), notices.trimEnd().length - 3);
});
