"""Plain text: a document a file, or a document a line."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.formats import Reading
from ghirbal.formats.base import Annotated, Batch, Columns, Edits, Field, Reader, Select
from ghirbal.formats.lines import LinesReader, lines_of
from ghirbal.formats.records import NOT_UTF8, At, RecordReader, Records
from ghirbal.formats.stream import Chunk, TextFile

_TEXT = ("text",)
_TABBED = re.compile(rb"\s*+[^\t\n]++\t")


def reader(file: BinaryIO, size: int, name: str, reading: Reading) -> Reader:
    text = TextFile(file, size, name, reading.encoding)
    if reading.lines:
        return TextLinesReader(text)
    # OCR tools, and Excel's "Unicode Text", save tables under this ending.
    if reading.delimiter or _TABBED.match(text.head):
        from ghirbal.formats.csv import CsvReader

        table = CsvReader(text, replace(reading, delimiter=reading.delimiter or "\t"), "\t")
        if reading.delimiter or table.is_labels():
            return table
    return DocumentReader(text)


@dataclass(frozen=True, kw_only=True)
class TextRows(Records):
    by_line: bool

    def _spans(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's text, which is the row without a BOM before it and a line break after it."""
        codes, starts, stops = np.frombuffer(self.data, np.uint8), self.starts.copy(), self.stops.copy()
        starts[:1] += len(BOM_UTF8) * (len(self) > 0 and bytes(self._record(0)[:3]) == BOM_UTF8)
        for space in b"\n\r" if self.by_line else b"":
            stops -= codes[stops - 1] == space
        return starts, stops

    def texts(self) -> Batch:
        return self.columns({_TEXT: "text"})

    def columns(self, wanted: Columns) -> Batch:
        starts, stops = self._spans()
        # Every other value of this array is a text, and those between are what separates them.
        edges = pa.py_buffer(np.append(np.column_stack([starts, stops]), stops[-1:] if len(self) else 0))
        both = pa.Array.from_buffers(pa.large_string(), 2 * len(self), [None, edges, pa.py_buffer(self.data)])
        failed: dict[int, str] = {}
        try:
            both.validate(full=True)
        except pa.ArrowInvalid:
            for index, record in enumerate(self._records()):
                try:
                    str(record, "utf-8")
                except UnicodeDecodeError:
                    failed[index] = NOT_UTF8
        sound = np.delete(np.arange(len(self)), list(failed))
        texts = both.slice(0, 1) if len(self) == len(sound) == 1 else both.take(arrays.from_numpy(2 * sound))
        owners = np.arange(len(texts))
        fields = [Field(steps, texts if steps == _TEXT else pa.nulls(len(texts)), owners) for steps in wanted]
        return self._batch(fields, failed)

    def _selector(self) -> Select:
        return self._select

    def _select(
        self, mask: np.ndarray, edits: Edits = (), added: Mapping[str, pa.Array] | None = None
    ) -> Annotated:
        chosen, (starts, stops) = np.flatnonzero(mask), self._spans()
        data = self.data
        new = {
            row: b"".join(
                [data[self.starts[row] : starts[row]], text.encode(), data[stops[row] : self.stops[row]]]
            )
            for _, texts in edits
            for row, text in texts.items()
        }
        # Blank lines stay, so that the two sides of a parallel corpus still line up after `repair`.
        chunk = Chunk(self.pack(self._pieces(chosen, new, gaps=not added or bool(mask.all()))))
        columns = {"row": arrays.from_numpy(self.rows), **added} if added else {}
        records = arrays.take_rows(pa.table(columns), mask).to_pylist() if added else []
        return Annotated(chunk if self.by_line or len(chosen) else None, records)


class _TextReader(RecordReader[TextRows]):
    def facts(self) -> dict[str, Any]:
        return super().facts() | {"lines": isinstance(self, LinesReader)}

    def columns(self) -> Columns:
        return {_TEXT: "text"}


class TextLinesReader(_TextReader, LinesReader[TextRows]):
    def _cut(self, data: bytes, at: At, *, last: bool) -> TextRows:
        return TextRows(**lines_of(data, at, self._newline, last=last), pack=self._text.pack, by_line=True)


class DocumentReader(_TextReader):
    _advice = "If it holds a document a line, pass --lines"

    def count(self, *, scan: bool) -> tuple[int, bool]:
        return 1, True

    def _cut(self, data: bytes, at: At, *, last: bool) -> TextRows:
        zeros = np.zeros(int(last), np.intp)
        return TextRows(
            data=memoryview(data),
            starts=zeros,
            stops=zeros + len(data),
            ends=zeros + len(data),
            rows=zeros,
            lines=zeros,
            following=At(1, 0, len(data)) if last else at,
            pack=self._text.pack,
            by_line=False,
        )
