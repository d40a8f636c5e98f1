"""Bloom filters that keep the rate you ask for, in one file format for every language.

>>> seen = Filter(1_000_000, 0.01)
>>> seen.add("apple")
True
>>> "apple" in seen
True
"""

from ._batches import Key, Keys
from ._errors import BloomwireError
from ._filter import Filter, load
from ._geometry import KINDS, Geometry, Kind, Textbook, plan, textbook
from ._hasher import Hasher, HasherOptions, HashFunction, KeyType
from ._native import VERSION as _VERSION

__version__ = _VERSION

__all__ = [
    "KINDS",
    "BloomwireError",
    "Filter",
    "Geometry",
    "HashFunction",
    "Hasher",
    "HasherOptions",
    "Key",
    "KeyType",
    "Keys",
    "Kind",
    "Textbook",
    "load",
    "plan",
    "textbook",
]
