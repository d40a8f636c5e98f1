"""UUIDs and addresses as keys. The extension module calls this for types that it does not know."""

from ipaddress import IPv4Address, IPv6Address
from uuid import UUID

from ._errors import BloomwireError


def identifier(key: object, verbatim: bool, has_text_rule: bool) -> bytes:
    """The bytes that the key's text spells."""
    if isinstance(key, UUID):
        check_rules(verbatim, has_text_rule)
        return key.bytes
    # An interface is an address with a network.
    if not isinstance(key, IPv4Address | IPv6Address) or hasattr(key, "network"):
        raise TypeError(f"a key must be str, bytes, int, a UUID or an address, not {type(key)}")
    if getattr(key, "scope_id", None):
        raise ValueError(f"an address that has a zone is not a key: {key}")
    check_rules(verbatim, has_text_rule)
    return key.packed


def check_rules(verbatim: bool, has_text_rule: bool) -> None:
    """Refuses a filter in which an identifier's bytes and its text are two keys."""
    if verbatim:
        raise TypeError(
            "this filter is verbatim, so give a UUID or an address as the text or the bytes"
            " that it holds"
        )
    if has_text_rule:
        raise BloomwireError(
            "INTEGER_AS_TEXT", "a filter with a rule for text takes a UUID or an address as text"
        )
