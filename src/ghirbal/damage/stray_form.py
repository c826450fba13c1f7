"""`stray-form`: a glyph form here and there among plain letters."""

import re

from ghirbal.damage import joining
from ghirbal.damage.characters import FORMS, LETTERS_OF, MEDIAL, POSITION_OF, name, one_of
from ghirbal.damage.finding import Finding
from ghirbal.damage.signs import Sign

SIGN = Sign("".join(FORMS))
FORM = re.compile(f"[{one_of(FORMS)}]")

_TOUCHED = re.compile(rf"{FORM.pattern}(?:(?<=\S.)|\S)")
_APART = re.compile(rf"(?:\W{{1,3}}{FORM.pattern}){{2}}(?!\w)")
_IN_A_WORD = re.compile(rb"[ifrso]|m-*+[pqhA]|[pqhA]-*+m")


def holds_forms(cell: str) -> bool:
    """Whether there are forms that stand for letters.

    Medial forms that touch symbols and no letter are a drawing: the mouth of a face, or a pulse line.
    Three forms of one letter, set apart, are a chart of the alphabet.
    """
    if not (first := FORM.search(cell)):
        return False
    if _APART.match(cell, first.end()):
        forms = set(FORM.findall(cell))
        if len(forms) > 2 and len({LETTERS_OF[form] for form in forms}) == 1:
            return False
    if POSITION_OF[first[0]] != MEDIAL or not _TOUCHED.search(cell):
        return True
    shape = joining.shapes(cell)
    return b"m" not in shape or _IN_A_WORD.search(shape) is not None


def find(cell: str) -> list[Finding]:
    return [
        Finding(
            "stray-form",
            *form.span(),
            f"U+{ord(form[0]):04X} {name(form[0])} stands among plain letters.",
            LETTERS_OF[form[0]],
            form[0],
            {},
        )
        for form in FORM.finditer(cell)
    ]
