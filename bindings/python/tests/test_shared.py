"""Filters that processes share: through a file, or by a fork."""

import multiprocessing
import os
import pickle
import signal

import numpy as np
import pytest
from test_filter import SECRET, refused
from test_fork import in_child

import bloomwire
from bloomwire import Concurrent, Filter, Guard, shared

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def test_workers_that_start_at_once_fill_one_filter(tmp_path):
    def work(first):
        with shared(tmp_path / "f", 10_000, 0.001) as users:
            users.update(range(first, 10_000, 4))

    context = multiprocessing.get_context("fork")
    workers = [context.Process(target=work, args=(first,)) for first in range(4)]
    [worker.start() for worker in workers]
    [worker.join() for worker in workers]
    plain = Filter(10_000, 0.001)
    plain.update(range(10_000))
    assert bloomwire.load(tmp_path / "f") == plain


def test_a_killed_worker_loses_no_finished_add(tmp_path):
    def work():
        users = shared(tmp_path / "f")
        users.add("last")
        os.kill(os.getpid(), signal.SIGKILL)

    with shared(tmp_path / "f", 100, 1e-6) as users:
        assert not in_child(work)
        assert "last" in users and Guard(users).get("never", pytest.fail) is None
        users.checkpoint()


def test_it_has_a_filters_usual_calls(tmp_path):
    with shared(tmp_path / "f", bloomwire.plan(1000, 1e-6), secret=SECRET, seed=7) as users:
        assert users.update_reporting([1, "1", 2]) == [True, False, True]
        with shared(tmp_path / "f", secret=SECRET) as again:
            assert (again.geometry, again.hasher) == (users.geometry, users.hasher)
            assert again.contains_batch(np.array([2, 3])).tolist() == [True, False]
        assert round(users.estimated_keys()) == 2 and users.estimated_rate() < 1e-6
        assert not users.is_overfull()
        users.save(tmp_path / "copy")
        assert bloomwire.load(tmp_path / "copy", SECRET) == users.snapshot()
        with refused("IN_USE"):
            users.save(tmp_path / "f")
        with pytest.raises(TypeError, match="secret"):
            pickle.dumps(users)
    with refused("INVALID_HANDLE"):
        users.checkpoint()


def test_a_pickle_names_the_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with shared("f", 100, 1e-6) as users:
        monkeypatch.chdir("/")
        pickle.loads(pickle.dumps(users)).add("there")
        assert "there" in users


def test_other_parameters_are_an_error(tmp_path):
    path = tmp_path / "f"
    with pytest.raises(FileNotFoundError):
        shared(path)
    with refused("UNSUPPORTED"):
        shared(path, 100, 0.01, kind="counting")
    shared(path, 1000, 0.01).close()
    with refused("MISMATCH_SIZE"):
        shared(path, 2000, 0.01)
    with refused("MISMATCH_SEED"):
        shared(path, 1000, 0.01, seed=1)
    for partly in ({"rate": 0.01}, {"keys": 1000}, {"seed": 1}, {"kind": "classic"}):
        with pytest.raises(TypeError, match="rate"):
            shared(path, **partly)


def test_a_copy_that_may_lack_keys_is_refused(tmp_path):
    with shared(tmp_path / "f", 100, 0.01) as users:
        users.add("key")
        (tmp_path / "early").write_bytes((tmp_path / "f").read_bytes())
        users.checkpoint()
        (tmp_path / "late").write_bytes((tmp_path / "f").read_bytes())
    with refused("UNSAVED"):
        shared(tmp_path / "early")
    assert "key" in shared(tmp_path / "late")


def test_a_forked_child_shares_a_concurrent_filter():
    made = Concurrent(100, 1e-6)
    assert in_child(lambda: made.add("from the child"))
    assert "from the child" in made
