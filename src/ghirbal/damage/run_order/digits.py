"""pypdf and PyMuPDF may take Arabic digits for letters, and turn each number round. Years show it."""

import re

from ghirbal.damage.cell import REVERSED, UNWRAPPED
from ghirbal.damage.document import Document
from ghirbal.damage.habit import Found
from ghirbal.damage.run_order.reading import repaired

_NUMBER = re.compile("[٠-٩]{2,}")
# Four digits after the word for a year, or before the sign of an era.
_DATED = re.compile(r"(?:سنة|عام) ([٠-٩]{4})(?![٠-٩])|(?<![٠-٩])([٠-٩]{4}) ?(?:م|هـ?)\b")
_YEARS = range(1000, 2100)
# One number in a hundred is one of these backwards by chance, and a round number backwards starts so.
_RECENT_YEARS, _ROUND = range(1930, 2031), re.compile("٠٠+[١-٩]{1,2}")
# Longer ones are codes and telephone numbers, which may start with noughts.
_LONGEST = 6


def _is_turned(number: str) -> bool:
    return bool(_ROUND.fullmatch(number)) or (
        int(number[::-1]) in _RECENT_YEARS and int(number) not in _YEARS
    )


def find(document: Document) -> Found:
    cells = [cell for cell in document.cells() if _NUMBER.search(cell.text)]
    cells = [cell for cell in cells if cell.habits.isdisjoint((REVERSED, UNWRAPPED))]
    years = ["".join(groups) for cell in cells for groups in _DATED.findall(cell.text)]
    if not all(int(year) not in _YEARS and int(year[::-1]) in _YEARS for year in years):
        return
    numbers = {number for cell in cells for number in _NUMBER.findall(cell.text) if len(number) < _LONGEST}
    shown = years or sorted(filter(_is_turned, numbers))
    if shown and (years or not any(_is_turned(number[::-1]) for number in numbers)):
        evidence = f"The digits of each number are backwards, as in {shown[0]}."
        for cell in cells:
            if (line := _NUMBER.sub(lambda number: number[0][::-1], cell.text)) != cell.text:
                yield repaired(cell, line, evidence, "reversed_numbers")
