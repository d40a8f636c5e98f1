"""The cuckoo kind of docs/reference/format.md."""

import struct
from collections.abc import Iterator
from itertools import count

from hashing import RefusalError
from kinds import RECORD, Geometry, Kind, array_bytes, mulhi, require

STASH = 7
MOST_COPIES = 5
MOST_LOOKS = 16384

# A slot, and the entry that a key has when it lies there.
Place = tuple[int, int]


class Cuckoo(Kind):
    def __init__(self, geometry: Geometry, payload: bytes | None = None) -> None:
        require(geometry.cells >= 5, "slots of a cuckoo filter")
        require(geometry.hashes <= 55, "fingerprint bits")
        self.bits, self.windows = geometry.hashes, geometry.cells - 1
        self.size = array_bytes(geometry.cells * (self.bits + 2)) + 8
        data = bytes(RECORD + self.size) if payload is None else payload
        require(len(data) == RECORD + self.size, "payload length does not match the slots")
        first, *words = struct.unpack_from("<8Q", data)
        self.keys, stashed = divmod(first, 256)
        require(stashed <= STASH and not any(words[stashed:]), "stash")
        self.stash: list[int] = words[:stashed]
        table, width = int.from_bytes(data[RECORD:], "little"), self.bits + 2
        self.slots = [(table >> slot * width) % 2**width for slot in range(geometry.cells)]

    def _places(self, window: int, fingerprint: int, second: bool = False) -> list[Place]:
        """A key's four places, from its first window or its second."""
        x = fingerprint * 0x9E3779B97F4A7C15 % 2**64
        distance = 2 + mulhi((x ^ x >> 32) * 0xD1342543DE82EF95 % 2**64, self.windows - 3)
        a = (window - distance * second) % self.windows
        b = (a + distance) % self.windows
        return [(slot, 4 * fingerprint + i) for i, slot in enumerate([a, a + 1, b, b + 1])]

    def _places_of(self, digest: int) -> list[Place]:
        window, rest = divmod(digest * self.windows, 2**64)
        return self._places(window, 1 + mulhi(rest, 2**self.bits - 1))

    def positions(self, digest: int) -> list[int]:
        return [slot for slot, _ in self._places_of(digest)]

    def _held(self, digest: int) -> list[int]:
        return [slot for slot, entry in self._places_of(digest) if self.slots[slot] == entry]

    def count(self, digest: int) -> int:
        return len(self._held(digest)) + self.stash.count(digest)

    def contains(self, digest: int) -> bool:
        return self.count(digest) > 0

    def _walk(self, path: list[Place], moves: int) -> Iterator[list[Place]]:
        """The path, and then its continuations by up to `moves` moves, depth first."""
        yield path
        if moves:
            slot, arriving = path[-1]
            fingerprint, i = divmod(self.slots[slot], 4)
            window = slot - i % 2
            require(0 <= window < self.windows, "an entry lies outside its window")
            places = self._places(window, fingerprint, i >= 2)
            beside = [places[i ^ 1]] if i % 2 != arriving % 2 else []
            for place in beside + (places[:2] if i >= 2 else places[2:]):
                yield from self._walk([*path, place], moves - 1)

    def _path(self, digest: int) -> list[Place]:
        """The places from one of the digest's own to a free slot, or none."""
        places = self._places_of(digest)
        if free := [place for place in places if not self.slots[place[0]]]:
            return free[:1]
        paths = (
            path for moves in count(1) for place in places for path in self._walk([place], moves)
        )
        for _, path in zip(range(MOST_LOOKS), paths, strict=False):
            if not self.slots[path[-1][0]]:
                return path
        return []

    def _store(self, digest: int) -> bool:
        path = self._path(digest)
        for slot, entry in path:
            self.slots[slot] = entry
        return bool(path)

    def insert(self, digest: int) -> bool:
        copies = self.count(digest)
        if copies >= MOST_COPIES:
            raise RefusalError("TOO_MANY_COPIES")
        if self._store(digest):
            pass
        elif len(self.stash) < STASH:
            self.stash.append(digest)
        else:
            freed = next((i for i, old in enumerate(self.stash) if self._store(old)), None)
            if freed is None:
                raise RefusalError("TOO_MANY_COPIES" if copies == 4 else "FULL")
            self.stash[freed] = digest
        self.keys += 1
        return copies == 0

    def remove(self, digest: int) -> bool:
        if digest in self.stash:
            self.stash[self.stash.index(digest)] = self.stash[-1]
            self.stash.pop()
        elif held := self._held(digest):
            self.slots[held[0]] = 0
        else:
            return False
        self.keys = max(self.keys - 1, 0)
        return True

    def payload(self) -> bytes:
        words = [256 * self.keys + len(self.stash), *self.stash]
        table = sum(entry << slot * (self.bits + 2) for slot, entry in enumerate(self.slots))
        record = struct.pack(f"<{len(words)}Q", *words).ljust(RECORD, b"\0")
        return record + table.to_bytes(self.size, "little")
