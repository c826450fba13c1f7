"""Arrow arrays as raw buffers, and the few edits that ghirbal makes to them.

`pa.array` and `to_numpy` import pandas where it is installed, which takes 0.15 to 0.6 s in each
process. That is as much as filtering 50 MB, so these go through buffers instead.
"""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ghirbal.errors import GhirbalError

# A slice costs a writer about as much as copying this many bytes.
_BYTES_PER_SLICE = 1 << 14
# An ordered dictionary of texts is a scale, such as low < mid < high, if it has no more levels than a
# percentage, and none of more bytes than four Arabic words. Any other holds the rows' own values.
_MOST_LEVELS, _LONGEST_LEVEL = 101, 48


class Utf8(NamedTuple):
    """Row `i` is `data[starts[i]:stops[i]]`. Null rows are empty. The bytes may be invalid UTF-8."""

    data: np.ndarray
    starts: np.ndarray
    stops: np.ndarray

    def row(self, index: int) -> bytes:
        return self.data[self.starts[index] : self.stops[index]].tobytes()

    def views(self) -> list[memoryview]:
        data = self.data.data
        return [
            data[start:stop] for start, stop in zip(self.starts.tolist(), self.stops.tolist(), strict=True)
        ]

    def strings(self) -> list[str]:
        """With U+FFFD for what is not UTF-8."""
        return [str(view, "utf-8", "replace") for view in self.views()]

    def take(self, rows: np.ndarray) -> "Utf8":
        """Those rows, given as indices or as a mask. Their bytes are not copied."""
        return Utf8(self.data, self.starts[rows], self.stops[rows])

    def without(self, rows: list[int]) -> "Utf8":
        """The same, with those rows empty."""
        if not rows:
            return self
        stops = self.stops.copy()
        stops[rows] = self.starts[rows]
        return self._replace(stops=stops)


class Decoded(Mapping[int, str]):
    """Some rows of valid UTF-8, in order, as strings. `replace` takes their bytes and decodes none."""

    def __init__(self, texts: Utf8, rows: np.ndarray) -> None:
        self.texts, self._rows = texts, dict.fromkeys(rows.tolist())

    def __getitem__(self, row: int) -> str:
        if row not in self._rows:
            raise KeyError(row)
        return self.texts.row(row).decode()

    def __contains__(self, row: object) -> bool:
        return row in self._rows

    def __iter__(self) -> Iterator[int]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)


