"""Share out the pieces of a page among its printed lines.

Extractors list the pieces of a line from the left, so the end of the line comes first. Pieces are joined
where their cuts cost least, their words read best, and their lines have the width of the page.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ghirbal.damage import language
from ghirbal.damage.alphabet import spell
from ghirbal.damage.cell import Cell
from ghirbal.damage.tables import NAT

LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_ENDS_A_SENTENCE = re.compile('[.:!؟»)"] *$')

# The widths to try, in letters, where no line is whole. With their spaces, these are 55 to 110 characters.
_WIDTHS = 45, 58, 72, 90
_A_WIDER_PAGE = 2 * NAT  # For every ten letters beyond the longest piece.
# A full line is between these shares of the width. One that is shorter costs so much, half if it ends a
# sentence, and nothing if it ends the page.
_FULL, _LONGEST, _A_SHORT_LINE = 0.85, 1.1, 4 * NAT
_MOST_PIECES = 40


class Piece(NamedTuple):
    cell: Cell
    #: In the order in which it is read.
    text: str
    size: int
    keys: list[bytes]


def size_of(text: str) -> int:
    return len(LETTER_OR_DIGIT.findall(text))


def piece(cell: Cell, text: str) -> Piece:
    return Piece(cell, text, size_of(text), spell(text).split())


def _line_cost(row: Sequence[Piece], size: int, width: int) -> int:
    if size >= _FULL * width or not size:
        return 0
    return _A_SHORT_LINE // (2 if _ENDS_A_SENTENCE.search(row[0].text[-4:]) else 1)


def _rows_of_width(pieces: Sequence[Piece], costs: Mapping[int, int], width: int) -> tuple[int, list[range]]:
    """The Viterbi path through the places where a line may end."""
    # For each number of pieces: their least cost, where their last line starts, and its last word.
    paths: list[tuple[int, int, bytes]] = [(0, 0, language.STOP)]
    for end in range(1, len(pieces) + 1):
        options, size, cuts, first_word, last_word = [], 0, 0, b"", b""
        for start in range(end - 1, max(end - _MOST_PIECES, 0) - 1, -1):
            size += pieces[start].size
            if start < end - 1:
                if start not in costs or size > _LONGEST * width:
                    break
                cuts += costs[start]
            if keys := pieces[start].keys:
                first_word, last_word = first_word or keys[0], keys[-1]
            so_far, _, before = paths[start]
            runs_on = language.pair_gain(before, first_word) if first_word else 0
            cost = so_far + cuts + _line_cost(pieces[start:end], size, width) * (end < len(pieces)) - runs_on
            options.append((cost, start, last_word or before))
        paths.append(min(options))
    rows, end = [], len(pieces)
    while end:
        rows.append(range(paths[end][1], end))
        end = rows[-1].start
    return paths[-1][0], rows[::-1]


def likeliest_rows(pieces: Sequence[Piece], costs: Mapping[int, int]) -> list[range]:
    """The places of the pieces of each line that has several.

    `costs` holds, by each piece that may follow the next one in its line, what that cut costs.
    """
    longest = max(one.size for one in pieces)
    widths = {max(width, longest) for width in _WIDTHS}
    if sum([one.size > _FULL * longest for one in pieces]) > 1 and longest > _WIDTHS[0]:
        widths = {longest}
    found = {width: _rows_of_width(pieces, costs, width) for width in sorted(widths)}
    width = min(found, key=lambda width: found[width][0] + (width - longest) * _A_WIDER_PAGE // 10)
    return [row for row in found[width][1] if len(row) > 1]
