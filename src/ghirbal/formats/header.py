"""How a table is laid out, learnt from its first records: the delimiter, and the header if it has one."""

from __future__ import annotations

import re
import unicodedata
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from ghirbal.errors import UnreadableError
from ghirbal.formats import Reading, limits
from ghirbal.formats.base import Columns
from ghirbal.formats.cells import Dialect
from ghirbal.formats.lines import newline_of
from ghirbal.formats.values import NUMBER, kind_among
from ghirbal.keys import is_key_name, is_key_value

# On a tie the earlier wins: prose holds commas far more often than tabs or semicolons.
_DELIMITERS = "\t;,|"
_RECORDS = 200
# A title, a source and a date may each be as wide as the table.
_CANDIDATES = 4
# A name has at most this many words. A question in a form's export has more, and is told by its column.
_NAME_WORDS = 3
_USUAL_NAME = re.compile(
    r"text|content|body|sentence|label|title|source|target|transcript(?:ion)?|caption|tweet|question|answer"
    r"|prompt|response|word|category|score|date|ar|en"
    r"|(?:ال)?(?:نص|محتوى|عنوان|جملة|سؤال|جواب|تصنيف|فئة|رقم|مصدر|تاريخ|صورة)",
    re.IGNORECASE,
)
_DIGITS = re.compile(r"\d+")


class Record(NamedTuple):
    cells: list[str]
    start: int
    stop: int
    line: int

    @property
    def filled(self) -> int:
        # pandas leaves the name of its index empty.
        return sum(map(bool, self.cells[1:])) + 1

    @property
    def usual_names(self) -> int:
        short = (cell for cell in self.cells if len(cell) < 30 and " " not in cell and cell)
        return sum(
            bool(_USUAL_NAME.fullmatch(cell)) or (cell.isidentifier() and is_key_name(cell)) for cell in short
        )


class Layout(NamedTuple):
    dialect: Dialect
    columns: Columns  # a name for each cell of a row, in order
    start: int  # of the rows
    header: Record | None
    rows_seen: int


def layout_of(head: bytes, reading: Reading, usual: str, *, whole: bool) -> Layout:
    """`head` is the start of the file, or the `whole` of it. Its name suggests the `usual` delimiter."""
    begin = len(BOM_UTF8) * head.startswith(BOM_UTF8)
    newline = newline_of(re.sub(rb'"[^"]*+"?', b"", head[: 64 << 10]))
    tried = [reading.delimiter] if reading.delimiter else [one for one in _DELIMITERS if one.encode() in head]
    tables = {one: _records(head, begin, Dialect(one, newline), whole=whole) for one in [*tried, usual]}
    delimiter = reading.delimiter or max(tables, key=lambda one: _fit(tables[one], usual=one == usual))
    records = tables[delimiter]
    found = _header(records, reading.header)
    header, rows = (None, records) if found is None else (records[found], records[found + 1 :])
    names = header.cells if header else [""] * _commonest(len(row.cells) for row in rows)
    if len(names) > limits.MOST_CELLS:
        raise UnreadableError(f"it has over {limits.MOST_CELLS:,} columns, the limit. Check its line breaks")
    columns: Columns = {
        (name,): kind_among(_column(rows, index)) for index, name in enumerate(_distinct(names))
    }
    return Layout(Dialect(delimiter, newline), columns, header.stop if header else begin, header, len(rows))


def _records(head: bytes, begin: int, dialect: Dialect, *, whole: bool) -> list[Record]:
    found = dialect.records(head[begin:], last=whole)
    stops = (found.stops[: 10 * _RECORDS] + begin).tolist()
    records: list[Record] = []
    for (start, stop), line, literal in zip(
        pairwise([begin, *stops]), [0, *found.lines.tolist()], found.literal, strict=False
    ):
        cells = dialect.cells(head[start:stop].decode(errors="replace"), literal=literal)
        if any(cells := [cell.strip() for cell in cells]):
            records.append(Record(cells, start, stop, line))
        if len(records) == _RECORDS:
            break
    return records


def _fit(records: Sequence[Record], *, usual: bool) -> tuple[int, float, bool]:
    """Higher for the delimiter that shows a header's names, then for that which gives rows of one width."""
    widths = Counter(len(record.cells) for record in records if len(record.cells) > 1)
    names = max((record.usual_names for record in records[:10] if len(record.cells) > 1), default=0)
    share = max(widths.values(), default=0) / max(1, len(records))
    # Under half, the delimiter is punctuation in a file of one column.
    return (names, share, False) if share >= 0.5 or names else (0, 0, usual)


def _header(records: Sequence[Record], told: bool | None) -> int | None:
    """The record that names the columns. What stands above it is a title."""
    if told is False or not records:
        return None
    width = _commonest(record.filled for record in records)
    wide = [index for index, record in enumerate(records) if record.filled >= width][:_CANDIDATES]
    best = max(wide, key=lambda index: records[index].usual_names)
    if records[best].usual_names and not (best > wide[0] and _like_rows(records[best], records[best + 1 :])):
        return best
    first, below = records[wide[0]], records[wide[0] + 1 :]
    if _unlike_rows(first, below) and not _like_rows(first, below):
        return wide[0]
    if records[0].usual_names:  # Narrower than its rows, whose text holds the delimiter.
        return 0
    prose = any(
        len(cell.split()) > _NAME_WORDS or not unicodedata.is_normalized("NFKC", cell) for cell in first.cells
    )
    return wide[0] if told or not (prose or _like_rows(first, below)) else None


def _like_rows(record: Record, below: Sequence[Record]) -> bool:
    """Whether a cell is a file name or an address, recurs in its column, or is numbered as the others are."""
    for index, cell in enumerate(record.cells):
        column = _column(below, index)
        if is_key_value(cell) or cell in column:
            return True
        if _DIGITS.search(cell) and _pattern(cell) in (map(_pattern, column) if column else ["0"]):
            return True
    return False


def _unlike_rows(record: Record, below: Sequence[Record]) -> bool:
    """Whether a cell is words above figures, or ASCII above another script."""
    for index, cell in enumerate(record.cells):
        if column := _column(below, index):
            if not _DIGITS.search(cell) and all(len(one) < 40 and _DIGITS.search(one) for one in column):
                return True
            if cell and cell.isascii() and not any(one.isascii() for one in column):
                return True
    return False


def _pattern(cell: str) -> str:
    return "0" if NUMBER.fullmatch(cell) else _DIGITS.sub("0", cell[:100])


def _column(records: Sequence[Record], index: int) -> list[str]:
    return [cell for record in records for cell in record.cells[index : index + 1] if cell]


def _commonest(numbers: Iterable[int]) -> int:
    counts = Counter(numbers)
    return max(counts, key=lambda number: (counts[number], number), default=0)


def _distinct(names: Sequence[str]) -> list[str]:
    """Columns that have no name, or share one, are named by their place."""
    counts = Counter(names)
    named = [
        name if name and counts[name] == 1 else f"{name or 'column'}_{place}"
        for place, name in enumerate(names, 1)
    ]
    return (
        named if len(set(named)) == len(named) else [f"{name}_{place}" for place, name in enumerate(named, 1)]
    )
