"""Put vowel marks back on their letters, and take out the spaces that came with them.

A mark is drawn as a glyph of its own, a little to one side. So extractors store it a letter or two early or
late, and take the step to it for a space. The words are found first, from the letters alone. Then the marks
are dealt out to the letters in their stored order, as the model of vowels finds likeliest.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from ghirbal.damage import segment, vowels
from ghirbal.damage.alphabet import spell
from ghirbal.damage.characters import HARAKAT, LETTERS, MARKS, TATWEEL, one_of
from ghirbal.damage.tables import NAT

MARK = f"[{HARAKAT}\u0670]"
_LETTER = f"[{one_of(LETTERS)}]"
#: A mark with no letter before it.
DETACHED = re.compile(f"{MARK}(?<![{one_of(LETTERS + MARKS + TATWEEL)}].)")
_HAS_MARK = re.compile(MARK)
# Letters and marks, with the spaces that touch a mark; and with all their spaces. A printed line is shorter.
_AT_A_MARK = re.compile(
    f"(?:{_LETTER}|{MARK})(?:{_LETTER}|{MARK}| (?={MARK})|(?<={MARK}) (?={_LETTER})){{0,400}}+"
)
# A glyph that its font did not name is mostly a mark here. It stays where it is, and does not end its word.
_JUNK = "\\(cid:[0-9]+\\)|[\0-\x08\x0e-\x1f\xa1-\xaa\xac-\xba\xbc-\u024f]"
_PHRASE = re.compile(f"(?:{_LETTER}|{MARK})(?: {{0,2}}(?:{_LETTER}|{MARK}|{_JUNK})){{0,400}}+")
_ALL_JUNK, _AT_MARKS = re.compile(_JUNK), re.compile(f"({MARK}+)")
_SPLIT = re.compile(f"({_LETTER})")
_FATHATAN, _SHADDA, _ALEFS = "\u064b", "\u0651", spell("اى")
_TANWIN = HARAKAT[:3]
# A letter may carry one of these as well as a vowel.
_SECOND_MARKS = _SHADDA + "\u0670"
_TANWIN_AFTER_A_STOP = re.compile(f"(?<=ا) ?([.،:؛!؟]+) ?({_FATHATAN})")
# A tanwin that ends an Arabic run is drawn at its left, and PyMuPDF leaves it there.
_TANWIN_FIRST = re.compile(
    rf"({_FATHATAN})(?<![^.،\dA-Za-z].)([^\dA-Za-z]{{2,120}}?ا)(?= ?[\dA-Za-z]|[.،]? *$)"
)
_TANWIN_IN_PLACE = re.compile(rf"(?<=ا){_FATHATAN}(?!{_LETTER})|(?<={_LETTER}){_FATHATAN}ا(?!{_LETTER})")
_TANWIN_EARLY = re.compile(rf"({_FATHATAN})(?:(لا)|({_LETTER})(?=ا))(?!ا?{_LETTER})")

# What a space between two letters costs. One beside a mark is as often false as true.
_BESIDE_A_MARK, _PLAIN_SPACE, _LOST_AT_A_MARK, _LOST = -2 * NAT, -5 * NAT, 6 * NAT, 9 * NAT
# What it costs for a mark to belong to a letter that it does not touch, to have been stored on the side that
# is not the habit of its line, and to have passed a letter.
_ACROSS_A_SPACE, _AGAINST_THE_HABIT, _PAST_A_LETTER = NAT // 2, 2 * NAT, 3 * NAT
# Even vocalised text leaves some letters bare.
_BARE = 5 * NAT
_A_LINE = 400  # In characters.
_A_PIECE = 5  # In characters. A vocalised word and its space have nine.
# In text with few marks, a mark that costs more than this came from another word altogether.
_FITS = 4 * NAT


class _Mark(NamedTuple):
    char: str
    #: How many letters come before it, and its place in the phrase.
    letters: int
    place: int
    space_before: bool
    space_after: bool


def is_vocalised(text: str) -> bool:
    """Whether much of a text is, at least."""
    marks = len(_HAS_MARK.findall(text))
    return marks * 6 > len(text) or (marks > 7 and marks * 10 > len(text))


def is_in_pieces(line: str) -> bool:
    """Whether a vocalised line has the false spaces of a PDF: no language has words so short."""
    spaces = line.count(" ")
    return spaces > 3 and len(line) < min(_A_PIECE * spaces, _A_LINE) and is_vocalised(line)


def is_loose(line: str) -> bool:
    """Whether a vocalised line has marks that no letter comes before."""
    return len(line) < _A_LINE and DETACHED.search(line) is not None and is_vocalised(line)


def _marks_cost(key: bytes, at: int, marks: str, vocalised: bool) -> int:
    if marks == _FATHATAN and key[-1] in _ALEFS and at >= len(key) - 2:  # People write it on either letter.
        return 0
    if not marks:
        return min(vowels.cost(key, at, ""), _BARE) if vocalised else 0
    if marks == _SHADDA:  # The model learnt from words in which it always has its vowel.
        return min(vowels.cost(key, at, _SHADDA + vowel) for vowel in HARAKAT[:6]) + _BARE * vocalised
    return vowels.cost(key, at, marks)


def _move_cost(mark: _Mark, letter: int, marks_first: bool) -> int | None:
    """What it costs for a mark to belong to a letter, or None if that is too far."""
    if letter < mark.letters:
        cost = _ACROSS_A_SPACE if mark.space_before else _AGAINST_THE_HABIT * marks_first
        # A mark that starts a word is its first letter's, unless it can only end one.
        cost += _AGAINST_THE_HABIT * (mark.space_before and not mark.space_after and mark.char not in _TANWIN)
        passed = mark.letters - 1 - letter
    else:
        cost = _ACROSS_A_SPACE * mark.space_after
        cost += _AGAINST_THE_HABIT * (not marks_first and (mark.space_after or not mark.space_before))
        passed = letter - mark.letters
    return cost + _PAST_A_LETTER * passed if passed < 2 else None


def _takes(marks: list[_Mark], done: int, letter: int, marks_first: bool) -> list[tuple[list[_Mark], int]]:
    """Which of the next marks a letter may take, each choice with its cost."""
    if done == len(marks):
        return [([], 0)]
    cost = _move_cost(marks[done], letter, marks_first)
    can_wait = letter <= marks[done].letters
    options: list[tuple[list[_Mark], int]] = [([], 0)] * can_wait
    if cost is not None:
        options.append(([marks[done]], cost))
        # A mark from another line must go somewhere, and should not push the rest off their letters.
        if done + 1 < len(marks) and marks[done + 1].letters <= letter + 1:
            options.append((marks[done : done + 2], cost + _PAST_A_LETTER))
    return options


def _deal(
    places: list[tuple[bytes, int, bool]], marks: list[_Mark], marks_first: bool
) -> tuple[int, list[str]] | None:
    """The likeliest marks of each letter, and their cost. None if there are too many for the letters."""
    firsts = [mark for mark in marks if mark.char not in _SECOND_MARKS]
    seconds = [mark for mark in marks if mark.char in _SECOND_MARKS]
    # By how many marks of each kind have been dealt: the lowest cost, and the marks of each letter so far.
    paths: dict[tuple[int, int], tuple[int, list[str]]] = {(0, 0): (0, [])}
    for letter, (key, at, vocalised) in enumerate(places):
        before, paths = paths, {}
        for (first, second), (so_far, dealt) in before.items():
            for one, price in _takes(firsts, first, letter, marks_first):
                for other, more in _takes(seconds, second, letter, marks_first):
                    own = "".join([mark.char for mark in sorted(one + other, key=lambda mark: mark.place)])
                    cost = so_far + price + more + _marks_cost(key, at, own, vocalised)
                    state = first + len(one), second + len(other)
                    if state not in paths or cost < paths[state][0]:
                        paths[state] = cost, [*dealt, own]
    return paths.get((len(firsts), len(seconds)))


def _price(gap: str) -> int:
    if " " in gap:
        return _BESIDE_A_MARK if gap.strip(" ") and "  " not in gap else _PLAIN_SPACE
    return _LOST_AT_A_MARK if gap else _LOST


def _readings(phrase: str, vocalised: bool) -> list[tuple[int, str]]:
    """The cost and the text of a phrase, if marks are stored after their letters, and if before."""
    parts = _SPLIT.split(phrase)
    letters, gaps = parts[1::2], parts[::2]
    marks = [
        _Mark(char, number, at + number * len(phrase), " " in gap[:at], " " in gap[at:])
        for number, gap in enumerate(gaps)
        for at, char in enumerate(gap)
        if _HAS_MARK.match(char)
    ]
    if not (letters and marks):
        return [(0, phrase)] * 2
    key = spell("".join(letters))
    prices = [_price(gap) if vocalised or gap else None for gap in gaps]
    spans = list(pairwise([0, *segment.likeliest_cuts(key, prices)[1], len(key)]))
    # A commentary leaves its own words bare, and vocalises those that it quotes.
    places = [
        (
            key[start:end],
            at,
            vocalised and sum([start < mark.letters <= end for mark in marks]) * 3 >= end - start,
        )
        for start, end in spans
        for at in range(end - start)
    ]
    junk = ["".join(_ALL_JUNK.findall(gap)) for gap in gaps[1:]]
    readings = []
    for marks_first in (False, True):
        if (dealt := _deal(places, marks, marks_first)) is None:
            # The words are still worth having. Each mark stays behind the letter that it follows.
            own = ["".join(_HAS_MARK.findall(gap)) for gap in gaps]
            dealt = len(marks) * 2 * _FITS, [own[0] + own[1], *own[2:]]
        marked = list(map("".join, zip(letters, dealt[1], junk, strict=True)))
        readings.append((dealt[0], " ".join(["".join(marked[start:end]) for start, end in spans])))
    return readings


def _where_it_fits(phrase: re.Match[str]) -> str:
    if not DETACHED.search(phrase[0]):
        return phrase[0]
    cost, mended = min(_readings(phrase[0], vocalised=False))
    return mended if cost <= _FITS * len(_HAS_MARK.findall(mended)) else phrase[0]


def with_tanwin_last(line: str) -> str:
    """Tanwin ends its word. Where every mark is stored before its letter, it is the one that shows it."""
    return _TANWIN_EARLY.sub(r"\2\3\1", line)


def with_runs_turned(line: str) -> str:
    """pypdf may end a run at each tanwin, and list the runs from the left. No tanwin then ends its word."""
    runs = line.split(_FATHATAN)
    if not 1 < len(runs) < 6 or _TANWIN_IN_PLACE.search(line):
        return line
    turned = _FATHATAN.join(reversed(runs))
    return turned if len(_TANWIN_IN_PLACE.findall(turned)) == len(runs) - 1 else line


def turned_at_marks(line: str) -> str:
    """pypdf may end a run at every mark, and list the runs from the left."""
    return "".join(reversed(_AT_MARKS.split(line)))


def attached(line: str) -> str:
    if not is_vocalised(line):
        line = _TANWIN_FIRST.sub(r"\2\1", _TANWIN_AFTER_A_STOP.sub(r"\2\1", line))
        return _AT_A_MARK.sub(_where_it_fits, line)
    readings = [_readings(phrase, vocalised=True) for phrase in _PHRASE.findall(line)]
    marks_first = sum([after[0] - before[0] for after, before in readings]) > 0
    chosen = (both[marks_first][1] for both in readings)
    return _PHRASE.sub(lambda _: next(chosen), line)


def line_cost(line: str) -> int:
    """What the likeliest words of a line cost, whatever false spaces it has."""
    parts = (_SPLIT.split(phrase) for phrase in _PHRASE.findall(line))
    keys = ((spell("".join(some[1::2])), list(map(_price, some[::2]))) for some in parts)
    return sum([segment.likeliest_cuts(key, prices)[0] for key, prices in keys if key])


def backwards_gain(line: str) -> int:
    """How much likelier a line is reversed, where false spaces have cut its words to pieces."""
    gain = line_cost(line) - min(line_cost(line[::-1]), line_cost(turned_at_marks(line)))
    # Short pieces can be cut into some words either way, so a small gain is none.
    return gain if abs(gain) > len(line) * NAT // 8 else min(gain, NAT)
