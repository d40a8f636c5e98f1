// Every export of the npm package.
import assert from "node:assert/strict";

import { BloomwireError, Filter, Geometry, KINDS, plan, textbook, VERSION } from "bloomwire";
import { load, save } from "bloomwire/node";

const show = (...values) => console.log(values.map(String).join(" "));
const sum = (bytes) => bytes.reduce((total, byte) => (Math.imul(total, 31) + byte) >>> 0, 0);
const utf8 = (text) => new TextEncoder().encode(text);

function outcome(call) {
  try {
    return call();
  } catch (error) {
    return error instanceof BloomwireError ? error.code : error.name;
  }
}

function describe(shape) {
  const { kind, cells, hashes, generations, capacity, rate, bytes } = shape;
  show(kind, cells, hashes, generations, capacity, rate.toFixed(4), bytes);
  show(" ", shape.bytesAt(5000), shape.rateAt(50).toFixed(6));
}

assert.equal(typeof VERSION, "string");
assert.equal(new BloomwireError("FULL").code, "FULL");
// Whatever joins the list must work as its first members do.
for (const kind of KINDS) assert(Filter.create(plan({ kind, keys: 100, rate: 0.01 })).insert("ada"));

describe(plan({ keys: 1e6, rate: 0.01 }));
describe(plan({ bytes: 4096, rate: 0.01 }));
describe(plan({ kind: "classic", keys: 1000, bitsPerKey: 10, hashes: 5 }));
describe(plan({ kind: "window", keys: 1000, rate: 0.01, generations: 3 }));
describe(new Geometry({ kind: "classic", cells: 1000, hashes: 3 }));
const book = textbook(1e6, 0.01);
show(book.bits, book.hashes, book.bitsPerKey.toFixed(3), book.mib.toFixed(3));
show(outcome(() => plan({ keys: 10, rate: 1 })));

const strangers = Array.from({ length: 10_000 }, (_, i) => 1000 + i);
for (const kind of KINDS.slice(0, 5)) {
  for (const hash of ["siphash13", "xxh3"]) {
    const seen = Filter.create(plan({ kind, keys: 120, rate: 0.01 }), { hash, seed: 7n });
    seen.insertBatch(Uint32Array.from({ length: 100 }, (_, i) => i));
    seen.setMetadata("list 7");
    show(kind, seen.insert("ada"), seen.insertBatchReporting([utf8("ada"), "bob", -1, 2n ** 64n - 1n]));
    const passed = seen.containsBatch(strangers).filter(Boolean).length;
    show(" ", passed, seen.estimatedKeys().toFixed(1), seen.estimatedRate().toFixed(4), seen.isOverfull());
    const file = seen.toBytes();
    show(" ", seen.layers, seen.fileLen, seen.payloadLen, sum(file), sum(seen.payload()), seen.metadata());
    for (const twin of [Filter.fromBytes(file), Filter.fromBytes(file.buffer), seen.copy()]) {
      assert(twin.contains("ada") && twin.contains(99n));
      twin.free();
    }
    assert(!Filter.create(seen.geometry, seen.hasher).contains("ada"));
    show(" ", ...[() => seen.count("ada"), () => seen.remove("bob"), () => seen.turn()].map(outcome));
    seen.clear();
    assert(!seen.contains("ada"));
  }
}

const secret = utf8("0123456789abcdef");
const rules = { secret, ignoreCase: true, prefix: 2, keyLength: 3, keyType: "hex" };
const ruled = Filter.create(plan({ keys: 100, rate: 0.01 }), rules);
ruled.insert(utf8("ADZ"));
const { hash, seed, hasSecret, ignoreCase, prefix, keyLength, keyType } = ruled.hasher;
show(hash, seed, hasSecret, ignoreCase, prefix, keyLength, keyType, ruled.containsPrefix(utf8("zz")));
show(...[utf8("a"), "ada", null].map((key) => outcome(() => ruled.insert(key))));
await save(ruled, "ruled.bloom");
ruled[Symbol.dispose]();
show(outcome(() => ruled.contains(utf8("ada"))));
show((await load("ruled.bloom", secret)).contains(utf8("ada")));
show(await load("ruled.bloom").catch((error) => error.code));

const counting = Filter.create(plan({ kind: "counting", keys: 1000, rate: 0.01 }));
counting.insert("ada");
const [a, b] = [counting.toClassic(), counting.toClassic()];
a.insert(1);
b.insert(2);
show(a.estimatedUnion(b).toFixed(1), a.estimatedIntersection(b).toFixed(1));
show(outcome(() => a.union(new Filter(1000, 0.01))));
a.union(b);
b.intersect(a);
a.foldTo(512);
b.fold(0.001);
show(sum(a.toBytes()), sum(b.toBytes()));
