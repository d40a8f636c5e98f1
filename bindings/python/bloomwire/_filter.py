"""The filter."""

import os
import sys
from datetime import timedelta
from typing import Any, NamedTuple, NoReturn, Self, Unpack

from . import _geometry, _hasher, _streams
from ._arguments import choice, encoded, name_of, real, whole
from ._batches import Batches
from ._errors import BloomwireError
from ._geometry import Geometry, plan
from ._hasher import HasherOptions
from ._keys import Key, Keys, Nulls
from ._names import CLOCK, ClockUnit, Kind
from ._native import EXCLUDE, SEARCH, Handle

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]


class Clock(NamedTuple):
    """A timed filter's clock."""

    duration: int
    """How long a key is remembered, at the least, after its last add."""
    now: int
    """The latest time that the filter has advanced to."""
    unit: ClockUnit
    """What both count."""


class Amendment(NamedTuple):
    """What an amended static filter adds to its base."""

    bytes: int
    changes: int
    """The keys whose answer it corrects."""
    dropped: int
    """At least this many members of the base are on neither list, and so still test present."""
    outgrown: bool
    """Whether it has grown so large that a new base would be better."""


def _limit(builder: Batches, threads: int, spill_to: Path | None, memory: float) -> None:
    folder = None if spill_to is None else os.fsencode(spill_to)
    builder._limit_builder(whole("threads", threads, 0, 2**32 - 1), folder, whole("memory", memory))


