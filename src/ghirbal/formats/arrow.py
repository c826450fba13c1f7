"""Arrow files: the stream that `datasets` saves, and the file that pandas and Polars call Feather."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import BinaryIO

import pyarrow as pa

from ghirbal import arrays
from ghirbal.errors import RefusedError, UnreadableError
from ghirbal.formats import Reading, limits
from ghirbal.formats.base import BATCH_BYTES, Span
from ghirbal.formats.table_reader import TableReader
from ghirbal.formats.tables import CORRUPT, TableBlock, check_rows, without_views

_FILE_MAGIC = b"ARROW1\0\0"
# A compressed buffer is its full length, under a terabyte, and then a frame. pyarrow tells neither.
_CODECS = {b"\x04\x22\x4d\x18": "lz4", b"\x28\xb5\x2f\xfd": "zstd"}
_FRAME = re.compile(b"\0\0\0(" + b"|".join(map(re.escape, _CODECS)) + b")")
# A body starts so, or with -1 for a buffer left as it is. Offsets into a column of frames start with 0.
_COMPRESSED = re.compile(b"\\xff{8}|(?!\\x00{4}).{5}" + _FRAME.pattern, re.DOTALL)
# Categories take less. More is a column of texts or addresses, which a writer would store with each batch.
_LARGE_DICTIONARY = 256 << 10
_VIEWS_IN_LIST_VIEW = re.compile("list_view<.*: (?:string|binary)_view")


class _Bounded:
    """A corrupt length asks for exabytes, which Python would try to set aside before it read."""

    closed = False

    def __init__(self, file: BinaryIO, size: int) -> None:
        self.seek, self.tell, self.read = file.seek, file.tell, lambda wanted: file.read(min(wanted, size))


def reader(file: BinaryIO, size: int, ending: str, reading: Reading) -> ArrowReader:
    return ArrowReader(file, size, reading)


class ArrowReader(TableReader):
    def __init__(self, file: BinaryIO, size: int, reading: Reading) -> None:
        self._file = _Bounded(file, size)
        self._footed = file.read(len(_FILE_MAGIC)) == _FILE_MAGIC
        try:
            super().__init__(size, self._open().schema, reading)
            # A slice of views keeps all its batch's text, and a writer would store that with each slice.
            self._plain = pa.schema(map(without_views, self._schema), self._schema.metadata)
        except CORRUPT as error:
            raise UnreadableError(
                f"cannot be read as Arrow ({error}). If cut short or a Git LFS pointer, fetch it again"
            ) from error

    def _open(self) -> pa.RecordBatchStreamReader | pa.RecordBatchFileReader:
        self._file.seek(0)
        options = pa.ipc.IpcReadOptions(use_threads=False)
        return (pa.ipc.open_file if self._footed else pa.ipc.open_stream)(self._file, options=options)

    @cached_property
    def _codec(self) -> str | None:
        """The file's codec. A compressed file is read through, to refuse one that would fill the memory."""
        self._file.seek(len(_FILE_MAGIC) * self._footed)
        codec = None
        with suppress(*CORRUPT):  # Reading the rows will meet the same fault, and name it.
            for message in pa.ipc.MessageReader.open_stream(self._file):
                body = memoryview(message.body or b"")
                if body and not codec and not _COMPRESSED.match(body):
                    break
                inflated = 0
                for frame in _FRAME.finditer(body):
                    if frame.start() % 8 == 5:
                        inflated += int.from_bytes(body[frame.start() - 5 : frame.start()], "little")
                        codec = _CODECS[frame[1]]
                limits.check_inflation(len(body), inflated)
        return codec

    def read(self, span: Span | None = None, *, media: bool = True) -> Iterator[TableBlock]:
        _ = self._codec  # Before the file is read, since it may refuse it.
        block = self._block if media and self._index else TableBlock
        row = told = 0
        try:
            for data in _gathered(self._batches()):
                here = self._file.tell()
                yield block(data, row, max(0, here - told))
                row, told = row + data.num_rows, max(here, told)
        except CORRUPT as error:
            raise UnreadableError(f"cannot be read past row {row} ({error}). Copy it again") from error
        if not row:
            yield TableBlock(pa.RecordBatch.from_pylist([], schema=self._plain))

    def _batches(self) -> Iterator[pa.RecordBatch]:
        source = self._open()
        dictionaries: dict[int, pa.Array] = {}
        for stored in map(source.get_batch, range(source.num_record_batches)) if self._footed else source:
            data = _checked(stored, dictionaries)
            check_rows(data)
            yield data if self._plain == self._schema else data.cast(self._plain)

    def writer(self, file: BinaryIO) -> ArrowWriter:
        # pyarrow cannot cast these, so the text of dropped rows, and that before masking, would come along.
        for field in filter(lambda field: _VIEWS_IN_LIST_VIEW.search(str(field.type)), self._plain):
            raise RefusedError(
                f"pyarrow cannot write a part of the column {field.name!r}, which is a list view of views. "
                "Save it as a plain list."
            )
        return ArrowWriter(file, self._schema, footed=self._footed, codec=self._codec)


