"""NumPy's arrays as batches."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._hasher import Hasher, check_takes_text
from ._keys import STEP, Buffers, Padded, Part, is_null

CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))


def parts(keys: Any, hasher: Hasher) -> Iterator[Part]:
    if hasattr(keys, "mask") and np.ma.is_masked(keys):
        raise ValueError('a masked value is not a key: fill them, or give nulls="skip"')
    array = np.asarray(keys)
    if array.ndim != 1:
        raise ValueError(f"an array of keys must have one dimension, not {array.ndim}")
    pieces = [array[start : start + STEP] for start in range(0, len(array), STEP)]
    if array.dtype.kind == "S" and array.itemsize != hasher.key_length:
        _check_padding(pieces)
    for piece in pieces:
        yield _part(piece, hasher)


def _check_padding(pieces: list[NDArray[Any]]) -> None:
    """The zeros that end an "S" value are padding in text, but in binary keys they may be data."""
    if not any((np.char.str_len(piece) < piece.itemsize).any() for piece in pieces):
        return
    if not all(map(_is_text, pieces)):
        raise ValueError(
            "NumPy drops the zeros that end these binary keys: pass"
            f' array.view("V{pieces[0].itemsize}") if all have that length, or else array.tolist()'
        )


def _is_text(array: NDArray[Any]) -> bool:
    raw = array.tobytes()
    try:
        raw.decode()
    except UnicodeDecodeError:
        return False
    return len(raw.translate(None, CONTROLS)) == int(np.char.str_len(array).sum())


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
    advice = ': for ids that pandas made floats of, pass column.astype("Int64")' * (kind == "f")
    raise TypeError(f"keys must be integers, text or bytes, not {array.dtype}{advice}")


def columns(keys: Any) -> list[Any] | None:
    """The fields of a structured array. Else None."""
    names = getattr(getattr(keys, "dtype", None), "names", None)
    return None if names is None else [keys[name] for name in names]


def integers_as_text(keys: Any) -> Any:
    array = np.asanyarray(keys)
    if array.dtype.kind == "O":  # as parts of tuples, integers are text
        return np.fromiter(zip(array), object, len(array))
    return array.astype(str) if array.dtype.kind in "iu" else keys


def spread_digests(digests: bytearray, valid: NDArray[np.bool_]) -> Any:
    """A digest for every place, from those for the valid ones."""
    every = np.zeros(len(valid), np.uint64)
    every[valid] = np.frombuffer(digests, np.uint64)
    return every


def without_nulls(keys: Any) -> tuple[Any, Any]:
    """The keys that are not null, and a mask of their places."""
    if hasattr(keys, "isna"):  # pandas
        valid = ~np.asarray(keys.isna())
        return keys[valid], valid
    if hasattr(keys, "is_not_null"):  # Polars
        return keys.drop_nulls(), np.asarray(keys.is_not_null())
    array, valid = np.asarray(keys), ~np.ma.getmaskarray(keys)
    if array.ndim != 1:
        return array, valid
    if array.dtype.kind in "OT":
        valid &= np.fromiter((not is_null(key) for key in array), np.bool_, len(array))
    return array[valid], valid


def spread(answers: bytearray, valid: NDArray[np.bool_], for_null: bool) -> bytearray:
    """An answer for every place, from those for the valid ones."""
    every = np.full(len(valid), for_null)
    every[valid] = booleans(answers)
    return bytearray(every.data)


def booleans(answers: bytearray) -> Any:
    return np.frombuffer(answers, np.bool_)
