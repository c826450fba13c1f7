"""Run the rules over a text, one cell at a time: a line, or a part of one between tabs.

A cell goes through the rules until none applies, so stacked damage comes off layer by layer and a
repaired text is one in which nothing more can be found.
"""

from collections import Counter
from itertools import chain

from ghirbal.damage import (
    control_residue,
    font_glyph_codes,
    ligature_swap,
    mojibake,
    run_order,
    shaped,
    spelling,
    stray_form,
    visual_order,
    word_order,
)
from ghirbal.damage.alphabet import spell
from ghirbal.damage.characters import BOM
from ghirbal.damage.finding import Edit, Finding, Support, apply, make_finding
from ghirbal.damage.signs import anchors

#: What ends a cell besides a line feed. U+0085 does not: Latin-1 makes it of the letter meem.
BREAKS = "\r\t\v\f"
#: Every character pattern that makes a rule look at a cell.
SIGNS = (*mojibake.SIGNS, *control_residue.SIGNS, font_glyph_codes.SIGN, stray_form.SIGN, run_order.SIGN)

ALL_CELLS, CELL_BITS = -1, 63

_UNUSUAL = anchors(*mojibake.SIGNS, *control_residue.SIGNS, font_glyph_codes.SIGN)
_RARE = anchors(*SIGNS)
_ALONE: Support = frozenset()
_MOST_LAYERS = 12
# The share of a document's cells that must show a fault for the others to need less proof of it.
_WIDESPREAD = 0.4


def _next_layer(cell: str, support: Support, damaged: bool) -> list[Finding]:
    """The findings of the first rule that has any. The order is that in which damage must come off."""
    rare = _RARE.search(cell)
    if support or (rare and _UNUSUAL.search(cell)):
        found = mojibake.find(cell, support) or control_residue.find(cell) or font_glyph_codes.find(cell)
        if found:
            return found
    if (forms := rare and stray_form.holds_forms(cell)) and (found := shaped.find(cell, support)):
        return found

    spelt = spell(cell)
    head = spelt.split(None, spelling.HEAD)[: spelling.HEAD]
    total = spelling.read_head(head, len(cell))
    backwards = total >> spelling.ODDS_SHIFT >= visual_order.SUSPECT
    if (backwards or support) and (found := visual_order.find(cell, spelt, head, support)):
        return found
    if forms:  # Only now, because a lam-alef must be turned round before it is taken apart.
        return stray_form.find(cell)
    if rare and (found := run_order.find(cell)):
        return found
    swapped = total & spelling.SWAP_MASK or ligature_swap.shows_sign(cell)
    if (swapped or support) and (found := ligature_swap.find(cell, support)):
        return found
    return word_order.find(cell, spelt, support, damaged=damaged)


def _edits(findings: list[Finding]) -> list[Edit]:
    return list({(f.start, f.end, f.repair): None for f in findings if f.repair is not None})


def _mend_cell(cell: str, support: Support) -> tuple[str, list[Finding]]:
    first = found = _next_layer(cell, support, False)
    text, deeper, damaged = cell, [], False
    for _ in range(_MOST_LAYERS):
        if not found or (repaired := found[0].repair) is None:
            break
        rule, start, end = found[0][:3]
        text = repaired if end - start == len(text) else apply(text, _edits(found))
        if rule == "shaped" or rule == visual_order.RULE:
            # The line's direction is settled now, whatever its neighbours do.
            damaged, support = True, support and support - {visual_order.REVERSED}
        if found := _next_layer(text, support, damaged):
            deeper += found
    else:
        # The rules undo each other, so nothing is proven.
        return cell, [finding._replace(repair=None, counts={}) for finding in first]
    if not deeper:
        return text, first
    # Deeper layers have no place of their own in the text as it was given.
    return text, [
        f._replace(start=0, end=len(cell), repair=None if f.repair is None else text) for f in first + deeper
    ]


def _with_support(cells: list[str], mended: list[tuple[str, list[Finding]]]) -> None:
    """Look again at the cells that lack a fault which much of the document has."""
    faults = [{name for finding in findings for name in finding.counts} for _, findings in mended]
    if faults.count(faults[0]) == len(faults):
        return
    seen = Counter(chain.from_iterable(faults))
    support = frozenset(
        fault for fault, count in seen.items() if _WIDESPREAD * len(cells) <= count < len(cells)
    )
    for at, shown in enumerate(faults if support - shaped.COUNTS else ()):
        lacking = support - shown
        if lacking & shaped.COUNTS:
            # A line that was not shaped with the others was not reversed with them.
            lacking -= {visual_order.REVERSED, *shaped.COUNTS}
        if lacking and (again := _mend_cell(cells[at], lacking))[0] != cells[at]:
            mended[at] = again


def mend(text: str, only: int = ALL_CELLS) -> tuple[str, list[Finding]]:
    """`repair(text)` and `scan(text)` for the price of one.

    `only` is for the screen, which has cleared cell `n` unless bit `n % CELL_BITS` is set.
    """
    if text.isascii():
        return text, []
    lines = text
    for char in BREAKS:
        if char in lines:
            lines = lines.replace(char, "\n")
    if "\n" not in lines and text[0] != BOM:
        return _mend_cell(text, _ALONE)

    cells, offsets, mended = [], [], []
    offset = int(text[0] == BOM)
    for number, cell in enumerate(lines[offset:].split("\n")):
        if not cell.isascii():
            cells.append(cell)
            offsets.append(offset)
            mended.append(_mend_cell(cell, _ALONE) if only >> number % CELL_BITS & 1 else (cell, []))
        offset += len(cell) + 1
    if not any(findings for _, findings in mended):
        return text, []
    _with_support(cells, mended)

    changes, found = [], []
    for cell, offset, (repaired, findings) in zip(cells, offsets, mended, strict=True):
        if findings:
            changes.append((offset, offset + len(cell), repaired))
            for rule, start, end, why, new, characters, counts in findings:
                found.append(make_finding((rule, start + offset, end + offset, why, new, characters, counts)))
    return apply(text, changes), found


def scan(text: str) -> list[Finding]:
    """What is damaged in `text`, in order of position."""
    return mend(text)[1]


def repair(text: str) -> str:
    """`text` with its damage undone. The same string if it has none."""
    return mend(text)[0]


def edits(text: str) -> list[Edit]:
    """The replacements that make `repair(text)`, as (start, end, new text): in order and disjoint."""
    return _edits(scan(text))
