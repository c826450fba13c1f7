"""Spaces inside words, where an extractor took the distance between two glyphs for one."""

import re
from collections.abc import Callable
from functools import partial
from itertools import pairwise

from ghirbal.damage import (
    detached_marks,
    language,
    punctuation,
    tables,
)
from ghirbal.damage.alphabet import spell
from ghirbal.damage.cell import Cell
from ghirbal.damage.detached_marks import ANY_MARK
from ghirbal.damage.document import EXTRACTED, Document, Proof
from ghirbal.damage.font_habits import ligatures
from ghirbal.damage.font_habits.junk import LOST
from ghirbal.damage.habit import Found
from ghirbal.damage.memo import remembered
from ghirbal.damage.split_word import marked_runs
from ghirbal.damage.split_word.findings import spaces_taken_out
from ghirbal.damage.tables import NAT

# What a word must gain over its two parts. Typists leave such spaces too, so the only one of a text
# needs more.
_PROOF, _PROOF_OF_ONE = Proof(0, 12, 6), Proof(0, 12, 9)
# One extracted page in ten has a false space beside each of its marks.
_PROOF_AT_A_MARK = Proof(0, 11, 4)
# Beside this many proven ones the habit is plain, and a word needs only _ONCE_PROVEN.
_WORDS_A_SPLIT, _ONCE_PROVEN = 25, 3 * NAT
# Two common words are not the parts of one.
_RARE, _A_FRAGMENT, _RARE_WHOLE = 11 * NAT, 15 * NAT, 16 * NAT
# A word that is known only with an affix is less sure, and above this cost it is no word.
_UNLISTED, _NO_WORD = 2 * NAT, 20 * NAT
# Words that many people write apart from the next.
_WRITTEN_APART = set(spell("و ف ب ل ك ال يا ما لا عبد أبو ابو").split())
_OFTEN_APART = 6 * NAT
# Older Persian is typed with the Arabic yeh and kaf, so its commonest short words count too.
_PERSIAN = re.compile(r"[پچژگک]|ی\b|است(?<![^ ]...)\b|باشد\b|شايد\b")
_AND_APART = re.compile(r"\bو [^يأإآ]")
# Fonts move a yeh away from the tail of the letter before it, to make room for its dots.
_TAILS, _YEH, _KERNED = spell("ورز"), spell("ي")[0], 4 * NAT
# A letter that is drawn with two glyphs may be stored on both sides of the space between them.
_SHARED = 6 * NAT
_ARTICLE, _ALEFS = spell("ال"), spell("اأإآ")
#: No word goes on after these.
LAST_LETTERS = spell("ةى")
_WHOLE = f"(?<![{punctuation.IN_WORD}{LOST}])[{punctuation.IN_WORD}]++(?![{LOST}]|\\(cid:)"
#: Words with only single spaces between them.
PHRASE = re.compile(f"{_WHOLE}(?: {_WHOLE})+")

_Gain = Callable[[bytes, bytes], int]


def _is_a_fragment(key: bytes) -> bool:
    return language.cost(key) > _A_FRAGMENT and key not in tables.words("swap_triggers")


def _whole(left: bytes, right: bytes) -> tuple[int, bool]:
    """What two parts cost as one word, and whether they share the letter at which the word was cut."""
    whole = language.listed_cost(left + right)
    if whole is None and (_is_a_fragment(left) or _is_a_fragment(right)):
        whole = language.cost(left + right) + _UNLISTED
    if left[-1] == right[0] and len(right) > 2:
        return min((whole or _NO_WORD + 1, False), (language.cost(left + right[1:]) + _SHARED, True))
    return whole or _NO_WORD + 1, False


