"""Arrow tables as blocks: the strings at any depth, and the same table with some of them replaced."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.errors import UnreadableError
from ghirbal.formats import limits, splice
from ghirbal.formats.base import Batch, Columns, Edits, Field, Kind, Steps, path_of
from ghirbal.formats.values import Leaves, leaves, loads, text_fields

# What Arrow raises for damaged content. A failing store raises GhirbalError, which passes through.
CORRUPT = (pa.ArrowException, OSError, UnicodeDecodeError)
OLD_ARROW = int(pa.__version__.partition(".")[0]) < 27
_LISTS = (
    pa.ListType,
    pa.MapType,
    pa.LargeListType,
    pa.FixedSizeListType,
    pa.ListViewType,
    pa.LargeListViewType,
)


def _kind(type_: pa.DataType) -> Kind:
    if pa.types.is_null(type_):
        return "null"
    if arrays.is_text(type_) or isinstance(type_, pa.JsonType):
        return "text"
    if type_ in (pa.binary(), pa.large_binary(), pa.binary_view()):
        return "bytes"
    if "string" in str(getattr(type_, "storage_type", type_)):  # A union, runs, or an extension.
        return "unread"
    return "number" if arrays.is_number(type_) else "other"


def _inner(type_: pa.DataType) -> list[tuple[str | None, pa.DataType]]:
    """The step to each child. A map is a list of key and value."""
    if isinstance(type_, _LISTS):
        return [(None, type_.field(0).type if isinstance(type_, pa.MapType) else type_.value_type)]
    return [(child.name, child.type) for child in type_] if pa.types.is_struct(type_) else []


def columns_of(type_: pa.DataType, steps: Steps = ()) -> Columns:
    if not (inner := _inner(type_)):
        return {steps: _kind(type_)} if steps else {}
    return {path: kind for step, child in inner for path, kind in columns_of(child, (*steps, step)).items()}


def schema_columns(schema: pa.Schema) -> Columns:
    """A file's columns, if we can work with them."""
    if repeated := [name for name, times in Counter(schema.names).items() if times > 1]:
        raise UnreadableError(f"two columns are named {repeated[0]!r}. Rename one")
    level = schema.types
    for _ in range(limits.DEEPEST):
        level = [child for type_ in level for _, child in _inner(type_)]
    if level:
        raise UnreadableError(f"its columns are {limits.TooDeepError()}, the limit. Flatten them")
    return columns_of(pa.struct(schema))


def without_views(field: pa.Field) -> pa.Field:
    """The field with plain strings and bytes, at any depth, in place of views."""
    type_ = field.type
    if type_ in (pa.string_view(), pa.binary_view()):
        type_ = pa.large_string() if type_ == pa.string_view() else pa.large_binary()
    elif pa.types.is_struct(type_):
        type_ = pa.struct(map(without_views, type_))
    elif pa.types.is_map(type_):
        type_ = pa.map_(without_views(type_.key_field), without_views(type_.item_field), type_.keys_sorted)
    elif pa.types.is_large_list(type_):
        type_ = pa.large_list(without_views(type_.value_field))
    elif pa.types.is_list(type_) or pa.types.is_fixed_size_list(type_):
        type_ = pa.list_(without_views(type_.value_field), getattr(type_, "list_size", -1))
    return field.with_type(type_)


def check_rows(data: pa.RecordBatch) -> None:
    if data.get_total_buffer_size() > limits.LARGEST_ROW:
        for field in TableBlock(data).texts().fields:
            texts = arrays.utf8(field.values)
            if (texts.stops - texts.starts).max(initial=0) > limits.LARGEST_ROW:
                raise limits.too_large(f"a text in {path_of(field.steps)}", "Split it into documents")


def _owners_within(lists: pa.Array, owners: np.ndarray) -> np.ndarray:
    """For each of `lists.values`, the owner of the list that holds it."""
    if isinstance(lists.type, pa.FixedSizeListType):
        return np.repeat(owners, lists.type.list_size)
    if not isinstance(lists.type, pa.ListViewType | pa.LargeListViewType):
        return np.repeat(owners, np.diff(lists.offsets.to_numpy()))
    sizes, within = lists.sizes.to_numpy(), np.zeros(len(lists.values), owners.dtype)
    shifts = lists.offsets.to_numpy() - (np.cumsum(sizes) - sizes)  # Views may lie in any order.
    within[np.arange(sizes.sum()) + np.repeat(shifts, sizes)] = np.repeat(owners, sizes)
    return within


