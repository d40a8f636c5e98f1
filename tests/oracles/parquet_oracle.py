"""The real pyarrow and DuckDB, behind the arguments that README.md describes."""

import sys
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

TYPES = {"text": pa.string(), "int": pa.int64(), "int32": pa.int32()}
PROBES_PER_QUERY = 100


def read_values(path: Path, key_type: str) -> pa.Array:
    lines = path.read_text(encoding="utf-8").split("\n")[:-1]
    return pa.array(lines).cast(TYPES[key_type])


def write_table(
    table: pa.Table, path: Path, keys: int, rate: float, option: str
) -> None:
    if option == "duckdb":
        duckdb.from_arrow(table).query(
            "source",
            f"COPY source TO '{path}' (FORMAT parquet, dictionary_size_limit 100000,"
            f" bloom_filter_false_positive_ratio {rate})",
        )
    else:
        # Asked for more distinct values than it gets, pyarrow folds the filter.
        ndv = int(option.removeprefix("ndv=")) if option != "-" else keys
        pq.write_table(
            table, path, bloom_filter_options={"k": {"ndv": ndv, "fpp": rate}}
        )


def excluded(path: Path, values: list[object]) -> list[bool]:
    """Asks DuckDB which of the values the file's filter rules out."""
    database = duckdb.connect(config={"threads": 1})
    verdicts = []
    for start in range(0, len(values), PROBES_PER_QUERY):
        batch = values[start : start + PROBES_PER_QUERY]
        # The function takes one constant, so each value needs its own SELECT.
        query = " UNION ALL ".join(
            f"SELECT bloom_filter_excludes FROM parquet_bloom_probe($1, 'k', ${i + 2})"
            for i in range(len(batch))
        )
        verdicts += [
            row[0] for row in database.execute(query, [str(path), *batch]).fetchall()
        ]
    return verdicts


def main(
    folder: str,
    _format: str,
    key_type: str,
    keys: str,
    size: str,
    _seed: str,
    option: str,
) -> None:
    work = Path(folder)
    path = work / "table.parquet"
    table = pa.table({"k": read_values(work / "keys", key_type)})
    write_table(table, path, int(keys), float(size.removeprefix("p=")), option)

    chunk = pq.read_metadata(path).row_group(0).column(0)
    place = slice(
        chunk.bloom_filter_offset, chunk.bloom_filter_offset + chunk.bloom_filter_length
    )
    file = bytearray(path.read_bytes())
    (work / "theirs").write_bytes(file[place])

    # Assigning to a view fails unless our filter has the same length.
    memoryview(file)[place] = (work / "ours").read_bytes()
    (work / "host.parquet").write_bytes(file)
    probes = read_values(work / "probes", key_type).to_pylist()
    verdicts = zip(probes, excluded(work / "host.parquet", probes), strict=True)
    answers = "".join(f"{probe}\n" for probe, absent in verdicts if not absent)
    (work / "answers").write_text(answers, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