def _gain(left: bytes, right: bytes, writes_and_apart: bool, is_extracted: bool) -> int:
    """How much likelier two words are as one."""
    if not (left and right) or left[-1] in LAST_LETTERS or (whole := _whole(left, right)[0]) > _NO_WORD:
        return 0
    if not is_extracted and whole > _RARE_WHOLE:  # Among the misread words of OCR, some two make a rare one.
        return 0
    apart = sum(
        [
            ligatures.SPELLER.likeliest(key)[0] if key != _ARTICLE else language.cost(key)
            for key in (left, right)
        ]
    )
    gain = apart - max(language.pair_gain(left, right), 0) - whole
    # Lone letters are labels and numerals as often as parts, and foreign names are written both ways.
    is_a_name = min(len(left), len(right)) > 3 and None not in map(language.listed_cost, (left, right))
    if is_a_name or len(left + right) < 4 or (len(left + right) < 5 and whole > _RARE):
        return gain - _OFTEN_APART
    if left == _ARTICLE and right[0] in _ALEFS:  # Unless it is "not", swapped, before a verb.
        return gain - max(language.pair_gain(_ARTICLE[::-1], right), 0) + NAT
    if left[-1] in _TAILS and right[0] == _YEH and not (writes_and_apart and len(left) == 1):
        return gain + _KERNED
    return gain - _OFTEN_APART * (left in _WRITTEN_APART)


@remembered
def _may_be_a_part(key: bytes) -> bool:
    return bool(key) and (language.cost(key) >= _RARE or len(key) == 1 or key == _ARTICLE)


def _gains(cell: Cell, gain: _Gain) -> dict[bytes, int]:
    """By each word that two neighbours would make."""
    keys, cost = cell.spelt().split(b" "), language.cost
    return {
        left + right: gain(left, right)
        for left, right in pairwise(keys)
        if left and right and (_may_be_a_part(left) or _may_be_a_part(right))
        if left[-1] == right[0] or cost(left + right) <= _NO_WORD  # This spares nine pairs in ten.
    }


def _joined(gain: _Gain, needed: int, phrase: re.Match[str]) -> str:
    """Of two gaps beside one part, the one that gains more is closed first."""
    done, *words = phrase[0].split(" ")
    key, mended = spell(done), []
    for word, following in pairwise([*words, ""]):
        own = spell(word)
        gained = gain(key, own) if _may_be_a_part(key) or _may_be_a_part(own) else 0
        if gained >= needed and gained >= gain(own, spell(following)):
            done += word[_whole(key, own)[1] and word[0] == done[-1] :]
            key = spell(done)
        else:
            mended.append(done)
            done, key = word, own
    return " ".join([*mended, done])


def find(document: Document) -> Found:
    cells = [cell for cell in document.cells() if not _PERSIAN.search(cell.text)]
    writes_and_apart = any(_AND_APART.search(cell.text) for cell in cells)
    for cell in cells:
        if ANY_MARK.search(cell.text) and not detached_marks.is_vocalised(cell.text):
            line = marked_runs.without_false_spaces(
                cell.text, document.needs(_PROOF_AT_A_MARK), writes_and_apart
            )
            if line != cell.text:
                yield spaces_taken_out(cell, line, "inside words, beside their vowel marks")
    gain = partial(_gain, writes_and_apart=writes_and_apart, is_extracted=document.origin == EXTRACTED)
    gains = {cell: _gains(cell, gain) for cell in cells}
    needed = document.needs(_PROOF)
    # A writer who parts a name does so each time, so it is one witness.
    witnesses = {word: one for some in gains.values() for word, one in some.items() if one >= needed}
    if (proven := len(witnesses)) == 1:
        proven = max(witnesses.values()) >= _PROOF_OF_ONE[document.origin] * NAT
    if not proven:
        return
    if proven > 1 and proven * _WORDS_A_SPLIT >= sum([len(cell.spelt().split()) for cell in cells]):
        needed = _ONCE_PROVEN
    for cell, some in gains.items():
        text = cell.text
        if some and max(some.values()) >= needed:
            for _ in range(2):  # A word may be in three or four parts.
                text = PHRASE.sub(partial(_joined, gain, needed), text)
        if text != cell.text:
            yield spaces_taken_out(cell, text, "inside words")
