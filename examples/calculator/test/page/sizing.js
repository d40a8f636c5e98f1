import assert from "node:assert/strict";
import { test } from "node:test";

import { Filter } from "bloomwire";

import { assertText, follow, rows, run, visit } from "./helpers.js";

const grouped = (count) => count.toLocaleString("en-US");

test("it opens on the textbook's figures for a million keys at 1%", () =>
  visit("", async (page) => {
    const results = await page.locator(".steps strong").allTextContents();
    assert.deepEqual(results, ["9,585,059 bits", "1.142628074 MiB", "9.585059 bits per key", "k = 7"]);
    await assertText(page, "#textbook .why", /up to 1\.004%/);
  }));

test("every kind's figures are those of `bloomwire plan`", () =>
  visit("", async (page) => {
    const flags = { n: "-n", p: "-p", bytes: "--bytes", k: "--hashes" };
    const links = ["n=1,000,000&p=1%25", "n=1&p=1e-7", "n=3&p=0.99", "n=10G&p=1/1000", "n=1M&bytes=1.1MiB", "bytes=64KiB&p=0.7%25", "n=5&bytes=40", "n=1e4&p=0.01&k=4", "n=1000&p=99.99%25", "n=1024&bytes=1152", "n=64&bytes=65", "n=99&p=0.03125"];
    for (const link of links) {
      await follow(page, link);
      const args = [...new URLSearchParams(link)].flatMap(([name, value]) => [flags[name], value]);
      const { kinds, textbook } = JSON.parse(run("bloomwire", "plan", "--json", ...args));
      kinds.push({ ...JSON.parse(run("bloomwire", "plan", "--bare", "--json", ...args)).kinds[0], kind: "bare" });
      const shown = (await rows(page, "#plan tbody tr")).filter((row) => row.length > 2);
      assert.equal(shown.length, kinds.length, link);
      kinds.forEach(({ kind, bytes, capacity, hashes }, i) => {
        const [name, bits, keys, , k] = shown[i];
        assert.deepEqual([name.split(" ")[0], bits, k], [kind, grouped(8 * bytes), String(hashes)], link);
        if (!link.includes("n=")) assert.equal(keys, grouped(capacity), link);
      });
      const printed = run("bloomwire", "plan", ...args).split("\n");
      for (const [name, , memory, perKey, , rate] of shown.slice(0, -1)) {
        const cells = printed.find((line) => line.startsWith(`${name.split(" ")[0]} `)).split(/ {2,}/);
        assert.deepEqual([rate, perKey], [cells[2], cells[5]], link);
        if (link.includes("n=")) assert.equal(memory, cells[4], link);
      }
      await assertText(page, ".steps", new RegExp(`${grouped(textbook.bits)} bits.*k = ${textbook.hashes}$`));
      assert.equal(await page.textContent(".tag"), /(\w+) \(default\)/.exec(run("bloomwire", "plan", ...args))[1]);
    }
  }));

test("typing in any two solves for the third, and the link brings it back", () =>
  visit("#n=1000000&p=0.01", async (page) => {
    await page.fill("#keys", "10M");
    await assertText(page, ".headline", /^12\.04 MiB for 10,000,000 keys at 1%$/);
    await page.fill("#bytes", "20MB");
    await assertText(page, ".headline", /false positives with 10,000,000 keys in 19\.07 MiB/);
    await page.fill("#rate", "0,1 %");
    await assertText(page, ".headline", /keys at 0\.1% in 19\.07 MiB/);
    await page.fill("#hashes", "5");
    await page.getByRole("button", { name: "counting" }).click();
    const headline = await page.textContent(".headline");

    await page.getByRole("button", { name: "Copy link" }).click();
    await page.waitForURL(/#p=0\.001&bytes=20000000&k=5&kind=counting$/);
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), page.url());
    await page.reload();
    assert.equal(await page.textContent(".headline"), headline);

    await page.getByRole("radio", { name: "Memory" }).check();
    assert.equal(await page.inputValue("#keys"), headline.split(" ")[0]);
    await assertText(page, ".headline", /^19\.07 MiB for/);
  }));

