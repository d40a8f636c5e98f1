import asyncio
import copy
import doctest
import gzip
import io
import pickle
from typing import get_args

import pytest

import bloomwire
from bloomwire import (
    KINDS,
    BloomwireError,
    Filter,
    Geometry,
    Guard,
    GuardCounts,
    Hasher,
    load,
    plan,
    supports,
)

SECRET = bytes(range(16))
kinds = pytest.mark.parametrize("kind", KINDS)
hashes = pytest.mark.parametrize("hash", get_args(bloomwire.HashFunction))


def able(ability):
    return pytest.mark.parametrize("kind", [kind for kind in KINDS if supports(kind, ability)])


def refused(code):
    return pytest.raises(BloomwireError, check=lambda error: error.code == code)


def holding(keys, kind=None, **options):
    """The filter of some keys, which is built if its kind takes no adds."""
    if kind is not None and not supports(kind, "insert"):
        return Filter.build_static(keys, 0.001, **options)
    made = Filter(5000, 0.001, kind=kind, **options)
    made.update(keys)
    return made


def test_manual(run_manual):
    run_manual("languages/python.md")
    run_manual("../README.md")
    assert doctest.testmod(bloomwire) == (0, 3)


@kinds
@hashes
def test_every_key_is_found_and_the_rate_holds(kind, hash):
    made = holding(range(5000), kind=kind, hash=hash)
    assert (made.geometry.kind, made.hasher.hash) == (kind, hash)
    assert all(made.contains_batch(range(5000)))
    assert sum(made.contains_batch(range(5000, 205_000))) < 280
    assert made.estimated_keys() == pytest.approx(5000, rel=0.05)
    assert 0 < made.estimated_rate() < 0.0013
    assert not made.is_overfull()
    if supports(kind, "insert"):
        made.clear()
        assert 7 not in made


@kinds
def test_every_way_of_copying_gives_the_same_file(kind, tmp_path):
    made, path = holding(range(100), kind=kind), tmp_path / "größe.bloom"
    made.metadata = "list 7"
    made.save(path)
    file = made.to_bytes()
    copies = [
        load(path),
        load(bytes(path), mmap=True).copy(),
        load(str(path), mmap=True, verify=False).copy(),
        Filter.from_bytes(memoryview(file)),
        pickle.loads(pickle.dumps(made)),
        copy.copy(made),
        copy.deepcopy(made),
    ]
    for other in copies:
        assert other.to_bytes() == file
        assert not supports(kind, "insert") or other.add("new")
    assert path.read_bytes() == made.to_bytes() == file
    assert (made.metadata, made.file_len) == (b"list 7", len(file))
    assert Filter.from_payload(made.payload(), made.geometry).payload() == made.payload()


def test_a_loaded_filter_outlives_its_file_and_a_mapped_one_a_save(tmp_path):
    path = tmp_path / "f"
    holding(["old"]).save(path)
    loaded = load(path)
    with load(path, mmap=True) as mapped:
        holding(["new"]).save(path)
        assert mapped.contains_batch(["old", "new"]) == [True, False]
        with refused("READ_ONLY"):
            mapped.add("new")
    path.write_bytes(b"")
    assert "old" in loaded


def test_file_errors_name_the_path(tmp_path):
    path = tmp_path / "missing" / "f"
    for call in (load, holding([]).save):
        with pytest.raises(FileNotFoundError) as raised:
            call(path)
        assert raised.value.filename == str(path)
        with pytest.raises(ValueError, match="null"):
            call("a\0b")
    with pytest.raises(ValueError, match="mmap"):
        load(path, verify=False)


def test_damaged_files_are_refused():
    file = Filter(10, 0.01).to_bytes()
    for place in range(len(file)):
        flipped = bytearray(file)
        flipped[place] ^= 1 << place % 8
        for damaged in (flipped, file[:place]):
            with pytest.raises(BloomwireError):
                Filter.from_bytes(damaged)


