"""CSV and TSV files."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from typing import Any, BinaryIO

import numpy as np

from ghirbal.errors import RefusedError
from ghirbal.formats import Reading, limits
from ghirbal.formats.base import Columns
from ghirbal.formats.cells import Quotes
from ghirbal.formats.csv_rows import CsvRows
from ghirbal.formats.layout import dialect_of, layout_of
from ghirbal.formats.record_reader import RecordReader
from ghirbal.formats.records import At, ends_of
from ghirbal.formats.stream import TextFile
from ghirbal.keys import is_key_value

# Holds a header and a long book.
_MOST_LOOKED_AT = 16 << 20


def reader(file: BinaryIO, size: int, ending: str, reading: Reading) -> CsvReader:
    usual = "\t" if ending.startswith(".tsv") else ","
    return CsvReader(TextFile(file, size, ending, reading.encoding), reading, usual)


class CsvReader(RecordReader[CsvRows]):
    _advice = "Check that each quote is closed"

    def __init__(self, text: TextFile, reading: Reading, usual: str) -> None:
        super().__init__(text)
        # A header is judged by the rows below it. Those may be books, so ever more of the file is looked at.
        for head, whole in text.heads():
            dialect, records = dialect_of(head, reading, usual, whole=whole)
            if whole or len(records) > 2 or (records and len(head) >= _MOST_LOOKED_AT):
                break
        else:
            raise limits.too_large("its first row", self._advice)
        self._layout = layout = layout_of(records, reading)
        if len(layout.columns) == 1 and not reading.delimiter:
            dialect = dialect._replace(delimiter=usual)
        self._dialect = dialect._replace(width=len(layout.columns))
        self._start = layout.header.stop if layout.header else len(BOM_UTF8) * head.startswith(BOM_UTF8)
        # Excel takes UTF-8 without a BOM for the local code page.
        self._opening = BOM_UTF8 * (text.converted and not head.startswith(BOM_UTF8)) + head[: self._start]

    def facts(self) -> dict[str, Any]:
        header, (delimiter, _, quoting, _) = self._layout.header, self._dialect
        unusual = {"quoting": quoting} if quoting in ("backslash", "none") else {}
        return super().facts() | {"delimiter": delimiter, "header_line": header and header.line + 1} | unusual

    def is_table(self, *, told: bool) -> bool:
        """For a file whose name does not say so. Unless we were `told` the delimiter, it may be a poem."""
        columns, header, _, rows = self._layout
        if len(columns) < 2 or (header and header.line) or not rows:
            return False
        keys = [row.cells[0] for row in rows]
        named = header is not None and (header.usual_names > 0 or "".join(header.cells).isascii())
        keyed = len(set(keys)) == len(keys) > 2 and all(re.fullmatch("[A-Za-z][!-~]*", key) for key in keys)
        even = all(len(row.cells) == len(columns) for row in rows)
        return all(map(is_key_value, keys)) or (even and (told or named or keyed))

    def columns(self) -> Columns:
        return self._layout.columns

    def _cut(self, data: bytes, at: At, *, last: bool) -> CsvRows:
        dialect, begin = self._dialect, 0 if at.offset else min(self._start, len(data))
        line = at.line + data.count(dialect.newline, 0, begin)
        data = data[begin:]
        found = dialect.records(data, last=last)
        starts, used = np.append(0, found.stops)[:-1], int(found.stops[-1]) if len(found.stops) else 0
        lines = line + np.append(0, found.lines)
        for line in lines[:-1][found.quotes == Quotes.UNSURE][:1]:
            raise RefusedError(
                f"the quote on line {line + 1} may open a cell of several lines, or be text. "
                "Pass --quoting double if the file has quoted cells, as pandas writes, or --quoting none."
            )
        special = np.flatnonzero(found.quotes)
        rows, view = np.flatnonzero(self._filled(data, starts, found.stops)), memoryview(data)
        return CsvRows(
            data=view,
            lead=[view[: starts[rows[0]] if len(rows) else used]],
            starts=starts[rows],
            stops=found.stops[rows],
            ends=ends_of(starts[rows], used),
            rows=at.row + np.arange(len(rows)),
            lines=lines[rows],
            following=At(at.row + len(rows), int(lines[-1]), at.offset + begin + used)
            if used or last
            else at,
            pack=self._text.pack,
            layout=self._layout,
            opening=self._opening,
            dialect=dialect,
            quotes=dict(zip(starts[special].tolist(), found.quotes[special].tolist(), strict=True)),
        )

    def _filled(self, data: bytes, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """Blank lines and a sheet's empty rows are no rows. In a single column, `""` is an empty text."""
        codes, dialect = np.frombuffer(data, np.uint8), self._dialect
        firsts, seconds = codes[starts], codes[np.minimum(starts + 1, stops - 1)]
        filled = (firsts != dialect.newline) & bool(self._layout.columns)
        unsure = (firsts <= ord(" ")) | (firsts == ord(dialect.delimiter))
        if len(self._layout.columns) > 1:
            unsure |= (firsts == ord('"')) & (seconds == ord('"'))
        nothing = f"{dialect.delimiter} \t\r\n".encode()
        for row in np.flatnonzero(filled & unsure).tolist():
            rest = data[starts[row] : stops[row]].translate(None, nothing)
            filled[row] = bool(rest.strip(b'"')) or b'"""' in data[starts[row] : stops[row]] or len(rest) % 2
        return filled
