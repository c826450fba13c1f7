"""Decide whether a document has a habit, and which of its parts show it.

The faults of a PDF are habits of one font and one extractor. A rule proposes the inverse of a habit, and the
model of the language gives each line or word a *gain*: how much likelier the inverse makes it. The gains of
the whole document then settle how large a gain is enough.
"""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator

from ghirbal.damage import marks
from ghirbal.damage.cell import ALONE, Cell
from ghirbal.damage.document import Document
from ghirbal.damage.finding import Finding
from ghirbal.damage.tables import NAT

#: What a rule finds, cell by cell. The engine makes each repair before the rule goes on.
Found = Iterator[tuple[Cell, list[Finding]]]

#: A part with this gain is a witness for the habit, and one with this loss a witness against it.
WITNESS = 5 * NAT
# Where half the witnesses are against, a part needs half of this on top of the even odds. The model is
# surer of itself than it should be, and harm costs more than a miss.
_MIXED = 8 * NAT
# The share of a document's text that must show a fault for the rest to need less proof of it.
_WIDESPREAD = 0.4
# The doubt that is left is this over the number of lines that show it.
_DOUBT = 1.5
_MOST_LAYERS = 6
_A_FEW_WORDS = 24  # In characters.


def enough_gain(gains: Collection[int], proof: int, doubt: int) -> int | None:
    """The gain that a part needs, or None if all the gains together fall short of `proof`.

    `doubt` is what a part needs beside one witness. More witnesses lower that, and those against raise it.
    """
    witnesses = [gain for gain in gains if gain >= min(WITNESS, proof)]
    if not witnesses:
        return None
    shown, against = len(witnesses), sum([gain <= -WITNESS for gain in gains])
    # Among many sound parts, a few look damaged by chance.
    chance = WITNESS + math.log((shown + against) / shown) * NAT
    if max(witnesses) < proof + chance - WITNESS and (
        WITNESS + sum([max(gain - chance, 0) for gain in witnesses]) < proof
    ):
        return None
    needed = (
        doubt / max(shown - 1, 1)
        + math.log((against + 0.5) / shown) * NAT
        + _MIXED * against / (shown + against)
    )
    return min(round(needed), max(witnesses), proof)


def damaged_cells(
    document: Document, gain_of: Callable[[Cell], int], proof: int, doubt: int, suspects: list[Cell]
) -> list[tuple[Cell, int]]:
    """The cells that have a habit, and their gains. The rest are read only if `suspects` nearly show it."""
    gains = {cell: gain_of(cell) for cell in suspects}
    if sum([gain for gain in gains.values() if gain >= min(WITNESS, proof)]) < proof // 2 or not gains:
        return []
    if len(gains) == len(document.cells()) == 1:
        return [(cell, gain) for cell, gain in gains.items() if gain >= proof]
    gains = {cell: gains[cell] if cell in gains else gain_of(cell) for cell in document.cells()}
    # A word that a table repeats, with its marks or without, is one witness.
    distinct = {
        marks.remove(cell.text) if len(cell.text) < _A_FEW_WORDS else cell: gains[cell] for cell in gains
    }
    needed = enough_gain(distinct.values(), proof, doubt)
    # A gain of exactly nothing is that of a cell on which the habit leaves no trace.
    return [] if needed is None else [(cell, gain) for cell, gain in gains.items() if gain >= needed and gain]


def _layers(find: Callable[[Cell], list[Finding]], cell: Cell) -> Found:
    for _ in range(_MOST_LAYERS):
        if not (found := find(cell)):
            return
        before = cell.text
        yield cell, found
        if cell.text == before:
            return


def cell_by_cell(find: Callable[[Cell], list[Finding]]) -> Callable[[Document], Found]:
    """For a rule that can decide a cell on its own, and that adds the habits it proves to `Cell.habits`.

    A habit that much of the document has is then offered to the other cells, as their `Cell.support`.
    """

    def find_in(document: Document) -> Found:
        habits: dict[Cell, set[str]] = {}
        for cell in document.suspects:
            if found := find(cell):
                before, size = cell.text, len(cell.habits)
                yield cell, found
                if cell.text != before:
                    yield from _layers(find, cell)
                if size:
                    habits[cell] = cell.habits
        if habits and len(cells := document.cells()) > 1 and (support := _support(cells, habits)):
            for cell in cells:
                if lacking := {habit: doubt for habit, doubt in support.items() if habit not in cell.habits}:
                    cell.support = lacking
                    yield from _layers(find, cell)
                    cell.support = ALONE

    return find_in


def _support(cells: list[Cell], habits: dict[Cell, set[str]]) -> dict[str, float]:
    """Long lines without a fault speak against it. Short ones could not have shown it."""
    total, witnesses, sizes = sum([len(cell.given) for cell in cells]), Counter[str](), Counter[str]()
    for cell, some in habits.items():
        witnesses.update(some)
        sizes.update(dict.fromkeys(some, len(cell.given)))
    return {
        habit: min(_DOUBT / witnesses[habit] + (total - shown) / shown / 2, 1)
        for habit, shown in sizes.items()
        if shown >= _WIDESPREAD * total
    }