def _texts(
    array: pa.Array, steps: Steps, owners: np.ndarray, elements: np.ndarray | None = None
) -> Iterator[Field]:
    if "text" not in columns_of(array.type, steps).values():
        return
    if isinstance(array.type, _LISTS):
        within = np.arange(len(array.values)) if elements is None else _owners_within(array, elements)
        yield from _texts(array.values, (*steps, None), _owners_within(array, owners), within)
    elif pa.types.is_struct(array.type):
        for child, values in zip(array.type, array.flatten(), strict=True):
            yield from _texts(values, (*steps, child.name), owners, elements)
    elif isinstance(array.type, pa.JsonType):
        documents = arrays.utf8(array.storage)
        for inner in text_fields(_leaves_of(documents.row(index)) for index in range(len(array))):
            held_by = inner.elements if elements is None else elements[inner.owners]
            yield Field((*steps, *inner.steps), inner.values, owners[inner.owners], inner.owners, held_by)
    else:
        yield Field(steps, array, owners, None, elements)


def _leaves_of(document: bytes) -> Leaves:
    try:
        return leaves(loads(document)) if document else []
    except (ValueError, RecursionError):
        return [
            ((), "\ud800", -1)
        ]  # No Unicode, so that it is counted as a field that could not be examined.


def _edited(
    array: pa.Array, steps: Steps, field: Field, changes: Mapping[int, str]
) -> pa.Array | pa.ChunkedArray:
    """`array` with the changes to the field that lies at `steps`, and every offset and null as it was."""
    if field.documents is not None and isinstance(array.type, pa.JsonType):
        old = arrays.utf8(array.storage)
        edits = splice.addressed(steps, field.values, field.documents, changes)
        new = {index: splice.strings(old.row(index), strings).decode() for index, strings in edits.items()}
        return array.type.wrap_array(arrays.whole(arrays.replace(array.storage, new)))
    if not steps:
        return arrays.replace(array, changes)
    if steps[0] is None:
        index, children = 0, [array.values]
    else:
        index, children = array.type.get_field_index(steps[0]), list(map(array.field, range(len(array.type))))
    children[index] = arrays.whole(_edited(children[index], steps[1:], field, changes))
    own_buffers = array.buffers()[: array.type.num_buffers]
    return pa.Array.from_buffers(array.type, len(array), own_buffers, children=children)


@dataclass(frozen=True)
class TableBlock:
    """A record batch whose arrays start at offset 0, as readers and `slice` give them."""

    data: pa.RecordBatch
    first_row: int = 0
    size: int = 0

    def __len__(self) -> int:
        return self.data.num_rows

    def slice(self, start: int, stop: int) -> Self:
        # Concatenation copies, which leaves out the values that a sliced list still points to.
        return type(self)(pa.concat_batches([self.data.slice(start, stop - start)]), self.first_row + start)

    def columns(self, wanted: Columns) -> Batch:
        owners = np.arange(len(self))
        return self._batch([Field(steps, self._column(steps), owners) for steps in wanted])

    def texts(self) -> Batch:
        owners = np.arange(len(self))
        named = zip(self.data.schema.names, self.data.columns, strict=True)
        return self._batch([found for name, column in named for found in _texts(column, (name,), owners)])

    def _column(self, steps: Steps) -> pa.Array:
        if steps[0] not in self.data.schema.names:
            return pa.nulls(len(self))
        array = self.data.column(steps[0])
        for step in steps[1:]:
            array = array.flatten()[array.type.get_field_index(step)]
        return array

    def _batch(self, fields: list[Field]) -> Batch:
        return Batch(np.arange(self.first_row, self.first_row + len(self)), fields, self._select)

    def _select(
        self, mask: np.ndarray, edits: Edits = (), added: Mapping[str, pa.Array] | None = None
    ) -> pa.Table:
        schema, columns = self.data.schema, self.data.columns
        for field, changes in edits:
            if changes:
                index = schema.get_field_index(field.steps[0])
                columns[index] = _edited(columns[index], field.steps[1:], field, changes)
        table = pa.Table.from_arrays(columns, schema=schema)
        for name, column in (added or {}).items():
            table = arrays.with_column(table, name, column)
        return arrays.take_rows(table, mask)
