"""`word-order`: the words of a line in reverse order, each spelt correctly.

Words fall into classes by the company that they keep, and a table gives the odds that two classes
stand the wrong way round. Class 0 is the edge of the line.
"""

import re
from collections.abc import Iterable
from itertools import pairwise

from ghirbal.damage import joining, language, tables
from ghirbal.damage.alphabet import spell
from ghirbal.damage.cell import Cell
from ghirbal.damage.document import Document, Proof
from ghirbal.damage.finding import Finding
from ghirbal.damage.habit import WITNESS, Found, damaged_cells
from ghirbal.damage.language import CLASSES, token_class, word_class
from ghirbal.damage.rule import Rule
from ghirbal.damage.spelling import HEAD
from ghirbal.damage.tables import NAT

_NAME = "word-order"
TURNED = "words_in_reverse_order"

# What the screen tests too. A line that ends as a sentence does is in order. Otherwise its odds are
# summed from its two edges and then from the left, and it is dropped once they fall below GIVE_UP.
ENDINGS = ".!?؟:،,؛;"
STOPS = ".!?؟"
FEWEST_WORDS = 4
LONGEST_CELL = 4000
GIVE_UP = 0
#: What the first words of a longer line must reach.
PROMISING = 10 * NAT
# A stop after the first word and none after the last: half of reversed lines, 1 in 200 of the others.
STOP_FIRST = 5 * NAT
# No correct line of the corpus reaches this.
PROVEN = 17 * NAT
_PROOF = Proof(17, 12, 12)
# What the first lines of a page must gain together, and how many lines it must have.
_PROOF_ON_A_PAGE, _A_PAGE = 14 * NAT, 3
_A_FULL_LINE = 7  # In words.
_DOUBT = 12 * NAT
# Enough where the whole document is reversed. 1 in 1,000 correct fragments reaches it.
_SUPPORTED = 7 * NAT
_LIKELIER = 2 * NAT

_STOP_FIRST = re.compile(f"[{STOPS}]|[^ ]{{3,24}}[{STOPS}] ")
_SEPARATOR = re.compile("[،,؛;|/#_•·–—-]")
_GROUP = re.compile("[A-Za-z][^ ]*+(?: ++[A-Za-z][^ ]*+)*+|[^ ]+| +")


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


def _turn(cell: str) -> str:
    """Reverse the words. Neighbouring Latin words were read left to right, so they stay in order."""
    groups = _GROUP.findall(cell)
    if groups[0][:1] in STOPS:
        groups[0] = groups[0][1:] + groups[0][:1]
    return "".join(reversed(groups))


def _odds_of_classes(classes: Iterable[int]) -> int:
    pairs = tables.numbers("class_pair_odds")
    return sum([pairs[left * CLASSES + right] for left, right in pairwise(classes)])


def backwards_odds(keys: list[bytes]) -> int:
    """The odds that the words of a whole line are in reverse order, by their classes."""
    return _odds_of_classes([0, *map(token_class, keys), 0])


def likelier(line: str) -> str:
    """`line` or its words turned round, where nothing else says which was written."""
    return _turn(line) if backwards_odds(spell(joining.fold(line)).split()) >= _LIKELIER else line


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


def _gain_on_a_page(cell: Cell) -> int:
    """A printed line may start and end anywhere in a sentence, so only its pairs of words count."""
    keys = cell.spelt().split()
    if (by_classes := _odds_of_classes(map(word_class, keys))) <= 0:
        return by_classes
    return (by_classes + language.order_gain(keys[::-1]) - language.order_gain(keys)) // 2


def _is_a_turned_line(cell: Cell) -> bool:
    return len(cell.spelt().split()) >= _A_FULL_LINE and _gain_on_a_page(cell) >= _LIKELIER


def _turned_throughout(document: Document) -> list[tuple[Cell, int]]:
    """pypdf and PyMuPDF list every word from the left where another font has drawn the spaces."""
    cells = document.cells()
    if (
        not document.is_printed
        or len(cells) < _A_PAGE
        or _gain_on_a_page(cells[0]) <= 0
        or (gain := sum(map(_gain_on_a_page, cells[:HEAD]))) < _PROOF_ON_A_PAGE
    ):
        return []
    # A short line may be a heading that another font drew, so it needs the proof of any other fragment.
    return [(cell, gain if _is_a_turned_line(cell) else _gain(cell)) for cell in cells]


def find(document: Document) -> Found:
    proof = document.needs(_PROOF)
    for cell, gain in _turned_throughout(document) or damaged_cells(
        document, _gain, proof, _DOUBT, document.suspects
    ):
        text = cell.text
        start, end = len(text) - len(text.lstrip(" ")), len(text.rstrip(" "))
        if gain >= _SUPPORTED and (turned := _turn(text[start:end])) != text[start:end]:
            evidence = f"The words read better in reverse order, with log odds of {gain // NAT}."
            yield (
                cell,
                [Finding(_NAME, start, end, evidence, turned, "", {TURNED: len(cell.spelt().split())})],
            )


RULE = Rule(
    _NAME,
    finds="Words in reverse order with their letters right, as when OCR boxes are joined left to "
    "right; or words in order, each spelt backwards.",
    harm="The words are real and the sentences are not, so no character check notices.",
    example="العاصمة. في جديد مستشفى افتتاح عن الصحة وزارة أعلنت",
    leaves_alone="Lists, verse and any line whose word pairs do not clearly read better backwards.",
    find=find,
)
