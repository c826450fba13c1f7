"""Vowel marks that an extractor has stored as a row of their own, above or below the letters of their line.

Some fonts hang the kasra well below the line, or set every mark high above it. The letters that lost their
marks are then bare in a vocalised line, and the marks fill those gaps in order.
"""

import re
from itertools import pairwise

from ghirbal.damage import detached_marks, exchanged_marks, vowels
from ghirbal.damage.cell import REVERSED, Cell
from ghirbal.damage.detached_marks import MARK
from ghirbal.damage.document import Document
from ghirbal.damage.printed_rows import size_of
from ghirbal.damage.split_word.line_pieces import A_LINE
from ghirbal.damage.tables import NAT

_ONLY_MARKS = re.compile(f" *{MARK}[ {vowels.MARKS}]{{0,{A_LINE}}}")
# In letters. A mark between two lines as long as this is no piece of either.
_A_WHOLE_LINE = 30
# More marks than this between two pieces are a row too. Fewer are those of the letters at a cut.
_MOST_AT_A_CUT = 3
# A mark that costs more than this, beyond what its letter costs without it, stays in its row.
_FITS = 2 * NAT


def _owner(row: Cell, above: Cell | None, below: Cell | None) -> Cell | None:
    """Extractors list rows from the top, so low marks follow their line and the others come before it."""
    is_low = 2 * sum(map(row.text.count, vowels.LOW_MARKS)) > len(row.text.replace(" ", ""))
    line = (above or below) if is_low else (below or above)
    return line if line and len(line.text) < A_LINE and detached_marks.is_vocalised(line.text) else None


def rows_in(document: Document) -> dict[Cell, Cell]:
    """Each row of marks, and the line that it belongs to. The cells of a table are neither."""
    cells = [
        cell for cell in document.every_line() if cell.text.strip() and cell.number not in document.fields
    ]
    lines = [at for at, cell in enumerate(cells) if not _ONLY_MARKS.fullmatch(cell.text)]
    found: dict[Cell, Cell] = {}
    for before, after in pairwise([-1, *lines, len(cells)] if lines else ()):
        if rows := cells[before + 1 : after]:
            above, below = (cells[at] if 0 <= at < len(cells) else None for at in (before, after))
            # The last line of a page may be short.
            whole = sum([size_of(line.text) >= _A_WHOLE_LINE for line in (above, below) if line])
            count = sum([len(row.text.replace(" ", "")) for row in rows])
            if whole > (after < lines[-1]) or count > _MOST_AT_A_CUT:
                found |= {row: line for row in rows if (line := _owner(row, above, below))}
    return found


def _filled(line: str, marks: str) -> tuple[str, str]:
    """A line with those of the marks that fit it best in their order, and the others."""
    parts, letters = exchanged_marks.letters_of(line)
    own = parts[1::2]
    # For each number of marks: the most that they gain in the letters so far, and which letters took which.
    best: list[tuple[int, tuple[tuple[int, int], ...]]] = [(0, ())] * (len(marks) + 1)
    for at, letter in enumerate(letters):
        gains = {
            mark: letter.cost(own[at]) - letter.cost(own[at] + mark) + _FITS
            for mark in set(marks).difference(own[at])
        }
        before, best = best, best[:1]
        for number, mark in enumerate(marks):
            gain, taken = before[number]
            options = [best[-1], before[number + 1]]
            options += [(gain + gains[mark], (*taken, (at, number)))] if gains.get(mark, 0) > 0 else []
            best.append(max(options))
    taken = best[-1][1]
    for at, number in taken:
        parts[2 * at + 1] += marks[number]
    used = {number for _, number in taken}
    return "".join(parts), "".join([mark for number, mark in enumerate(marks) if number not in used])


def put_back(row: Cell, line: Cell) -> tuple[str, str]:
    """The line with those of the marks that fit it, and the rest of them."""
    marks = row.text.replace(" ", "")
    is_backwards = REVERSED in line.habits and REVERSED not in row.habits
    return _filled(line.text, marks[::-1] if is_backwards else marks)
