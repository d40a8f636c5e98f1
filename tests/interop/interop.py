"""See README.md."""

import sys
from pathlib import Path

import bloomwire

SECRET = b"sixteen  letters"
HASHERS: dict[str, bloomwire.HasherOptions] = {
    "text": {"secret": SECRET, "ignore_case": True},
    "int": {"hash": "xxh3", "seed": 2**64 - 2, "key_type": "int", "key_length": 8},
}


def keys(key_type: str, ending: str) -> list[bloomwire.Key]:
    lines = Path(key_type + ending).read_text("utf-8").splitlines()
    return [line if key_type == "text" else int(line) for line in lines]


def write(name: str) -> None:
    for kind in bloomwire.KINDS:
        for key_type, hasher in HASHERS.items():
            made = bloomwire.Filter(100 if kind == "scalable" else 1000, 0.01, kind=kind, **hasher)
            made.metadata = "list 7" if key_type == "text" else ""
            made.update(keys(key_type, ".txt"))
            made.save(f"{name}-{kind}-{key_type}.bloom")


def read(key_type: str, files: list[str]) -> None:
    probes = keys(key_type, "-probes.txt")
    for file in files:
        loaded = bloomwire.load(file, HASHERS[key_type].get("secret"))
        print("".join("01"[answer] for answer in loaded.contains_batch(probes)))


if sys.argv[1] == "write":
    write(sys.argv[2])
else:
    read(sys.argv[1], sys.argv[2:])
