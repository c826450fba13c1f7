"""Put vowel marks back on their letters, and take out the spaces that came with them.

A mark is drawn as a glyph of its own, a little to one side. So extractors store it a letter or two early or
late, and take the step to it for a space. The words are found first, from the letters alone. Then the marks
are dealt out to the letters in their stored order, as the model of vowels finds likeliest.
"""

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

from ghirbal.damage import dealing, exchanged_marks, segment, vowels
from ghirbal.damage.alphabet import ARABIC, spell
from ghirbal.damage.characters import LETTERS, MARKS, TATWEEL, one_of
from ghirbal.damage.memo import remembered
from ghirbal.damage.tables import NAT

MARK = f"[{vowels.MARKS}]"
_LETTER = f"[{one_of(LETTERS)}]"
#: A mark with no letter before it.
DETACHED = re.compile(f"{MARK}(?<![{one_of(LETTERS + MARKS + TATWEEL)}].)")
ANY_MARK = re.compile(MARK)
#: A mark with no letter, one that is stored twice, and a tanwin that ends no word or lacks its alef.
STRAY_MARK = re.compile(
    f"{DETACHED.pattern}|({MARK})\\1|\u064b(?:(?<![اةءىأ].)(?!\u0651?[اى](?![{ARABIC}]))|(?<=[اةىأ].)(?=[{ARABIC}]))"
)
#: Finds the marks of each Arabic letter of a word, in order.
MARKS_OF_A_LETTER = re.compile(f"[{ARABIC}]({MARK}*)")
# A space that touches a mark, or that follows a letter whose mark was stored before it.
_FALSE_SPACE = f" (?={MARK})|(?:(?<={MARK})|(?<= {MARK}[^ا ])) (?={_LETTER})"
# Letters and marks, with such spaces; and with all their spaces. A printed line is shorter.
_AT_A_MARK = re.compile(f"(?:{_LETTER}|{MARK})(?:{_LETTER}|{MARK}|{_FALSE_SPACE}){{0,400}}+")
# A glyph that its font did not name is mostly a mark here. It stays where it is, and does not end its word.
_JUNK = "\\(cid:[0-9]+\\)|[\0-\x08\x0e-\x1f\xa1-\xaa\xac-\xba\xbc-\u052f\ue000-\uefff]"
_PHRASE = re.compile(f"(?:{_LETTER}|{MARK})(?: {{0,2}}(?:{_LETTER}|{MARK}|{_JUNK})){{0,400}}+")
_ALL_JUNK, _AT_MARKS = re.compile(_JUNK), re.compile(f"({MARK}+)")
_ENDS_A_RUN = re.compile(f"((?:{MARK}|{_JUNK})+)")
_HOISTED = re.compile(f"{MARK}+ ")
_PUNCTUATION_APART = re.compile(f" [^ \\w{vowels.MARKS}](?= )")
_SPLIT = re.compile(f"({_LETTER})")
_FATHATAN = "\N{ARABIC FATHATAN}"
_TANWIN_AFTER_A_STOP = re.compile(f"(?<=[^ه]ا) ?([.،:؛!؟]+) ?({_FATHATAN})")
# A tanwin that ends an Arabic run is drawn at its left, and PyMuPDF leaves it there.
_TANWIN_FIRST = re.compile(
    rf"({_FATHATAN})(?<![^.،\dA-Za-z].)([^\dA-Za-z]{{2,120}}?ا)(?= ?[\dA-Za-z]|[.،]? *$)"
)
# The model has met few words with this ending. An alef after the mark proves it, and so does one before it
# that is no part of a pronoun.
_BY_ITS_ALEF = re.compile(f"(?:{_FATHATAN}{_LETTER}?ا|[^هنو ]ا {_FATHATAN})(?!{_LETTER})")
_TANWIN_EARLY = re.compile(rf"({_FATHATAN})(?:(لا)(?!{_LETTER})|({_LETTER})(?=[اى](?!{_LETTER})))")

