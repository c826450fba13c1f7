"""What the habits of `run-order` share: a reading of a line, the test of it, and its finding."""

import re
from collections.abc import Callable

from ghirbal.damage import language
from ghirbal.damage.cell import Cell
from ghirbal.damage.document import Document, Proof
from ghirbal.damage.finding import NO_COUNTS, Finding, changed_part
from ghirbal.damage.habit import damaged_cells
from ghirbal.damage.punctuation import IN_WORD
from ghirbal.damage.tables import NAT

NAME = "run-order"
#: What a reading of a line gains, and the reading.
Reading = tuple[int, str]

DIGITS = "0123456789٠١٢٣٤٥٦٧٨٩"
DIGITS_AND_LATIN = DIGITS + "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#: In characters.
A_PRINTED_LINE = 120
HAS_ARABIC = re.compile(f"[{IN_WORD}]")
_CODE = re.compile("[`{}<>=|\\\\#\U0001f000-\U0001ffff\u2600-\u27bf]|//|\\);")
# One line that shows a habit of punctuation says much of the next.
_DOUBT = 3 * NAT
# With its space, a character costs 1.8 nats in prose, and a word has six.
_A_CHARACTER_OF_NOISE, _A_SHORT_WORD = 2.9 * NAT, 5


def is_prose(line: str) -> bool:
    """Code has its own punctuation, as have posts with hashtags and emoji, and other scripts."""
    return HAS_ARABIC.search(line) is not None and not _CODE.search(line)


def _is_noise(cell: Cell) -> bool:
    """OCR makes rows of stray letters and stops out of tables and figures."""
    keys = cell.spelt().split()
    size = sum(map(len, keys)) + len(keys)
    is_short = size <= _A_SHORT_WORD * len(keys) and len(keys) > 1
    return not keys or (is_short and sum(map(language.cost, keys)) > _A_CHARACTER_OF_NOISE * size)


def with_habit(
    document: Document, read: Callable[[Cell], Reading], proof: Proof, suspects: list[Cell]
) -> dict[Cell, Reading]:
    """The readings of the cells that have a habit."""
    readings: dict[Cell, Reading] = {}

    def gain_of(cell: Cell) -> int:
        readings[cell] = read(cell)
        return readings[cell][0]

    damaged = damaged_cells(document, gain_of, document.needs(proof), _DOUBT, suspects) if suspects else []
    return {
        cell: readings[cell] for cell, _ in damaged if readings[cell][1] != cell.text and not _is_noise(cell)
    }


def repaired(cell: Cell, line: str, evidence: str, habit: str) -> tuple[Cell, list[Finding]]:
    start, end, new = changed_part(cell.text, line)
    return cell, [Finding(NAME, start, end, evidence, new, "", {habit: 1})]


def reported(cell: Cell, evidence: str) -> tuple[Cell, list[Finding]]:
    return cell, [Finding(NAME, 0, len(cell.text), evidence, None, "", NO_COUNTS)]
