"""The Bloom kinds of docs/reference/format.md. They hold one Python integer for each cell."""

import struct
from abc import ABC, abstractmethod
from dataclasses import dataclass

from hashing import RefusalError

RECORD = 64
LINE = 512


class FormatError(ValueError):
    """The bytes or parameters are not those of a filter."""


class FullError(Exception):
    """A scalable filter can have no further layer."""


def require(condition: bool, fault: str) -> None:
    if not condition:
        raise FormatError(fault)


def mulhi(a: int, b: int) -> int:
    return a * b // 2**64


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)


def array_bytes(bits: int) -> int:
    return 8 * ceil_div(bits, 64)


def classic_cells(digest: int, cells: int, hashes: int) -> list[int]:
    return [mulhi((digest | 1) * 0xD1342543DE82EF95**i % 2**64, cells) for i in range(hashes)]


def salt(i: int) -> int:
    z = (i + 1) * 0x9E3779B97F4A7C15 % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return (z ^ z >> 31) >> 32 | 1


def pack_record(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}Q", *values).ljust(RECORD, b"\0")


def unpack_record(data: bytes, count: int) -> tuple[int, ...]:
    require(len(data) >= RECORD, "payload ends inside a record")
    require(not any(data[8 * count : RECORD]), "record does not end in zeros")
    return struct.unpack_from(f"<{count}Q", data)


@dataclass(frozen=True)
class Geometry:
    """The header's fields that shape the payload."""

    kind: str
    cells: int
    hashes: int
    generations: int = 0
    capacity: int = 0
    rate: float = 0.0


class Kind(ABC):
    """A payload. Each kind is made empty, or from stored bytes that it checks."""

    @abstractmethod
    def positions(self, digest: int) -> list[int]:
        """A digest's cells; in the first layer, for a scalable filter."""

    @abstractmethod
    def contains(self, digest: int) -> bool: ...

    @abstractmethod
    def insert(self, digest: int) -> bool:
        """Tells whether the digest tested absent before."""

    @abstractmethod
    def payload(self) -> bytes: ...


