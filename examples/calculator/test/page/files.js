import assert from "node:assert/strict";
import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { Filter } from "bloomwire";

import { assertText, folder, rows, run, visit } from "./helpers.js";

function build(name, keys, ...flags) {
  run("bloomwire", "build", "-o", name, ...keys.flatMap((key) => ["-e", key]), ...flags);
  return readFileSync(join(folder, name));
}

function info(...args) {
  return run("bloomwire", "info", ...args).trimEnd().split("\n").map((line) => /^(.{15}\S*) (.*)/.exec(line).slice(1).map((part) => part.trim()));
}

async function drop(page, files) {
  const listed = Object.entries(files).map(([name, bytes]) => [name, [...bytes]]);
  const dataTransfer = await page.evaluateHandle((list) => {
    const transfer = new DataTransfer();
    for (const [name, bytes] of list) transfer.items.add(new File([Uint8Array.from(bytes)], name));
    return transfer;
  }, listed);
  await page.dispatchEvent("h1", "drop", { dataTransfer });
  await page.locator("#inspector").getByText(listed.length > 1 ? `${listed.length} files` : listed[0][0]).waitFor();
}

async function ask(page, text) {
  await page.fill("#query", text);
  return page.locator("#answers strong").allTextContents();
}

test("a dropped file of any kind shows what `bloomwire info` does, and answers", () =>
  visit("", async (page) => {
    const keys = Array.from({ length: 200 }, (_, i) => `Key ${i}`);
    const options = {
      classic: ["-n", "20", "--overfill", "--metadata", "<img src=x>"],
      blocked: ["--hash", "xxh3", "--seed", "0xffffffffffffffff"],
      counting: ["--ignore-case", "--prefix", "6"],
      scalable: ["-n", "1"],
      static: ["--unicode", "nfc"],
      cuckoo: [],
      elastic: ["--removable", "--max-keys", "1M"],
      window: [],
    };
    for (const [kind, flags] of Object.entries(options)) {
      const name = `<${kind}>.bloom`;
      await drop(page, { [name]: build(name, keys, "--kind", kind, ...flags) });
      assert.deepEqual(await rows(page, ".facts div"), info(name));
      assert.deepEqual(await ask(page, "\ufeffKey 0\r\n\r\nKey 199\n"), ["maybe", "maybe"]);
    }
    assert.deepEqual(await ask(page, "Key 7 "), ["not in the window"]);
    await assertText(page, "#answers", /white space around it/);
    assert.deepEqual(await ask(page, "a\n".repeat(1001)), []);
    await assertText(page, "#answers", /1,000 keys at a time/);
  }));

test("a timed file shows its clock as `bloomwire info` does, and answers at the present time", () =>
  visit("", async (page) => {
    await drop(page, { "day.bloom": build("day", ["ada"], "--kind", "window", "--for", "50h", "-n", "99") });
    assert.deepEqual(await rows(page, ".facts div"), info("day"));
    assert.deepEqual(await ask(page, "ada\nbob"), ["maybe", "not there, or expired"]);

    const old = new Filter(99, 0.01, { kind: "timed" });
    old.startClock(600, 1.6e9);
    old.insert("ada");
    old.setClockUnit("seconds");
    writeFileSync(join(folder, "old"), old.toBytes());
    await drop(page, { "old.bloom": old.toBytes() });
    const clock = (facts) => facts.filter(([name]) => /duration|now|clock/.test(name));
    assert.deepEqual(clock(await rows(page, ".facts div")), clock(info("old")));
    assert.deepEqual(await ask(page, "ada"), ["not there, or expired"]);
  }));

test("a signed file shows its serial", () =>
  visit("", async (page) => {
    const path = resolve("../../tests/interop/signed/list.bloom");
    await drop(page, { "list.bloom": readFileSync(path) });
    assert.deepEqual(await rows(page, ".facts div"), info(path));
  }));