def test_a_secret_is_needed_and_never_stored():
    made = holding(["key"], secret=SECRET)
    assert "key" in Filter.from_bytes(made.to_bytes(), SECRET)
    assert "key" in copy.deepcopy(made)
    with refused("SECRET_REQUIRED"):
        Filter.from_bytes(made.to_bytes())
    with refused("WRONG_SECRET"):
        Filter.from_bytes(made.to_bytes(), bytes(16))
    with pytest.raises(TypeError, match="secret"):
        pickle.dumps(made)


def test_key_rules():
    made = holding(["Apple pie"], hash="xxh3", seed=2**64 - 1, ignore_case=True, prefix=5)
    assert made.hasher == Hasher("xxh3", 2**64 - 1, True, 5, 0, "text", False)
    assert "APPLEs" in made
    assert [made.contains_prefix(start) for start in ("apple", b"pe", "pears")] == [1, 1, 0]


def test_counting():
    made = holding(["a", "a", "b"], kind="counting")
    assert (made.count("a"), made.remove("a"), made.count("a")) == (2, True, 1)
    assert not made.remove("c")
    classic = made.to_classic()
    assert classic.geometry.kind == "classic"
    assert classic.contains_batch(["a", "b", "c"]) == [True, True, False]
    with refused("UNSUPPORTED"):
        classic.remove("a")


def test_growing_and_shrinking():
    assert holding(range(50_000), kind="scalable").layers > 1
    assert holding(range(50_000)).is_overfull()
    made = holding(range(100))
    made.fold(0.01)
    assert made.geometry.bytes < 400
    made.fold_to(64)
    assert made.geometry.bytes == 64
    assert all(made.contains_batch(range(100)))


def test_combining():
    first, second = holding(range(2000)), holding(range(1000, 3000))
    assert first.estimated_union(second) == pytest.approx(3000, rel=0.05)
    assert first.estimated_intersection(second) == pytest.approx(1000, rel=0.1)
    first |= second
    first |= first
    assert first.to_bytes() == holding(range(3000)).to_bytes()
    first &= second
    assert first.to_bytes() == second.to_bytes()
    with refused("MISMATCH_SEED"):
        first |= holding([], seed=1)
    with pytest.raises(TypeError):
        first | {1}
    with pytest.raises(TypeError, match="expected a Filter"):
        first |= {1}


def test_equality():
    made, closed = holding(range(100)), holding([])
    closed.close()
    labelled = made.copy()
    labelled.metadata = "list 7"
    assert made == holding(reversed(range(100))) == Filter.from_bytes(made.to_bytes())
    assert made not in [
        holding(range(99)),
        holding(range(100), kind="classic"),
        labelled,
        closed,
        7,
    ]
    assert holding([]) != holding([], seed=1) != holding([], seed=1, secret=SECRET)
    assert closed in [closed]
    with pytest.raises(TypeError, match="unhashable"):
        assert made.copy() in {made}


@able("merge")
def test_subsets(kind):
    few, many = holding([1, 1, 1, 2], kind=kind), holding(range(100), kind=kind)
    assert few.issubset(many) and many.issuperset(few) and few <= many >= few and few < many > few
    assert many <= many.copy() and not (
        many < many.copy() or many <= few or holding([-1], kind=kind) <= many
    )
    assert few == holding([1, 1, 1, 2], kind=kind)
    with refused("MISMATCH_SEED"):
        few.issubset(holding([], kind=kind, seed=1))
    with pytest.raises(TypeError):
        assert few <= {1, 2}


def test_len_says_where_the_count_is():
    assert holding([])
    with pytest.raises(TypeError, match="estimated_keys"):
        len(holding([]))


def test_a_digest_serves_only_its_hasher():
    made, digest = holding([], kind="counting"), holding([]).digest("key")
    assert made.add(digest) and "key" in made and made.count(digest) == 1
    assert made.update_reporting([7, digest, "key", made.digest(7), b"x"]) == [1, 0, 0, 0, 1]
    assert made.remove(digest) and made.count("key") == 2
    for use in (holding([], secret=SECRET).__contains__, lambda key: holding([key], secret=SECRET)):
        with refused("MISMATCH_SECRET"):
            use(digest)


