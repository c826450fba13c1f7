"""Records and cells in delimited text.

Arrow parses the cells of whole blocks. This finds where each record lies in the file, which no parser tells,
so that a row can be written as it came.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from enum import IntEnum
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ghirbal.formats.lines import line_stops
from ghirbal.keys import is_row_key

_QUOTE = ord('"')
# What stands between the quotes of a cell: as in RFC 4180, and as Spark and R write it.
_INSIDE = {"double": r'(?:[^"]++|"")*+', "backslash": r'(?:[^"\\]++|\\.)*+'}


class Quotes(IntEnum):
    """What is special about the quotes of one record."""

    REGULAR = 0
    BACKSLASHED = 1
    TEXT = 2  # they do not enclose whole cells
    UNCLOSED = 3
    UNSURE = 4  # the lines are one row if the quotes enclose a cell, and several if they are text


class Found(NamedTuple):
    """The whole records at the start of some data."""

    stops: np.ndarray
    lines: np.ndarray  # before each stop
    quotes: np.ndarray


def quoting_of(head: bytes, delimiter: str) -> str | None:
    """How a file writes a quote inside a cell, going by the commonest way. None if it shows no such quote."""
    inner = rf'[^{re.escape(delimiter)}\r\n"\\]'
    ways = {"double": f'""(?:(?<={inner}"")|(?={inner}))', "backslash": rf'\\"{inner}'}
    if delimiter == "\t":  # Most TSV has no quoting.
        ways["none"] = f'"(?<={inner}"){inner}'
    counts = {way: len(re.findall(sign.encode(), head)) for way, sign in ways.items()}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


@cache
def _cell(delimiter: str, newline: int, quoting: str) -> str:
    return f'(?:"{_INSIDE[quoting]}"|(?!")[^{re.escape(delimiter)}{chr(newline)}]*+)'


@cache
def _record(delimiter: str, newline: int, quoting: str) -> re.Pattern[bytes]:
    """Matches up to the record's `end`, to the end of the data inside an `open` cell, or to a stray quote."""
    cell, end = _cell(delimiter, newline, quoting), rf"(?P<end>\r*?{chr(newline)}|[\r\n]*\Z)"
    last = rf'{cell}{end}|"{_INSIDE[quoting]}(?P<open>\Z)?'
    return re.compile(f"(?:{cell}{re.escape(delimiter)})*+(?:{last})".encode(), re.DOTALL)


