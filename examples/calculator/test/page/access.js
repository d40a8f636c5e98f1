import assert from "node:assert/strict";
import { test } from "node:test";

import axe from "axe-core";
import { Filter } from "bloomwire";

import { DESKTOP, PHONE } from "../../scripts/browser.js";
import { assertText, follow, visit } from "./helpers.js";

test("it passes axe's checks, light on a desktop and dark on a phone", () =>
  visit("", async (page) => {
    await page.setInputFiles("#file", { name: "a.bloom", mimeType: "", buffer: Buffer.from(new Filter(10, 0.01).toBytes()) });
    await page.fill("#query", "ada");
    await page.evaluate(axe.source);
    for (const [colorScheme, size] of [["light", DESKTOP], ["dark", PHONE]]) {
      await page.setViewportSize(size);
      await page.emulateMedia({ colorScheme });
      const { violations } = await page.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })");
      assert.deepEqual(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)), []);
    }
  }));

test("nothing pushes the page sideways", () =>
  visit("", async (page) => {
    await page.fill("#add", "w".repeat(300));
    await page.keyboard.press("Enter");
    await page.fill("#ask", "w".repeat(300));
    for (const link of ["n=999,999,999,999&p=1.23e-6", "n=1&bytes=1TB", "bytes=1TB&p=0.5"]) {
      await follow(page, link);
      for (const width of [320, 600, 960]) {
        await page.setViewportSize({ width, height: 700 });
        assert.equal(await page.locator("html").evaluate((root) => root.scrollWidth - root.clientWidth), 0, `${link} at ${width}`);
      }
    }
  }));

test("at 320 px nothing is clipped, and no cells touch", () =>
  visit("", async (page) => {
    await page.setViewportSize({ width: 320, height: 700 });
    for (const link of ["n=1M", "n=1M&bytes=1MB&kind=scalable", "bytes=1MB&kind=counting", "kind=elastic"]) {
      await follow(page, link);
      const clipped = await page.locator(".scroller, .fields input, .card, .choice").evaluateAll((all) => all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.outerHTML.slice(0, 80)));
      assert.deepEqual(clipped, [], link);
      const gaps = await page.locator("tr").evaluateAll((all) => all.flatMap((row) => {
        const texts = Array.from(row.children, (cell) => {
          const range = cell.ownerDocument.createRange();
          range.selectNodeContents(cell);
          return range.getBoundingClientRect();
        }).filter(({ width }) => width > 0);
        return texts.slice(1).map(({ left }, i) => left - texts[i].right);
      }));
      assert.ok(Math.min(...gaps) > 7, link);
    }
  }));

test("on a desktop no table has to scroll", () =>
  visit("", async (page) => {
    for (const link of ["n=10G&p=1e-6", "n=3&p=1e-9", "bytes=64GiB&p=1e-7&k=5"]) {
      await follow(page, link);
      for (const width of [960, DESKTOP.width]) {
        await page.setViewportSize({ width, height: 700 });
        const hidden = await page.locator(".scroller").evaluateAll((all) => all.map((one) => one.scrollWidth - one.clientWidth));
        assert.deepEqual(hidden, [0, 0, 0], `${link} at ${width}`);
      }
    }
  }));

test("the keyboard alone works it, and jumping to a section keeps the link", () =>
  visit("#n=1000&p=0.01", async (page) => {
    const press = async (keys) => {
      for (const key of keys.split(" ")) await page.keyboard.press(key);
    };
    await page.getByRole("radio", { name: "Memory" }).waitFor();
    await press("Tab Tab Tab Tab Tab ArrowLeft Tab Tab 2 k");
    await assertText(page, ".headline", /false positives with 2,000 keys/);
    await page.waitForURL(/#n=2000&bytes=1280$/);
    await press("Shift+Tab Shift+Tab Shift+Tab Shift+Tab Shift+Tab Enter Tab Tab o a k Enter");
    assert.equal(await page.locator(".chips button").last().textContent(), "oak");
    assert.match(page.url(), /#n=2000&bytes=1280$/);
  }));
