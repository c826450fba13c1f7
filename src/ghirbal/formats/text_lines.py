"""Plain text with a document a line, or a paragraph."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from ghirbal import arrays
from ghirbal.formats.base import Annotated, Batch, Columns, Edits, Field
from ghirbal.formats.lines import LinesReader, line_stops, lines_of
from ghirbal.formats.record_reader import RecordReader
from ghirbal.formats.records import COLUMNS, NOT_UTF8, At, Records
from ghirbal.formats.stream import Chunk


def fields_of(texts: pa.Array, wanted: Columns) -> list[Field]:
    owners = np.arange(len(texts))
    return [Field(steps, texts if steps in COLUMNS else pa.nulls(len(texts)), owners) for steps in wanted]


def annotated(
    chunk: Any, rows: np.ndarray, mask: np.ndarray, added: Mapping[str, pa.Array] | None
) -> Annotated:
    if not added:
        return Annotated(chunk, [])
    return Annotated(
        chunk, arrays.take_rows(pa.table({"row": arrays.from_numpy(rows), **added}), mask).to_pylist()
    )


@dataclass(frozen=True, kw_only=True)
class TextRows(Records):
    def _spans(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's text, which is the row without a BOM before it and a line break after it."""
        starts, stops = self.starts.copy(), self._before_breaks(np.arange(len(self)))
        if len(self) and self.rows[0] == 0 and bytes(self._record(0)[:3]) == BOM_UTF8:
            starts[0] += len(BOM_UTF8)
        return starts, stops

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
        return self._batch(fields_of(both.take(arrays.from_numpy(2 * sound)), wanted), failed)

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
        return annotated(chunk, self.rows, mask, added)


class TextLinesReader(LinesReader[TextRows]):
    def facts(self) -> dict[str, Any]:
        return super().facts() | {"lines": True}

    def columns(self) -> Columns:
        return COLUMNS

    def _cut(self, data: bytes, at: At, *, last: bool) -> TextRows:
        stops = line_stops(data, self._newline, last=last)
        return TextRows(**lines_of(data, at, self._newline, stops), pack=self._text.pack)


class ParagraphsReader(RecordReader[TextRows]):
    """A row is a paragraph with the empty line after it, so any choice of rows reads back as those rows."""

    _advice = "Put an empty line between documents"

    def facts(self) -> dict[str, Any]:
        return super().facts() | {"paragraphs": True}

    def columns(self) -> Columns:
        return COLUMNS

    def _cut(self, data: bytes, at: At, *, last: bool) -> TextRows:
        stops = {gap.end() for gap in re.finditer(rb"\n\r?\n", data)} | ({len(data)} - {0} if last else set())
        return TextRows(**lines_of(data, at, ord("\n"), np.array(sorted(stops), int)), pack=self._text.pack)