test("a bad input gets its message beside its field, and stays text", () =>
  visit("#n=<img src=x onerror=alert(1)>", async (page) => {
    assert.equal(await page.inputValue("#keys"), "<img src=x onerror=alert(1)>");
    assert.equal(await page.locator("img, .results").count(), 0);
    const cases = [
      ["n=1.000", "keys", /whole number/],
      ["p=5", "rate", /below 1/],
      ["p=1e-30", "rate", /64-bit/],
      ["n=200T&p=1e-9", "rate", /64-bit/],
      ["n=200T&kind=blocked", "keys", /Too large/],
      ["n=10&bytes=4", "bytes", /Too little/],
      ["p=1e-15&bytes=8", "rate", /Not even one/],
      ["k=5&kind=blocked", "hashes", /4, 8 or 16/],
      ["k=5&kind=scalable", "hashes", /its own/],
      ["bytes=1M&kind=scalable", "kind", /keys and a rate/],
      ["bytes=1M&kind=elastic", "kind", /keys and a rate/],
      ["n=1M&max=5&kind=elastic", "maxKeys", /below the keys/],
      ["max=lots", "maxKeys", /Write it like/],
      ["kind=quotient", "kind", /one of the kinds/],
    ];
    for (const [link, field, message] of cases) {
      await follow(page, link);
      await assertText(page, `#${field}[aria-invalid=true] + .problem`, message);
    }
    await follow(page, "n=5");
    await page.fill("#keys", "");
    await assertText(page, "#keys-note", /Give the number of keys/);
    assert.equal(await page.locator(".results[inert]").count(), 1);
  }));

test("both charts mark the user's point, in the drawing and in the table", () =>
  visit("#kind=classic", async (page) => {
    assert.deepEqual(await rows(page, "#size-chart tr.yours"), [["1,000,000", "586.96 KiB", "1.14 MiB", "1.71 MiB"]]);
    assert.deepEqual((await rows(page, "#rate-chart tbody tr")).map((row) => row[2]), ["0.0249%", "1%", "5.77%", "15.7%", "67.8%"]);

    const extremes = ["n=1&p=0.5", "n=3&p=0.99", "n=1T&p=1e-6", "n=1&p=1e-17", "n=1G&bytes=8", "n=1&bytes=1GB", "k=1&p=1e-6", "k=64"];
    for (const link of [...extremes, "kind=blocked", "kind=counting", "kind=scalable", "kind=window", "kind=window&n=1", "kind=static", "kind=static&n=1", "kind=cuckoo", "kind=timed", "kind=elastic", "kind=elastic&n=1&max=1", "kind=elastic&max=3M", "kind=bare&n=2&bytes=1"]) {
      await follow(page, link);
      assert.equal(await page.locator(".results:not([inert])").count(), 1, link);
      assert.doesNotMatch(await page.innerHTML(".results"), /NaN|Infinity|undefined/, link);
      const onLine = await page.locator(".plot svg").evaluateAll((plots) =>
        plots.map((plot) => {
          const { cx, cy } = plot.querySelector(".mark");
          const [x, y] = [cx.baseVal.value, cy.baseVal.value];
          const line = plot.querySelector("polyline.yours");
          // No other key count can be planned at a rate of 100%, so that line is one point.
          return y > 0 && y < 230 && (line.points.length === 1 || line.isPointInStroke(new DOMPoint(x, y)));
        }),
      );
      assert.deepEqual(onLine, [true, true], link);
    }
  }));

test("nothing typed is lost, and solving for something else carries exact values", () =>
  visit("", async (page) => {
    const solveFor = (name) => page.getByRole("radio", { name, exact: true }).check();
    const values = () => Promise.all(["#keys", "#rate", "#bytes"].map((field) => page.inputValue(field)));
    await page.fill("#keys", "20,000");
    const before = await values();
    for (const other of ["Keys", "Rate"]) {
      await solveFor(other);
      await solveFor("Memory");
      assert.deepEqual(await values(), before);
    }

    await solveFor("Rate");
    await page.fill("#bytes", "30 kB");
    await page.fill("#keys", "21,000");
    await page.fill("#rate", "2%");
    await page.getByRole("button", { name: "Use 30 kB again" }).click();
    assert.deepEqual((await values()).slice(1), ["2%", "30 kB"]);
    await page.getByRole("button", { name: "Use 21,000 again" }).click();

    await page.fill("#keys", "21,001");
    await page.fill("#hashes", "8");
    const plan = await rows(page, ".figures div");
    await solveFor("Memory");
    assert.deepEqual(await rows(page, ".figures div"), plan);
  }));

test("a solved value can be selected and copied, and typing replaces it", () =>
  visit("", async (page) => {
    await page.focus("#bytes");
    await page.keyboard.press("ControlOrMeta+c");
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), "1.20 MiB");
    await page.keyboard.type("4k");
    assert.equal(await page.inputValue("#bytes"), "4k");
  }));

test("a link brings back a form with an empty or wrong field", () =>
  visit("", async (page) => {
    const form = () => page.locator(".form input, .form select").evaluateAll((all) => all.map((one) => (one.type === "radio" ? one.checked : one.value)));
    for (const [unknown, field, text] of [["Memory", "#keys", ""], ["Memory", "#rate", "much"], ["Keys", "#bytes", ""], ["Rate", "#keys", ""]]) {
      await follow(page, `n=500&p=0.02&k=4&${field.slice(1)}${unknown}`);
      await page.getByRole("radio", { name: unknown, exact: true }).check();
      if (unknown === "Rate") await page.fill("#bytes", "900");
      await page.fill(field, text);
      const shown = await form();
      await page.getByRole("button", { name: "Copy link" }).click();
      await page.goto(await page.evaluate(() => navigator.clipboard.readText()));
      await page.reload();
      assert.deepEqual(await form(), shown);
    }
  }));

