"""Share out the pieces of a page among its printed lines.

Extractors mostly list the pieces of a line from the left, so the end of the line comes first. Pieces are
joined where their cuts cost least, their words read best, and their lines have the width of the page.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import exp, log
from operator import itemgetter
from typing import NamedTuple

from ghirbal.damage import language
from ghirbal.damage.alphabet import spell
from ghirbal.damage.cell import Cell
from ghirbal.damage.tables import NAT

LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_ENDS_A_SENTENCE = re.compile('[.:!؟»)"] *$')

# The widths to try, in letters, where no line is whole. With their spaces, these are 55 to 110 characters.
_WIDTHS = 45, 58, 72, 90
_A_WIDER_PAGE = 3 * NAT  # For every ten letters beyond the longest piece.
# A full line is between these shares of the width. One that is shorter costs so much, half if it ends a
# sentence, and nothing if it ends the page.
_FULL, _LONGEST, _A_SHORT_LINE = 0.85, 1.1, 5 * NAT
# That cost weighs as much as so many lines of the page itself. Of those, only the plainly short ones count,
# and no scraps, which are mostly pieces of another kind.
_LINES_BEFOREHAND, _SHORT, _A_SCRAP = 8, 0.75, 4
_MOST_PIECES = 40
# So many full pieces show the width. Fewer may all be parts of longer lines.
_SHOW_THE_WIDTH = 4


class Piece(NamedTuple):
    cell: Cell
    #: In the order in which it is read.
    text: str
    size: int
    keys: list[bytes]


class Row(NamedTuple):
    """Some neighbouring pieces that may be one line."""

    #: In the order in which they are read.
    places: Sequence[int]
    #: What it costs beyond what its pieces do as lines of their own, apart from its width.
    cost: int


def size_of(text: str) -> int:
    return len(LETTER_OR_DIGIT.findall(text))


def piece(cell: Cell, text: str) -> Piece:
    return Piece(cell, text, size_of(text), spell(text).split())


def longest_row(pieces: Sequence[Piece]) -> float:
    """The most letters that a line of this page can have."""
    return _LONGEST * _widths(pieces)[-1]


def from_the_left(pieces: Sequence[Piece], costs: Mapping[int, int]) -> Iterator[Row]:
    """Each row that is listed so. `costs` holds the cost of the cut after each piece that may have one."""
    most = longest_row(pieces)
    for last in range(1, len(pieces)):
        size, cost = pieces[last].size, 0
        for first in range(last - 1, max(last - _MOST_PIECES, -1), -1):
            if first not in costs or (size := size + pieces[first].size) > most:
                break
            cost += costs[first]
            yield Row(range(last, first - 1, -1), cost)


def _widths(pieces: Sequence[Piece]) -> list[int]:
    longest = max(one.size for one in pieces)
    if sum([one.size > _FULL * longest for one in pieces]) >= _SHOW_THE_WIDTH and longest > _WIDTHS[0]:
        return [longest]
    return sorted({max(width, longest) for width in _WIDTHS})


class _Line(NamedTuple):
    """What the search needs of a row, at every width."""

    row: Row
    size: int
    first_word: bytes
    last_word: bytes
    cost_if_short: int


def _line(pieces: Sequence[Piece], row: Row, a_short_line: int) -> _Line:
    some = [pieces[at] for at in row.places]
    keys, size = [one.keys for one in some if one.keys] or [[b""]], sum([one.size for one in some])
    if_short = a_short_line // (2 if _ENDS_A_SENTENCE.search(some[-1].text[-4:]) else 1)
    return _Line(row, size, keys[0][0], keys[-1][-1], if_short * bool(size))


def _rows_of_width(ending_at: list[list[_Line]], width: int) -> tuple[int, list[Row]]:
    """The Viterbi path through the places where a line may end."""
    # For each number of pieces: their least cost, where their last line starts, and its last word and row.
    paths: list[tuple[int, int, bytes, Row]] = [(0, 0, language.STOP, Row((), 0))]
    for end, lines in enumerate(ending_at, 1):
        options = []
        for row, size, first_word, last_word, cost_if_short in lines:
            if size <= _LONGEST * width:
                cost, _, before, _ = paths[start := end - len(row.places)]
                cost += row.cost + cost_if_short * (size < _FULL * width and end < len(ending_at))
                cost -= language.pair_gain(before, first_word) if first_word else 0
                options.append((cost, start, last_word or before, row))
        paths.append(min(options, key=itemgetter(0, 1)))
    rows, end = [], len(ending_at)
    while end:
        _, end, _, row = paths[end]
        rows.append(row)
    return paths[-1][0], rows[::-1]


def _cost_of_a_short_line(pieces: Sequence[Piece], rows: list[Row]) -> int:
    """The lines that nothing may join show how usual short ones are. In a list or a column they all are."""
    joinable, width = {at for row in rows for at in row.places}, _widths(pieces)[0]
    whole = [one for at, one in enumerate(pieces[:-1]) if at not in joinable and one.size > _A_SCRAP]
    short = sum([one.size < _SHORT * width and not _ENDS_A_SENTENCE.search(one.text[-4:]) for one in whole])
    odds = (len(whole) - short + _LINES_BEFOREHAND) / (short + _LINES_BEFOREHAND * exp(-_A_SHORT_LINE / NAT))
    return max(min(round(log(odds) * NAT), _A_SHORT_LINE), 0)


def likeliest_rows(pieces: Sequence[Piece], options: Iterable[Row]) -> list[Row]:
    """Those of the `options` that make the likeliest page. Each other piece is a line of its own."""
    rows = list(options)
    a_short_line = _cost_of_a_short_line(pieces, rows)
    ending_at = [[_line(pieces, Row((at,), 0), a_short_line)] for at in range(len(pieces))]
    for row in rows:
        ending_at[max(row.places)].append(_line(pieces, row, a_short_line))
    longest = max(one.size for one in pieces)
    found = {width: _rows_of_width(ending_at, width) for width in _widths(pieces)}
    width = min(found, key=lambda width: found[width][0] + (width - longest) * _A_WIDER_PAGE // 10)
    return [row for row in found[width][1] if len(row.places) > 1]
