"""Reads and writes filter files by docs/reference/format.md. It shares no code with the library."""

import math
import struct
import zlib
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from cuckoo import Cuckoo
from elastic import Elastic
from hashing import Hasher
from kinds import (
    Blocked,
    Classic,
    Counting,
    Geometry,
    Kind,
    Ring,
    Scalable,
    Timed,
    Window,
    ceil_div,
    require,
)
from ribbon import Static

# Each kind's code and class.
KINDS: dict[str, tuple[int, Callable[[Geometry, bytes | None], Kind]]] = {
    "classic": (1, Classic),
    "blocked": (2, Blocked),
    "counting": (3, Counting),
    "scalable": (4, Scalable),
    "window": (5, Window),
    "static": (6, Static),
    "cuckoo": (7, Cuckoo),
    "timed": (8, Timed),
    "elastic": (9, Elastic),
}
KIND_NAMES = {code: name for name, (code, _) in KINDS.items()}
HASHES = ["siphash13", "xxh3", "mix64"]
UNICODE = [None, "nfc", "caseless"]  # in the order of (flags div 4) mod 4
KEY_TYPES = ["text", "hex", "int", "domain", "ip"]
HAS_SECRET, IGNORES_CASE, JOINS_SPELLINGS, HAS_STAMP, IS_BLOCKLIST = 1, 2, 16, 32, 64

# The header's fields from the version to the body CRC, with their sizes in bytes.
FIELDS = {
    "version": 1,
    "kind": 1,
    "hash": 1,
    "flags": 1,
    "hashes": 1,
    "generations": 1,
    "key_type": 1,
    "reserved": 1,
    "prefix": 2,
    "key_length": 2,
    "cells": 6,
    "metadata_length": 2,
    "payload_length": 6,
    "capacity": 6,
    "secret_check": 4,
    "rate": 8,
    "seed": 8,
    "body_crc": 4,
}

K = TypeVar("K", bound=Kind)


