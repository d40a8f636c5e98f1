"""Bloom filters that keep the rate you ask for, in one file format for every language.

>>> seen = Filter(1_000_000, 0.01)
>>> seen.add("apple")
True
>>> "apple" in seen
True
"""

import os as _os

from . import _native
from ._concurrent import Concurrent, Shared, shared
from ._errors import BloomwireError
from ._filter import Amendment, Clock, Filter, load
from ._geometry import KINDS, Geometry, Textbook, plan, supports, textbook
from ._guard import Guard, GuardCounts
from ._hasher import Hasher, HasherOptions
from ._keys import Key, Keys, Nulls
from ._names import Ability, ClockUnit, ErrorCode, HashFunction, KeyType, Kind, Unicode
from ._native import Digest
from ._signed import Signed, load_signed, peek_serial, verify_signature

__version__ = _native.VERSION

if hasattr(_os, "register_at_fork"):
    _os.register_at_fork(
        before=_native.before_fork,
        after_in_parent=_native.after_fork_in_parent,
        after_in_child=_native.after_fork_in_child,
    )

__all__ = [
    "KINDS",
    "Ability",
    "Amendment",
    "BloomwireError",
    "Clock",
    "ClockUnit",
    "Concurrent",
    "Digest",
    "ErrorCode",
    "Filter",
    "Geometry",
    "Guard",
    "GuardCounts",
    "HashFunction",
    "Hasher",
    "HasherOptions",
    "Key",
    "KeyType",
    "Keys",
    "Kind",
    "Nulls",
    "Shared",
    "Signed",
    "Textbook",
    "Unicode",
    "load",
    "load_signed",
    "peek_serial",
    "plan",
    "shared",
    "supports",
    "textbook",
    "verify_signature",
]
