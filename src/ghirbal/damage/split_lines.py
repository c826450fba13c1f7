"""pdfminer may put each number and Latin word of a line on a line of its own, and list them from the left.

The Arabic pieces keep the spaces that parted them from the next, which no whole line has.
"""

import re
from collections.abc import Container, Iterator
from itertools import pairwise

from ghirbal.damage.cell import Cell
from ghirbal.damage.characters import RIGHT_TO_LEFT

_HAS_ARABIC = re.compile(f"[{RIGHT_TO_LEFT}]")
_LONGEST_ISLAND, _LONGEST_LINE = 40, 150


def _is_an_island(text: str) -> bool:
    return len(text) <= _LONGEST_ISLAND and not _HAS_ARABIC.search(text) and any(map(str.isalnum, text))


def _may_be_one_line(left: Cell, right: Cell) -> bool:
    # pdfminer leaves an empty line between two boxes of text.
    if right.number != left.number + 2 or _is_an_island(left.text) == _is_an_island(right.text):
        return False
    # A word never touches an island. A prefix, a stop or a bracket may.
    edge = left.text[-3:] if _is_an_island(right.text) else right.text[:3]
    return len(_HAS_ARABIC.findall(edge)) < 3


def groups(lines: list[Cell], reversed_lines: Container[Cell]) -> Iterator[list[Cell]]:
    """The pieces of each such line, among the lines of a document that is in visual order."""
    cuts = [at for at, pair in enumerate(pairwise(lines), 1) if not _may_be_one_line(*pair)]
    for start, end in pairwise([0, *cuts, len(lines)]):
        group = lines[start:end]
        has_its_spaces = any(" " in left.text[-1] + right.text[0] for left, right in pairwise(group))
        fits = sum([len(cell.text) for cell in group]) <= _LONGEST_LINE
        if has_its_spaces and fits and any(cell in reversed_lines for cell in group):
            yield group
