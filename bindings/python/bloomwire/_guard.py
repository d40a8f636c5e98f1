"""A filter in front of a lookup."""

import threading
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

from ._concurrent import Concurrent, Shared
from ._filter import Filter
from ._keys import Key

K = TypeVar("K", bound=Key)
T = TypeVar("T")


@dataclass(frozen=True)
class GuardCounts:
    """What a `Guard` has seen. A lookup that raised is in no count."""

    skipped: int
    """Lookups that the filter saved."""
    found: int
    """Lookups that found their key."""
    false_positives: int
    """Lookups that found nothing after a "maybe"."""


class Guard:
    """Puts a filter before a slow lookup, and counts what that saved. Threads may share one.

    Add each key to the filter before the store. Assign to `filter` to replace it.
    """

    __module__ = "bloomwire"

    def __init__(self, filter: Filter | Concurrent | Shared) -> None:
        self.filter = filter
        self._counts = {"skipped": 0, "found": 0, "false_positives": 0}
        self._lock = threading.Lock()

    def get(self, key: K, lookup: Callable[[K], T | None]) -> T | None:
        """What `lookup` finds, or None. It is not called if the filter rules the key out."""
        return self._noted(lookup(key)) if self._passes(key) else None

    async def get_async(self, key: K, lookup: Callable[[K], Awaitable[T | None]]) -> T | None:
        """`get` for a lookup that is awaited."""
        return self._noted(await lookup(key)) if self._passes(key) else None

    @property
    def counts(self) -> GuardCounts:
        return GuardCounts(**self._counts)

    def _passes(self, key: Key) -> bool:
        passes = key in self.filter
        if not passes:
            self._count("skipped")
        return passes

    def _noted(self, value: T | None) -> T | None:
        self._count("false_positives" if value is None else "found")
        return value

    def _count(self, outcome: str) -> None:
        with self._lock:
            self._counts[outcome] += 1
