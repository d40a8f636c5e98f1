"""Moves a filter through `SCANDUMP` and `LOADCHUNK`."""

import struct
from pathlib import Path

from redis import Redis

Dump = list[tuple[int, bytes]]


def scan(client: Redis, key: str) -> Dump:
    chunks: Dump = []
    iterator = 0
    commands = client.cf() if client.type(key) == b"MBbloomCF" else client.bf()
    while True:
        iterator, data = commands.scandump(key, iterator)
        if not data:
            return chunks
        chunks.append((iterator, data))


def load(client: Redis, key: str, chunks: Dump, family: str = "bf") -> None:
    for iterator, data in chunks:
        getattr(client, family)().loadchunk(key, iterator, data)


def read(path: Path) -> Dump:
    """Reads a `.scandump` file: each chunk's iterator and length, then its data."""
    chunks: Dump = []
    with path.open("rb") as file:
        while frame := file.read(16):
            iterator, length = struct.unpack("<qQ", frame)
            chunks.append((iterator, file.read(length)))
    return chunks
