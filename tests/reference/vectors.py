"""Prints tests/vectors/filters.json."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import blocklist_vectors
import elastic_vectors
import ribbon_vectors
from elastic import STUCK
from filters import Filter
from hashing import Hasher, RefusalError
from kinds import Geometry, LayerPlan
from vector_json import Json, Key, parameters, spelled

# A call with a key, with times, or with nothing.
Operation = tuple[str, Key | tuple[int, ...] | None]

TURN: Operation = ("turn", None)
SEED = 0xF123456789ABCDEF
SECRET = bytes(range(0xF0, 0x100))
AWKWARD: list[Key] = [
    *(b"", b"\0", b"\0\0", b"a\0b", b"\x80", b"\xff" * 8, "Größe €😀".encode(), b"apple"),
    *(0, 7, -1, -7, 2**32, 2**53 + 1, -(2**63), 2**63 - 1, 2**64 - 1),
]
# Where SipHash starts a word, and where XXH3 changes its method, stripe or block.
LENGTHS = [1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 96, 97, 128, 129]
LONG_LENGTHS = [239, 240, 241, 255, 256, 257, 1023, 1024, 1025]


@dataclass(frozen=True)
class Case:
    name: str
    geometry: Geometry
    hasher: Hasher
    operations: Sequence[Operation]
    probes: Sequence[Key] = ()
    metadata: bytes = b""


def inserts(keys: Sequence[Key]) -> list[Operation]:
    return [("insert", key) for key in keys]


def removes(keys: Sequence[Key]) -> list[Operation]:
    return [("remove", key) for key in keys]


def words(start: int, stop: int) -> list[Key]:
    return [b"key-%d" % i for i in range(start, stop)]


def patterned(length: int) -> bytes:
    return bytes((7 * i + length) % 251 for i in range(length))


def scalable(capacity: int, rate: float) -> Geometry:
    first = LayerPlan.first(capacity, rate)
    return Geometry("scalable", first.cells, first.hashes, 0, capacity, rate)


def kind_cases(hasher: Hasher) -> Iterator[Case]:
    common = inserts([*AWKWARD, *words(0, 20), b"apple"])
    probes = [*AWKWARD, *words(16, 28)]
    classic = Geometry("classic", 401, 7, 0, 40, 0.01)
    yield Case("classic", classic, hasher, common, probes)
    for k in (4, 8, 16):
        yield Case(
            f"blocked-k{k}", Geometry("blocked", 1536, k, 0, 60, 0.01), hasher, common, probes
        )
    counting = common + removes([b"apple", b"", -7, b"never added", *words(15, 19), b""])
    yield Case("counting", replace(classic, kind="counting"), hasher, counting, probes)
    growing = common + inserts(range(1000, 1170))
    yield Case("scalable", scalable(10, 0.01), hasher, growing, [*probes, *range(1165, 1175)])
    turning = common + [TURN] + inserts([b"", *words(20, 24)])
    yield Case("window", Geometry("window", 203, 6, 3, 25, 0.01), hasher, turning, probes)


def hasher_cases(hasher: Hasher) -> Iterator[Case]:
    classic, blocked = Geometry("classic", 777, 5), Geometry("blocked", 1024, 8)
    seeded = replace(hasher, seed=SEED)
    sized = [patterned(length) for length in LENGTHS + LONG_LENGTHS]
    yield Case("lengths", classic, hasher, inserts(sized), [patterned(5), patterned(242)])
    sized = [patterned(length) for length in (0, 3, 8, 16, 128, 240, 241, 1025)]
    yield Case("seed", blocked, seeded, inserts([*sized, -1]), [b"", -1, *words(0, 4)])

    # "@[`{" border the letters, and an integer may be asked for but not inserted.
    mixed: list[Key] = [b"Ann@Example.COM", b"@[`{", "Ä".encode(), b"Long" * 70, 0x41]
    others: list[Key] = [b"aNN@eXAMPLE.com", b"`{@[", "ä".encode(), b"lONG" * 70, 0x61]
    yield Case("ignore-case", classic, replace(seeded, ignore_case=True), inserts(mixed), others)
    paths: list[Key] = [b"user/1", b"user/2", b"ab", b"", 0x0102030405060708]
    others = [b"user/9", b"user", b"ab", b"abc", b"USER/1", 0x0405060708]
    yield Case("prefix", blocked, replace(hasher, prefix=5), inserts(paths), others)
    sums: list[Key] = [patterned(20), bytes(20), patterned(19), 7]
    others = [patterned(20), patterned(20).hex().encode(), b"\xff" * 20, b""]
    hexes = replace(hasher, key_length=20, key_type="hex")
    yield Case("key-length", classic, hexes, inserts(sums), others)
    integers = replace(hasher, key_length=8, key_type="int")
    others = [*range(6, 14), b"\xff" * 8, b"7"]
    yield Case("integers", blocked, integers, inserts(range(-10, 10)), others)
    every_rule = replace(seeded, ignore_case=True, prefix=3, key_length=5)
    operations = inserts([b"ABCde", b"abcXY", b"abc"]) + removes([b"abc", b"aBc12"])
    others = [b"abCzz", b"abDzz", b"ABC"]
    yield Case("every-rule", Geometry("counting", 99, 3), every_rule, operations, others)


def edge_cases() -> Iterator[Case]:
    plain, few, probes = Hasher(), inserts(words(0, 6)), words(3, 9)
    for geometry in (
        Geometry("classic", 333, 4),
        Geometry("blocked", 512, 8),
        Geometry("counting", 77, 3),
        scalable(0, 0.5),
        Geometry("window", 64, 3, 2, 4),
    ):
        yield Case(f"empty-{geometry.kind}", geometry, plain, [], [b"", 0])
        yield Case(f"secret-{geometry.kind}", geometry, Hasher(secret=SECRET), few, probes)
    small = Geometry("classic", 129, 3)
    yield Case("secret-and-seed", small, Hasher(seed=SEED, secret=SECRET, prefix=5), few, probes)
    yield Case("secret-of-zeros", small, Hasher(secret=bytes(16)), few, probes)
    for size in (1, 64, 65):
        yield Case(f"metadata-{size}", small, plain, few, probes, patterned(size))
    for cells, hashes in ((1, 1), (63, 2), (64, 2), (65, 2), (4099, 64)):
        yield Case(f"cells-{cells}", Geometry("classic", cells, hashes), plain, few, probes)

    sticking = inserts([b"B"] + [b"A"] * 17) + removes([b"A"] * 18)
    yield Case("stuck-counters", Geometry("counting", 31, 4), plain, sticking, [b"A", b"B", b"C"])
    twice = inserts(words(0, 3)) + removes(words(1, 6))
    yield Case("repeated-cells", Geometry("counting", 5, 8), plain, twice, words(0, 3))
    again = inserts([b"A", 1, 2, 3, 4, 5, 6, b"A", 7, 8, 9, 10])
    yield Case("window-seen-again", Geometry("window", 129, 5, 2, 4), plain, again, [b"A", 1, 10])
    cleared = few + [TURN] * 5
    yield Case("window-cleared", Geometry("window", 65, 3, 5, 99), plain, cleared, probes)
    strict = inserts(range(110))
    yield Case("scalable-strict", scalable(90, 1e-6), plain, strict, range(105, 115), b"v2")


def mix64_cases() -> Iterator[Case]:
    hasher = Hasher("mix64", key_length=8)
    keys: list[Key] = [*(key for key in AWKWARD if isinstance(key, int)), b"8 bytes!", b"short"]
    probes: list[Key] = [*keys, b"", *range(1, 7)]
    for geometry in (
        Geometry("classic", 401, 7, 0, 40, 0.01),
        Geometry("blocked", 1536, 8, 0, 60, 0.01),
        Geometry("counting", 99, 3),
    ):
        yield Case(f"{geometry.kind}-mix64", geometry, hasher, inserts(keys), probes)
    seeded = replace(hasher, seed=SEED, key_type="int")
    yield Case("seed-mix64", Geometry("blocked", 1024, 16), seeded, inserts(keys), probes)


def unicode_cases() -> Iterator[Case]:
    """Composed keys go in, and other spellings are asked for."""
    stored = ["Ada", "\ubbfc\uc218", "\u00c9mile", "Stra\u00dfe", "\u039f\u0394\u039f\u03a3"]
    stored += ["\ufb01le", "q\u0323\u0307", "\u1f80", "\u2122", "\u00c9" * 150]
    asked = ["ADA", "\u1106\u1175\u11ab\u1109\u116e", "E\u0301mile", "\u00e9MILE", "STRASSE"]
    asked += ["\u03bf\u03b4\u03bf\u03c2", "FILE", "q\u0307\u0323", "\u1f08\u0399", "tm"]
    asked += ["E\u0301" * 150, "\u212b", "\uffff"]
    operations = inserts([*(text.encode() for text in stored), b"\xff", 7])
    probes: list[Key] = [*(text.encode() for text in stored + asked), b"\xc3"]
    for name, hasher in {
        "nfc": Hasher(unicode="nfc"),
        "caseless": Hasher(unicode="caseless", secret=SECRET),
        "caseless-xxh3": Hasher("xxh3", seed=SEED, unicode="caseless"),
        "nfc-and-rules": Hasher("xxh3", unicode="nfc", ignore_case=True, prefix=3),
    }.items():
        yield Case(f"unicode-{name}", Geometry("blocked", 1024, 8), hasher, operations, probes)
    for rule in ("nfc", "caseless"):
        plain = inserts([b"Ada", b"", b"Long" * 70])
        others = [b"Ada", b"aDA", b"lONG" * 70]
        yield Case(
            f"ascii-{rule}", Geometry("classic", 777, 5), Hasher(unicode=rule), plain, others
        )


def timed_cases() -> Iterator[Case]:
    def at(now: int, start: int, stop: int) -> list[Operation]:
        return [("advance", (now,)), *inserts(words(start, stop))]

    start: list[Operation] = [*inserts([b"early"]), ("start_clock", (100, 2**40 + 7))]
    steps = start + at(2**40 + 30, 0, 4) + at(2**40, 4, 6) + at(2**40 + 90, 5, 9)
    steps += at(2**40 + 140, 8, 12)
    probes = [b"early", *words(0, 14)]
    for generations in (2, 4):
        geometry = Geometry("timed", 203, 6, generations, 12, 0.01)
        yield Case(f"timed-{generations}", geometry, Hasher(), steps, probes)
    yield Case("timed-long-pause", geometry, Hasher("xxh3"), steps + at(2**64 - 1, 0, 1), probes)
    yield Case("empty-timed", geometry, Hasher(), [], [b"", 0])


def cuckoo_cases() -> Iterator[Case]:
    plain, probes = Hasher(), [*AWKWARD, *words(16, 24)]
    common = inserts([*AWKWARD, *words(0, 20), b"apple"])
    common += removes([b"apple", b"", -7, b"never added", *words(15, 19), b""])
    yield Case("cuckoo", Geometry("cuckoo", 41, 7, 0, 30, 0.01), plain, common, probes)
    yield Case("cuckoo-wide", Geometry("cuckoo", 41, 55), Hasher("xxh3"), common, probes)
    integers = Hasher("mix64", key_length=8)
    yield Case("cuckoo-mix64", Geometry("cuckoo", 25, 26), integers, inserts(range(24)), [0, 24])
    copies = inserts([b"A"] * 6) + removes([b"A"] * 2)
    yield Case("cuckoo-copies", Geometry("cuckoo", 5, 1), plain, copies, [b"A", b"B", b"C"])
    # The table and the stash fill up. Then room is made, which a stashed key must move into.
    full = inserts(range(28)) + removes([26, *range(4)]) + inserts([b"A"] * 5)
    yield Case("cuckoo-full", Geometry("cuckoo", 20, 10), plain, full, [b"A", *range(18, 29)])
    yield Case("empty-cuckoo", Geometry("cuckoo", 9, 5, 0, 1, 0.01), plain, [], [b"", 0])


def elastic_cases() -> Iterator[Case]:
    plain, default = Hasher(), Geometry("elastic", 1, 39, 0, 2**32, 0.01)
    common = inserts([*AWKWARD, b"apple", *range(1000, 1120)]) + removes([b"apple"])
    yield Case("elastic", default, plain, common, [*AWKWARD, *range(1115, 1125)])
    strict = Geometry("elastic", 1, 64, 0, 2**24, 1e-12)
    yield Case("elastic-wide", strict, Hasher("xxh3"), inserts(range(40)), range(35, 45))
    # The table doubles, counts copies, and then halves again.
    calls = inserts([*range(135), 7, 7, 130]) + removes([*range(30), 999])
    removable = Geometry("elastic", STUCK, 24, 0, 100_000, 0.01)
    integers = Hasher("mix64", key_length=8)
    yield Case("elastic-removable", removable, integers, calls, [6, 7, 29, 30, 130, 135])
    tiny = Geometry("elastic", 1, 8, 0, 20, 0.1)
    yield Case("elastic-full", tiny, plain, inserts([*range(24), 0]), range(18, 60))
    yield Case("empty-elastic", default, plain, [], [b"", 0])


def wide(number: int) -> list[Key]:
    return [b"%d" % number, (number % 2**128).to_bytes(16, "little")]


UUID = "123e4567-e89b-12d3-a456-426614174000"
# Each group is one key, in several spellings.
ONE_KEY: list[list[Key]] = [
    [0, b"0", bytes(8)],
    [42, b"42"],
    [-7, b"-7", b"18446744073709551609"],
    [2**64 - 1, b"18446744073709551615", b"-1"],
    [-(2**63), b"-9223372036854775808"],
    *map(wide, (2**64, -(2**63) - 1, -(2**64), 2**128 - 1, -(2**127))),
    # The bytes of the first integer are the digits of the last.
    [0x3837363534333231, b"4050765991979987505", b"12345678", 12345678],
    [0x342E332E322E3031, b"10.2.3.4", bytes([10, 2, 3, 4])],
    [UUID.encode(), UUID.upper().encode(), bytes.fromhex(UUID.replace("-", ""))],
    [b"192.0.2.255", bytes([192, 0, 2, 255]), b"::ffff:192.0.2.255", b"::FFFF:c000:2ff"],
    [bytes([0] * 10 + [255, 255, 10, 0, 0, 1]), b"10.0.0.1"],
    [b"49.50.51.52", b"1234", 1234],
    [b"::", b"0:0:0:0:0:0:0:0", b"::0.0.0.0", bytes(16)],
    [b"2001:db8::7", b"2001:0DB8:0:0::0:7", b"2001:db8::0.0.0.7", b"2001:db8:0:0:0:0:0.0.0.7"],
    [b"1:2:3:4:5:6:7::", b"1:2:3:4:5:6:7:0"],
    [b"::2:3:4:5:6:7:8", b"0:2:3:4:5:6:7:8"],
]
# These come close to a spelling, and stay text.
NEAR_MISSES: list[Key] = [
    *(
        b"",
        b"-",
        b"+",
        b"-0",
        b"+42",
        b"042",
        b"00",
        b" 42",
        b"42 ",
        b"4.2",
        b"4-2",
        b"42\0",
        b"2a",
    ),
    *(b"%d" % 2**128, b"%d" % (-(2**127) - 1), b"%d" % (2**136 + 42), b"/", b":"),
    *(UUID[:-1].encode() + b"g", UUID.replace("-", "").encode(), UUID.encode() + b"0"),
    *(b"123e456-7e89b-12d3-a456-426614174000", UUID.replace("-", ":").encode()),
    *(
        b"1.2.3",
        b"1.2.3.4.5",
        b"1.2.3.",
        b".1.2.3",
        b"1..2.3",
        b"1.2.3.256",
        b"01.2.3.4",
        b"a.2.3.4",
    ),
    *(b":::", b":1::", b"::1:", b"1::2::3", b"12345::", b"00000::", b"::g", b"::1%1", b"[::1]"),
    *(b"1:2:3:4:5:6:7", b"1:2:3:4:5:6:7:8:9", b"1:2:3:4::5:6:7:8", b"1:2:3:4:5:6:7:8::"),
    *(b"1.2.3.4::", b"::1.2.3.4:5", b"::1.2.3", b"1:1.2.3.4", b"1:2:3:4:5:6::1.2.3.4"),
    *(b"1:2:3:4:5:6:7:1.2.3.4", b"aa:bb:cc:dd:ee:ff", b"\x10::", b"::\x11"),
]


def spelling_cases() -> Iterator[Case]:
    """One spelling of each key goes in, and all are asked for."""
    joined, geometry = Hasher(verbatim=False), Geometry("classic", 1001, 9)
    stored = inserts([group[0] for group in ONE_KEY])
    asked = [key for group in ONE_KEY for key in group]
    for hasher in (joined, replace(joined, hash="xxh3", seed=SEED)):
        assert all(len(set(map(hasher.digest, group))) == 1 for group in ONE_KEY)
        assert all(
            hasher.digest(k) == replace(hasher, verbatim=True).digest(k) for k in NEAR_MISSES
        )
    yield Case("spellings", geometry, joined, stored, asked)
    yield Case("spellings-xxh3", Geometry("blocked", 1024, 8), hasher, stored, asked)
    yield Case("spellings-near", geometry, joined, inserts(NEAR_MISSES[::2]), NEAR_MISSES)
    yield Case("spellings-verbatim", geometry, Hasher(), inserts([42]), [42, b"42", b"12345678"])

    numbers: list[Key] = [42, b"42", b"+42", b"0" * 60 + b"42", b"-0", b"-042", b"12345678"]
    numbers += [b"+1234567", b"1234567x", b"+", b"%d" % 2**64, b"1.2.3.4", 0x3837363534333231]
    some = inserts([42, 0, -42, b"00000007"])
    for name, hasher in {
        "int": replace(joined, key_type="int"),
        "int-8": replace(joined, key_type="int", key_length=8),
        "length-8": replace(joined, key_length=8, secret=SECRET),
        "ambiguous": Hasher(key_type="int"),
        "ambiguous-mix64": Hasher("mix64", key_length=8),
        "ignore-case": replace(joined, ignore_case=True),
        "nfc": replace(joined, unicode="nfc"),
        "prefix": replace(joined, prefix=4),
    }.items():
        yield Case(f"spellings-{name}", geometry, hasher, some, numbers)

    digits: list[Key] = [
        b"\xc0\xff",
        b"c0ff",
        b"0xC0FF",
        b"0Xc0ff",
        b"\\xc0ff",
        b"c0f",
        b"0x",
        b"c0fg",
    ]
    digits += [b"", b"3132", b"12", b"\x12", b"123", 123, b"2d37", -7, b"ab" * 16, b"\xab" * 16]
    digits += [b"ab" * 65, UUID.encode(), b"1234567890123456"]
    some = inserts([b"c0ff", b"\x12", b"313233", b"\xab" * 16, bytes.fromhex("1234567890123456")])
    for length in (0, 8):
        hasher = replace(joined, key_type="hex", key_length=length)
        yield Case(f"spellings-hex-{length}", geometry, hasher, some, digits)


def cases() -> Iterator[Case]:
    for name in ("siphash13", "xxh3"):
        for case in (*kind_cases(Hasher(name)), *hasher_cases(Hasher(name))):
            yield replace(case, name=f"{case.name}-{name}")
    yield from edge_cases()
    yield from mix64_cases()
    yield from unicode_cases()
    yield from timed_cases()
    yield from cuckoo_cases()
    yield from spelling_cases()
    yield from elastic_cases()


def outcome(call: Callable[[Key], bool], key: Key) -> Json:
    try:
        return spelled(key) | {"result": call(key)}
    except RefusalError as refusal:
        return spelled(key) | {"result": "error", "status": str(refusal)}


def apply(filter: Filter, operation: Operation) -> Json:
    name, key = operation
    if key is None:
        filter.turn()
        return {"op": name}
    if isinstance(key, tuple) and name == "advance":
        return {"op": name, "now": str(key[0]), "result": filter.advance(*key)}
    if isinstance(key, tuple):
        filter.start_clock(*key)
        return {"op": name, "duration": str(key[0]), "now": str(key[1])}
    return {"op": name} | outcome(filter.insert if name == "insert" else filter.remove, key)


def probe(filter: Filter, key: Key) -> Json:
    answer = outcome(filter.contains, key)
    if answer["result"] == "error":
        return answer
    digest = filter.hasher.digest(key)
    return answer | {"digest": str(digest), "positions": filter.kind.positions(digest)}


def vector(case: Case) -> Json:
    geometry, hasher = case.geometry, case.hasher
    filter = Filter(geometry, hasher, case.metadata)
    operations = [apply(filter, operation) for operation in case.operations]
    file = filter.to_bytes()
    loaded = Filter.from_bytes(file, hasher.secret)
    assert loaded.to_bytes() == file, case.name
    return {
        "name": case.name,
        **parameters(loaded),
        "operations": operations,
        "probes": [probe(loaded, key) for key in case.probes],
        "file": file.hex(),
    }


def combination(geometry: Geometry, folded_cells: int) -> Json:
    def built(geometry: Geometry, keys: list[Key], metadata: bytes) -> Filter:
        filter = Filter(geometry, Hasher(), metadata)
        for key in keys:
            filter.insert(key)
        return filter

    first = built(geometry, words(0, 12) + [b"A"] * 9, b"first").to_bytes()
    second = built(replace(geometry, capacity=0, rate=0.0), words(8, 20) + [b"A"] * 9, b"")
    union, intersection, folded = (Filter.from_bytes(first) for _ in range(3))
    union.union(second)
    intersection.intersect(second)
    folded.fold(folded_cells)
    return {
        "name": geometry.kind,
        "first": first.hex(),
        "second": second.to_bytes().hex(),
        "union": union.to_bytes().hex(),
        "intersection": intersection.to_bytes().hex(),
        "folded_cells": str(folded_cells),
        "folded_payload": folded.kind.payload().hex(),
    }


def bare(cells: int, hashes: int) -> Json:
    first, second = (
        Filter(Geometry("classic", cells, hashes), Hasher(verbatim=False)) for _ in "12"
    )
    keys = words(0, 1 + cells // 16)
    for key in keys:
        first.insert(key)
    second.insert(b"received")
    sent = first.to_bare()
    first.union_bare(second.to_bare())
    return {
        "name": f"bare-{cells}",
        **parameters(first),
        "keys": list(map(spelled, keys)),
        "bare": sent.hex(),
        "received": second.to_bare().hex(),
        "union": first.to_bare().hex(),
    }


def clock(unit: int) -> Json:
    filter = Filter(Geometry("timed", 64, 3, 2, 4, 0.01), Hasher())
    filter.start_clock(2**63, 1000)
    filter.insert(b"key")
    before = filter.to_bytes()
    filter.set_clock_unit(unit)
    after = Filter.from_bytes(filter.to_bytes()).to_bytes()
    return {"name": f"unit-{unit}", "unit": unit, "before": before.hex(), "after": after.hex()}


def render(value: object, indent: str = "") -> str:
    """JSON with one operation or probe on each line."""
    inner = indent + "  "
    if isinstance(value, list) and value:
        lines, ends = [render(item, inner) for item in value], "[]"
    elif isinstance(value, dict) and ("name" in value or not indent):
        lines, ends = [f'"{key}": {render(item, inner)}' for key, item in value.items()], "{}"
    else:
        return json.dumps(value)
    return f"{ends[0]}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{ends[1]}"


def main() -> None:
    combinations = [
        combination(Geometry("classic", 1001, 5, 0, 100, 0.01), 320),
        combination(Geometry("blocked", 2560, 8, 0, 200, 0.01), 1024),
        combination(Geometry("counting", 251, 3, 0, 25, 0.02), 192),
        *elastic_vectors.combinations(),
    ]
    filters = [vector(case) for case in cases()]
    static = [ribbon_vectors.vector(case, probe) for case in ribbon_vectors.cases()]
    amended = [ribbon_vectors.vector(case, probe) for case in ribbon_vectors.amended_cases()]
    lists = {"filters": filters, "combinations": combinations, "static": static, "amended": amended}
    lists["bare"] = [bare(*size) for size in ((8, 2), (21, 3), (104, 5), (192, 7))]
    lists["clocks"] = [clock(unit) for unit in range(1, 5)]
    lists["blocklists"] = list(blocklist_vectors.blocklists())
    lists["tuples"] = list(blocklist_vectors.tuples())
    print(render(lists))


if __name__ == "__main__":
    main()
