"""See README.md."""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import bloomwire
from bloomwire import Concurrent, Filter, HasherOptions, Key


def listed(path: str, key_type: str, way: str) -> list[Key]:
    lines = Path(path).read_text("utf-8").splitlines()
    if way == "tuple":
        return [(line, -42) for line in lines]
    return [int(line) if key_type == "int" else line for line in lines]


def build(
    kind: Any, size: int, hasher: HasherOptions, way: str, keys: list[Key], never: list[Key]
) -> Filter:
    if kind == "static":
        return Filter.build_static(keys, 0.01, exclude=never, **hasher)
    if way in ("concurrent", "shared"):
        make = Concurrent if way == "concurrent" else partial(bloomwire.shared, "python.live")
        shared = make(size, 0.01, kind=kind, **hasher)
        shared.update(keys)
        return shared.snapshot()
    made = Filter(size, 0.01, kind=kind, **hasher)
    if kind == "timed":
        made.start_clock(1000, 5000)
    made.update(map(made.digest, keys) if way == "digest" else keys)
    made.update(never)
    for key in never:
        made.remove(key)
    if kind == "timed":
        made.advance(5600)
    return made


for line in sys.stdin:
    fields: list[Any] = [int(word) if word.isdigit() else word for word in line.split()]
    name, kind, size, hash, seed, keyed, ignore_case, unicode, prefix, length, key_type, way = (
        fields
    )
    rules: list[bloomwire.Unicode | None] = [None, "nfc", "caseless"]
    hasher = HasherOptions(
        hash=hash,
        seed=seed,
        secret=b"sixteen  letters" if keyed else None,
        ignore_case=ignore_case,
        unicode=rules[unicode],
        prefix=prefix,
        key_length=length,
        key_type=key_type,
    )
    keys, never, probes = (
        listed(f"{name}.{ending}", key_type, way) for ending in ("keys", "never", "probes")
    )
    made = build(kind, size, hasher, way, keys, never)
    made.metadata = "list 7"
    made.save(f"python-{name}.bloom")

    loaded = bloomwire.load(f"rust-{name}.bloom", hasher["secret"])
    timed = (loaded.contains_at(key, 6000) for key in probes)
    print(
        "".join(
            "01"[maybe] for maybe in (timed if kind == "timed" else loaded.contains_batch(probes))
        )
    )
