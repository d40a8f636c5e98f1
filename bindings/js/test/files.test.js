import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { open, readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { Filter, peekSerial, verifySignature } from "bloomwire";
import { load, loadSigned, save } from "bloomwire/node";

// Of several pieces, and larger than a pipe.
const filter = new Filter(2e6, 0.01);
filter.insert("key");
const file = Buffer.from(filter.toBytes());
const holdsFilter = (path) => assert.ok(fs.readFileSync(path).equals(file));

function scratch(t) {
  const folder = fs.mkdtempSync(join(tmpdir(), "bloomwire-"));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  return (...names) => join(folder, ...names);
}

test("a file is replaced by a rename, and keeps its mode and owner", async (t) => {
  const path = scratch(t)("a.bloom");
  await save(new Filter(1, 0.5), path);
  fs.chmodSync(path, 0o660);
  if (process.getuid() === 0) fs.chownSync(path, 1234, 5678);
  const old = fs.statSync(path);
  await save(filter, pathToFileURL(path));
  const now = fs.statSync(path);
  assert.deepEqual([now.mode, now.uid, now.gid, now.ino === old.ino], [old.mode, old.uid, old.gid, false]);
  assert.ok(Buffer.from((await load(path)).payload()).equals(filter.payload()));
});

test("the file is synced before its rename, and the folder after", async (t) => {
  const at = scratch(t);
  const sample = await open(at());
  await sample.close();
  const synced = [];
  t.mock.method(Object.getPrototypeOf(sample), "sync", async function () {
    synced.push([(await this.stat()).isDirectory(), fs.existsSync(at("f"))]);
  });
  await save(filter, at("f"));
  assert.deepEqual(synced, [[false, false], [true, true]]);
});

test("links stay links, whether or not their target exists", async (t) => {
  const at = scratch(t);
  fs.mkdirSync(at("deep/inner"), { recursive: true });
  fs.symlinkSync("deep/inner", at("short"));
  fs.symlinkSync("../target", at("deep/inner/link"));
  fs.symlinkSync(at("short/link"), at("first"));
  await save(new Filter(1, 0.5), at("first"));
  await save(filter, at("first"));
  holdsFilter(at("deep/target"));
  assert.ok(["first", "deep/inner/link"].every((name) => fs.lstatSync(at(name)).isSymbolicLink()));
  fs.symlinkSync("loop", at("loop"));
  await assert.rejects(save(filter, at("loop")), { code: "ELOOP" });
});

test("a pipe is written to, and one whose reader leaves is an error", async (t) => {
  const pipe = scratch(t)("pipe");
  execFileSync("mkfifo", [pipe]);
  const [read] = await Promise.all([readFile(pipe), save(filter, pipe)]);
  assert.ok(read.equals(file) && fs.statSync(pipe).isFIFO());
  await Promise.all([open(pipe).then((reader) => reader.close()), assert.rejects(save(filter, pipe), { code: "EPIPE" })]);
});

test("the longest name works, and a failure leaves nothing behind", async (t) => {
  const [at, name] = [scratch(t), "n".repeat(255)];
  await save(filter, at(name));
  holdsFilter(at(name));
  fs.mkdirSync(at("taken"));
  await assert.rejects(save(filter, at("taken")), { code: "EISDIR" });
  await assert.rejects(save(filter, at("missing/f")), { code: "ENOENT" });
  await assert.rejects(load(at("missing")), { code: "ENOENT" });
  assert.deepEqual(fs.readdirSync(at()), [name, "taken"]);
});

test("a file system that refuses fsync or fchmod still saves, with no wider access", async (t) => {
  const path = scratch(t)("f");
  fs.writeFileSync(path, "", { mode: 0o604 });
  const sample = await open(path);
  await sample.close();
  let code = "ENOTSUP";
  for (const call of ["sync", "chmod"]) {
    t.mock.method(Object.getPrototypeOf(sample), call, () => Promise.reject(Object.assign(new Error(call), { code })));
  }
  await save(filter, path);
  holdsFilter(path);
  assert.equal(fs.statSync(path).mode & 0o777, 0o600);
  code = "EIO";
  await assert.rejects(save(new Filter(1, 0.5), path), { code });
  holdsFilter(path);
});

test("a file keeps its ACL", async (t) => {
  const path = scratch(t)("f");
  fs.writeFileSync(path, "", { mode: 0o600 });
  execFileSync("setfacl", ["-m", "u:1234:r", path]);
  const before = execFileSync("getfacl", ["-p", path]).toString();
  await save(filter, path);
  assert.equal(execFileSync("getfacl", ["-p", path]).toString(), before);
});

test("an endless stream is refused at its start", async () => {
  await assert.rejects(load("/dev/zero"), { code: "NOT_A_FILTER" });
  await assert.rejects(load("/dev/null"), { name: "BloomwireError" });
});

test("a signed file needs its key", async () => {
  const at = (name) => new URL(`../../../tests/interop/signed/${name}`, import.meta.url);
  const key = await readFile(at("public.pem"), "utf8");
  const signed = await loadSigned(at("list.bloom"), key);
  assert.deepEqual([signed.filter.contains(1042), signed.serial, peekSerial(await readFile(at("list.bloom")))], [true, 7n, 7n]);
  await assert.rejects(loadSigned(at("list.bloom"), await readFile(at("other.pem"))), { code: "BAD_SIGNATURE" });
  await assert.rejects(loadSigned(at("list.bloom"), undefined), TypeError);
  assert.throws(() => verifySignature(signed.filter.toBytes(), key), { code: "UNSIGNED" });
});
