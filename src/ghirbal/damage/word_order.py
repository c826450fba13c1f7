"""`word-order`: the words of a line in reverse order, each spelt correctly."""

import re

from ghirbal.damage import language, tables, turned_page
from ghirbal.damage.cell import TURNED, Cell
from ghirbal.damage.document import EXTRACTED, Document, Proof
from ghirbal.damage.finding import Finding
from ghirbal.damage.habit import WITNESS, Found, damaged_cells
from ghirbal.damage.language import CLASSES, word_class
from ghirbal.damage.rule import Rule
from ghirbal.damage.spelling import HEAD
from ghirbal.damage.tables import NAT
from ghirbal.damage.turned_line import FEWEST_WORDS, STOPS, turn

_NAME = "word-order"

# What the screen tests too. A line that ends as a sentence does is in order. Otherwise its odds are
# summed from its two edges and then from the left, and it is dropped once they fall below GIVE_UP.
ENDINGS = ".!?؟:،,؛;"
LONGEST_CELL = 4000
GIVE_UP = 0
#: What the first words of a longer line must reach.
PROMISING = 10 * NAT
# A stop after the first word and none after the last: half of reversed lines, 1 in 200 of the others.
STOP_FIRST = 5 * NAT
# No correct line of the corpus reaches this.
PROVEN = 17 * NAT
_PROOF = Proof(17, 12, 12)
_DOUBT = 12 * NAT
# Enough where the whole document is reversed. 1 in 1,000 correct fragments reaches it.
_SUPPORTED = 7 * NAT

_STOP_FIRST = re.compile(f"[{STOPS}]|[^ ]{{3,24}}[{STOPS}] ")
_SEPARATOR = re.compile("[،,؛;|/#_•·–—-]")


def odds(cell: str, keys: list[bytes]) -> int:
    """The odds that the words are in reverse order, or GIVE_UP."""
    pairs, listed = tables.numbers("class_pair_odds"), tables.words("word_classes").get
    left = word_class(keys[0])
    total = pairs[left] + pairs[word_class(keys[-1]) * CLASSES] + STOP_FIRST * bool(_STOP_FIRST.match(cell))
    for done in range(1, len(keys)):
        if total < (PROMISING if done == HEAD else GIVE_UP):
            return GIVE_UP
        right = listed(keys[done]) or word_class(keys[done])
        total += pairs[left * CLASSES + right]
        left = right
    return total


def may_be_turned(cell: str) -> bool:
    return cell.rstrip(" ")[-1:] not in ENDINGS and len(cell) <= LONGEST_CELL


def is_suspect(cell: str, spelt: bytes) -> bool:
    return may_be_turned(cell) and odds(cell, spelt.split()) >= PROVEN


def _gain(cell: Cell) -> int:
    text, keys = cell.text, cell.spelt().split()
    if len(keys) < FEWEST_WORDS:
        return 0
    if not may_be_turned(text) or (total := odds(text, keys)) <= GIVE_UP:
        return -WITNESS
    # A list that repeats itself counts one piece of evidence many times, and a long one drifts.
    if (len(set(keys)) * 3 < len(keys) * 2 and len(keys) < 100) or total < len(keys) * NAT * 0.6:
        return 0
    # An index or a row of keywords has no order to get wrong.
    if keys == sorted(keys) or 2 * len(_SEPARATOR.findall(text)) >= len(keys):
        return 0
    # The classes raise the suspicion, and the pairs of words must bear it out.
    return total + min(language.order_gain(keys[::-1]) - language.order_gain(keys) - 2 * NAT, 0)


def _finding(cell: Cell, turned: str, evidence: str) -> tuple[Cell, list[Finding]]:
    start, end = len(cell.text) - len(cell.text.lstrip(" ")), len(cell.text.rstrip(" "))
    cell.habits.add(TURNED)
    return cell, [Finding(_NAME, start, end, evidence, turned, "", {TURNED: len(cell.spelt().split())})]


def find(document: Document) -> Found:
    if (lines := turned_page.lines_in_order(document)) is not None:
        for cell, turned in lines.items():
            yield _finding(cell, turned, "The words of this page are listed from the left.")
        document.came_from(EXTRACTED, len(document.cells()))
        return
    for cell, gain in damaged_cells(document, _gain, document.needs(_PROOF), _DOUBT, document.suspects):
        if gain >= _SUPPORTED and (turned := turn(line := cell.text.strip(" "))) != line:
            yield _finding(
                cell, turned, f"The words read better in reverse order, with log odds of {gain // NAT}."
            )


RULE = Rule(
    _NAME,
    finds="Words in reverse order with their letters right, as when OCR boxes are joined left to "
    "right or `pdftotext -raw` lists a page; or words in order, each spelt backwards.",
    harm="The words are real and the sentences are not, so no character check notices.",
    example="العاصمة. في جديد مستشفى افتتاح عن الصحة وزارة أعلنت",
    leaves_alone="Lists, verse and any line whose word pairs do not clearly read better backwards.",
    find=find,
)
