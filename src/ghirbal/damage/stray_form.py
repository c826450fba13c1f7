"""`stray-form`: a glyph form here and there among plain letters."""

import re
from collections import Counter

from ghirbal.damage import joining
from ghirbal.damage.characters import (
    FORMS,
    ISOLATED,
    LETTERS,
    LETTERS_OF,
    MEDIAL,
    POSITION_OF,
    RIGHT_TO_LEFT,
    label,
    one_of,
)
from ghirbal.damage.finding import NO_COUNTS, Finding
from ghirbal.damage.signs import Sign

SIGN = Sign("".join(FORMS))
FORM = re.compile(f"[{one_of(FORMS)}]")

_TOUCHED = re.compile(rf"{FORM.pattern}(?:(?<=\S.)|\S)")
_BESIDE_A_LETTER = re.compile(f"{FORM.pattern}(?:[{RIGHT_TO_LEFT}]|(?<=[{RIGHT_TO_LEFT}].))")
_IN_A_WORD = re.compile(rb"[ifrso]|m-*+[pqhA]|[pqhA]-*+m")
_PLAIN_WORD = re.compile(f"[{one_of(LETTERS)}]+")
_CODE_POINT = re.compile("[Ff][B-Eb-e][0-9A-Fa-f]{2}")
_TABLE = re.compile("[|:=,;>→]")
_LATIN_OR_RANGE = re.compile(r"[A-Za-z]|\[.-")
_OTHER_SCRIPT = re.compile(f"[^\\W\\d\0-\u024f{RIGHT_TO_LEFT}]")
_FORMS_B = "\ufe80"


def _are_on_show(cell: str) -> bool:
    """Whether lone forms stand beside their code point, another form of their letter, or it in a table."""
    forms = set(FORM.findall(cell))
    if any(chr(int(code, 16)) in forms for code in _CODE_POINT.findall(cell)):
        return True
    letters = Counter(LETTERS_OF[form] for form in forms)
    if min(letters.values()) > 1:
        return True
    return letters.keys() == set(_PLAIN_WORD.findall(cell)) and _TABLE.search(cell) is not None


def holds_forms(cell: str) -> bool:
    """Whether there are forms that stand for letters, and are not on show themselves.

    Medial forms that touch symbols and no letter are a drawing: the mouth of a face, or a pulse line.
    """
    if not (first := FORM.search(cell)):
        return False
    if not _BESIDE_A_LETTER.search(cell, first.start()) and _are_on_show(cell):
        return False
    if POSITION_OF[first[0]] != MEDIAL or not _TOUCHED.search(cell):
        return True
    shape = joining.shapes(cell)
    return b"m" not in shape or _IN_A_WORD.search(shape) is not None


def may_be_symbols(cell: str) -> bool:
    """Whether a cell with no Arabic word has lone forms that may be meant, as in a face or a lesson."""
    if _BESIDE_A_LETTER.search(cell) or _PLAIN_WORD.search(cell):
        return False
    forms = [form for form in set(FORM.findall(cell)) if LETTERS_OF[form] != "لا"]
    if forms and _OTHER_SCRIPT.search(cell):
        return True
    # A reshaper makes an isolated form of a lone letter, such as a unit or the word "and".
    odd = any(POSITION_OF[form] != ISOLATED or form < _FORMS_B for form in forms)
    return odd and _LATIN_OR_RANGE.search(cell) is not None


def find(cell: str) -> list[Finding]:
    doubt = may_be_symbols(cell)
    where = "alone, and may be meant as a symbol" if doubt else "among plain letters"
    why = {form: f"{label(form)} stands {where}." for form in set(FORM.findall(cell))}
    return [
        Finding(
            "stray-form", *at.span(), why[form := at[0]], None if doubt else LETTERS_OF[form], form, NO_COUNTS
        )
        for at in FORM.finditer(cell)
    ]
