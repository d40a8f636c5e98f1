"""Sizing, which allocates no filter."""

from dataclasses import dataclass

from . import _native
from ._arguments import choice, name_of, real, whole
from ._errors import BloomwireError
from ._names import ABILITY, KIND, Ability, Kind

KINDS = tuple(KIND)
"""Every kind. Ask `supports` what each can do."""

Fields = tuple[int, int, int, int, int, float]


def supports(kind: Kind, ability: Ability) -> bool:
    """Whether a kind has an ability. "share" is that of being a `Concurrent`."""
    codes = choice("kind", kind, KIND), choice("ability", ability, ABILITY)
    return _native.supports(*codes)


@dataclass(frozen=True)
class Geometry:
    """A filter's kind and size."""

    kind: Kind
    cells: int
    """The bits or counters, m: of one generation, or of the first layer, where there are such."""
    hashes: int
    """The cells that a key sets, k."""
    generations: int = 0
    """The generations of a window or a timed filter, or 0."""
    capacity: int = 0
    """The planned keys, n, or 0 if not stated. For an elastic filter, the most that it takes."""
    rate: float = 0.0
    """The planned false-positive rate, p, or 0 if not stated."""

    def __post_init__(self) -> None:
        self.rate_at(0)  # refuses a geometry that no filter can have

    @property
    def bytes(self) -> int:
        """The payload of an empty filter: the memory that it needs."""
        return _native.geometry_bytes(to_fields(self))

    def bytes_at(self, keys: float) -> int:
        """The expected payload at `keys` keys. Only elastic and scalable filters grow."""
        return _native.bytes_at(to_fields(self), whole("keys", keys))

    def rate_at(self, keys: float) -> float:
        """The expected false-positive rate once `keys` different keys are in."""
        return _native.rate_at(to_fields(self), whole("keys", keys))


def to_fields(geometry: Geometry) -> Fields:
    if not isinstance(geometry, Geometry):
        raise TypeError(f"expected a Geometry, not {type(geometry)}")
    return (
        choice("kind", geometry.kind, KIND),
        whole("cells", geometry.cells, 1),
        whole("hashes", geometry.hashes, 1, 64),
        whole("generations", geometry.generations, 0, 255),
        whole("capacity", geometry.capacity),
        real("rate", geometry.rate),
    )


def from_fields(fields: Fields) -> Geometry:
    return Geometry(name_of(fields[0], KIND), *fields[1:])


def plan(
    keys: float | None = None,
    rate: float | None = None,
    *,
    kind: Kind | None = None,
    bytes: float | None = None,
    bits_per_key: float | None = None,
    hashes: int | None = None,
    generations: int | None = None,
    max_keys: float | None = None,
    removable: bool = False,
    bare: bool = False,
) -> Geometry:
    """Plans a filter from two of `keys`, `rate` and size (`bytes` or `bits_per_key`).

    The default kind is blocked or classic, by the rate and the size. For a window,
    `keys` is its length in adds. No keys count as one. With `bare`, the filter is classic, and its
    bare payload may have any number of bytes.

    A rate alone plans an elastic filter, which grows up to `max_keys` keys, 2**32 by default. With
    `removable`, it counts the copies of each key.
    """
    # In C, 0 means "not given".
    if rate == 0:
        raise BloomwireError("INVALID_RATE", "the rate p must be above 0 and below 1")
    if bits_per_key == 0:
        raise BloomwireError("INVALID_GEOMETRY", "bits_per_key must be above 0")
    return from_fields(
        _native.solve(
            0 if kind is None else choice("kind", kind, KIND),
            0 if keys is None else max(1, whole("keys", keys)),
            0 if rate is None else real("rate", rate),
            0 if bytes is None else whole("bytes", bytes, 1),
            0 if bits_per_key is None else real("bits_per_key", bits_per_key),
            0 if hashes is None else whole("hashes", hashes, 1, 64),
            0 if generations is None else whole("generations", generations, 2, 255),
            0 if max_keys is None else whole("max_keys", max_keys, 1),
            whole("removable", removable, 0, 1),
            bare,
        )
    )


@dataclass(frozen=True)
class Textbook:
    """The size that textbooks give for a classic filter."""

    bits: int
    hashes: int
    bits_per_key: float
    mib: float


def textbook(keys: float, rate: float) -> Textbook:
    """The textbook size, for comparison: a filter of this size can miss its rate."""
    return Textbook(*_native.textbook(whole("keys", keys), real("rate", rate)))
