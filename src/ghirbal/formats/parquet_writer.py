"""Tables into one Parquet file."""

import base64
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from ghirbal.errors import RefusedError
from ghirbal.formats.tables import without_views

# The Hub's viewer takes row groups of up to 100-300 MB; two of these are held in memory at a time.
_GROUP_BYTES = 64 << 20
# Columns of Parquet types that Arrow has no type for, in a schema as it is printed.
_FOREIGN = re.compile(
    r"field_id=-?\d+ (.*) \((Interval|Variant|Geometry|Geography|Time\(isAdjustedToUTC=\w+)"
)


def options_for_types(stored: pq.ParquetSchema, schema: pa.Schema) -> dict[str, Any]:
    """What the writer needs to keep such types. Where nothing will do, the file is refused."""
    if not (columns := _FOREIGN.findall(str(stored))):
        return {}
    for options in {}, {"write_time_adjusted_to_utc": True}:
        with suppress(TypeError):  # pyarrow has that option from version 23.
            pq.ParquetWriter(trial := io.BytesIO(), schema, **options).close()
            written = _FOREIGN.findall(str(pq.read_metadata(trial).schema))
        if not (lost := [one for one in columns if one[1] not in {kind for _, kind in written}]):
            return options
    raise RefusedError(
        f"pyarrow cannot write the type of the column {lost[0][0]!r} ({lost[0][1].partition('(')[0]}), "
        "so it would change. Cast that column to text or a number, or leave it out."
    )


class ParquetWriter:
    """Gathers tables into row groups, because each call of pyarrow's writer makes a group of its own."""

    def __init__(self, file: BinaryIO, prose: set[str], paths: list[str], **options: Any) -> None:
        self._file, self._prose, self._paths, self._options = file, prose, paths, options
        self._writer: pq.ParquetWriter | None = None
        self._tables: list[pa.Table] = []
        self._held = 0
        self._categories: dict[tuple[int, ...], set[object]] = defaultdict(set)

    def write(self, chunk: pa.Table) -> None:
        self._writer = self._writer or self._open(chunk.schema)
        if chunk.num_rows:
            if self._overflows(chunk):
                self._flush()
                self._overflows(chunk)
            same = chunk.schema == self._writer.schema
            self._tables.append(chunk if same else chunk.cast(self._writer.schema))
            self._held += chunk.get_total_buffer_size()
        if self._held >= _GROUP_BYTES:
            self._flush()

    def close(self) -> None:
        if self._writer:
            try:
                self._flush()
            finally:
                self._writer.close()

    def _open(self, schema: pa.Schema) -> pq.ParquetWriter:
        short = [path for path in {*self._paths, *schema.names} if path not in self._prose]
        # pyarrow reads views inside a struct but cannot write them. In Parquet they are plain strings anyway.
        fields = [without_views(field) if field.type.num_fields else field for field in schema]
        writable = pa.schema(fields, schema.metadata)
        writer = pq.ParquetWriter(
            self._file,
            writable,
            use_dictionary=short,
            write_statistics=short,
            write_page_index=True,  # lets the Hub's viewer read single pages
            store_schema=writable == schema,
            **self._options,
        )
        if writable != schema:
            stored = {b"ARROW:schema": base64.b64encode(schema.serialize())}
            writer.add_key_value_metadata((schema.metadata or {}) | stored)
        return writer

    def _overflows(self, chunk: pa.Table) -> bool:
        """Note the chunk's categories. A row group with more than their index type counts cannot be read."""
        full = False
        for index, column in enumerate(chunk.columns):
            for array in column.chunks if "dictionary<" in str(column.type) else ():
                for place, coded in _narrow_dictionaries(array, (index,)):
                    self._categories[place].update(coded.dictionary.cast(pa.large_binary()).to_pylist())
                    full |= len(self._categories[place]) >= 1 << (coded.type.index_type.bit_width - 1)
        return full

    def _flush(self) -> None:
        self._categories.clear()
        tables, self._tables, self._held = self._tables, [], 0
        if self._writer and tables:
            self._writer.write_table(pa.concat_tables(tables))


def _narrow_dictionaries(
    array: pa.Array, place: tuple[int, ...]
) -> Iterator[tuple[tuple[int, ...], pa.Array]]:
    if pa.types.is_dictionary(array.type):
        if array.type.index_type.bit_width < 32:
            yield place, array
        return
    for index in range(array.type.num_fields):
        child = array.field(index) if pa.types.is_struct(array.type) else array.values
        yield from _narrow_dictionaries(child, (*place, index))
