// Installs the packed tarball outside the repository, and runs the manual's examples there.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, before, test } from "node:test";

const project = mkdtempSync(join(tmpdir(), "bloomwire-"));
const run = (program, ...args) => execFileSync(program, args, { cwd: project, encoding: "utf8" });
const examples = ["README.md", "../../docs/languages/javascript.md"].flatMap((page) =>
  Array.from(readFileSync(page, "utf8").matchAll(/^```js\n(.*?)^```/gms), (match) => match[1]),
);

before(() => {
  assert.ok(process.env.BLOOMWIRE_TARBALL, "run this through `cargo xtask js`");
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  run("npm", "install", "--offline", "--no-audit", "--no-fund", process.env.BLOOMWIRE_TARBALL);
  examples.forEach((source, i) => writeFileSync(join(project, `example${i}.js`), source));
});
after(() => rmSync(project, { recursive: true }));

test("the tarball has the build, the licences and nothing else", () => {
  const files = readdirSync(join(project, "node_modules/bloomwire")).sort();
  const licences = ["LICENSE-APACHE", "LICENSE-MIT", "LICENSE-THIRD-PARTY"];
  assert.deepEqual(files, [...licences, "README.md", "dist", "package.json"]);
});

test("each example prints what its comments say", () => {
  assert.ok(examples.length > 1);
  examples.forEach((source, i) => {
    const promised = Array.from(source.matchAll(/console\.log\(.*\); \/\/ (.*)/g), (match) => `${match[1]}\n`);
    assert.equal(run(process.execPath, `example${i}.js`), promised.join(""), source);
  });
});

test("the examples agree with the packed types", () => {
  const flags = ["--noEmit", "--strict", "--checkJs", "--module", "nodenext", "--target", "es2022", "--lib", "es2022,dom"];
  const files = examples.map((_, i) => `example${i}.js`);
  assert.equal(run(resolve("node_modules/.bin/tsc"), ...flags, "--skipDefaultLibCheck", ...files), "");
});
