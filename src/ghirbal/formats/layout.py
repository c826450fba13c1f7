"""How a table is laid out, learnt from its first records: the delimiter, the header and the columns."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ghirbal.errors import RefusedError, UnreadableError
from ghirbal.formats import Reading, limits
from ghirbal.formats.base import Columns
from ghirbal.formats.cells import Dialect, quoting_of
from ghirbal.formats.header import Record, column_of, commonest, header_among
from ghirbal.formats.lines import newline_of
from ghirbal.formats.values import kind_among
from ghirbal.keys import is_row_key

RECORDS = 200
# More of a cell says no more about it.
CELL_LENGTH = 2100
_BLANK_LINES = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*[\r\n])?")


class Layout(NamedTuple):
    columns: Columns  # a name for each cell of a row, in order
    header: Record | None
    heading: list[str]  # the cells of the header, and of all above it
    rows: list[Record]  # the first, with long cells cut


def layout_of(records: Sequence[Record], reading: Reading) -> Layout:
    found = header_among(records, reading)
    above = records[: 0 if found is None else found + 1]
    header, rows = above[-1] if above else None, list(records[len(above) :])
    names = header.cells if header else [""] * commonest(len(row.cells) for row in rows)
    # R leaves the first column, of row names, out of the header.
    if len(names) > 1 and rows and all(len(row.cells) == len(names) + 1 for row in rows):
        names = ["", *names] if all(row.cells[0].isdecimal() and row.cells[-1] for row in rows) else names
    if len(names) > limits.MOST_CELLS:
        raise UnreadableError(f"it has over {limits.MOST_CELLS:,} columns, the limit. Check its line breaks")
    columns: Columns = {
        (name,): kind_among(column_of(rows, index)) for index, name in enumerate(_distinct(names))
    }
    return Layout(columns, header, [cell for record in above for cell in record.cells if cell], rows)


def dialect_of(head: bytes, reading: Reading, usual: str, *, whole: bool) -> tuple[Dialect, list[Record]]:
    """`head` is the start of the file, or the `whole` of it. Its name suggests the `usual` delimiter."""
    newline = _newline_of(head)
    # A delimiter that the first lines lack is punctuation.
    met = [mark for mark in "\t;,|" if mark == usual or mark.encode() in head.lstrip()[:4096]]
    read = {}
    for mark in [reading.delimiter] if reading.delimiter else met:
        dialect = Dialect(mark, newline, reading.quoting or quoting_of(head.removeprefix(BOM_UTF8), mark))
        read[mark] = dialect, _records(head, dialect, whole=whole)
    fits = {mark: _fit(records) for mark, (_, records) in read.items()}
    best = [mark for mark, fit in fits.items() if fit == max(fits.values())]
    if len(best) > 1 and any(fits[best[0]]) and best[0] != "\t":  # Text seldom holds a tab.
        raise RefusedError(f"{best[0]!r} and {best[1]!r} both divide it into cells. Pass --delimiter.")
    return read[best[0] if len(best) == 1 or any(fits[best[0]]) else usual]


def _newline_of(head: bytes) -> int:
    """pandas leaves a cell with a bare CR unquoted, so CRs may outnumber the line feeds that end its rows."""
    unquoted = re.sub(rb'"[^"]*+"?', b"", head[: 64 << 10])
    first, *others = unquoted.split(b"\n", 2)
    return ord("\n") if len(others) > 1 and b"\r" not in first.rstrip(b"\r") else newline_of(unquoted)


def _records(head: bytes, dialect: Dialect, *, whole: bool) -> list[Record]:
    blank = _BLANK_LINES.match(head)
    begin = blank.end() if blank else 0
    found = dialect.records(head[begin:], last=whole)
    stops = (found.stops[: 10 * RECORDS] + begin).tolist()
    records: list[Record] = []
    lines = (np.append(0, found.lines[: len(stops)]) + head.count(dialect.newline, 0, begin)).tolist()
    for (start, stop), line, quotes in zip(pairwise([begin, *stops]), lines, found.quotes, strict=False):
        written = dialect.written(head[start:stop].decode(errors="replace").rstrip("\r\n"), quotes)
        cells = [
            dialect.text_of(one, quotes)[:CELL_LENGTH].strip() for one in written[: limits.MOST_CELLS + 1]
        ]
        if any(cells):
            records.append(Record(cells, line, bool(records) and records[-1].stop < start, start, stop))
        if len(records) == RECORDS:
            break
    return records


def _fit(records: Sequence[Record]) -> tuple[int, float, bool]:
    """Higher for the delimiter that shows a header's names, then for that which gives rows of one width."""
    wide = [record for record in records if len(record.cells) > 1]
    # One usual word below the first line may be any row's.
    names = max((one.usual_names for one in wide[:12] if one.usual_names > 1 or one is records[0]), default=0)
    share = max(Counter(len(record.cells) for record in wide).values(), default=0) / max(1, len(records))
    keyed = all(is_row_key(record.cells[0]) for record in records[-3:])
    # Under half, the delimiter is punctuation in a file of one column.
    return (names, max(share, keyed), keyed) if share >= 0.5 or names else (0, 0, False)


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
