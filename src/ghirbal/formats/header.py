"""How a table is laid out, learnt from its first records: the delimiter, and the header if it has one."""

from __future__ import annotations

import re
import unicodedata
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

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
# A delimiter that is not met this early is punctuation.
_FIRST_BYTES = 4096
# More of a cell says no more about it.
_CELL_LENGTH = 2100
_BLANK_LINES = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*[\r\n])?")
# Lines of title, source and date above a header.
_CANDIDATES = 12
# A name has at most this many words. A question in a form's export has more, and is told by its column.
_NAME_WORDS = 3
_USUAL_NAME = re.compile(
    r"text|content|body|sentence|label|title|source|target|transcript(?:ion)?|caption|tweet|question|answer"
    r"|prompt|response|word|category|score|date|ar|en|review|comment|name|author|user"
    r"|(?:ال)?(?:نص|محتوى|عنوان|جملة|سؤال|جواب|تصنيف|فئة|رقم|مصدر|تاريخ|صورة|تغريدة|تعليق|كلمة|مراجعة|اسم"
    r"|ملاحظات|عبارة|مقال|خبر|ترجمة)",
    re.IGNORECASE,
)
_DIGITS = re.compile(r"\d+")
_YEAR = re.compile(r"(?:19|20)\d\d")


class Record(NamedTuple):
    cells: list[str]
    start: int
    stop: int
    line: int
    after_gap: bool

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def usual_names(self) -> int:
        return sum(map(_is_usual, self.cells))


class Layout(NamedTuple):
    dialect: Dialect
    columns: Columns  # a name for each cell of a row, in order
    start: int  # of the rows
    header: Record | None
    heading: list[str]  # the cells of the header, and of all above it
    rows: list[list[str]]  # the first, with long cells cut


def layout_of(head: bytes, reading: Reading, usual: str, *, whole: bool) -> Layout:
    """`head` is the start of the file, or the `whole` of it. Its name suggests the `usual` delimiter."""
    blank = _BLANK_LINES.match(head)
    begin = blank.end() if blank else 0
    newline = newline_of(re.sub(rb'"[^"]*+"?', b"", head[: 64 << 10]))
    delimiter, tables = reading.delimiter or usual, {}
    tables[delimiter] = _records(head, begin, Dialect(delimiter, newline), whole=whole)
    if not reading.delimiter and not any(record.usual_names > 1 for record in tables[usual][:1]):
        others = (
            one for one in _DELIMITERS if one == usual or one.encode() in head[begin : begin + _FIRST_BYTES]
        )
        tables = {
            one: tables.get(one) or _records(head, begin, Dialect(one, newline), whole=whole)
            for one in others
        }
        delimiter = max(tables, key=lambda one: _fit(tables[one], usual=one == usual))
    records = tables[delimiter]
    found = _header(records, reading.header)
    above = records[: 0 if found is None else found + 1]
    header, rows = above[-1] if above else None, records[len(above) :]
    names = header.cells if header else [""] * _commonest(len(row.cells) for row in rows)
    # R leaves the first column, of row names, out of the header.
    if header and head[header.start] == ord('"') and {len(row.cells) for row in rows} == {len(names) + 1}:
        names = ["", *names] if all(row.cells[-1] for row in rows) else names
    if len(names) == 1 and not reading.delimiter:
        delimiter = usual
    if len(names) > limits.MOST_CELLS:
        raise UnreadableError(f"it has over {limits.MOST_CELLS:,} columns, the limit. Check its line breaks")
    columns: Columns = {
        (name,): kind_among(_column(rows, index)) for index, name in enumerate(_distinct(names))
    }
    heading = [cell for record in above for cell in record.cells if cell]
    dialect, start = (
        Dialect(delimiter, newline, len(names)),
        header.stop if header else len(BOM_UTF8) * head.startswith(BOM_UTF8),
    )
    return Layout(dialect, columns, start, header, heading, [row.cells for row in rows])


def _records(head: bytes, begin: int, dialect: Dialect, *, whole: bool) -> list[Record]:
    found = dialect.records(head[begin:], last=whole)
    stops = (found.stops[: 10 * _RECORDS] + begin).tolist()
    records: list[Record] = []
    lines = (np.append(0, found.lines[: len(stops)]) + head.count(dialect.newline, 0, begin)).tolist()
    for (start, stop), line, literal in zip(pairwise([begin, *stops]), lines, found.literal, strict=False):
        cells = dialect.cells(head[start:stop].decode(errors="replace"), literal=literal)
        if any(cells := [cell[:_CELL_LENGTH].strip() for cell in cells[: limits.MOST_CELLS + 1]]):
            records.append(Record(cells, start, stop, line, bool(records) and records[-1].stop < start))
        if len(records) == _RECORDS:
            break
    return records


