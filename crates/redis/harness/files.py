"""Bloomwire files from the command line, and the module's own commands."""

import os
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

from redis import Redis

COMMAND = Path(os.environ["BLOOMWIRE_COMMAND"])
KINDS = ["classic", "blocked", "counting", "scalable", "window"]


def as_lines(keys: Iterable[object]) -> bytes:
    return "".join(f"{key}\n" for key in keys).encode()


def build_file(keys: Iterable[object], *options: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "keys.bloom")
        subprocess.run([COMMAND, "build", "-o", path, *options], input=as_lines(keys), check=True)
        return path.read_bytes()


def _run(client: Redis, *words: str | bytes) -> object:
    return client.execute_command(*words)  # type: ignore[no-untyped-call]


def load(client: Redis, key: str, file: bytes, *mode: str) -> object:
    return _run(client, "BLOOMWIRE.LOAD", key, *mode, file)


def dump(client: Redis, key: str) -> object:
    return _run(client, "BLOOMWIRE.DUMP", key)


def contains(client: Redis, key: str, *items: str) -> object:
    return _run(client, "BLOOMWIRE.CONTAINS", key, *items)
