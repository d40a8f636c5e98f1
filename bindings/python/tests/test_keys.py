"""However a key is given, it is the same bytes, or an error."""

import array
import hashlib

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from bloomwire import BloomwireError, Filter, _numpy

TEXTS = ["", "apple", "a\0b", "pear", "apple", "x" * 40]
WORDS = [
    *TEXTS,
    "Größe €😀",
    "\x7f\x80\u07ff\u0800\ud7ff\ue000\uffff\U00010000\U0010ffff",
    "\u0100",
]
BYTES = [word.encode() for word in WORDS]
HASHES = [b"\1\2\3\0", b"\0\0\0\0", b"\xff\0\xff\1"]
SIGNED = [0, 7, -1, -128, 127, 7]
UNSIGNED = [0, 7, 255, 128]
WIDE = [2**64 - 1, 2**63, 5]


class Foreign:
    """A column from some other library, which speaks only Arrow's C interface."""

    def __init__(self, values):
        self.__arrow_c_stream__ = pa.chunked_array([values]).__arrow_c_stream__


def unaligned(values):
    return np.frombuffer(b"\0" + np.array(values).tobytes(), np.int64, offset=1)


COLUMNS = [
    (WORDS, WORDS),
    (WORDS, tuple(map(bytearray, BYTES))),
    (WORDS, [memoryview(word) for word in BYTES]),
    (SIGNED, array.array("h", SIGNED)),
    (SIGNED, list(np.array(SIGNED, np.int8))),
    *[(SIGNED, np.array(SIGNED, dtype)) for dtype in ("i1", "i2", "i4", "i8", ">i4", ">i8", "O")],
    *[(UNSIGNED, np.array(UNSIGNED, dtype)) for dtype in ("u1", "u2", "u4", ">u8")],
    (WIDE, np.array(WIDE, np.uint64)),
    (SIGNED[::-2], np.array(SIGNED)[::-2]),
    (SIGNED, unaligned(SIGNED)),
    (SIGNED, np.ma.array(SIGNED)),
    *[
        (keys, np.array(keys, dtype))
        for keys in (TEXTS, WORDS)
        for dtype in ("U", ">U50", "T", "O")
    ],
    (TEXTS[::2], np.array(TEXTS)[::2]),
    (["", ""], np.array(["", ""])),
    (["a", "bcd"], np.array(["a", "bcd"])),
    (["", "Größe", "a\tb"], np.array([b"", "Größe".encode(), b"a\tb"])),
    ([b"\xff\0\1", b"\0\0\2"], np.array([b"\xff\0\1", b"\0\0\2"])),
    (HASHES, np.array(HASHES, "V4")),
    *[(SIGNED, pa.array(SIGNED, dtype)) for dtype in ("int8", "int16", "int32", "int64")],
    (UNSIGNED, pa.array(UNSIGNED, pa.uint8())),
    (WIDE, pa.array(WIDE, pa.uint64())),
    (SIGNED, pa.array(unaligned(SIGNED))),
    (SIGNED, pa.array([None, *SIGNED])[1:]),
    *[
        (WORDS[1:], pa.array(WORDS, dtype)[1:])
        for dtype in ("string", "large_string", "string_view")
    ],
    *[
        (WORDS[2:], pa.array(BYTES, dtype)[2:])
        for dtype in ("binary", "large_binary", "binary_view")
    ],
    (["", ""], pa.array(["", ""])),
    (HASHES[1:], pa.array(HASHES, pa.binary(4))[1:]),
    (WORDS[1:], pa.array(WORDS).dictionary_encode()[1:]),
    (WORDS, pa.chunked_array([WORDS[:2], [], WORDS[2:]], pa.string())),
    (WORDS, Foreign(WORDS)),
    *[(WORDS, pd.Series(WORDS, dtype=dtype)) for dtype in (None, object, "string", "category")],
    *[(SIGNED, pd.Series(SIGNED, dtype=dtype)) for dtype in (None, "Int8", "int32[pyarrow]")],
    *[(WORDS, pl.Series(WORDS, dtype=dtype)) for dtype in (None, pl.Categorical, pl.Object)],
    (WORDS, pl.Series(BYTES)),
    (SIGNED, pl.Series(SIGNED, dtype=pl.Int16)),
    (WORDS, pd.Index(WORDS)),
    (WORDS, pd.array(WORDS)),
    *[([], empty) for empty in ([], np.array([]), pa.array([]), pd.Series([]))],
]


def listed(answers):
    return answers if isinstance(answers, list) else answers.tolist()


@pytest.mark.parametrize(("keys", "column"), COLUMNS)
def test_a_column_equals_its_keys(keys, column):
    single, batched, reporting = (Filter(100, 1e-6, kind="counting") for _ in range(3))
    new = [single.add(key) for key in keys]
    assert listed(batched.contains_batch(column)) == [False] * len(keys)
    assert batched.update(column) is None
    assert listed(reporting.update_reporting(column)) == new
    assert batched.to_bytes() == reporting.to_bytes() == single.to_bytes()
    assert listed(single.contains_batch(column)) == [True] * len(keys)


def test_answers_come_in_the_callers_form():
    made = Filter(100, 1e-6)
    made.add(2)
    assert made.contains_batch(key for key in (1, 2))[1] is True
    assert made.contains_batch(pa.array([1, 2])) == pa.array([False, True])
    for column in (np.array([1, 2]), pd.Series([1, 2])):
        assert column[made.contains_batch(column)].tolist() == [2]
    assert pl.Series([1, 2]).filter(made.contains_batch(pl.Series([1, 2]))).to_list() == [2]


