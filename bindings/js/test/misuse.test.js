// A mistake throws. It never reads as "absent", and never harms a filter.

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { inspect } from "node:util";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { Worker } from "node:worker_threads";

import { Filter, plan } from "bloomwire";
import { load, save } from "bloomwire/node";

import { c } from "../dist/abi.js";

const small = plan({ kind: "counting", keys: 100, rate: 0.01 });
const secret = new Uint8Array(16).fill(7);

function assertRefusedAsKey(key, error) {
  const filter = Filter.create(small);
  for (const method of ["insert", "contains", "remove", "count"]) assert.throws(() => filter[method](key), error);
  for (const method of ["insertBatch", "insertBatchReporting", "containsBatch"]) {
    assert.throws(() => filter[method](["good", key]), error);
  }
  assert.deepEqual(filter.toBytes(), Filter.create(small).toBytes());
}

test("what is no key is refused, and a batch that has one changes nothing", () => {
  for (const key of [undefined, null, true, {}, ["a"], new Date(0), Symbol(), new Uint16Array(1), new ArrayBuffer(1)]) {
    assertRefusedAsKey(key, TypeError);
  }
  for (const key of [1.5, NaN, Infinity, 2 ** 53, 2n ** 64n, -(2n ** 63n) - 1n, "\ud800", `${"a".repeat(5000)}\udc00`]) {
    assertRefusedAsKey(key, RangeError);
  }
});

test("a buffer that was transferred or shrunk is not the empty key", () => {
  const [moved, integers] = [new Uint8Array(8), new Int32Array(8)];
  structuredClone(null, { transfer: [moved.buffer, integers.buffer] });
  const shrunk = new Uint8Array(new ArrayBuffer(8, { maxByteLength: 8 }), 0, 8);
  shrunk.buffer.resize(4);
  for (const key of [moved, shrunk]) assertRefusedAsKey(key, /transferred or shrunk/);
  assert.throws(() => Filter.create(small).containsBatch(integers), /transferred or shrunk/);
});

test("one key is not a batch", () => {
  for (const keys of ["abc", Uint8Array.of(1), 7, undefined, {}]) {
    assert.throws(() => Filter.create(small).containsBatch(keys), TypeError);
  }
});

test("a key of the wrong spelling or length is an error", () => {
  assert.throws(() => Filter.create(small, { keyType: "int", keyLength: 8, verbatim: true }).contains("12345678"), /integers/);
  assert.throws(() => Filter.create(small, { keyType: "hex", verbatim: true }).contains("beef"), /bytes/);
  const filter = Filter.create(small, { keyLength: 2 });
  assert.throws(() => filter.insertBatch(["ab", "abc"]), { code: "KEY_LENGTH" });
  assert.throws(() => filter.containsBatch(["ab", "abc"]), { code: "KEY_LENGTH" });
  assert.equal(filter.estimatedKeys(), 0);
});

test("impossible and misspelt requests are named", () => {
  for (const rate of [0, 1, -0.1, NaN]) {
    assert.throws(() => new Filter(10, rate), { code: "INVALID_RATE" });
    assert.throws(() => plan({ keys: 10, rate }), { code: "INVALID_RATE" });
  }
  for (const keys of [-1, 1.5, NaN, 2 ** 64]) assert.throws(() => new Filter(keys, 0.01), /keys must be/);
  assert.throws(() => new Filter(10, "1%"), /rate must be a number/);
  assert.throws(() => plan({ keys: 10 }), { code: "INVALID_SIZING" });
  assert.throws(() => plan({ keys: 10, rate: 0.1, kind: "quotient" }), /kind must be one of/);
  assert.throws(() => Filter.create(small, { ignorecase: true }), /no option "ignorecase"/);
  assert.throws(() => Filter.create(small, { seed: -1n }), /seed must be/);
  assert.throws(() => Filter.create(small, { secret: new Uint8Array(15) }), /16 bytes/);
  assert.throws(() => Filter.create(small, { hash: "xxh3", secret }), { code: "SECRET_UNSUPPORTED" });
  assert.throws(() => Filter.create(small).setMetadata("x".repeat(65_536)), { code: "METADATA_TOO_LONG" });
  for (const method of ["remove", "count", "turn", "toClassic"]) {
    assert.throws(() => new Filter(10, 0.01)[method]("a"), { code: "UNSUPPORTED" });
  }
});

