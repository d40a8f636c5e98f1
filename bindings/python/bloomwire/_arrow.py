"""Arrow's arrays as batches."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from ._hasher import Hasher, check_takes_text, is_for_text
from ._identifiers import check_rules
from ._keys import STEP, Buffers, Part
from ._names import KEY_TYPE

TEXT = (pa.string(), pa.large_string(), pa.string_view())
OFFSET_WIDTHS = {pa.string(): 4, pa.binary(): 4, pa.large_string(): 8, pa.large_binary(): 8}


def parts(keys: Any, hasher: Hasher) -> Iterator[Part]:
    column = _column(keys)
    _check_no_nulls(column)
    for chunk in column.chunks:
        for start in range(0, len(chunk), STEP):
            yield _part(chunk.slice(start, STEP), hasher)


def _column(keys: Any) -> Any:
    return pa.chunked_array([pa.array(keys)] if hasattr(keys, "__arrow_c_array__") else keys)


def columns(keys: Any) -> list[Any] | None:
    """The columns of a table or of structs, in which a null row has null parts. Else None."""
    column = _column(keys)
    return column.flatten() if pa.types.is_struct(column.type) else None


def integers_as_text(keys: Any) -> Any:
    column = _column(keys)
    values = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    return column.cast(pa.large_string()) if pa.types.is_integer(values) else column


def without_nulls(keys: Any) -> tuple[Any, Any]:
    """The keys that are not null, and a NumPy mask of their places."""
    column = _column(keys)
    if pa.types.is_dictionary(column.type):  # whose values may be null too
        chunks = [_without_views(chunk.dictionary).take(chunk.indices) for chunk in column.chunks]
        column = pa.chunked_array(chunks, None if chunks else column.type.value_type)
    valid = column.is_valid()
    return _without_views(column).filter(valid), valid.to_numpy()


def _check_no_nulls(array: Any) -> None:
    if array.null_count:
        raise ValueError('a null is not a key: fill the nulls, or give nulls="skip"')


def _part(array: Any, hasher: Hasher) -> Buffers:
    if pa.types.is_dictionary(array.type):
        array = _without_views(array.dictionary).take(array.indices)
        _check_no_nulls(array)
    if getattr(array.type, "extension_name", None) == "arrow.uuid":
        check_rules(KEY_TYPE[hasher.key_type], hasher.verbatim, is_for_text(hasher))
        array = array.storage
    if array.type in TEXT:
        check_takes_text(hasher)
    array = _without_views(array)

    if pa.types.is_integer(array.type):
        wide = array if array.type.bit_width == 64 else array.cast(pa.int64())
        return Buffers(_values(wide, 8, len(wide)))
    if pa.types.is_fixed_size_binary(array.type) and (width := array.type.byte_width):
        return Buffers(_values(array, width, len(array)), width)
    if width := OFFSET_WIDTHS.get(array.type):
        return Buffers(array.buffers()[2] or b"", width, _values(array, width, len(array) + 1))
    raise TypeError(f"keys must be integers, text or bytes, not {array.type}")


def _without_views(array: Any) -> Any:
    if pa.types.is_string_view(array.type):
        return array.cast(pa.large_string())
    return array.cast(pa.large_binary()) if pa.types.is_binary_view(array.type) else array


def _values(array: Any, width: int, count: int) -> Any:
    """The array's own stretch of its buffer of values or offsets."""
    values = array.buffers()[1].slice(array.offset * width, count * width)
    return values.to_pybytes() if width in (4, 8) and values.address % width else values


def booleans(answers: bytearray) -> Any:
    numbers = pa.Array.from_buffers(pa.uint8(), len(answers), [None, pa.py_buffer(answers)])
    return numbers.cast(pa.bool_())
