// What the elastic, timed, cuckoo and static kinds, mix64 and the Unicode rules add.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Filter, KINDS, plan, supports, tuple } from "bloomwire";

const create = (kind, hasher) => Filter.create(plan({ kind, keys: 100, rate: 1e-6 }), hasher);
const range = (from, count) => Int32Array.from({ length: count }, (_, i) => from + i);

test("an elastic filter grows, merges and folds", () => {
  const [whole, few, many] = [range(0, 50_000), range(0, 10), range(10, 49_990)].map((keys) => {
    const filter = new Filter({ rate: 0.01 });
    filter.insertBatch(keys);
    return filter;
  });
  assert.deepEqual([whole.geometry.kind, whole.geometry.capacity], ["elastic", 2 ** 32]);
  few.union(many);
  assert.deepEqual(few.toBytes(), whole.toBytes());
  assert.throws(() => whole.remove(1), { code: "NOT_REMOVABLE" });
  whole.fold(0.01);
  assert.ok(whole.fileLen < (50_000 * 12) / 8 && whole.containsBatch(range(0, 50_000)).every(Boolean));
});

test("an elastic filter counts copies up to its ceiling", () => {
  const filter = new Filter({ rate: 1e-6, maxKeys: 100, removable: true, seed: 7 });
  filter.insertBatch(["twice", "twice", ...range(0, 99)]);
  assert.throws(() => filter.insert("one too many"), { code: "FULL" });
  assert.deepEqual([filter.remove("twice"), filter.count("twice"), filter.hasher.seed], [true, 1, 7n]);
  assert.throws(() => new Filter(10, 0.01, { kind: "blocked", maxKeys: 100 }), { code: "INVALID_CEILING" });
  assert.throws(() => new Filter({ rate: 0.01 }, { seed: 7 }), TypeError);
  assert.throws(() => new Filter({ rate: 0.01, maxkeys: 7 }), TypeError);
});

test("a clock takes 64-bit times", () => {
  const [filter, start] = [create("timed"), 2n ** 63n];
  assert.throws(() => filter.advance(1), { code: "NO_CLOCK" });
  filter.startClock(100, start);
  filter.insertBatch([7, "key"]);
  assert.deepEqual([filter.advance(start + 100n), filter.advance(start + 50n)], [true, false]);
  assert.deepEqual(Filter.fromBytes(filter.toBytes()).clock(), { duration: 100n, now: start + 100n, unit: "own" });
  for (const key of [7, "key"]) assert.deepEqual([100n, 300n].map((later) => filter.containsAt(key, start + later)), [true, false]);
  assert.throws(() => filter.advance(-1), RangeError);
});

test("a filter on the wall clock keeps itself current, also once it is opened again", (t) => {
  let now = 1.7e12;
  t.mock.method(Date, "now", () => now);
  const [recent, stored] = [create("timed"), create("timed")];
  recent.startWallClock(600_000);
  stored.startClock(600, now / 1000);
  for (const filter of [recent, stored]) filter.insert("old");
  now += 3_600_000;
  assert.ok(stored.contains("old"));
  stored.setClockUnit("seconds");
  for (const filter of [Filter.fromBytes(recent.toBytes()), recent, stored]) {
    assert.deepEqual([filter.contains("old"), ...filter.containsBatch(["old"])], [false, 0]);
    filter.insertBatch(["new"]);
    assert.deepEqual([filter.contains("new"), ...filter.containsBatch(["old", "new"])], [true, 0, 1]);
    assert.throws(() => filter.advance(1), { code: "CLOCK_BEHIND" });
  }
  now -= 3_600_000;
  assert.ok(recent.insert("set back") && recent.contains("set back") && recent.contains("new"));
});

test("a value and its text are one key, or an error", () => {
  const texts = ["42", "-9007199254740993", "550E8400-e29b-41d4-a716-446655440000", "::ffff:192.0.2.7"];
  const values = [42, -9007199254740993n, Buffer.from(texts[2].replaceAll("-", ""), "hex"), "192.0.2.7"];
  for (const kind of KINDS) {
    const filter = supports(kind, "insert") ? create(kind) : Filter.buildStatic(texts, 1e-6);
    if (supports(kind, "insert")) filter.insertBatch(texts);
    assert.ok(values.every((key) => filter.contains(key)) && filter.containsBatch(values).every(Boolean), kind);
  }
  assert.ok(Filter.buildStatic([42], 1e-6, { keyType: "int" }).contains("042"));
  assert.ok(!Filter.buildStatic([42], 1e-6, { verbatim: true }).contains("42"));
  assert.ok(Filter.buildStatic([0x3837363534333231n], 1e-6, { hash: "mix64" }).containsBatch([0x3837363534333231n])[0]);
  const folding = create("timed", { ignoreCase: true });
  for (const call of [() => folding.contains(42), () => folding.containsBatch(["a", 42]), () => folding.containsAt(42, 0)]) {
    assert.throws(call, { code: "INTEGER_AS_TEXT" });
  }
  assert.throws(() => Filter.buildStatic(["a"], 0.01, { exclude: ["b", 42], ignoreCase: true }), { code: "INTEGER_AS_TEXT" });
});

