import json
import re
from pathlib import Path

import pytest

from bloomwire import BloomwireError, Filter, Geometry, _errors

ROOT = Path(__file__).parents[3]
VECTORS = json.loads((ROOT / "tests/vectors/filters.json").read_text())


def each(name):
    return pytest.mark.parametrize("case", VECTORS[name], ids=lambda case: case["name"])


def key(step):
    return int(step["int"]) if "int" in step else bytes.fromhex(step["bytes"])


def secret(case):
    return case["hasher"]["secret"] and bytes.fromhex(case["hasher"]["secret"])


def empty(case):
    geometry, hasher = case["geometry"], case["hasher"]
    counts = {name: int(geometry[name]) for name in ("cells", "capacity")}
    options = hasher | {"seed": int(hasher["seed"]), "secret": secret(case)}
    made = Filter.create(Geometry(**geometry | counts), **options)
    made.metadata = bytes.fromhex(case["metadata"])
    return made


def outcome(call, argument):
    try:
        return call(argument)
    except BloomwireError as error:
        assert error.code == "KEY_LENGTH"
        return "error"


@each("filters")
@pytest.mark.parametrize("batched", [False, True])
def test_operations_give_the_file(case, batched):
    made = empty(case)
    insert = (lambda key: made.update_reporting([key])[0]) if batched else made.add
    for step in case["operations"]:
        if step["op"] == "turn":
            made.turn()
        else:
            call = insert if step["op"] == "insert" else made.remove
            assert outcome(call, key(step)) == step["result"]
    assert made.to_bytes().hex() == case["file"]


@each("filters")
def test_probes(case):
    opened = Filter.from_bytes(bytes.fromhex(case["file"]), secret(case))
    for probe in case["probes"]:
        assert outcome(opened.__contains__, key(probe)) == probe["result"]
    valid = [probe for probe in case["probes"] if probe["result"] != "error"]
    assert opened.contains_batch(map(key, valid)) == [probe["result"] for probe in valid]


@each("combinations")
def test_combinations(case):
    first, second = (Filter.from_bytes(bytes.fromhex(case[name])) for name in ("first", "second"))
    assert (first | second).to_bytes().hex() == case["union"]
    assert (first & second).to_bytes().hex() == case["intersection"]
    assert first.to_bytes().hex() == case["first"]
    first.fold_to(len(case["folded_payload"]) // 2)
    assert first.payload().hex() == case["folded_payload"]


def test_error_codes_are_the_headers():
    header = (ROOT / "include/bloomwire.h").read_text()
    declared = re.findall(r"#define BLOOMWIRE_ERROR_(\w+) -(\d+)", header)
    assert declared == [(code, str(i + 1)) for i, code in enumerate(_errors.CODES)]
