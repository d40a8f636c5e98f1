"""UUIDs and addresses as keys. The extension module calls this for types that it does not know."""

from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network
from uuid import UUID

from ._errors import BloomwireError
from ._names import KEY_TYPE


def identifier(key: object, key_type: int, verbatim: bool, is_for_text: bool) -> bytes:
    """Bytes that are the same key as the value's text."""
    if isinstance(key, UUID):
        check_rules(key_type, verbatim, is_for_text)
        return key.bytes
    if isinstance(key, IPv4Network | IPv6Network):
        if key_type != KEY_TYPE["ip"]:
            raise TypeError('only a filter with key_type="ip" takes a network')
        return str(key).encode()
    # An interface is an address with a network.
    if not isinstance(key, IPv4Address | IPv6Address) or hasattr(key, "network"):
        raise TypeError(
            f"a key must be str, bytes, int, a UUID, an address or a tuple, not {type(key)}"
        )
    if getattr(key, "scope_id", None):
        raise ValueError(f"an address that has a zone is not a key: {key}")
    if key_type == KEY_TYPE["ip"]:
        return str(key).encode()  # since octets may look like another address's text
    check_rules(key_type, verbatim, is_for_text)
    return key.packed


def check_rules(key_type: int, verbatim: bool, is_for_text: bool) -> None:
    """Refuses a filter in which an identifier's bytes and its text are two keys."""
    if verbatim:
        raise TypeError(
            "this filter is verbatim, so give a UUID or an address as the text or the bytes"
            " that it holds"
        )
    if is_for_text:
        raise BloomwireError(
            "INTEGER_AS_TEXT", "a filter with a rule for text takes a UUID or an address as text"
        )
    if key_type in (KEY_TYPE["domain"], KEY_TYPE["ip"]):
        raise BloomwireError("SPELLING", "the value is not a key of the filter's key type")
