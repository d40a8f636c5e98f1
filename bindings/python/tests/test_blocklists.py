"""Filters of domains and of addresses."""

from ipaddress import ip_address, ip_network
from uuid import uuid4

import numpy as np
import pyarrow as pa
import pytest
from test_filter import holding, refused
from test_keys import listed

from bloomwire import Concurrent, Filter

kinds = pytest.mark.parametrize("kind", ["blocked", "classic", "elastic", "static"])


@kinds
@pytest.mark.parametrize("form", [list, np.array, pa.array])
def test_a_domain_can_cover_its_subdomains(kind, form):
    entries = ["||ads.example^", "@@||ok.ads.example^", "Bücher.example"]
    made = Filter.from_bytes(holding(form(entries), kind, key_type="domain").to_bytes())
    asked = ["EU.ads.example.", "ok.ads.example", "xn--bcher-kva.example", "www.bücher.example"]
    assert (
        listed(made.contains_batch(form(asked))) == [key in made for key in asked] == [1, 0, 1, 0]
    )


@kinds
def test_a_network_covers_its_addresses(kind):
    entries = [ip_network("192.0.2.0/24"), "2001:db8::/32", ip_address(b"::ab")]
    made = holding(entries, kind, key_type="ip")
    inside = [ip_address("192.0.2.7"), "::ffff:192.0.2.7", ip_address("2001:db8::1"), "58.58.97.98"]
    assert all(made.contains_batch(inside)) and all(key in made for key in inside)
    assert ip_address("192.0.3.0") not in made and "0::ab" not in made


def test_what_is_no_name_or_address_is_an_error():
    names, addresses = holding([], key_type="domain"), holding([], key_type="ip")
    for made, key in [(names, ip_address("97.97.97.97")), (addresses, uuid4()), (addresses, "x")]:
        for call in (made.add, made.__contains__, lambda key, made=made: made.update([key])):
            with refused("SPELLING"):
                call(key)
    with pytest.raises(TypeError, match="key_type"):
        holding([ip_network("192.0.2.0/24")])
    with refused("NO_DIGEST"):
        names.add(("a.example", "b.example"))
    with refused("BLOCKLIST_UNSUPPORTED"):
        Concurrent(10, 0.01, key_type="ip")