test("domains and addresses are answered as the command answers them", () =>
  visit("", async (page) => {
    const lists = {
      domain: [["||ads.example^", "*.cdn.example", "bücher.example"], ["A.b.ADS.example.", "cdn.example", "x.cdn.example", "xn--bcher-kva.example", "bads.example"]],
      ip: [["192.0.2.0/24", "2001:db8::/32"], ["192.0.2.200", "2001:DB8::1", "192.0.3.1"]],
    };
    for (const [type, [entries, keys]] of Object.entries(lists)) {
      await drop(page, { [`${type}.bloom`]: build(type, entries, "--key-type", type, "-p", "1e-6") });
      assert.deepEqual(await rows(page, ".facts div"), info(type).filter(([name]) => name !== "probes"));
      const found = run("bloomwire", "query", type, ...keys.flatMap((key) => ["-e", key])).split("\n");
      assert.deepEqual(await ask(page, keys.join("\n")), keys.map((key) => (found.includes(key) ? "maybe" : "definitely absent")));
      assert.match((await ask(page, "not / a key"))[0], /spell/);
    }
  }));

test("hex and integer keys are read as the command reads them, and a bad one is never absent", () =>
  visit("", async (page) => {
    await drop(page, { "hex.bloom": build("hex", ["c0ffee"], "--key-type", "hex", "-p", "1e-6") });
    const hex = await ask(page, " C0FFEE \n0xc0ffee\nc0ffef\nc0ff\nc0ffe");
    assert.match(hex.join("|"), /^maybe\|maybe\|definitely absent\|[^|]*length[^|]*\|not hex/);
    await drop(page, { "ids.bloom": build("ids", ["-1"], "--key-type", "int", "-p", "1e-6") });
    const int = await ask(page, "-1\n18446744073709551615\n1\n18446744073709551616\n1e3");
    assert.match(int.join("|"), /^maybe\|maybe\|definitely absent\|not a decimal[^|]*\|not a decimal/);
  }));

test("a filter with a secret opens only with it", () =>
  visit("", async (page) => {
    const secret = "00112233445566778899aabbccddeeff";
    writeFileSync(join(folder, "secret"), secret);
    build("keyed.bloom", ["ada"], "--secret-file", "secret");
    await page.setInputFiles("#file", join(folder, "keyed.bloom"));
    for (const [typed, message] of [["hunter2", /32 hex digits/], ["0".repeat(32), /secret/], [` ${secret.toUpperCase()}`, /^$/]]) {
      assert.equal(await page.locator("#query").count(), 0);
      await page.fill("#secret", typed);
      await page.keyboard.press("Enter");
      await assertText(page, "#file-problem", message);
    }
    assert.deepEqual(await ask(page, "ada"), ["maybe"]);
  }));

test("a file that is damaged, of another sort or too large is refused with the cause", () =>
  visit("", async (page) => {
    const good = build("good.bloom", ["ada"]);
    const cases = [
      [{ "flipped.bloom": good.with(70, good[70] ^ 1) }, /damaged|CRC|checksum/i],
      [{ "cut.bloom": good.subarray(0, 100) }, /short|truncated/i],
      [{ "good.bloom.gz": gzipSync(good) }, /Unpack it/],
      [{ "keys.txt": Buffer.from("ada\n") }, /list of keys/],
      [{ "empty.bloom": [] }, /short|truncated|not a/i],
      [{ a: good, b: good }, /one at a time/],
    ];
    for (const [files, message] of cases) {
      await drop(page, { "before.bloom": good });
      await drop(page, files);
      await assertText(page, "#file-problem", message);
      assert.equal(await page.locator("#query").count(), 0);
    }
    truncateSync(join(folder, "good.bloom"), 2 ** 31);
    await page.setInputFiles("#file", join(folder, "good.bloom"));
    await page.getByText("good.bloom: it is 2.00 GiB").waitFor();
  }));
