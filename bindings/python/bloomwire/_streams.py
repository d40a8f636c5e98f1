"""A filter's file in a file object."""

import errno
import io
from typing import Protocol

from . import _native

_HEADER_BYTES = 64
_PIECE_BYTES = 1 << 24


class Reader(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Writer(Protocol):
    def write(self, data: bytes, /) -> int | None: ...


def read(stream: Reader) -> bytearray:
    """One file, and no byte past its end. It is short if the stream ends first."""
    file = bytearray()

    def fill(length: int) -> None:
        # Memory is taken as bytes arrive, whatever length the header claims.
        while len(file) < length and (piece := stream.read(min(length - len(file), _PIECE_BYTES))):
            file.extend(piece)

    if not hasattr(stream, "read"):
        raise TypeError(f"expected a path or a binary file object, not {type(stream)}")
    if isinstance(stream.read(0), str):
        raise TypeError('a filter is not text: open the file with mode "rb"')
    fill(_HEADER_BYTES)
    fill(_native.file_len(bytes(file)))
    return file


def write(stream: Writer, file: bytes) -> None:
    if not hasattr(stream, "write"):
        raise TypeError(f"expected a path or a binary file object, not {type(stream)}")
    done = 0
    while done < len(file):
        piece = file[done : done + _PIECE_BYTES]
        # A file with no buffer may take only a part, and some wrappers give no count.
        count = stream.write(piece)
        if count == 0 or (count is None and isinstance(stream, io.RawIOBase)):
            raise BlockingIOError(errno.EAGAIN, "the file takes no more bytes", done)
        done += len(piece) if count is None else count
