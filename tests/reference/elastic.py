"""The elastic kind of docs/reference/format.md. It keeps a dictionary, and lays it out when asked."""

import struct
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from hashing import RefusalError
from kinds import RECORD, Geometry, Kind, ceil_div, pack_record, require, unpack_record

STUCK = 2**32 - 1
FIRST_STRIDE = 1280


def digits(copies: int) -> bytes:
    return (copies - 1).to_bytes(4, "little").rstrip(b"\0")


def sixteenths() -> Iterator[int]:
    k = 1
    while True:
        yield k
        k += 2 ** max(k.bit_length() - 4, 0)


def ceiling(bits: int, rate: float) -> int:
    return min(int(rate * 2**bits), 1 << bits - 1)


class Elastic(Kind):
    def __init__(self, geometry: Geometry, payload: bytes | None = None) -> None:
        require(geometry.hashes >= 8, "fingerprint bits")
        require(geometry.cells in (1, STUCK), "most copies")
        require(1 <= geometry.capacity <= 2 ** (geometry.hashes - 1), "ceiling")
        self.geometry = geometry
        self.copies: dict[int, int] = {}
        self.level, self.stride, self.area = 1, FIRST_STRIDE, 160
        if payload is not None:
            self._read(payload)

    @property
    def width(self) -> int:
        return self.geometry.hashes - self.level - 6

    def _read(self, payload: bytes) -> None:
        _, _, self.level, self.stride = unpack_record(payload, 4)
        require(1 <= self.level <= 42 and self.width >= 1 and self.stride < 2**18, "shape")
        self.area = len(payload) - RECORD - 4 * 2**self.level
        require(self.area > 0, "payload length")
        for block, (line,) in enumerate(struct.iter_unpack("<I", payload[RECORD + self.area :])):
            n, pairs, push = line % 256, line // 256 % 1024, line // 2**18
            data = payload[RECORD + block * self.stride // 16 + push :]
            size = ceil_div(65 + n * (self.width + 1), 8)
            bits, counts = int.from_bytes(data[:size], "little"), data[size : size + 2 * pairs]
            marks = [place for place in range(65 + n) if bits >> place & 1]
            for i, mark in enumerate(marks):
                remainder = (bits >> 65 + n + i * self.width) % 2**self.width
                more = bytes(d for j, d in zip(counts[::2], counts[1::2], strict=True) if j == i)
                fingerprint = (64 * block + mark - i - 1) * 2**self.width + remainder
                self.copies[fingerprint] = 1 + int.from_bytes(more, "little")
        require(len(self.copies) <= self.geometry.capacity and self._holds(), "load")
        require(all(c <= self.geometry.cells for c in self.copies.values()), "counts")
        require(self.area >= self._least_area() and self.payload() == payload, "blocks")

    def _load(self) -> tuple[int, int]:
        return len(self.copies), sum(len(digits(c)) for c in self.copies.values())

    def _bits(self, fingerprints: int, pairs: int) -> int:
        return fingerprints * (self.width + 1) + 16 * pairs + (72 << self.level)

    def _holds(self) -> bool:
        roomy = 20 * self._bits(*self._load()) <= 9 * self.stride << self.level
        return roomy and len(self.copies) <= 64 << self.level

    def _lay_out(self, level: int | None = None) -> None:
        self.level = level or max((max(len(self.copies), 1) - 1).bit_length() - 6, 1)
        most = min(self.geometry.capacity, 64 * 2**self.level)
        full = ceil_div(9 * self._bits(most, 0), 4 * 2**self.level)
        for k in sixteenths():
            self.stride = max(ceil_div(k * full, 16), FIRST_STRIDE * (self.level == 1))
            if self._holds():
                break
        self.area = self._least_area()

    def _blocks(self) -> tuple[bytes, bytes]:
        """The area up to the end of its last block, and the directory."""
        blocks: list[list[int]] = [[] for _ in range(2**self.level)]
        for fingerprint in sorted(self.copies):
            blocks[fingerprint >> self.width + 6].append(fingerprint)
        area, directory = b"", b""
        for block, held in enumerate(blocks):
            n, place = len(held), block * self.stride // 16
            push = max(len(area) - place, 0)
            if n > 255 or push >= 2**14:
                raise RefusalError("CROWDED")
            bits, counts = 0, b""
            for i, fingerprint in enumerate(held):
                home, remainder = divmod(fingerprint % 2 ** (self.width + 6), 2**self.width)
                bits += 2 ** (home + i + 1) + remainder * 2 ** (65 + n + i * self.width)
                counts += b"".join(bytes([i, d]) for d in digits(self.copies[fingerprint]))
            size = ceil_div(65 + n * (self.width + 1), 8)
            area = area.ljust(place, b"\0") + bits.to_bytes(size, "little") + counts
            directory += struct.pack("<I", n + 256 * (len(counts) // 2) + 2**18 * push)
        return area, directory

    def _least_area(self) -> int:
        return 32 * ceil_div(max(len(self._blocks()[0]), 2**self.level * self.stride // 16), 32)

    def payload(self) -> bytes:
        area, directory = self._blocks()
        record = pack_record(*self._load(), self.level, self.stride)
        return record + area.ljust(self.area, b"\0") + directory

    def _fingerprint(self, digest: int) -> int:
        return digest >> 64 - self.geometry.hashes

    def positions(self, digest: int) -> list[int]:
        return list(divmod(self._fingerprint(digest) >> self.width, 64))

    def contains(self, digest: int) -> bool:
        return self._fingerprint(digest) in self.copies

    @contextmanager
    def _undone_if_refused(self) -> Iterator[None]:
        before = vars(self) | {"copies": dict(self.copies)}
        try:
            yield
        except RefusalError:
            vars(self).update(before)
            raise

    def insert(self, digest: int) -> bool:
        fingerprint, new = self._fingerprint(digest), not self.contains(digest)
        if len(self.copies) + new > self.geometry.capacity:
            raise RefusalError("FULL")
        with self._undone_if_refused():
            self.copies[fingerprint] = min(self.copies.get(fingerprint, 0) + 1, self.geometry.cells)
            if not self._holds():
                self._lay_out()
            self.area = max(self.area, self._least_area())
        return new

    def remove(self, digest: int) -> bool:
        if self.geometry.cells == 1:
            raise RefusalError("NOT_REMOVABLE")
        if not self.contains(digest):
            return False
        fingerprint = self._fingerprint(digest)
        self.copies[fingerprint] -= self.copies[fingerprint] != STUCK
        if not self.copies[fingerprint]:
            del self.copies[fingerprint]
        if sum(self._load()) % ceil_div(2**self.level, 8) == 0:
            with suppress(RefusalError), self._undone_if_refused():
                self._shrink()
        return True

    def _shrink(self) -> None:
        stride, area, blocks = self.stride, self.area, 2**self.level
        if self.level > 1 and len(self.copies) < 28 * blocks:
            self._lay_out()
        elif 8 * self._bits(*self._load()) < 3 * stride * blocks:
            self._lay_out(self.level)
            if self.stride >= stride and self.copies:
                self.stride, self.area = stride, area

    def _cut(self, bits: int) -> Counter[int]:
        cut: Counter[int] = Counter()
        for fingerprint, copies in self.copies.items():
            cut[fingerprint >> self.geometry.hashes - bits] += copies
        return cut

    @staticmethod
    def _holding(geometry: Geometry, copies: dict[int, int]) -> "Elastic":
        if len(copies) > geometry.capacity:
            raise RefusalError("FULL")
        table = Elastic(geometry)
        table.copies = {f: min(c, geometry.cells) for f, c in copies.items()}
        table._lay_out()
        return table

    def combined(self, other: "Elastic", *, intersection: bool) -> "Elastic":
        ours, theirs = self.geometry, other.geometry
        bits = min(ours.hashes, theirs.hashes)
        most = min(max(ours.capacity, theirs.capacity), ceiling(bits, ours.rate or 1))
        geometry = replace(ours, hashes=bits, cells=min(ours.cells, theirs.cells), capacity=most)
        a, b = self._cut(bits), other._cut(bits)
        kept = a.keys() & b.keys() if intersection else a.keys() | b.keys()
        return self._holding(geometry, {f: a[f] + b[f] for f in kept})

    def folded(self, rate: float) -> "Elastic":
        held = max(len(self.copies), 1)
        bits = next(bits for bits in range(8, 65) if held <= ceiling(bits, rate))
        geometry = replace(self.geometry, hashes=bits, capacity=held, rate=rate)
        return self._holding(geometry, self._cut(bits))