# What a space between two letters costs. One beside a mark is as often false as true.
_BESIDE_A_MARK, _PLAIN_SPACE, _LOST_AT_A_MARK, _LOST = -2 * NAT, -5 * NAT, 6 * NAT, 9 * NAT
#: An extractor that keeps the layout with spaces leaves so many, and keeps each line whole.
LAID_OUT = " " * 4
_A_LINE = 400  # In characters.
_A_PIECE, _A_LONG_WORD = 5, 12  # In characters. A vocalised word and its space have nine.
# A mark that costs more than this came from another word altogether. The second is for `light_marks`.
_FITS, _FITS_AMONG_FEW = 4 * NAT, 8 * NAT


def is_vocalised(text: str) -> bool:
    """Whether much of a text is, at least."""
    marks = len(ANY_MARK.findall(text))
    return marks * 6 > len(text) or (marks > 7 and marks * 10 > len(text))


def is_in_pieces(line: str) -> bool:
    """Whether a vocalised line has the false spaces of a PDF: no language has words so short."""
    spaces = line.count(" ")
    if spaces <= 3 or len(line) >= min(_A_PIECE * spaces, _A_LINE) or LAID_OUT in line:
        return False
    # Old books are typed with a space on both sides of each stop and bracket.
    apart = len(_PUNCTUATION_APART.findall(line))
    return len(line) - 2 * apart < _A_PIECE * (spaces - apart) and is_vocalised(line)


def is_loose(line: str) -> bool:
    """Whether a vocalised line has marks that no letter comes before."""
    return len(line) < _A_LINE and DETACHED.search(line) is not None and is_vocalised(line)


@remembered
def _price(gap: str) -> int:
    if " " in gap:
        return _BESIDE_A_MARK if gap.strip(" ") and "  " not in gap else _PLAIN_SPACE
    return _LOST_AT_A_MARK if gap else _LOST


@remembered
def _price_of_a_space(gap: str) -> int | None:
    return _price(gap) if " " in gap else None


@remembered
def _in_gap(gap: str) -> tuple[list[tuple[str, int]], str]:
    """The marks between two letters, each also as `dealing` takes it, and the junk."""
    marks = [
        (char, dealing.stored(char, " " in gap[:at], " " in gap[at:]))
        for at, char in enumerate(gap)
        if char in vowels.MARKS
    ]
    return marks, "".join(_ALL_JUNK.findall(gap))


class _Phrase:
    """Letters and marks, read as if the marks were stored after their letters, and as if before."""

    def __init__(self, text: str, vocalised: bool) -> None:
        parts = _SPLIT.split(text)
        self._text, self._letters, gaps = text, parts[1::2], parts[::2]
        self._gaps = list(map(_in_gap, gaps))
        #: How many letters come before each mark.
        self._places = [number for number, (marks, _) in enumerate(self._gaps) for _ in marks]
        self._deals: list[dealing.Deal] = []
        self.costs = [0, 0]
        if not (self._letters and self._places):
            return
        key = spell("".join(self._letters))
        prices = [_price(gap) if vocalised or gap else None for gap in gaps]
        self._cuts = segment.likeliest_cuts(key, prices)[1]
        words: list[int] = []
        for start, end in pairwise([0, *self._cuts, len(key)]):
            # A commentary leaves its own words bare, and vocalises those that it quotes.
            count = bisect_right(self._places, end) - bisect_right(self._places, start)
            words += start, end, vocalised and count * 3 >= end - start
        marks = [
            mark + number * dealing.A_LETTER
            for number, (some, _) in enumerate(self._gaps)
            for _, mark in some
        ]
        given = array("q") if vocalised else dealing.light_costs(key, words, marks)
        self._deals = [dealing.Deal(key, words, marks, marks_first, given) for marks_first in (False, True)]
        failed = len(marks) * 2 * (_FITS if vocalised else _FITS_AMONG_FEW)
        self.costs = [failed if deal.cost is None else deal.cost for deal in self._deals]

    def mended(self, marks_first: bool) -> str:
        if not self._deals:
            return self._text
        deal, marked = self._deals[marks_first], self._letters.copy()
        # With too many marks the words are still worth having. Each mark stays behind the letter before it.
        owners = [max(place - 1, 0) for place in self._places] if deal.cost is None else deal.letters()
        for owner, (char, _) in zip(owners, [mark for some, _ in self._gaps for mark in some], strict=True):
            marked[owner] += char
        for at, (_, junk) in enumerate(self._gaps[1:]):
            marked[at] += junk
        for cut in self._cuts:
            marked[cut - 1] += " "
        return "".join(marked)


