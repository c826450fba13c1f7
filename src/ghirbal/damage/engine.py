"""Run the rules over a text, one cell at a time: a line, or a part of one between tabs.

A cell goes through the rules until none applies, so stacked damage comes off layer by layer and a
repaired text is one in which nothing more can be found.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, chain

from ghirbal.damage import (
    control_residue,
    escaped_text,
    font_glyph_codes,
    ligature_swap,
    lost_text,
    mojibake,
    shaped,
    stray_form,
    visual_order,
    word_gap,
    word_order,
)
from ghirbal.damage.cell import REVERSED, SETTLED, SHAPED, Cell, Support
from ghirbal.damage.characters import BOM
from ghirbal.damage.finding import NO_COUNTS, Edit, Finding, apply, moved
from ghirbal.damage.signs import gate

#: The rules, in the order in which damage must come off.
ORDER = (
    escaped_text.RULE,
    mojibake.RULE,
    control_residue.RULE,
    font_glyph_codes.RULE,
    shaped.RULE,
    word_gap.RULE,
    visual_order.RULE,
    stray_form.RULE,  # Only now, because a lam-alef must be turned round before it is taken apart.
    ligature_swap.RULE,
    word_order.RULE,
    lost_text.RULE,
)
RULES = {rule.name: rule for rule in ORDER}

#: What ends a cell besides a line feed. U+0085 does not: Latin-1 makes it of the letter meem.
BREAKS = "\r\t\v\f"
#: Every character pattern that makes a rule look at a cell.
SIGNS = tuple(dict.fromkeys(sign for rule in ORDER for sign in rule.signs))

_READ_WORDS = tuple(rule for rule in ORDER if rule.reads_words)
_SIGN = gate(*(sign for rule in ORDER if not rule.reads_words for sign in rule.signs))
_ALONE: Support = {}
_MOST_LAYERS = 12
# The share of a document's text that must show a fault for the rest to need less proof of it.
_WIDESPREAD = 0.4
# The doubt that is left is this over the number of lines that show it. Beside four damaged lines, 1 in 700
# correct fragments changes at 1, and at 2 a reversed text of eight lines keeps one more line in 90 reversed.
_WITNESS = 1.5

#: A repaired text and its findings.
Mended = tuple[str, list[Finding]]


def _is_plain(text: str) -> bool:
    """ASCII is damaged Arabic only where it shows a sign, as escapes and question marks do."""
    return text.isascii() and not _SIGN.search(text)


def _next_layer(cell: Cell) -> list[Finding]:
    """The findings of the first rule that can repair something, or else all that the rules can report."""
    reported: list[Finding] = []
    for rule in ORDER if cell.support or _SIGN.search(cell.text) else _READ_WORDS:
        if found := rule.find(cell):
            if found[0].repair is not None or rule.notice:
                return found
            reported = sorted(reported + found, key=lambda finding: finding.start)
    return reported


def _edits(findings: list[Finding]) -> list[Edit]:
    return list({(f.start, f.end, f.repair): None for f in findings if f.repair is not None})


def _without(support: Support, habits: set[str]) -> Support:
    return {habit: doubt for habit, doubt in support.items() if habit not in habits}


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


def _mend_cell(cell: Cell) -> Mended:
    given = cell.text
    first = found = _next_layer(cell)
    deeper = []
    for _ in range(_MOST_LAYERS):
        if not found or (repaired := found[0].repair) is None:
            break
        whole = found[0].end - found[0].start == len(cell.text)
        cell.rewrite(repaired if whole else apply(cell.text, _edits(found)))
        if cell.support and not cell.habits.isdisjoint(SETTLED):
            # The line's direction is settled now, whatever its neighbours do.
            cell.support = _without(cell.support, {REVERSED})
        if found := _next_layer(cell):
            deeper += found
    else:
        # The rules undo each other, so nothing is proven.
        cell.habits.clear()
        return given, [finding._replace(repair=None, counts=NO_COUNTS) for finding in first]
    return cell.text, _as_one_span(first + deeper, len(given), cell.text) if deeper else first


def _support(sizes: dict[int, int], habits: dict[int, set[str]]) -> Support:
    """Long lines without a fault speak against it. Short ones could not have shown it."""
    witnesses, total = Counter(chain.from_iterable(habits.values())), sum(sizes.values())
    support = {}
    for habit, count in witnesses.items():
        if count < len(sizes):
            shown = sum([sizes[number] for number, some in habits.items() if habit in some])
            if shown >= _WIDESPREAD * total:
                support[habit] = min(_WITNESS / count + (total - shown) / shown / 2, 1)
    return support


def _with_support(cells: list[str], mended: dict[int, Mended], habits: dict[int, set[str]]) -> None:
    """Look again at the cells that lack a fault which much of the document has."""
    sizes = {number: len(cell) for number, cell in enumerate(cells) if not _is_plain(cell)}
    if len(sizes) == 1:
        return
    support = _support(sizes, habits)
    for number in sizes if support.keys() - {SHAPED} else ():
        lacking = _without(support, habits.get(number, set()))
        if SHAPED in lacking:
            # A line that was not shaped with the others was not reversed with them.
            lacking = _without(lacking, {REVERSED, SHAPED})
        if lacking and (again := _mend_cell(Cell(cells[number], lacking)))[0] != cells[number]:
            mended[number] = again


def mend(text: str, only: Sequence[int] | None = None) -> Mended:
    """`repair(text)` and `scan(text)` for the price of one.

    `only` is for the screen, which has cleared every cell whose number is not in it.
    """
    if _is_plain(text):
        return text, []
    lines = text
    for char in BREAKS:
        if char in lines:
            lines = lines.replace(char, "\n")
    if "\n" not in lines and text[0] != BOM:
        return _mend_cell(Cell(text, _ALONE))

    first = int(text[0] == BOM)
    cells = lines[first:].split("\n")
    del lines
    mended, habits = {}, {}
    for number in range(len(cells)) if only is None else only:
        if not _is_plain(cells[number]) and (result := _mend_cell(cell := Cell(cells[number], _ALONE)))[1]:
            mended[number], habits[number] = result, cell.habits
    if not mended:
        return text, []
    _with_support(cells, mended, habits)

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
