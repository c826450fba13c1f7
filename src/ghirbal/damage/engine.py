"""Run the rules over a text."""

import re

from ghirbal.damage.characters import FORMS, LETTERS_OF, one_of
from ghirbal.damage.finding import Finding

_RUN = re.compile(f"[{one_of(FORMS)}]+(?: +[{one_of(FORMS)}]+)*")
_FOLD = str.maketrans(LETTERS_OF)


def scan(text: str) -> list[Finding]:
    found = []
    for run in _RUN.finditer(text):
        forms = run[0].replace(" ", "")
        rule = "shaped" if len(forms) > 2 else "stray-form"
        evidence = f"{len(forms)} letters are stored as glyph forms."
        counts = {"words": len(run[0].split())}
        found.append(Finding(rule, *run.span(), evidence, run[0].translate(_FOLD), forms, counts))
    return found


def edits(text: str) -> list[tuple[int, int, str]]:
    return [(f.start, f.end, f.repair) for f in scan(text) if f.repair is not None]


def repair(text: str) -> str:
    return text.translate(_FOLD)


def mend(text: str) -> tuple[str, list[Finding]]:
    return repair(text), scan(text)
