"""How keys are hashed."""

from dataclasses import dataclass
from typing import Any, TypedDict

from ._arguments import choice, name_of, whole
from ._names import HASH, KEY_TYPE, UNICODE, HashFunction, KeyType, Unicode

Fields = tuple[int, int, int, int, int, int, int, int, bytes | None]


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
    unicode: Unicode | None = None
    verbatim: bool = False


class HasherOptions(TypedDict, total=False):
    """The keyword arguments that choose a new filter's hasher."""

    hash: HashFunction
    """SipHash-1-3 by default; XXH3 is for keys that you trust, and mix64 for such integers."""
    seed: int
    """The public seed, 0 by default."""
    secret: bytes | None
    """16 random bytes, which are never saved. SipHash only."""
    ignore_case: bool
    """Treats A to Z as a to z."""
    unicode: Unicode | None
    """Makes one key of all spellings: composed or not, and with "caseless" of any case too."""
    prefix: int
    """The bytes to keep of each key, or 0 for all."""
    key_length: int
    """The length in bytes that every key must have, or 0 for any."""
    key_type: KeyType
    """How text spells a key. Under "domain" and "ip", one entry can cover many keys."""
    verbatim: bool
    """Takes keys as the bytes that they are, so that 7 and "7" are two keys."""


def to_fields(options: HasherOptions) -> Fields:
    if unknown := sorted(options.keys() - HasherOptions.__optional_keys__):
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
    unicode = options.get("unicode")
    return (
        choice("hash", options.get("hash", "siphash13"), HASH),
        whole("seed", options.get("seed", 0)),
        whole("ignore_case", options.get("ignore_case", False), 0, 1),
        whole("prefix", options.get("prefix", 0), 0, 65_535),
        whole("key_length", options.get("key_length", 0), 0, 65_535),
        choice("key_type", options.get("key_type", "text"), KEY_TYPE),
        0 if unicode is None else choice("unicode", unicode, UNICODE),
        whole("verbatim", options.get("verbatim", False), 0, 1),
        options.get("secret"),
    )


def from_fields(fields: tuple[Any, ...]) -> Hasher:
    unicode: Any = name_of(fields[-2], UNICODE) if fields[-2] else None
    return Hasher(*(*fields[:-2], unicode, fields[-1]))


def is_for_text(hasher: Hasher) -> bool:
    """Whether the filter refuses integers, since their text would be another key."""
    return not hasher.verbatim and bool(hasher.ignore_case or hasher.prefix or hasher.unicode)


def check_takes_text(hasher: Hasher) -> None:
    if hasher.key_type != "text" and hasher.verbatim:
        keys = "integers" if hasher.key_type == "int" else "bytes"
        raise TypeError(
            f"this filter is verbatim and its keys are {keys}, so a str would not match"
        )
