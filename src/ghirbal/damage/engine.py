"""Run the rules over a text, one cell at a time: a line, or a part of one between tabs.

A cell goes through the rules until none applies, so stacked damage comes off layer by layer and a
repaired text is one in which nothing more can be found.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, chain
from operator import attrgetter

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
from ghirbal.damage.characters import BOM, RIGHT_TO_LEFT
from ghirbal.damage.finding import NO_COUNTS, Edit, Finding, Support, apply, moved
from ghirbal.damage.signs import anchors

#: What ends a cell besides a line feed. U+0085 does not: Latin-1 makes it of the letter meem.
BREAKS = "\r\t\v\f"
#: Every character pattern that makes a rule look at a cell.
SIGNS = (*mojibake.SIGNS, *control_residue.SIGNS, font_glyph_codes.SIGN, stray_form.SIGN, run_order.SIGN)

_UNUSUAL = anchors(*mojibake.SIGNS, *control_residue.SIGNS, font_glyph_codes.SIGN)
# Brackets are common, and `in` finds them sooner.
_RARE = anchors(*(sign for sign in SIGNS if sign != run_order.SIGN))
_RIGHT_TO_LEFT = re.compile(f"[{RIGHT_TO_LEFT}]")
_COUNTS = attrgetter("counts")
_ALONE: Support = {}
_MOST_LAYERS = 12
# The share of a document's text that must show a fault for the rest to need less proof of it.
_WIDESPREAD = 0.4
# The doubt that is left is this over the number of lines that show it. Beside four damaged lines, 1 in 700
# correct fragments changes at 1, and at 2 a reversed text of eight lines keeps one more line in 90 reversed.
_WITNESS = 1.5

#: A repaired text and its findings.
Mended = tuple[str, list[Finding]]


def _next_layer(cell: str, support: Support, damaged: bool) -> list[Finding]:
    """The findings of the first rule that has any. The order is that in which damage must come off.

    What a rule can only report does not stop the later ones.
    """
    unproven: list[Finding] = []
    rare = _RARE.search(cell)
    if (rare and _UNUSUAL.search(cell, rare.start())) or (support and mojibake.is_supported(support)):
        if (unproven := mojibake.find(cell, support)) and unproven[0].repair is not None:
            return unproven
        if not _RIGHT_TO_LEFT.search(cell):
            return unproven
        if found := control_residue.find(cell) or font_glyph_codes.find(cell):
            return found
    if (forms := rare and stray_form.holds_forms(cell)) and (found := shaped.find(cell, support)):
        return found

    spelt = spell(cell)
    head = spelt.split(None, spelling.HEAD)[: spelling.HEAD]
    total = spelling.read_head(head, len(cell))
    backwards = total >> spelling.ODDS_SHIFT >= visual_order.SUSPECT or visual_order.REVERSED in support
    if backwards and (found := visual_order.find(cell, spelt, head, support)):
        return found
    if forms:  # Only now, because a lam-alef must be turned round before it is taken apart.
        return stray_form.find(cell)
    if (")" in cell or "]" in cell) and (found := run_order.find(cell)):
        return found
    swapped = total & spelling.SWAP_MASK or ligature_swap.shows_sign(cell)
    if swapped or (support and ligature_swap.is_supported(support)):
        if (found := ligature_swap.find(cell, support)) and found[0].repair is not None:
            return found
        unproven = unproven or found
    if len(head) < word_order.FEWEST_WORDS:
        return unproven
    return word_order.find(cell, spelt, support, damaged=damaged) or unproven


def _edits(findings: list[Finding]) -> list[Edit]:
    return list({(f.start, f.end, f.repair): None for f in findings if f.repair is not None})


def _without(support: Support, faults: set[str]) -> Support:
    return {fault: doubt for fault, doubt in support.items() if fault not in faults}


def _as_one_span(findings: list[Finding], size: int, repaired: str) -> list[Finding]:
    """Deeper layers have no place of their own in the cell as it was given, so each finding spans it all.

    A rule's findings become one. Each would otherwise bring the whole of a long line to whoever shows it.
    """
    alike: dict[tuple[str, bool], list[Finding]] = {}
    for finding in findings:
        alike.setdefault((finding.rule, finding.repair is not None), []).append(finding)
    merged = []
    for (rule, proven), some in alike.items():
        counts: dict[str, int] = {}
        for name, number in chain.from_iterable(one.counts.items() for one in some):
            counts[name] = counts.get(name, 0) + number
        characters = "".join([one.characters for one in some])
        merged.append(
            Finding(rule, 0, size, some[0].evidence, repaired if proven else None, characters, counts)
        )
    return merged


def _mend_cell(cell: str, support: Support) -> Mended:
    first = found = _next_layer(cell, support, False)
    text, deeper, damaged = cell, [], False
    for _ in range(_MOST_LAYERS):
        if not found or (repaired := found[0].repair) is None:
            break
        rule, start, end = found[0][:3]
        text = repaired if end - start == len(text) else apply(text, _edits(found))
        if rule == shaped.RULE or rule == visual_order.RULE:
            # The line's direction is settled now, whatever its neighbours do.
            damaged, support = True, support and _without(support, {visual_order.REVERSED})
        if found := _next_layer(text, support, damaged):
            deeper += found
    else:
        # The rules undo each other, so nothing is proven.
        return cell, [finding._replace(repair=None, counts=NO_COUNTS) for finding in first]
    return text, _as_one_span(first + deeper, len(cell), text) if deeper else first


def _support(sizes: dict[int, int], faults: dict[int, set[str]]) -> Support:
    """Long lines without a fault speak against it. Short ones could not have shown it."""
    witnesses, total = Counter(chain.from_iterable(faults.values())), sum(sizes.values())
    support = {}
    for fault, count in witnesses.items():
        if count < len(sizes):
            shown = sum([sizes[number] for number, some in faults.items() if fault in some])
            if shown >= _WIDESPREAD * total:
                support[fault] = min(_WITNESS / count + (total - shown) / shown / 2, 1)
    return support


def _with_support(cells: list[str], mended: dict[int, Mended]) -> None:
    """Look again at the cells that lack a fault which much of the document has."""
    sizes = {number: len(cell) for number, cell in enumerate(cells) if not cell.isascii()}
    if len(sizes) == 1:
        return
    faults = {number: set().union(*map(_COUNTS, findings)) for number, (_, findings) in mended.items()}
    support = _support(sizes, faults)
    for number in sizes if support.keys() - shaped.COUNTS else ():
        lacking = _without(support, faults.get(number, set()))
        if lacking.keys() & shaped.COUNTS:
            # A line that was not shaped with the others was not reversed with them.
            lacking = _without(lacking, {visual_order.REVERSED, *shaped.COUNTS})
        if lacking and (again := _mend_cell(cells[number], lacking))[0] != cells[number]:
            mended[number] = again


def mend(text: str, only: Sequence[int] | None = None) -> Mended:
    """`repair(text)` and `scan(text)` for the price of one.

    `only` is for the screen, which has cleared every cell whose number is not in it.
    """
    if text.isascii():
        return text, []
    lines = text
    for char in BREAKS:
        if char in lines:
            lines = lines.replace(char, "\n")
    if "\n" not in lines and text[0] != BOM:
        return _mend_cell(text, _ALONE)

    first = int(text[0] == BOM)
    cells = lines[first:].split("\n")
    del lines
    mended = {
        number: result
        for number in (range(len(cells)) if only is None else only)
        if not cells[number].isascii() and (result := _mend_cell(cells[number], _ALONE))[1]
    }
    if not mended:
        return text, []
    _with_support(cells, mended)

    before = list(accumulate(map(len, cells), initial=first))  # The breaks aside.
    changes, found = [], []
    for number in sorted(mended):
        repaired, findings = mended.pop(number)
        offset = before[number] + number
        changes.append((offset, before[number + 1] + number, repaired))
        found += moved(findings, offset)
    return apply(text, changes), found


def edits(text: str) -> list[Edit]:
    """The replacements that make `repair(text)`, as (start, end, new text): in order and disjoint."""
    return _edits(mend(text)[1])
