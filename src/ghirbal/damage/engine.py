"""Run the rules over a text, in order, and then again over the result until nothing changes.

So stacked damage comes off layer by layer, and a repaired text is one in which nothing more can be repaired.
"""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

from ghirbal.damage import (
    control_residue,
    escaped_text,
    font_glyph_codes,
    ligature_swap,
    lost_text,
    mojibake,
    run_order,
    shaped,
    split_word,
    stray_form,
    stray_glyph,
    unreadable_text,
    visual_order,
    word_gap,
    word_order,
)
from ghirbal.damage.cell import Cell
from ghirbal.damage.characters import BOM
from ghirbal.damage.document import EXTRACTED, TYPED, Document, documents_in
from ghirbal.damage.finding import NO_COUNTS, Edit, Finding, apply, changed_part, make_finding, moved
from ghirbal.damage.gate import Gate
from ghirbal.damage.rule import Rule

#: The rules, in the order in which damage must come off.
ORDER = (
    escaped_text.RULE,
    mojibake.RULE,
    control_residue.RULE,
    font_glyph_codes.RULE,
    visual_order.RULE,  # Before forms are folded: a lam-alef must be turned round before it is taken apart.
    word_gap.RULE,  # So too, because the forms show where words end.
    shaped.RULE,
    stray_form.RULE,
    word_order.RULE,  # Before the rules that judge a word by its neighbours.
    split_word.RULE,
    ligature_swap.RULE,
    stray_glyph.RULE,
    run_order.RULE,
    lost_text.RULE,
    unreadable_text.RULE,
)
RULES = {rule.name: rule for rule in ORDER}

#: What ends a cell besides a line feed. U+0085 does not: Latin-1 makes it of the letter meem.
BREAKS = "\r\t\v\f\N{LINE SEPARATOR}\N{PARAGRAPH SEPARATOR}"
#: Every character pattern that makes a rule look at a cell.
SIGNS = tuple(dict.fromkeys(sign for rule in ORDER for sign in rule.signs))
#: The rules that have each sign, as a bit for each place in `ORDER`.
RULE_BITS = {sign: sum(1 << at for at, rule in enumerate(ORDER) if sign in rule.signs) for sign in SIGNS}

_GATE = Gate(ORDER)
_AS_LINE_FEEDS = dict.fromkeys(map(ord, BREAKS), "\n")
_NO_CELL = ("\r\n", "\n", "\r")
_MOST_PASSES = 8
# The rules from this one on need less proof in a text from a PDF, so they look again if one finds that out.
_FIRST_TO_ASK = ORDER.index(word_gap.RULE)
# Longer than a paragraph.
_LONG_CELL = 4000
# For each character, the screen is about this many times as fast as the gate.
_SCREEN_IS_FASTER = 50

#: A repaired text and its findings.
Mended = tuple[str, list[Finding]]


class Hint(NamedTuple):
    """What the screen knows of a text. It saves work, and changes no result."""

    #: The cells that it has not cleared, or None for all.
    cells: Sequence[int] | None = None
    #: The `RULE_BITS` of the signs that the text shows.
    signed: int = -1
    #: The same cells of some other text.
    cells_of: Callable[[str], Sequence[int] | None] | None = None


_NO_HINT = Hint()


def _edits(findings: list[Finding]) -> list[Edit]:
    return list({(f.start, f.end, f.repair): None for f in findings if f.repair is not None})


def _run_rules(document: Document, rules: Sequence[Rule] = ORDER, signed: int = -1) -> set[Cell]:
    """One pass. Returns the cells that changed. `signed` is a `Hint`'s, of the text before it."""
    changed: set[Cell] = set()
    too_early: Sequence[Rule] = ()
    for number, rule in enumerate(rules):
        # OCR gives forms in reverse word order too, which needs less proof in them than in plain letters.
        if document.is_explained and rule is not word_order.RULE:
            continue
        if rule.needs_sign and not (changed or signed >> number & 1):
            continue
        for cell, found in rule.find(document):
            first = found[0]
            if first.repair is not None and first.end - first.start == len(cell.text):
                repaired = first.repair
            else:
                repaired = apply(cell.text, _edits(found))
            if repaired != cell.text:
                cell.rewrite(repaired)
                cell.layers.append(found)
                changed.add(cell)
            else:
                cell.reports[rule.name] = found
                if rule.notice:
                    document.set_aside(cell)
        document.update_suspects(changed)
        # A typed text in which each suspect had a paste or a wrong encoding needs new cause to go on.
        if rule is stray_form.RULE and document.origin == TYPED and changed.issuperset(document.suspects):
            document.is_explained = True
        if document.found_out_late:
            document.found_out_late, too_early = False, rules[_FIRST_TO_ASK : number + 1]
    if too_early and rules is ORDER and document.origin == EXTRACTED:
        changed |= _run_rules(document, too_early)
    return changed


