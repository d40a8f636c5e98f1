import assert from "node:assert/strict";
import { test } from "node:test";

import { Filter } from "bloomwire";

import { assertText, visit } from "./helpers.js";

test("the playground draws a real filter, and tells the three answers apart", () =>
  visit("", async (page) => {
    const press = (name) => page.getByRole("button", { name, exact: true }).click();
    await press("Empty the filter");
    await press("Find a false positive");
    await assertText(page, "#verdicts", /Add more words/);

    const words = ["<b>bold</b>", "ice cream", "café", "🌼", "oak", "elm", "ash"];
    await page.fill("#add", `${words.join(" , ")},,oak`);
    await page.keyboard.press("Enter");
    assert.deepEqual(await page.locator(".chips button").allTextContents(), words);
    const filter = Filter.create({ kind: "classic", cells: 128, hashes: 3 });
    filter.insertBatch(words);
    const expected = Array.from({ length: 128 }, (_, bit) => Boolean((filter.payload()[bit >> 3] >> bit % 8) & 1));
    assert.deepEqual(await page.locator(".bits span").evaluateAll((bits) => bits.map((bit) => bit.matches(".set.lit"))), expected);

    await page.fill("#ask", " cafe\u0301 ");
    await assertText(page, "#verdicts", /^“café”: maybe Bits .* You did add it/);
    await page.fill("#ask", "fern");
    await assertText(page, "#verdicts", /^“fern”: definitely absent/);
    assert.ok((await page.locator(".bits .lit:not(.set)").count()) > 0);

    await press("Find a false positive");
    await assertText(page, "#verdicts", /is a false positive You never added it/);
    const found = await page.inputValue("#ask");
    assert.ok(filter.contains(found) && !words.includes(found));

    await page.fill("#add", Array.from({ length: 200 }, (_, i) => i).join());
    await press("Add");
    await assertText(page, "#verdicts", /up to 200 words/);
    assert.equal(await page.locator(".chips button, #playground b").count(), words.length);
  }));

test("each pasted line is a word, and a forgotten word is not called absent", () =>
  visit("", async (page) => {
    const press = (name) => page.getByRole("button", { name, exact: true }).click();
    const choose = (name) => page.locator("#playground").getByRole("radio", { name }).check();
    await choose("window");
    await page.evaluate(() => navigator.clipboard.writeText("Oak, red\r\nelm\n\nash\nyew\nfir\n"));
    await page.focus("#add");
    await page.keyboard.press("ControlOrMeta+v");
    await press("Add");
    assert.deepEqual((await page.locator(".chips button").allTextContents()).slice(12), ["Oak, red", "elm", "ash", "yew", "fir"]);
    await press("rose");
    await assertText(page, "#verdicts", /^“rose”: has left the window/);

    await choose("timed");
    for (let minute = 0; minute < 4; minute++) {
      await assertText(page, "#verdicts", /^“rose”: maybe You did add it/);
      await press("Wait a minute");
    }
    await assertText(page, "#verdicts", /^“rose”: has expired/);

    await choose("cuckoo");
    await press("Remove the asked word");
    await assertText(page, "#verdicts", /^“rose”: was removed/);
    await page.fill("#add", Array.from({ length: 150 }, (_, i) => i).join());
    await press("Add");
    await assertText(page, "#verdicts", /Nothing changed: the cuckoo filter has no room/);

    await choose("static");
    await assertText(page, "#verdicts", /^“rose”: maybe You did add it/);
    await press("Find a false positive");
    await assertText(page, "#verdicts", /is a false positive/);
  }));

test("a refused kind stays unlit, and a removed word is not counted", () =>
  visit("", async (page) => {
    const tab = (name) => page.locator("#playground").getByRole("radio", { name });
    await tab("cuckoo").click();
    await page.fill("#ask", "rose");
    await page.getByRole("button", { name: "Remove the asked word" }).click();
    await assertText(page, "#verdicts", /^“rose”: was removed Its fingerprint is gone\.$/);
    await assertText(page, "#fill", /^11 words/);

    await tab("classic").click();
    await page.fill("#add", Array.from({ length: 60 }, (_, i) => i).join());
    await page.keyboard.press("Enter");
    for (let click = 0; click < 2; click++) {
      await tab("cuckoo").click();
      assert.deepEqual([await tab("classic").isChecked(), await tab("cuckoo").isChecked()], [true, false]);
    }
  }));
