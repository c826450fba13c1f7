"""CSV and TSV files."""

from __future__ import annotations

from codecs import BOM_UTF8
from typing import Any, BinaryIO

import numpy as np

from ghirbal.errors import UnreadableError
from ghirbal.formats import Reading, suffix_of
from ghirbal.formats.base import Columns
from ghirbal.formats.csv_rows import CsvRows
from ghirbal.formats.header import layout_of
from ghirbal.formats.records import At, RecordReader, ends_of
from ghirbal.formats.stream import TextFile
from ghirbal.keys import is_key_value


def reader(file: BinaryIO, size: int, name: str, reading: Reading) -> CsvReader:
    usual = "\t" if suffix_of(name).lower().startswith(".tsv") else ","
    return CsvReader(TextFile(file, size, name, reading.encoding), reading, usual)


class CsvReader(RecordReader[CsvRows]):
    _advice = "Check that each quote is closed"

    def __init__(self, text: TextFile, reading: Reading, usual: str) -> None:
        super().__init__(text)
        # A header is judged by the rows below it, and those may be books.
        for head, whole in text.heads():
            self._layout = layout_of(head, reading, usual, whole=whole)
            if len(self._layout.first_cells) > 1:
                break
        if not self._layout.columns and not whole:
            raise UnreadableError(f"its first row does not end within {len(head) >> 20} MiB. {self._advice}")
        # Excel takes UTF-8 without a BOM for the local code page.
        self._opening = (
            BOM_UTF8 * (text.converted and not head.startswith(BOM_UTF8)) + head[: self._layout.start]
        )

    def facts(self) -> dict[str, Any]:
        header, delimiter = self._layout.header, self._layout.dialect.delimiter
        return super().facts() | {"delimiter": delimiter, "header_line": header and header.line + 1}

    def is_labels(self) -> bool:
        """Whether it has a header of usual names, or a file name at the start of each row."""
        header, keys = self._layout.header, self._layout.first_cells
        named = (
            header.usual_names == len(header.cells) if header else bool(keys) and all(map(is_key_value, keys))
        )
        return named and len(self._layout.columns) > 1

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
        filled = firsts != dialect.newline
        unsure = (firsts <= ord(" ")) | (firsts == ord(dialect.delimiter))
        if len(self._layout.columns) > 1:
            unsure |= (firsts == ord('"')) & (seconds == ord('"'))
        nothing = f"{dialect.delimiter} \t\r\n".encode()
        for row in np.flatnonzero(filled & unsure).tolist():
            rest = data[starts[row] : stops[row]].translate(None, nothing)
            filled[row] = bool(rest.strip(b'"')) or b'"""' in data[starts[row] : stops[row]] or len(rest) % 2
        return filled
