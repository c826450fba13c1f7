"""The part of `visual-order` in which the Arabic words are right and what lies between them is not."""

import re

from ghirbal.damage import reorder
from ghirbal.damage.alphabet import ARABIC
from ghirbal.damage.characters import RIGHT_TO_LEFT
from ghirbal.damage.finding import Finding, Note
from ghirbal.damage.signs import EDGE, Sign, any_of

_NAME = "visual-order"

#: A closing bracket that opens a word.
SIGN = Sign(")]", before=(" \t\r\v\f\ufeff" + EDGE,), after=(ARABIC,))
_SIGN = any_of(SIGN)
_OUTWARDS = re.compile(
    r"(?<![^ ])(?:\)[^()\s](?:[^()]*[^()\s:;])?\(|\][^\[\]\s](?:[^\[\]]*[^\[\]\s])?\[)(?![^\s.،؛:؟!])"
)
# French and Maghrebi mathematics write an open interval so.
_INTERVAL = re.compile(r"\][^ ]{1,20} ?[،,؛;] ?[^ ]{1,20}\[")
_GUILLEMETS_OUTWARDS = re.compile(r"(?<![^ ])»([^«»\s](?:[^«»]*[^«»\s])?)«(?![^\s.،؛:؟!])")

_RTL = f"[{RIGHT_TO_LEFT}]"
_RUN = r"[A-Za-z0-9À-ÿ]+(?:[ .,:/-]?[A-Za-z0-9À-ÿ]+)*+"
_LEFT_TO_RIGHT_RUN = re.compile(f"({_RUN})")
_GLUED = re.compile(f"[A-Za-z0-9](?<={_RTL}{{3}}.)")
_SPACED = re.compile(f"[A-Za-z0-9](?<={_RTL} .)")
_LATIN_RUN = re.compile(r"[A-Za-z](?:[A-Za-z0-9 .'-]*[A-Za-z])?")
_ASCII_WORD = re.compile("[A-Za-z0-9]")


def outward_brackets(cell: str) -> list[Finding]:
    """Pairs of brackets that face outwards, in a line that has no other kind."""
    if not ((")" in cell or "]" in cell) and _SIGN.search(cell)):
        return []
    pairs = list(_OUTWARDS.finditer(cell))
    rest = _OUTWARDS.sub("", cell)
    return [
        Finding(
            _NAME,
            *pair.span(),
            "The brackets face outwards.",
            pair[0][-1] + pair[0][1:-1] + pair[0][0],
            pair[0][0] + pair[0][-1],
            {},
        )
        for pair in pairs
        if pair[0][0] not in rest and pair[0][-1] not in rest and not _INTERVAL.fullmatch(pair[0])
    ]


def among_forms(cell: str, shape: bytes) -> tuple[str, list[Note]]:
    """A shaped cell whose letters are in logical order, with its Latin words and numbers put right."""
    if "»" in cell and cell.find("»") < cell.find("«"):
        inwards = _GUILLEMETS_OUTWARDS.sub(r"«\1»", cell)
        if inwards.find("«") < inwards.find("»") and cell.count("«") == cell.count("»"):
            return inwards, [(_NAME, "The quotation marks face outwards.", {}, None)]
    if not _ASCII_WORD.search(cell):
        return cell, []
    if reorder.latin_is_backwards(cell):
        forwards = _LATIN_RUN.sub(lambda run: run[0][::-1], cell)
        return forwards, [(_NAME, "The Latin words end in their capitals.", {}, None)]
    # pypdf and PyMuPDF list the runs from the left. The space before each Latin word or number then
    # comes after it, so the word touches the run that should follow it.
    if _GLUED.search(cell) and not _SPACED.search(cell):
        runs = _LEFT_TO_RIGHT_RUN.split(cell)
        doubled = any(run[:2].isspace() and len(run) > 2 for run in runs[2::2])
        all_glued = (b"fi" in shape or b"q" in shape) and all(re.match(_RTL, run) for run in runs[2::2])
        if doubled or all_glued:
            logical = " ".join(filter(None, (run.strip() for run in reversed(runs))))
            logical = re.sub(r" (?=[.،؛:]$)", "", logical)
            return logical, [
                (_NAME, "Numbers or Latin words touch the Arabic run that should follow them.", {}, None)
            ]
    return cell, []
