"""Checks on arguments, since C would wrap a number that is out of range."""

import numbers
import operator
from collections.abc import Mapping
from typing import SupportsIndex, TypeVar

Name = TypeVar("Name", bound=str)


def whole(name: str, value: float, least: int = 0, most: int = 2**64 - 1) -> int:
    """An integer within bounds. A float such as 1e6 counts as one."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, SupportsIndex):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    number = operator.index(value)
    if not least <= number <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {number}")
    return number


def real(name: str, value: object) -> float:
    if not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    return float(value)


def choice(name: str, value: Name, codes: Mapping[Name, int]) -> int:
    """The library's code for one of its names."""
    if not isinstance(value, str) or value not in codes:
        raise ValueError(f"{name} must be one of {', '.join(codes)}, not {value!r}")
    return codes[value]


def name_of(code: int, codes: Mapping[Name, int]) -> Name:
    """The name of a code that the library gave."""
    return next(name for name in codes if codes[name] == code)


def encoded(name: str, value: str | bytes | bytearray | memoryview) -> bytes:
    if isinstance(value, str):
        return value.encode()
    if not isinstance(value, bytes | bytearray | memoryview):
        raise TypeError(f"{name} must be str or bytes, not {type(value)}")
    return bytes(value)
