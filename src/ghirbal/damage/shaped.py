"""`shaped`: words stored as glyph forms."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

from ghirbal.damage import borrowed_forms, joining, reorder, stray_form
from ghirbal.damage.cell import REVERSED
from ghirbal.damage.characters import ALLAH, FORMS, RIGHT_TO_LEFT, one_of
from ghirbal.damage.codepage import Translation
from ghirbal.damage.document import DRAWN, Document
from ghirbal.damage.finding import Finding, changed_part, make_finding, moved
from ghirbal.damage.habit import Found
from ghirbal.damage.rule import Rule

_NAME = "shaped"

_WORDS, _FINAL_FIRST = "words", "words_beginning_with_final_form"

_only_forms = Translation(lambda char: char if char in FORMS else "", *joining.EXPECTED).text

_FINAL_OR_NOT = bytes.maketrans(b"rimsopqhA-", b"fxxxxxxxxx")
_NEAR = 20
# Longer than a paragraph. Below this, the whole cell is evidence.
_LONG_CELL = 4000
# Forms this far apart are separate pastes.
_REACH = 500
# Fonts whose ligature leaves the alef out give it a glyph of its own.
# The marks of all four letters follow it: shadda, with its fatha or dagger alef, was on the second lam.
_ALLAH = re.compile(
    f"(?:[ا\ufe8d](?<![{RIGHT_TO_LEFT}].))?{ALLAH}((?:\u064e\u0651|\u0651\u064e?)\u0670?|\u0670|\u064e(?=[\u064e-\u0650]))?"
)
_LATIN_RUN = re.compile(r"[A-Za-z](?:[A-Za-z0-9 .'-]*[A-Za-z])?")


@cache
def _stretch() -> re.Pattern[str]:
    forms = one_of(FORMS)
    return re.compile(f"[{forms}](?:[^{forms}]{{0,{2 * _REACH}}}+[{forms}]++)*+")


def _expand_among_forms(allah: re.Match[str]) -> str:
    """People type this ligature among plain letters, and a reshaper writes it among forms."""
    near = allah.string[max(allah.start() - _NEAR, 0) : allah.end() + _NEAR]
    return f"الل{allah[1] or ''}ه" if _only_forms(near) else allah[0]


def _passages(text: str) -> Iterator[tuple[int, int]]:
    """In a book stored as one line, a pasted phrase says nothing of the rest, which need not be read."""
    spans = [stretch.span() for stretch in _stretch().finditer(text)] if len(text) > _LONG_CELL else []
    if not spans or 4 * sum([end - start for start, end in spans]) > len(text):
        yield 0, len(text)
        return
    for start, end in spans:
        yield (
            text.rfind(" ", max(start - _REACH, 0), start) + 1 or start,
            max(text.find(" ", end, end + _REACH), end),
        )


def _folded(passage: str, shape: bytes, was_reversed: bool, borrowed: Mapping[int, int]) -> list[Finding]:
    if not stray_form.is_shaped(passage, shape):
        return []
    forms, starts = (
        _only_forms(passage),
        (b" " + (shape[::-1] if was_reversed else shape)).translate(_FINAL_OR_NOT),
    )
    final_first = starts.count(b" f")
    words = final_first + starts.count(b" x")
    text = passage.translate(borrowed) if borrowed else passage
    if b"i " in shape + b" ":
        text = stray_form.with_strokes(text)
    # A game that reverses each line as it draws it.
    if not was_reversed and reorder.latin_is_backwards(text):
        text = _LATIN_RUN.sub(lambda run: run[0][::-1], text)
    if ALLAH in text:
        text = _ALLAH.sub(_expand_among_forms, text)
        forms += ALLAH * (passage.count(ALLAH) - text.count(ALLAH))
    text = joining.fold(text)
    span = changed_part(passage, text) if len(forms) * 3 < len(passage) else (0, len(passage), text)
    order = "visual" if was_reversed else "logical"
    evidence = (
        f"{len(forms)} glyph forms in {order} order: {final_first} of {words} words begin with a final form."
    )
    return [
        make_finding((_NAME, *span[:2], evidence, span[2], forms, {_WORDS: words, _FINAL_FIRST: final_first}))
    ]


def find(document: Document) -> Found:
    cells = [cell for cell in document.suspects if stray_form.holds_forms(cell.text)]
    if not cells:
        return
    borrowed, shaped = borrowed_forms.table_for([cell.text for cell in cells]), 0
    # An extractor that breaks lines into pieces cuts some words too.
    is_whole = not document.is_printed and not any(joining.broken_joins(cell.shape()) for cell in cells)
    for cell in cells:
        found = []
        for start, end in _passages(cell.text):
            passage = cell.text[start:end]
            shape = cell.shape() if passage == cell.text else joining.shapes(passage)
            some = _folded(passage, shape, REVERSED in cell.habits, borrowed)
            found += moved(some, start) if start else some
        if found:
            shaped += len(found[0].characters) * 3 >= len(cell.text.strip())
            yield cell, found
    document.came_from(DRAWN, shaped)
    document.is_explained = (
        document.origin == DRAWN
        and shaped == len(document.suspects)
        and (is_whole or not document.may_be_a_page())
    )


RULE = Rule(
    _NAME,
    finds="Words stored as the glyphs that draw them, by a reshaper or a PDF font.",
    harm="It looks right on screen, but it does not match the same words in a search, a vocabulary or an "
    "OCR label.",
    example="\ufed3\ufe98\ufea4\ufe96 \ufe8d\ufedf\ufee4\ufeaa\ufead\ufeb3\ufe94",
    leaves_alone="Deliberate ligatures, and every other compatibility character. Persian and Urdu "
    "forms become their own letters, except where a font borrowed them to draw Arabic words. Marks that "
    "the reshaper deleted are lost for good.",
    find=find,
    signs=(stray_form.SIGN,),
    needs_sign=True,
)
