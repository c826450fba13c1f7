"""What the spaces and line breaks of a page say of the side from which its PDF draws the runs of a line."""

import re

from ghirbal.damage import joining
from ghirbal.damage.alphabet import ARABIC
from ghirbal.damage.cell import Cell
from ghirbal.damage.document import Document
from ghirbal.damage.run_order import broken_lines
from ghirbal.damage.tables import NAT
from ghirbal.damage.word_gap import GAPS

# The weights are from a logistic regression on 6,900 pages in ten fonts, beside what their words gain.
# Five producers in six draw from the left.
_FROM_THE_LEFT = 3 * NAT
# The other leaves scraps of lines and empty brackets, and PyMuPDF breaks its lines after each number.
_A_SCRAP, _A_BROKEN_LINE = 3 * NAT, 10 * NAT
# From the left, a number or a Latin word touches the word before it.
_A_SPACED_ISLAND = 5 * NAT
# More lines than this say no more, since their signs have one cause.
_MOST_LINES = 2

_SCRAP = re.compile(rf'[ .،"()/%-]+$| *\d+ *$|  [^ ]|.*(?:""|\( ?\)|\) ?\(|[{ARABIC}] \d+(?: ?$|  ))')
_SPACED_ISLAND = re.compile(f"(?:[{ARABIC}]{{2}}|،) [0-9A-Za-z]")
# In characters. A printed line is shorter.
_LONGEST = 200


def is_from_the_left(document: Document, sample: list[Cell]) -> bool:
    """Only a PDF that draws its lines so has no need of spaces, or names its glyphs by their forms."""
    drawn = [cell for cell in sample if GAPS in cell.habits or joining.FORM.search(document.as_found(cell))]
    return 2 * len(drawn) > len(sample)


def odds_of_the_left(document: Document, sample: list[Cell]) -> int:
    near = (text for cell in sample for text in (cell.text, document.beside(cell, 1)[:_LONGEST]))
    spaced = sum([_SPACED_ISLAND.search(cell.text) is not None for cell in sample])
    return (
        _FROM_THE_LEFT
        - _A_SCRAP * any(map(_SCRAP.match, near))
        - _A_BROKEN_LINE * min(len(broken_lines.in_pieces(document)), _MOST_LINES)
        - _A_SPACED_ISLAND * min(spaced, _MOST_LINES)
    )
