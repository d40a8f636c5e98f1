"""Routes a collection of keys to the batch calls. NumPy and pyarrow load only for their arrays."""

import sys
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from types import ModuleType
from typing import Any, Self, get_args, overload

from . import _geometry, _hasher
from ._keys import Array, Buffers, Key, Keys, Nulls, Padded, is_null
from ._native import CONTAINS, INSERT, INSERT_REPORTING, Base

ANSWERING = (CONTAINS, INSERT_REPORTING)


class Batches(Base):
    """What everything that takes keys shares."""

    __slots__ = ()

    @property
    def hasher(self) -> _hasher.Hasher:
        return _hasher.from_fields(self._rules())

    @property
    def geometry(self) -> _geometry.Geometry:
        return _geometry.from_fields(self._geometry())

    def update(self, keys: Keys, /, *, nulls: Nulls = "raise") -> None:
        """Adds each key in turn."""
        self._run(INSERT, keys, nulls)

    @overload
    def update_reporting(self, keys: Array, /, *, nulls: Nulls = ...) -> Any: ...
    @overload
    def update_reporting(
        self, keys: Iterable[Key | None], /, *, nulls: Nulls = ...
    ) -> list[bool]: ...
    def update_reporting(self, keys: Keys, /, *, nulls: Nulls = "raise") -> Any:
        """Adds each key in turn, and tells of each whether it tested absent before.

        It raises "OVERFULL" before the rate doubles, since new keys would be called repeats.
        """
        return self._run(INSERT_REPORTING, keys, nulls)

    @overload
    def contains_batch(self, keys: Array, /, *, nulls: Nulls = ...) -> Any: ...
    @overload
    def contains_batch(
        self, keys: Iterable[Key | None], /, *, nulls: Nulls = ...
    ) -> list[bool]: ...
    def contains_batch(self, keys: Keys, /, *, nulls: Nulls = "raise") -> Any:
        """`in` for each key: an Arrow array for pyarrow, NumPy's for other arrays, else a list."""
        return self._run(CONTAINS, keys, nulls)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _run(self, operation: int, keys: Keys, nulls: Nulls) -> Any:
        """Gives any answers: in Arrow for Arrow, in NumPy for other arrays, else in a list."""
        if isinstance(keys, str | bytes | bytearray | memoryview):
            raise TypeError("expected a collection of keys, not one key: put it in a list")
        if nulls not in get_args(Nulls):
            raise ValueError(f"nulls must be one of {', '.join(get_args(Nulls))}, not {nulls!r}")
        if not (hasattr(keys, "__array__") or _exports_arrow(keys)):
            return self._run_objects(operation, keys, nulls)

        if nulls == "raise":
            answers = self._run_column(operation, keys)
        else:
            present, valid = _reader(keys).without_nulls(keys)
            answers = self._run_column(operation, present)
        if operation not in ANSWERING:
            return None
        if nulls != "raise":
            from ._numpy import spread

            answers = spread(answers, valid, nulls == "keep")
        if _is_pyarrow(keys):
            from ._arrow import booleans
        else:
            from ._numpy import booleans
        return booleans(answers)

    def _run_objects(self, operation: int, keys: Any, nulls: Nulls) -> list[Any]:
        valid = bytearray()

        def present() -> Iterator[Key]:
            for key in keys:
                is_key = not is_null(key)
                if operation in ANSWERING:
                    valid.append(is_key)
                if is_key:
                    yield key

        raw = self._run_iterable(operation, keys if nulls == "raise" else present())
        answers = memoryview(raw).cast("?").tolist()
        if nulls == "raise":
            return answers
        given = iter(answers)
        return [next(given) if is_key else nulls == "keep" for is_key in valid]

    def _run_column(self, operation: int, keys: Keys) -> bytearray:
        answers = self._run_iterable(operation, ())  # raises even if there are no keys
        for part in _reader(keys).parts(keys, self.hasher):
            if isinstance(part, Buffers):
                answers += self._run_buffers(operation, *part)
            elif isinstance(part, Padded):
                answers += self._run_padded(operation, *part)
            else:
                answers += self._run_iterable(operation, part)
        return answers


def _reader(keys: object) -> ModuleType:
    if _is_best_as_arrow(keys):
        from . import _arrow

        return _arrow
    from . import _numpy

    return _numpy


def _exports_arrow(keys: object) -> bool:
    return hasattr(keys, "__arrow_c_array__") or hasattr(keys, "__arrow_c_stream__")


def _is_pyarrow(keys: object) -> bool:
    pyarrow = sys.modules.get("pyarrow")
    return pyarrow is not None and isinstance(keys, pyarrow.Array | pyarrow.ChunkedArray)


def _is_best_as_arrow(keys: object) -> bool:
    numpy = sys.modules.get("numpy")
    if numpy is not None and isinstance(getattr(keys, "dtype", None), numpy.dtype):
        return False
    # Polars hands Arrow the addresses of Python objects, as if they were keys of 8 bytes.
    polars = sys.modules.get("polars")
    if polars is not None and isinstance(keys, polars.Series) and keys.dtype == polars.Object:
        return False
    if not hasattr(keys, "__array__"):
        return True
    return _exports_arrow(keys) and find_spec("pyarrow") is not None
