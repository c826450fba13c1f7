"""Run the rules over a text, one cell at a time: a line, or a part of one between tabs.

A cell goes through the rules until none applies, so stacked damage comes off layer by layer and a
repaired text is one in which nothing more can be found.
"""

from collections import Counter

from ghirbal.damage import (
    control_residue,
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
from ghirbal.damage.finding import Edit, Finding, Support, apply
from ghirbal.damage.signs import anchors

#: What ends a cell besides a line feed. U+0085 does not: Latin-1 makes it of the letter meem.
BREAKS = "\r\t\v\f"
#: Every character pattern that makes a rule look at a cell.
SIGNS = (*mojibake.SIGNS, *control_residue.SIGNS, stray_form.SIGN, run_order.SIGN)

_MOJIBAKE = anchors(*mojibake.SIGNS)
_CONTROL = anchors(*control_residue.SIGNS)
_RARE = anchors(*SIGNS)
_ALONE: Support = frozenset()
_MOST_LAYERS = 12
# The share of a document's cells that must show a fault for the others to need less proof of it.
_WIDESPREAD = 0.4


def _next_layer(cell: str, support: Support, damaged: bool) -> list[Finding]:
    if support or _RARE.search(cell):
        if (support or _MOJIBAKE.search(cell)) and (found := mojibake.find(cell, support)):
            return found
        if _CONTROL.search(cell) and (found := control_residue.find(cell)):
            return found
        if stray_form.FORM.search(cell):
            return shaped.find(cell, support)
        if found := run_order.find(cell):
            return found
    spelt = spell(cell)
    if not (head := spelt.split(None, spelling.HEAD)[: spelling.HEAD]):
        return []
    total = sum(map(spelling.read, head))
    backwards = total >> spelling.ODDS_SHIFT >= visual_order.SUSPECT
    if (backwards or support) and (found := visual_order.find(cell, spelt.split(), support)):
        return found
    swapped = total & spelling.SWAP_MASK or ligature_swap.shows_sign(cell)
    if (swapped or support) and (found := ligature_swap.find(cell, spelt.split(), support)):
        return found
    return word_order.find(cell, spelt, support, damaged=damaged)


def _edits(findings: list[Finding]) -> list[Edit]:
    return list(dict.fromkeys([(f.start, f.end, f.repair) for f in findings if f.repair is not None]))


def _examine(cell: str, support: Support) -> list[Finding]:
    """A cell's findings, with offsets in the cell."""
    text, layers = cell, []
    damaged = False
    while found := _next_layer(text, support, damaged):
        layers.append(found)
        if found[0].repair is None:
            break
        if len(layers) == _MOST_LAYERS:
            # The rules undo each other, so nothing is proven.
            return [finding._replace(repair=None) for finding in layers[0]]
        text = apply(text, _edits(found))
        damaged = damaged or found[0].rule in ("shaped", "visual-order")
        if support:
            support -= {finding.rule for finding in found}
    if len(layers) < 2:
        return layers[0] if layers else []
    # Deeper layers have no place of their own in the text as it was given.
    merged = [finding for layer in layers for finding in layer]
    return [f._replace(start=0, end=len(cell), repair=f.repair if f.repair is None else text) for f in merged]


def _widespread(found: list[list[Finding]]) -> Support:
    seen = Counter(
        tag
        for findings in found
        for tag in {tag for f in findings if f.repair is not None for tag in (f.rule, *f.counts)}
    )
    return frozenset(tag for tag, cells in seen.items() if _WIDESPREAD * len(found) <= cells < len(found))


def scan(text: str) -> list[Finding]:
    """What is damaged in `text`, in order of position."""
    if text.isascii():
        return []
    offset = len(text) - len(text := text.removeprefix(BOM))
    for char in BREAKS:
        if char in text:
            text = text.replace(char, "\n")
    cells, offsets = [], []
    for cell in text.split("\n"):
        if not cell.isascii():
            cells.append(cell)
            offsets.append(offset)
        offset += len(cell) + 1
    found = [_examine(cell, _ALONE) for cell in cells]
    if not any(found):
        return []
    if len(cells) > 1 and (support := _widespread(found)):
        for at, cell in enumerate(cells):
            shown = {tag for finding in found[at] for tag in (finding.rule, *finding.counts)}
            if not support <= shown:
                found[at] = _examine(cell, support - shown)
    return [
        Finding(f.rule, f.start + offset, f.end + offset, *f[3:]) if offset else f
        for findings, offset in zip(found, offsets, strict=True)
        for f in findings
    ]


def edits(text: str) -> list[Edit]:
    """The replacements that make `repair(text)`, as (start, end, new text): in order and disjoint."""
    return _edits(scan(text))


def mend(text: str) -> tuple[str, list[Finding]]:
    """`repair(text)` and `scan(text)` for the price of one."""
    found = scan(text)
    return (apply(text, _edits(found)) if found else text), found


def repair(text: str) -> str:
    """`text` with its damage undone. The same string if it has none."""
    return mend(text)[0]
