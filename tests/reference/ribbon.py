"""The static kind of docs/reference/format.md. It holds one Python integer for each column."""

import struct
from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction
from itertools import count, pairwise

from kinds import Geometry, Kind, ceil_div, require

WORD = 2**64


class ConflictError(ValueError):
    """A digest is both a member and excluded."""


def scale(x: int, size: int) -> int:
    return x // 2**32 * size // 2**32


def place(x: int, slots: int) -> int:
    return max(0, min(scale(x, slots) - 32, slots - 64))


def equation(digest: int, part: int, seed: int, slots: int) -> tuple[int, int]:
    """The slots of a shard that a digest sums, as a bit each, and what the columns must give."""
    h = (digest + (256 * part + seed + 1) * 0x9E3779B97F4A7C15) % WORD
    h = (h ^ h >> 30) * 0xBF58476D1CE4E5B9 % WORD
    h = (h ^ h >> 27) * 0x94D049BB133111EB % WORD
    h ^= h >> 31
    product = h * 0xD1342543DE82EF95 % WORD
    return (int.from_bytes(product.to_bytes(8, "little"), "big") | 1) << place(h, slots), h


def lowest(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


@dataclass
class Part:
    number: int
    seeds: list[int]
    firsts: list[int]
    narrow: int
    columns: list[int]
    """r + 1 of them. Bit s is slot s, and the last is stored only from block `narrow` on."""

    def blocks(self) -> int:
        return ceil_div(self.firsts[-1], 64)

    def width(self, block: int) -> int:
        return len(self.columns) - (block < self.narrow)

    def locate(self, digest: int) -> tuple[int, int] | None:
        shard = scale(digest, len(self.seeds))
        first, end = self.firsts[shard : shard + 2]
        if first == end:
            return None
        slots, target = equation(digest, self.number, self.seeds[shard], end - first)
        return slots << first, target

    def passes(self, digest: int) -> bool:
        if (found := self.locate(digest)) is None:
            return False
        slots, target = found
        columns = self.columns[: self.width(lowest(slots) // 64)]
        return all((c & slots).bit_count() % 2 == target >> j & 1 for j, c in enumerate(columns))

    def to_bytes(self) -> bytes:
        sizes = len(self.seeds), self.blocks(), self.narrow, len(self.columns) - 1
        entries = zip([*self.seeds, 0], self.firsts, strict=True)
        table = b"".join(bytes([seed]) + first.to_bytes(5, "little") for seed, first in entries)
        words = b"".join(
            (column >> 64 * block & WORD - 1).to_bytes(8, "little")
            for block in range(self.blocks())
            for column in self.columns[: self.width(block)]
        )
        return struct.pack("<4I", *sizes) + table + bytes(-len(table) % 8) + words

    @staticmethod
    def read(number: int, data: bytes) -> tuple["Part", bytes]:
        """The part that starts `data`, and the bytes after it."""
        require(len(data) >= 16, "payload ends inside a record")
        shards, blocks, narrow, r = struct.unpack_from("<4I", data)
        require(shards >= 1 and narrow <= blocks and r <= 63, "record of a part")
        offset = 16 + 8 * ceil_div(6 * (shards + 1), 8)
        require(len(data) >= offset + 8 * (blocks * (r + 1) - narrow), "payload ends inside a part")
        entries = [data[16 + 6 * i : 22 + 6 * i] for i in range(shards + 1)]
        firsts = [int.from_bytes(entry[1:], "little") for entry in entries]
        require(all(a == b or 64 <= b - a < 2**32 for a, b in pairwise(firsts)), "shard table")
        part = Part(number, [entry[0] for entry in entries[:-1]], firsts, narrow, [0] * (r + 1))
        require(firsts[0] == 0 and part.blocks() == blocks, "ends of the shard table")
        for block in range(blocks):
            for j in range(part.width(block)):
                part.columns[j] |= int.from_bytes(data[offset : offset + 8], "little") << 64 * block
                offset += 8
        return part, data[offset:]


def eliminate(equations: list[tuple[int, int]]) -> dict[int, tuple[int, int]] | None:
    """The equation that leads with each slot, or None if they are not independent."""
    pivots: dict[int, tuple[int, int]] = {}
    for slots, target in equations:
        while slots and lowest(slots) in pivots:
            other_slots, other_target = pivots[lowest(slots)]
            slots, target = slots ^ other_slots, target ^ other_target
        if not slots:
            return None
        pivots[lowest(slots)] = slots, target
    return pivots


def add_shard(part: Part, digests: dict[int, bool]) -> None:
    """Each digest comes with whether the part must refuse it."""
    k, first = len(digests), part.firsts[-1]
    for attempt in count():
        seed = attempt % 256
        size = max(64, k + 4 + attempt // 2 + k * max(0, attempt - 15) // 128) if k else 0
        rows = [(equation(d, part.number, seed, size), refused) for d, refused in digests.items()]
        pivots = eliminate([(slots, target ^ refused) for (slots, target), refused in rows])
        if pivots is not None:
            break
    assert pivots is not None
    for j in range(len(part.columns)):
        column = 0
        for slot, (slots, target) in sorted(pivots.items(), reverse=True):
            column |= ((column & slots).bit_count() + (target >> j)) % 2 << slot
        part.columns[j] |= column << first
    part.seeds.append(seed)
    part.firsts.append(first + size)


def build_part(number: int, digests: dict[int, bool], rate: float) -> Part:
    shards = max(1, ceil_div(len(digests), 1024))
    r = max(r for r in range(64) if rate * 2**r <= 1)
    part = Part(number, [], [0], 0, [0] * (r + 1))
    for shard in range(shards):
        add_shard(part, {d: no for d, no in digests.items() if scale(d, shards) == shard})
    shard, rest = divmod(int((Fraction(rate) * 2 ** (r + 1) - 1) * 2**32) * shards, 2**32)
    if shard == shards:
        part.narrow = part.blocks()
    else:
        first, end = part.firsts[shard : shard + 2]
        part.narrow = (first + place(rest * 2**32, end - first)) // 64
    return part


def build_list(first: int, members: set[int], excluded: set[int], rate: float) -> list[Part]:
    """A base or an amendment, whose first part has the number `first`."""
    kept, n = dict.fromkeys(members, False), len(members)
    aim = rate - n / 2**64
    if not (n and excluded):
        return [build_part(first, kept, aim)]
    e = max((e for e in range(64) if n * 2**e <= len(excluded)), default=0)
    part = build_part(first, kept, min(2 * aim, 2.0**-e))
    return [part, build_part(first + 1, kept | {d: True for d in excluded if part.passes(d)}, 0.5)]


def disjoint(members: Collection[int], never: Collection[int]) -> tuple[set[int], set[int]]:
    if set(members) & set(never):
        raise ConflictError
    return set(members), set(never)


def stored(parts: list[Part], trailer: bytes, keys: int, rate: float) -> tuple[Geometry, bytes]:
    payload = b"".join(part.to_bytes() for part in parts) + trailer
    return Geometry("static", 8 * len(payload), len(parts[0].columns), 0, keys, rate), payload


def build(
    members: Collection[int], rate: float, never: Collection[int] = ()
) -> tuple[Geometry, bytes]:
    """The geometry and payload for some digests, and others that must test absent."""
    kept, excluded = disjoint(members, never)
    return stored(build_list(0, kept, excluded, rate), b"", len(kept), rate)


def amend(
    geometry: Geometry, payload: bytes, members: Collection[int], never: Collection[int] = ()
) -> tuple[Geometry, bytes]:
    """The same for the next version of a filter, which keeps its base."""
    kept, excluded = disjoint(members, never)
    old = Static(geometry, payload)
    base = [*old.parts, Part(1, [0], [0, 64], 1, [0])][:2]
    base_keys = int.from_bytes(old.trailer[:6], "little") if old.trailer else geometry.capacity
    passing = {d for d in kept | excluded if all(part.passes(d) for part in base)}
    wrong = kept ^ passing
    amendment = build_list(2, wrong, (kept | excluded) - wrong, geometry.rate / 32)
    counts = base_keys, len(excluded), len(wrong), max(0, base_keys - len(passing))
    trailer = b"".join(number.to_bytes(6, "little") for number in counts)
    return stored(base + amendment, trailer, len(kept), geometry.rate)


class Static(Kind):
    def __init__(self, geometry: Geometry, payload: bytes | None = None) -> None:
        if payload is None:
            raise TypeError("a static filter is built from all its keys at once")
        require(geometry.cells == 8 * len(payload), "payload length does not match the cells")
        first, rest = Part.read(0, payload)
        require(geometry.hashes == len(first.columns), "hashes of a static filter")
        self.parts = [first]
        while len(rest) != (24 if len(self.parts) > 2 else 0):
            require(len(self.parts) < 4, "bytes after the last part")
            part, rest = Part.read(len(self.parts), rest)
            self.parts.append(part)
        self.trailer = rest

    def positions(self, digest: int) -> list[int]:
        """The first slot of the digest's band in each part that gives it one."""
        return [lowest(found[0]) for part in self.parts if (found := part.locate(digest))]

    def contains(self, digest: int) -> bool:
        passes = [part.passes(digest) for part in self.parts]
        return all(passes[:2]) != (len(passes) > 2 and all(passes[2:]))

    def insert(self, digest: int) -> bool:
        raise TypeError("a static filter takes no more keys")

    def payload(self) -> bytes:
        return b"".join(part.to_bytes() for part in self.parts) + self.trailer
