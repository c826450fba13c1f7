"""`unreadable-text`: what the other rules have left does not read as language, for whatever reason."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate, chain, islice
from string import ascii_letters, digits

from ghirbal.damage import legibility, lost_text, page_faults, scraps, spelling, split_word, word_gap
from ghirbal.damage.alphabet import ARABIC
from ghirbal.damage.cell import Cell
from ghirbal.damage.characters import HARAKAT
from ghirbal.damage.document import EXTRACTED, TYPED, Document
from ghirbal.damage.finding import NO_COUNTS, Finding
from ghirbal.damage.habit import Found
from ghirbal.damage.legibility import Kind
from ghirbal.damage.line_forms import are_laid_out
from ghirbal.damage.rule import Rule
from ghirbal.damage.signs import EDGE, FAINT, SLIP, Sign, any_of, searcher
from ghirbal.damage.tables import NAT

_NAME = "unreadable-text"

_VOWELS, _SHADDA = "\u064e\u064f\u0650\u0652", "\N{ARABIC SHADDA}"
# What is common in unreadable text, and rare in any other.
_SIGNS = (
    Sign(HARAKAT, (" " + EDGE,), strength=FAINT),
    Sign(_VOWELS, (_VOWELS,), strength=SLIP),
    Sign(_VOWELS, (_VOWELS, _SHADDA), strength=SLIP),
    Sign("\0", strength=SLIP),
    Sign(legibility.NAMES_OF_GLYPHS, after=(ARABIC,), strength=SLIP),
    Sign(HARAKAT, (" ",), (EDGE,), strength=SLIP),
    Sign("أإآ", ("ا",), strength=FAINT),
    Sign("ة", after=(ARABIC.replace("ة", ""),), strength=FAINT),
    Sign("ؤى", (" ",), (ARABIC,), strength=FAINT),
    Sign(" ", (" ", legibility.SELDOM_ALONE), (ARABIC, " "), strength=FAINT),
)
# And on a page whose lines are in pieces.
_SIGNS_OF_SEAMS = (
    Sign("«", (ARABIC, ARABIC), (" ",), strength=SLIP),
    Sign("»)", (ARABIC,), (ARABIC, ARABIC), strength=SLIP),
    Sign('!"', (ARABIC, ARABIC), (ARABIC, ARABIC), strength=SLIP),
    Sign(ascii_letters, after=(ARABIC, ARABIC), strength=SLIP),
    Sign(".،,", (EDGE,), (digits + "%",), strength=SLIP),
    Sign(")]", after=(digits, digits), strength=SLIP),
    Sign('"(«»', (EDGE,), (EDGE,)),
    Sign(")]»", (EDGE,), strength=SLIP),
    Sign("%", (ARABIC,), strength=SLIP),
    Sign("ة", (ARABIC,), (ARABIC.replace("ة", ""),), strength=SLIP),
    Sign(legibility.SELDOM_ALONE, (" " + EDGE,), (EDGE,), strength=SLIP),
    Sign(legibility.SELDOM_ALONE, (EDGE,), (" ",), strength=SLIP),
    Sign("\x1c\x1d\x1e\x1f\u061d", strength=SLIP),
    # Some fonts draw a hamza apart from its alef. It then comes out as a space, or as a second alef.
    Sign(" ", (" ", "ا", " "), (ARABIC,), strength=SLIP),
    Sign(" ", (" ", "ا", "ل"), ("اأإآ",), strength=SLIP),
    Sign("أإآ", (" ",), ("ا", ARABIC.replace("ا", "")), strength=SLIP),
)
_has_a_seam = searcher(*_SIGNS, *_SIGNS_OF_SEAMS)

# Three impossible words close together. At 10, one correct line in 7,000 is reported, and here one in 60,000.
_ENOUGH = 12 * NAT
# Unless a text is from a PDF, only so many characters round a sign are read, until they give this cause.
_AROUND, _CAUSE = 120, 7 * NAT
# The language is judged afresh after so many tokens.
_STRETCH = 300
_A_SEAM = {"seams": 1}
_PAGE = 30  # Lines.


def _places(cell: Cell) -> Iterator[int]:
    """Where a suspect may be unreadable."""
    if spelling.is_gibberish(cell.spelt()) or word_gap.starts_with_long_word(cell.spelt()):
        yield 0
    yield from (finding.start for finding in cell.reports.get(lost_text.RULE.name, ()))
    signs = [sign.start() for sign in any_of(*_SIGNS).finditer(cell.text)]
    if len(signs) > 1 or len(cell.text) < 2 * _AROUND:  # One in a paragraph is a slip of the finger.
        yield from signs


def _gives_cause(document: Document, cell: Cell) -> bool:
    read = -_AROUND
    for place in _places(cell):
        if abs(place - read) < _AROUND // 2:
            continue
        read = place
        before = f"{document.beside(cell, -1)[-_AROUND:]} {cell.text[max(place - _AROUND, 0) : place]}"
        after = f"{cell.text[place : place + _AROUND]} {document.beside(cell, 1)[:_AROUND]}"
        # The first token may be cut, and so start with a mark.
        tokens = (before[-_AROUND:] + after[:_AROUND]).split()[len(before) > _AROUND :]
        if any(legibility.passages(tokens, legibility.kinds(tokens), _CAUSE)):
            return True
    return False


def _finding(cell: Cell, numbers: list[int], tokens: list[str], kinds: list[Kind]) -> Finding:
    """`numbers` are the places of the passage's `tokens` among those of the cell."""
    spans = [token.span() for token in islice(re.finditer(r"\S+", cell.text), numbers[0], numbers[-1] + 1)]
    kind = Counter([one for one in kinds if one.weight > 0]).most_common(1)[0][0]
    if legibility.is_spaced_at_marks(tokens, kinds):
        marks = [token for token, one in zip(tokens, kinds, strict=True) if one is legibility.LONE_MARK]
        evidence = f"{len(marks)} vowel marks stand between two spaces, as a tokenizer leaves them."
        return Finding(
            split_word.RULE.name, spans[0][0], spans[-1][1], evidence, None, "".join(marks), NO_COUNTS
        )
    evidence = f"This passage does not read as language: {tokens[kinds.index(kind)][:40]} {kind.fault}."
    rule = lost_text.RULE.name if kind in (legibility.RUN_TOGETHER, legibility.NO_SPACES) else _NAME
    return Finding(rule, spans[0][0], spans[-1][1], evidence, None, "".join(tokens), {"words": len(tokens)})


