"""CSV and TSV files."""

from __future__ import annotations

from codecs import BOM_UTF8
from typing import Any, BinaryIO

import numpy as np

from ghirbal.formats import Reading, limits, suffix_of
from ghirbal.formats.base import Columns
from ghirbal.formats.csv_rows import CsvRows
from ghirbal.formats.layout import Layout, layout_of
from ghirbal.formats.record_reader import RecordReader
from ghirbal.formats.records import At, ends_of
from ghirbal.formats.stream import TextFile
from ghirbal.keys import is_key_value

_ADVICE = "Check that each quote is closed"
# Holds a header and a long book.
_MOST_LOOKED_AT = 16 << 20


def reader(file: BinaryIO, size: int, name: str, reading: Reading) -> CsvReader:
    usual = "\t" if suffix_of(name).lower().startswith(".tsv") else ","
    return CsvReader(TextFile(file, size, name, reading.encoding), reading, usual)


def _learnt(text: TextFile, reading: Reading, usual: str) -> tuple[Layout, bytes]:
    """A header is judged by the rows below it. Those may be books, so ever more of the file is looked at."""
    for head, whole in text.heads():
        layout = layout_of(head, reading, usual, whole=whole)
        named = layout.header is not None and layout.header.usual_names == len(layout.header.cells)
        if whole or named or len(layout.rows) > 1 or (layout.columns and len(head) >= _MOST_LOOKED_AT):
            return layout, head
    raise limits.too_large("its first row", _ADVICE)


class CsvReader(RecordReader[CsvRows]):
    _advice = _ADVICE

    def __init__(self, text: TextFile, reading: Reading, usual: str) -> None:
        super().__init__(text)
        self._layout, head = _learnt(text, reading, usual)
        # Excel takes UTF-8 without a BOM for the local code page.
        self._opening = (
            BOM_UTF8 * (text.converted and not head.startswith(BOM_UTF8)) + head[: self._layout.start]
        )

    def facts(self) -> dict[str, Any]:
        header, delimiter = self._layout.header, self._layout.dialect.delimiter
        return super().facts() | {"delimiter": delimiter, "header_line": header and header.line + 1}

    def is_table(self, *, told: bool) -> bool:
        """For a file whose name does not say so. Unless we were `told` the delimiter, it may be a poem."""
        _, columns, _, header, _, rows = self._layout
        if len(columns) < 2 or (header and header.line) or not rows:
            return False
        keys = [row[0] for row in rows]
        if all(map(is_key_value, keys)):
            return True
        named = header is not None and (header.usual_names > 0 or "".join(header.cells).isascii())
        keyed = len(set(keys)) == len(keys) > 2 and all(
            key.isascii() and key[:1].isalpha() and " " not in key for key in keys
        )
        return all(len(row) == len(columns) for row in rows) and (told or named or keyed)

    def columns(self) -> Columns:
        return self._layout.columns

    def _cut(self, data: bytes, at: At, *, last: bool) -> CsvRows:
        dialect, begin = self._layout.dialect, 0 if at.offset else min(self._layout.start, len(data))
        line = at.line + data.count(dialect.newline, 0, begin)
        data = data[begin:]
        found = dialect.records(data, last=last)
        starts, used = np.append(0, found.stops)[:-1], int(found.stops[-1]) if len(found.stops) else 0
        lines = line + np.append(0, found.lines)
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
            literal=frozenset(starts[found.literal].tolist()),
        )

    def _filled(self, data: bytes, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """Blank lines and a sheet's empty rows are no rows. In a single column, `""` is an empty text."""
        codes, dialect = np.frombuffer(data, np.uint8), self._layout.dialect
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
