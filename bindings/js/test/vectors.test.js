import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { Filter, KINDS, plan } from "bloomwire";

const vectors = JSON.parse(readFileSync(new URL("../../../tests/vectors/filters.json", import.meta.url)));
const bytes = (hex) => Buffer.from(hex, "hex");
const hex = (array) => Buffer.from(array).toString("hex");
const keyOf = (step) => ("int" in step ? BigInt(step.int) : bytes(step.bytes));
const secretOf = ({ hasher }) => (hasher.secret === null ? undefined : bytes(hasher.secret));

function optionsOf(vector) {
  const { hash, seed, ignore_case, unicode, prefix, key_length, key_type, verbatim } = vector.hasher;
  const rules = { ignoreCase: ignore_case, unicode: unicode ?? undefined, prefix, keyLength: key_length, keyType: key_type };
  return { hash, seed: BigInt(seed), secret: secretOf(vector), verbatim, ...rules };
}

function empty(vector) {
  const { geometry } = vector;
  const filter = Filter.create({ ...geometry, cells: Number(geometry.cells), capacity: Number(geometry.capacity) }, optionsOf(vector));
  filter.setMetadata(bytes(vector.metadata));
  return filter;
}

/** Every way to write a step's key. */
function spellings(step, filter) {
  const key = keyOf(step);
  if (typeof key === "bigint") return Number.isSafeInteger(Number(key)) ? [key, Number(key)] : [key];
  const text = key.toString();
  return (filter.hasher.keyType === "text" || !filter.hasher.verbatim) && key.equals(Buffer.from(text)) ? [key, text] : [key];
}

function expect(call, { result, status }) {
  if (result === "error") assert.throws(call, { code: status });
  else assert.equal(call(), result);
}

function apply(filter, step) {
  if (step.op === "turn") filter.turn();
  else if (step.op === "start_clock") filter.startClock(BigInt(step.duration), BigInt(step.now));
  else expect(() => filter[step.op](step.op === "advance" ? BigInt(step.now) : spellings(step, filter).at(-1)), step);
}

test("the vectors cover every kind", () => {
  assert.deepEqual(new Set([...vectors.filters, ...vectors.static].map(({ geometry }) => geometry.kind)), new Set(KINDS));
});

test("single calls give the golden answers and files", () => {
  for (const vector of vectors.filters) {
    const built = empty(vector);
    for (const step of vector.operations) apply(built, step);
    const opened = Filter.fromBytes(bytes(vector.file), secretOf(vector));
    assert.deepEqual([opened.geometry, opened.hasher], [built.geometry, built.hasher], vector.name);
    for (const filter of [built, opened]) {
      assert.equal(hex(filter.toBytes()), vector.file, vector.name);
      assert.equal(hex(filter.metadata()), vector.metadata);
      for (const probe of vector.probes) {
        for (const key of spellings(probe, filter)) expect(() => filter.contains(key), probe);
        expect(() => filter.contains(built.digest(keyOf(probe))), probe);
      }
    }
  }
});

test("batches give the same", () => {
  for (const vector of vectors.filters) {
    const [quiet, reporting] = [empty(vector), empty(vector)];
    // A batch of integers and bytes goes in as bytes, and such a filter refuses 8 bytes that are all digits.
    const isStrict = vector.probes.some(({ status }) => status === "AMBIGUOUS_KEY");
    const pending = [];
    const flush = () => {
      const steps = pending.splice(0);
      quiet.insertBatch(steps.map(keyOf));
      const news = reporting.insertBatchReporting(steps.map((step) => spellings(step, quiet).at(-1)));
      assert.deepEqual(Array.from(news, Boolean), steps.map(({ result }) => result), vector.name);
    };
    for (const step of vector.operations.filter(({ result }) => result !== "error")) {
      if (step.op === "insert") {
        pending.push(step);
        if (isStrict) flush();
        continue;
      }
      flush();
      for (const filter of [quiet, reporting]) apply(filter, step);
    }
    flush();
    assert.deepEqual([hex(quiet.toBytes()), hex(reporting.toBytes())], [vector.file, vector.file], vector.name);
    const probes = vector.probes.filter(({ result }) => result !== "error");
    for (const batch of isStrict ? probes.map((probe) => [probe]) : [probes]) {
      assert.deepEqual(Array.from(quiet.containsBatch(batch.map(keyOf)), Boolean), batch.map(({ result }) => result));
    }
  }
});

test("static filters are golden", () => {
  function* listed(keys, [from, to]) {
    yield* keys.map(keyOf);
    for (let key = BigInt(from); key < BigInt(to); key++) yield key;
  }
  for (const vector of [...vectors.static, ...vectors.amended]) {
    const exclude = listed(vector.never, vector.never_range);
    const keys = listed(vector.keys, vector.key_range);
    const built = vector.old
      ? Filter.fromBytes(bytes(vector.old), secretOf(vector)).amended(keys, exclude)
      : Filter.buildStatic(keys, vector.geometry.rate, { ...optionsOf(vector), exclude });
    built.setMetadata(bytes(vector.metadata));
    assert.equal(hex(built.toBytes()), vector.file, vector.name);
    for (const probe of vector.probes) expect(() => built.contains(keyOf(probe)), probe);
  }
});

test("unions, intersections and folds are golden", () => {
  for (const vector of vectors.combinations) {
    const [first, second] = [vector.first, vector.second].map((file) => Filter.fromBytes(bytes(file)));
    for (const [method, file] of [["union", vector.union], ["intersect", vector.intersection]]) {
      const result = first.copy();
      result[method](second);
      assert.equal(hex(result.toBytes()), file, vector.name);
    }
    first.foldTo(vector.folded_payload.length / 2);
    assert.deepEqual([first.geometry.cells, hex(first.payload())], [Number(vector.folded_cells), vector.folded_payload]);
  }
});

test("bare payloads are golden", () => {
  assert.ok(vectors.bare.length > 0);
  for (const vector of vectors.bare) {
    const filter = empty(vector);
    filter.insertBatch(vector.keys.map(keyOf));
    assert.equal(hex(filter.bare()), vector.bare);
    filter.unionBare(bytes(vector.received));
    assert.equal(hex(filter.bare()), vector.union);
    filter.readBare(bytes(vector.received));
    assert.equal(hex(filter.bare()), vector.received);
    assert.throws(() => filter.unionBare(bytes(vector.received + "00")), { code: "MISMATCH_SIZE" });
  }
  assert.equal(Filter.create(plan({ keys: 4, bytes: 13, bare: true })).bare().length, 13);
  assert.throws(() => new Filter(10, 0.01, { kind: "blocked" }).bare(), { code: "UNSUPPORTED" });
});
