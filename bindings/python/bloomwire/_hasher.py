"""How keys are hashed."""

from dataclasses import dataclass
from typing import Literal, TypedDict, get_args

from ._arguments import choice, whole

HashFunction = Literal["siphash13", "xxh3"]
KeyType = Literal["text", "hex", "int"]
HASHES: tuple[HashFunction, ...] = get_args(HashFunction)
KEY_TYPES: tuple[KeyType, ...] = get_args(KeyType)

Fields = tuple[int, int, int, int, int, int]


@dataclass(frozen=True)
class Hasher:
    """A filter's hash function, seed and key rules, all of which its file stores."""

    hash: HashFunction
    seed: int
    ignore_case: bool
    prefix: int
    key_length: int
    key_type: KeyType
    has_secret: bool


class HasherOptions(TypedDict, total=False):
    """The keyword arguments that choose a new filter's hasher."""

    hash: HashFunction
    """SipHash-1-3 by default; XXH3 is for keys that you trust."""
    seed: int
    """The public seed, 0 by default."""
    secret: bytes | None
    """16 random bytes, which are never saved. SipHash only."""
    ignore_case: bool
    """Treats A to Z as a to z."""
    prefix: int
    """The bytes to keep of each key, or 0 for all."""
    key_length: int
    """The length in bytes that every key must have, or 0 for any."""
    key_type: KeyType
    """How the command line spells the keys. A "hex" or "int" filter takes no str here."""


def to_fields(options: HasherOptions) -> Fields:
    if unknown := sorted(options.keys() - HasherOptions.__optional_keys__):
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
    return (
        1 + choice("hash", options.get("hash", "siphash13"), HASHES),
        whole("seed", options.get("seed", 0)),
        whole("ignore_case", options.get("ignore_case", False), 0, 1),
        whole("prefix", options.get("prefix", 0), 0, 65_535),
        whole("key_length", options.get("key_length", 0), 0, 65_535),
        choice("key_type", options.get("key_type", "text"), KEY_TYPES),
    )


def from_fields(fields: Fields, has_secret: bool) -> Hasher:
    hash, seed, ignore_case, prefix, length, key_type = fields
    return Hasher(
        HASHES[hash - 1], seed, bool(ignore_case), prefix, length, KEY_TYPES[key_type], has_secret
    )


def check_takes_text(hasher: Hasher) -> None:
    if hasher.key_type != "text":
        keys = "integers" if hasher.key_type == "int" else "bytes"
        raise TypeError(f"this filter's keys are {keys}, so a str would not match")
