"""Pages as lines: where each line is, and the text that is left without some."""

from typing import NamedTuple

import numpy as np

from ghirbal.arrays import Utf8
from ghirbal.kernels.compiled import entry, stage, u8, unsigned
from ghirbal.kernels.decode import LINE_FEED, character_at
from ghirbal.kernels.vectors import LANES, count_true, iota, load, to_bitmask, trailing_zeros

# A text with more lines is a book or a table and no web page, so it is left whole. That bounds the memory
# for one page. The longest of 825 reference pages has 3,332.
MOST_LINES = 20_000
# The no-break space, direction marks and their kin, and the byte order mark.
_UNSEEN = (0xA0, *range(0x200B, 0x2010), *range(0x202A, 0x202F), 0xFEFF)
#: What does not count at the ends of a line.
BLANK = "".join(map(chr, [*range(0x21), *_UNSEEN]))


class Lines(NamedTuple):
    """The lines that are not blank, each less its `BLANK` ends. Page `p` has `firsts[p]:firsts[p+1]`."""

    data: np.ndarray
    firsts: np.ndarray
    starts: np.ndarray
    stops: np.ndarray

    def sums(self, values: np.ndarray) -> np.ndarray:
        """For each page, the sum of a whole number that each line has."""
        return np.diff(np.concatenate([[0], values.cumsum(dtype=np.int64)])[self.firsts])


def count_byte(pages: Utf8, character: str) -> np.ndarray:
    """How often each page has an ASCII character."""
    counts = np.empty(len(pages.starts), np.int64)
    _count_byte(*pages, u8(ord(character)), counts)
    return counts


def split(pages: Utf8) -> Lines:
    counts = count_byte(pages, "\n") + 1
    read = counts <= MOST_LINES
    room = counts[read].sum()
    firsts = np.zeros(len(counts) + 1, np.int64)
    starts, stops = np.empty(room, np.int64), np.empty(room, np.int64)
    _split(pages.data, pages.starts, np.where(read, pages.stops, pages.starts), firsts, starts, stops)
    return Lines(pages.data, firsts, starts[: firsts[-1]], stops[: firsts[-1]])


def without(pages: Utf8, lines: Lines, removed: np.ndarray) -> Utf8:
    """The pages, less those lines. A line takes the blank lines after it along, and no other byte changes.

    Where a page's last lines go, it ends as its last remaining line does, without the line break.
    """
    data = np.empty((pages.stops - pages.starts).sum(), np.uint8)
    edges = np.zeros(len(pages.starts) + 1, np.int64)
    _without(*pages, lines.firsts, lines.starts, lines.stops, removed, data, edges)
    data.flags.writeable = False  # As `arrays.utf8` gives it.
    return Utf8(data[: edges[-1]], edges[:-1], edges[1:])


@entry
def _count_byte(
    data: np.ndarray, starts: np.ndarray, stops: np.ndarray, byte: int, counts: np.ndarray
) -> None:
    for page in range(len(starts)):
        count, whole = 0, stops[page] - (stops[page] - starts[page]) % LANES
        for i in range(starts[page], whole, LANES):
            count += count_true(load(data, i) == byte)
        if whole + LANES <= len(data):
            count += count_true((load(data, whole) == byte) & (iota(u8(0), LANES) < stops[page] - whole))
        else:
            for i in range(whole, stops[page]):
                count += data[unsigned(i)] == byte
        counts[page] = count


@stage
def _line_end(data: np.ndarray, place: int, stop: int) -> int:
    whole = stop - (stop - place) % LANES
    for i in range(place, whole, LANES):
        found = to_bitmask(load(data, i) == LINE_FEED)
        if found:
            return i + trailing_zeros(found)
    for i in range(whole, stop):
        if data[unsigned(i)] == LINE_FEED:
            return i
    return stop


@stage
def _blank_size(data: np.ndarray, place: int, stop: int) -> int:
    """The bytes of the character at `place` if it is `BLANK`, or else 0."""
    lead = data[unsigned(place)]
    if lead <= 0x20:
        return 1
    if lead not in (0xC2, 0xE2, 0xEF):
        return 0
    code, size = character_at(data, place, stop)
    return size * (code in _UNSEEN)


@stage
def _trimmed(data: np.ndarray, start: int, stop: int) -> tuple[int, int]:
    while start < stop:
        size = _blank_size(data, start, stop)
        if not size:
            break
        start += size
    while start < stop:
        last = stop - 1
        while last > max(start, stop - 3) and data[unsigned(last)] & 0xC0 == 0x80:
            last -= 1
        if _blank_size(data, last, stop) != stop - last:
            break
        stop = last
    return start, stop


@entry
def _split(
    data: np.ndarray,
    page_starts: np.ndarray,
    page_stops: np.ndarray,
    firsts: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
) -> None:
    line = 0
    for page in range(len(page_starts)):
        place = page_starts[page]
        while place < page_stops[page]:
            start, stop = place, _line_end(data, place, page_stops[page])
            place = stop + 1
            start, stop = _trimmed(data, start, stop)
            if start < stop:
                starts[line], stops[line] = start, stop
                line += 1
        firsts[page + 1] = line


@stage
def _line_start(data: np.ndarray, place: int, start: int) -> int:
    while place > start and data[place - 1] != LINE_FEED:
        place -= 1
    return place


@stage
def _copy(data: np.ndarray, start: int, stop: int, out: np.ndarray, size: int) -> int:
    for i in range(stop - start):
        out[unsigned(size + i)] = data[unsigned(start + i)]
    return size + stop - start


@entry
def _without(
    data: np.ndarray,
    page_starts: np.ndarray,
    page_stops: np.ndarray,
    firsts: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    removed: np.ndarray,
    out: np.ndarray,
    edges: np.ndarray,
) -> None:
    size = 0
    for page in range(len(page_starts)):
        start, stop = page_starts[page], page_stops[page]
        first, end = firsts[page], firsts[page + 1]
        while end > first and removed[end - 1]:
            end -= 1
        if end < firsts[page + 1]:
            stop = _line_end(data, stops[end - 1], stop) if end > first else start
            stop -= stop > start and data[stop - 1] == 0x0D
        run, keeping = start, True  # Where the present run of kept bytes began.
        for line in range(first, end):
            if removed[line] == keeping:
                edge = _line_start(data, starts[line], start)
                if keeping:
                    size = _copy(data, run, edge, out, size)
                run, keeping = edge, not keeping
        edges[page + 1] = size = _copy(data, run, stop, out, size)
