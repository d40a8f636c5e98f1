"""`bloomwire query FILE --column NAME` on every column type that pyarrow and DuckDB write."""

import os
import subprocess
import uuid
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

RATE = 0.001
# Each type makes its values from these numbers; the file holds the even ones.
NUMBERS = range(-120, 120)


def moment(i, zone=None):
    return datetime(1970, 1, 1, tzinfo=zone) + timedelta(
        days=200 * i, milliseconds=1001 * i
    )


def instant(i):
    return moment(i, timezone(timedelta(hours=5, minutes=30)))


def decimal(i):
    return Decimal(i * 25) / 100


def clock(i):
    return time(i % 24, i % 59, 7, (i + 120) * 1000)


COLUMNS = {
    "string": (pa.string(), lambda i: f"é-{i}"),
    "binary": (pa.binary(), lambda i: bytes([i + 120, 0, 10])),
    "fixed": (pa.binary(3), lambda i: bytes([i + 120, 0, 10])),
    "int8": (pa.int8(), int),
    "int16": (pa.int16(), lambda i: i * 250),
    "int32": (pa.int32(), lambda i: i * 17_000_001),
    "int64": (pa.int64(), lambda i: i * 3**35),
    "uint8": (pa.uint8(), lambda i: 135 + i),
    "uint32": (pa.uint32(), lambda i: 2**31 + i),
    "uint64": (pa.uint64(), lambda i: 2**63 + i),
    "float": (pa.float32(), lambda i: i / 10),
    "double": (pa.float64(), lambda i: i / 10),
    "decimal9": (pa.decimal128(9, 2), decimal),
    "decimal18": (pa.decimal128(18, 5), decimal),
    "decimal38": (pa.decimal128(38, 20), decimal),
    "date": (pa.date32(), lambda i: date(1970, 1, 1) + timedelta(days=300 * i)),
    "time_ms": (pa.time32("ms"), clock),
    "time_us": (pa.time64("us"), clock),
    "local_ms": (pa.timestamp("ms"), moment),
    "local_us": (pa.timestamp("us"), moment),
    "local_ns": (pa.timestamp("ns"), moment),
    "instant": (pa.timestamp("us", "UTC"), instant),
    "uuid": (pa.uuid(), lambda i: uuid.uuid5(uuid.NAMESPACE_OID, str(i))),
}


def table():
    # Repeats make DuckDB choose a dictionary, without which it writes no filter.
    rows = list(NUMBERS[::2]) * 10
    columns = COLUMNS.items()
    return pa.table(
        {name: pa.array(map(make, rows), kind) for name, (kind, make) in columns}
    )


def write_pyarrow(path, source, names=None, **options):
    filters = {name: {"ndv": 200, "fpp": RATE} for name in names or source.column_names}
    pq.write_table(source, path, bloom_filter_options=filters, **options)


def write_duckdb(path, source):
    options = f"dictionary_size_limit 1000, bloom_filter_false_positive_ratio {RATE}"
    duckdb.from_arrow(source).query("source", f"COPY source TO '{path}' ({options})")


def query(path, column, values):
    """The values that the command says may be present."""
    is_binary = isinstance(values[0], bytes)
    spelled = {value.hex() if is_binary else str(value): value for value in values}
    command = [os.environ["BLOOMWIRE"], "query", path, "--column", column]
    command += ["--key-type", "hex"] * is_binary
    result = subprocess.run(
        command,
        input="\n".join(spelled),
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert result.returncode in (0, 1), result.stderr
    return {spelled[line] for line in result.stdout.splitlines()}


def assert_finds_only_the_stored(path, column, make):
    found = query(path, column, [make(i) for i in NUMBERS])
    assert found >= {make(i) for i in NUMBERS[::2]}
    assert len(found) <= len(NUMBERS) / 2 + 3


@pytest.fixture(
    scope="module", params=["pyarrow", "pyarrow-integer-decimals", "duckdb"]
)
def typed_file(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("types") / f"{request.param}.parquet"
    if request.param == "duckdb":
        write_duckdb(path, table())
    else:
        write_pyarrow(
            path, table(), store_decimal_as_integer=request.param != "pyarrow"
        )
    return path


@pytest.mark.parametrize("column", COLUMNS)
def test_a_column_is_hashed_by_its_type(typed_file, column):
    make = COLUMNS[column][1]
    if typed_file.stem == "duckdb" and column == "decimal38":
        # DuckDB writes no filter for a decimal that is too wide for an integer.
        group = pq.read_metadata(typed_file).row_group(0)
        assert group.column(list(COLUMNS).index(column)).bloom_filter_offset is None
        assert query(typed_file, column, [make(1)]) == {make(1)}
    else:
        assert_finds_only_the_stored(typed_file, column, make)


def test_int96_timestamps(tmp_path):
    path = tmp_path / "int96.parquet"
    write_pyarrow(
        path, table().select(["instant"]), use_deprecated_int96_timestamps=True
    )
    assert_finds_only_the_stored(path, "instant", instant)


def test_every_row_group_is_asked(tmp_path):
    path = tmp_path / "groups.parquet"
    write_pyarrow(path, pa.table({"k": NUMBERS[::2]}), row_group_size=25)
    assert_finds_only_the_stored(path, "K", int)


def test_a_list_column_is_found_by_its_own_name(tmp_path):
    path = tmp_path / "lists.parquet"
    source = pa.table({"tags": [[i, None] for i in NUMBERS[::2]]})
    write_pyarrow(path, source, names=["tags.list.element"])
    assert_finds_only_the_stored(path, "tags", int)


def test_a_column_without_filters_answers_maybe(tmp_path):
    path = tmp_path / "plain.parquet"
    pq.write_table(pa.table({"k": [1]}), path)
    assert query(path, "k", [1, 2, 3]) == {1, 2, 3}