def is_text(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        return is_text(kind.value_type)
    return kind in (pa.string(), pa.large_string(), pa.string_view(), pa.null())


def is_number(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        return is_number(kind.value_type)
    return pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_decimal(kind)


def utf8(texts: pa.Array | pa.ChunkedArray) -> Utf8:
    """The buffers of any kind of text array, without a copy for `string` and `large_string`."""
    if not is_text(texts.type):
        raise GhirbalError(f"Expected text, but the column holds {texts.type}. Name a column of strings.")
    if isinstance(texts, pa.ChunkedArray):
        chunks = [_plain(chunk) for chunk in texts.chunks] or [from_strings([])]
        texts = (
            chunks[0] if len(chunks) == 1 else pa.concat_arrays([c.cast(pa.large_string()) for c in chunks])
        )
    texts = _plain(texts)
    if len(texts) == 0:
        return encode([])
    _, offsets, data = texts.buffers()
    width = np.int32 if texts.type == pa.string() else np.int64
    edges = _values(offsets, width, texts.offset, len(texts) + 1).astype(np.int64)
    starts, stops = edges[:-1], edges[1:]
    if edges[0] < 0 or edges[-1] > (data.size if data else 0) or (stops < starts).any():
        raise GhirbalError("The text array is corrupt: its offsets point outside its data. Read it again.")
    if texts.null_count:
        stops = np.where(present(texts), stops, starts)
    raw = np.frombuffer(data or b"", np.uint8)
    raw.flags.writeable = False  # Numba would compile a second kernel for a writable buffer.
    return Utf8(raw, starts, stops)


def encode(texts: Sequence[str | None]) -> Utf8:
    """Python strings in the same form. A lone surrogate becomes invalid UTF-8."""
    return _packed([(text or "").encode("utf-8", "surrogatepass") for text in texts])


def _packed(rows: Sequence[bytes | memoryview]) -> Utf8:
    edges = np.array([0, *map(len, rows)], np.int64).cumsum()
    return Utf8(np.frombuffer(b"".join(rows), np.uint8), edges[:-1], edges[1:])


def from_strings(texts: Sequence[str | None], kind: pa.DataType | None = None) -> pa.Array:
    """`pa.array(texts, kind)` for `string` (the default) or `large_string`."""
    valid = from_numpy(np.array([text is not None for text in texts])).buffers()[1] if None in texts else None
    return _from_packed(encode(texts), kind, valid)


def _from_packed(texts: Utf8, kind: pa.DataType | None, valid: pa.Buffer | None = None) -> pa.Array:
    """Of rows that stand end to end, from the start of their data."""
    large = kind == pa.large_string() or len(texts.data) >= 1 << 31
    offsets = np.concatenate([[0], texts.stops]).astype(np.int64 if large else np.int32)
    buffers = [valid, pa.py_buffer(offsets), pa.py_buffer(texts.data)]
    return pa.Array.from_buffers(pa.large_string() if large else pa.string(), len(texts.stops), buffers)


def from_numpy(values: np.ndarray) -> pa.Array:
    """`pa.array(values)` for numbers and booleans. NaN becomes null."""
    data = np.packbits(values, bitorder="little") if values.dtype == bool else np.ascontiguousarray(values)
    missing = np.isnan(values)
    valid = pa.py_buffer(np.packbits(~missing, bitorder="little")) if missing.any() else None
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [valid, pa.py_buffer(data)])


def present(array: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Which rows are not null."""
    if isinstance(array, pa.ChunkedArray):
        return np.concatenate([np.empty(0, bool), *map(present, array.chunks)])
    if array.null_count in (0, len(array)):
        return np.full(len(array), array.null_count == 0)
    bits = np.unpackbits(np.frombuffer(array.buffers()[0], np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)].view(bool)


def whole(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    return pa.concat_arrays(array.chunks) if isinstance(array, pa.ChunkedArray) else array


def with_column(table: pa.Table, name: str, column: pa.Array | pa.ChunkedArray) -> pa.Table:
    """`table` with one more column, or with a new one in place of that name's. Its metadata stays."""
    if name in table.column_names:
        return table.set_column(table.column_names.index(name), name, column)
    return table.append_column(name, column)


def scores(column: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """A column of numbers as float64, with NaN for null."""
    if not (is_number(column.type) or pa.types.is_null(column.type)):
        raise GhirbalError(
            f"Scores must be numbers, but the column holds {column.type}. Name another column."
        )
    if isinstance(column, pa.ChunkedArray):
        return np.concatenate([np.empty(0), *map(scores, column.chunks)])
    if len(column) == 0:
        return np.empty(0)
    if column.type != pa.float64():
        column = column.cast(pa.float64(), safe=False)
    values = _values(column.buffers()[1], np.float64, column.offset, len(column))
    return np.where(present(column), values, np.nan) if column.null_count else values


def replace(texts: pa.Array | pa.ChunkedArray, changes: Mapping[int, str]) -> pa.Array | pa.ChunkedArray:
    """`texts` with some rows replaced, in the same type. Where they are few, the others are not copied."""
    if not changes:
        return texts
    if pa.types.is_dictionary(texts.type):
        plain = [_plain(chunk) for chunk in getattr(texts, "chunks", [texts])]
        changed = replace(pa.chunked_array(plain), changes).combine_chunks()
        return changed.dictionary_encode().cast(texts.type)
    rows = sorted(changes)
    if isinstance(changes, Decoded):
        new = _from_packed(_packed(changes.texts.take(np.array(rows)).views()), texts.type)
    else:
        new = from_strings([changes[row] for row in rows], texts.type)
    if new.type != texts.type:
        new = new.cast(texts.type)
    size = texts.get_total_buffer_size() + new.get_total_buffer_size()
    if size < min(_BYTES_PER_SLICE * (len(rows) - 1), 1 << 31) and texts.type != pa.string_view():
        import pyarrow.compute as pc

        mask = np.zeros(len(texts), bool)
        mask[rows] = True
        return _joined([pc.replace_with_mask(texts, from_numpy(mask), new)], texts.type)
    pieces = [texts.slice(0, rows[0])]
    for index, (row, following) in enumerate(pairwise([*rows, len(texts)])):
        pieces += [new.slice(index, 1), texts.slice(row + 1, following - row - 1)]
    return _joined(pieces, texts.type)


def take_rows(table: pa.Table | pa.RecordBatch, mask: np.ndarray) -> pa.Table:
    """The rows where `mask` is true, with the schema and its metadata as they were."""
    if isinstance(table, pa.RecordBatch):
        table = pa.Table.from_batches([table])
    if mask.all():
        return table
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return pa.Table.from_arrays([_take(column, mask, edges) for column in table.columns], schema=table.schema)


def pruned(table: pa.Table, judged: Container[str | None] = ()) -> pa.Table:
    """`table` without the dictionary values that none of its rows uses. No `judged` column is a scale."""
    for index, (field, column) in enumerate(zip(table.schema, table.columns, strict=True)):
        if len(column) and _holds_dictionary(column.type):
            chunks = [_pruned(chunk, scales=field.name not in judged) for chunk in _combined(column)]
            table = table.set_column(index, field, pa.chunked_array(chunks))
    return table


def _take(column: pa.ChunkedArray, mask: np.ndarray, edges: np.ndarray) -> pa.ChunkedArray:
    runs, coded = edges.reshape(-1, 2), _holds_dictionary(column.type)
    # Slices keep the whole batch in memory, which is a waste for the lesser part of it.
    lesser = 0 < 2 * np.count_nonzero(mask) < len(mask)
    copy = coded or lesser or column.get_total_buffer_size() < _BYTES_PER_SLICE * (len(runs) - 1)
    if copy and not coded:
        # `filter` has no kernel for string_view, however deeply nested.
        with suppress(pa.ArrowNotImplementedError):
            return column.filter(from_numpy(mask))
    taken = _joined([column.slice(start, stop - start) for start, stop in runs.tolist()], column.type)
    return pa.chunked_array(list(map(_pruned, _combined(taken)))) if copy and len(taken) else taken


def _combined(column: pa.ChunkedArray) -> list[pa.Array]:
    """Copies that start at offset 0: one, unless that overflows the type's offsets or dictionary indices."""
    try:
        return [pa.concat_arrays(column.chunks)]
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return [pa.concat_arrays([chunk]) for chunk in column.chunks]


def _joined(pieces: list[pa.Array | pa.ChunkedArray], kind: pa.DataType) -> pa.ChunkedArray:
    chunks = [chunk for piece in pieces if len(piece) for chunk in getattr(piece, "chunks", [piece])]
    return pa.chunked_array(chunks, kind)


def _holds_dictionary(kind: pa.DataType) -> bool:
    if pa.types.is_union(kind) or pa.types.is_run_end_encoded(kind):
        return False  # Their children cannot be rebuilt, and their text is not read.
    children = (kind.field(index).type for index in range(kind.num_fields))
    return pa.types.is_dictionary(kind) or any(map(_holds_dictionary, children))


def _is_scale(array: pa.Array) -> bool:
    """Whether its dictionary is part of the column's type, and so stays whole."""
    if not (pa.types.is_dictionary(array.type) and array.type.ordered):
        return False
    if not is_text(array.type):
        return True
    _, starts, stops = utf8(array.dictionary)
    return _fit_a_scale((stops - starts)[: _MOST_LEVELS + 1].tolist())


def _fit_a_scale(sizes: Sequence[int]) -> bool:
    return len(sizes) <= _MOST_LEVELS and max(sizes, default=0) <= _LONGEST_LEVEL


def lists_its_values(field: pa.Field, scales: bool) -> bool:
    """Whether it holds a Polars Enum that is no scale. Its metadata has `size;value` for each value."""
    listed, sizes = (field.metadata or {}).get(b"_PL_ENUM_VALUES2", b""), list[int]()
    while len(sizes) <= _MOST_LEVELS and (size := re.match(rb"(\d{1,9});", listed)):
        sizes.append(int(size[1]))
        listed = listed[size.end() + sizes[-1] :]
    if sizes and not (scales and _fit_a_scale(sizes)):
        return True
    return any(lists_its_values(field.type.field(index), scales) for index in range(field.type.num_fields))


def _pruned(array: pa.Array, scales: bool = True) -> pa.Array:
    """Without the dictionary values that no row uses, which a writer would store. Their order stays."""
    kind = array.type
    if not _holds_dictionary(kind) or (scales and _is_scale(array)):
        return array
    if pa.types.is_dictionary(kind):
        import pyarrow.compute as pc

        used = array.indices.unique().drop_null().sort()
        viewed = kind.value_type == pa.string_view()
        values = (array.dictionary.cast(pa.large_string()) if viewed else array.dictionary).take(used)
        indices = pc.index_in(array.indices, used).cast(kind.index_type)
        return pa.DictionaryArray.from_arrays(indices, values.cast(kind.value_type), ordered=kind.ordered)
    children = map(array.field, range(kind.num_fields)) if pa.types.is_struct(kind) else [array.values]
    buffers = array.buffers()[: kind.num_buffers]
    return pa.Array.from_buffers(
        kind, len(array), buffers, children=[_pruned(one, scales) for one in children]
    )


def _plain(texts: pa.Array) -> pa.Array:
    if texts.type in (pa.string(), pa.large_string()):
        return texts
    if pa.types.is_dictionary(texts.type):
        return texts.dictionary.cast(pa.large_string()).take(texts.indices)
    return texts.cast(pa.large_string())


def _values(buffer: pa.Buffer, dtype: type, offset: int, count: int) -> np.ndarray:
    return np.frombuffer(buffer, dtype, count, offset * np.dtype(dtype).itemsize)
