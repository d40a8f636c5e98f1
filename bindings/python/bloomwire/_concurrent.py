"""The filters that threads and processes fill side by side."""

import os
from typing import Any, Self, Unpack

from . import _geometry, _hasher, _streams
from ._batches import Batches
from ._filter import Filter, Path
from ._geometry import Geometry, plan
from ._hasher import HasherOptions
from ._names import Kind


class _Atomic(Batches):
    """A classic or blocked filter whose adds take no lock."""

    __slots__ = ("__weakref__",)

    def __ior__(self, other: Filter) -> Self:
        self._union(other)
        return self

    def snapshot(self) -> Filter:
        """A plain copy, which has every key whose add has returned."""
        filter = Filter.__new__(Filter)
        filter._open_copy(self, False)
        return filter

    def save(self, path: Path | _streams.Writer) -> None:
        """Saves a snapshot."""
        self.snapshot().save(path)

    def estimated_keys(self) -> float:
        """The number of different keys, estimated from a snapshot."""
        return self.snapshot().estimated_keys()

    def estimated_rate(self) -> float:
        """The false-positive rate now, estimated from a snapshot."""
        return self.snapshot().estimated_rate()

    def is_overfull(self) -> bool:
        """Whether a snapshot clearly holds more keys than the filter was planned for."""
        return self.snapshot().is_overfull()


class Concurrent(_Atomic):
    """A classic or blocked filter whose long `update` calls run side by side, and beside queries.

    In a `Filter` they take turns. A child that is forked later shares the filter with its parent.
    """

    __module__ = "bloomwire"
    __slots__ = ()

    def __init__(
        self, keys: float, rate: float, *, kind: Kind | None = None, **hasher: Unpack[HasherOptions]
    ) -> None:
        """An empty filter for `keys` keys at false-positive rate `rate`."""
        self._create(plan(keys, rate, kind=kind), hasher)

    def _create(self, geometry: Geometry, hasher: HasherOptions) -> Self:
        self._open_concurrent(_geometry.to_fields(geometry), _hasher.to_fields(hasher))
        return self

    @classmethod
    def create(cls, geometry: Geometry, **hasher: Unpack[HasherOptions]) -> Self:
        """An empty filter of a geometry, such as `plan` gives."""
        return cls.__new__(cls)._create(geometry, hasher)


class Shared(_Atomic):
    """A filter in a file that processes on one machine use at once. `shared` opens one."""

    __module__ = "bloomwire"
    __slots__ = ("_path",)
    _path: bytes

    def checkpoint(self) -> None:
        """Puts every key on the disk. Until the next add, the file then survives a power cut."""
        self._checkpoint(self._path)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process opens the same file."""
        if self.hasher.has_secret:
            raise TypeError("a secret is never stored: call shared() in the other process")
        return shared, (self._path,)


def shared(
    path: Path,
    keys: float | Geometry | None = None,
    rate: float | None = None,
    *,
    kind: Kind | None = None,
    **hasher: Unpack[HasherOptions],
) -> Shared:
    """Opens a filter that processes share, and first makes its file if there is none.

    The filter is for `keys` keys at false-positive rate `rate`, or has a geometry that `plan` gave.
    A file with other parameters is an error. `shared(path)` opens a file that exists, whatever its
    parameters. Closing the filter makes a checkpoint.
    """
    fields = _hasher.to_fields(hasher)
    if isinstance(keys, Geometry) and rate is None and kind is None:
        geometry = _geometry.to_fields(keys)
    elif isinstance(keys, Geometry) or (keys is None) != (rate is None):
        raise TypeError("give a shared filter keys and a rate, or else a geometry")
    elif keys is not None:
        geometry = _geometry.to_fields(plan(keys, rate, kind=kind))
    elif kind is not None or hasher.keys() - {"secret"}:
        raise TypeError("without keys and a rate, the file decides every option but the secret")
    else:
        geometry = None
    filter = Shared.__new__(Shared)
    filter._open_shared(os.fsencode(path), geometry, fields)
    filter._path = os.path.realpath(os.fsencode(path))
    return filter
