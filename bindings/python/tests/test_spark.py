"""On a real Spark, whose two executors are processes of their own."""

import os
import sys

import pytest
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

import bloomwire.spark
from bloomwire import BloomwireError, Filter
from bloomwire.spark import build, might_contain

ROWS = 60_000
SECRET = bytes(range(16))
NUMBERS = [i - 100 for i in range(ROWS) if i % 7]


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("spark")
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    quick_start = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.extraJavaOptions": quick_start,
        "spark.executor.extraJavaOptions": quick_start,
        "spark.executorEnv.PYTHONPATH": os.pathsep.join(sys.path),
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.scheduler.maxRegisteredResourcesWaitingTime": "120s",
        "spark.sql.execution.arrow.maxRecordsPerBatch": "1000",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(scratch),
        "spark.ui.enabled": "false",
    }
    with (
        SparkSession.builder.master("local-cluster[2,1,1024]")
        .config(map=settings)
        .getOrCreate() as session
    ):
        yield session


@pytest.fixture(scope="module")
def frame(spark):
    number = F.when(F.col("id") % 7 != 0, F.col("id") - 100).cast("int")
    text = F.concat(F.lit("Größe "), number)
    columns = {"number": number, "text": text, "raw": text.cast("binary")}
    return spark.range(ROWS, numPartitions=10).withColumns(columns)


def one_machine(keys, *sizing, **options):
    made = Filter(*sizing, **options)
    made.update(keys)
    return made


def test_executors_are_separate_processes(spark):
    context = spark.sparkContext
    tasks = context.parallelize(range(2), 2).barrier()
    parents = tasks.mapPartitions(lambda _: [os.getppid()]).collect()
    assert len(set(parents) - {os.getpid()}) == 2


def test_a_tree_of_pieces_equals_one_machine(frame, monkeypatch):
    monkeypatch.setattr(bloomwire.spark, "_PIECE_BYTES", 1 << 14)
    built = build(frame, "number", tasks=10)
    assert built.geometry.bytes > 3 << 14
    assert built.to_bytes() == one_machine(NUMBERS, len(NUMBERS), 0.01).to_bytes()


def test_text_with_a_secret(frame):
    options = {"kind": "classic", "secret": SECRET, "ignore_case": True}
    built = build(frame, "text", ROWS, 1e-4, **options)
    expected = one_machine((f"größe {i}" for i in NUMBERS), ROWS, 1e-4, **options)
    assert built.to_bytes() == expected.to_bytes()
    assert frame.where(might_contain(built, "raw", SECRET)).count() == len(NUMBERS)
    with pytest.raises(BloomwireError, match="secret"):
        might_contain(built, "raw")


def test_counters_add_up(frame):
    built = build(frame, F.col("id") % 5000, 5000, kind="counting", hash="xxh3")
    expected = one_machine(
        (i % 5000 for i in range(ROWS)), 5000, 0.01, kind="counting", hash="xxh3"
    )
    assert built.to_bytes() == expected.to_bytes()


@pytest.mark.parametrize("options", [{"secret": SECRET}, {"removable": True, "max_keys": 1e5}])
def test_an_elastic_filter_equals_one_machine(frame, monkeypatch, options):
    monkeypatch.setattr(bloomwire.spark, "_PIECE_BYTES", 1 << 14)
    built = build(frame, F.col("id") % 25_000, kind="elastic", tasks=10, **options)
    assert built == one_machine((i % 25_000 for i in range(ROWS)), rate=0.01, **options)


@pytest.mark.parametrize("kind", ["blocked", "static"])
def test_several_columns_are_one_key(frame, kind):
    few, rows = frame.where("id < 700"), [(i, f"größe {i}") for i in NUMBERS if i < 600]
    built = build(few, ["number", F.col("text")], kind=kind, ignore_case=True)
    if kind == "static":
        assert built == Filter.build_static(rows, ignore_case=True)
    else:
        assert built == one_machine(rows, len(rows), 0.01, kind=kind, ignore_case=True)
    answers = few.groupBy(might_contain(built, ["number", "raw"])).count().collect()
    assert dict(answers) == {True: 600, None: 100}


def test_a_blocklist_equals_one_machine(spark):
    entries = ["||ads.example^", "a.b.c.example", "*.cdn.example", "lone.example"]
    frame = spark.createDataFrame(zip(entries), "entry string")
    built = build(frame, "entry", key_type="domain", tasks=2)
    assert built == one_machine(entries, 4, 0.01, key_type="domain")


def test_a_damaged_piece_is_an_error():
    [piece] = bloomwire.spark._piece(0, 64, b"cells").to_pylist()
    assert bloomwire.spark._checked(piece) == b"cells"
    for damage in ({"cells": b"bells"}, {"start": 0}):
        with pytest.raises(BloomwireError, match="damaged"):
            bloomwire.spark._checked(piece | damage)


def test_a_static_filter_of_several_pieces_equals_one_machine(spark):
    keys = spark.range(200_000, numPartitions=3).select((F.col("id") % 140_000).alias("id"))
    built = build(keys, "id", rate=0.003, kind="static", hash="xxh3")
    assert built.to_bytes() == Filter.build_static(range(140_000), 0.003, hash="xxh3").to_bytes()


def test_an_exact_list_equals_one_machine(frame):
    options = {"secret": SECRET, "ignore_case": True}
    denied, issued = frame.where("number < 900"), frame.where("number >= 900")
    built = build(denied, "text", kind="static", exclude=issued, **options)
    keys = [f"größe {i}" for i in NUMBERS if i < 900]
    never = [f"größe {i}" for i in NUMBERS if i >= 900]
    assert built.to_bytes() == Filter.build_static(keys, 0.01, exclude=never, **options).to_bytes()
    with pytest.raises(BloomwireError, match="Größe 899"):
        build(denied, "text", kind="static", exclude=frame.where("number >= 899"))


def test_no_rows(frame):
    empty = build(frame.where("id < 0"), "raw", kind="static")
    assert empty.to_bytes() == Filter.build_static([], 0.01).to_bytes()
    assert build(frame.where("id < 0"), "raw", kind="elastic") == Filter(rate=0.01)
    assert build(frame.where("id < 0"), "raw", 10).to_bytes() == Filter(10, 0.01).to_bytes()


def test_answers_equal_the_drivers_and_null_stays_null(frame):
    made = one_machine(range(0, ROWS, 2), ROWS // 2, 0.05)
    rows = frame.select("number", might_contain(made, "number")).collect()
    assert len(rows) == ROWS
    assert all(answer is (None if key is None else key in made) for key, answer in rows)


def test_what_cannot_work_is_refused_before_a_job_starts(frame):
    with pytest.raises(TypeError, match="double"):
        build(frame, F.col("id") / 2)
    with pytest.raises(TypeError, match="would not match"):
        build(frame, "text", key_type="int", verbatim=True)
    with pytest.raises(ValueError, match="cannot merge"):
        build(frame, "id", kind="scalable")
    with pytest.raises(ValueError, match="static"):
        build(frame, "id", exclude=frame)
    with pytest.raises(BloomwireError, match="rate"):
        build(frame, "id", rate=2)


def test_manual(spark, run_manual):
    run_manual("guides/spark.md", spark=spark)
