import assert from "node:assert/strict";
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { test } from "node:test";

import { Filter } from "bloomwire";

import { folder, follow, run, visit } from "./helpers.js";

const { BLOOMWIRE_ARCHIVE: archive, BLOOMWIRE_RLIB: rlib } = process.env;

const RUNNERS = {
  Rust(file) {
    run("rustc", "--edition=2024", "-Dwarnings", "--extern", `bloomwire=${rlib}`, "-L", dirname(rlib), file, "-o", "program");
    return run("./program");
  },
  C(file) {
    const flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-I", resolve("../../include")];
    run("cc", ...flags, "-xc", file, "-xnone", archive, "-lpthread", "-ldl", "-lm", "-o", "program");
    return run("./program");
  },
  Command: (file) => run("sh", "-e", file),
  JavaScript: (file) => run(process.execPath, "--input-type=module", "--eval", readFileSync(join(folder, file), "utf8")),
};

test("every snippet runs, and all write one file of the planned size", () =>
  visit("", async (page) => {
    mkdirSync(join(folder, "node_modules"));
    symlinkSync(resolve("../../bindings/js"), join(folder, "node_modules/bloomwire"));
    const removing = ["n=50k&bytes=64KiB&k=5&kind=counting", "kind=cuckoo", "n=2&max=5000&keys-are=unbounded&keys-leave=removed"];
    for (const link of ["n=1M&p=1%25", "bytes=4096&p=1e-7&kind=window", "kind=static", "kind=timed", "n=16&bytes=21&kind=bare", ...removing]) {
      const output = join(folder, link.endsWith("bare") ? "packet.bin" : "filter.bloom");
      await follow(page, link);
      const files = [];
      for (const [language, runner] of Object.entries(RUNNERS)) {
        await page.locator("#code").getByRole("radio", { name: language, exact: true }).check();
        await page.locator("#code .button").click();
        writeFileSync(join(folder, "snippet"), await page.evaluate(() => navigator.clipboard.readText()));
        assert.equal(runner("snippet"), "maybe\n", `${language}, ${link}`);
        files.push(readFileSync(output));
        rmSync(output);
        rmSync(join(folder, "filter.bloom"), { force: true });
      }
      // Each timed filter has the time of its own run, in its record and so in its CRCs.
      const timeless = (file) => (link === "kind=timed" ? Buffer.concat([file.subarray(0, 56), file.subarray(64, 80), file.subarray(88)]) : file);
      assert.ok(files.every((file) => timeless(file).equals(timeless(files[0]))), link);
      const filter = link.endsWith("bare") ? undefined : Filter.fromBytes(files[0]);
      if (filter) assert.equal(filter.contains("bob@example.com"), !removing.includes(link), link);
      if (link === "kind=static") continue; // its size is that of the keys given
      const bytes = await page.locator(".figures dd").nth(1).textContent();
      assert.equal((filter?.payloadLen ?? files[0].length).toLocaleString("en-US"), bytes);
    }
  }));
