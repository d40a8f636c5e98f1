"""Filters of domains and addresses, as docs/reference/format.md defines them.

It has no Unicode tables, so an international name must be given in punycode.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from ipaddress import (
    IPv4Address,
    IPv6Address,
    ip_address,
    ip_network,
    summarize_address_range,
)
from itertools import accumulate

from hashing import MASK, SPREAD, Hasher, RefusalError
from kinds import Kind, require

# A level, and the bytes that are hashed.
Entry = tuple[int, bytes]
Address = IPv4Address | IPv6Address

MOST_LABELS = 32
FIRST_V4 = 129
NAME = re.compile(rb"[a-z0-9_-]+(\.[a-z0-9_-]+)*")


def name(key: bytes) -> bytes:
    if key.endswith(b"\0"):
        labels = []
        while 0 < key[0] < min(64, len(key) - 1):
            labels.append(re.sub(rb"[^a-z0-9_-]", b"?", key[1 : 1 + key[0]].lower()))
            key = key[1 + key[0] :]
        text, is_sound = b".".join(labels), key == b"\0"
    elif key.isascii():
        text = key.lower().removesuffix(b".")
        is_sound = key == b"." or bool(NAME.fullmatch(text))
    else:
        raise RefusalError("NO_UNICODE")
    if not is_sound or len(text) > 253:
        raise RefusalError("SPELLING")
    return text


def domain_entry(key: bytes) -> Entry:
    with_it = key.startswith(b"||") and key.endswith(b"^")
    if not with_it and (not key.startswith(b"*.") or key.endswith(b"\0")):
        return 0, name(key)
    labels = name(key[2:-1] if with_it else key[2:]).split(b".")
    if len(labels) > MOST_LABELS:
        return 2 * MOST_LABELS, b".".join(labels[-MOST_LABELS:])
    return 2 * len(labels) - with_it, b".".join(labels)


def address(text: str) -> Address:
    bare = text[1:-1] if text.startswith("[") and text.endswith("]") else text
    return ip_address(ip_address(bare).packed)


def blocks(first: Address, last: Address) -> list[Entry]:
    v4 = [end if isinstance(end, IPv4Address) else end.ipv4_mapped for end in (first, last)]
    if v4[0] and v4[1]:
        first, last = v4[0], v4[1]
    return [
        (block.prefixlen + FIRST_V4 * (block.version == 4), block.network_address.packed)
        for block in summarize_address_range(first, last)
    ]


def spelled_blocks(key: bytes) -> list[Entry]:
    try:
        text = key.decode()
        if "/" in text:
            start, length = text.split("/")
            block = ip_network(f"{address(start)}/{length}", strict=False)
            return blocks(block.network_address, block.broadcast_address)
        if "-" in text and "%" not in text:
            return blocks(*(address(end.strip()) for end in text.split("-")))
        return blocks(address(text), address(text))
    except (ValueError, TypeError):
        return []


def are_octets(key: bytes) -> bool:
    return len(key) == 4 or (len(key) == 16 and not re.fullmatch(rb"[0-~][ -~]*", key))


def readings(key_type: str, key: bytes) -> list[list[Entry]]:
    """The entries of each way in which a key can be read."""
    if key_type == "domain":
        return [[domain_entry(key)]]
    as_octets = blocks(ip_address(key), ip_address(key)) if are_octets(key) else []
    found = [entries for entries in (spelled_blocks(key), as_octets) if entries]
    if not found:
        raise RefusalError("SPELLING")
    return found


def around(key_type: str, entry: Entry) -> Iterator[Entry]:
    """Every entry that includes this one."""
    level, data = entry
    if key_type == "ip":
        first, bits = FIRST_V4 * (len(data) == 4), 8 * len(data)
        for length in range(level - first + 1):
            start = int.from_bytes(data, "big") >> (bits - length) << (bits - length)
            yield first + length, start.to_bytes(len(data), "big")
    elif data:
        labels = data.split(b".")
        if level == 0:
            yield entry
        for wider in range(1, min(level or 2 * len(labels) - 1, 2 * MOST_LABELS) + 1):
            yield wider, b".".join(labels[-((wider + 1) // 2) :])


def digest(hasher: Hasher, entry: Entry) -> int:
    return (hasher.hashed(entry[1]) + entry[0] * SPREAD) & MASK


def level_bits(levels: Iterable[int]) -> bytes:
    return sum(1 << level for level in set(levels)).to_bytes(24, "little")


@dataclass
class Table:
    """What starts the stored metadata."""

    levels: set[int] = field(default_factory=set)
    exceptions: set[Entry] = field(default_factory=set)

    def add(self, hasher: Hasher, key: bytes) -> list[int]:
        """Records a key, and gives the digests that the filter must take for it."""
        if key.startswith(b"@@") and not (hasher.key_type == "ip" and are_octets(key)):
            self.exceptions.update(readings(hasher.key_type, key[2:])[0])
            return []
        entries = [entry for each in readings(hasher.key_type, key) for entry in each]
        self.levels.update(level for level, _ in entries)
        return [digest(hasher, entry) for entry in entries]

    def probes(self) -> int:
        v4 = sum(level >= FIRST_V4 for level in self.levels)
        return max(1, v4, len(self.levels) - v4)

    def tried(self, hasher: Hasher, entry: Entry) -> list[int]:
        """The digests of which any makes the entry present."""
        wider = list(around(hasher.key_type, entry))
        if self.exceptions.intersection(wider):
            return []
        return [digest(hasher, each) for each in wider if each[0] in self.levels]

    def contains(self, hasher: Hasher, kind: Kind, key: bytes) -> bool:
        return any(
            all(any(map(kind.contains, self.tried(hasher, entry))) for entry in entries)
            for entries in readings(hasher.key_type, key)
        )

    def to_bytes(self) -> bytes:
        stored = [bytes([level]) + data for level, data in sorted(self.exceptions)]
        offsets = list(accumulate(map(len, stored), initial=54 + 2 * len(stored)))
        return b"".join(
            [
                offsets[-1].to_bytes(2, "little"),
                len(stored).to_bytes(2, "little"),
                level_bits(self.levels),
                level_bits(level for level, _ in self.exceptions),
                *(offset.to_bytes(2, "little") for offset in offsets),
                *stored,
            ]
        )

    @staticmethod
    def from_bytes(stored: bytes) -> "Table":
        def number(at: int, size: int = 2) -> int:
            require(at + size <= len(stored), "table")
            return int.from_bytes(stored[at : at + size], "little")

        levels = {level for level in range(192) if number(4, 24) >> level & 1}
        spans = [(number(52 + 2 * i), number(54 + 2 * i)) for i in range(number(2))]
        require(all(start < end <= number(0) for start, end in spans), "table")
        return Table(levels, {(stored[start], stored[start + 1 : end]) for start, end in spans})
