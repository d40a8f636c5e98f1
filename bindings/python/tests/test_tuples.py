"""Keys of several parts: tuples, and the rows of tables."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from test_filter import holding, kinds
from test_keys import listed

from bloomwire import Concurrent

ROWS = [("Acme", 42), ("acme4", -2), ("", 0)]
TABLES = [
    pa.table,
    pa.record_batch,
    lambda columns: pa.table(columns).to_struct_array(),
    pl.DataFrame,
    lambda columns: pl.DataFrame(columns).to_struct(),
    lambda columns: pd.DataFrame(columns, index=[7, 8, 9], dtype=object),
    lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
]


def columns_of(rows):
    return dict(zip("ab", map(list, zip(*rows, strict=True)), strict=True))


@kinds
def test_a_tuple_is_one_key_whose_borders_and_order_count(kind):
    made = holding([("acme", 42), ("alone",)], kind=kind)
    assert ("acme", "42") in made and (b"acme", np.int8(42)) in made and "alone" in made
    assert not any(made.contains_batch([("acme4", 2), (42, "acme"), "acme", "acme42"]))


@pytest.mark.parametrize("rules", [{}, {"ignore_case": True}, {"hash": "xxh3", "verbatim": True}])
@pytest.mark.parametrize(
    "table",
    [*TABLES, pd.DataFrame, lambda columns: np.rec.fromarrays(list(columns.values()))],
)
def test_a_tables_rows_are_tuples(table, rules):
    made, rows = holding(ROWS, **rules), table(columns_of(ROWS))
    assert holding(rows, **rules) == made
    assert holding(rows, "static", **rules) == holding(ROWS, "static", **rules)
    shared = Concurrent(100, 1e-6, **rules)
    shared.add(ROWS[1])
    assert listed(shared.update_reporting(rows)) == [True, False, True]


def test_a_rule_for_text_applies_to_each_part():
    made = holding(ROWS, ignore_case=True)
    assert ("ACME", "42") in made and ("ACME4", -2) in made


@pytest.mark.parametrize("rules", [{}, {"ignore_case": True}])
@pytest.mark.parametrize("table", [*TABLES, lambda columns: [*zip(*columns.values(), strict=True)]])
def test_a_row_with_a_null_part_is_null(table, rules):
    rows = table(columns_of([(None, 1), ("b", 2), ("c", None)]))
    made = holding([], **rules)
    with pytest.raises((TypeError, ValueError)):
        made.update(rows)
    made.update(rows, nulls="skip")
    assert made == holding([("b", 2)], **rules)
    assert listed(made.contains_batch(rows, nulls="skip")) == [False, True, False]
