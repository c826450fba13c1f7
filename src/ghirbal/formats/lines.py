"""Files with a row a line, which can be entered anywhere."""

from __future__ import annotations

from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ghirbal.formats.base import BATCH_BYTES, Block, Span, Unreadable, Window, cut, parts_for
from ghirbal.formats.record_reader import R, RecordReader
from ghirbal.formats.records import At, ends_of
from ghirbal.formats.stream import HEAD_BYTES, TextFile

# Parts need their first line's number, so splitting costs one more read. Under this, threads share a file.
_SMALLEST_PART = 64 << 20
_SEEK_BYTES = 64 << 10


def line_stops(data: bytes, newline: int, *, last: bool) -> np.ndarray:
    """Where each whole line of `data` stops, its line break included."""
    stops = np.flatnonzero(np.frombuffer(data, np.uint8) == newline) + 1
    return np.append(stops, len(data)) if last and data and data[-1] != newline else stops


def newline_of(head: bytes) -> int:
    """Old Macs, and one of Excel's ways to save, end lines with CR alone."""
    lone = head.count(b"\r") - head.count(b"\r\n") - head.count(b"\r\r\n") if b"\r" in head else 0
    return ord("\r" if lone > head.count(b"\n") else "\n")


def lines_of(data: bytes, at: At, newline: int, stops: np.ndarray) -> dict[str, Any]:
    """The lines that are not blank, as `Records` takes them. Blank ones count in the rows' numbers."""
    starts, used = np.append(0, stops)[:-1], int(stops[-1]) if len(stops) else 0
    firsts = np.frombuffer(data, np.uint8)[starts]
    filled = firsts != newline
    unsure = filled & (firsts <= ord(" "))
    maybe_bom = np.flatnonzero((firsts == BOM_UTF8[0]) & (stops - starts >= len(BOM_UTF8)))
    unsure[maybe_bom[np.frombuffer(data, np.uint8)[starts[maybe_bom] + 2] == BOM_UTF8[2]]] = True
    for line in np.flatnonzero(unsure).tolist():
        filled[line] = bool(data[starts[line] : stops[line]].removeprefix(BOM_UTF8).strip())
    rows, view = np.flatnonzero(filled), memoryview(data)
    return {
        "data": view,
        "lead": [view[: starts[rows[0]] if len(rows) else used]],
        "starts": starts[rows],
        "stops": stops[rows],
        "ends": ends_of(starts[rows], used),
        "rows": rows + at.row,
        "lines": rows + at.row,
        "following": At(at.row + len(stops), at.row + len(stops), at.offset + used),
    }


class LinesReader(RecordReader[R]):
    _advice = "Write one document a line"

    def __init__(self, text: TextFile) -> None:
        super().__init__(text)
        self._newline = newline_of(text.head)

    def split(self, part_bytes: int) -> list[Span]:
        if not self._text.seekable:
            return super().split(part_bytes)
        size = self._text.size
        parts = parts_for(size, max(part_bytes, _SMALLEST_PART))
        edges = sorted({self._line_start(size * part // parts) for part in range(parts)} - {size})
        spans, row = [], 0
        for start, stop in pairwise([*(edges or [0]), size]):
            spans.append(Span(start, stop, row))
            row += self._line_breaks(start, stop) if stop < size else 0
        return spans

    def _line_start(self, offset: int) -> int:
        """The first place at or after `offset` where a line starts."""
        if not offset:
            return 0
        offset -= 1
        for piece in self._text.pieces(offset, self._text.size, _SEEK_BYTES):
            if (found := piece.find(self._newline)) >= 0:
                return offset + found + 1
            offset += len(piece)
        return self._text.size

    def _line_breaks(self, start: int, stop: int) -> int:
        pieces = self._text.pieces(start, stop, BATCH_BYTES)
        return sum(int(np.count_nonzero(np.frombuffer(piece, np.uint8) == self._newline)) for piece in pieces)

    def nearby(self, windows: Sequence[Window]) -> Sequence[Window] | None:
        return windows if self._text.seekable else None

    def sample(self, windows: Sequence[Window], *, rows: int, exact: bool) -> Iterator[Block | Unreadable]:
        if exact or not self._text.seekable:
            yield from super().sample(windows, rows=rows, exact=exact)
            return
        size = self._text.size
        starts = [self._line_start(size * window.start // rows) for window in windows]
        for window, (start, stop) in zip(windows, pairwise([*starts, size]), strict=True):
            unknown_row = -(1 << 62) if start else 0
            yield from cut(self._blocks(HEAD_BYTES, Span(start, stop, unknown_row)), [Window(0, window.rows)])