class Filter:
    """A filter of any kind."""

    def __init__(
        self,
        geometry: Geometry,
        hasher: Hasher,
        metadata: bytes = b"",
        payload: bytes | None = None,
    ) -> None:
        require(geometry.cells >= 1, "cells")
        require(1 <= geometry.hashes <= 64, "hashes")
        require(0 <= geometry.rate <= 1 and math.copysign(1, geometry.rate) > 0, "rate")
        self.geometry, self.hasher, self.metadata = geometry, hasher, metadata
        self.kind = KINDS[geometry.kind][1](geometry, payload)
        require(isinstance(self.kind, Ring) or geometry.generations == 0, "generations")

    def contains(self, key: bytes | int) -> bool:
        return self.kind.contains(self.hasher.digest(key))

    def insert(self, key: bytes | int) -> bool:
        self.hasher.admit(key)
        return self.kind.insert(self.hasher.digest(key))

    def remove(self, key: bytes | int) -> bool:
        kind = self.kind if isinstance(self.kind, Cuckoo | Elastic) else self._as(Counting)
        return kind.remove(self.hasher.digest(key))

    def turn(self) -> None:
        self._as(Window).turn()

    def start_clock(self, duration: int, now: int) -> None:
        self._as(Timed).start_clock(duration, now)

    def set_clock_unit(self, unit: int) -> None:
        self._as(Timed).set_unit(unit)

    def advance(self, now: int) -> bool:
        return self._as(Timed).advance(now)

    def union(self, other: "Filter") -> None:
        self._as(Classic).union(self._partner(other))

    def intersect(self, other: "Filter") -> None:
        self._as(Classic).intersect(self._partner(other))

    def to_bare(self) -> bytes:
        require(self.geometry.kind == "classic", "only a classic filter has a bare payload")
        return self.kind.payload()[: ceil_div(self.geometry.cells, 8)]

    def union_bare(self, bare: bytes) -> None:
        require(len(bare) == len(self.to_bare()), "length of a bare payload")
        self._as(Classic).union(Classic(self.geometry, bare + bytes(-len(bare) % 8)))

    def fold(self, cells: int) -> None:
        self._as(Classic).fold(cells)
        self.geometry = replace(self.geometry, cells=cells)

    def to_bytes(self, serial: int = 0, signature: bytes = bytes(64)) -> bytes:
        geometry, hasher, payload = self.geometry, self.hasher, self.kind.payload()
        stamp = serial.to_bytes(8, "little") + bytes(56) + signature if serial else b""
        body = self.metadata + bytes(-len(self.metadata) % 64) + stamp + payload
        values = {
            "version": 1,
            "kind": KINDS[geometry.kind][0],
            "hash": HASHES.index(hasher.hash) + 1,
            "flags": HAS_SECRET * (hasher.secret is not None)
            | IGNORES_CASE * hasher.ignore_case
            | 4 * UNICODE.index(hasher.unicode)
            | JOINS_SPELLINGS * (not hasher.verbatim)
            | HAS_STAMP * bool(stamp)
            | IS_BLOCKLIST * hasher.is_blocklist(),
            "hashes": geometry.hashes,
            "generations": geometry.generations,
            "key_type": KEY_TYPES.index(hasher.key_type),
            "reserved": 0,
            "prefix": hasher.prefix,
            "key_length": hasher.key_length,
            "cells": geometry.cells,
            "metadata_length": len(self.metadata),
            "payload_length": len(payload),
            "capacity": geometry.capacity,
            "secret_check": hasher.secret_check(),
            "rate": int.from_bytes(struct.pack("<d", geometry.rate), "little"),
            "seed": hasher.seed,
            "body_crc": zlib.crc32(body),
        }
        header = b"BLMW" + b"".join(values[f].to_bytes(n, "little") for f, n in FIELDS.items())
        return header + struct.pack("<I", zlib.crc32(header)) + body

    @staticmethod
    def from_bytes(data: bytes, secret: bytes | None = None) -> "Filter":
        field = _read_header(data)
        require(bool(field["flags"] & HAS_SECRET) == (secret is not None), "secret")
        hasher = Hasher(
            hash=HASHES[field["hash"] - 1],
            seed=field["seed"],
            secret=secret,
            ignore_case=bool(field["flags"] & IGNORES_CASE),
            prefix=field["prefix"],
            key_length=field["key_length"],
            key_type=KEY_TYPES[field["key_type"]],
            unicode=UNICODE[field["flags"] // 4 % 4],
            verbatim=not field["flags"] & JOINS_SPELLINGS,
        )
        require(field["secret_check"] == hasher.secret_check(), "secret")
        geometry = Geometry(
            kind=KIND_NAMES[field["kind"]],
            cells=field["cells"],
            hashes=field["hashes"],
            generations=field["generations"],
            capacity=field["capacity"],
            rate=struct.unpack("<d", field["rate"].to_bytes(8, "little"))[0],
        )
        metadata_end = 64 + field["metadata_length"]
        start = metadata_end + -metadata_end % 64 + 128 * bool(field["flags"] & HAS_STAMP)
        end = start + field["payload_length"]
        require(len(data) >= end, "too few bytes")
        require(zlib.crc32(data[64:end]) == field["body_crc"], "body CRC")
        return Filter(geometry, hasher, data[64:metadata_end], data[start:end])

    def _as(self, kind: type[K]) -> K:
        if not isinstance(self.kind, kind):
            raise TypeError(f"a {self.geometry.kind} filter cannot do that")
        return self.kind

    def _partner(self, other: "Filter") -> Classic:
        shapes = {(f.geometry.kind, f.geometry.cells, f.geometry.hashes) for f in (self, other)}
        hashers = {
            replace(h, key_length=h.key_length or 8) if h.key_type == "int" else h
            for h in (self.hasher, other.hasher)
        }
        if len(shapes) != 1 or len(hashers) != 1:
            raise ValueError("the filters do not combine")
        return other._as(Classic)


def _read_header(data: bytes) -> dict[str, int]:
    require(len(data) >= 64, "too few bytes")
    require(data[:4] == b"BLMW", "magic")
    field, offset = {}, 4
    for name, size in FIELDS.items():
        field[name] = int.from_bytes(data[offset : offset + size], "little")
        offset += size
    require(field["version"] == 1, "version")
    require(zlib.crc32(data[:60]) == int.from_bytes(data[60:64], "little"), "header CRC")
    require(field["kind"] in KIND_NAMES, "kind")
    require(1 <= field["hash"] <= len(HASHES), "hash")
    require(field["flags"] < 128 and field["flags"] // 4 % 4 < len(UNICODE), "flags")
    require(field["hash"] == 1 or not field["flags"] & HAS_SECRET, "flags")
    rules = (field["key_length"], field["prefix"], field["flags"] & ~HAS_STAMP)
    require(field["hash"] != 3 or rules == (8, 0, 0), "key rules of mix64")
    require(field["key_type"] < len(KEY_TYPES), "key type")
    require(bool(field["flags"] & IS_BLOCKLIST) == (field["key_type"] > 2), "flags")
    require(field["reserved"] == 0, "reserved byte")
    return field
