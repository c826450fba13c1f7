"""Arrow tables as blocks: the strings at any depth, and the same table with some of them replaced."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.formats.base import Batch, Columns, Edits, Field, Kind, Steps

_LISTS = (
    pa.ListType,
    pa.MapType,
    pa.LargeListType,
    pa.FixedSizeListType,
    pa.ListViewType,
    pa.LargeListViewType,
)


def _kind(type_: pa.DataType) -> Kind:
    if pa.types.is_dictionary(type_):
        return _kind(type_.value_type)
    if type_ in (pa.string(), pa.large_string(), pa.string_view()):
        return "text"
    if pa.types.is_floating(type_) or pa.types.is_integer(type_) or pa.types.is_decimal(type_):
        return "number"
    return "null" if pa.types.is_null(type_) else "other"


def _inner(type_: pa.DataType) -> list[tuple[str | None, pa.DataType]]:
    """The step to each child. A map is a list of key and value."""
    if isinstance(type_, _LISTS):
        return [(None, type_.field(0).type if isinstance(type_, pa.MapType) else type_.value_type)]
    return [(child.name, child.type) for child in type_] if pa.types.is_struct(type_) else []


def columns_of(type_: pa.DataType, steps: Steps = ()) -> Columns:
    if not (inner := _inner(type_)):
        return {steps: _kind(type_)} if steps else {}
    return {path: kind for step, child in inner for path, kind in columns_of(child, (*steps, step)).items()}


def _list_lengths(array: pa.Array) -> np.ndarray:
    if isinstance(array.type, pa.FixedSizeListType):
        return np.full(len(array), array.type.list_size)
    if isinstance(array.type, pa.ListViewType | pa.LargeListViewType):
        return array.sizes.to_numpy()
    return np.diff(array.offsets.to_numpy())


def _texts(array: pa.Array, steps: Steps, owners: np.ndarray) -> Iterator[Field]:
    if "text" not in columns_of(array.type, steps).values():
        return
    if isinstance(array.type, _LISTS):
        yield from _texts(array.values, (*steps, None), np.repeat(owners, _list_lengths(array)))
    elif pa.types.is_struct(array.type):
        for child, values in zip(array.type, array.flatten(), strict=True):
            yield from _texts(values, (*steps, child.name), owners)
    else:
        yield Field(steps, array, owners)


def _replaced(array: pa.Array, steps: Steps, values: pa.Array | pa.ChunkedArray) -> pa.Array:
    """`array` with `values` at `steps`, and every offset and null as it was."""
    if not steps:
        return pa.concat_arrays(values.chunks) if isinstance(values, pa.ChunkedArray) else values
    if steps[0] is None:
        children = [_replaced(array.values, steps[1:], values)]
    else:
        children = [array.field(index) for index in range(array.type.num_fields)]
        index = array.type.get_field_index(steps[0])
        children[index] = _replaced(children[index], steps[1:], values)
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
                index, values = schema.get_field_index(field.steps[0]), arrays.replace(field.values, changes)
                columns[index] = (
                    _replaced(columns[index], field.steps[1:], values) if field.steps[1:] else values
                )
        table = pa.Table.from_arrays(columns, schema=schema)
        for name, column in (added or {}).items():
            table = arrays.with_column(table, name, column)
        return arrays.take_rows(table, mask)
