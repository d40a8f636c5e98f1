"""The spellings that docs/reference/format.md makes one key."""

import ipaddress
import re

LONGEST_HEX = 64

HEX = re.compile(rb"(?:0x|0X|\\x)?((?:[0-9a-fA-F]{2})*)")
CANONICAL_DECIMAL = re.compile(rb"0|-?[1-9][0-9]*")
ANY_DECIMAL = re.compile(rb"[+-]?[0-9]+")
UUID = re.compile(rb"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
ADDRESS_LETTERS = re.compile(rb"[0-9a-fA-F:.]+")


def from_hex(key: bytes) -> bytes | None:
    found = HEX.fullmatch(key)
    return bytes.fromhex(found[1].decode()) if found and key else None


def from_decimal(key: bytes, pattern: re.Pattern[bytes]) -> bytes | None:
    if not pattern.fullmatch(key):
        return None
    number = int(key)
    for bits in (64, 128):
        if -(1 << bits - 1) <= number < 1 << bits:
            return (number % (1 << bits)).to_bytes(bits // 8, "little")
    return None


def from_uuid(key: bytes) -> bytes | None:
    return bytes.fromhex(key.decode().replace("-", "")) if UUID.fullmatch(key) else None


def from_address(key: bytes) -> bytes | None:
    # Python would also take a zone, such as %eth0.
    if not ADDRESS_LETTERS.fullmatch(key):
        return None
    try:
        return ipaddress.ip_address(key.decode()).packed
    except ValueError:
        return None


def from_mapped(key: bytes) -> bytes | None:
    mapped = ipaddress.IPv6Address(key).ipv4_mapped if len(key) == 16 else None
    return mapped.packed if mapped else None


def step(key: bytes, key_type: str) -> bytes | None:
    """What a key spells as a decimal, a UUID or an address, if it is one."""
    pattern = ANY_DECIMAL if key_type == "int" else CANONICAL_DECIMAL
    return from_decimal(key, pattern) or from_uuid(key) or from_address(key) or from_mapped(key)
