// Every export and member that the second release adds to the npm package.
import { BloomwireError, Filter, KNOWN_KINDS, plan, supports } from "bloomwire";

const show = (...values) => console.log(values.join(" "));

function outcome(call) {
  try {
    return call();
  } catch (error) {
    if (error instanceof BloomwireError) return error.code;
    throw error;
  }
}

const range = (from, to) => Array.from({ length: to - from }, (_, i) => from + i);
const abilities = ["insert", "remove", "merge", "fold", "turn", "share", "expire"];
for (const kind of KNOWN_KINDS.slice(0, 8)) show(kind, abilities.filter((ability) => supports(kind, ability)));

const exact = Filter.buildStatic(range(0, 100), 0.1, { exclude: range(100, 999), hash: "mix64" });
show(exact.isExact(), exact.containsBatch(range(0, 999)).filter(Boolean).length, exact.geometry.bytes, exact.toBytes().subarray(56, 64));
show(outcome(() => exact.insert(7)), outcome(() => Filter.buildStatic(["ada"], 0.1, { exclude: ["ada"] })));

const timed = Filter.create(plan({ kind: "timed", keys: 100, rate: 0.01 }), { unicode: "caseless" });
show(outcome(() => timed.advance(1)), timed.hasher.unicode);
timed.startClock(600, 1000n);
show(timed.insert("Straße"), timed.advance(1600), timed.contains("STRASSE"), timed.containsAt("strasse", 2400));
show(timed.clock().duration, timed.clock().now, outcome(() => timed.insert(7)));

const cuckoo = Filter.create(plan({ kind: "cuckoo", keys: 100, rate: 0.01 }), { unicode: "nfc" });
const digest = cuckoo.digest("e\u0301");
show(range(0, 6).map(() => outcome(() => cuckoo.insert(digest))), cuckoo.contains("\u00e9"));
show(cuckoo.remove(digest), cuckoo.count(digest), cuckoo.contains(digest), outcome(() => timed.contains(digest)));