def _in_passages(document: Document) -> Found:
    if document.origin != EXTRACTED and not any(_gives_cause(document, cell) for cell in document.suspects):
        return
    cells = document.cells()
    by_cell = [cell.text.split() for cell in cells]
    tokens, starts = list(chain.from_iterable(by_cell)), [0, *accumulate(map(len, by_cell))]
    stretches = (tokens[start : start + _STRETCH] for start in range(0, len(tokens), _STRETCH))
    kinds = list(chain.from_iterable(map(legibility.kinds, stretches)))
    in_passages = defaultdict(list)
    for at in chain.from_iterable(legibility.passages(tokens, kinds, _ENOUGH)):
        in_passages[bisect_right(starts, at) - 1].append(at)
    for number, some in in_passages.items():
        if any(kinds[at].weight > 0 for at in some):
            cell, numbers = cells[number], [at - starts[number] for at in some]
            yield cell, [_finding(cell, numbers, [tokens[at] for at in some], [kinds[at] for at in some])]


def _on_pages(document: Document) -> Found:
    if not ((document.is_printed and not document.is_sparse) or document.has_short_lines()):
        return
    is_printed = document.is_printed or document.has_printed_lines()
    # Lists, verse and comments have short lines too, and most of them need not pay for the model.
    is_in_doubt = (
        is_printed or document.origin != TYPED or any(_has_a_seam(c.text) for c in document.suspects)
    )
    if not (is_in_doubt and document.is_arabic()) or are_laid_out(document.lines()):
        return
    cells = [cell for cell in document.every_line() if cell.text.strip()]
    for first in range(0, len(cells), _PAGE):
        page = cells[first : first + _PAGE]
        for number, fault in page_faults.faulty_lines([cell.text for cell in page], is_printed):
            evidence = f"The lines of this page seem out of order or in pieces: {fault.evidence}."
            characters = "".join(fault.characters.split())
            yield page[number], [Finding(_NAME, fault.start, fault.end, evidence, None, characters, _A_SEAM)]


def _in_letters(document: Document) -> Found:
    if not document.is_sparse and scraps.is_in_letters(document.lines()):
        evidence = "This page has come apart, and many of its lines are single letters."
        for cell in document.cells():
            characters = "".join(cell.text.split())
            yield cell, [Finding(_NAME, 0, len(cell.text), evidence, None, characters, _A_SEAM)]


def find(document: Document) -> Found:
    if found := dict(_in_letters(document)):
        yield from found.items()
        return
    found = dict(_in_passages(document))
    for cell, seams in _on_pages(document):
        found[cell] = max(found.get(cell, seams), seams, key=lambda some: len(some[0].characters))
    yield from found.items()


RULE = Rule(
    _NAME,
    finds="Passages that still read as no language after every repair, whatever the cause: jumbled letters, "
    "words in pieces, marks without their letters, and impossible spellings. It also finds the joins in a "
    "page whose lines are still out of order, and pages that have come apart into letters.",
    harm="It looks like Arabic to anyone who cannot read it, and to a language identifier.",
    example="ضصثق غعهخ حجدش سيبظ تنمظ طئءؤ رىةز ظذضث",
    leaves_alone="Names, dialect, word lists, the Qur'an's spelling, ornamental spelling, other languages "
    "in this script, and one or two odd words. This rule only reports.",
    find=find,
    signs=(*_SIGNS, *_SIGNS_OF_SEAMS),
)
