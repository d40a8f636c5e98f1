import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { runInNewContext } from "node:vm";

import { BloomwireError, Filter, KINDS, plan, supports, textbook, VERSION } from "bloomwire";

import { HASH } from "../dist/names.js";

const range = (from, count) => Int32Array.from({ length: count }, (_, i) => from + i);
const share = (answers) => answers.reduce((sum, answer) => sum + answer, 0) / answers.length;
const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");

function holding(kind, keys, capacity = 1000) {
  const filter = Filter.create(plan({ kind, keys: capacity, rate: 0.01 }));
  filter.insertBatch(keys);
  return filter;
}

test("the package has the library's version and error codes", () => {
  assert.equal(VERSION, JSON.parse(read("../package.json")).version);
  const header = read("../../../include/bloomwire.h");
  const codes = Array.from(header.matchAll(/#define BLOOMWIRE_ERROR_(\w+) -\d+/g), (match) => match[1]);
  assert.equal(new Set(codes.map((code) => new BloomwireError(code).message)).size, codes.length);
});

test("a kind has its abilities", () => {
  assert.deepEqual(["counting", "classic"].map((kind) => supports(kind, "remove")), [true, false]);
  assert.deepEqual(["window", "classic"].map((kind) => supports(kind, "turn")), [true, false]);
});

test("every kind and hash keeps its keys and its rate", () => {
  const keys = range(0, 20_000);
  for (const [kind, hash] of KINDS.flatMap((kind) => Object.keys(HASH).map((hash) => [kind, hash]))) {
    const inserts = supports(kind, "insert");
    const made = inserts ? new Filter(keys.length, 0.01, { kind, hash }) : Filter.buildStatic(keys, 0.01, { hash });
    if (inserts) made.insertBatch(keys);
    const filter = Filter.fromBytes(made.toBytes());
    assert.deepEqual([filter.geometry.kind, filter.hasher.hash], [kind, hash]);
    assert.equal(share(filter.containsBatch(keys)), 1, kind);
    // Five standard deviations of the sample.
    assert.ok(share(filter.containsBatch(range(1e6, 100_000))) < 0.0116, kind);
    assert.ok(Math.abs(filter.estimatedKeys() - keys.length) < 500, kind);
    assert.equal(filter.isOverfull(), false);
    if (!inserts) continue;
    filter.clear();
    assert.equal(filter.contains(1), false);
  }
});

test("an overfull filter says so, and a scalable one grows", () => {
  const [fixed, scalable] = ["blocked", "scalable"].map((kind) => holding(kind, range(0, 10_000)));
  assert.ok(fixed.isOverfull() && fixed.estimatedRate() > 0.9);
  assert.ok(scalable.layers > 1 && scalable.estimatedRate() < 0.01);
  for (const filter of [fixed, scalable]) assert.equal(share(filter.containsBatch(range(0, 10_000))), 1);
});

test("sizing solves for any one of the three", () => {
  assert.deepEqual([textbook(1e6, 0.01).bits, textbook(1e6, 0.01).hashes], [9_585_059, 7]);
  const { kind, bytes, cells } = plan({ keys: 1e6, rate: 0.01 });
  assert.equal(kind, "blocked");
  assert.ok(plan({ keys: 1e6, bytes }).rate <= 0.01);
  assert.ok(plan({ rate: 0.01, bytes }).capacity >= 1e6);
  assert.equal(plan({ keys: 1e6, bitsPerKey: cells / 1e6 }).cells, cells);
  assert.equal(plan({ keys: 1e6, rate: 0.01, hashes: 3 }).hashes, 3);
  assert.equal(plan({ kind: "window", keys: 100, rate: 0.01, generations: 8 }).generations, 8);
  assert.equal(new Filter(0, 0.5).geometry.capacity, 1);
});

test("sizes past 32 bits are planned rightly, and refused rather than wrapped", () => {
  const large = plan({ kind: "classic", keys: 1e10, rate: 0.001 });
  assert.equal((large.bytes / 1e9).toFixed(1), "18.0");
  assert.throws(() => Filter.create(large), { code: "TOO_LARGE" });
});

test("an integer is one key, however it is written", () => {
  const expected = holding("classic", [Buffer.from("f9ffffffffffffff", "hex")]).toBytes();
  const signed = [Int8Array.of(-7), Int16Array.of(-7), Int32Array.of(-7), Float64Array.of(-7), BigInt64Array.of(-7n)];
  for (const keys of [[-7], [-7n], [2n ** 64n - 7n], new Set([-7]), BigUint64Array.of(-7n), ...signed]) {
    assert.deepEqual(holding("classic", keys).toBytes(), expected);
  }
  assert.ok(holding("classic", Uint32Array.of(2 ** 32 - 1)).contains(2n ** 32n - 1n));
  assert.ok(holding("classic", [-(2 ** 40) - 1]).contains(-(2n ** 40n) - 1n));
});

test("text of any length is its UTF-8", () => {
  for (const text of ["", "\0", "a".repeat(65), "aé", "€".repeat(1365), "€".repeat(1366), "😀".repeat(50_000)]) {
    const filter = holding("classic", []);
    filter.insert(text);
    assert.ok(filter.contains(Buffer.from(text)));
    assert.deepEqual(filter.toBytes(), holding("classic", [text]).toBytes());
  }
});

test("bytes may be a part of a buffer, shared, from another realm, or reused by a generator", () => {
  const shared = new Uint8Array(new SharedArrayBuffer(2)).fill(2);
  for (const key of [Uint8Array.of(1, 2, 2, 3).subarray(1, 3), shared, runInNewContext("Uint8Array.of(2, 2)")]) {
    assert.ok(holding("classic", [key]).contains("\x02\x02"));
  }
  function* reusing() {
    for (let byte = 0; byte < 3; byte++) yield shared.fill(byte);
  }
  assert.deepEqual([...holding("classic", reusing()).containsBatch(["\0\0", "\x01\x01", "\x02\x02"])], [1, 1, 1]);
});

test("counters count, stick, and export", () => {
  const filter = holding("counting", ["twice", "twice", ...Array(300).fill("often")]);
  assert.deepEqual(["never", "twice", "often"].map((key) => filter.count(key)), [0, 2, Infinity]);
  assert.deepEqual([filter.remove("never"), filter.remove("twice"), filter.count("twice")], [false, true, 1]);
  assert.deepEqual(filter.toClassic().toBytes(), holding("classic", ["twice", "often"]).toBytes());
});

test("a prefix filter answers no only when it can know", () => {
  const filter = Filter.create(plan({ keys: 100, rate: 1e-6 }), { prefix: 4 });
  filter.insert("user:1");
  assert.deepEqual(["user", "item", "it"].map((prefix) => filter.containsPrefix(prefix)), [true, false, true]);
});

test("overlaps are estimated, and folding keeps the keys", () => {
  const [a, b] = [0, 500].map((from) => holding("classic", range(from, 1000), 100_000));
  assert.ok(Math.abs(a.estimatedUnion(b) - 1500) < 15 && Math.abs(a.estimatedIntersection(b) - 500) < 15);
  a.union(a);
  a.fold(0.01);
  assert.ok(a.fileLen < b.fileLen / 20 && a.estimatedRate() <= 0.01);
  assert.equal(share(a.containsBatch(range(0, 1000))), 1);
});
