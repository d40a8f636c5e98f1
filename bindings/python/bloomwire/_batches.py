"""Routes a collection of keys to the batch calls. NumPy and pyarrow load only for their arrays."""

import sys
from collections.abc import Iterable
from importlib.util import find_spec
from typing import Any, Self, overload

from ._hasher import Hasher, from_fields
from ._keys import Array, Buffers, Key, Keys, Padded
from ._native import CONTAINS, INSERT, INSERT_REPORTING, Base


class Batches(Base):
    """What everything that takes keys shares."""

    __slots__ = ()

    @property
    def hasher(self) -> Hasher:
        return from_fields(self._rules())

    def update(self, keys: Keys, /) -> None:
        """Adds each key in turn."""
        self._run(INSERT, keys)

    @overload
    def contains_batch(self, keys: Array, /) -> Any: ...
    @overload
    def contains_batch(self, keys: Iterable[Key], /) -> list[bool]: ...
    def contains_batch(self, keys: Keys, /) -> Any:
        """`in` for each key: an Arrow array for pyarrow, NumPy's for other arrays, else a list."""
        return self._run(CONTAINS, keys)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _run(self, operation: int, keys: Keys) -> Any:
        """Gives any answers: in Arrow for Arrow, in NumPy for other arrays, else in a list."""
        if isinstance(keys, str | bytes | bytearray | memoryview):
            raise TypeError("expected a collection of keys, not one key: put it in a list")
        if not (hasattr(keys, "__array__") or _exports_arrow(keys)):
            return memoryview(self._run_iterable(operation, keys)).cast("?").tolist()

        if _is_best_as_arrow(keys):
            from ._arrow import parts
        else:
            from ._numpy import parts

        answers = self._run_iterable(operation, ())  # raises even if there are no keys
        for part in parts(keys, self.hasher):
            if isinstance(part, Buffers):
                answers += self._run_buffers(operation, *part)
            elif isinstance(part, Padded):
                answers += self._run_padded(operation, *part)
            else:
                answers += self._run_iterable(operation, part)

        if _is_pyarrow(keys):
            from ._arrow import booleans
        else:
            from ._numpy import booleans
        return booleans(answers) if operation in (CONTAINS, INSERT_REPORTING) else None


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
