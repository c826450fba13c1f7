"""Excel workbooks. Each sheet is a table of its own, and they are written back side by side."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, BinaryIO, Self

import numpy as np
import pyarrow as pa

from ghirbal.errors import RefusedError
from ghirbal.formats import Reading
from ghirbal.formats.base import Batch, Columns, Edits, Reader, Span, Unreadable
from ghirbal.formats.header import Record
from ghirbal.formats.layout import CELL_LENGTH, RECORDS, Layout, layout_of
from ghirbal.formats.sheets import Cell, Row, Sheet, sheets_of
from ghirbal.formats.values import column_fields, typed

# A sheet, and the rows to write into it.
Chunk = tuple[Sheet, list[Row]]
_EMPTY = Cell(None)


def reader(file: BinaryIO, size: int, ending: str, reading: Reading) -> SheetReader:
    return SheetReader(sheets_of(file)[reading.sheet], size, reading)


class SheetReader(Reader):
    def __init__(self, sheet: Sheet, size: int, reading: Reading) -> None:
        self._sheet, self.size = sheet, size
        self._lines = [line for line, row in enumerate(sheet.rows) if any(cell.text.strip() for cell in row)]
        width = max(map(len, sheet.rows), default=0)
        records: list[Record] = []
        for line in self._lines[:RECORDS]:
            cells = [cell.text[:CELL_LENGTH].strip() for cell in _padded(sheet.rows[line], width)]
            records.append(Record(cells, line, bool(records) and records[-1].line < line - 1))
        self._layout = layout_of(records, reading)

    def facts(self) -> dict[str, Any]:
        return {"header_line": self._layout.header and self._layout.header.line + 1}

    def columns(self) -> Columns:
        return self._layout.columns

    def read(self, span: Span | None = None, *, media: bool = True) -> Iterator[SheetRows]:
        header = self._layout.header
        lines = [line for line in self._lines if not header or line > header.line]
        yield SheetRows(self._sheet, self._layout, np.array(lines, int), np.arange(len(lines)), self.size)

    def writer(self, file: BinaryIO) -> WorkbookWriter:
        return WorkbookWriter(file)


@dataclass(frozen=True)
class SheetRows:
    """A workbook is in memory whole, so each sheet is one block."""

    sheet: Sheet
    layout: Layout
    lines: np.ndarray  # of each row in the sheet
    rows: np.ndarray
    size: int = 0

    def __len__(self) -> int:
        return len(self.rows)

    def slice(self, start: int, stop: int) -> Self:
        return replace(self, lines=self.lines[start:stop], rows=self.rows[start:stop])

    def texts(self) -> Batch:
        batch = self.columns(dict.fromkeys(self.layout.columns, "text"))
        return batch if len(self) and self.rows[0] else replace(batch, heading=self.layout.heading)

    def columns(self, wanted: Columns) -> Batch:
        places = {steps: at for at, steps in enumerate(self.layout.columns)}
        asked = [(places.get(steps, -1), steps, kind) for steps, kind in wanted.items()]
        rows, faults = [], {}
        for index, line in enumerate(self.lines.tolist()):
            cells = _padded(self.sheet.rows[line], len(places) + 1)
            try:
                rows.append([typed(cells[at].text or None, steps, kind) for at, steps, kind in asked])
            except ValueError as error:
                faults[index] = Unreadable(f"line {line + 1}", str(error), 1)
        sound = replace(
            self, lines=np.delete(self.lines, list(faults)), rows=np.delete(self.rows, list(faults))
        )
        aside = (self.sheet, [self.sheet.rows[self.lines[index]] for index in faults]) if faults else None
        return Batch(sound.rows, column_fields(rows, wanted), sound._select, [*faults.values()], (), aside)

    def _select(
        self, mask: np.ndarray, edits: Edits = (), added: Mapping[str, pa.Array] | None = None
    ) -> Chunk:
        header, names = self.layout.header, [str(name) for (name,) in self.layout.columns]
        fresh = [name for name in added or () if name not in names]  # The others are from an earlier run.
        above = self.sheet.rows[: header.line] if header else []
        if header or fresh:
            own = self.sheet.rows[header.line] if header else list(map(Cell, names))
            above.append([*_padded(own, len(names)), *map(Cell, fresh)])
        names += fresh
        rows = [_padded(self.sheet.rows[line], len(names)) for line in self.lines.tolist()]
        changes = [(str(field.steps[0]), texts.items()) for field, texts in edits if texts]
        for name, values in [*changes, *((n, enumerate(v.to_pylist())) for n, v in (added or {}).items())]:
            at = names.index(name)
            for row, value in values:
                rows[row][at] = rows[row][at]._replace(value=value)
        return self.sheet, above + [rows[row] for row in np.flatnonzero(mask).tolist()]


def _padded(row: Sequence[Cell], width: int) -> Row:
    return [*row, *[_EMPTY] * (width - len(row))]


class WorkbookWriter:
    def __init__(self, file: BinaryIO) -> None:
        import xlsxwriter

        self._book = xlsxwriter.Workbook(file, {"constant_memory": True, "nan_inf_to_errors": True})
        self._book.use_zip64()
        self._book.set_properties({"created": datetime(2000, 1, 1)})  # Equal runs give equal files.
        self._formats: dict[str, Any] = {}
        self._shown: list[Any] = []

    def write(self, chunk: Chunk) -> None:
        sheet, rows = chunk
        page = self._book.add_worksheet(sheet.title[:31])
        # Left to itself, the library makes formulas and links of what looks like them.
        page.add_write_handler(str, lambda page, *cell: page.write_string(*cell))
        if sheet.state == "visible":
            self._shown.append(page)
        else:
            page.hide() if sheet.state == "hidden" else page.very_hidden()
        for line, row in enumerate(rows):
            for column, (value, number_format) in enumerate(row):
                if number_format not in self._formats:
                    self._formats[number_format] = self._book.add_format({"num_format": number_format})
                if value is not None and page.write(line, column, value, self._formats[number_format]):
                    raise RefusedError(f"line {line + 1} would not fit in Excel's cells. Save it as CSV.")

    def close(self) -> None:
        # A workbook opens on a sheet that shows.
        first = (
            self._shown[0] if self._shown else self._book.add_worksheet(f"Sheet {len(self._book.sheetnames)}")
        )
        first.activate()
        self._book.close()
