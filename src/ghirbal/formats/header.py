"""Which of a table's first records, if any, names its columns."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ghirbal.formats.values import NUMBER
from ghirbal.keys import is_key_name, is_key_value

# Lines of title, source and date above a header.
CANDIDATES = 12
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


def header_among(records: Sequence[Record], told: bool | None) -> int | None:
    """The record that names the columns. What stands above it is a title."""
    if told is False or not records:
        return None
    width = commonest(record.filled for record in records)
    first = next(index for index, record in enumerate(records) if record.filled >= width)
    ranks = {
        index: rank
        for index, record in enumerate(records[: max(first + 1, CANDIDATES)])
        if record.filled + (not record.cells[0]) >= min(2, width) and (rank := _rank(records, index, first))
    }
    if ranks:
        return max(ranks, key=ranks.__getitem__)
    # One column, whose text holds the delimiter.
    name, *others = records[0].cells
    lone = first > 0 and not others and name.isidentifier() and not is_row_key(records[1].cells[0])
    if lone and (records[0].usual_names or (name.isascii() and not records[1].after_gap)):
        return 0
    return first if told else None


def _rank(records: Sequence[Record], index: int, first: int) -> tuple[int, ...] | None:
    """How much speaks for this record as the header, if enough does. `first` is the first of full width."""
    record, below = records[index], records[index + 1 :]
    usual, only_usual = record.usual_names, record.usual_names == record.filled
    if not (only_usual and index <= first) and _like_rows(record, below):
        return None
    unlike = _unlike_rows(record, below)
    apart = record.after_gap and not any(one.after_gap for one in below[:3])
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


def is_row_key(cell: str) -> bool:
    return cell.isdecimal() or is_key_value(cell)


def _is_normal(record: Record) -> bool:
    """Whether no cell is a sentence, or holds glyph forms."""
    return all(
        len(cell.split()) <= _NAME_WORDS and unicodedata.is_normalized("NFKC", cell) for cell in record.cells
    )


def _like_rows(record: Record, below: Sequence[Record]) -> bool:
    """Whether a cell recurs in its column, or is a file name or a number as the others there are."""
    for index, cell in enumerate(record.cells):
        column = column_of(below, index)
        if cell in column or (is_key_value(cell) and (not column or is_key_value(column[0]))):
            return True
        if _DIGITS.search(cell) and _pattern(cell) in (map(_pattern, column) if column else ["0"]):
            return True
    return False


def _unlike_rows(record: Record, below: Sequence[Record]) -> bool:
    """Whether a cell is words above figures or categories, a few words above prose, or ASCII above Arabic."""
    for index, cell in enumerate(record.cells):
        if cell and (column := column_of(below, index)):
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


def column_of(records: Sequence[Record], index: int) -> list[str]:
    return [cell for record in records for cell in record.cells[index : index + 1] if cell]


def commonest(numbers: Iterable[int]) -> int:
    counts = Counter(numbers)
    return max(counts, key=lambda number: (counts[number], number), default=0)
