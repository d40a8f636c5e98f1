"""The steps of building a static filter on many machines, over Arrow arrays of digests."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import pyarrow as pa

from . import _native
from ._filter import Filter


def digests(filter: Filter, keys: pa.Array) -> pa.Array:
    """Each key's digest, as an int64."""
    hashed, _ = filter._run_array(_native.HASH, keys, "raise")
    return _array(pa.int64(), hashed)


class Round(NamedTuple):
    """As `bloomwire_round` in bloomwire.h."""

    number: int
    rate: float
    keys: int
    excluded: int
    passed: int = 0

    def assign(self, digests: pa.Array) -> pa.Array:
        """The index of each digest's piece."""
        return _array(pa.int32(), _native.round_assign(self, _buffer(digests)))

    def solve(self, index: int, members: pa.ChunkedArray, passed: pa.ChunkedArray) -> bytes:
        return bytes(_native.round_solve(self, index, _buffer(members), _buffer(passed)))

    def join(self, base: Filter, pieces: Mapping[int, bytes]) -> Filter:
        """A piece that no digest was assigned to may be missing."""
        ordered = tuple(
            pieces.get(index) or bytes(_native.round_solve(self, index, b"", b""))
            for index in range(_native.round_pieces(self))
        )
        filter = Filter.__new__(Filter)
        _native.round_join(filter, self, base, ordered)
        return filter


def _array(type: pa.DataType, values: bytearray) -> pa.Array:
    return pa.Array.from_buffers(type, len(values) // type.byte_width, [None, pa.py_buffer(values)])


def _buffer(digests: pa.Array | pa.ChunkedArray) -> Any:
    """A copy, which is aligned however the array came."""
    return digests.to_numpy().copy()
