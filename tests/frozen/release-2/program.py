"""Every public name that the second release adds to the Python package, but for Spark's."""

import pathlib
import zlib

import bloomwire
from bloomwire import KNOWN_KINDS, BloomwireError, Clock, Concurrent, Digest, Filter, plan, supports

FILES = pathlib.Path(__file__).with_name("files")
ABILITIES = ("insert", "remove", "merge", "fold", "turn", "share", "expire")


def outcome(call, *arguments, **keywords):
    try:
        return call(*arguments, **keywords)
    except BloomwireError as error:
        return error.code
    except TypeError:
        return "TypeError"


assert bloomwire.Ability and bloomwire.Unicode
for kind in KNOWN_KINDS[:8]:
    print(kind, *(ability for ability in ABILITIES if supports(kind, ability)))
for name in ("static-exact", "cuckoo-removed", "timed-xxh3", "nfc", "caseless"):
    stored = bloomwire.load(FILES / f"{name}.bloom")
    print(stored.geometry.kind, stored.geometry.bytes, stored.hasher.unicode, "7 Größe 민" in stored)

exact = Filter.build_static(
    range(100), 0.1, exclude=range(100, 999), threads=1, spill_to=".", memory=1, hash="mix64"
)
print(exact.is_exact(), sum(exact.contains_batch(range(999))), zlib.crc32(exact.to_bytes()))
print(outcome(exact.add, 7), outcome(Filter.build_static, ["ada"], exclude=["ada"]))

timed = Filter(100, 0.01, kind="timed", unicode="caseless")
print(outcome(timed.advance, 1), timed.start_clock(duration=600, now=1000), timed.add("Straße"))
print(timed.advance(1600), "STRASSE" in timed, timed.contains_at("strasse", now=2400))
print(timed.clock() == Clock(duration=600, now=1600), outcome(timed.add, 7))

cuckoo = Filter(100, 0.01, kind="cuckoo")
digest = cuckoo.digest("ada")
print(isinstance(digest, Digest), [outcome(cuckoo.add, digest) for _ in range(6)])
print(cuckoo.remove(digest), cuckoo.count(digest), outcome(timed.add, digest))

with Concurrent(100, 0.01, seed=7) as shared, Concurrent.create(plan(100, 0.01), seed=7) as other:
    shared.update(["ada", "bob"])
    other.add(shared.digest("eve"))
    shared |= other.snapshot()
    print(shared.contains_batch(["ada", "eve", "mal"]), "bob" in shared, shared.hasher.seed)
    few, all_three = other.snapshot(), shared.snapshot()
print(few <= all_three, few < few, all_three > few, few >= all_three, few == few.copy())
print(few.issubset(all_three), few.issuperset(all_three), outcome(len, few), bool(few))
