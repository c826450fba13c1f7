"""Parquet, with every column, type, metadata entry and the codec carried through."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ghirbal.errors import UnreadableError
from ghirbal.formats import Reading, limits
from ghirbal.formats.base import BATCH_BYTES, Span, Unreadable, Window, cut, parts_for
from ghirbal.formats.parquet_writer import ParquetWriter, options_for_types
from ghirbal.formats.table_reader import TableReader
from ghirbal.formats.tables import CORRUPT, OLD_ARROW, TableBlock, check_rows

# Sizes in the footer are after dictionary encoding, and say little of rows that repeat. So a first small
# batch tells how long rows are, and each batch sizes the next.
_FIRST_ROWS = 64
_BATCH_ROWS = 16_384
# Values longer than this are prose. Dictionaries and min/max statistics do nothing for it, and cost a third
# of the time to write.
_PROSE_BYTES = 128
# Quicker to fetch whole than to explain why its sample is not spread.
_SMALL_FILE = 32 << 20


def reader(file: BinaryIO, size: int, ending: str, reading: Reading) -> ParquetReader:
    return ParquetReader(file, size, reading)


class ParquetReader(TableReader):
    def __init__(self, file: BinaryIO, size: int, reading: Reading) -> None:
        self._file = file
        try:
            self._parquet = self._open()
            self._meta = self._parquet.metadata
            # `metadata.schema` would make a cycle, and each file's footer would outlive its reader.
            self._leaves = list(map(pq.ParquetSchema(self._meta).column, range(self._meta.num_columns)))
            self._groups = [self._meta.row_group(index) for index in range(self._meta.num_row_groups)]
            super().__init__(size, self._parquet.schema_arrow, reading)
        except CORRUPT as error:
            raise UnreadableError(
                f"cannot be read as Parquet ({error}). If cut short or a Git LFS pointer, fetch it again"
            ) from error
        self._first_rows = [0, *accumulate(group.num_rows for group in self._groups)]
        self._unpacked = sum(group.total_byte_size for group in self._groups)
        # To ask a corrupt row group about its columns ends the process, so only one that was read is asked.
        self._read_group: pq.RowGroupMetaData | None = None
        self._row_bytes = BATCH_BYTES // _FIRST_ROWS
        self._int96 = [leaf.path for leaf in self._leaves if leaf.physical_type == "INT96"]

    def _open(self, **options: Any) -> pq.ParquetFile:
        # A buffered stream holds a page at a time, where the default would hold a whole row group.
        return pq.ParquetFile(
            self._file, buffer_size=256 << 10, pre_buffer=False, page_checksum_verification=True, **options
        )

    def split(self, part_bytes: int) -> list[Span]:
        parts = max(1, min(parts_for(self.size, part_bytes), len(self._groups)))
        edges = [len(self._groups) * part // parts for part in range(parts + 1)]
        return [Span(start, stop, self._first_rows[start]) for start, stop in pairwise(edges)]

    def read(self, span: Span | None = None, *, media: bool = True) -> Iterator[TableBlock | Unreadable]:
        if media and self._int96:
            self._parquet = self._open(coerce_int96_timestamp_unit=(unit := self._int96_unit()))
            if unit == "us" and OLD_ARROW:  # It writes wrong INT96 values for early dates.
                self._int96 = []
        groups = range(span.start, span.stop) if span else range(len(self._groups))
        any_block, part = False, range(self._first_rows[groups.start], self._first_rows[groups.stop])
        for index in groups:
            for block in self._group(index, _BATCH_ROWS, media=media):
                if isinstance(block, TableBlock):
                    any_block, block = True, self._block(block.data, block.first_row, block.size, part)
                yield block
        if not any_block:
            yield TableBlock(pa.RecordBatch.from_pylist([], schema=self._parquet.schema_arrow))

    def count(self, *, scan: bool) -> tuple[int, bool]:
        return self._meta.num_rows, True

    def nearby(self, windows: Sequence[Window]) -> Sequence[Window] | None:
        """A row group is read from its start, so each window moves there, or behind the one already there."""
        if self.size <= _SMALL_FILE and len(self._groups) <= len(windows):
            return windows
        moved: list[Window] = []
        for window in windows:
            group_start = self._first_rows[bisect_right(self._first_rows, window.start) - 1]
            moved.append(Window(max(group_start, sum(moved[-1]) if moved else 0), window.rows))
        return moved if len(self._groups) > 1 else None

    def sample(
        self, windows: Sequence[Window], *, rows: int, exact: bool
    ) -> Iterator[TableBlock | Unreadable]:
        for index, (start, stop) in enumerate(pairwise(self._first_rows)):
            if inside := [window for window in windows if window.start < stop and sum(window) > start]:
                # No further than the last window: over a network, each row more is a download.
                needed = min(sum(inside[-1]), stop) - start
                failed: list[Unreadable] = []
                yield from cut(self._sound(index, min(needed, _BATCH_ROWS), failed), inside, start)
                yield from (failure._replace(rows=0) for failure in failed)

    def _sound(self, index: int, batch_rows: int, failed: list[Unreadable]) -> Iterator[TableBlock]:
        for block in self._group(index, batch_rows, media=False):
            if isinstance(block, Unreadable):
                failed.append(block)
            else:
                yield block

    def _group(self, index: int, batch_rows: int, *, media: bool) -> Iterator[TableBlock | Unreadable]:
        group, row, stop = self._groups[index], self._first_rows[index], self._first_rows[index + 1]
        stored = group.total_byte_size // max(1, group.num_rows)

        def next_rows() -> int:
            return max(1, min(batch_rows, BATCH_BYTES // max(1, stored, self._row_bytes)))

        columns = None if media else [leaf.path for leaf in self._leaves if not _is_media(leaf)] or None
        corrupt = f"row group {index} is corrupt ({{}}). Copy or download the file again"
        cause = corrupt.format("it holds fewer rows than the footer says")
        try:
            self._check_size(group)
            for data in self._parquet.iter_batches(next_rows(), [index], columns, use_threads=False):
                check_rows(data)
                self._read_group = self._read_group or group
                yield TableBlock(data, row, self.size * data.num_rows // max(1, self._meta.num_rows))
                row += data.num_rows
                self._row_bytes = data.get_total_buffer_size() // max(1, data.num_rows)
                self._parquet.reader.set_batch_size(next_rows())
        except CORRUPT as error:
            cause = corrupt.format(str(error).strip())
        except UnreadableError as error:
            cause = str(error)
        if row < stop:
            yield Unreadable(f"rows {row} to {stop - 1}", cause, stop - row)

    def _check_size(self, group: pq.RowGroupMetaData) -> None:
        """From the footer alone, so that nothing is unpacked to find out."""
        limits.check_inflation(self.size, self._unpacked)
        if group.total_byte_size > limits.LARGEST_ROW * max(1, group.num_rows) and not any(
            map(_is_media, self._leaves)
        ):
            raise limits.too_large("a row", "Split it into documents")

    def _int96_unit(self) -> str:
        """Nanoseconds wrap round outside 1677-2262, and microseconds cut digits: take what loses nothing."""
        nanos, micros = self._open(), self._open(coerce_int96_timestamp_unit="us")
        try:
            for path in self._int96:
                fine, coarse = (file.iter_batches(columns=[path]) for file in (nanos, micros))
                for one, other in zip(fine, coarse, strict=True):
                    if np.any(np.abs(_ticks(one.column(0)) // 1000 - _ticks(other.column(0))) > 1):
                        return "us"
        except CORRUPT:
            return "us"  # Reading the rows will meet the same fault, and name it.
        return "ns"

    def writer(self, file: BinaryIO) -> ParquetWriter:
        codecs: Counter[str] = Counter()
        prose = set()
        group = self._read_group
        for chunk in map(group.column, range(group.num_columns)) if group else ():
            codecs[chunk.compression] += chunk.total_uncompressed_size
            if chunk.total_uncompressed_size > _PROSE_BYTES * max(chunk.num_values, _PROSE_BYTES):
                prose.add(chunk.path_in_schema)
        codec = max(codecs, key=codecs.__getitem__, default="SNAPPY")
        only_int96 = bool(self._int96) and all(leaf.logical_type.type != "TIMESTAMP" for leaf in self._leaves)
        return ParquetWriter(
            file,
            prose,
            [leaf.path for leaf in self._leaves],
            compression={"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4", "UNKNOWN": "LZ4"}.get(codec, codec),
            use_deprecated_int96_timestamps=only_int96,
            **options_for_types(pq.ParquetSchema(self._meta), self._schema),
        )


def _is_media(leaf: pq.ColumnSchema) -> bool:
    """Images, audio and embeddings. A map is always read whole, since its values need their keys."""
    if leaf.logical_type.type in ("STRING", "JSON") or ".key_value." in leaf.path or ".map." in leaf.path:
        return False
    return leaf.physical_type == "BYTE_ARRAY" or leaf.max_repetition_level > 0


def _ticks(array: pa.Array) -> np.ndarray:
    """The one timestamp leaf of `array` as integers."""
    while pa.types.is_nested(array.type):
        array = array.field(0) if pa.types.is_struct(array.type) else array.values
    return array.drop_null().cast(pa.int64()).to_numpy()
