"""`shaped`: words stored as glyph forms.

The forms also show the order of the line, its lost spaces and its swapped ligatures. Folding them
destroys that evidence, so those rules are asked first.
"""

import re
from collections.abc import Mapping
from functools import cache
from itertools import compress, count
from operator import ne

from ghirbal.damage import joining, ligature_swap, run_order, stray_form, visual_order, word_gap
from ghirbal.damage.cell import SHAPED, Cell, Support
from ghirbal.damage.characters import ALLAH, FORMS, RIGHT_TO_LEFT, one_of
from ghirbal.damage.codepage import Translation
from ghirbal.damage.finding import Finding, make_finding, moved
from ghirbal.damage.rule import Rule

_NAME = "shaped"

_WORDS, _FINAL_FIRST = "words", "words_beginning_with_final_form"

_only_forms = Translation(lambda char: char if char in FORMS else "", *joining.EXPECTED).text

_TWO_FORMS = re.compile(rb"[imfrso][-A]*[imfrso]|[imfrso]A")
_FORM = re.compile(rb"[imfrso]")
_FINAL_OR_NOT = bytes.maketrans(b"rimsopqhA-", b"fxxxxxxxxx")
_NEAR = 20
# Longer than a paragraph. Below this, the whole cell is evidence.
_LONG_CELL = 4000
# Forms this far apart are separate pastes.
_REACH = 500
_PLAIN = re.compile(rb"[pq]")
# Fonts whose ligature leaves the alef out give it a glyph of its own.
# The marks of all four letters follow it: shadda, with its fatha or dagger alef, was on the second lam.
_ALLAH = re.compile(
    f"(?:[ا\ufe8d](?<![{RIGHT_TO_LEFT}].))?{ALLAH}((?:\u064e\u0651|\u0651\u064e?)\u0670?|\u0670|\u064e(?=[\u064e-\u0650]))?"
)


@cache
def _stretch() -> re.Pattern[str]:
    forms = one_of(FORMS)
    return re.compile(f"[{forms}](?:[^{forms}]{{0,{2 * _REACH}}}+[{forms}]++)*+")


def _is_shaped(cell: str, shape: bytes) -> bool:
    if _TWO_FORMS.search(shape):
        return True
    return _FORM.search(shape) is not None and not (_PLAIN.search(shape) or stray_form.may_be_symbols(cell))


def _expand_among_forms(allah: re.Match[str]) -> str:
    """People type this ligature among plain letters, and a reshaper writes it among forms."""
    near = allah.string[max(allah.start() - _NEAR, 0) : allah.end() + _NEAR]
    return f"الل{allah[1] or ''}ه" if _only_forms(near) else allah[0]


def _same_start(one: str, other: str) -> int:
    return next(compress(count(), map(ne, one, other)), min(len(one), len(other)))


def find(cell: Cell) -> list[Finding]:
    """Every finding that the forms of a cell give. None if they are only strays."""
    if not stray_form.holds_forms(cell.text):
        return []
    if len(text := cell.text) < _LONG_CELL:
        return _find(text, cell.support, cell.habits)
    spans = [stretch.span() for stretch in _stretch().finditer(text)]
    if 4 * sum([end - start for start, end in spans]) > len(text):
        return _find(text, cell.support, cell.habits)
    # In a book stored as one line, a pasted phrase says nothing of the rest, and the rest need not be read.
    found = []
    for start, end in spans:
        start = text.rfind(" ", max(start - _REACH, 0), start) + 1 or start
        end = max(text.find(" ", end, end + _REACH), end)
        found += moved(_find(text[start:end], cell.support, cell.habits), start)
    return found


def _find(cell: str, support: Support, habits: set[str]) -> list[Finding]:
    shape = joining.shapes(cell)
    if not _is_shaped(cell, shape):
        return []

    forms, starts = _only_forms(cell), (b" " + shape).translate(_FINAL_OR_NOT)
    final_first = starts.count(b" f")
    words = final_first + starts.count(b" x")
    text, shape, notes = visual_order.among_forms(cell, shape, support)
    order = "visual" if notes else "logical"
    if not notes:
        text, notes = run_order.among_forms(text, shape)
    if joining.PLAIN in shape or joining.PLAIN_UNJOINING in shape:
        text, swaps = ligature_swap.among_forms(text, shape)
        notes += swaps
    text, gaps = word_gap.among_forms(text, shape, support)
    if ALLAH in text:
        text = _ALLAH.sub(_expand_among_forms, text)
        forms += ALLAH * (cell.count(ALLAH) - text.count(ALLAH))
    text = joining.fold(text)

    start, end = 0, len(cell)
    if len(forms) * 3 < end:
        start = _same_start(cell, text)
        same = _same_start(cell[start:][::-1], text[start:][::-1])
        end, text = end - same, text[start : len(text) - same]
    evidence = (
        f"{len(forms)} glyph forms in {order} order: {final_first} of {words} words begin with a final form."
    )
    counts: Mapping[str, int] = {_WORDS: words, _FINAL_FIRST: final_first}
    found = [make_finding((_NAME, start, end, evidence, text, forms, counts))]
    habits.add(SHAPED)
    for rule, why, counts, habit in notes + gaps:
        if habit:
            habits.add(habit)
        found.append(make_finding((rule, start, end, why, text, "", counts)))
    return found


RULE = Rule(
    _NAME,
    finds="Words stored as the glyphs that draw them, by a reshaper or a PDF font.",
    harm="It looks right on screen and matches nothing: no search, vocabulary or OCR ground truth.",
    example="\ufed3\ufe98\ufea4\ufe96 \ufe8d\ufedf\ufee4\ufeaa\ufead\ufeb3\ufe94",
    leaves_alone="Deliberate ligatures, and every other compatibility character. Persian and Urdu "
    "forms become their own letters. Marks that the reshaper deleted are lost for good.",
    find=find,
    signs=(stray_form.SIGN,),
)