class Filter(Batches, Handle):
    """A Bloom filter of any kind. Threads may share one.

    `key in filter` is False if the key is certainly absent, and True if it may be present.
    """

    __module__ = "bloomwire"
    __slots__ = ("__weakref__",)

    def __init__(
        self,
        keys: float | None = None,
        rate: float | None = None,
        *,
        kind: Kind | None = None,
        max_keys: float | None = None,
        removable: bool = False,
        **hasher: Unpack[HasherOptions],
    ) -> None:
        """An empty filter for `keys` keys at false-positive rate `rate`.

        `Filter(rate=0.01)` is elastic: it grows as keys arrive, up to `max_keys`, 2**32 by default.
        If it is `removable`, it counts the copies of each key.
        """
        if rate is None:
            raise TypeError("a filter needs a rate: Filter(1_000_000, 0.01) or Filter(rate=0.01)")
        self._create(plan(keys, rate, kind=kind, max_keys=max_keys, removable=removable), hasher)

    def _create(self, geometry: Geometry, hasher: HasherOptions, *payload: Any) -> Self:
        self._open_empty(_geometry.to_fields(geometry), _hasher.to_fields(hasher), *payload)
        return self

    @classmethod
    def create(cls, geometry: Geometry, **hasher: Unpack[HasherOptions]) -> Self:
        """An empty filter of a geometry, such as `plan` gives."""
        return cls.__new__(cls)._create(geometry, hasher)

    @classmethod
    def build_static(
        cls,
        keys: Keys,
        rate: float = 0.01,
        *,
        exclude: Keys = (),
        nulls: Nulls = "raise",
        threads: int = 0,
        spill_to: Path | None = None,
        memory: float = 256 << 20,
        **hasher: Unpack[HasherOptions],
    ) -> Self:
        """The static filter of `keys`, in which no key of `exclude` tests present.

        It is built on `threads` threads, by default one for each core. With `spill_to`, digests
        past about `memory` bytes go to a nameless file in that folder.
        """
        with Batches() as builder:
            builder._open_builder(real("rate", rate), _hasher.to_fields(hasher))
            _limit(builder, threads, spill_to, memory)
            return cls._build(builder, keys, exclude, nulls)

    def amended(
        self,
        keys: Keys,
        *,
        exclude: Keys,
        nulls: Nulls = "raise",
        threads: int = 0,
        spill_to: Path | None = None,
        memory: float = 256 << 20,
    ) -> Self:
        """The next version of this static filter, from both whole lists as they are today.

        It keeps this filter's base and adds an amendment, so a patch from this version is small.
        """
        with Batches() as builder:
            builder._open_amending(self)
            _limit(builder, threads, spill_to, memory)
            return self._build(builder, keys, exclude, nulls)

    @classmethod
    def _build(cls, builder: Batches, keys: Keys, exclude: Keys, nulls: Nulls) -> Self:
        builder.update(keys, nulls=nulls)
        builder._run(EXCLUDE, exclude, nulls)
        filter = cls.__new__(cls)
        try:
            filter._open_built(builder)
        except BloomwireError as error:
            if error.code == "CONFLICT":  # among spilled keys, which only the build compares
                builder._run(SEARCH, exclude, nulls)
            raise
        return filter

    @property
    def amendment(self) -> Amendment | None:
        """What a filter that `amended` made says of its amendment."""
        fields = self._amendment()
        return None if fields is None else Amendment(*fields)

    @classmethod
    def from_payload(
        cls,
        payload: bytes | bytearray | memoryview,
        geometry: Geometry,
        **hasher: Unpack[HasherOptions],
    ) -> Self:
        """Copies a payload. With other parameters than it was built with, keys test absent."""
        return cls.__new__(cls)._create(geometry, hasher, payload)

    @classmethod
    def from_bytes(cls, file: bytes | bytearray | memoryview, secret: bytes | None = None) -> Self:
        """Checks a file and copies it."""
        filter = cls.__new__(cls)
        filter._open_bytes(file, secret)
        return filter

    def contains_prefix(self, prefix: str | bytes, /) -> bool:
        """Whether some key may start with this. Only a filter with a `prefix` rule can say no."""
        if isinstance(prefix, str):
            _hasher.check_takes_text(self.hasher)
        return self._contains_prefix(encoded("a prefix", prefix))

    def start_wall_clock(self, duration: timedelta | float) -> None:
        """Sets, once, how long a timed filter remembers a key. It then reads the wall clock itself.

        A number counts seconds.
        """
        if not isinstance(duration, timedelta):
            duration = timedelta(seconds=real("duration", duration))
        self._start_wall_clock(whole("duration", -(-duration // timedelta(milliseconds=1))))

    def set_clock_unit(self, unit: ClockUnit) -> None:
        """States, once, that the times given to `start_clock` were the wall clock's in this unit."""
        self._set_clock_unit(choice("unit", unit, CLOCK))

    def start_clock(self, duration: int, now: int) -> None:
        """Like `start_wall_clock` in a unit of your own. Only `advance` moves this clock."""
        self._start_clock(whole("duration", duration), whole("now", now))

    def advance(self, now: int) -> bool:
        """Tells a timed filter the time, so that it forgets old keys. False if that is no later."""
        return self._advance(whole("now", now))

    def contains_at(self, key: Key, now: int) -> bool:
        """What `in` would say after `advance(now)`, with no change to the filter."""
        return self._contains_at(key, whole("now", now))

    def clock(self) -> Clock:
        duration, now, unit = self._get_clock()
        return Clock(duration, now, name_of(unit, CLOCK))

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

    def __eq__(self, other: object) -> bool:
        """Whether both have the same secret, and would write the same file."""
        if self is other:
            return True
        if not isinstance(other, Filter):
            return NotImplemented
        try:
            return self._describe() == other._describe() and self._same_cells(other)
        except BloomwireError:
            return False  # a closed filter equals only itself

    __hash__ = None  # type: ignore[assignment]  # it changes, as a set does

    def issubset(self, other: "Filter", /) -> bool:
        """False if some key here is certainly not in `other`. Both must be fit for `|`."""
        if not isinstance(other, Filter):
            raise TypeError(f"expected a Filter, not {type(other)}")
        if self.geometry.kind == other.geometry.kind == "counting":
            return self.to_classic().issubset(other.to_classic())
        if self.geometry.kind == other.geometry.kind == "elastic":
            # Their bytes may differ in counts and in the fingerprints' length.
            with self & other as both:
                return other.estimated_union(self) == other.estimated_union(both)
        with other | self as either:
            return either._same_cells(other)

    def issuperset(self, other: "Filter", /) -> bool:
        """False if some key of `other` is certainly not here."""
        if not isinstance(other, Filter):
            raise TypeError(f"expected a Filter, not {type(other)}")
        return other.issubset(self)

    def __le__(self, other: "Filter") -> bool:
        return self.issubset(other) if isinstance(other, Filter) else NotImplemented

    def __lt__(self, other: "Filter") -> bool:
        return self <= other and not other <= self if isinstance(other, Filter) else NotImplemented

    def __len__(self) -> NoReturn:
        raise TypeError("a filter has no exact count of its keys: estimated_keys() estimates it")

    def __bool__(self) -> bool:
        return True  # or else `if filter:` would ask for its length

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
        """A copy of the payload, with no header or CRC."""
        return self._payload(0, sys.maxsize)

    def save(self, path: Path | _streams.Writer) -> None:
        """Writes the file beside `path` and renames it, so a crash leaves the old or the new.

        A binary file object is written to where it stands, and left open.
        """
        if isinstance(path, str | bytes | os.PathLike):
            self._save(os.fsencode(path))
        else:
            _streams.write(path, self.to_bytes())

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
    path: Path | _streams.Reader,
    secret: bytes | None = None,
    *,
    mmap: bool = False,
    verify: bool = True,
) -> Filter:
    """Reads a filter file into memory and checks it. A file object is read to the filter's end.

    With `mmap`, the filter is read-only and stays in the file, which may be replaced by a rename
    but not written to. `verify=False` then skips the payload's CRC and opens without reading the
    bits; damage there can make a stored key test absent.
    """
    if not (mmap or verify):
        raise ValueError("verify=False needs mmap=True")
    if not isinstance(path, str | bytes | os.PathLike):
        if mmap:
            raise ValueError("mmap=True needs a path, not a file object")
        return Filter.from_bytes(_streams.read(path), secret)
    filter = Filter.__new__(Filter)
    filter._open_path(os.fsencode(path), secret, mmap, verify)
    return filter