@pytest.mark.parametrize("form", [np.array, pa.array, list])
@pytest.mark.parametrize("dtype", [int, str])
def test_long_columns_keep_their_order(form, dtype):
    numbers = np.arange(_numpy.STEP + 5)
    made = Filter(100, 1e-12)
    made.update([dtype(3), dtype(_numpy.STEP + 1)])
    answers = made.contains_batch(form(numbers.astype(dtype)))
    assert numbers[np.asarray(answers)].tolist() == [3, _numpy.STEP + 1]


def test_long_keys():
    keys = [bytes([i]) * (100_000 + i) for i in range(10)]
    made = Filter(100, 1e-6)
    made.update(keys)
    assert all(key in made for key in keys)


def test_binary_keys_whose_zeros_numpy_drops_are_an_error():
    digests = [hashlib.sha1(b"%d" % i).digest() for i in range(10_000)]
    cut = next(digest for digest in digests if digest.endswith(b"\0"))
    made = Filter(10_000, 1e-6)
    for keys in (digests, [cut], [b"a\0b", b"c"], [(7).to_bytes(4, "little")]):
        for call in (made.update, made.contains_batch):
            with pytest.raises(ValueError, match=rf'view\("V{len(keys[0])}"\)'):
                call(np.array(keys))
    assert made.estimated_keys() == 0
    made.update(np.array(digests).view("V20"))
    assert all(made.contains_batch(digests))


@pytest.mark.parametrize(
    "form",
    [
        list,
        iter,
        pa.array,
        pl.Series,
        pd.Series,
        lambda keys: pd.Series(keys, dtype=object),
        lambda keys: pd.Series(keys, dtype="string").tolist(),
        lambda keys: pl.Series(keys, dtype=pl.Object),
        lambda keys: pa.array(keys).dictionary_encode(null_encoding="encode"),
        lambda keys: np.array(keys, object),
        lambda keys: np.ma.masked_equal([int(key or 0) for key in keys], 0),
        lambda keys: pd.Series([key and int(key) for key in keys], dtype="Int64"),
    ],
)
def test_the_choice_for_nulls(form):
    made, keys = Filter(100, 1e-9), ["1", None, "2", None]
    with pytest.raises((TypeError, ValueError)):
        made.copy().update(form(keys))
    made.update(form(keys[:2]), nulls="skip")
    assert listed(made.contains_batch(form(keys), nulls="skip")) == [1, 0, 0, 0]
    assert listed(made.update_reporting(form(keys), nulls="keep")) == [0, 1, 1, 1]
    assert Filter.build_static(form(keys), nulls="skip") == Filter.build_static([1, 2])
    with pytest.raises(ValueError, match="nulls"):
        made.update(form(keys), nulls="drop")


def test_zeros_that_end_a_key_of_fixed_length_are_kept():
    made = Filter(100, 1e-6, key_length=4)
    made.update(np.array(HASHES, "S4"))
    assert made.contains_batch(HASHES) == [True] * 3


@pytest.mark.parametrize(
    "key",
    [
        None,
        1.0,
        np.float64(1),
        (),
        ((1, 2), 3),
        (1, None),
        [1],
        np.arange(3),
        2**64,
        -(2**63) - 1,
        "\ud800",
    ],
)
def test_what_is_no_key_is_an_error(key):
    made = Filter(100, 0.01, kind="counting")
    batched = [lambda key: made.update([key]), lambda key: made.contains_batch([key])]
    for call in (made.add, made.__contains__, made.remove, made.count, *batched):
        with pytest.raises((TypeError, OverflowError, UnicodeEncodeError)):
            call(key)
    assert made.estimated_keys() == 0


@pytest.mark.parametrize(
    "column",
    [
        "apple",
        b"apple",
        7,
        np.array([1.0]),
        np.array([True]),
        np.array([1], "datetime64[s]"),
        np.zeros(2, [("a", "i4"), ("b", "f4")]),
        np.zeros((2, 2), np.uint8),
        np.ma.array([1, 2], mask=[0, 1]),
        np.array(["\ud800"]),
        pa.array([1.0]),
        pa.array([1, None]),
        pa.array([None, "a"]).dictionary_encode(null_encoding="encode"),
        pa.table({"a": [1], "b": [None]}),
        pd.Series([1, None]),
        pd.Series([1, None], dtype="Int64"),
        pl.Series([1, None]),
        pl.Series([1.0]),
        pl.DataFrame({"a": [1.5]}),
        pd.DataFrame(),
    ],
)
def test_what_is_no_column_of_keys_is_an_error(column):
    made = Filter(100, 0.01)
    for call in (made.update, made.contains_batch):
        with pytest.raises((TypeError, ValueError)):
            call(column)
    assert made.estimated_keys() == 0


@pytest.mark.parametrize("form", [list, np.array, pa.array, pd.Series])
def test_a_spelling_never_reads_as_absent(form):
    for key_type in ("int", "hex"):
        with pytest.raises(TypeError, match="would not match"):
            Filter(100, 0.01, key_type=key_type, verbatim=True).contains_batch(form(["12345678"]))
    with pytest.raises(BloomwireError, match="length"):
        Filter(100, 0.01, key_length=20).contains_batch(form(["ab" * 20]))


@pytest.mark.parametrize("bad", [None, b"too long for it"])
def test_keys_before_a_bad_one_are_kept(bad):
    made = Filter(10_000, 1e-6, key_length=8)
    keys = iter([*range(3000), bad, 3000])
    with pytest.raises((TypeError, BloomwireError)):
        made.update(keys)
    made.update(keys)
    assert all(made.contains_batch(range(3001)))
