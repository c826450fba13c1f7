"""PyMuPDF may start a new line after each number or Latin word, where a PDF draws its runs from the right.

The pieces are in order. Each has the spaces and the stop from its end at its start, as no whole line has.
"""

import re
from collections.abc import Iterator

from ghirbal.damage.alphabet import ARABIC
from ghirbal.damage.cell import Cell
from ghirbal.damage.document import Document
from ghirbal.damage.printed_rows import size_of
from ghirbal.damage.run_order.reading import HAS_AN_ISLAND, HAS_ARABIC

_GOES_ON = re.compile(r'[ .،,:%)\]"]')
# The space before the island is at the start of its piece. A heading that ends in a number has kept its own.
_ENDS_GLUED = re.compile(f"[{ARABIC}][^ {ARABIC}][^{ARABIC}]*+$")
# A number alone may be that of a page, so what follows it must start as no whole line does.
_GOES_ON_PLAINLY = re.compile("  [^ ]| ?[.،] ")
# The lines of one page differ in their number of letters by so much.
_WIDER = 1.15
# In letters. A page with no whole line may be as wide as this.
_A_LINE = 60


def _are_parted(first: Cell, second: Cell) -> bool:
    if second.number != first.number + 1 or not HAS_AN_ISLAND.match(first.text[-1]):
        return False
    if HAS_ARABIC.search(first.text):
        return bool(_ENDS_GLUED.search(first.text) and _GOES_ON.match(second.text))
    return _GOES_ON_PLAINLY.match(second.text) is not None


def _rows(lines: list[Cell]) -> Iterator[list[Cell]]:
    width = _WIDER * max(_A_LINE, *(size_of(line.text) for line in lines))
    row, size = lines[:1], size_of(lines[0].text)
    for line in lines[1:]:
        size += size_of(line.text)
        if not (_are_parted(row[-1], line) and size <= width):
            yield row
            row, size = [], size_of(line.text)
        row.append(line)
    yield row


def in_pieces(document: Document) -> list[list[Cell]]:
    """The pieces of each such line."""
    lines = [cell for cell in document.every_line() if cell.number not in document.fields]
    return [
        row
        for row in (_rows(lines) if lines else ())
        if len(row) > 1 and any(HAS_ARABIC.search(cell.text) for cell in row)
    ]
