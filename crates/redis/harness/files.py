"""Bloomwire files from the command line, and the module's own commands."""

import os
import struct
import subprocess
import tempfile
import zlib
from collections.abc import Iterable
from pathlib import Path

from redis import Redis

COMMAND = Path(os.environ["BLOOMWIRE_COMMAND"])
KINDS = ["classic", "blocked", "counting", "scalable", "window", "cuckoo", "elastic"]


def as_lines(keys: Iterable[object]) -> bytes:
    return "".join(f"{key}\n" for key in keys).encode()


def build_file(keys: Iterable[object], *options: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "keys.bloom")
        subprocess.run([COMMAND, "build", "-o", path, *options], input=as_lines(keys), check=True)
        return path.read_bytes()


def with_checksums(file: bytes) -> bytes:
    """A changed file, with the checksums that it would need."""
    front = file[:56] + struct.pack("<I", zlib.crc32(file[64:]))
    return front + struct.pack("<I", zlib.crc32(front)) + file[64:]


def _run(client: Redis, *words: object) -> object:
    return client.execute_command(*words)  # type: ignore[no-untyped-call]


def reserve(client: Redis, key: str, *words: object) -> object:
    return _run(client, "BLOOMWIRE.RESERVE", key, *words)


def load(client: Redis, key: str, file: bytes, *mode: str) -> object:
    return _run(client, "BLOOMWIRE.LOAD", key, *mode, file)


def dump(client: Redis, key: str) -> object:
    return _run(client, "BLOOMWIRE.DUMP", key)


def contains(client: Redis, key: str, *items: str) -> object:
    return _run(client, "BLOOMWIRE.CONTAINS", key, *items)
