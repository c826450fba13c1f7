"""pdftotext's output without its direction controls: each number and stop is stored as it is drawn."""

import re

from ghirbal.damage import drawn_gaps
from ghirbal.damage.alphabet import ARABIC
from ghirbal.damage.cell import Cell
from ghirbal.damage.document import EXTRACTED, Document, Proof
from ghirbal.damage.habit import WITNESS
from ghirbal.damage.punctuation import IN_WORD
from ghirbal.damage.run_order.reading import A_PRINTED_LINE, DIGITS, Reading
from ghirbal.damage.signs import SLIP, Sign
from ghirbal.damage.tables import NAT

SIGN = Sign(DIGITS, after=(ARABIC,) * 2, strength=SLIP)

# A number without its space gains three nats, and one with its bracket on the wrong side ten.
_PROOF = Proof(18, 18, 12)
_LIKELY = 9 * NAT
_SAMPLE = 12
# One gap in this many may be as pdftotext cannot have made it.
_GAPS_AN_EXCEPTION = 5
# The Arabic semicolon and question mark run right to left, as letters do.
_WORDS = re.compile(f"([{IN_WORD}؛؟]+(?: [{IN_WORD}؛؟]+)*+)")
_DRAWN = re.compile(f"[{drawn_gaps.LEFT_TO_RIGHT}]")
_NUMBER_OR_LATIN = re.compile(r"[\dA-Za-z]")
_STOP_OR_BRACKET = re.compile(r"[.،:()]\d|\d[()]")
# A number is typed against what it counts, and never against a particle.
_GLUED_TO_A_PARTICLE = re.compile(rf"(?<=[{ARABIC}] )\d+(?:من|في|إلى|على|عن|منه) [{ARABIC}]")


def _read(line: str) -> tuple[dict[str, int], str]:
    """What each gap with a number or Latin in it gains, and the line with its gaps read as pdftotext's."""
    if not _DRAWN.search(line) or len(parts := ["", *_WORDS.split(line.lstrip(" ")), ""]) == 3:
        return {}, line.strip(" ")
    gains = {}
    for at in range(1, len(parts), 2):
        before, gap, after = parts[at - 1].rpartition(" ")[2], parts[at], parts[at + 1].partition(" ")[0]
        if after.startswith(("؛", "؟")):  # No space comes before it.
            after = drawn_gaps.EDGE
        if at == 1 and line.startswith(" "):
            gap = " " + gap
        reading = drawn_gaps.likeliest(
            gap, *(word if len(word) < 3 else drawn_gaps.WORD for word in (before, after))
        )
        if _NUMBER_OR_LATIN.search(gap):
            gains[gap] = reading[1] if reading else -WITNESS
        if reading:
            parts[at] = reading[0]
    return gains, "".join(parts).strip(" ")


def _gain(cell: Cell) -> int:
    return sum(_read(cell.text)[0].values())


def readings(document: Document, suspects: list[Cell]) -> dict[Cell, Reading]:
    """Typists leave out a space here and there. pdftotext moves them all, so each gap is a witness."""
    if sum(map(_gain, suspects[:: len(suspects) // _SAMPLE + 1])) <= 0:
        return {}
    read = {cell: _read(cell.text) for cell in document.cells()}
    gains = {gap: gain for some, _ in read.values() for gap, gain in some.items()}
    against = sum([gain == -WITNESS for gain in gains.values()])
    if sum(gains.values()) < document.needs(_PROOF) or against * _GAPS_AN_EXCEPTION > len(gains):
        return {}
    # Some people type every number against its noun. Nobody types its stop or bracket on the other side.
    has_moved_a_stop = any(gain > 0 and _STOP_OR_BRACKET.search(gap) for gap, gain in gains.items())
    if not (has_moved_a_stop or document.origin == EXTRACTED):
        return {}
    return {
        cell: (sum(some.values()), line)
        for cell, (some, line) in read.items()
        if line != cell.text.strip(" ") and -WITNESS not in some.values()
    }


def is_likely(cell: Cell) -> bool:
    """For a line whose document does not prove the habit."""
    if len(cell.text) > A_PRINTED_LINE:
        return False
    return bool(
        _GLUED_TO_A_PARTICLE.search(cell.text)
        or (_STOP_OR_BRACKET.search(cell.text) and _gain(cell) >= _LIKELY)
    )