def _still_in_doubt(texts: list[str], documents: list[Document], hint: Hint) -> Sequence[int]:
    """The cells that may be suspects after a pass."""
    # A repair can shorten a text until the weak signs of its other cells are cause.
    asked: Sequence[int] = range(len(texts))
    if len(documents) > 1 or documents[0].is_sparse:
        asked = [cell.number for one in documents for cell in one.suspects]
    # The screen has to read all the text, and the gate only those cells.
    if hint.cells_of and sum(map(len, texts)) < _SCREEN_IS_FASTER * sum([len(texts[at]) for at in asked]):
        named = hint.cells_of("\n".join(texts))
        return asked if named is None else sorted(set(named).intersection(asked))
    return asked


def _settle(texts: list[str], suspects: list[Cell], fields: Collection[int], hint: Hint) -> Iterable[Cell]:
    """Each pass starts as a new repair of the last one's result would, so a second repair changes nothing."""
    opened = {cell.number: cell for cell in suspects}
    signed = hint.signed
    for _ in range(_MOST_PASSES):
        documents = documents_in(texts, opened, suspects, fields)
        changed, signed = {cell for one in documents for cell in _run_rules(one, ORDER, signed)}, -1
        for cell in changed:
            texts[cell.number] = cell.text
        if not (changed and (numbers := _GATE.suspects(texts, _still_in_doubt(texts, documents, hint)))):
            return opened.values()
        suspects = [opened.setdefault(number, Cell(texts[number], number)) for number in numbers]
        for cell in opened.values():
            cell.habits = set()
    for cell in changed:  # The rules undo each other, so nothing is proven.
        cell.rewrite(cell.given)
        cell.layers = [[finding._replace(repair=None, counts=NO_COUNTS) for finding in cell.layers[0]]]
    return opened.values()


def _as_one_span(cell: Cell, findings: Iterable[Finding]) -> list[Finding]:
    """Deeper layers have no place of their own in the cell as it was given, so each finding spans it all.

    A rule's findings become one. Each would otherwise bring the whole of a long line to whoever shows it.
    """
    span = 0, len(cell.given), cell.text
    if len(cell.given) > _LONG_CELL and not cell.reports:
        span = changed_part(cell.given, cell.text)
    alike: dict[tuple[str, bool], list[Finding]] = {}
    for finding in findings:
        alike.setdefault((finding.rule, finding.repair is None), []).append(finding)
    merged = []
    for (rule, left), some in sorted(alike.items()):
        *_, evidence, _, characters, counts = some[0]
        if len(some) > 1:
            characters, counts = "".join([one.characters for one in some]), {}
            for name, number in chain.from_iterable(one.counts.items() for one in some):
                counts[name] = counts.get(name, 0) + number
        merged.append(
            make_finding((rule, *span[:2], evidence, None if left else span[2], characters, counts))
        )
    return merged


def _findings(cell: Cell) -> list[Finding]:
    if not cell.layers:
        return sorted(chain.from_iterable(cell.reports.values()), key=lambda finding: finding.start)
    if len(cell.layers) == 1 and not cell.reports:
        return cell.layers[0]
    return _as_one_span(cell, chain(*cell.layers, *cell.reports.values()))


def mend(text: str, hint: Hint = _NO_HINT) -> Mended:
    """`repair(text)` and `scan(text)` for the price of one."""
    # ASCII is damaged Arabic only where it shows a sign, as escapes and question marks do.
    if text.isascii() and not _GATE.shows_sign(text.translate(_AS_LINE_FEEDS)):
        return text, []
    first = int(text[0] == BOM)
    lines = text[first:]
    for char in BREAKS:
        if char in lines:
            lines = lines.replace(char, "\n")
    texts = lines.split("\n")
    del lines
    numbers = _GATE.suspects(texts, range(len(texts)) if hint.cells is None else hint.cells)
    if not numbers:
        return text, []
    # Where each cell starts. What lies inside a CR LF or after the last break is no line to the rules.
    starts = [before + number for number, before in enumerate(accumulate(map(len, texts), initial=first))]
    real = [n for n, cell in enumerate(texts) if cell or text[starts[n] - 1 : starts[n] + 1] not in _NO_CELL]
    suspects = [Cell(texts[number], bisect_left(real, number)) for number in numbers]
    after_a_tab = [
        at for at, n in enumerate(real if "\t" in text else ()) if n and text[starts[n] - 1] == "\t"
    ]
    fields = {at - step for at in after_a_tab for step in (0, 1)}
    settled = _settle([texts[n] for n in real], suspects, fields, hint)
    cells = [cell for cell in settled if cell.layers or cell.reports]
    if not cells:
        return text, []
    if len(texts) == 1 and not first:
        return cells[0].text, _findings(cells[0])

    changes, found = [], []
    for cell in sorted(cells, key=lambda cell: cell.number):
        offset = starts[real[cell.number]]
        changes.append((offset, offset + len(cell.given), cell.text))
        found += moved(_findings(cell), offset)
    return apply(text, changes), found


def repair(text: str) -> str:
    return mend(text)[0]


def scan(text: str) -> list[Finding]:
    return mend(text)[1]


def edits(text: str) -> list[Edit]:
    """The replacements that make `repair(text)`, as (start, end, new text): in order and disjoint."""
    return _edits(mend(text)[1])