def _where_it_fits(found: re.Match[str]) -> str:
    # A mark and a space at the start of a line were taken from somewhere else in it.
    if not DETACHED.search(found[0]) or (_HOISTED.match(found[0]) and found.start() < 2):
        return found[0]
    phrase = _Phrase(found[0], vocalised=False)
    cost, mended = min(zip(phrase.costs, map(phrase.mended, (False, True)), strict=True))
    allowed = _FITS_AMONG_FEW * (len(_AT_MARKS.findall(mended)) + len(_BY_ITS_ALEF.findall(found[0])))
    return mended if cost <= allowed else found[0]


def fits_the_end(key: bytes, marks: str) -> bool:
    """Whether a word may end in some marks."""
    return bool(key) and vowels.cost(key, len(key) - 1, marks) <= _FITS


def _may_end_in_tanwin(text: str) -> bool:
    return fits_the_end(b"".join(spell(text[-40:]).split()[-1:]), _FATHATAN)


def _tanwin_moved(run: re.Match[str]) -> str:
    return run[2] + run[1] if _may_end_in_tanwin(run[2]) else run[0]


def with_tanwin_last(line: str) -> str:
    """Tanwin ends its word. Where every mark is stored before its letter, it is the one that shows it."""
    return _TANWIN_EARLY.sub(r"\2\3\1", line)


def turned_at_marks(line: str) -> str:
    """pypdf may end a run at every mark or glyph without a name, and list the runs from the left."""
    return "".join(reversed(_ENDS_A_RUN.split(line)))


def attached(line: str) -> str:
    if not is_vocalised(line):
        line = _TANWIN_FIRST.sub(_tanwin_moved, _TANWIN_AFTER_A_STOP.sub(r"\2\1", line))
        return _AT_A_MARK.sub(_where_it_fits, line)
    phrases = [_Phrase(phrase, vocalised=True) for phrase in _PHRASE.findall(line)]
    marks_first = sum([phrase.costs[0] - phrase.costs[1] for phrase in phrases]) > 0
    mended = (phrase.mended(marks_first) for phrase in phrases)
    return exchanged_marks.in_their_places(_PHRASE.sub(lambda _: next(mended), line))


def _key_and_prices(phrase: str, price: Callable[[str], int | None]) -> tuple[bytes, list[int | None]]:
    """Its letters, and what a space before each of them costs."""
    parts = _SPLIT.split(phrase)
    return spell("".join(parts[1::2])), list(map(price, parts[:-1:2]))


@lru_cache(maxsize=256)  # Each pass over a page asks again.
def line_cost(line: str) -> int:
    """What the likeliest words of a line cost, whatever false spaces it has."""
    # Where there are spaces enough, few were lost, and the search is ten times as fast without those.
    price = _price_of_a_space if line.count(" ") * _A_LONG_WORD > len(line) else _price
    keys = (_key_and_prices(phrase, price) for phrase in _PHRASE.findall(line))
    return sum([segment.likeliest_cuts(key, prices)[0] for key, prices in keys if key])


def seam_gain(first: str, last: str) -> tuple[int, bool]:
    """What the words of two texts gain from following each other, and whether the seam is inside a word."""
    before, after = _PHRASE.findall(first)[-1:], _PHRASE.findall(last)[:1]
    if not (
        before and after and first.rstrip(" ").endswith(before[0]) and last.lstrip(" ").startswith(after[0])
    ):
        return 0, False
    left, left_prices = _key_and_prices(before[0], _price_of_a_space)
    right, right_prices = _key_and_prices(after[0], _price_of_a_space)
    if not (left and right):
        return 0, False
    apart = segment.likeliest_cuts(left, left_prices)[0] + segment.likeliest_cuts(right, right_prices)[0]
    together, cuts = segment.likeliest_cuts(left + right, [*left_prices, 0, *right_prices[1:]])
    return apart - together, len(left) not in cuts


def backwards_gain(line: str) -> int:
    """How much likelier a line is reversed, where false spaces have cut its words to pieces."""
    gain = line_cost(line) - min(line_cost(line[::-1]), line_cost(turned_at_marks(line)))
    # Short pieces can be cut into some words either way, so a small gain is none.
    return gain if abs(gain) > len(line) * NAT // 8 else min(gain, NAT)
