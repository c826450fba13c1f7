"""What extractors make of a font that draws every dot as a glyph of its own, as the newer Noto fonts do.

They take the step to a dot for a space. PyMuPDF also cuts lines at some dots, stores the last letter of a run
first if it has a dot, and may store each such letter twice.
"""

import re
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from ghirbal.damage import printed_rows
from ghirbal.damage.alphabet import ARABIC, spell
from ghirbal.damage.cell import Cell
from ghirbal.damage.document import EXTRACTED, Document
from ghirbal.damage.finding import rewritten
from ghirbal.damage.font_habits.spellings import strangeness
from ghirbal.damage.habit import Found
from ghirbal.damage.run_order.reading import HAS_AN_ISLAND
from ghirbal.damage.split_word import strewn_spaces
from ghirbal.damage.split_word.findings import NAME
from ghirbal.damage.split_word.strewn_spaces import DOTTED, Spacing
from ghirbal.damage.tables import NAT

_EVIDENCE = "Spaces stand inside most of the words of this page."

_DOTTED, _TWICE = re.compile(f"[{DOTTED}]"), re.compile(f"([{DOTTED}])\\1")
# Letters were stored twice if one dotted letter in so many is double. At 6 some such pages were missed, and
# at 25 no more came back.
_DOTTED_A_DOUBLE = 14
# What lies between two numbers or Latin words: its first letter, and the rest up to its last.
_RUN = re.compile(rf"([{ARABIC}])([^\dA-Za-z]*[{ARABIC}])")
_STOPS = ".،,:!؟ "
# What a run must gain with its first letter last.
_GAIN_OF_A_RUN = 2 * NAT
# What it costs for a line to be cut. So many characters on each side of the cut are read.
_A_CUT, _CONTEXT = 3 * NAT, 24


def _is_sound(line: str) -> bool:
    """A line that is all whole words may be in another font."""
    return all(len(key) > 1 and not strangeness(key) for key in spell(line).split())


def _stored_once(lines: list[str]) -> list[str]:
    text = " ".join(lines)
    if len(_TWICE.findall(text)) * _DOTTED_A_DOUBLE < len(_DOTTED.findall(text)):
        return lines
    return [line if _is_sound(line) else _TWICE.sub(r"\1", line) for line in lines]


def _with_first_letter_last(spacing: Spacing, run: re.Match[str]) -> str:
    moved = run[2] + run[1]
    is_likelier = run[1] in DOTTED and spacing.cost(run[0]) - spacing.cost(moved) >= _GAIN_OF_A_RUN
    return moved if is_likelier else run[0]


def _joined(spacing: Spacing, start: str, end: str) -> str:
    """The line that two pieces make, as it would be stored if it were whole.

    The piece at the `end` of a line may begin with the stop and the letter that close it. They stay first.
    """
    rest = end.lstrip(_STOPS) if end[0] != " " else end
    stop = end.removesuffix(rest)
    letters = ("", rest[0]) if _DOTTED.match(rest) else ("",)
    lines = {letter: start + rest[len(letter) :] for letter in letters}
    return min((spacing.cost(line + letter), stop + letter + line) for letter, line in lines.items())[1]


def _cost_of_a_cut(spacing: Spacing, start: str, end: str) -> int:
    start, end = start[-_CONTEXT:], end.lstrip(_STOPS[:-1])[:_CONTEXT]
    options = (end, end[1:]) if _DOTTED.match(end) else (end,)
    gains = (spacing.cost(start) + spacing.cost(one) - spacing.cost(start + one) for one in options)
    return _A_CUT - max(gains)


def _whole_lines(spacing: Spacing, document: Document, lines: Sequence[str]) -> list[str]:
    """The pieces of a line are listed from the left. Round a number or a Latin word, they may not be."""
    pieces = list(map(printed_rows.piece, document.cells(), lines))
    costs = {
        at: _cost_of_a_cut(spacing, start.text, end.text)
        for at, (end, start) in enumerate(pairwise(pieces))
        if _may_be_one_line(document, end.cell, start.cell)
    }
    whole = list(lines)
    for places, _ in printed_rows.likeliest_rows(pieces, printed_rows.from_the_left(pieces, costs)):
        row = range(places[-1], places[0] + 1)
        end, *others = lines[row.start : row.stop]
        line = _joined(spacing, "".join(reversed(others)), end)
        whole[row.start : row.stop] = line, *[""] * len(others)
    return whole


def _may_be_one_line(document: Document, one: Cell, following: Cell) -> bool:
    return following.number == one.number + 1 and all(
        cell.text and cell.number not in document.fields and not HAS_AN_ISLAND.search(cell.text)
        for cell in (one, following)
    )


def find(document: Document) -> Found:
    if document.is_sparse or not strewn_spaces.gives_cause([cell.text for cell in document.doubted()]):
        return
    cells = document.cells()
    lines = _stored_once([cell.text for cell in cells])
    if not document.is_arabic() or not (spacing := strewn_spaces.spacing_of(lines)):
        return
    if spacing.is_also_before_dots:  # Only PyMuPDF puts them there.
        moved = partial(_with_first_letter_last, spacing)
        lines = [
            line if _is_sound(line) else _RUN.sub(moved, line)
            for line in _whole_lines(spacing, document, lines)
        ]
    lines = [line if _is_sound(line) else spacing.without_false_spaces(line) for line in lines]
    joined = strewn_spaces.without_spaces_before_stops(lines)
    changed = {cell: line for cell, line in zip(cells, joined, strict=True) if line != cell.text}
    for cell, line in changed.items():
        count = max(cell.text.count(" ") - line.count(" "), 0)
        yield cell, rewritten(NAME, cell.text, line, _EVIDENCE, {"split_words": count})
    document.came_from(EXTRACTED, len(cells) if changed else 0)
