"""The filter."""

import os
import sys
from collections.abc import Iterable
from typing import Any, Self, Unpack, overload

from . import _batches, _geometry, _hasher
from ._arguments import encoded, whole
from ._batches import Array, Key, Keys, Operation
from ._geometry import Geometry, Kind, plan
from ._hasher import Hasher, HasherOptions
from ._native import Handle

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]


class Filter(Handle):
    """A Bloom filter of any kind. Threads may share one.

    `key in filter` is False if the key is certainly absent, and True if it may be present.
    """

    __module__ = "bloomwire"
    __slots__ = ("__weakref__",)

    def __init__(
        self, keys: float, rate: float, *, kind: Kind | None = None, **hasher: Unpack[HasherOptions]
    ) -> None:
        """An empty filter for `keys` keys at false-positive rate `rate`."""
        self._create(plan(keys, rate, kind=kind), hasher)

    def _create(self, geometry: Geometry, hasher: HasherOptions, *payload: Any) -> Self:
        fields = _geometry.to_fields(geometry), _hasher.to_fields(hasher)
        self._open_empty(*fields, hasher.get("secret"), *payload)
        return self

    @classmethod
    def create(cls, geometry: Geometry, **hasher: Unpack[HasherOptions]) -> Self:
        """An empty filter of a geometry, such as `plan` gives."""
        return cls.__new__(cls)._create(geometry, hasher)

    @classmethod
    def from_payload(
        cls,
        payload: bytes | bytearray | memoryview,
        geometry: Geometry,
        **hasher: Unpack[HasherOptions],
    ) -> Self:
        """Copies a bare payload. With other parameters than it was built with, keys test absent."""
        return cls.__new__(cls)._create(geometry, hasher, payload)

    @classmethod
    def from_bytes(cls, file: bytes | bytearray | memoryview, secret: bytes | None = None) -> Self:
        """Checks a file and copies it."""
        filter = cls.__new__(cls)
        filter._open_bytes(file, secret)
        return filter

    def update(self, keys: Keys, /) -> None:
        """Adds each key in turn."""
        _batches.run(self, Operation.INSERT, keys)

    @overload
    def update_reporting(self, keys: Array, /) -> Any: ...
    @overload
    def update_reporting(self, keys: Iterable[Key], /) -> list[bool]: ...
    def update_reporting(self, keys: Keys, /) -> Any:
        """Adds each key in turn, and tells of each whether it tested absent before."""
        return _batches.run(self, Operation.INSERT_REPORTING, keys)

    @overload
    def contains_batch(self, keys: Array, /) -> Any: ...
    @overload
    def contains_batch(self, keys: Iterable[Key], /) -> list[bool]: ...
    def contains_batch(self, keys: Keys, /) -> Any:
        """`in` for each key: an Arrow array for pyarrow, NumPy's for other arrays, else a list."""
        return _batches.run(self, Operation.CONTAINS, keys)

    def contains_prefix(self, prefix: str | bytes, /) -> bool:
        """Whether some key may start with this. Only a filter with a `prefix` rule can say no."""
        if isinstance(prefix, str):
            _hasher.check_takes_text(self.hasher)
        return self._contains_prefix(encoded("a prefix", prefix))

    def __ior__(self, other: "Filter") -> Self:
        self._union(other)
        return self

    def __iand__(self, other: "Filter") -> Self:
        self._intersect(other)
        return self

    def __or__(self, other: "Filter") -> Self:
        return self.copy().__ior__(other) if isinstance(other, Filter) else NotImplemented

    def __and__(self, other: "Filter") -> Self:
        return self.copy().__iand__(other) if isinstance(other, Filter) else NotImplemented

    def fold_to(self, bytes: float, /) -> None:
        """Shrinks the filter to at most this much payload, whatever that does to its rate."""
        self._fold_to(whole("bytes", bytes))

    def _copy(self, classic: bool) -> Self:
        filter = type(self).__new__(type(self))
        filter._open_copy(self, classic)
        return filter

    def copy(self) -> Self:
        """A writable copy in memory."""
        return self._copy(classic=False)

    def to_classic(self) -> Self:
        """The classic filter that gives this counting filter's answers in a quarter the bytes."""
        return self._copy(classic=True)

    @property
    def geometry(self) -> Geometry:
        return _geometry.from_fields(self._describe()["geometry"])

    @property
    def hasher(self) -> Hasher:
        description = self._describe()
        return _hasher.from_fields(description["options"], bool(description["has_secret"]))

    @property
    def layers(self) -> int:
        """A scalable filter's layers. Other kinds have one."""
        return self._describe()["layers"]

    @property
    def file_len(self) -> int:
        """The length of what `to_bytes` gives."""
        return self._describe()["file_len"]

    @property
    def metadata(self) -> bytes:
        """Up to 65,535 bytes of your own, such as a list's version, saved with the filter."""
        return self._describe()["metadata"]

    @metadata.setter
    def metadata(self, metadata: str | bytes) -> None:
        self._set_metadata(encoded("metadata", metadata))

    def payload(self) -> bytes:
        """A copy of the bare payload, with no header or CRC."""
        return self._payload(0, sys.maxsize)

    def save(self, path: Path) -> None:
        """Writes the file beside `path` and renames it, so a crash leaves the old or the new."""
        self._save(os.fsencode(path))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        if self.hasher.has_secret:
            raise TypeError(
                "a secret is never stored: pickle to_bytes(), and keep the secret apart"
            )
        return type(self).from_bytes, (self.to_bytes(),), getattr(self, "__dict__", None)

    def __repr__(self) -> str:
        try:
            geometry, size = self.geometry, self.file_len
        except ValueError:
            return "<bloomwire.Filter, closed>"
        planned = f"{geometry.capacity:,} keys at {geometry.rate:g}"
        return f"<bloomwire.Filter, {geometry.kind}, {size:,} bytes, for {planned}>"


def load(
    path: Path, secret: bytes | None = None, *, mmap: bool = False, verify: bool = True
) -> Filter:
    """Reads a filter file into memory and checks it.

    With `mmap`, the filter is read-only and stays in the file, which may be replaced by a rename
    but not written to. `verify=False` then skips the payload's CRC and opens in constant time;
    damage there can make a stored key test absent.
    """
    if not (mmap or verify):
        raise ValueError("verify=False needs mmap=True")
    filter = Filter.__new__(Filter)
    filter._open_path(os.fsencode(path), secret, mmap, verify)
    return filter
