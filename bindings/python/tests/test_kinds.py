"""What the elastic, timed, cuckoo and static kinds, mix64 and the Unicode rules add."""

import time
from datetime import timedelta

import numpy as np
import pyarrow as pa
import pytest
from test_filter import refused

from bloomwire import BloomwireError, Concurrent, Filter


def test_an_elastic_filter_grows_merges_and_folds():
    whole, few, many = (Filter(rate=0.01) for _ in range(3))
    assert (whole.geometry.kind, whole.geometry.capacity) == ("elastic", 2**32)
    for made, keys in ((whole, range(50_000)), (few, range(10)), (many, range(10, 50_000))):
        made.update(keys)
    assert few | many == whole
    with refused("NOT_REMOVABLE"):
        whole.remove(1)
    whole.fold(0.01)
    assert whole.file_len < 50_000 * 12 / 8 and all(whole.contains_batch(range(50_000)))
    assert few <= whole and not whole <= few
    with pytest.raises(TypeError, match="needs a rate"):
        Filter(0.01)


def test_an_elastic_filter_counts_copies_up_to_its_ceiling():
    made = Filter(rate=1e-6, max_keys=100, removable=True)
    made.update(["twice", "twice", *range(99)])
    with refused("FULL"):
        made.add("one too many")
    assert made.remove("twice") and made.count("twice") == 1
    assert all(made.contains_batch(range(99)))
    with refused("INVALID_CEILING"):
        Filter(10, 0.01, kind="blocked", max_keys=100)


def test_a_clock():
    made = Filter(100, 1e-6, kind="timed")
    with refused("NO_CLOCK"):
        made.advance(1)
    made.start_clock(100, 2**63)
    made.update([7, "key"])
    assert made.advance(2**63 + 100) and not made.advance(2**63 + 50)
    assert Filter.from_bytes(made.to_bytes()).clock() == (100, 2**63 + 100, "own")
    for key in (7, "key"):
        assert [made.contains_at(key, 2**63 + later) for later in (0, 100, 300)] == [1, 1, 0]
    with pytest.raises(ValueError, match="now"):
        made.advance(-1)


@pytest.mark.parametrize("duration", [600, 599.9999, timedelta(minutes=10)])
def test_a_wall_clock_runs_by_itself(duration):
    recent, stored = (Filter(100, 1e-6, kind="timed") for _ in range(2))
    recent.start_wall_clock(duration)
    assert (recent.clock().duration, recent.clock().unit) == (600_000, "millis")
    stored.start_clock(600, int(time.time()) - 3600)
    assert stored.add("old") and "old" in stored
    stored.set_clock_unit("seconds")
    assert "old" not in stored and stored.add("new")
    assert stored.contains_batch(["old", "new"]) == [False, True]
    with refused("CLOCK_BEHIND"):
        stored.advance(1)


@pytest.mark.parametrize("cls", [Filter, Concurrent])
@pytest.mark.parametrize("form", [iter, np.array])
def test_reporting_stops_before_new_keys_are_called_repeats(cls, form):
    seen = cls(10_000, 0.001)
    with refused("OVERFULL"):
        seen.update_reporting(form(range(100_000)))
    assert seen.estimated_rate() < 0.002


def test_a_full_cuckoo_filter_says_so_and_loses_nothing():
    made, added = Filter(100, 0.001, kind="cuckoo"), 0
    with refused("FULL"):
        for added in range(10_000):
            made.add(added)
    assert added >= 100 and all(made.contains_batch(range(added)))
    assert made.count(7) == 1 and made.remove(7) and 7 not in made


@pytest.mark.parametrize("cls", [Filter, Concurrent])
def test_mix64_takes_only_8_bytes(cls):
    made = cls(100, 1e-6, hash="mix64")
    with refused("KEY_LENGTH"):
        made.update([b"8  bytes", b"short"])
    assert b"8  bytes" in made and made.hasher.key_length == 8


@pytest.mark.parametrize("rule", [{"ignore_case": True}, {"unicode": "nfc"}])
@pytest.mark.parametrize("keys", [[7], ["a", 7, "b"], np.arange(3), pa.array([7])])
def test_rules_for_text_refuse_integers(rule, keys):
    made = Filter(100, 0.01, **rule)
    made.update([])
    for call in (
        lambda: 7 in made,
        lambda: 7 in Concurrent(100, 0.01, **rule),
        lambda: made.add(7),
        lambda: made.update(keys),
        lambda: Filter.build_static(keys, **rule),
    ):
        with refused("INTEGER_AS_TEXT"):
            call()


def test_unicode():
    made = Filter(100, 1e-6, unicode="caseless")
    with refused("INVALID_TEXT"):
        made.update(["Größe", b"\xff"])
    assert made.hasher.unicode == "caseless" and "caseless" in repr(made.hasher)
    for form in (list, np.array, pa.array):
        assert np.all(made.contains_batch(form(["GRO\u0308SSE"])))
    with refused("INVALID_TEXT"):
        assert b"\xff" in made


def test_a_static_filter_depends_on_its_keys_alone(tmp_path):
    keys, never = np.arange(200_000), np.arange(200_000, 400_000)
    made = Filter.build_static(keys, 0.01, exclude=never)
    assert (
        made.is_exact() and made.contains_batch(keys).all() and not made.contains_batch(never).any()
    )
    again = iter([*keys[::-1].tolist(), 7])
    assert made == Filter.build_static(
        again, exclude=pa.array(never), threads=1, spill_to=tmp_path, memory=1
    )
    assert not (Filter.build_static([]).is_exact() or 7 in Filter.build_static([]))
    for change in (lambda: made.add(1), lambda: Filter(10, 0.01, kind="static")):
        with refused("IMMUTABLE"):
            change()
    with pytest.raises(FileNotFoundError):
        Filter.build_static(keys, spill_to=tmp_path / "missing")


def test_an_amended_list_is_exact():
    old = Filter.build_static(range(5000), exclude=range(5000, 20_000), secret=bytes(16))
    new = old.amended(range(10, 5010), exclude=[*range(10), *range(5010, 20_000)])
    assert new.contains_batch(range(20_000)) == [10 <= key < 5010 for key in range(20_000)]
    assert old.amendment is None
    assert new.amendment == (new.file_len - old.file_len, 20, 0, False)
    with refused("MISMATCH_KIND"):
        Filter(10, 0.01).amended([], exclude=[])


@pytest.mark.parametrize("form", [list, np.array, pa.array])
@pytest.mark.parametrize("never", [["x", "ADA", "yy"], ["BOB", "ADA"]])
def test_a_key_on_both_lists_is_named(form, never):
    with pytest.raises(BloomwireError, match="'ADA'"):
        Filter.build_static(["ada"], exclude=form(never), ignore_case=True)


def test_a_spilled_key_on_both_lists_is_named(tmp_path):
    with pytest.raises(BloomwireError, match=": 17$"):
        Filter.build_static(np.arange(500_000), exclude=[-1, 17], spill_to=tmp_path, memory=1)
