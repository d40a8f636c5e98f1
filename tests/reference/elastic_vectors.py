"""The golden vectors of elastic filters that combine."""

from collections.abc import Iterator

from elastic import STUCK, Elastic
from filters import Filter
from hashing import Hasher
from kinds import Geometry
from vector_json import Json


def built(geometry: Geometry, keys: list[int]) -> Elastic:
    table = Elastic(geometry)
    for key in keys:
        table.insert(Hasher().digest(key))
    return table


def file(table: Elastic) -> str:
    return Filter(table.geometry, Hasher(), b"", table.payload()).to_bytes().hex()


def combinations() -> Iterator[Json]:
    for name, copies in (("elastic", 1), ("elastic-removable", STUCK)):
        first = built(Geometry("elastic", STUCK, 20, 0, 10_000, 0.01), [*range(300), *[7] * 300])
        second = built(Geometry("elastic", copies, 17, 0, 1000, 0.01), [*range(250, 400), 7])
        yield {
            "name": name,
            "first": file(first),
            "second": file(second),
            "union": file(first.combined(second, intersection=False)),
            "intersection": file(first.combined(second, intersection=True)),
            "folded_cells": str(STUCK),
            "folded_payload": first.folded(0.01).payload().hex(),
        }
