"""What the habits of `run-order` share: a reading of a line, the test of it, and its finding."""

import re
from collections.abc import Callable

from ghirbal.damage import language
from ghirbal.damage.alphabet import ARABIC
from ghirbal.damage.cell import IN_PLACE, REVERSED, UNWRAPPED, Cell
from ghirbal.damage.document import EXTRACTED, Document, Proof
from ghirbal.damage.finding import NO_COUNTS, Finding, changed_part
from ghirbal.damage.habit import damaged_cells
from ghirbal.damage.punctuation import IN_WORD
from ghirbal.damage.signs import SLIP, Sign, searcher
from ghirbal.damage.tables import NAT

NAME = "run-order"
#: The habit of a line whose runs are reported. To move its stop or turn its brackets would only hide that.
IN_DOUBT = "runs_in_doubt"
#: The habit of a line whose runs have been put in order.
IN_ORDER = "runs_in_order"
#: What a reading of a line gains, and the reading.
Reading = tuple[int, str]

DIGITS = "0123456789٠١٢٣٤٥٦٧٨٩"
DIGITS_AND_LATIN = DIGITS + "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#: A number or a Latin word that touches the word before it.
GLUED_SIGNS = (
    Sign(DIGITS_AND_LATIN, before=(ARABIC,) * 3, strength=SLIP),
    Sign(DIGITS_AND_LATIN, before=(ARABIC, ARABIC, '.،"()%'), after=(DIGITS_AND_LATIN + " ",), strength=SLIP),
)
is_glued = searcher(*GLUED_SIGNS)
HAS_AN_ISLAND = re.compile(r"[\dA-Za-z]")
#: In characters.
A_PRINTED_LINE = 120
HAS_ARABIC = re.compile(f"[{IN_WORD}]")
_CODE = re.compile("[`{}<>=|\\\\#\U0001f000-\U0001ffff\u2600-\u27bf]|//|\\);|\\(cid:")
# One line that shows a habit of punctuation says much of the next.
_DOUBT = 3 * NAT
# With its space, a character costs 1.8 nats in prose, and a word has six.
_A_CHARACTER_OF_NOISE, _A_SHORT_WORD = 2.9 * NAT, 5
# Nearly every short string is listed.
_RARE, _RARE_IF_SHORT, _WORDS_A_STRANGE_ONE = 17 * NAT, 13 * NAT, 10
_A_FEW_LINES, _SAMPLE = 4, 60


def is_prose(line: str) -> bool:
    """Code and pdfminer's markers have their own punctuation, as have posts and other scripts."""
    return HAS_ARABIC.search(line) is not None and not _CODE.search(line)


def was_read_as_drawn(cell: Cell) -> bool:
    """Whether an earlier rule has placed its numbers, signs and Latin words."""
    return UNWRAPPED in cell.habits or (REVERSED in cell.habits and IN_PLACE not in cell.habits)


def _is_noise(cell: Cell) -> bool:
    """OCR makes rows of stray letters and stops out of tables and figures."""
    keys = cell.spelt().split()
    size = sum(map(len, keys)) + len(keys)
    is_short = size <= _A_SHORT_WORD * len(keys) and len(keys) > 1
    return not keys or (is_short and sum(map(language.cost, keys)) > _A_CHARACTER_OF_NOISE * size)


def may_be_misread(document: Document) -> bool:
    """Whether a page has as many strange words as poor OCR gives, which reads specks as stops."""
    if document.origin == EXTRACTED or len(cells := document.cells()) <= _A_FEW_LINES:
        return False
    keys = b" ".join([cell.spelt()[:A_PRINTED_LINE] for cell in cells[:_SAMPLE]]).split()
    strange = sum([language.cost(key) > (_RARE if len(key) > 3 else _RARE_IF_SHORT) for key in keys])
    return strange * _WORDS_A_STRANGE_ONE > len(keys)


def with_habit(
    document: Document, read: Callable[[Cell], Reading], proof: Proof, suspects: list[Cell]
) -> dict[Cell, Reading]:
    """The readings of the cells that have a habit."""
    readings: dict[Cell, Reading] = {}

    def gain_of(cell: Cell) -> int:
        readings[cell] = read(cell)
        return readings[cell][0]

    damaged = damaged_cells(document, gain_of, document.needs(proof), _DOUBT, suspects) if suspects else []
    changed = {
        cell: readings[cell]
        for cell, _ in damaged
        if readings[cell][1] != cell.text and IN_DOUBT not in cell.habits and not _is_noise(cell)
    }
    return {} if changed and is_chance(document, len(changed)) else changed


def is_chance(document: Document, shown: int) -> bool:
    """Whether so many lines may show a habit by chance, among the other faults of a scanned page."""
    return shown * _A_FEW_LINES < len(document.cells()) and may_be_misread(document)


def repaired(cell: Cell, line: str, evidence: str, habit: str) -> tuple[Cell, list[Finding]]:
    start, end, new = changed_part(cell.text, line)
    return cell, [Finding(NAME, start, end, evidence, new, "", {habit: 1})]


def reported(cell: Cell, evidence: str) -> tuple[Cell, list[Finding]]:
    return cell, [Finding(NAME, 0, len(cell.text), evidence, None, "", NO_COUNTS)]
