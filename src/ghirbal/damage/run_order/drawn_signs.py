"""Signs beside a number or a Latin word that an extractor has stored where they are drawn."""

import re
from itertools import pairwise

from ghirbal.damage import reorder
from ghirbal.damage.document import Document
from ghirbal.damage.habit import Found
from ghirbal.damage.punctuation import IN_WORD
from ghirbal.damage.run_order.reading import HAS_ARABIC, IN_ORDER, repaired, was_read_as_drawn
from ghirbal.damage.run_order.stops import HABIT, line_cost

_PER_CENT_FIRST, _PER_CENT_LAST = re.compile(r"([%٪])(?<![^ (].)(\d+(?:[.,،٫]\d+)?)\b"), re.compile(r"\d[%٪]")
_PER_CENT_BEHIND = re.compile(rf"(?<=\d)((?:،? [{IN_WORD}]++){{2,}}+[.،]?)%(?![^ ]| ?\d)")
# What is left of a sentence for its last line, if that is a number or a Latin word.
_DRAWN_ISLAND = re.compile(r'[.،](?![a-z]|NET)["()%A-Za-z\d][ -~٠-٩]{1,40}')


def _per_cent_signs(document: Document) -> Found:
    """The sign is drawn left of its number whichever way it was typed, and most people type it last."""
    cells = [cell for cell in document.cells() if "%" in cell.text or "٪" in cell.text]
    if not any(_PER_CENT_LAST.search(cell.text) or was_read_as_drawn(cell) for cell in cells):
        for cell in cells:
            if (line := _PER_CENT_FIRST.sub(r"\2\1", cell.text)) != cell.text:
                yield repaired(cell, line, "A per cent sign is stored before its number.", HABIT)


def _per_cent_signs_left_behind(document: Document) -> Found:
    """PyMuPDF takes the sign for the last character of the Arabic run that follows its number."""
    for cell in document.cells():
        if IN_ORDER in cell.habits and (line := _PER_CENT_BEHIND.sub(r"%\1", cell.text)) != cell.text:
            yield repaired(cell, line, "A per cent sign is stored at the end of the next run.", HABIT)


def _in_lines_without_arabic(document: Document) -> Found:
    """An extractor cannot tell that such a line runs from the right, so it stores it as it is drawn."""
    if not any(_DRAWN_ISLAND.fullmatch(document.beside(cell, 1).strip(" ")) for cell in document.cells()):
        return
    for before, cell in pairwise([cell for cell in document.every_line() if cell.text.strip(" ")]):
        if _DRAWN_ISLAND.fullmatch(stored := cell.text.strip(" ")) and HAS_ARABIC.search(before.text):
            lines = [stored, *(reorder.readings(stored, mirrored=mirrored)[0] for mirrored in (True, False))]
            costs = [line_cost(f"{before.text} {line}") for line in lines]
            if (line := lines[costs.index(min(costs))])[0] != stored[0]:
                yield repaired(cell, line, "The closing stop is stored first.", HABIT)


def find(document: Document) -> Found:
    yield from _per_cent_signs(document)
    yield from _per_cent_signs_left_behind(document)
    yield from _in_lines_without_arabic(document)
