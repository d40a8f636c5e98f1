"""A child made by `fork` can use a filter that another thread was inside."""

import os
import signal
import threading

import numpy as np
import pytest

from bloomwire import Concurrent, Filter

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
KEYS = np.arange(200_000)


def in_child(work):
    if (child := os.fork()) == 0:
        signal.alarm(60)
        try:
            os._exit(0 if work() else 1)
        finally:
            os._exit(2)
    return os.waitpid(child, 0)[1] == 0


@pytest.mark.parametrize("cls", [Filter, Concurrent])
@pytest.mark.parametrize("call", ["update", "contains_batch"])
def test_during_batches(cls, call):
    made, stop = cls(1e7, 0.01), threading.Event()
    made.update(KEYS)

    def busy():
        while not stop.is_set():
            getattr(made, call)(KEYS)

    def use():
        made.update(-KEYS)
        found = made.add(f"new in {os.getpid()}") and made.contains_batch(KEYS).all()
        made.close()
        return found

    threads = [threading.Thread(target=busy) for _ in range(2)]
    [thread.start() for thread in threads]
    try:
        assert all(in_child(use) for _ in range(5))
    finally:
        stop.set()
        [thread.join() for thread in threads]


def test_a_child_never_inherits_half_a_batch():
    made = Filter(100, 1e-9, kind="scalable")
    thread = threading.Thread(target=made.update, args=(KEYS,))
    thread.start()
    assert all(
        in_child(lambda: made.contains_batch(KEYS).sum() in (0, len(KEYS))) for _ in range(3)
    )
    thread.join()


def test_during_a_save_that_blocks(tmp_path):
    made, pipe = Filter(1e6, 0.01), tmp_path / "pipe"
    os.mkfifo(pipe)
    thread = threading.Thread(target=made.save, args=(pipe,))
    thread.start()
    with pipe.open("rb") as reader:
        assert in_child(lambda: made.add("new"))
        assert reader.read() == made.to_bytes()
    thread.join()