def test_sizing():
    assert plan(1e6, 0.01) == plan(1_000_000, 0.01)
    assert plan(0, 0.01) == plan(1, 0.01)
    assert plan(1000, bytes=1024).bytes <= 1024
    assert plan(1000, bits_per_key=16, kind="classic", hashes=3).hashes == 3
    assert plan(1000, 0.01, kind="window", generations=7).generations == 7
    assert plan(1000, 0.01).rate_at(1000) <= 0.01 < plan(1000, 0.01).rate_at(2000)
    growing = plan(1000, 0.01, kind="scalable")
    assert growing.bytes_at(1e5) > 50 * growing.bytes
    textbook = bloomwire.textbook(1_000_000, 0.01)
    assert (textbook.bits, textbook.hashes) == (9_585_059, 7)


@pytest.mark.parametrize("rate", [0, 1, -0.5, float("nan")])
def test_impossible_rates(rate):
    with refused("INVALID_RATE") as raised:
        Filter(10, rate)
    again = pickle.loads(pickle.dumps(raised.value))
    assert (again.code, str(again)) == ("INVALID_RATE", str(raised.value))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("keys", -1),
        ("keys", 2**64),
        ("keys", 1.5),
        ("rate", "1%"),
        ("kind", "quotient"),
        ("hash", "md5"),
        ("seed", -1),
        ("seed", 2**64),
        ("prefix", 2**32 + 1),
        ("ignore_case", "no"),
        ("secret", b"short"),
        ("secret", "sixteen letters!"),
        ("sead", 1),
    ],
)
def test_a_bad_argument_is_named(name, value):
    with pytest.raises((TypeError, ValueError), match=name):
        Filter(**{"keys": 10, "rate": 0.01, name: value})


def test_impossible_sizes():
    with refused("INVALID_GEOMETRY"):
        Geometry("blocked", cells=512, hashes=5)
    with pytest.raises((BloomwireError, MemoryError)):
        Filter(1e15, 0.5)


class Trickle(io.RawIOBase):
    """A file that moves a few bytes a call, as a socket may."""

    def __init__(self):
        self.held = bytearray()

    def write(self, data):
        self.held += data[:50]
        return len(data[:50])

    def read(self, size):
        piece = bytes(self.held[: min(size, 50)])
        del self.held[: len(piece)]
        return piece


def test_file_objects(tmp_path):
    first, keyed, pipe = holding(range(100)), holding([1], secret=SECRET), Trickle()
    first.save(pipe), keyed.save(pipe)
    assert load(pipe) == first and load(pipe, SECRET) == keyed
    with gzip.open(tmp_path / "f", "wb") as file:
        first.save(file)
    with gzip.open(tmp_path / "f") as file:
        assert load(file) == first
    with refused("TRUNCATED"):
        load(io.BytesIO(first.to_bytes()[:-1]))
    with refused("NOT_A_FILTER"), open("/dev/zero", "rb") as endless:
        load(endless)
    with pytest.raises(TypeError, match="rb"):
        load(io.StringIO("BLMW"))
    with pytest.raises(ValueError, match="path"):
        load(io.BytesIO(), mmap=True)


def test_a_guard_skips_only_what_is_absent():
    async def fetch(key):
        return key

    guard, store = Guard(holding(range(3))), {0: 0, 9: "never asked"}
    assert [guard.get(key, store.get) for key in (0, 1, 9)] == [0, None, None]
    assert [asyncio.run(guard.get_async(key, fetch)) for key in (2, 9)] == [2, None]
    with pytest.raises(KeyError):
        guard.get(2, store.__getitem__)
    assert guard.counts == GuardCounts(skipped=2, found=2, false_positives=1)


def test_nothing_prints_the_secret():
    made = holding([], secret=b"Zq" * 8)
    assert "Zq" not in repr([made, made.hasher, made.digest("key"), Guard(made)])
