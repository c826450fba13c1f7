"""`stray-form`: a glyph form here and there among plain letters."""

import re
from collections import Counter

from ghirbal.damage import joining
from ghirbal.damage.cell import Cell
from ghirbal.damage.characters import (
    FORMS,
    ISOLATED,
    LETTERS,
    LETTERS_OF,
    MEDIAL,
    POSITION_OF,
    RIGHT_TO_LEFT,
    TATWEEL,
    label,
    one_of,
)
from ghirbal.damage.finding import NO_COUNTS, Finding
from ghirbal.damage.habit import cell_by_cell
from ghirbal.damage.rule import Rule
from ghirbal.damage.signs import Sign

SIGN = Sign("".join(FORMS))
FORM = joining.FORM

_TOUCHED = re.compile(rf"{FORM.pattern}(?:(?<=\S.)|\S)")
_FIRST = re.compile(f"({FORM.pattern})([{RIGHT_TO_LEFT}]?)")
_IN_A_WORD = re.compile(rb"[ifrso]|m-*+[pqhA]|[pqhA]-*+m")
# Few processes need these, so they are compiled on use.
_BESIDE_A_LETTER = f"{FORM.pattern}(?:[{RIGHT_TO_LEFT}]|(?<=[{RIGHT_TO_LEFT}].))"
_PLAIN_WORD = f"[{one_of(LETTERS)}]+"
_CODE_POINT = "[Ff][B-Eb-e][0-9A-Fa-f]{2}"
_TABLE = "[|:=,;>→]"
_LATIN_OR_RANGE = r"[A-Za-z]|\[.-"
_OTHER_SCRIPT = f"[^\\W\\d\0-\u024f{RIGHT_TO_LEFT}]"
_FORMS_B = "\ufe80"
_TWO_FORMS = re.compile(rb"[imfrso][-A]*[imfrso]|[imfrso]A")
_ANY_FORM, _PLAIN = re.compile(rb"[imfrso]"), re.compile(rb"[pq]")
# Heh after a year, and beh or lam before anything but a letter.
_LONE_INITIAL = re.compile(
    f'[\ufeeb\ufe91\ufedf](?<![{RIGHT_TO_LEFT}].)(?:(?<=\\d\ufeeb)|(?<=\\d \ufeeb)|(?= ?[«"(\\dA-Za-z]))'
    f"(?![{RIGHT_TO_LEFT}])"
)


def _are_on_show(cell: str) -> bool:
    """Whether lone forms stand beside their code point, another form of their letter, or it in a table."""
    forms = set(FORM.findall(cell))
    if any(chr(int(code, 16)) in forms for code in re.findall(_CODE_POINT, cell)):
        return True
    letters = Counter(LETTERS_OF[form] for form in forms)
    if min(letters.values()) > 1:
        return True
    return letters.keys() == set(re.findall(_PLAIN_WORD, cell)) and re.search(_TABLE, cell) is not None


def holds_forms(cell: str) -> bool:
    """Whether there are forms that stand for letters, and are not on show themselves.

    Medial forms that touch symbols and no letter are a drawing: the mouth of a face, or a pulse line.
    """
    if not (first := _FIRST.search(cell)):
        return False
    if not (first[2] or re.search(_BESIDE_A_LETTER, cell)) and _are_on_show(cell):
        return False
    if POSITION_OF[first[1]] != MEDIAL or not _TOUCHED.search(cell):
        return True
    shape = joining.shapes(cell)
    return b"m" not in shape or _IN_A_WORD.search(shape) is not None


def may_be_symbols(cell: str) -> bool:
    """Whether a cell with no Arabic word has lone forms that may be meant, as in a face or a lesson."""
    if re.search(_PLAIN_WORD, cell) or re.search(_BESIDE_A_LETTER, cell):
        return False
    forms = [form for form in set(FORM.findall(cell)) if LETTERS_OF[form] != "لا"]
    if forms and re.search(_OTHER_SCRIPT, cell):
        return True
    # A reshaper makes an isolated form of a lone letter, such as a unit or the word "and".
    odd = any(POSITION_OF[form] != ISOLATED or form < _FORMS_B for form in forms)
    return odd and re.search(_LATIN_OR_RANGE, cell) is not None


def is_shaped(cell: str, shape: bytes) -> bool:
    """Whether the forms of a cell are more than strays."""
    if _TWO_FORMS.search(shape):
        return True
    return _ANY_FORM.search(shape) is not None and not (_PLAIN.search(shape) or may_be_symbols(cell))


def with_strokes(cell: str) -> str:
    """Publishers type a lone initial form for its shape: the Hijri sign, or a prefix before a quotation."""
    return _LONE_INITIAL.sub(lambda form: LETTERS_OF[form[0]] + TATWEEL, cell)


def find(cell: Cell) -> list[Finding]:
    if not holds_forms(cell.text):
        return []
    doubt = may_be_symbols(cell.text)
    where = "alone, and may be meant as a symbol" if doubt else "among plain letters"
    why = {form: f"{label(form)} stands {where}." for form in set(FORM.findall(cell.text))}
    found = []
    for at in FORM.finditer(cell.text):
        letters = LETTERS_OF[form := at[0]] + TATWEEL * bool(_LONE_INITIAL.match(cell.text, at.start()))
        found.append(
            Finding("stray-form", *at.span(), why[form], None if doubt else letters, form, NO_COUNTS)
        )
    return found


RULE = Rule(
    "stray-form",
    finds="A few glyph forms among plain letters, left by a paste or by OCR.",
    harm="A tokenizer that does not normalise turns the whole word into its unknown token.",
    example="اشترى الرجل \ufe91يتا صغيرا",
    leaves_alone="Forms that people type on purpose: ornate parentheses, honorifics, whole-word ligatures "
    "and the rial sign. U+FDF2 ALLAH stays unless its line is shaped. Forms also stay in text art, in a "
    "character chart and beside their own code point. A lone form with no Arabic round it, as in an "
    "emoticon, may only be reported.",
    find=cell_by_cell(find),
    signs=(SIGN,),
    needs_sign=True,
)
