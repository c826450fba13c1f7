"""The lines of a document, read under each habit of listing their runs."""

import re
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from ghirbal.damage import brackets, language, punctuation
from ghirbal.damage.cell import Cell
from ghirbal.damage.document import EXTRACTED, Document
from ghirbal.damage.run_order import seams, stops, swapped_runs
from ghirbal.damage.run_order.reading import HAS_AN_ISLAND, Reading, is_glued
from ghirbal.damage.tables import NAT
from ghirbal.damage.word_gap import GAPS

# The prices here and in `seams` were fitted to 2,600 pages in seven fonts, for the most words and the fewest
# pages made worse.
#: A line that is no witness gains no more than this, because some reading of any line gains a little.
NO_WITNESS = 5
# The spaces of a line that had lost them say nothing, so its words alone would seldom reach a proof.
_WITHOUT_SPACES = 7 * NAT // 2
_A_LONE_BRACKET = 2 * NAT
_AT_PUNCTUATION = NAT
# For each step of `swapped_runs.ENDS`. Fonts that lack punctuation are drawn from the left.
_AN_UNUSUAL_END = {True: 3 * NAT // 2, False: 3 * NAT}
# No one line outweighs the rest of its page.
_MOST_LOSS = 10 * NAT
# Under a proven habit, a line stays only if it loses so much. A number always ends a run, and a stop may not.
_LOSS_WITH_AN_ISLAND, _LOSS_WITHOUT = 9 * NAT, 3 * NAT


class Habit(NamedTuple):
    from_the_left: bool
    #: One of `swapped_runs.ENDS`.
    ends: re.Pattern[str]


@lru_cache(maxsize=256)
def _key_of_end(end: str, is_last: bool) -> bytes:
    keys = punctuation.read(end).keys
    return keys[-is_last] if keys else language.STOP


def _near(text: str, step: int) -> bytes:
    """The key of the last word of the line before (-1), or of the first word of the line after (1)."""
    return _key_of_end(text[-24:] if step < 0 else text[:24], step < 0)


class Page:
    def __init__(self, document: Document, witnesses: list[Cell]) -> None:
        self._document, self._witnesses = document, set(witnesses)
        self._lines: dict[Cell, swapped_runs.Line] = {}
        self._readings: dict[tuple[Cell, bool, swapped_runs.Cuts], Reading] = {}

    def _edge(self, cell: Cell, step: int) -> seams.Side:
        """A sentence runs on from line to line, so the words round a line help to show its ends."""
        text = self._document.beside(cell, step)
        return seams.Side("", _near(text, step), runs_on=bool(text))

    def _line(self, cell: Cell) -> swapped_runs.Line:
        if (line := self._lines.get(cell)) is None:
            text, before, after = (
                cell.text.removeprefix(self._document.margin),
                self._edge(cell, -1),
                self._edge(cell, 1),
            )
            line = self._lines[cell] = swapped_runs.Line(text, before, after, GAPS in cell.habits)
        return line

    def _read(self, cell: Cell, from_the_left: bool, cuts: swapped_runs.Cuts) -> Reading:
        is_one_run = swapped_runs.is_one_run(cuts)
        if is_one_run and not cuts[0].gap.strip(" "):
            return 0, cell.text
        gain, text = self._line(cell).reading(from_the_left, cuts)
        gain += _A_LONE_BRACKET * (brackets.lone(cell.text) - brackets.lone(text))
        if is_one_run:  # Only its punctuation can have moved, which proves little.
            most = NO_WITNESS if self._document.origin == EXTRACTED else 0
            return (min(gain, most), text) if gain > 0 else (0, cell.text)
        if from_the_left:
            gain += _WITHOUT_SPACES * (GAPS in cell.habits)
            gain -= _AT_PUNCTUATION * (not HAS_AN_ISLAND.search(cell.text))
        if not is_glued(cell.text):
            gain -= max(stops.with_stop_last(cell)[0], 0)
        return (gain if cell in self._witnesses else min(gain, NO_WITNESS)), text

    def read(self, cell: Cell, habit: Habit) -> Reading:
        key = cell, habit.from_the_left, self._line(cell).cuts(habit.ends)
        if (known := self._readings.get(key)) is None:
            known = self._readings[key] = self._read(*key)
        return known

    def _across(self, one: Cell, other: Cell, habit: Habit) -> int:
        """Each line was read between the stored ends of its neighbours. This corrects for the new ones."""
        old_end, end = _near(one.text, -1), _near(self.read(one, habit)[1], -1)
        old_start, start = _near(other.text, 1), _near(self.read(other, habit)[1], 1)
        if old_end == end or old_start == start:
            return 0
        pair = language.pair_gain
        return pair(end, start) + pair(old_end, old_start) - pair(old_end, start) - pair(end, old_start)

    def gain(self, cells: list[Cell], habit: Habit) -> int:
        gain = sum([max(self.read(cell, habit)[0], -_MOST_LOSS) for cell in cells])
        for one, other in pairwise(cells):
            if self._document.beside(one, 1) == other.text:
                gain += self._across(one, other, habit)
        return gain - swapped_runs.ENDS[habit.ends] * _AN_UNUSUAL_END[habit.from_the_left]

    def likeliest(self, cells: list[Cell], from_the_left: bool, at_punctuation: bool) -> tuple[int, Habit]:
        """Its gain, and the habit. `at_punctuation` says whether that too may end a run."""
        all_ends = swapped_runs.ends_in([cell.text for cell in cells], at_punctuation)
        habits = (Habit(from_the_left, ends) for ends in all_ends)
        return max(((self.gain(cells, habit), habit) for habit in habits), key=itemgetter(0))

    def joined(self, row: list[Cell], habit: Habit) -> str:
        """The line that some pieces make, under a proven habit."""
        text = "".join([cell.text for cell in row]).removeprefix(self._document.margin)
        line = swapped_runs.Line(text, self._edge(row[0], -1), self._edge(row[-1], 1), lost_spaces=False)
        return line.reading(habit.from_the_left, line.cuts(habit.ends))[1]

    def changes(self, cells: list[Cell], habit: Habit) -> dict[Cell, str]:
        """The lines that a proven habit changes."""
        changed = {}
        for cell in cells:
            gain, line = self.read(cell, habit)
            most_loss = _LOSS_WITH_AN_ISLAND if HAS_AN_ISLAND.search(line) else _LOSS_WITHOUT
            if gain > -most_loss and line not in (cell.text, cell.text.strip(" ")):
                changed[cell] = line
        return changed
