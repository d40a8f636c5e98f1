import json
from pathlib import Path
from typing import get_args

import pytest
from test_filter import refused

import bloomwire
from bloomwire import BloomwireError, ClockUnit, Filter, Geometry

ROOT = Path(__file__).parents[3]
VECTORS = json.loads((ROOT / "tests/vectors/filters.json").read_text())


def each(*names):
    cases = [case for name in names for case in VECTORS[name]]
    return pytest.mark.parametrize("case", cases, ids=lambda case: case["name"])


def key(step):
    return int(step["int"]) if "int" in step else bytes.fromhex(step["bytes"])


def secret(case):
    return case["hasher"]["secret"] and bytes.fromhex(case["hasher"]["secret"])


def options(case):
    return case["hasher"] | {"seed": int(case["hasher"]["seed"]), "secret": secret(case)}


def empty(case):
    counts = {name: int(case["geometry"][name]) for name in ("cells", "capacity")}
    made = Filter.create(Geometry(**case["geometry"] | counts), **options(case))
    made.metadata = bytes.fromhex(case["metadata"])
    return made


def expect(call, step):
    try:
        assert call(int(step["now"]) if "now" in step else key(step)) == step["result"]
    except BloomwireError as error:
        assert error.code == step.get("status")


@each("filters")
@pytest.mark.parametrize("batched", [False, True])
def test_operations_give_the_file(case, batched):
    made = empty(case)
    insert = (lambda key: made.update_reporting([key])[0]) if batched else made.add
    for step in case["operations"]:
        if step["op"] == "turn":
            made.turn()
        elif step["op"] == "start_clock":
            made.start_clock(int(step["duration"]), int(step["now"]))
        else:
            expect(
                {"insert": insert, "remove": made.remove, "advance": made.advance}[step["op"]], step
            )
    assert made.to_bytes().hex() == case["file"]


@each("static", "amended")
def test_building_gives_the_file(case):
    def listed(keys, span):
        return [*map(key, case[keys]), *range(*map(int, case[span]))]

    keys, never = listed("keys", "key_range"), listed("never", "never_range")
    if "old" in case:
        old = Filter.from_bytes(bytes.fromhex(case["old"]), secret(case))
        made = old.amended(keys, exclude=never)
    else:
        made = Filter.build_static(keys, case["geometry"]["rate"], exclude=never, **options(case))
    made.metadata = bytes.fromhex(case["metadata"])
    assert made.to_bytes().hex() == case["file"]


@each("filters", "static", "amended")
def test_probes(case):
    opened = Filter.from_bytes(bytes.fromhex(case["file"]), secret(case))
    for probe in case["probes"]:
        expect(opened.__contains__, probe)
    valid = [probe for probe in case["probes"] if probe["result"] != "error"]
    for keys in (map(key, valid), map(opened.digest, map(key, valid))):
        assert opened.contains_batch(keys) == [probe["result"] for probe in valid]


@each("combinations")
def test_combinations(case):
    first, second = (Filter.from_bytes(bytes.fromhex(case[name])) for name in ("first", "second"))
    assert (first | second).to_bytes().hex() == case["union"]
    assert (first & second).to_bytes().hex() == case["intersection"]
    assert first.to_bytes().hex() == case["first"]
    first.fold_to(len(case["folded_payload"]) // 2)
    assert first.payload().hex() == case["folded_payload"]


@each("clocks")
def test_stating_a_unit(case):
    stored = Filter.from_bytes(bytes.fromhex(case["before"]))
    stored.set_clock_unit(get_args(ClockUnit)[case["unit"]])
    assert stored.to_bytes().hex() == case["after"] and "key" in stored


@each("bare")
def test_bare_payloads(case):
    made, received = empty(case), bytes.fromhex(case["received"])
    made.update(map(key, case["keys"]))
    assert made.bare().hex() == case["bare"]
    made.union_bare(received)
    assert made.bare().hex() == case["union"]
    made.read_bare(memoryview(received))
    assert made.bare() == received
    with refused("MISMATCH_SIZE"):
        made.union_bare(received + b"\0")
    with refused("UNSUPPORTED"):
        Filter(10, 0.01, kind="blocked").bare()


def test_a_signed_file_needs_its_key():
    path = ROOT / "tests/interop/signed/list.bloom"
    public, other = (path.with_name(name).read_text() for name in ("public.pem", "other.pem"))
    opened, serial = bloomwire.load_signed(path, public)
    assert 1042 in opened and serial == bloomwire.peek_serial(path.read_bytes()) == 7
    with refused("BAD_SIGNATURE"):
        bloomwire.load_signed(path, other)
    with refused("INVALID_PUBLIC_KEY"):
        bloomwire.load_signed(path, "")
    with refused("UNSIGNED"):
        bloomwire.verify_signature(opened.to_bytes(), public)
    with pytest.raises(TypeError, match="public_key"):
        bloomwire.load_signed(path, None)
