"""The strokes that stretch the words of a justified line, where a PDF gives them no name.

A kashida then comes out as control characters or as spaces. pypdf also ends a run at each, and so lists the
parts of the line from the left.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from ghirbal.damage import language
from ghirbal.damage.alphabet import ARABIC, ENDS_A_GROUP, spell
from ghirbal.damage.characters import CONTROLS, HARAKAT
from ghirbal.damage.document import EXTRACTED, Document
from ghirbal.damage.finding import rewritten
from ghirbal.damage.habit import Found
from ghirbal.damage.split_word.findings import NAME, spaces_taken_out
from ghirbal.damage.tables import NAT

_IN_WORD = f"[{ARABIC}{HARAKAT}]"
_STROKE = re.compile(
    f"[{CONTROLS} ](?<=[^{CONTROLS} ].)(?:(?<! )[{CONTROLS}]*+|(?<= ) {{1,11}}+)(?={_IN_WORD})"
)
_WIDE_GAP = re.compile(f"(?<!{_IN_WORD})({_IN_WORD}++) {{2,12}}+(?=({_IN_WORD}+))")
# What lies between two numbers or Latin words. `run-order` deals with the order of these.
_RUN = re.compile(f"{_IN_WORD}(?:[^\\dA-Za-z]*{_IN_WORD})?")

# So many distinct words must gain this much over their parts, and be this share of all that the strokes part.
_FEWEST_WITNESSES, _A_WITNESS, _LEAST_SHARE = 3, 4 * NAT, 0.6
# Once that is proven, a word may lose this much.
_MOST_LOSS = 4 * NAT

_Seam = tuple[bytes, bytes]


def _gain(seam: _Seam) -> int | None:
    """How much likelier two parts are as one word. None if no stroke can have joined them."""
    left, right = seam
    if not left or not right or left[-1] in ENDS_A_GROUP:
        return None
    return language.cost(left) + language.cost(right) - language.cost(left + right)


def _seams(parts: Sequence[str]) -> list[_Seam]:
    """The letters on each side of each cut."""
    spelt = [spell(part).split(b" ") for part in parts]
    return [(left[-1], right[0]) for left, right in pairwise(spelt)]


def _witnesses(seams: Sequence[_Seam]) -> int:
    words = [b"".join(seam) for seam in seams if (_gain(seam) or 0) >= _A_WITNESS]
    return sum([language.known_cost(word) is not None for word in words])


def _is_proven(seams: Sequence[_Seam]) -> bool:
    distinct = list(set(seams))
    return _witnesses(distinct) >= max(_FEWEST_WITNESSES, _LEAST_SHARE * len(distinct))


def _from_the_left(run: re.Match[str]) -> str:
    parts = _STROKE.split(run[0])[::-1]
    seams = _seams(parts)
    if None in map(_gain, seams) or 2 * _witnesses(seams) < len(seams):
        return run[0]
    return "".join(parts)


def _closed(gap: re.Match[str]) -> str:
    gain = _gain((spell(gap[1]), spell(gap[2])))
    return gap[1] if gain is not None and gain > -_MOST_LOSS else gap[0]


def find(document: Document) -> Found:
    if document.is_sparse or not (cells := [cell for cell in document.cells() if _STROKE.search(cell.text)]):
        return
    runs = [_STROKE.split(run) for cell in cells for run in _RUN.findall(cell.text)]
    # One gap in each line parts columns, or the halves of a verse.
    if all(len(parts) <= 2 for parts in runs) or not document.is_arabic():
        return
    in_place = [seam for parts in runs for seam in _seams(parts)]
    turned = [seam for parts in runs for seam in _seams(parts[::-1])]
    if _witnesses(turned) > _witnesses(in_place) and _is_proven(turned):
        evidence = "The parts of a justified line are listed from the left, and cut inside its words."
        found = [
            (cell, rewritten(NAME, cell.text, line, evidence, {"split_words": 1}))
            for cell in cells
            if (line := _RUN.sub(_from_the_left, cell.text)) != cell.text
        ]
    else:
        found = [
            spaces_taken_out(cell, line, "inside the stretched words of a justified line")
            for cell in (cells if _is_proven(in_place) else ())
            if (line := _WIDE_GAP.sub(_closed, cell.text)) != cell.text
        ]
    yield from found
    document.came_from(EXTRACTED, len(cells) if found else 0)
