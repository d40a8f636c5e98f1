"""Builds a filter from a DataFrame's column, and tests a column against a filter."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial, reduce
from itertools import groupby
from operator import and_, itemgetter
from typing import Any, Unpack

import pyarrow as pa
import pyarrow.compute as pc
from pyspark import TaskContext
from pyspark.sql import Column, DataFrame, SparkSession, functions, types

from . import _rounds
from ._arguments import whole
from ._errors import BloomwireError
from ._filter import Filter
from ._geometry import Geometry, plan, supports
from ._hasher import HasherOptions, check_takes_text
from ._names import Kind

__all__ = ["build", "might_contain"]

# Payloads travel in pieces, because a Spark value ends at 2 GiB. Each merge takes _FAN_IN of them.
_PIECE_BYTES = 8 << 20
_FAN_IN = 8

_PIECES = "source long, start long, cells binary, crc long"
_TEXT = (types.StringType, types.CharType, types.VarcharType)

Columns = str | Column | Sequence[str | Column]
"""One column, or several whose values are the parts of a key."""


def build(
    frame: DataFrame,
    column: Columns,
    keys: float | None = None,
    rate: float = 0.01,
    *,
    kind: Kind | None = None,
    max_keys: float | None = None,
    removable: bool = False,
    tasks: int | None = None,
    exclude: DataFrame | None = None,
    **hasher: Unpack[HasherOptions],
) -> Filter:
    """The filter that one machine would build from the column's values. Nulls are skipped.

    Without `keys`, an extra pass counts the rows, unless the filter is elastic. At most `tasks`
    tasks, by default one for each core, fill a filter each and send it once.

    A static filter needs neither `keys` nor `tasks`. The values of the same column in `exclude`
    then test absent, for certain.
    """
    if kind is not None and kind != "static" and not supports(kind, "merge"):
        raise ValueError(
            f"{kind} filters cannot merge: choose classic, blocked, counting, elastic or static"
        )
    sizing = partial(plan, rate=rate, kind=kind, max_keys=max_keys, removable=removable)
    is_elastic = sizing(1).kind == "elastic"  # which refuses a bad rate before any job starts
    is_blocklist = hasher.get("key_type") in ("domain", "ip")
    if kind == "static":
        if is_blocklist:
            raise ValueError(
                "build a static filter of domains or addresses with Filter.build_static"
            )
        if keys is not None or tasks is not None:
            raise ValueError(
                "a static filter is sized and split by its keys: give no keys or tasks"
            )
        sample = Filter(1, 0.5, **hasher)
        listed = None if exclude is None else _keys(exclude, column, sample)
        return _build_static(_keys(frame, column, sample), listed, rate, hasher)
    if exclude is not None:
        raise ValueError('only a static filter can keep keys out: give kind="static"')
    values = _keys(frame, column, Filter(1, 0.5, **hasher))
    if tasks is None:
        tasks = frame.sparkSession.sparkContext.defaultParallelism
    sources = whole("tasks", tasks, 1, 2**31 - 1)
    geometry = sizing(values.count() if keys is None and not is_elastic else keys)
    if is_elastic or is_blocklist:
        return _build_files(values, geometry, sources, hasher)

    fill = partial(_fill, geometry, hasher, _PIECE_BYTES)
    pieces = values.coalesce(sources).mapInArrow(fill, _PIECES)
    while sources > 1:
        sources = -(-sources // _FAN_IN)
        groups = pieces.withColumn("source", functions.col("source") % sources)
        pieces = groups.groupBy("source", "start").applyInArrow(_merger(geometry.kind), _PIECES)

    payload = bytearray(geometry.bytes)
    for piece in pieces.toLocalIterator():
        payload[piece.start : piece.start + len(piece.cells)] = _checked(piece.asDict())
    return Filter.from_payload(payload, geometry, **hasher)


def might_contain(filter: Filter, column: Columns, secret: bytes | None = None) -> Column:
    """True where the value may be in the filter, false where it is not, and null for null.

    This broadcasts the filter as it is now. One that has a secret needs it again here.
    """
    file = filter.to_bytes()
    if secret is not None or filter.hasher.has_secret:
        Filter.from_bytes(file, secret)  # refuses the wrong one here, and not in every task
    shared = SparkSession.active().sparkContext.broadcast(_Parcel(file, secret))

    def contains(values: pa.Array) -> pa.Array:
        received: Any = shared.value
        if not values.null_count:
            return received.contains_batch(values)
        valid = values.is_valid()
        answers = received.contains_batch(values.filter(valid))
        return pc.replace_with_mask(pa.nulls(len(values), pa.bool_()), valid, answers)

    test = functions.arrow_udf(contains, "boolean")  # type: ignore[attr-defined]
    answer: Column = test(_key(column))
    return answer.alias("might_contain")


class _Parcel:
    """Unpickles as a filter, which a Python worker then keeps for all of its tasks."""

    def __init__(self, file: bytes, secret: bytes | None) -> None:
        self.arguments = file, secret

    def __reduce__(self) -> tuple[Any, ...]:
        return Filter.from_bytes, self.arguments


def _key(column: Columns) -> str | Column:
    """Several columns make a struct, which is null if any of them is."""
    if isinstance(column, str | Column):
        return column
    parts = [functions.col(part) if isinstance(part, str) else part for part in column]
    named = [part.alias(f"part{index}") for index, part in enumerate(parts)]
    is_whole = reduce(and_, (part.isNotNull() for part in parts))
    return functions.when(is_whole, functions.struct(*named))


def _keys(frame: DataFrame, column: Columns, sample: Filter) -> DataFrame:
    """The column as "key", without nulls, if a filter like `sample` takes its type."""
    values = frame.select(_key(column)).toDF("key").where(functions.col("key").isNotNull())
    key_type = values.schema["key"].dataType
    is_tuple = isinstance(key_type, types.StructType)
    parts = (
        [part.dataType for part in key_type]
        if isinstance(key_type, types.StructType)
        else [key_type]
    )
    for part in parts:
        if isinstance(part, _TEXT):
            check_takes_text(sample.hasher)
        elif not isinstance(part, types.IntegralType | types.BinaryType):
            raise TypeError(f"keys must be integers, text or bytes, not {part.simpleString()}")
        elif isinstance(part, types.IntegralType):
            sample.add((0,) if is_tuple else 0)  # which some key rules refuse
    return values


def _piece(source: int, start: int, cells: bytes) -> pa.RecordBatch:
    crc = zlib.crc32(cells, start % 2**32)
    return pa.record_batch({"source": [source], "start": [start], "cells": [cells], "crc": [crc]})


def _checked(piece: Mapping[str, Any]) -> bytes:
    if zlib.crc32(piece["cells"], piece["start"] % 2**32) != piece["crc"]:
        raise BloomwireError("PAYLOAD_CHECKSUM", "a piece of the filter was damaged on its way")
    return bytes(piece["cells"])


def _task() -> int:
    task = TaskContext.get()
    assert task is not None
    return task.partitionId()


def _fill(
    geometry: Geometry, hasher: HasherOptions, piece_bytes: int, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    with Filter.create(geometry, **hasher) as filter:
        for batch in batches:
            filter.update(batch.column(0))
        for start in range(0, geometry.bytes, piece_bytes):
            cells = filter._payload(start, piece_bytes)
            if cells != bytes(len(cells)):
                yield _piece(_task(), start, cells)


def _merger(kind: Kind) -> Any:
    def stretch(cells: bytes) -> Filter:
        """A union works cell by cell, so a piece merges as a small filter of its own."""
        if kind == "counting":
            return Filter.from_payload(cells, Geometry("counting", 2 * len(cells), 1))
        return Filter.from_payload(cells, Geometry("classic", 8 * len(cells), 1))

    def merge(group: pa.Table) -> pa.Table:
        first, *others = group.to_pylist()
        merged = stretch(_checked(first))
        for piece in others:
            merged |= stretch(_checked(piece))
        return pa.Table.from_batches([_piece(first["source"], first["start"], merged.payload())])

    return merge


def _build_files(
    values: DataFrame, geometry: Geometry, sources: int, hasher: HasherOptions
) -> Filter:
    """Merges whole files: elastic filters differ in size, and a blocklist has a table too."""
    piece_bytes = _PIECE_BYTES

    def cut(source: int, filter: Filter) -> Iterator[pa.RecordBatch]:
        file = filter.to_bytes()
        for start in range(0, len(file), piece_bytes):
            yield _piece(source, start, file[start : start + piece_bytes])

    def unite(pieces: Iterable[Mapping[str, Any]]) -> Filter:
        """The pieces come file by file, in order."""
        united = Filter.create(geometry, **hasher)
        for _, own in groupby(pieces, itemgetter("source")):
            united |= Filter.from_bytes(b"".join(map(_checked, own)), hasher.get("secret"))
        return united

    def fill(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        filter = Filter.create(geometry, **hasher)
        for batch in batches:
            filter.update(batch.column(0))
        return cut(_task(), filter)

    def merge(group: pa.Table) -> pa.Table:
        order = pc.sort_indices(group, [("source", "ascending"), ("start", "ascending")])
        united = unite(group.slice(row, 1).to_pylist()[0] for row in order.to_pylist())
        return pa.Table.from_batches(cut(group["target"][0].as_py(), united))

    pieces = values.coalesce(sources).mapInArrow(fill, _PIECES)
    while sources > 1:
        sources = -(-sources // _FAN_IN)
        groups = pieces.withColumn("target", functions.col("source") % sources)
        pieces = groups.groupBy("target").applyInArrow(merge, _PIECES)
    return unite(piece.asDict() for piece in pieces.toLocalIterator())


def _build_static(
    values: DataFrame, exclude: DataFrame | None, rate: float, hasher: HasherOptions
) -> Filter:
    def hashed(keys: pa.Array) -> pa.Array:
        return _rounds.digests(Filter(1, 0.5, **hasher), keys)

    def passes(filter: Filter) -> Column:
        return might_contain(filter, "key", hasher.get("secret"))

    digest = functions.arrow_udf(hashed, "long")("key").alias("digest")  # type: ignore[attr-defined]
    with ExitStack() as stack:

        def distinct(keys: DataFrame, refused: bool) -> DataFrame:
            digests = keys.select(digest).distinct().withColumn("refused", functions.lit(refused))
            stack.callback(digests.persist().unpersist)
            return digests

        members = distinct(values, refused=False)
        excluded = 0 if exclude is None else exclude.select(digest).distinct().count()
        round = _rounds.Round(0, rate, members.count(), excluded)
        filter = _run(round, Filter(1, 0.5, **hasher), members)
        if exclude is not None and round.keys and excluded:
            suspects = exclude.where(passes(filter))
            if both := suspects.select("key", digest).join(members, "digest", "semi").first():
                raise BloomwireError("CONFLICT", f"{both.key!r} is both a key and in `exclude`")
            passed = distinct(suspects, refused=True)
            filter = _run(
                round._replace(number=1, passed=passed.count()), filter, members.union(passed)
            )

    present = passes(filter)
    if not (
        values.where(~present).isEmpty() and (exclude is None or exclude.where(present).isEmpty())
    ):
        raise RuntimeError(
            "the filter fails a key: the rows must be the same each time they are read"
        )
    return filter


def _run(round: _rounds.Round, base: Filter, digests: DataFrame) -> Filter:
    """Solves the round's pieces on the cluster, and joins them here."""

    def assign(digests: pa.Array) -> pa.Array:
        return round.assign(digests)

    def solve(group: pa.Table) -> pa.Table:
        index, digests, refused = group["piece"][0].as_py(), group["digest"], group["refused"]
        cells = round.solve(index, digests.filter(pc.invert(refused)), digests.filter(refused))
        return pa.table({"piece": [index], "cells": [cells]})

    piece = functions.arrow_udf(assign, "int")("digest")  # type: ignore[attr-defined]
    groups = digests.withColumn("piece", piece).groupBy("piece")
    solved = groups.applyInArrow(solve, "piece long, cells binary")
    return round.join(base, {index: bytes(cells) for index, cells in solved.toLocalIterator()})
