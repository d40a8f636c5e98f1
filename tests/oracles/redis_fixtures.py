"""Remakes the RedisBloom fixtures from a running server that has the `BF.` commands.

Usage: redis_fixtures.py SOCKET FOLDER

Writes each dump into FOLDER, and prints its false positives as filters.tsv lists them. It uses
one key of its own on the server, and deletes it afterwards.
"""

import csv
import struct
import sys
import uuid
from pathlib import Path

import redis

FIXTURES = Path(__file__).parents[2] / "crates/foreign/tests/fixtures"


def dump(server: redis.Redis, name: str) -> bytes:
    """A filter as the file that `bloomwire --format redis` reads."""
    file, iterator = b"", 0
    while True:
        iterator, data = server.bf().scandump(name, iterator)
        if iterator == 0:
            return file
        file += struct.pack("<qQ", iterator, len(data)) + data


def remake(server: redis.Redis, name: str, row: dict[str, str], folder: Path) -> None:
    options = ["NONSCALING"] if row["format"] == "redis-nonscaling" else []
    if row["option"] != "-":
        options += row["option"].split("=")
    server.execute_command(
        "BF.RESERVE", name, row["size"].removeprefix("p="), row["n"], *options
    )
    keys = [f"key-{i}".encode() for i in range(1000)]
    if row["keys"] == "unicode":
        keys = (FIXTURES / "keys.txt").read_bytes().splitlines()
    server.bf().madd(name, *keys)
    (folder / Path(row["file"]).name).write_bytes(dump(server, name))
    answers = server.bf().mexists(name, *(f"other-{i}" for i in range(10_000)))
    print(
        row["file"],
        " ".join(str(i) for i, maybe in enumerate(answers) if maybe),
        sep="\t",
    )


def main(socket: str, folder: str) -> None:
    server = redis.Redis(unix_socket_path=socket)
    lines = (FIXTURES / "filters.tsv").read_text(encoding="utf-8").splitlines()
    for row in csv.DictReader(lines, delimiter="\t"):
        if row["format"].startswith("redis"):
            name = f"fixture-{uuid.uuid4()}"
            try:
                remake(server, name, row, Path(folder))
            finally:
                server.delete(name)


if __name__ == "__main__":
    main(*sys.argv[1:])
