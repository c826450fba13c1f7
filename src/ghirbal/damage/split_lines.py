"""pdfminer may put each number, Latin word, stop and bold word of a line on a line of its own.

The Arabic pieces keep the spaces that parted them from the next, which no whole line has.
"""

import re
from collections.abc import Container, Iterator
from itertools import pairwise

from ghirbal.damage import joining, printed_rows
from ghirbal.damage.cell import Cell
from ghirbal.damage.characters import RIGHT_TO_LEFT
from ghirbal.damage.printed_rows import LETTER_OR_DIGIT
from ghirbal.damage.tables import NAT

# A number may have a letter for its decimal point.
_ARABIC = re.compile(f"[{RIGHT_TO_LEFT}](?<![0-9].)")
_WORD = re.compile(f"[{RIGHT_TO_LEFT}]{{3}}")
_LONGEST_ISLAND = 40
# A bracket or a quotation mark that is parted from the words of its piece belongs to the island beside it.
_BOUND_LAST, _BOUND_FIRST = re.compile(r' ["()\[\]«»%،]{1,2}$'), re.compile(r'["()\[\]«»] ')
# What a cut costs at such a mark or a kept space, and where an island touches a stop or a prefix.
_AT_A_SPACE, _TOUCHING = -3 * NAT, 0


def _is_an_island(text: str) -> bool:
    return len(text) <= _LONGEST_ISLAND and not _ARABIC.search(text)


def _has_a_word_cut_out(lines: list[Cell]) -> bool:
    """Whether a piece stands between two that have kept the spaces round it, as a bold word does."""
    return any(
        left.text[-1] == right.text[0] == " " and " " not in middle.text[0] + middle.text[-1]
        for left, middle, right in zip(lines, lines[1:], lines[2:], strict=False)
    )


def is_a_piece(text: str) -> bool:
    """Whether an end of an Arabic line shows that an island was cut from it."""
    return " " in text[0] + text[-1] or bool(_BOUND_LAST.search(text[-3:]) or _BOUND_FIRST.match(text))


def _are_bound(left: str, right: str) -> bool:
    if _is_an_island(left) == _is_an_island(right) or not all(map(LETTER_OR_DIGIT.search, (left, right))):
        return False
    return bool(_BOUND_FIRST.match(right) if _is_an_island(left) else _BOUND_LAST.search(left[-3:]))


def _price(left: Cell, right: Cell, cuts_words: bool) -> int | None:
    """What it costs for two pieces to be of one line. None if they cannot be."""
    texts = left.text, right.text
    # pdfminer leaves an empty line between two boxes of text. A stop may be in the box of its neighbour.
    is_near = right.number - left.number == 2 or not all(map(LETTER_OR_DIGIT.search, texts))
    is_at_an_island = any(map(_is_an_island, texts))
    if is_near and " " in left.text[-1] + right.text[0] and (is_at_an_island or cuts_words):
        return _AT_A_SPACE
    if not (is_near and is_at_an_island) or (left.text[-1] + right.text[0]).isdigit():
        return None
    if _are_bound(*texts):
        return _AT_A_SPACE
    # A word never touches a number or a Latin word.
    touches_a_word = _WORD.match(right.text) or _WORD.match(left.text[-3:])
    return None if touches_a_word and all(map(LETTER_OR_DIGIT.search, texts)) else _TOUCHING


def groups(lines: list[Cell], reversed_lines: Container[Cell]) -> Iterator[list[Cell]]:
    """The pieces of each such line, among the lines of a document that is in visual order."""
    if lines[-1].text.isspace():  # Such a line may end a page, and is no piece of the one before it.
        lines = lines[:-1]
    cuts_words = _has_a_word_cut_out(lines)
    prices = (_price(left, right, cuts_words) for left, right in pairwise(lines))
    costs = {at: price for at, price in enumerate(prices) if price is not None}
    if _AT_A_SPACE not in costs.values():
        return
    pieces = [printed_rows.piece(cell, joining.fold(cell.text[::-1])) for cell in lines]
    for places, _ in printed_rows.likeliest_rows(pieces, printed_rows.from_the_left(pieces, costs)):
        group = [lines[at] for at in reversed(places)]
        if any(costs[at] == _AT_A_SPACE for at in places[1:]) and any(one in reversed_lines for one in group):
            yield group
