"""What a key is, and the forms in which many reach the extension module."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol, SupportsIndex

from ._native import Digest

Key = str | bytes | bytearray | memoryview | SupportsIndex | Digest
"""Text is its UTF-8, and an integer its 8 little-endian bytes."""


class Array(Protocol):
    def __array__(self) -> Any: ...


Keys = Iterable[Key] | Array
"""Any iterable of keys, or a NumPy, Arrow or pandas column."""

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
