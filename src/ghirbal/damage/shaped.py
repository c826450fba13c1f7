"""`shaped`: words stored as glyph forms.

The forms also show the order of the line, its lost spaces and its swapped ligatures. Folding them
destroys that evidence, so those rules are asked first.
"""

import re

from ghirbal.damage import (
    font_glyph_codes,
    joining,
    ligature_swap,
    run_order,
    stray_form,
    visual_order,
    word_gap,
)
from ghirbal.damage.characters import ALLAH, FORMS, RIGHT_TO_LEFT
from ghirbal.damage.codepage import Translation
from ghirbal.damage.finding import Finding, Support

_only_forms = Translation(lambda char: char if char in FORMS else "", joining.EXPECTED).text

_TWO_FORMS = re.compile(rb"[imfrso][-A]*[imfrso]|[imfrso]A")
_FORM = re.compile(rb"[imfrso]")
_PLAIN = re.compile(rb"[pq]")
# Fonts whose ligature leaves the alef out give it a glyph of its own.
# The marks of all four letters follow it: shadda, with its fatha or dagger alef, was on the second lam.
_ALLAH = re.compile(
    f"(?:ا(?<![{RIGHT_TO_LEFT}].))?{ALLAH}((?:\u064e\u0651|\u0651\u064e?)\u0670?|\u0670|\u064e(?=[\u064e-\u0650]))?"
)


def _is_shaped(shape: bytes) -> bool:
    if _TWO_FORMS.search(shape):
        return True
    return _FORM.search(shape) is not None and not _PLAIN.search(shape)


def find(cell: str, support: Support) -> list[Finding]:
    """Every finding that the forms of a cell give."""
    forms = _only_forms(cell)
    if notices := font_glyph_codes.find(cell):
        return notices
    shape = joining.shapes(cell)
    if not _is_shaped(shape):
        return stray_form.find(cell)

    words = len(shape.split())
    final_first = shape.count(b" f") + shape.count(b" r") + shape.startswith((b"f", b"r"))
    text, notes = visual_order.among_forms(cell, shape)
    if notes:
        shape = joining.shapes(text)
    else:
        text, notes = run_order.among_forms(text, shape)
    order = "visual" if notes else "logical"
    text, swaps = ligature_swap.among_forms(text, shape)
    text, gaps = word_gap.among_forms(text, shape, support)
    text = joining.fold(text)
    if ALLAH in text:
        text = _ALLAH.sub("الل\\1ه", text)
        forms += ALLAH * cell.count(ALLAH)

    evidence = (
        f"{len(forms)} glyph forms in {order} order: {final_first} of {words} words begin with a final form."
    )
    counts = {"words": words, "words_beginning_with_final_form": final_first}
    found = [Finding("shaped", 0, len(cell), evidence, text, forms, counts)]
    found += [
        Finding(rule, 0, len(cell), why, text, "", figures) for rule, why, figures in notes + swaps + gaps
    ]
    return found