test("an option is applied or refused, and never dropped", async () => {
  const filter = new Filter(10, 0.01, { secret, ignoreCase: true, kind: "counting" });
  filter.insert("Ada");
  assert.ok(filter.contains("ADA") && filter.hasher.hasSecret && filter.geometry.kind === "counting");
  for (const call of [
    () => new Filter(10, 0.01, { ignorecase: true }),
    () => new Filter(10, 0.01, secret),
    () => new Filter(10, 0.01, "counting"),
    () => new Filter(10, 0.01, {}, secret),
    () => Filter.create(small, {}, secret),
    () => Filter.create({ ...small, secret }),
    () => Filter.buildStatic([], 0.01, { never: ["a"] }),
    () => Filter.buildStatic([], 0.01, {}, secret),
    () => Filter.fromBytes(filter.toBytes(), { secret }),
    () => Filter.fromBytes(filter.toBytes(), secret, { verify: false }),
    () => plan({ keys: 10, rate: 0.01 }, { kind: "counting" }),
    () => load("f", undefined, { secret }),
    () => save(filter, "f", { mode: 0o600 }),
  ]) {
    await assert.rejects(async () => call(), TypeError, String(call));
  }
});

test("nothing prints the secret", () => {
  const filter = new Filter(10, 0.01, { secret: Buffer.alloc(16, 201) });
  for (const value of [filter, filter.hasher, filter.digest("key")]) {
    assert.doesNotMatch(inspect(value, { showHidden: true, getters: true, depth: Infinity }), /201, +201|c9 ?c9/);
  }
});

test("a wrong secret, any flipped bit and any truncation are refused", () => {
  const keyed = Filter.create(plan({ keys: 10, rate: 0.01 }), { secret });
  const file = keyed.toBytes();
  assert.throws(() => Filter.fromBytes(file), { code: "SECRET_REQUIRED" });
  assert.throws(() => Filter.fromBytes(file, new Uint8Array(16)), { code: "WRONG_SECRET" });
  assert.throws(() => Filter.create(small, keyed.hasher), { code: "SECRET_REQUIRED" });
  for (let bit = 0; bit < 8 * file.length; bit++) {
    const damaged = file.with(bit >> 3, file[bit >> 3] ^ (1 << bit % 8));
    assert.throws(() => Filter.fromBytes(damaged, secret), { name: "BloomwireError" });
    assert.throws(() => Filter.fromBytes(file.subarray(0, bit >> 3), secret), { name: "BloomwireError" });
  }
});

test("filters that differ do not combine, and the error names the field", () => {
  const others = {
    MISMATCH_KIND: Filter.create({ ...small, kind: "classic" }),
    MISMATCH_SIZE: Filter.create({ ...small, cells: 64 }),
    MISMATCH_HASHES: Filter.create({ ...small, hashes: 2 }),
    MISMATCH_HASH: Filter.create(small, { hash: "xxh3" }),
    MISMATCH_SEED: Filter.create(small, { seed: 1 }),
    MISMATCH_SECRET: Filter.create(small, { secret }),
    MISMATCH_KEY_RULES: Filter.create(small, { ignoreCase: true }),
  };
  for (const [code, other] of Object.entries(others)) assert.throws(() => Filter.create(small).union(other), { code });
  assert.throws(() => Filter.create(small).union({}), /expected a Filter/);
});

test("a freed filter throws from every member, though another has taken its place", () => {
  const freed = Filter.create(small);
  freed[Symbol.dispose]();
  const successor = Filter.create(small);
  freed.free();
  const argumentFor = (name) => {
    if (name.endsWith("Bare")) return new Uint8Array(1);
    if (/union|intersect/i.test(name)) return successor;
    return name.includes("Batch") ? ["a"] : /^fold|Wall/.test(name) ? 64 : "a";
  };
  for (const name of Object.getOwnPropertyNames(Filter.prototype)) {
    if (["constructor", "free", "hasher"].includes(name)) continue;
    assert.throws(() => freed[name](argumentFor(name), 1), { code: "INVALID_HANDLE" }, name);
  }
  assert.throws(() => successor.union(freed), { code: "INVALID_HANDLE" });
  assert.equal(successor.insert("a"), true);
});

