"""`word-order`: the words of a line in reverse order, each spelt correctly.

Words fall into classes by the company that they keep, and a table gives the odds that two classes
stand the wrong way round. Class 0 is the edge of the line.
"""

import re
from collections.abc import Iterable
from itertools import pairwise
from math import log

from ghirbal.damage import brackets, joining, language, punctuation, tables
from ghirbal.damage.alphabet import spell
from ghirbal.damage.cell import TURNED, WORD_BY_WORD, Cell
from ghirbal.damage.characters import EMBEDDING
from ghirbal.damage.document import EXTRACTED, Document, Proof
from ghirbal.damage.finding import Finding
from ghirbal.damage.habit import WITNESS, Found, damaged_cells
from ghirbal.damage.language import CLASSES, token_class, word_class
from ghirbal.damage.rule import Rule
from ghirbal.damage.spelling import HEAD
from ghirbal.damage.tables import NAT

_NAME = "word-order"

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
# Subtitles and lists have short lines too, so those alone need twice as much.
_PROOF_IN_SHORT_LINES = 2 * _PROOF_ON_A_PAGE
# In letters. Words have over four on average, and the parts of words that are cut have no order to judge.
_SHORTEST_MEAN = 3
# So many lines are read, unless they lose this much first. One in so many may read better as it is.
_SAMPLE, _HOPELESS, _LINES_AN_EXCEPTION = 30, -3 * NAT, 4
# A line is short under this share of its page's width. It then needs this doubt over the number of lines that
# were read, which after four is `_SUPPORTED`.
_A_FULL_LINE, _DOUBT_IF_SHORT = 0.75, 28 * NAT
_DOUBT = 12 * NAT
# Enough where the whole document is reversed. 1 in 1,000 correct fragments reaches it.
_SUPPORTED = 7 * NAT
_LIKELIER = 2 * NAT

_STOP_FIRST = re.compile(f"[{STOPS}]|[^ ]{{3,24}}[{STOPS}] ")
_SEPARATOR = re.compile("[،,؛;|/#_•·–—-]")
_LATIN = f"[{punctuation.LATIN}][{punctuation.LATIN}0-9]*+"
# Latin words and numbers read from the left. An Arabic comma or question mark after a word was read with it.
_PART = f"[{punctuation.IN_WORD}]+[،؛؟]?|{_LATIN}(?:[./@_-]\\w++| {_LATIN})*+|\\d++(?:[.,:/]\\d++)*+|(?s:.)"
# So was an opening bracket before it, by pdftotext.
_PARTS = _PART, f'(?:[(«"\\[](?=[{punctuation.IN_WORD}]))?(?:{_PART})'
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


def _gains_of_a_turned_page(document: Document) -> list[int]:
    """Those of the first lines, if they prove that the page lists its words from the left.

    `pdftotext -raw` and PyMuPDF's `sort` do so, as do others where a second font has drawn the spaces.
    """
    if not (document.is_printed or document.has_short_lines()) or len(document.cells()) < _A_PAGE:
        return []
    gains: list[int] = []
    for cell in document.cells():
        keys = cell.spelt().split()
        if FEWEST_WORDS <= len(keys) <= sum(map(len, keys)) / _SHORTEST_MEAN:
            gains.append(_gain_on_a_page(cell))
        if len(gains) == _SAMPLE or sum(gains) < _HOPELESS:
            break
    against = sum([gain < 0 for gain in gains])
    proof = _PROOF_ON_A_PAGE if document.is_printed or document.origin == EXTRACTED else _PROOF_IN_SHORT_LINES
    if sum(gains) < proof or against * _LINES_AN_EXCEPTION > len(gains) or not document.is_arabic():
        return []
    return gains


def _turned_page(lines: list[str]) -> list[str]:
    """Some tools keep a word's punctuation with it. Others leave it where it is drawn."""
    drawn = [["".join(reversed(re.findall(part, line))) for line in lines] for part in _PARTS]
    options = list(map(_turn, lines)), *drawn, list(map(brackets.mirror, drawn[0]))
    return min(options, key=lambda option: sum(map(punctuation.cost, option[:_SAMPLE])))


def _finding(cell: Cell, turned: str, evidence: str) -> tuple[Cell, list[Finding]]:
    start, end = len(cell.text) - len(cell.text.lstrip(" ")), len(cell.text.rstrip(" "))
    cell.habits.add(TURNED)
    return cell, [Finding(_NAME, start, end, evidence, turned, "", {TURNED: len(cell.spelt().split())})]


def _cost_of_order(line: str) -> int:
    return punctuation.cost(line) - language.order_gain(punctuation.read(line).keys)


def _is_likely_turned(cell: Cell, turned: str, gains: list[int], width: int) -> bool:
    """The more lines of its page have shown the habit, the less a line needs of its own."""
    is_of_the_page = WORD_BY_WORD in cell.habits
    if len(turned) < _A_FULL_LINE * width and not is_of_the_page:
        # It may be a heading or a footer that another font drew, and so left in order.
        return _cost_of_order(cell.text) - _cost_of_order(turned) >= _DOUBT_IF_SHORT / len(gains)
    odds_against = log((sum([gain < 0 for gain in gains]) + 0.5) / len(gains)) * NAT
    gain = _gain_on_a_page(cell) + punctuation.cost(cell.text) - punctuation.cost(turned)
    return gain >= odds_against + (0 if is_of_the_page else _DOUBT / len(gains))


def _throughout(document: Document, gains: list[int]) -> Found:
    cells = [cell for cell in document.cells() if cell.spelt().strip() and not EMBEDDING.search(cell.text)]
    lines = [cell.text.strip(" ") for cell in cells]
    width = max(map(len, lines), default=0)
    for cell, line, turned in zip(cells, lines, _turned_page(lines), strict=True):
        if turned != line and _is_likely_turned(cell, turned, gains, width):
            yield _finding(cell, turned, "The words of this page are listed from the left.")
    document.came_from(EXTRACTED, len(cells))


def find(document: Document) -> Found:
    if gains := _gains_of_a_turned_page(document):
        yield from _throughout(document, gains)
        return
    for cell, gain in damaged_cells(document, _gain, document.needs(_PROOF), _DOUBT, document.suspects):
        if gain >= _SUPPORTED and (turned := _turn(line := cell.text.strip(" "))) != line:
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
