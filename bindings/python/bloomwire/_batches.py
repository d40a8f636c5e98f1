"""Routes a collection of keys to the batch calls. NumPy and pyarrow load only for their arrays."""

import sys
from collections.abc import Iterable
from enum import IntEnum
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, SupportsIndex

if TYPE_CHECKING:
    from ._filter import Filter

Key = str | bytes | bytearray | memoryview | SupportsIndex
"""Text is its UTF-8, and an integer its 8 little-endian bytes."""


class Array(Protocol):
    def __array__(self) -> Any: ...


Keys = Iterable[Key] | Array
"""Any iterable of keys, or a NumPy, Arrow or pandas column."""

# Arrays are taken this many keys at a time, which bounds the copies and lets Ctrl-C through.
STEP = 1 << 18


class Operation(IntEnum):
    """As in native/batch.c."""

    CONTAINS = 0
    INSERT = 1
    INSERT_REPORTING = 2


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


def run(filter: "Filter", operation: Operation, keys: Keys) -> Any:
    """Gives the answers, if any: in Arrow for Arrow, in NumPy for other arrays, else in a list."""
    if isinstance(keys, str | bytes | bytearray | memoryview):
        raise TypeError("expected a collection of keys, not one key: put it in a list")
    if not (hasattr(keys, "__array__") or _exports_arrow(keys)):
        return memoryview(filter._run_iterable(operation, keys)).cast("?").tolist()

    if _is_best_as_arrow(keys):
        from ._arrow import parts
    else:
        from ._numpy import parts

    answers = filter._run_iterable(operation, ())  # raises even if there are no keys
    for part in parts(keys, filter.hasher):
        if isinstance(part, Buffers):
            answers += filter._run_buffers(operation, *part)
        elif isinstance(part, Padded):
            answers += filter._run_padded(operation, *part)
        else:
            answers += filter._run_iterable(operation, part)

    if _is_pyarrow(keys):
        from ._arrow import booleans
    else:
        from ._numpy import booleans
    return None if operation == Operation.INSERT else booleans(answers)


def _exports_arrow(keys: object) -> bool:
    return hasattr(keys, "__arrow_c_array__") or hasattr(keys, "__arrow_c_stream__")


def _is_pyarrow(keys: object) -> bool:
    pyarrow = sys.modules.get("pyarrow")
    return pyarrow is not None and isinstance(keys, pyarrow.Array | pyarrow.ChunkedArray)


def _is_best_as_arrow(keys: object) -> bool:
    numpy = sys.modules.get("numpy")
    if numpy is not None and isinstance(getattr(keys, "dtype", None), numpy.dtype):
        return False
    if not hasattr(keys, "__array__"):
        return True
    return _exports_arrow(keys) and find_spec("pyarrow") is not None
