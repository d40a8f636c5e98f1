"""Routes a collection of keys to the batch calls. NumPy and pyarrow load only for their arrays."""

import sys
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from types import ModuleType
from typing import Any, Self, get_args, overload

from . import _geometry, _hasher
from ._keys import Array, Buffers, Key, Keys, Nulls, Padded, is_null
from ._native import CONTAINS, HASH, INSERT, INSERT_REPORTING, Base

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

        answers, valid = self._run_array(operation, keys, nulls)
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

    def _run_array(self, operation: int, keys: Keys, nulls: Nulls) -> tuple[bytearray, Any]:
        """The answers for the rows with no null and, unless nulls raise, a mask of those rows."""
        if (columns := _columns(keys)) is not None:
            digests, valid = self._hash_rows(columns, nulls)
            return self._run_digests(operation, digests), valid
        present, valid = (keys, None) if nulls == "raise" else _reader(keys).without_nulls(keys)
        return self._run_column(operation, present), valid

    def _hash_rows(self, columns: list[Any], nulls: Nulls) -> tuple[Any, Any]:
        if not columns:
            raise TypeError("a table with no columns has no keys")
        whole, valid = self._hash_parts(columns[0], nulls)
        for column in columns[1:]:
            digests, has_part = self._hash_parts(column, nulls)
            self._join(whole, digests)
            valid = None if valid is None else valid & has_part
        return (whole if valid is None else whole[valid]), valid

    def _hash_parts(self, column: Any, nulls: Nulls) -> tuple[Any, Any]:
        """A digest for every row, and the mask of those that are not null."""
        valid = None
        if nulls != "raise":
            column, valid = _reader(column).without_nulls(column)
        if _hasher.is_for_text(self.hasher):
            column = _reader(column).integers_as_text(column)
        digests = self._run_column(HASH, column)
        if valid is None:
            return digests, None
        from ._numpy import spread_digests

        return spread_digests(digests, valid), valid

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


def _columns(keys: Any) -> list[Any] | None:
    """The columns of a table, whose rows are keys of several parts. None for one column."""
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if pandas is not None and isinstance(keys, pandas.DataFrame):
        return [column for _, column in keys.items()]  # and not its index, as Arrow would give
    if polars is not None and isinstance(keys, polars.DataFrame):
        return list(keys.get_columns())
    columns: list[Any] | None = _reader(keys).columns(keys)
    return columns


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
    return pyarrow is not None and isinstance(
        keys, pyarrow.Array | pyarrow.ChunkedArray | pyarrow.Table | pyarrow.RecordBatch
    )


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
