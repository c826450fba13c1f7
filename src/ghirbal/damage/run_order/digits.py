"""pypdf and PyMuPDF may take Arabic digits for letters, and turn each number round. Years show it."""

import re

from ghirbal.damage.cell import REVERSED, UNWRAPPED
from ghirbal.damage.document import Document
from ghirbal.damage.habit import Found
from ghirbal.damage.run_order.reading import repaired

_NUMBER = re.compile("[٠-٩]{2,}")
# Four digits after the word for a year, or before the sign of an era.
_YEAR = re.compile(r"(?:سنة|عام) ([٠-٩]{4})(?![٠-٩])|(?<![٠-٩])([٠-٩]{4}) ?(?:م|هـ?)\b")
_YEARS = range(1000, 2100)


def find(document: Document) -> Found:
    cells = [cell for cell in document.cells() if _NUMBER.search(cell.text)]
    cells = [cell for cell in cells if cell.habits.isdisjoint((REVERSED, UNWRAPPED))]
    years = ["".join(groups) for cell in cells for groups in _YEAR.findall(cell.text)]
    if years and all(int(year) not in _YEARS and int(year[::-1]) in _YEARS for year in years):
        evidence = f"The digits of each number are backwards, as in the year {years[0]}."
        for cell in cells:
            if (line := _NUMBER.sub(lambda number: number[0][::-1], cell.text)) != cell.text:
                yield repaired(cell, line, evidence, "reversed_numbers")
