"""What a key is, and the forms in which many reach the extension module."""

import math
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network
from typing import Any, Literal, NamedTuple, Protocol, SupportsIndex
from uuid import UUID

from ._native import Digest

Address = IPv4Address | IPv6Address | IPv4Network | IPv6Network
Value = str | bytes | bytearray | memoryview | SupportsIndex | UUID | Address | Digest

Key = Value | tuple[Value, ...]
"""An integer, a UUID or an address is the same key as its text. A tuple is a key in parts."""


class Array(Protocol):
    def __array__(self) -> Any: ...


Keys = Iterable[Key | None] | Array
"""Any iterable of keys, or a NumPy, Arrow, pandas or Polars column or table."""

Nulls = Literal["raise", "skip", "keep"]
"""A null is an error, or is passed over: its answer is False under "skip", True under "keep"."""


def is_null(key: object) -> bool:
    """Whether a value, or a part of it, is None or the NaN or NA that pandas has for one."""
    if isinstance(key, tuple):
        return any(map(is_null, key))
    return (
        key is None
        or (isinstance(key, float) and math.isnan(key))
        or type(key).__name__ == "NAType"
    )


# Arrays are taken this many keys at a time, which bounds the copies and lets Ctrl-C through.
STEP = 1 << 18


class Buffers(NamedTuple):
    """Keys in one buffer: 64-bit integers, keys of `width` bytes, or with offsets of that width."""

    data: Any
    width: int = 0
    offsets: Any = b""


class Padded(NamedTuple):
    """Rows of `width` bytes that end in zeros, and hold bytes or, for text, 32-bit code points."""

    rows: Any
    width: int
    text: bool


Part = Buffers | Padded | list[Key]
