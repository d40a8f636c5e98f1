"""The filter that threads fill side by side."""

from typing import Self, Unpack

from . import _geometry, _hasher
from ._batches import Batches
from ._filter import Filter
from ._geometry import Geometry, plan
from ._hasher import HasherOptions
from ._names import Kind


class Concurrent(Batches):
    """A classic or blocked filter whose long `update` calls run side by side, and beside queries.

    In a `Filter` they take turns.
    """

    __module__ = "bloomwire"
    __slots__ = ("__weakref__",)

    def __init__(
        self, keys: float, rate: float, *, kind: Kind | None = None, **hasher: Unpack[HasherOptions]
    ) -> None:
        """An empty filter for `keys` keys at false-positive rate `rate`."""
        self._create(plan(keys, rate, kind=kind), hasher)

    def _create(self, geometry: Geometry, hasher: HasherOptions) -> Self:
        self._open_shared(_geometry.to_fields(geometry), _hasher.to_fields(hasher))
        return self

    @classmethod
    def create(cls, geometry: Geometry, **hasher: Unpack[HasherOptions]) -> Self:
        """An empty filter of a geometry, such as `plan` gives."""
        return cls.__new__(cls)._create(geometry, hasher)

    def __ior__(self, other: Filter) -> Self:
        self._union(other)
        return self

    def snapshot(self) -> Filter:
        """A plain copy, to save or estimate from. It has every key whose add has returned."""
        filter = Filter.__new__(Filter)
        filter._open_copy(self, False)
        return filter
