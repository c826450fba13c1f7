"""`stray-form`: a glyph form here and there among plain letters."""

import re

from ghirbal.damage.characters import FORMS, LETTERS_OF, name, one_of
from ghirbal.damage.finding import Finding
from ghirbal.damage.signs import Sign

SIGN = Sign("".join(FORMS))
FORM = re.compile(f"[{one_of(FORMS)}]")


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
