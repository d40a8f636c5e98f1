"""NumPy's arrays as batches."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._hasher import Hasher, check_takes_text
from ._keys import STEP, Buffers, Padded, Part


def parts(keys: Any, hasher: Hasher) -> Iterator[Part]:
    if hasattr(keys, "mask") and np.ma.is_masked(keys):
        raise ValueError("a masked value is not a key: pass array.compressed()")
    array = np.asarray(keys)
    if array.ndim != 1:
        raise ValueError(f"an array of keys must have one dimension, not {array.ndim}")
    for start in range(0, len(array), STEP):
        yield _part(array[start : start + STEP], hasher)


def _part(array: NDArray[Any], hasher: Hasher) -> Part:
    kind, width = array.dtype.kind, array.dtype.itemsize
    if kind in "iu":
        return Buffers(np.require(array, np.int64 if kind == "i" else np.uint64, ["C", "A"]))
    # NumPy drops the zeros that end an "S" value, but in a key of fixed length they are its own.
    if width and (array.dtype == f"V{width}" or (kind == "S" and width == hasher.key_length)):
        return Buffers(np.ascontiguousarray(array), width)
    if kind == "U":
        check_takes_text(hasher)
    if width and kind in "SU":
        return Padded(
            np.ascontiguousarray(array, array.dtype.newbyteorder("=")), width, kind == "U"
        )
    if kind in "SUOT":
        return array.tolist()  # type: ignore[no-any-return]
    raise TypeError(f"keys must be integers, text or bytes, not {array.dtype}")


def booleans(answers: bytearray) -> Any:
    return np.frombuffer(answers, np.bool_)
