"""From a key to a digest, as docs/reference/format.md defines it."""

import unicodedata
from dataclasses import dataclass

import xxhash

import spellings

MASK = 2**64 - 1
SPREAD = 0xD1342543DE82EF95


class RefusalError(ValueError):
    """A call that is an error. Its argument is the name of the C status."""


def mix64(seed: int, key: int) -> int:
    a, b = 0x9E3779B97F4A7C15, SPREAD
    high, low = divmod((key ^ (seed ^ a) * b & MASK) * a, 2**64)
    return (high ^ low) * b & MASK


def normalised(rule: str, key: bytes) -> bytes:
    try:
        text = key.decode()
    except UnicodeDecodeError:
        raise RefusalError("INVALID_TEXT") from None
    if any(unicodedata.category(character) == "Cn" for character in text):
        raise RefusalError("INVALID_TEXT")
    if rule == "nfc":
        return unicodedata.normalize("NFC", text).encode()
    once = unicodedata.normalize("NFD", text).casefold()
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKD", once).casefold()).encode()


def siphash(k0: int, k1: int, data: bytes, rounds: int = 1, final_rounds: int = 3) -> int:
    """SipHash-1-3, or the variant with the given numbers of rounds."""
    constants = b"somepseudorandomlygeneratedbytes"
    v = [int.from_bytes(constants[8 * i : 8 * i + 8], "big") ^ (k0, k1)[i % 2] for i in range(4)]

    def rotate(i: int, by: int) -> None:
        v[i] = (v[i] << by | v[i] >> (64 - by)) & MASK

    def mix(a: int, b: int, by: int) -> None:
        v[a] = (v[a] + v[b]) & MASK
        rotate(b, by)
        v[b] ^= v[a]

    def stir(times: int) -> None:
        for _ in range(times):
            mix(0, 1, 13)
            rotate(0, 32)
            mix(2, 3, 16)
            mix(0, 3, 21)
            mix(2, 1, 17)
            rotate(2, 32)

    padded = data + bytes(7 - len(data) % 8) + bytes([len(data) % 256])
    for start in range(0, len(padded), 8):
        word = int.from_bytes(padded[start : start + 8], "little")
        v[3] ^= word
        stir(rounds)
        v[0] ^= word
    v[2] ^= 0xFF
    stir(final_rounds)
    return v[0] ^ v[1] ^ v[2] ^ v[3]


def key_bytes(key: bytes | int) -> bytes:
    """The bytes that a key stands for."""
    if isinstance(key, bytes):
        return key
    if not -(2**63) <= key <= MASK:
        raise ValueError(f"{key} does not fit 64 bits")
    return (key & MASK).to_bytes(8, "little")


@dataclass(frozen=True)
class Hasher:
    """A hash with its seed, secret and key rules."""

    hash: str = "siphash13"
    seed: int = 0
    secret: bytes | None = None
    ignore_case: bool = False
    prefix: int = 0
    key_length: int = 0
    key_type: str = "text"
    unicode: str | None = None
    verbatim: bool = True

    def __post_init__(self) -> None:
        if self.secret is not None and (self.hash != "siphash13" or len(self.secret) != 16):
            raise ValueError("a secret is 16 bytes, and only SipHash takes one")
        rules = (self.key_length, self.prefix, self.ignore_case, self.unicode, self.verbatim)
        if self.hash == "mix64" and rules != (8, 0, False, None, True):
            raise ValueError("mix64 takes keys of 8 bytes, and no other rule")
        if self.is_blocklist() and rules != (0, 0, False, None, False):
            raise ValueError("domains and addresses take no other rule")

    def admit(self, key: bytes | int) -> None:
        """Refuses to insert an integer under a rule for text."""
        for_text = self.ignore_case or self.unicode or (self.prefix and not self.verbatim)
        if for_text and (isinstance(key, int) or self.key_type == "int"):
            raise RefusalError("INTEGER_AS_TEXT")

    def digest(self, key: bytes | int) -> int:
        if self.is_blocklist():
            raise RefusalError("NO_DIGEST")
        data = key_bytes(key)
        has_text_rule = self.ignore_case or self.unicode or self.prefix
        if not self.verbatim and has_text_rule and isinstance(key, int):
            raise RefusalError("INTEGER_AS_TEXT")
        forms = [data] if self.verbatim or has_text_rule else self._forms(data)
        counted = forms[:1] if self.key_type == "hex" else forms
        if self.key_length and self.key_length not in map(len, counted):
            raise RefusalError("KEY_LENGTH")
        wants_integers = self.hash == "mix64" or (self.key_type == "int" and self.verbatim)
        if (
            wants_integers
            and key == data
            and len(data) == 8
            and spellings.ANY_DECIMAL.fullmatch(data)
        ):
            raise RefusalError("AMBIGUOUS_KEY")
        data = forms[-1]
        if self.unicode:
            data = normalised(self.unicode, data)
        if self.prefix:
            data = data[: self.prefix]
        if self.ignore_case:
            data = bytes(byte + 0x20 if 0x41 <= byte <= 0x5A else byte for byte in data)
        return self.hashed(data)

    def join(self, earlier: int, last: int) -> int:
        """The digest of a key of several parts, from those of its earlier parts and its last."""
        return self.hashed(((earlier * SPREAD + last) & MASK).to_bytes(8, "little"))

    def is_blocklist(self) -> bool:
        return self.key_type in ("domain", "ip")

    def hashed(self, data: bytes) -> int:
        """The hash of these bytes, with no key rule."""
        if self.hash == "xxh3":
            return xxhash.xxh3_64_intdigest(data, self.seed)
        if self.hash == "mix64":
            return mix64(self.seed, int.from_bytes(data, "little"))
        return self._siphash(data)

    def _forms(self, key: bytes) -> list[bytes]:
        """A key, and what each step makes of it."""
        decoded = (
            spellings.from_hex(key) if (self.key_type, self.key_length) == ("hex", 0) else None
        )
        if decoded and len(decoded) > spellings.LONGEST_HEX:
            raise RefusalError("KEY_LENGTH")
        after = spellings.step(key, self.key_type) if decoded is None else decoded
        return [key] if after is None else [key, *self._forms(after)]

    def secret_check(self) -> int:
        return 0 if self.secret is None else self._siphash(b"bloomwire-secret") % 2**32

    def _siphash(self, data: bytes) -> int:
        secret = self.secret or bytes(16)
        k0, k1 = (int.from_bytes(half, "little") for half in (secret[:8], secret[8:]))
        return siphash(k0 ^ self.seed, k1, data)