class Dialect(NamedTuple):
    delimiter: str
    newline: int
    quoting: str | None
    width: int = 0  # of the table, once it is known

    def records(self, data: bytes, *, last: bool) -> Found:
        codes, stops = np.frombuffer(data, np.uint8), line_stops(data, self.newline, last=last)
        used = stops[-1] if len(stops) and self.quoting != "none" else 0
        quotes, edges = np.flatnonzero(codes[:used] == _QUOTE), [ord(self.delimiter), self.newline]
        before = np.where(quotes > 0, codes[quotes - 1], self.newline)
        after, next_but_one = (
            np.where(quotes + step < len(data), codes[np.minimum(quotes + step, len(data) - 1)], self.newline)
            for step in (1, 2)
        )
        after[(after == ord("\r")) & (next_but_one == ord("\n"))] = self.newline
        ending, kinds = np.searchsorted(quotes, stops) % 2 == 0, np.zeros(len(stops), np.int8)
        # Where every quote opens a cell, closes one or is doubled, counting them tells where records end.
        if (
            not np.isin(np.append(before[::2], after[1::2]), [*edges, _QUOTE]).all()
            or (len(quotes) % 2 and last)
            or (self.quoting is None and ord("\\") in before)
            or (self.quoting == "backslash" and b"\\" in data)
            or (self._may_be_unquoted and not ending.all())
        ):
            opening = np.unique(np.searchsorted(stops, quotes[np.isin(before, edges)], "right"))
            ending = self._read_through(data, stops.tolist(), opening.tolist(), kinds, last=last)
        lines = np.flatnonzero(ending)
        return Found(stops[lines], lines + 1, kinds[lines])

    @property
    def _may_be_unquoted(self) -> bool:
        return self.delimiter == "\t" and self.quoting is None

    def _read_through(
        self, data: bytes, stops: list[int], opening: list[int], kinds: np.ndarray, *, last: bool
    ) -> np.ndarray:
        """Which lines end a record, whose `kinds` are filled in. Only a line in `opening` can go on."""
        ending, edges, done = np.ones(len(stops), bool), [0, *stops], 0
        for first in opening:
            if first < done:
                continue
            for quoting in [self.quoting] if self.quoting else ["backslash", "double"]:
                pattern = _record(self.delimiter, self.newline, quoting)
                found: Any = pattern.match(data, edges[first], edges[-1])  # It matches any text.
                if found.lastgroup == "end" or (found.lastgroup == "open" and not last):
                    break
            done = bisect_left(stops, found.end()) + 1
            if found.lastgroup == "open" and not last:
                ending[first:] = False
            elif found.lastgroup == "end":
                ending[first : done - 1] = False
                if quoting == "backslash" and (b"\\" if self.quoting else b'\\"') in found[0]:
                    kinds[done - 1] = Quotes.BACKSLASHED
                elif self._may_be_unquoted and done > first + 1 and self._like_rows(found[0], by_keys=True):
                    kinds[done - 1] = Quotes.UNSURE
            elif found.lastgroup == "open" and not self._like_rows(found[0]):
                ending[first:-1], kinds[-1] = False, Quotes.UNCLOSED
            else:  # The line of the fault may begin a sound record. Those before it are not read again.
                done = done if found.lastgroup else max(first + 1, done - 1)
                kinds[first:done] = Quotes.TEXT
        return ending

    def _like_rows(self, text: bytes, *, by_keys: bool = False) -> bool:
        """Whether these lines would pass for rows of the table, if their quotes were text."""
        rows = [line.decode(errors="replace").split(self.delimiter) for line in text.splitlines() if line]
        width = self.width or len(rows[0])
        if width < 2 or any(len(row) != width for row in rows):
            return False
        if by_keys:
            return not is_row_key(rows[0][0]) or all(is_row_key(row[0]) for row in rows)
        return len(rows) > 1 or text[-1] == self.newline

    def written(self, record: str, quotes: int) -> list[str]:
        """The cells of a record without its line break, as they are written."""
        if self._verbatim(quotes) or '"' not in record:
            return record.split(self.delimiter)
        cell = _cell(self.delimiter, self.newline, self._escaping(quotes))
        return re.findall(f"(?s)({cell}){re.escape(self.delimiter)}", record + self.delimiter)

    def text_of(self, cell: str, quotes: int) -> str:
        if self._verbatim(quotes) or not cell.startswith('"'):
            return cell
        if self._escaping(quotes) == "double":
            return cell[1:-1].replace('""', '"')
        return re.sub(r'\\(["\\])', r"\1", cell[1:-1])

    def spelt(self, text: str, was: str = "", quotes: int = Quotes.REGULAR) -> str:
        """`text` as it is written in place of the cell `was`, whose way of quoting it follows."""
        special = [self.delimiter, "\n", "\r", *(() if self.quoting == "none" else '"')]
        # A repair can bring a quote to the front, where readers of CSV, unlike TSV, take it for quoting.
        opens = text.startswith('"') and not was.startswith('"') and self.delimiter != "\t"
        quoted = was != self.text_of(was, quotes)
        if not (quoted or opens or any(sign in text and sign not in was for sign in special)):
            return text
        return enclosed(text) if self._escaping(quotes) == "double" else enclosed(text, r"\\\g<0>", r'["\\]')

    def _verbatim(self, quotes: int) -> bool:
        return self.quoting == "none" or quotes in (Quotes.TEXT, Quotes.UNCLOSED)

    def _escaping(self, quotes: int) -> str:
        return "backslash" if quotes == Quotes.BACKSLASHED or self.quoting == "backslash" else "double"


def enclosed(text: str, escaped: str = '""', special: str = '"') -> str:
    return f'"{re.sub(special, escaped, text)}"'