test("a tuple is one key, whose borders and order count", () => {
  for (const kind of KINDS) {
    const rows = [tuple("Acme", 42), tuple("alone")];
    const filter = supports(kind, "insert") ? create(kind, { ignoreCase: true }) : Filter.buildStatic(rows, 1e-6, { ignoreCase: true });
    if (supports(kind, "insert")) filter.insertBatch(rows);
    assert.ok([tuple("ACME", "42"), filter.digest(tuple(Buffer.from("acme"), 42n)), "alone"].every((key) => filter.contains(key)), kind);
    assert.deepEqual([...filter.containsBatch([tuple("acme", 42), tuple("acme4", 2), tuple(42, "acme")])], [1, 0, 0]);
  }
  for (const keys of [[tuple(1, 2), 3], [tuple(1, null)], [tuple(1, tuple(2, 3))]]) assert.throws(() => create("classic").insertBatch(keys), TypeError);
  assert.throws(() => tuple(), TypeError);
});

test("one entry of a blocklist covers many keys", () => {
  const names = Filter.buildStatic(["||ads.example^", "@@||ok.ads.example^", "Bücher.example"], 1e-6, { keyType: "domain" });
  assert.deepEqual([...names.containsBatch(["EU.ads.example.", "ok.ads.example", "xn--bcher-kva.example"])], [1, 0, 1]);
  const addresses = new Filter({ rate: 1e-6, keyType: "ip" });
  addresses.insert("192.0.2.0/24");
  assert.deepEqual(["::ffff:192.0.2.7", Uint8Array.of(192, 0, 2, 9), "192.0.3.0"].map((key) => addresses.contains(key)), [true, true, false]);
  for (const key of ["no address", 7]) assert.throws(() => addresses.contains(key), { code: "SPELLING" });
});

test("an amended list is exact", () => {
  const old = Filter.buildStatic(range(0, 5000), 0.01, { exclude: range(5000, 15_000) });
  const next = old.amended(range(0, 5010), range(5010, 14_990));
  assert.ok(next.containsBatch(range(0, 20_000)).every((maybe, key) => Boolean(maybe) === key < 5010));
  assert.deepEqual([old.amendment, next.amendment], [undefined, { bytes: next.fileLen - old.fileLen, changes: 10, dropped: 0, outgrown: false }]);
  assert.throws(() => create("classic").amended([], []), { code: "MISMATCH_KIND" });
});

test("reporting stops before new keys are called repeats", () => {
  const seen = new Filter(1000, 0.001);
  assert.throws(() => seen.insertBatchReporting(range(0, 10_000)), { code: "OVERFULL" });
  assert.ok(seen.estimatedRate() < 0.002);
});

test("a full cuckoo filter says so, and loses nothing", () => {
  const filter = create("cuckoo");
  assert.throws(() => filter.insertBatch(range(0, 10_000)), { code: "FULL" });
  assert.ok(filter.containsBatch(range(0, 100)).every(Boolean));
  assert.deepEqual([filter.count(7), filter.remove(7), filter.contains(7)], [1, true, false]);
});

test("keys that a hash or a rule cannot take are errors, and their batch adds nothing", () => {
  assert.throws(() => create("classic", { hash: "mix64" }).contains("short"), { code: "KEY_LENGTH" });
  assert.throws(() => create("classic", { unicode: "nfc" }).contains(Uint8Array.of(255)), { code: "INVALID_TEXT" });
  for (const rule of [{ ignoreCase: true }, { unicode: "nfc" }]) {
    const filter = create("classic", rule);
    assert.throws(() => filter.insert(7), { code: "INTEGER_AS_TEXT" });
    for (const keys of [range(0, 3), ["a", 7n]]) {
      assert.throws(() => filter.insertBatch(keys), { code: "INTEGER_AS_TEXT" });
      assert.throws(() => filter.insertBatchReporting(keys), { code: "INTEGER_AS_TEXT" });
      assert.throws(() => Filter.buildStatic(keys, 0.01, rule), { code: "INTEGER_AS_TEXT" });
    }
    assert.equal(filter.estimatedKeys(), 0);
  }
});

test("a static filter depends on its keys alone, even from one reused buffer", () => {
  const [keys, never] = [range(0, 40_000), range(40_000, 40_000)];
  function* reusing(numbers) {
    const buffer = Buffer.alloc(8);
    for (const number of numbers.toReversed()) yield buffer.writeInt32LE(number) && buffer;
  }
  const filter = Filter.buildStatic(keys, 0.01, { exclude: never });
  assert.ok(filter.isExact() && filter.containsBatch(keys).every(Boolean) && !filter.containsBatch(never).some(Boolean));
  assert.deepEqual(Filter.buildStatic(reusing(keys), 0.01, { exclude: reusing(never) }).toBytes(), filter.toBytes());
  assert.equal(Filter.buildStatic([], 0.01).contains(7), false);
  assert.throws(() => filter.insert(1), { code: "IMMUTABLE" });
  assert.throws(() => Filter.buildStatic("one key", 0.01), TypeError);
  assert.throws(() => Filter.buildStatic(["ada"], 0.01, { exclude: ["x", "ADA"], ignoreCase: true }), { code: "CONFLICT", message: /"ADA"$/ });
});
