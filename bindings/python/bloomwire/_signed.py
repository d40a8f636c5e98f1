"""Files that carry a serial and a signature."""

import os
from typing import NamedTuple

from . import _native, _streams
from ._arguments import encoded
from ._filter import Filter, Path


class Signed(NamedTuple):
    """A filter whose file passed a public key, and that file's serial."""

    filter: Filter
    serial: int


def load_signed(
    path: Path | _streams.Reader, public_key: str | bytes, secret: bytes | None = None
) -> Signed:
    """Reads a file that must have been signed with the key whose public half is this PEM text."""
    if isinstance(path, str | bytes | os.PathLike):
        with open(path, "rb") as stream:
            return load_signed(stream, public_key, secret)
    file = _streams.read(path)
    serial = verify_signature(file, public_key)
    return Signed(Filter.from_bytes(file, secret), serial)


def verify_signature(file: bytes | bytearray | memoryview, public_key: str | bytes) -> int:
    """Makes the check of `load_signed` on a file in memory, and gives its serial."""
    return _native.serial(file, encoded("public_key", public_key))


def peek_serial(file: bytes | bytearray | memoryview) -> int:
    """A file's serial, or 0 if it has none. This checks no signature."""
    return _native.serial(file)