test("an iterator may use, grow or free what its batch works on", () => {
  const filter = Filter.create(small);
  function* around(action) {
    yield "before";
    action();
    yield "after";
  }
  filter.insertBatch(around(() => filter.insert("during") && new Filter(2e7, 0.01).free()));
  assert.ok(["before", "during", "after"].every((key) => filter.contains(key)));
  assert.throws(() => filter.containsBatch(around(() => filter.free())), { code: "INVALID_HANDLE" });
});

test("keys of every form survive the memory's growth", () => {
  const filter = Filter.create(plan({ kind: "scalable", keys: 1, rate: 1e-6 }));
  const buffer = new Uint8Array(5000);
  const forms = (i) => [`key ${i}`, buffer.fill(i).subarray(0, 9), buffer, i, filter.digest(`digest ${i}`)];
  for (let i = 0; i < 3; i++) {
    for (const key of forms(i)) {
      c.memory.grow(1);
      assert.equal(filter.insert(key), true);
    }
  }
  for (let i = 0; i < 3; i++) assert.ok(forms(i).every((key) => filter.contains(key)));
});

test("a digest serves only its hasher", () => {
  const [filter, digest] = [Filter.create(small), new Filter(1, 0.5).digest("key")];
  assert.deepEqual([filter.insert(digest), filter.contains("key"), filter.count(digest)], [true, true, 1]);
  assert.deepEqual([filter.remove(digest), filter.contains(digest)], [true, false]);
  assert.throws(() => Filter.create(small, { secret }).contains(digest), { code: "MISMATCH_SECRET" });
  assert.throws(() => filter.insertBatch([digest]), TypeError);
});

test("what a filter hands out is a copy", () => {
  const filter = Filter.create(small);
  filter.insert("a");
  const file = filter.toBytes();
  const opened = Filter.fromBytes(file.buffer);
  for (const bytes of [file, filter.payload()]) bytes.fill(0);
  assert.ok(filter.contains("a") && opened.contains("a"));
});

test("another thread gets a filter as bytes, and leaves this one alone", async () => {
  const filter = Filter.create(small);
  filter.insert("main");
  const source = `const { parentPort, workerData } = require("node:worker_threads");
    import("bloomwire").then(({ Filter }) => {
      const filter = Filter.fromBytes(workerData);
      filter.insert("worker");
      parentPort.postMessage(filter.toBytes());
    });`;
  const [file] = await once(new Worker(source, { eval: true, workerData: filter.toBytes() }), "message");
  assert.deepEqual([...filter.containsBatch(["main", "worker"])], [1, 0]);
  assert.deepEqual([...Filter.fromBytes(file).containsBatch(["main", "worker"])], [1, 1]);
});

test("failed calls and forgotten filters give their memory back", async () => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const junk = new Uint8Array(8 << 20);
  const before = c.memory.buffer.byteLength;
  for (let round = 0; round < 20; round++) {
    assert.throws(() => Filter.fromBytes(junk), { code: "NOT_A_FILTER" });
    new Filter(6e6, 0.01).insert("a");
    collect();
    await setImmediate();
  }
  assert.ok(c.memory.buffer.byteLength - before < 6 * junk.length);
});

test("memory past 2 GiB works, and a full memory is an error", () => {
  // Pages that the allocator never sees take no real memory.
  c.memory.grow(3 << 14);
  const high = Filter.create(plan({ keys: 1e6, bytes: 7e7 }));
  high.insertBatch(["a"]);
  assert.throws(() => Filter.create(plan({ keys: 1e6, bytes: 2e9 })), { code: "OUT_OF_MEMORY" });
  assert.equal(high.payload().length, high.geometry.bytes);
  assert.deepEqual([...Filter.fromBytes(high.toBytes()).containsBatch(["a", "b"])], [1, 0]);
});
