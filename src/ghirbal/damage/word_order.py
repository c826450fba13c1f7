"""`word-order`: the words of a line in reverse order, each spelt correctly.

Words fall into classes by the company that they keep, and a table gives the odds that two classes
stand the wrong way round. Class 0 is the edge of the line.
"""

import re
from itertools import pairwise

from ghirbal.damage import joining, tables
from ghirbal.damage.alphabet import spell
from ghirbal.damage.cell import SETTLED, Cell, Support
from ghirbal.damage.finding import Finding
from ghirbal.damage.rule import Rule
from ghirbal.damage.spelling import HEAD
from ghirbal.damage.tables import NAT

_NAME = "word-order"
TURNED = "words_in_reverse_order"

CLASSES = 128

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
#: Enough where the line is known to be damaged.
LIKELY = 9 * NAT
# Enough where the whole document is reversed. 1 in 100 correct fragments reaches it, and 1 in 3,000 LIKELY.
_SUPPORTED = 4 * NAT
_LIKELIER = 2 * NAT

_STOP_FIRST = re.compile(f"[{STOPS}]|[^ ]{{3,24}}[{STOPS}] ")
_SEPARATOR = re.compile("[،,؛;|/#_•·–—-]")
_GROUP = re.compile("[A-Za-z][^ ]*+(?: ++[A-Za-z][^ ]*+)*+|[^ ]+| +")


def ends(key: bytes) -> int:
    """The trigram index of a word's first two letters and its last."""
    return (key[0] & 63) << 12 | (key + b"@")[1] % 64 << 6 | key[-1] & 63


def word_class(key: bytes) -> int:
    return tables.words("word_classes").get(key) or tables.numbers("classes_by_ends")[ends(key)]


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


def likelier(line: str) -> str:
    """`line` or its words turned round, where nothing else says which was written."""
    keys = spell(joining.fold(line)).split()
    classes = pairwise([0, *map(word_class, keys), 0])
    pairs = tables.numbers("class_pair_odds")
    return _turn(line) if sum(pairs[left * CLASSES + right] for left, right in classes) >= _LIKELIER else line


def _turned_line(cell: str, spelt: bytes, support: Support, *, damaged: bool) -> list[Finding]:
    if (
        cell.rstrip(" ")[-1:] in ENDINGS
        or len(cell) > LONGEST_CELL
        or len(keys := spelt.split()) < FEWEST_WORDS
    ):
        return []
    total = odds(cell, keys)
    needed = LIKELY if damaged else PROVEN
    if total < (min(needed, _SUPPORTED + support[TURNED] * LIKELY) if TURNED in support else needed):
        return []
    # A list that repeats itself counts one piece of evidence many times, and a long one drifts.
    if (len(set(keys)) * 3 < len(keys) * 2 and len(keys) < 100) or total < len(keys) * NAT * 0.6:
        return []
    # An index or a row of keywords has no order to get wrong.
    if keys == sorted(keys) or 2 * len(_SEPARATOR.findall(cell)) >= len(keys):
        return []
    start, end = len(cell) - len(cell.lstrip(" ")), len(cell.rstrip(" "))
    turned = _turn(cell[start:end])
    if turned == cell[start:end]:
        return []
    evidence = f"The words read better in reverse order, with log odds of {total // NAT}."
    return [Finding(_NAME, start, end, evidence, turned, "", {TURNED: len(keys)})]


def find(cell: Cell) -> list[Finding]:
    spelt, head, _ = cell.words()
    if len(head) < FEWEST_WORDS:
        return []
    if found := _turned_line(cell.text, spelt, cell.support, damaged=not cell.habits.isdisjoint(SETTLED)):
        cell.habits.add(TURNED)
    return found


RULE = Rule(
    _NAME,
    finds="Words in reverse order with their letters right, as when OCR boxes are joined left to "
    "right; or words in order, each spelt backwards.",
    harm="The words are real and the sentences are not, so no character check notices.",
    example="العاصمة. في جديد مستشفى افتتاح عن الصحة وزارة أعلنت",
    leaves_alone="Lists, verse and any line whose word pairs do not clearly read better backwards.",
    find=find,
    reads_words=True,
)