def _fit(records: Sequence[Record], *, usual: bool) -> tuple[int, float, bool]:
    """Higher for the delimiter that shows a header's names, then for that which gives rows of one width."""
    widths = Counter(len(record.cells) for record in records if len(record.cells) > 1)
    # One usual word below the first line may be any row's.
    counts = (one.usual_names * (len(one.cells) > 1) for one in records[:_CANDIDATES])
    names = max((count for index, count in enumerate(counts) if count > 1 or not index), default=0)
    share = max(widths.values(), default=0) / max(1, len(records))
    keyed = all(_is_key(record.cells[0]) for record in records[-3:])
    # Under half, the delimiter is punctuation in a file of one column.
    return (names, max(share, keyed), keyed) if share >= 0.5 or names else (0, 0, usual)


def _header(records: Sequence[Record], told: bool | None) -> int | None:
    """The record that names the columns. What stands above it is a title."""
    if told is False or not records:
        return None
    width = _commonest(record.filled for record in records)
    first = next(index for index, record in enumerate(records) if record.filled >= width)
    ranks = {
        index: rank
        for index, record in enumerate(records[: max(first + 1, _CANDIDATES)])
        if record.filled + (not record.cells[0]) >= min(2, width) and (rank := _rank(records, index, first))
    }
    if ranks:
        return max(ranks, key=ranks.__getitem__)
    # One column, whose text holds the delimiter.
    name, *others = records[0].cells
    lone = first > 0 and not others and name.isidentifier() and not _is_key(records[1].cells[0])
    if lone and (records[0].usual_names or (name.isascii() and not records[1].after_gap)):
        return 0
    return first if told else None


def _rank(records: Sequence[Record], index: int, first: int) -> tuple[int, ...] | None:
    """How much speaks for this record as the header, if enough does. `first` is the first of full width."""
    record, below = records[index], records[index + 1 :]
    usual, only_usual = record.usual_names, record.usual_names == record.filled
    if not (only_usual and index <= first) and _like_rows(record, below):
        return None
    unlike, apart = (
        _unlike_rows(record, below),
        record.after_gap and not any(one.after_gap for one in below[:3]),
    )
    # A fifth of Arabic words have the article, so one says little above a list of words.
    alike = sum(all(map(_is_plain, one.cells)) and not "".join(one.cells).isascii() for one in below)
    plain = all(map(_is_plain, record.cells)) and (
        "".join(record.cells).isascii() or alike <= len(below) // 20
    )
    if index < first:
        enough = unlike or only_usual
    elif index == first:
        enough = unlike or only_usual or plain or (usual > 0 and _is_normal(record))
    else:  # Rows as wide as the table would be taken for a title.
        enough = (usual > 0 and unlike and _is_normal(record)) or (
            apart and (unlike or only_usual or (plain and record.filled > 1))
        )
    # One row and then a blank line may be a header, as well as a title.
    return (only_usual, apart and (unlike or index > 1), unlike, usual) if enough else None


def _is_usual(cell: str) -> bool:
    words = cell.split() if len(cell) < 30 else []
    named = cell.isidentifier() and len(cell) < 30 and is_key_name(cell)
    return named or (0 < len(words) < 3 and all(map(_USUAL_NAME.fullmatch, words)))


def _is_plain(cell: str) -> bool:
    """Columns are named in ASCII, or in Arabic with the article."""
    return (cell.isascii() or cell.startswith("ال")) and len(cell.split()) <= _NAME_WORDS


def _is_key(cell: str) -> bool:
    return cell.isdecimal() or is_key_value(cell)


def _is_normal(record: Record) -> bool:
    """Whether no cell is a sentence, or holds glyph forms."""
    return all(
        len(cell.split()) <= _NAME_WORDS and unicodedata.is_normalized("NFKC", cell) for cell in record.cells
    )


def _like_rows(record: Record, below: Sequence[Record]) -> bool:
    """Whether a cell recurs in its column, or is a file name or a number as the others there are."""
    for index, cell in enumerate(record.cells):
        column = _column(below, index)
        if cell in column or (is_key_value(cell) and (not column or is_key_value(column[0]))):
            return True
        if _DIGITS.search(cell) and _pattern(cell) in (map(_pattern, column) if column else ["0"]):
            return True
    return False


def _unlike_rows(record: Record, below: Sequence[Record]) -> bool:
    """Whether a cell is words above figures or categories, a few words above prose, or ASCII above Arabic."""
    for index, cell in enumerate(record.cells):
        if cell and (column := _column(below, index)):
            if not _DIGITS.search(cell) and all(len(one) < 40 and _DIGITS.search(one) for one in column):
                return True
            if cell.isascii() and not any(one.isascii() for one in column):
                return True
            # By chance, the first of n rows stands out so about once in n.
            many = len(column) >= 20 and min(Counter(column).values()) >= 5
            if len(cell) < 40 and (many or 4 * len(cell) < sorted(map(len, column))[len(column) // 20] > 60):
                return True
    return False


def _pattern(cell: str) -> str:
    if NUMBER.fullmatch(cell):
        return "year" if _YEAR.fullmatch(cell) else "0"
    return _DIGITS.sub("0", cell[:100])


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
