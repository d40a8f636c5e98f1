"""Moves a filter through `BF.SCANDUMP` and `BF.LOADCHUNK`."""

import struct
from pathlib import Path

from redis import Redis

Dump = list[tuple[int, bytes]]


def scan(client: Redis, key: str) -> Dump:
    chunks: Dump = []
    iterator = 0
    while True:
        iterator, data = client.bf().scandump(key, iterator)
        if not data:
            return chunks
        chunks.append((iterator, data))


def load(client: Redis, key: str, chunks: Dump) -> None:
    for iterator, data in chunks:
        client.bf().loadchunk(key, iterator, data)


def read(path: Path) -> Dump:
    """Reads a `.scandump` file: each chunk's iterator and length, then its data."""
    chunks: Dump = []
    with path.open("rb") as file:
        while frame := file.read(16):
            iterator, length = struct.unpack("<qQ", frame)
            chunks.append((iterator, file.read(length)))
    return chunks
