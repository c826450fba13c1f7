"""Pages as lines: where each line is, and the text that is left without some."""

import re
from typing import NamedTuple

import numpy as np

from ghirbal.arrays import Utf8
from ghirbal.kernels.compiled import entry, stage, u8, u64, unsigned
from ghirbal.kernels.decode import CARRIAGE_RETURN, LINE_FEED, character_at
from ghirbal.kernels.vectors import LANES, count_true, iota, load, to_bitmask, trailing_zeros

# A text with more lines is a book or a table and no web page, so it is left whole. That bounds the memory
# for one page. The longest of 825 reference pages has 3,332.
MOST_LINES = 20_000
# Spaces of other widths, direction marks and their kin, and the byte order mark.
_UNSEEN = (
    0xA0,
    *range(0x2000, 0x2010),
    *range(0x202A, 0x2030),
    0x2060,
    *range(0x2066, 0x206A),
    0x3000,
    0xFEFF,
)
#: What does not count at the ends of a line.
BLANK = "".join(map(chr, [*range(0x21), *_UNSEEN]))
#: What ends a line. U+0085 does not, since it is half of the letter meem in UTF-8 that was read as Latin-1.
BREAKS = "\n\v\f\r\N{LINE SEPARATOR}\N{PARAGRAPH SEPARATOR}"
BREAK = re.compile(f"\r\n|[{BREAKS}]")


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


def holding(lines: Lines, character: str) -> np.ndarray:
    """The lines that have an ASCII character. Only pages that have it are read line by line."""
    each, sizes = Utf8(lines.data, lines.starts, lines.stops), np.diff(lines.firsts)
    firsts, sizes = lines.firsts[:-1][sizes > 0], sizes[sizes > 0]
    pages = Utf8(lines.data, lines.starts[firsts], lines.stops[firsts + sizes - 1])
    some = np.flatnonzero((count_byte(pages, character) > 0).repeat(sizes))
    return some[count_byte(each.take(some), character) > 0]


def count_breaks(pages: Utf8) -> np.ndarray:
    """How often each page has a `BREAK`."""
    counts = np.empty(len(pages.starts), np.int64)
    _count_breaks(*pages, counts)
    return counts


def split(pages: Utf8) -> Lines:
    counts = count_breaks(pages) + 1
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
def _is_break(first: int, second: int, third: int) -> bool:
    """Of a byte and the next two, or of vectors of them. CR LF counts at its LF."""
    separator = (first == 0xE2) & (second == 0x80) & (third | 1 == 0xA9)
    is_pair = (first == CARRIAGE_RETURN) & (second == LINE_FEED)
    return ((first >= LINE_FEED) & (first <= CARRIAGE_RETURN) ^ is_pair) | separator


@stage
def _break_size(data: np.ndarray, place: int, stop: int) -> int:
    """The bytes of the character at `place` if it `_is_break`, or else 0."""
    first = data[unsigned(place)]
    second = data[unsigned(place + 1)] if place + 1 < stop else u8(0)
    third = data[unsigned(place + 2)] if place + 2 < stop else u8(0)
    return _is_break(first, second, third) * (1 if first < 0x80 else 3)


@stage
def _break_lanes(data: np.ndarray, place: int, stop: int) -> int:
    """A bit for each of the `LANES` bytes from `place` that `_is_break`."""
    if place + LANES + 2 <= stop:
        return to_bitmask(_is_break(load(data, place), load(data, place + 1), load(data, place + 2)))
    lanes = u64(0)
    for i in range(place, min(place + LANES, stop)):
        lanes |= u64(_break_size(data, i, stop) > 0) << u64(i - place)
    return lanes


@stage
def _line_end(data: np.ndarray, start: int, stop: int) -> int:
    """Where the next `BREAK` starts, or else `stop`."""
    for i in range(start, stop, LANES):
        lanes = _break_lanes(data, i, stop)
        if lanes:
            place = i + trailing_zeros(lanes)
            return place - (place > start and data[unsigned(place - 1)] == CARRIAGE_RETURN)
    return stop


@entry
def _count_breaks(data: np.ndarray, starts: np.ndarray, stops: np.ndarray, counts: np.ndarray) -> None:
    for page in range(len(starts)):
        count, place, stop = 0, starts[page], stops[page]
        while place + LANES + 2 <= stop:
            count += count_true(_is_break(load(data, place), load(data, place + 1), load(data, place + 2)))
            place += LANES
        for i in range(place, stop):
            count += _break_size(data, i, stop) > 0
        counts[page] = count


@stage
def _blank_size(data: np.ndarray, place: int, stop: int) -> int:
    """The bytes of the character at `place` if it is `BLANK`, or else 0."""
    lead = data[unsigned(place)]
    if lead <= 0x20:
        return 1
    if lead not in (0xC2, 0xE2, 0xE3, 0xEF):
        return 0
    code, size = character_at(data, place, stop)
    return size * (code in _UNSEEN)


@stage
def _is_arabic_lead(byte: int) -> bool:
    return byte & 0xFC == 0xD8


@stage
def _trimmed(data: np.ndarray, start: int, stop: int) -> tuple[int, int]:
    if stop - start >= 2:  # Most lines start and end in ASCII or Arabic, which one branch tells.
        first, before, last = data[unsigned(start)], data[unsigned(stop - 2)], data[unsigned(stop - 1)]
        opens = (first > 0x20) & (first < 0x80) | _is_arabic_lead(first)
        if opens & (last > 0x20) & ((last < 0x80) | _is_arabic_lead(before)):
            return start, stop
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
        place, end = page_starts[page], page_stops[page]
        for i in range(place, end + 1, LANES):
            # The page's end counts as a break. A CR before an LF is `BLANK`, and so is trimmed.
            lanes = _break_lanes(data, i, end) | (u64(1) << u64(end - i) if end - i < LANES else u64(0))
            while lanes:
                edge, lanes = i + trailing_zeros(lanes), lanes & lanes - u64(1)
                start, stop = _trimmed(data, place, edge)
                place = edge + (3 if edge < end and data[unsigned(edge)] > 0x7F else 1)
                if start < stop:
                    starts[line], stops[line] = start, stop
                    line += 1
        firsts[page + 1] = line


@stage
def _line_start(data: np.ndarray, place: int, start: int) -> int:
    """Of the line whose first character that is not `BLANK` stands at `place`."""
    for edge in range(place, start, -1):
        if _break_size(data, edge - 1, edge) or (
            edge - 3 >= start and _break_size(data, edge - 3, edge) == 3
        ):
            return edge
    return start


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
        run, keeping = start, True  # Where the present run of kept bytes began.
        for line in range(first, end):
            if removed[line] == keeping:
                edge = _line_start(data, starts[line], start)
                if keeping:
                    size = _copy(data, run, edge, out, size)
                run, keeping = edge, not keeping
        edges[page + 1] = size = _copy(data, run, stop, out, size)