def _checked(data: pa.RecordBatch, dictionaries: dict[int, pa.Array]) -> pa.RecordBatch:
    """Unlike Parquet's, these buffers are used as they are stored, and an offset may point anywhere.

    Batches share their `dictionaries`. Each is checked once, and of a large one a batch keeps its own part.
    """
    data.validate()
    for index, column in enumerate(data.columns):
        if not pa.types.is_dictionary(column.type):
            column.validate(full=True)
            continue
        if _addresses(values := column.dictionary) != _addresses(dictionaries.get(index)):
            values.validate(full=True)
            dictionaries[index] = values
        column.indices.validate(full=True)
        pa.DictionaryArray.from_arrays(column.indices, values)  # Checks their bounds.
        if len(column) and not column.type.ordered and values.get_total_buffer_size() > _LARGE_DICTIONARY:
            own = arrays.pruned(pa.table([column], [""])).column(0).chunk(0)
            data = data.set_column(index, data.schema.field(index), own)
    return data


def _addresses(array: pa.Array | None) -> list[int] | None:
    return None if array is None else [buffer.address for buffer in array.buffers() if buffer]


def _gathered(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Batches of a size to work on. `datasets` stores 1,000 rows in one, and Polars may store them all."""
    held: list[pa.RecordBatch] = []
    size = 0
    fault = None
    try:
        for data in batches:
            stored = data.get_total_buffer_size()
            if size + stored > BATCH_BYTES:
                yield from _as_one(held)
                held, size = [], 0
            if stored > 2 * BATCH_BYTES:
                step = max(1, data.num_rows * BATCH_BYTES // stored)
                yield from (pa.concat_batches([data.slice(at, step)]) for at in range(0, data.num_rows, step))
            elif data.num_rows:
                held.append(data)
                size += stored
    except (*CORRUPT, UnreadableError) as error:
        fault = error
    yield from _as_one(held)
    if fault:
        raise fault


def _as_one(batches: list[pa.RecordBatch]) -> list[pa.RecordBatch]:
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):  # Their dictionaries may not fit in one.
        return [pa.concat_batches(batches)] if len(batches) > 1 else batches
    return batches


class ArrowWriter:
    def __init__(self, file: BinaryIO, schema: pa.Schema, *, footed: bool, codec: str | None) -> None:
        self._file, self._footed = file, footed
        self._viewed = {without_views(field): field for field in schema}
        self._options = pa.ipc.IpcWriteOptions(
            compression=codec, unify_dictionaries=footed, use_threads=False
        )
        self._writer: pa.ipc.RecordBatchWriter | None = None
        self._held: list[pa.Table] = []

    def write(self, chunk: pa.Table) -> None:
        if not self._writer:
            self._schema = pa.schema(
                [self._viewed.get(field, field) for field in chunk.schema], chunk.schema.metadata
            )
            new = pa.ipc.new_file if self._footed else pa.ipc.new_stream
            self._writer = new(self._file, self._schema, options=self._options)
        # A file with a footer has one dictionary for each column, which is known only at the end.
        if self._footed and "dictionary<" in str(chunk.schema.types):
            self._held.append(chunk)
        else:
            self._put(chunk)

    def _put(self, rows: pa.Table) -> None:
        if self._writer and rows.num_rows:
            batches = rows.combine_chunks().to_batches()
            if rows.schema != self._schema:  # Copied first, so that the views cover these rows alone.
                batches = [pa.concat_batches([data]).cast(self._schema) for data in batches]
            self._writer.write_table(pa.Table.from_batches(batches))

    def close(self) -> None:
        if self._writer:
            if self._held:
                self._put(_unified(pa.concat_tables(self._held)))
            self._writer.close()


def _unified(table: pa.Table) -> pa.Table:
    """With one dictionary a column. Arrow cannot unify those that hold a null, so they are coded anew."""
    for index, (field, column) in enumerate(zip(table.schema, table.columns, strict=True)):
        if pa.types.is_dictionary(field.type) and any(chunk.dictionary.null_count for chunk in column.chunks):
            values = pa.concat_arrays([chunk.dictionary_decode() for chunk in column.chunks])
            table = table.set_column(index, field, values.dictionary_encode().cast(field.type))
    try:
        return table.unify_dictionaries()
    except pa.ArrowInvalid:  # Old spellings and repaired ones together overflow the indices.
        return arrays.pruned(table).unify_dictionaries()
