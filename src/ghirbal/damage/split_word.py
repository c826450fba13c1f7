"""`split-word`: a space inside a word, or between a letter and its mark."""

import re
from functools import partial
from itertools import pairwise

from ghirbal.damage import detached_marks, language, punctuation
from ghirbal.damage.alphabet import ARABIC, spell
from ghirbal.damage.cell import Cell
from ghirbal.damage.characters import HARAKAT
from ghirbal.damage.detached_marks import DETACHED, MARK
from ghirbal.damage.document import DRAWN, EXTRACTED, TYPED, Document, Proof
from ghirbal.damage.finding import NO_COUNTS, Finding, rewritten
from ghirbal.damage.habit import Found
from ghirbal.damage.memo import remembered
from ghirbal.damage.rule import Rule
from ghirbal.damage.signs import EDGE, SLIP, Sign
from ghirbal.damage.tables import NAT

_NAME = "split-word"
_MARKS, _SPACES = "detached_marks", "split_words"

_SIGNS = (
    Sign(HARAKAT, before=(" ",), after=(ARABIC + HARAKAT,), strength=SLIP),
    Sign(HARAKAT, before=(EDGE,), strength=SLIP),
    Sign("\u064b", before=("ا", " ."), strength=SLIP),
)
# People put a mark between spaces to show it or as an ornament. Only extractors put one before a word.
_BEFORE_A_LETTER = re.compile(f"{MARK}(?<![^ ].){MARK}?[{ARABIC}]")
_ANY_MARK = re.compile(MARK)
# How many detached marks prove the habit. The figures of this proof are counts.
_FEWEST_MARKS = Proof(3, 2, 1)
_NO_LETTER = re.compile(f"[ .،]*{MARK}(?:[ .،/()]|{MARK})*")
# In nats. Of correct vocalised lines, 1 in 100 has marks that cost more than this on average.
_MISPLACED = 3.2 * NAT

# What a word must gain over its two parts. Typists leave such spaces too, if seldom.
_PROOF = Proof(0, 12, 6)
# Beside this many proven ones the habit is plain, and a word needs only _ONCE_PROVEN.
_WORDS_A_SPLIT, _ONCE_PROVEN = 25, 2 * NAT
# Two common words are not the parts of one.
_RARE = 10 * NAT
# A word that is known only with an affix is less sure, and above this cost it is no word.
_UNLISTED, _NO_WORD = 2 * NAT, 20 * NAT
# Words that many people write apart from the next.
_WRITTEN_APART = set(spell("و ف ب ل ك ال يا ما لا عبد أبو ابو").split())
_OFTEN_APART = 6 * NAT
_LAST_LETTERS = spell("ةى")
_WORDS = re.compile(f"[{punctuation.IN_WORD}]+(?: [{punctuation.IN_WORD}]+)+")


def _has_misplaced_marks(line: str) -> bool:
    return detached_marks.is_vocalised(line) and detached_marks.cost_of_a_mark(line) > _MISPLACED


def _marks(document: Document) -> Found:
    marked = [cell for cell in document.doubted() if _ANY_MARK.search(cell.text)]
    sign = _BEFORE_A_LETTER if document.origin == TYPED else DETACHED
    counts = [len(sign.findall(cell.text)) for cell in marked]
    proven = sum(counts) >= _FEWEST_MARKS[document.origin]
    if proven and document.origin != EXTRACTED:
        marked = [cell for cell in document.cells() if _ANY_MARK.search(cell.text)]
        # Where most marks are in place, the few that are not were typed so.
        everything = " ".join([cell.text for cell in marked])
        proven = len(DETACHED.findall(everything)) * 4 >= len(_ANY_MARK.findall(everything))
        document.came_from(EXTRACTED, proven * sum(map(bool, counts)))
    for cell in marked:
        text, detached = cell.text, len(DETACHED.findall(cell.text))
        if _NO_LETTER.fullmatch(text):
            if any(len(document.beside(cell, step).split()) > 2 for step in (-1, 1)):
                evidence = "Vowel marks stand on a line of their own, away from their letters."
                yield cell, [Finding(_NAME, 0, len(text), evidence, None, text.replace(" ", ""), NO_COUNTS)]
            continue
        is_damaged = (proven and detached > (document.origin == TYPED)) or (
            document.origin == EXTRACTED and _has_misplaced_marks(text)
        )
        if is_damaged and (mended := detached_marks.attached(text)) != text:
            evidence = f"Vowel marks stand apart from their letters, {detached} of them after a space."
            yield cell, rewritten(_NAME, text, mended, evidence, {_MARKS: detached})