class Classic(Kind):
    cell_bits = 1
    unit = 1

    def __init__(self, geometry: Geometry, payload: bytes | None = None) -> None:
        self.hashes = geometry.hashes
        self.most = 2**self.cell_bits - 1
        size = array_bytes(geometry.cells * self.cell_bits)
        data = bytes(size) if payload is None else payload
        require(len(data) == size, "payload length does not match the cells")
        starts = range(0, geometry.cells * self.cell_bits, self.cell_bits)
        self.cells = [data[bit // 8] >> bit % 8 & self.most for bit in starts]

    def positions(self, digest: int) -> list[int]:
        return classic_cells(digest, len(self.cells), self.hashes)

    def contains(self, digest: int) -> bool:
        return all(self.cells[cell] for cell in self.positions(digest))

    def insert(self, digest: int) -> bool:
        new = not self.contains(digest)
        for cell in self.positions(digest):
            self.cells[cell] = min(self.cells[cell] + 1, self.most)
        return new

    def payload(self) -> bytes:
        data = bytearray(array_bytes(len(self.cells) * self.cell_bits))
        for cell, value in enumerate(self.cells):
            byte, bit = divmod(cell * self.cell_bits, 8)
            data[byte] |= value << bit
        return bytes(data)

    def union(self, other: "Classic") -> None:
        self.cells = [min(a + b, self.most) for a, b in zip(self.cells, other.cells, strict=True)]

    def intersect(self, other: "Classic") -> None:
        self.cells = [
            min(a + b, self.most) if a and b else 0
            for a, b in zip(self.cells, other.cells, strict=True)
        ]

    def fold(self, cells: int) -> None:
        old, new = len(self.cells) // self.unit, cells // self.unit
        require(1 <= new <= old and cells % self.unit == 0, "cannot fold to that many cells")
        folded = []
        for i in range(new):
            units = range(i * old // new, ceil_div((i + 1) * old, new))
            for offset in range(self.unit):
                total = sum(self.cells[unit * self.unit + offset] for unit in units)
                folded.append(min(total, self.most))
        self.cells = folded


class Blocked(Classic):
    unit = LINE

    def __init__(self, geometry: Geometry, payload: bytes | None = None) -> None:
        require(geometry.hashes in (4, 8, 16), "hashes of a blocked filter")
        require(geometry.cells % LINE == 0 and geometry.cells < 2**41, "cells of a blocked filter")
        super().__init__(geometry, payload)

    def positions(self, digest: int) -> list[int]:
        start = LINE * mulhi(digest, len(self.cells) // LINE)
        width = LINE // self.hashes
        return [
            start + i * width + digest * salt(i) % 2**32 * width // 2**32
            for i in range(self.hashes)
        ]


class Counting(Classic):
    """A counter of 15 means 15 or more, and never changes again."""

    cell_bits = 4

    def remove(self, digest: int) -> bool:
        """Tells whether the digest may have been present; if not, nothing changes."""
        if not self.contains(digest):
            return False
        for cell in self.positions(digest):
            if 1 <= self.cells[cell] <= 14:
                self.cells[cell] -= 1
        return True


class Ring(Kind):
    """A record of `words` values, the first of them the current generation, then generations."""

    def __init__(self, geometry: Geometry, payload: bytes | None, words: int) -> None:
        require(geometry.generations >= 2, "generations of a ring")
        require(geometry.capacity >= 1, "capacity of a ring")
        self.geometry = geometry
        size = array_bytes(geometry.cells)
        total = RECORD + size * geometry.generations
        data = bytes(total) if payload is None else payload
        require(len(data) == total, "payload length does not match the generations")
        self.current, *self.state = unpack_record(data, words)
        require(self.current < geometry.generations, "current generation")
        self.ring = [Classic(geometry, data[at : at + size]) for at in range(RECORD, total, size)]

    def positions(self, digest: int) -> list[int]:
        return self.ring[0].positions(digest)

    def contains(self, digest: int) -> bool:
        return any(generation.contains(digest) for generation in self.ring)

    def insert(self, digest: int) -> bool:
        new = not self.contains(digest)
        self.ring[self.current].insert(digest)
        return new

    def turn(self) -> None:
        self.current = (self.current + 1) % len(self.ring)
        self.ring[self.current] = Classic(self.geometry)

    def payload(self) -> bytes:
        arrays = b"".join(generation.payload() for generation in self.ring)
        return pack_record(self.current, *self.state) + arrays


class Window(Ring):
    def __init__(self, geometry: Geometry, payload: bytes | None = None) -> None:
        super().__init__(geometry, payload, 2)
        require(self.state[0] <= geometry.capacity, "count of insert calls")

    def insert(self, digest: int) -> bool:
        new = not self.contains(digest)
        if self.state[0] * (len(self.ring) - 1) >= self.geometry.capacity:
            self.turn()
        super().insert(digest)
        self.state[0] += 1
        return new

    def turn(self) -> None:
        super().turn()
        self.state = [0]


class Timed(Ring):
    def __init__(self, geometry: Geometry, payload: bytes | None = None) -> None:
        super().__init__(geometry, payload, 4)
        duration, now, unit = self.state
        require(duration > 0 or self.current == now == unit == 0, "clock has no duration")
        require(unit <= 4, "unit of the clock")

    def start_clock(self, duration: int, now: int) -> None:
        require(duration > 0 and self.state[0] == 0, "a clock starts once")
        self.state = [duration, now, 0]

    def set_unit(self, unit: int) -> None:
        require(self.state[0] > 0 and self.state[2] in (0, unit), "a unit is stated once")
        self.state[2] = unit

    def advance(self, now: int) -> bool:
        duration, before, unit = self.state
        if before - now > duration:
            raise RefusalError("CLOCK_BEHIND")
        span = ceil_div(duration, len(self.ring) - 1)
        for _ in range(min(now // span - before // span, len(self.ring))):
            self.turn()
        self.state = [duration, max(now, before), unit]
        return now > before


def strictness(rate: float) -> int:
    (bits,) = struct.unpack("<Q", struct.pack("<d", rate))
    exponent, fraction = divmod(int(bits), 2**52)
    x, r = 2**31 + fraction // 2**21, 0
    for _ in range(16):
        x = x * x // 2**31
        b = x // 2**32
        r = 2 * r + b
        x >>= b
    return (1023 - exponent) * 65536 - r


class LayerPlan:
    """The values of a layer's record that follow from its capacity and strictness."""

    def __init__(self, capacity: int, strict: int) -> None:
        self.capacity, self.strict = capacity, strict
        self.hashes = ceil_div(strict, 65536)
        self.cells = 8 * array_bytes(capacity * strict * 47 // (32 * 65536) + 4 * self.hashes)
        slack = (self.hashes * 65536 - strict) // self.hashes
        self.limit = self.cells * (65536 + slack * 45426 // 65536) // 131072

    @staticmethod
    def first(capacity: int, rate: float) -> "LayerPlan":
        require(0 < rate < 1, "rate of a scalable filter")
        return LayerPlan(max(capacity, 64), strictness(rate) + 217706)

    def next(self) -> "LayerPlan":
        return LayerPlan(self.capacity + self.capacity // 2, self.strict + 9962)

    def exists(self) -> bool:
        return self.hashes <= 61 and self.capacity < 2 ** min(61 - self.hashes, 36)

    def record(self, set_bits: int) -> bytes:
        values = self.cells, self.hashes, set_bits, self.limit, self.capacity, self.strict
        return pack_record(*values)

    def geometry(self) -> Geometry:
        return Geometry("classic", self.cells, self.hashes)


@dataclass
class Layer:
    plan: LayerPlan
    bits: Classic
    set_bits: int = 0


class Scalable(Kind):
    def __init__(self, geometry: Geometry, payload: bytes | None = None) -> None:
        plan = LayerPlan.first(geometry.capacity, geometry.rate)
        require(plan.exists(), "first layer is beyond reach")
        require((geometry.cells, geometry.hashes) == (plan.cells, plan.hashes), "first layer")
        rest = plan.record(0) + bytes(plan.cells // 8) if payload is None else payload
        require(len(rest) > 0, "payload has no layer")
        self.layers: list[Layer] = []
        while rest:
            set_bits = unpack_record(rest, 6)[2]
            require(plan.exists() and rest[:RECORD] == plan.record(set_bits), "layer record")
            require(set_bits <= plan.limit, "layer is past its limit")
            end = RECORD + plan.cells // 8
            self.layers.append(Layer(plan, Classic(plan.geometry(), rest[RECORD:end]), set_bits))
            rest, plan = rest[end:], plan.next()

    def positions(self, digest: int) -> list[int]:
        return self.layers[0].bits.positions(digest)

    def contains(self, digest: int) -> bool:
        return any(layer.bits.contains(digest) for layer in self.layers)

    def insert(self, digest: int) -> bool:
        if self.contains(digest):
            return False
        last = self.layers[-1]
        if last.set_bits + last.plan.hashes > last.plan.limit:
            plan = last.plan.next()
            if not plan.exists():
                raise FullError
            last = Layer(plan, Classic(plan.geometry()))
            self.layers.append(last)
        last.set_bits += sum(not last.bits.cells[c] for c in set(last.bits.positions(digest)))
        last.bits.insert(digest)
        return True

    def payload(self) -> bytes:
        parts = (layer.plan.record(layer.set_bits) + layer.bits.payload() for layer in self.layers)
        return b"".join(parts)
