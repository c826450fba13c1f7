"""How a table is laid out, learnt from its first records: the delimiter, the header and the columns."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ghirbal.errors import UnreadableError
from ghirbal.formats import Reading, limits
from ghirbal.formats.base import Columns
from ghirbal.formats.cells import Dialect
from ghirbal.formats.header import CANDIDATES, Record, column_of, commonest, header_among, is_row_key
from ghirbal.formats.lines import newline_of
from ghirbal.formats.values import kind_among

# On a tie the earlier wins: prose holds commas far more often than tabs or semicolons.
_DELIMITERS = "\t;,|"
_RECORDS = 200
# A delimiter that is not met this early is punctuation.
_FIRST_BYTES = 4096
# More of a cell says no more about it.
_CELL_LENGTH = 2100
_BLANK_LINES = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*[\r\n])?")


class Layout(NamedTuple):
    dialect: Dialect
    columns: Columns  # a name for each cell of a row, in order
    start: int  # of the rows
    header: Record | None
    heading: list[str]  # the cells of the header, and of all above it
    rows: list[list[str]]  # the first, with long cells cut


def layout_of(head: bytes, reading: Reading, usual: str, *, whole: bool) -> Layout:
    """`head` is the start of the file, or the `whole` of it. Its name suggests the `usual` delimiter."""
    newline = newline_of(re.sub(rb'"[^"]*+"?', b"", head[: 64 << 10]))
    read = cache(lambda delimiter: _records(head, Dialect(delimiter, newline), whole=whole))
    delimiter = reading.delimiter or usual
    if not reading.delimiter and not any(record.usual_names > 1 for record in read(usual)[:1]):
        start = head.lstrip()[:_FIRST_BYTES]
        met = (one for one in _DELIMITERS if one == usual or one.encode() in start)
        delimiter = max(met, key=lambda one: _fit(read(one), usual=one == usual))
    records = read(delimiter)
    found = header_among(records, reading.header)
    above = records[: 0 if found is None else found + 1]
    header, rows = above[-1] if above else None, records[len(above) :]
    names = header.cells if header else [""] * commonest(len(row.cells) for row in rows)
    # R leaves the first column, of row names, out of the header.
    if header and head[header.start] == ord('"') and {len(row.cells) for row in rows} == {len(names) + 1}:
        names = ["", *names] if all(row.cells[-1] for row in rows) else names
    if len(names) == 1 and not reading.delimiter:
        delimiter = usual
    if len(names) > limits.MOST_CELLS:
        raise UnreadableError(f"it has over {limits.MOST_CELLS:,} columns, the limit. Check its line breaks")
    columns: Columns = {
        (name,): kind_among(column_of(rows, index)) for index, name in enumerate(_distinct(names))
    }
    heading = [cell for record in above for cell in record.cells if cell]
    dialect = Dialect(delimiter, newline, len(names))
    begin = header.stop if header else len(BOM_UTF8) * head.startswith(BOM_UTF8)
    return Layout(dialect, columns, begin, header, heading, [row.cells for row in rows])


def _records(head: bytes, dialect: Dialect, *, whole: bool) -> list[Record]:
    blank = _BLANK_LINES.match(head)
    begin = blank.end() if blank else 0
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
    counts = (one.usual_names * (len(one.cells) > 1) for one in records[:CANDIDATES])
    names = max((count for index, count in enumerate(counts) if count > 1 or not index), default=0)
    share = max(widths.values(), default=0) / max(1, len(records))
    keyed = all(is_row_key(record.cells[0]) for record in records[-3:])
    # Under half, the delimiter is punctuation in a file of one column.
    return (names, max(share, keyed), keyed) if share >= 0.5 or names else (0, 0, usual)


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
