"""Every public name of the Python package that needs no other package."""

import copy
import pathlib
import pickle
import zlib

import bloomwire
from bloomwire import BloomwireError, Filter, Geometry, load, plan, textbook

SECRET = b"0123456789abcdef"
KINDS = ("classic", "blocked", "counting", "scalable", "window")
NAMES = "HashFunction Hasher HasherOptions Key KeyType Keys Kind Textbook __version__"


def outcome(call, *arguments, **keywords):
    try:
        return call(*arguments, **keywords)
    except BloomwireError as error:
        assert isinstance(error, ValueError) and str(error)
        return error.code
    except (TypeError, OSError) as error:
        return type(error).__name__


def describe(shape):
    print(shape.kind, shape.cells, shape.hashes, shape.generations, shape.capacity, end=" ")
    print(f"{shape.rate:.4f} {shape.bytes} {shape.bytes_at(5000)} {shape.rate_at(50):.6f}")


assert all(hasattr(bloomwire, name) for name in NAMES.split())
assert bloomwire.KINDS[:5] == KINDS
for kind in bloomwire.KINDS:  # whatever joins the list must work as its first members do
    assert Filter(100, 0.01, kind=kind).add("ada")

describe(plan(1e6, 0.01))
describe(plan(rate=0.01, bytes=4096))
describe(plan(keys=1000, bits_per_key=10, kind="classic", hashes=5))
describe(plan(1000, 0.01, kind="window", generations=3))
describe(Geometry("classic", 1000, 3, 0, 100, 0.05))
assert Geometry(kind="classic", cells=64, hashes=1) == Geometry("classic", 64, 1, 0, 0, 0.0)
book = textbook(1e6, 0.01)
print(book.bits, book.hashes, f"{book.bits_per_key:.3f} {book.mib:.3f}", outcome(plan, 10, 1))

for kind in KINDS:
    for function in ("siphash13", "xxh3"):
        seen = Filter(120, 0.01, kind=kind, hash=function, seed=7)
        seen.update(range(100))
        seen.metadata = "list 7"
        print(kind, seen.add("ada"), seen.update_reporting([b"ada", "bob", -1, 2**64 - 1]), end=" ")
        print(sum(seen.contains_batch(range(1000, 11_000))), seen.layers, seen.is_overfull())
        file = seen.to_bytes()
        print(f"  {seen.estimated_keys():.1f} {seen.estimated_rate():.4f}", end=" ")
        print(seen.file_len, zlib.crc32(file), seen.metadata, end=" ")
        for twin in (
            Filter.from_bytes(file),
            Filter.from_payload(seen.payload(), seen.geometry, hash=function, seed=7),
            pickle.loads(pickle.dumps(seen)),
            copy.copy(seen),
            copy.deepcopy(seen),
            seen.copy(),
        ):
            assert "ada" in twin and bytearray(b"bob") in twin and memoryview(b"bob") in twin
        print(outcome(seen.count, "ada"), outcome(seen.remove, "bob"), outcome(seen.turn))
        seen.clear()
        assert "ada" not in seen

rules = {"secret": SECRET, "ignore_case": True, "prefix": 2, "key_length": 3, "key_type": "hex"}
with Filter.create(plan(100, 0.01), **rules) as ruled:
    ruled.add(b"ADZ")
    hasher = ruled.hasher
    print(hasher.hash, hasher.seed, hasher.ignore_case, hasher.prefix, hasher.key_length)
    print(hasher.key_type, hasher.has_secret, ruled.contains_prefix(b"zz"))
    print(outcome(ruled.add, b"a"), outcome(ruled.add, "ada"), outcome(ruled.add, 1.5))
    ruled.save(pathlib.Path("ruled.bloom"))
print(outcome(ruled.add, b"ada"), outcome(load, "ruled.bloom"), outcome(load, "missing.bloom"))
for keywords in ({}, {"mmap": True}, {"mmap": True, "verify": False}):
    opened = load("ruled.bloom", secret=SECRET, **keywords)
    print(b"ada" in opened, outcome(opened.add, b"bob"))
    opened.close()

counting = Filter(keys=1000, rate=0.01, kind="counting")
counting.add("ada")
a, b = counting.to_classic(), counting.to_classic()
a.add(1)
b.add(2)
print(f"{a.estimated_union(b):.1f} {a.estimated_intersection(b):.1f}", 2 in a | b, 2 in a & b)
print(outcome(a.__ior__, counting))
a |= b
b &= a
a.fold_to(512)
b.fold(0.001)
print(zlib.crc32(a.to_bytes()), zlib.crc32(b.to_bytes()))