test("its advice is that of `bloomwire plan`, and picks the kind", () =>
  visit("", async (page) => {
    const kinds = new Set();
    for (const [question, answer] of [
      ["runs-on", "device"], ["runs-on", "flash"], ["runs-on", "server"], ["keys-are", "known"], ["keys-are", "unbounded"],
      ["keys-leave", "removed"], ["keys-are", "counted"], ["keys-leave", "time"], ["keys-leave", "count"],
    ]) {
      await page.selectOption(`#${question}`, answer);
      const flags = await page.locator("#chooser select").evaluateAll((all) => all.flatMap(({ id, value }) => [`--${id}`, value]));
      const { kind, reason } = JSON.parse(run("bloomwire", "plan", "-n", "1M", "--json", ...flags)).advice;
      assert.deepEqual([await page.textContent("#advice"), await page.textContent(".tag")], [`Take ${kind}. ${reason}`, kind]);
      kinds.add(kind);
    }
    assert.deepEqual([...kinds].sort(), ["blocked", "classic", "cuckoo", "elastic", "static", "timed", "window"]);
  }));

test("the charts show the information bound, and all of a scalable filter's layers", () =>
  visit("#n=1000&kind=scalable", async (page) => {
    const ends = await page.locator("#size-chart polyline").evaluateAll((lines) => lines.map((line) => [line.classList[0], line.points[line.points.length - 1].y]));
    const { target: bound, yours } = Object.fromEntries(ends);
    assert.ok(bound > yours);
    const rates = (await rows(page, "#rate-chart tbody tr")).map((row) => parseFloat(row[2]));
    assert.ok(rates.at(-1) > 5 * rates[0] && rates.at(-1) < 1, String(rates));
  }));

test("the plan is of the advised kind, unless the user picked another", () =>
  visit("", async (page) => {
    async function assertKinds(advised, planned = advised) {
      assert.deepEqual([await page.textContent("#advice strong"), await page.textContent(".results:not([inert]) .tag")], [`Take ${advised}.`, planned]);
    }
    await page.selectOption("#keys-leave", "removed");
    await page.selectOption("#keys-leave", "never");
    await page.fill("#rate", "1e-9");
    await assertKinds("classic");
    await page.selectOption("#kind", "window");
    await assertKinds("classic", "window");
    await page.selectOption("#keys-are", "unbounded");
    await assertKinds("elastic");
    for (const [link, kind] of Object.entries({
      "k=7": "classic",
      "keys-leave=removed": "cuckoo",
      "bytes=64KiB&keys-are=unbounded": "classic",
      "bytes=64KiB&keys-are=unbounded&keys-leave=removed": "counting",
      "n=50&keys-are=known": "classic",
    })) {
      await follow(page, link);
      await assertKinds(kind);
    }
    await assertText(page, "#keys-are-note", /^Such as a blocklist/);
  }));

test("an elastic filter is shown at the keys given, and a lower limit shrinks it", () =>
  visit("#kind=elastic", async (page) => {
    await assertText(page, "#remark", /starts at 232 B, and keeps within 1% up to 4,294,967,296 keys/);
    await page.fill("#maxKeys", "10M");
    const [{ bytes }] = JSON.parse(run("bloomwire", "plan", "-n", "1M", "--max-keys", "10M", "--json")).kinds;
    assert.deepEqual((await rows(page, ".figures div"))[1], ["Bytes", grouped(bytes)]);
    assert.equal((await rows(page, "#rate-chart tbody tr")).at(-1)[0], "10,000,000");
  }));

test("a packet's budget is used to the byte, and a static filter's is kept", () =>
  visit("#n=2&bytes=3", async (page) => {
    await assertText(page, "#bytes-note", /A bare filter fits any size/);
    await page.selectOption("#kind", "bare");
    await assertText(page, ".headline", /with 2 keys in 3 B$/);

    await follow(page, "bytes=32KiB&p=0.01&kind=static");
    const length = Number((await page.inputValue("#keys")).replaceAll(",", ""));
    for (let list = 0; list < 10; list++) {
      assert.ok(Filter.buildStatic(Array.from({ length }, (_, i) => `${list}/${i}`), 0.01).payloadLen <= 32768);
    }
  }));

test("a reload keeps the last edit, and a button that goes away hands on the focus", () =>
  visit("", async (page) => {
    await page.fill("#rate", "1 in a million");
    await page.reload();
    await assertText(page, ".headline", /at 1\.00e-6$/);
    await page.fill("#bytes", "1MB");
    await page.getByRole("button", { name: /^Use .* again/ }).press("Enter");
    assert.equal(await page.locator("#rate:focus").count(), 1);
  }));