def _gain(left: bytes, right: bytes) -> int:
    """How much likelier two words are as one."""
    if (
        not (left and right)
        or left[-1] in _LAST_LETTERS
        or (whole := language.known_cost(left + right)) is None
    ):
        return 0
    whole += _UNLISTED * (language.listed_cost(left + right) is None)
    if whole > _NO_WORD:
        return 0
    apart = language.cost(left) + language.cost(right) - max(language.pair_gain(left, right), 0)
    return apart - whole - _OFTEN_APART * (left in _WRITTEN_APART)


@remembered
def _may_be_a_part(key: bytes) -> bool:
    return language.cost(key) >= _RARE or len(key) < 3


def _gains(cell: Cell) -> list[int]:
    keys = cell.words()[0].split(b" ")
    doubtful = list(map(_may_be_a_part, keys))
    return [_gain(*pair) for pair, one, other in zip(pairwise(keys), doubtful, doubtful[1:]) if one or other]  # noqa: B905


def _joined(needed: int, phrase: re.Match[str]) -> str:
    """Of two gaps beside one part, the one that gains more is closed first."""
    words = phrase[0].split(" ")
    done, keys = words[:1], [spell(words[0])]
    for word, following in zip(words[1:], [*words[2:], ""], strict=True):
        key = spell(word)
        gain = _gain(keys[-1], key) if _may_be_a_part(key) or _may_be_a_part(keys[-1]) else 0
        if gain >= needed and gain >= _gain(key, spell(following)):
            done[-1], keys[-1] = done[-1] + word, keys[-1] + key
        else:
            done.append(word)
            keys.append(key)
    return " ".join(done)


def _spaces(document: Document) -> Found:
    gains = {cell: _gains(cell) for cell in document.cells()}
    needed = document.needs(_PROOF)
    proven = sum([gain >= needed for some in gains.values() for gain in some])
    if not proven:
        return
    if proven > 1 and proven * _WORDS_A_SPLIT >= sum([len(cell.words()[0].split()) for cell in gains]):
        needed = _ONCE_PROVEN
    for cell, some in gains.items():
        text = cell.text
        if some and max(some) >= needed:
            for _ in range(2):  # A word may be in three or four parts.
                text = _WORDS.sub(partial(_joined, needed), text)
        if count := len(cell.text) - len(text):
            evidence = f"{count} spaces stand inside words."
            yield cell, rewritten(_NAME, cell.text, text, evidence, {_SPACES: count})


def _shows_sign(cell: Cell) -> bool:
    return _BEFORE_A_LETTER.search(cell.text) is not None or _NO_LETTER.fullmatch(cell.text) is not None


def find(document: Document) -> Found:
    if (
        document.origin == TYPED and not any(map(_shows_sign, document.suspects))
    ) or not document.is_arabic():
        return
    yield from _marks(document)
    if document.origin == EXTRACTED or (document.origin == DRAWN and len(document.cells()) > 1):
        yield from _spaces(document)


RULE = Rule(
    _NAME,
    finds="A space inside a word, or between a letter and its vowel mark, and marks that are stored before "
    "their letters. Extractors take the step between two glyphs for a space.",
    harm="The parts are no words, and a tokenizer learns marks that start a word.",
    example="ذَ \u064eه \u064eب ال \u064eو \u064eل \u064fد",
    leaves_alone="Marks that are shown on their own, and words that people write apart. Words are joined "
    "only in a text that has another fault of a PDF. Marks on a line of their own are only reported.",
    find=find,
    signs=_SIGNS,
)
