import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest
from test_filter import able

from bloomwire import BloomwireError, Concurrent, Filter

USES = {
    "in": lambda f: 1 in f,
    "add": lambda f: f.add(1),
    "remove": lambda f: f.remove(1),
    "count": lambda f: f.count(1),
    "digest": lambda f: f.digest(1),
    "subset": lambda f: f.issubset(f),
    "prefix": lambda f: f.contains_prefix(b"a"),
    "list": lambda f: f.contains_batch([1]),
    "no keys": lambda f: f.update([]),
    "array": lambda f: f.update(np.arange(3)),
    "turn": lambda f: f.turn(),
    "clear": lambda f: f.clear(),
    "fold": lambda f: f.fold(0.5),
    "copy": lambda f: f.copy(),
    "union": lambda f: Filter(10, 0.01) | f,
    "own union": lambda f: f.__ior__(f),
    "estimate": lambda f: f.estimated_union(f),
    "overfull": lambda f: f.is_overfull(),
    "geometry": lambda f: f.geometry,
    "payload": lambda f: f.payload(),
    "bytes": lambda f: f.to_bytes(),
    "save": lambda f: f.save("never-written"),
}


@pytest.fixture(autouse=True)
def frequent_thread_switches():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)


def together(*works):
    start = threading.Barrier(len(works))

    def run(work):
        start.wait()
        return work()

    with ThreadPoolExecutor(len(works)) as pool:
        return list(pool.map(run, works))


@pytest.mark.parametrize("use", USES.values(), ids=USES)
def test_a_closed_or_unmade_filter_raises(use):
    with Filter(10, 0.01) as closed:
        closed.close()
    for dead in (closed, Filter.__new__(Filter)):
        with pytest.raises(BloomwireError, match="closed"):
            use(dead)
        assert "closed" in repr(dead)


def test_a_key_or_an_iterator_closes_the_filter():
    class Closing:
        def __index__(self):
            made.close()
            return 1

    for use in (lambda f: Closing() in f, lambda f: f.contains_batch([*range(5000), Closing()])):
        made = Filter(10, 0.01)
        with pytest.raises(BloomwireError, match="closed"):
            use(made)


def test_an_iterator_reuses_its_buffer_and_the_filter():
    made, buffer = Filter(10, 1e-6, kind="scalable"), bytearray()

    def keys():
        for size in range(3000):
            buffer[:] = b"x" * size
            made.add(size)
            yield buffer

    made.update(keys())
    assert all(b"x" * size in made and size in made for size in range(3000))


@pytest.mark.parametrize("cls", [Filter, Concurrent])
def test_an_iterator_overwrites_what_its_views_show(cls):
    made, buffer, number = cls(10_000, 1e-6), memoryview(bytearray(4)), np.zeros((), np.int64)

    def keys():
        for i in range(3000):
            buffer[:], number[()] = i.to_bytes(4), i
            yield from (buffer, buffer[::-2], number, f"text {i}")

    made.update(keys())
    for i in range(3000):
        assert all(key in made for key in (i.to_bytes(4), i.to_bytes(4)[::-2], i, f"text {i}"))


def test_a_filter_keeps_no_hold_on_its_source():
    made = Filter(10, 0.01)
    made.add("key")
    file = bytearray(made.to_bytes())
    opened = Filter.from_bytes(file)
    file[:] = b""
    assert "key" in opened


def test_arrow_offsets_that_leave_their_buffer_are_refused():
    offsets = np.array([0, 1, 2], np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"ab")]
    column = pa.Array.from_buffers(pa.binary(), 2, buffers)
    for wrong in (1000, -1):
        offsets[1] = wrong
        with pytest.raises(BloomwireError, match="offsets"):
            Filter(10, 0.01).contains_batch(column)


def test_calls_keep_no_references():
    made, key, keys = Filter(10, 0.01), str(2**70), np.arange(3)
    before = [sys.getrefcount(value) for value in (made, key, keys)]
    for _ in range(100):
        made.add(key), made.update([key]), made.contains_batch(keys), made | made
        with pytest.raises(TypeError):
            made.update([key, None])
    assert [sys.getrefcount(value) for value in (made, key, keys)] == before


@able("insert")
def test_threads_lose_no_key(kind, tmp_path):
    made = Filter(100 if kind == "scalable" else 500_000, 0.01, kind=kind)
    early, batches = np.arange(-20_000, 0), np.arange(320_000).reshape(2, 8, -1)
    made.update(early)

    def save():
        for _ in range(3):
            made.save(tmp_path / "f")
            assert Filter.from_bytes((tmp_path / "f").read_bytes()).contains_batch(early).all()

    answers = together(
        lambda: all(made.contains_batch(early).all() for _ in range(8)),
        lambda: all(key in made for key in range(-20_000, 0)),
        lambda: [made.update(batch) for batch in batches[0]],
        lambda: [made.update(batch) for batch in batches[1]],
        lambda: [made.add(key) for key in range(320_000, 330_000)],
        save,
    )
    assert answers[:2] == [True, True]
    assert made.contains_batch(np.arange(-20_000, 330_000)).all()


def test_threads_fill_a_concurrent_filter():
    plain, early, batches = Filter(1e6, 0.01), Filter(1e6, 0.01), np.arange(200_000).reshape(4, -1)
    early.add("early")
    plain.update(["early", *range(-1000, 200_000)])
    with Concurrent.create(plain.geometry) as shared:
        together(
            *[lambda batch=batch: shared.update(batch) for batch in batches],
            lambda: [shared.add(key) for key in range(-1000, 0)],
            lambda: shared.__ior__(early),
            shared.snapshot,
        )
        assert shared.snapshot() == plain and shared.hasher == plain.hasher
        assert "early" in shared and shared.contains_batch(batches[0]).all()
    for name in ("in", "add", "digest", "list", "array"):
        with pytest.raises(BloomwireError, match="closed"):
            USES[name](shared)
    with pytest.raises(BloomwireError, check=lambda error: error.code == "UNSUPPORTED"):
        Concurrent(10, 0.01, kind="counting")


def test_threads_merge_each_way_and_shrink():
    keys = np.arange(50_000)
    first, second = Filter(1e6, 0.01), Filter(1e6, 0.01)
    together(
        lambda: [(first.update(keys[::2]), first.__ior__(second)) for _ in range(20)],
        lambda: [(second.update(keys[1::2]), second.__ior__(first)) for _ in range(20)],
    )
    first |= second
    found, _ = together(
        lambda: all(first.contains_batch(keys).all() for _ in range(20)),
        lambda: [first.fold_to(size) for size in range(1_000_000, 0, -200_000)],
    )
    assert found


@pytest.mark.parametrize("cls", [Filter, Concurrent] * 3)
def test_closing_waits_for_a_running_batch(cls):
    made, keys = cls(1e7, 0.01), np.arange(100_000)
    made.update(keys)
    running = threading.Event()

    def query():
        with pytest.raises(BloomwireError, match="closed"):
            while made.contains_batch(keys).all():
                running.set()

    together(query, query, lambda: running.wait(30) and made.close())
