"""A page whose words are listed from the left in every line.

`pdftotext -raw` and PyMuPDF's `sort` do so, as do others where a second font has drawn the spaces.
"""

import re
from math import log

from ghirbal.damage import brackets, language, punctuation, turned_line
from ghirbal.damage.cell import WORD_BY_WORD, Cell
from ghirbal.damage.characters import EMBEDDING
from ghirbal.damage.document import EXTRACTED, Document
from ghirbal.damage.language import word_class
from ghirbal.damage.tables import NAT
from ghirbal.damage.turned_line import FEWEST_WORDS, odds_of_classes, turn

# What the first lines of a page must gain together, and how many lines it must have.
_PROOF_ON_A_PAGE, _A_PAGE = 14 * NAT, 3
# Subtitles and lists have short lines too, so those alone need twice as much.
_PROOF_IN_SHORT_LINES = 2 * _PROOF_ON_A_PAGE
# In letters. Words have over four on average, and the parts of words that are cut have no order to judge.
_SHORTEST_MEAN = 3
# So many lines are read, unless they lose this much first. One in so many may read better as it is.
_SAMPLE, _HOPELESS, _LINES_AN_EXCEPTION = 30, -3 * NAT, 4
# A line is short under this share of its page's width. A line needs its doubt over the number of lines that
# were read. After four, a short one needs what 1 in 1,000 correct fragments reaches.
_A_FULL_LINE, _DOUBT_IF_FULL, _DOUBT_IF_SHORT = 0.75, 12 * NAT, 28 * NAT

_LATIN = f"[{punctuation.LATIN}][{punctuation.LATIN}0-9]*+"
# Latin words and numbers read from the left. An Arabic comma or question mark after a word was read with it.
_PART = f"[{punctuation.IN_WORD}]+[،؛؟]?|{_LATIN}(?:[./@_-]\\w++| {_LATIN})*+|\\d++(?:[.,:/]\\d++)*+|(?s:.)"
# So was an opening bracket before it, by pdftotext.
_PARTS = _PART, f'(?:[(«"\\[](?=[{punctuation.IN_WORD}]))?(?:{_PART})'


def _gain_on_a_page(cell: Cell) -> int:
    """A printed line may start and end anywhere in a sentence, so only its pairs of words count."""
    keys = cell.spelt().split()
    if (by_classes := odds_of_classes(map(word_class, keys))) <= 0:
        return by_classes
    return (by_classes + language.order_gain(keys[::-1]) - language.order_gain(keys)) // 2


def _gains_of_a_turned_page(document: Document) -> list[int]:
    """Those of the first lines, if they prove that the page lists its words from the left."""
    if not (document.is_printed or document.has_short_lines()) or len(document.cells()) < _A_PAGE:
        return []
    gains: list[int] = []
    for cell in document.cells():
        keys = cell.spelt().split()
        if FEWEST_WORDS <= len(keys) <= sum(map(len, keys)) / _SHORTEST_MEAN:
            gains.append(_gain_on_a_page(cell))
        if len(gains) == _SAMPLE or sum(gains) < _HOPELESS:
            break
    against = sum([gain < 0 for gain in gains])
    proof = _PROOF_ON_A_PAGE if document.is_printed or document.origin == EXTRACTED else _PROOF_IN_SHORT_LINES
    if sum(gains) < proof or against * _LINES_AN_EXCEPTION > len(gains) or not document.is_arabic():
        return []
    return gains


def _turned_page(lines: list[str]) -> list[str]:
    """Some tools keep a word's punctuation with it. Others leave it where it is drawn."""
    drawn = [["".join(reversed(re.findall(part, line))) for line in lines] for part in _PARTS]
    options = list(map(turn, lines)), *drawn, list(map(brackets.mirror, drawn[0]))
    return min(options, key=lambda option: sum(map(punctuation.cost, option[:_SAMPLE])))


def _is_likely_turned(cell: Cell, turned: str, gains: list[int], width: int) -> bool:
    """The more lines of its page have shown the habit, the less a line needs of its own."""
    is_of_the_page = WORD_BY_WORD in cell.habits
    if len(turned) < _A_FULL_LINE * width and not is_of_the_page:
        # It may be a heading or a footer that another font drew, and so left in order.
        return turned_line.cost(cell.text) - turned_line.cost(turned) >= _DOUBT_IF_SHORT / len(gains)
    odds_against = log((sum([gain < 0 for gain in gains]) + 0.5) / len(gains)) * NAT
    gain = _gain_on_a_page(cell) + punctuation.cost(cell.text) - punctuation.cost(turned)
    return gain >= odds_against + (0 if is_of_the_page else _DOUBT_IF_FULL / len(gains))


def lines_in_order(document: Document) -> dict[Cell, str] | None:
    """The lines that are to be turned. None if the document is no such page."""
    if not (gains := _gains_of_a_turned_page(document)):
        return None
    cells = [cell for cell in document.cells() if cell.spelt().strip() and not EMBEDDING.search(cell.text)]
    lines = [cell.text.strip(" ") for cell in cells]
    width = max(map(len, lines), default=0)
    return {
        cell: turned
        for cell, line, turned in zip(cells, lines, _turned_page(lines), strict=True)
        if turned != line and _is_likely_turned(cell, turned, gains, width)
    }
