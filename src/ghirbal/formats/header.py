"""Which of a table's first records, if any, names its columns."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ghirbal.errors import RefusedError
from ghirbal.formats import Reading
from ghirbal.formats.values import NUMBER
from ghirbal.keys import is_key_name, is_key_value

# Lines of title, source and date above a header.
_TITLE_LINES = 12
# A name has at most this many words, and a question in a form's export seldom twice as many.
_NAME_WORDS = 3
_USUAL_NAME = re.compile(
    r"text|content|body|sentence|label|title|source|target|transcript(?:ion)?|caption|tweet|question|answer"
    r"|prompt|response|word|category|score|date|ar|en|review|comment|name|author|user|(?:column|ghirbal)_\w+"
    r"|(?:ال)?(?:نص|محتوى|عنوان|جملة|سؤال|جواب|تصنيف|فئة|رقم|مصدر|تاريخ|صورة|تغريدة|تعليق|كلمة|مراجعة|اسم"
    r"|ملاحظات|عبارة|مقال|خبر|ترجمة)",
    re.IGNORECASE,
)
_DIGITS = re.compile(r"\d+")


class Record(NamedTuple):
    cells: list[str]
    line: int
    after_gap: bool
    start: int = 0
    stop: int = 0

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def usual_names(self) -> int:
        return sum(map(_is_usual, self.cells))

    @property
    def is_header(self) -> bool:
        """Whether it holds only usual names, or the numbers that pandas gives to columns without names."""
        names = list(filter(None, self.cells))
        return self.usual_names == len(names) or names == list(map(str, range(max(2, len(names)))))


def header_among(records: Sequence[Record], reading: Reading) -> int | None:
    """The record that names the columns. What stands above it is a title."""
    if reading.header is False or not records:
        return None
    width = commonest(record.filled for record in records)
    first = next(index for index, record in enumerate(records) if record.filled >= width)
    found = None
    for index, record in enumerate(records[: max(first + 1, _TITLE_LINES)]):
        # A title as wide as the table stands above an empty line, or above names that no Arabic row has.
        apart = record.after_gap and not any(one.after_gap for one in records[index + 1 : index + 4])
        reachable = index <= first or apart or (record.is_header and "".join(record.cells).isascii())
        if reachable and record.filled + (not record.cells[0]) >= min(2, width):
            if record.is_header:
                return index
            if _unlike_rows(record, below := records[index + 1 :]) and not _like_rows(record, below):
                found = index
    if found is None and first and records[0].cells[0].isidentifier() and len(records[0].cells) == 1:
        # One column, whose text holds the delimiter.
        found = 0 if records[0].is_header or not is_key_value(records[1].cells[0]) else None
    if found is None and (reading.header or _is_header(records[first], records[first + 1 :], reading)):
        return first
    return found


def _is_header(record: Record, below: Sequence[Record], reading: Reading) -> bool:
    """For a first row that does not plainly stand out."""
    if not _unlike_rows(record, below):
        words = [len(cell.split()) for cell in record.cells if not cell.endswith(("?", "؟", ":"))]
        if _like_rows(record, below) or max(words, default=0) >= 2 * _NAME_WORDS:
            return False
        # Without Arabic in it, nothing is lost if a row is taken for the header, as other programs take it.
        in_ascii = all("".join(one.cells).isascii() for one in (record, *below))
        if in_ascii or (record.usual_names and max(words, default=0) <= _NAME_WORDS):
            return True
    if reading.header_if_unsure is None:
        raise RefusedError(
            f"line {record.line + 1} may name the columns, or be the first row. Pass --header or --no-header."
        )
    return reading.header_if_unsure


def _is_usual(cell: str) -> bool:
    words = cell.split() if len(cell) < 30 else []
    named = cell.isidentifier() and len(cell) < 30 and is_key_name(cell)
    return named or (0 < len(words) < 3 and all(map(_USUAL_NAME.fullmatch, words)))


def _like_rows(record: Record, below: Sequence[Record]) -> bool:
    """Whether a cell recurs in its column, or is a file name or a number as the others there are."""
    for index, cell in enumerate(record.cells):
        column = column_of(below, index)
        if cell in column or (is_key_value(cell) and (not column or is_key_value(column[0]))):
            return True
        if _DIGITS.search(cell) and _pattern(cell) in (map(_pattern, column[:3]) if column else ["0"]):
            return True
    return False


def _unlike_rows(record: Record, below: Sequence[Record]) -> bool:
    """Whether a name stands above figures, a few categories or prose, or an ASCII one above Arabic."""
    for index, cell in enumerate(record.cells):
        if 0 < len(cell.split()) <= _NAME_WORDS and (column := column_of(below, index)):
            figures = not _DIGITS.search(cell) and all(
                len(one) < 40 and _DIGITS.search(one) for one in column
            )
            foreign = cell.isascii() and sum(map(str.isascii, column)) <= len(column) // 20
            # By chance, the first of n rows stands out in one of these ways about once in n.
            categories = len(column) >= 20 and cell not in column and min(Counter(column).values()) >= 5
            if (
                figures
                or foreign
                or categories
                or 4 * len(cell) < sorted(map(len, column))[len(column) // 20] > 60
            ):
                return True
    return False


def _pattern(cell: str) -> str:
    if NUMBER.fullmatch(cell):
        return "year" if re.fullmatch(r"(?:19|20)\d\d", cell) else "0"
    return _DIGITS.sub("0", cell[:100])


def column_of(records: Sequence[Record], index: int) -> list[str]:
    return [cell for record in records for cell in record.cells[index : index + 1] if cell]


def commonest(numbers: Iterable[int]) -> int:
    counts = Counter(numbers)
    return max(counts, key=lambda number: (counts[number], number), default=0)
