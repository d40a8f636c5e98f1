"""An integer, a UUID or an address is the same key as its text, or an error."""

from ipaddress import ip_address, ip_interface
from uuid import UUID

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from test_filter import holding, kinds, refused

IDS = [UUID("550e8400-e29b-41d4-a716-446655440000"), UUID(int=2**128 - 1)]
VALUES = [42, -42, 2**64 - 2, *IDS, ip_address("192.0.2.7"), ip_address("2001:db8::1")]
TEXTS = [str(value) for value in VALUES]


@kinds
@pytest.mark.parametrize("hash", ["siphash13", "xxh3"])
def test_a_value_and_its_text_are_one_key(kind, hash):
    made = holding(VALUES, kind=kind, hash=hash)
    assert made == holding(TEXTS, kind=kind, hash=hash)
    assert all(key in made for key in VALUES + TEXTS) and all(made.contains_batch(np.array(TEXTS)))


@pytest.mark.parametrize(
    "column",
    [pa.array([id.bytes for id in IDS], pa.uuid()), pd.Series(IDS), pl.Series(IDS), np.array(IDS)],
)
def test_columns_of_uuids(column):
    assert holding(column) == holding(map(str, IDS))
    with pytest.raises(TypeError, match="verbatim"):
        holding(map(str, IDS), verbatim=True).contains_batch(column)
    with refused("INTEGER_AS_TEXT"):
        holding(map(str, IDS), ignore_case=True).contains_batch(column)


def test_text_spells_the_keys_of_a_key_type():
    assert "042" in holding([42], key_type="int")
    assert "C0FF" in holding([b"\xc0\xff"], key_type="hex")
    assert 42 in holding(["42"], key_length=8)
    assert "42" not in holding([42], verbatim=True)


def test_what_could_only_be_absent_is_an_error():
    for key in (ip_address("fe80::1%eth0"), ip_interface("192.0.2.7/24")):
        with pytest.raises((TypeError, ValueError)):
            assert key in holding([])
    with refused("AMBIGUOUS_KEY"):
        assert "12345678" in holding([12345678], hash="mix64")
    with refused("INTEGER_AS_TEXT"):
        holding(["42"], kind="timed", ignore_case=True).contains_at(42, 0)
    with pytest.raises(TypeError, match="Int64"):
        holding(pd.Series([1, None]).dropna())
