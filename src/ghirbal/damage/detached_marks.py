"""Put vowel marks back on their letters, and take out the spaces that came with them.

A mark is drawn as a glyph of its own, a little to one side. So extractors store it before its letter as
often as after, and take the step to it for a space.
"""

import re
from functools import partial
from itertools import pairwise

from ghirbal.damage import segment, vowels
from ghirbal.damage.alphabet import spell
from ghirbal.damage.characters import HARAKAT, LETTERS, TATWEEL, one_of
from ghirbal.damage.memo import remembered
from ghirbal.damage.tables import NAT

MARK = f"[{HARAKAT}\u0670]"
_LETTER = f"[{one_of(LETTERS)}]"
#: A mark with no letter before it.
DETACHED = re.compile(
    f"{MARK}(?<![{one_of(LETTERS)}{TATWEEL}\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed].)"
)
_HAS_MARK = re.compile(MARK)
# Letters and marks, and the spaces that touch a mark.
_PHRASE = re.compile(
    f"(?:{_LETTER}|{MARK})(?:{_LETTER}|{MARK}| (?={MARK})|(?<={MARK}) (?={_LETTER})){{0,400}}+"
)
_SPLIT = re.compile(f"({_LETTER})")
_FATHATAN, _SHADDA, _ALEFS = "\u064b", "\u0651", spell("اى")
_MOST_MARKS = 4
_TANWIN_AFTER_A_STOP = re.compile(f"(?<=ا) ?([.،:؛!؟]+) ?({_FATHATAN})")

# A space beside a mark is as often false as true. A true one is seldom lost there.
_KEPT_SPACE, _LOST_SPACE = -NAT, 5 * NAT
# What it costs for a mark to belong to the letter that it does not touch, and to have been stored on the
# side that is not the habit of its line.
_ACROSS_A_SPACE, _AGAINST_THE_HABIT = NAT, 5 * NAT // 2
# Even vocalised text leaves some letters bare.
_BARE = 3 * NAT
_FITS = 4 * NAT


def is_vocalised(text: str) -> bool:
    return len(_HAS_MARK.findall(text)) * 6 > len(text)


def _marks_cost(key: bytes, at: int, marks: str, vocalised: bool) -> int:
    if marks == _FATHATAN and key[-1] in _ALEFS and at >= len(key) - 2:  # People write it on either letter.
        return 0
    if not marks:
        return min(vowels.cost(key, at, ""), _BARE) if vocalised else 0
    if marks == _SHADDA:  # The model learnt from words in which it always has its vowel.
        return min(vowels.cost(key, at, _SHADDA + vowel) for vowel in HARAKAT[:6])
    return vowels.cost(key, at, marks)


def _shares(gap: str, marks_first: bool) -> list[tuple[str, str, int]]:
    """Each way to share the marks of a gap between the letters before and after it, and its cost."""
    places = [at for at, char in enumerate(gap) if char != " "]
    marks, shares = gap.replace(" ", ""), []
    for count in range(len(marks) + 1) if len(marks) <= _MOST_MARKS else [len(marks)]:
        cost = 0
        for at in places[:count]:
            cost += _ACROSS_A_SPACE if " " in gap[:at] else _AGAINST_THE_HABIT * marks_first
        for at in places[count:]:
            if " " in gap[at:]:
                cost += _ACROSS_A_SPACE + _AGAINST_THE_HABIT
            elif " " not in gap[:at]:
                cost += _AGAINST_THE_HABIT * (not marks_first)
        shares.append((marks[:count], marks[count:], cost))
    return shares


def _attach(
    places: list[tuple[bytes, int]], gaps: list[str], vocalised: bool, marks_first: bool
) -> tuple[int, list[str]]:
    """The likeliest marks of each letter, and their cost. `gaps` lie round and between the letters."""
    # By the marks that the next letter has so far: the lowest cost, and the marks of those before it.
    paths: dict[str, tuple[int, list[str]]] = {gaps[0].replace(" ", ""): (0, [])}
    for number, ((key, at), gap) in enumerate(zip(places, gaps[1:], strict=True), 1):
        shares = _shares(gap, marks_first)
        paths = {
            ahead: min(
                (cost + price + _marks_cost(key, at, given + own, vocalised), [*chosen, given + own])
                for given, (cost, chosen) in paths.items()
            )
            for own, ahead, price in (shares[-1:] if number == len(places) else shares)
        }
    return paths[""]


def _mend(vocalised: bool, phrase: str) -> tuple[tuple[int, str], ...]:
    """The cost and the text of a phrase, if marks are stored after their letters, and if before."""
    parts = _SPLIT.split(phrase)
    letters, gaps = parts[1::2], parts[::2]
    if not letters or not _HAS_MARK.search(phrase):
        return (0, phrase), (0, phrase)
    key, cuts = spell("".join(letters)), []
    if " " in phrase:
        prices = [_KEPT_SPACE if " " in gap else _LOST_SPACE if gap else None for gap in gaps]
        cuts = segment.likeliest_cuts(key, prices)[1]
    spans = list(pairwise([0, *cuts, len(key)]))
    places = [(key[start:end], at) for start, end in spans for at in range(end - start)]
    readings = []
    for marks_first in (False, True):
        cost, marks = _attach(places, gaps, vocalised, marks_first)
        marked = list(map(str.__add__, letters, marks))
        readings.append((cost, " ".join(["".join(marked[start:end]) for start, end in spans])))
    return tuple(readings)


_mend_vocalised, _mend_bare = remembered(partial(_mend, True)), remembered(partial(_mend, False))


@remembered
def _word_cost(word: str) -> int:
    parts = _SPLIT.split(word)
    key = spell("".join(parts[1::2]))
    return sum([_marks_cost(key, at, marks, True) for at, marks in enumerate(parts[2::2])])


def cost_of_a_mark(line: str) -> float:
    """How unlikely the marks of a vocalised line are as they stand, on average."""
    return sum(map(_word_cost, line.split())) / len(_HAS_MARK.findall(line))


def _where_it_fits(phrase: re.Match[str]) -> str:
    """Some extractors put a mark beside another word altogether. It is left there."""
    if not DETACHED.search(phrase[0]):
        return phrase[0]
    cost, mended = min(_mend_bare(phrase[0]))
    return mended if cost <= _FITS * len(_HAS_MARK.findall(mended)) else phrase[0]


def attached(line: str) -> str:
    if not is_vocalised(line):
        return _PHRASE.sub(_where_it_fits, _TANWIN_AFTER_A_STOP.sub("\\2\\1", line))
    readings = list(map(_mend_vocalised, _PHRASE.findall(line)))
    marks_first = sum([after[0] - before[0] for after, before in readings]) > 0
    return _PHRASE.sub(lambda phrase: _mend_vocalised(phrase[0])[marks_first][1], line)
