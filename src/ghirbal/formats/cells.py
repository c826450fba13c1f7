"""Records and cells in delimited text. Python's `csv` has the last word on both."""

from __future__ import annotations

import csv
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ghirbal.formats.limits import LARGEST_ROW
from ghirbal.formats.lines import line_stops

# The module's own limit, 128 kB, is a chapter.
csv.field_size_limit(max(csv.field_size_limit(), 2 * LARGEST_ROW))

UNCLOSED = "a quote opens a cell and is never closed. Close it, or double each quote inside a quoted cell"
_QUOTE = ord('"')


class Found(NamedTuple):
    """The whole records at the start of some data."""

    stops: np.ndarray
    lines: np.ndarray  # before each stop
    # Records in which a quote that opens a cell cannot be read as quoting, and so is part of the text.
    literal: np.ndarray


class Dialect(NamedTuple):
    delimiter: str
    newline: int
    width: int = 0  # of the table, once it is known

    def records(self, data: bytes, *, last: bool) -> Found:
        codes, stops = np.frombuffer(data, np.uint8), line_stops(data, self.newline, last=last)
        quotes = np.flatnonzero(codes[: stops[-1] if len(stops) else 0] == _QUOTE)
        edges = [ord(self.delimiter), self.newline]
        before = np.where(quotes > 0, codes[quotes - 1], self.newline)
        after, next_but_one = (
            np.where(quotes + step < len(data), codes[np.minimum(quotes + step, len(data) - 1)], self.newline)
            for step in (1, 2)
        )
        after[(after == ord("\r")) & (next_but_one == ord("\n"))] = self.newline
        ending = np.searchsorted(quotes, stops) % 2 == 0
        literal = np.zeros(len(stops), bool)
        # Where every quote opens a cell, closes one or is doubled, counting them tells where records end.
        regular = (
            np.isin(before[::2], [*edges, _QUOTE]).all() and np.isin(after[1::2], [*edges, _QUOTE]).all()
        )
        paired = self._paired(codes, stops) if len(quotes) else literal
        if not regular or (len(quotes) % 2 and last) or (paired & ~ending).any():
            opening = np.unique(np.searchsorted(stops, quotes[np.isin(before, edges)], "right"))
            ending = self._read_through(data, stops.tolist(), opening.tolist(), paired, literal, last=last)
        lines = np.flatnonzero(ending)
        return Found(stops[lines], lines + 1, literal[lines])

    def _read_through(
        self,
        data: bytes,
        stops: list[int],
        opening: list[int],
        paired: np.ndarray,
        literal: np.ndarray,
        *,
        last: bool,
    ) -> np.ndarray:
        """Which lines end a record. Only a line in `opening` can begin one that goes on."""
        ending, edges, done = np.ones(len(stops), bool), [0, *stops], 0
        for first in opening:
            if first < done:
                continue
            # One line more than there is tells a cell that is still open from a fault on the last line.
            spans = [edges[first : first + 2]] if paired[first] else _pairs(edges, first)
            # To `csv` a stray CR is a fault, and here it is only a character.
            lines = (data[a:b].rstrip(b"\r\n").replace(b"\r", b" ").decode("latin-1") for a, b in spans)
            reader = csv.reader(lines, delimiter=self.delimiter, strict=True)
            try:
                next(reader)
                done = first + reader.line_num
                ending[first : done - 1] = False
            except csv.Error:
                if first + reader.line_num > len(stops) and not last:
                    ending[first:] = False
                    break
                # The line of the fault may begin a sound record. Those before it are not read a second time.
                done = first + max(1, reader.line_num - 1)
                literal[first:done] = True
        return ending

    def _paired(self, codes: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """The lines of TSV that are as wide as the table, as is the next. Each is a row, whatever its quotes.

        Most TSV has no quoting: one label may start with a quote, and another further down end with one.
        """
        if self.delimiter != "\t" or self.width < 2:
            return np.zeros(len(stops), bool)
        tabs = np.diff(np.searchsorted(np.flatnonzero(codes == ord("\t")), stops), prepend=0)
        # A line that starts with a tab is an indented one.
        rows = (tabs == self.width - 1) & (codes[np.append(0, stops[:-1])] != ord("\t"))
        return rows & np.append(rows[1:], False)

    def cells(self, record: str, *, literal: bool) -> list[str]:
        record = record.rstrip("\r\n")
        if not literal and '"' in record:
            try:
                return next(csv.reader([record], delimiter=self.delimiter, strict=True))
            except csv.Error:  # A lone CR in a cell without quotes.
                pass
        return record.split(self.delimiter)

    def quoted(self, cell: str, was: str = "") -> str:
        """`cell` as it is written in place of `was`, whose way of quoting it follows."""
        special = (self.delimiter, '"', "\n", "\r")
        # A repair can bring a quote to the front, where readers of CSV, unlike TSV, take it for quoting.
        opens = cell.startswith('"') and not was.startswith('"') and self.delimiter != "\t"
        return enclosed(cell) if opens or any(sign in cell and sign not in was for sign in special) else cell

    def written(self, record: str, cells: Sequence[str]) -> list[str]:
        """The record's cells as they are written in it."""
        written, at = [], 0
        for cell in cells:
            within = record.startswith('"', at) and record.startswith(enclosed(cell), at)
            written.append(enclosed(cell) if within else cell)
            at += len(written[-1]) + 1
        return written


def enclosed(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def _pairs(edges: list[int], first: int) -> Iterator[tuple[int, int]]:
    for line in range(first, len(edges) - 1):
        yield edges[line], edges[line + 1]
    yield 0, 0
