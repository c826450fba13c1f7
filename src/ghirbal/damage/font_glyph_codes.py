"""`font-glyph-codes`: Qur'an page fonts number a page's words through Presentation Forms-A."""

import re
from itertools import pairwise

from ghirbal.damage.cell import Cell
from ghirbal.damage.characters import FORMS, one_of
from ghirbal.damage.finding import Finding
from ghirbal.damage.habit import cell_by_cell
from ghirbal.damage.rule import Rule
from ghirbal.damage.signs import Sign

_CODES = "".join(form for form in FORMS if form < "\ufd3e")
SIGN = Sign(_CODES, after=(_CODES + " ",))

_CODE = f"[{one_of(_CODES)}]"
_RUN = re.compile(f"{_CODE}(?: ?{_CODE})+")
# The fonts skip the code points that were unassigned when they were made.
_NEXT = {0xFBB1: 0xFBD3}


def _is_glyph_run(run: str, cell: str) -> bool:
    codes = list(map(ord, run.replace(" ", "")))
    steps = [_NEXT.get(code, code + 1) == after for code, after in pairwise(codes)]
    # A doubled Persian letter makes one such step, but no word makes two.
    return 2 * sum(steps) > len(steps) and (sum(steps) > 1 or run == cell.strip())


def find(cell: Cell) -> list[Finding]:
    evidence = "The code points run in sequence, as a Qur'an page font numbers its words."
    return [
        Finding("font-glyph-codes", *run.span(), evidence, None, run[0].replace(" ", ""), {})
        for run in _RUN.finditer(cell.text)
        if _is_glyph_run(run[0], cell.text)
    ]


RULE = Rule(
    "font-glyph-codes",
    finds="Runs of consecutive code points that a Qur'an page font draws as whole words.",
    harm="They mean nothing without their font, but they are there on purpose, and NFKC normalisation "
    "destroys them.",
    example="\ufb51\ufb52\ufb53\ufb54\ufb55",
    leaves_alone="All of them. This rule only gives a notice, which does not count as damage.",
    notice=True,
    find=cell_by_cell(find),
    signs=(SIGN,),
    needs_sign=True,
)
