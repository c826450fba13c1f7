"""Find the letter that each hoisted mark came from.

A mark makes the extractor cut its line, so its word mostly touches a cut or an end of the line. The model of
`light_marks` chooses among those words, and among the others where it is very sure.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ghirbal.damage import language, light_marks
from ghirbal.damage.alphabet import ARABIC, spell
from ghirbal.damage.detached_marks import ANY_MARK, MARK
from ghirbal.damage.font_habits.ligatures import SPELLER
from ghirbal.damage.printed_rows import LETTER_OR_DIGIT
from ghirbal.damage.split_word.hoisted_marks import Line
from ghirbal.damage.tables import NAT

_FATHATAN = "\N{ARABIC FATHATAN}"
_WORD = re.compile(f"[{ARABIC}](?:[{ARABIC}]|{MARK})*")
_SWAPPED_END = spell("ال")
_NEAR = 2  # In characters.

# The prices were fitted to 1,700 pages in eleven fonts, for the most words and the fewest pages made worse.
# What a word costs that touches an end of the line and no cut, that is on the unusual side of its cut, and
# that is at another cut than its mark. Then a letter that is off the cut, and a word anywhere else.
_AT_AN_END, _OTHER_SIDE, _OTHER_CUT, _OFF_THE_CUT, _ELSEWHERE = NAT, 3 * NAT // 2, 3 * NAT, 2 * NAT, 4 * NAT
# A tanwin on the other of its two letters than the rest of its text has.
_OTHER_CONVENTION = NAT // 2
# A word that is just where it should be may cost so much. Any other must cost less, and lead by the margin.
_MOST_AT_ITS_CUT, _MOST_ELSEWHERE, _MARGIN = 7 * NAT, 6 * NAT, 2 * NAT
# What a mark costs that gets no letter.
_LEFT_OUT = 15 * NAT // 2


class Habits(NamedTuple):
    #: Whether the text writes a tanwin after its alef.
    tanwin_last: bool
    #: Whether lines are cut before a marked letter or its word, as pdftotext does, and not after the letter.
    cuts_before: bool
    #: Whether the letters of its ligatures are swapped, which a later rule mends.
    swaps: bool


class Mended(NamedTuple):
    text: str
    #: The marks that have no certain place.
    left: str
    cost: int
    #: How many cuts no marked word touches.
    bare_cuts: int


class _Edge(NamedTuple):
    """The first or the last letter of a piece."""

    letter: int
    is_first: bool
    #: Where the line was cut, or None at its ends.
    cut: int | None
    is_in_a_word: bool


class _Word(NamedTuple):
    key: bytes
    #: The places of its letters in the line.
    letters: list[int]
    edges: list[_Edge]


class _Option(NamedTuple):
    cost: int
    #: The part of that which is for its distance from the mark.
    price: int
    letter: int
    word: _Word
    #: Whether the mark shows that the word ends in a swapped lam-alef.
    turns_its_end: bool


def _edges(line: Line, letters: list[int]) -> Iterator[_Edge]:
    yield _Edge(letters[0], True, None, False)
    yield _Edge(letters[-1], False, None, False)
    for cut in line.cuts:
        before, after = [at for at in letters if at < cut][-1:], [at for at in letters if at >= cut][:1]
        in_a_word = bool(before and after and _WORD.fullmatch(line.text, before[0], after[0] + 1))
        yield from (_Edge(at, at >= cut, cut, in_a_word) for at in (*before, *after))


def _words(line: Line, swaps: bool) -> Iterator[_Word]:
    letters = [at for at, char in enumerate(line.text) if char in ARABIC]
    edges = list(_edges(line, letters)) if letters else []
    for word in _WORD.finditer(line.text):
        key, span = spell(word[0]), range(*word.span())
        if swaps and len(meant := SPELLER.likeliest(key)[1]) == len(key):
            key = meant
        if len(key) <= language.LONGEST_WORD:
            own = [at for at in span if line.text[at] in ARABIC]
            yield _Word(key, own, [edge for edge in edges if edge.letter in span])


class _Placer:
    def __init__(self, line: Line, habits: Habits) -> None:
        self._line, self._habits = line, habits
        self._words = list(_words(line, habits.swaps))
        #: The characters of the line, each with the marks that it has been given.
        self._chars = list(line.text)

    def _marks_on(self, letter: int) -> bool:
        return len(self._chars[letter]) > 1 or ANY_MARK.match(self._line.text, letter + 1) is not None

    def _at_an_edge(self, edge: _Edge, letter: int, spot: int | None) -> int:
        """What it costs for a mark that stood at `spot` to have made this edge of a piece."""
        text, cuts_before = self._line.text, self._habits.cuts_before
        price = _AT_AN_END * (edge.cut is None) + _OTHER_SIDE * (edge.is_first != cuts_before)
        if spot is not None and (edge.cut is None or abs(spot - edge.cut) > _NEAR):
            # Only pdftotext never moves a mark to an end of its line.
            is_inside = all(map(LETTER_OR_DIGIT.search, (text[:spot], text[spot:])))
            price += _OTHER_CUT * (cuts_before or is_inside)
        return price + _OFF_THE_CUT * (letter != edge.letter and (edge.is_in_a_word or not edge.is_first))

    def _touches(self, word: _Word, mark: str, spot: int | None) -> bool:
        """Whether a mark that stood inside a piece is beside a word."""
        (text, _, cuts), end = self._line, word.letters[-1] + 1
        if spot is None or spot <= 1 or any(abs(spot - cut) <= 1 for cut in cuts):
            return False
        # The space before a mark is a true one, unless the mark can only end a word.
        if mark != _FATHATAN and end < spot and text[end] == " ":
            return False
        return word.letters[0] - _NEAR <= spot <= end + _NEAR

    def _options(self, word: _Word, mark: str, spot: int | None) -> Iterator[_Option]:
        key, last, doubt = word.key, len(word.key) - 1, 0
        places = range(len(key))
        is_tanwin = _FATHATAN in mark
        if turns := is_tanwin and self._habits.swaps and key.endswith(_SWAPPED_END):
            key = key[:-2] + _SWAPPED_END[::-1]
            doubt = max(language.cost(key) - language.cost(word.key), 0) // 2
        if is_tanwin:
            places = range(last - (light_marks.letter_of(key, last - 1, _FATHATAN) == last > 0), last + 1)
            if _FATHATAN in "".join(self._chars[word.letters[0] : word.letters[-1] + 3]).partition(" ")[0]:
                return
        away = _ELSEWHERE * (not self._touches(word, mark, spot))
        for at in places:
            if not self._marks_on(letter := word.letters[at]):
                price = min([away, *(self._at_an_edge(edge, letter, spot) for edge in word.edges)])
                is_unusual = is_tanwin and len(places) > 1 and (at == last) != self._habits.tanwin_last
                cost = light_marks.cost(key, at, mark) + doubt + _OTHER_CONVENTION * is_unusual
                yield _Option(cost + price, price, letter, word, turns)

    def _place(self, mark: str, spot: int | None, more: int) -> int | None:
        """Give a mark to a letter, if one is sure. Its cost. `more` of the same marks are still to come."""
        by_word = (sorted(self._options(word, mark, spot))[:1] for word in self._words)
        if not (options := sorted(option for some in by_word for option in some)):
            return None
        best, rivals = options[0], options[more + 1 :]
        leads = not rivals or rivals[0].cost - best.cost >= _MARGIN
        if not (best.cost <= _MOST_AT_ITS_CUT if not best.price else leads and best.cost <= _MOST_ELSEWHERE):
            return None
        if best.turns_its_end:
            alef, lam = best.word.letters[-2:]
            self._chars[alef], self._chars[lam] = "ل", "ا"
        self._chars[best.letter] += mark
        return best.cost

    def mended(self) -> Mended:
        marks, left, total = self._line.marks, "", 0
        for number, (mark, spot) in enumerate(marks):
            cost = self._place(mark, spot, sum([other == mark for other, _ in marks[number + 1 :]]))
            left, total = (left + mark, total + _LEFT_OUT) if cost is None else (left, total + cost)
        marked = (word for word in self._words if word.edges and any(map(self._marks_on, word.letters)))
        bare_cuts = set(self._line.cuts) - {edge.cut for word in marked for edge in word.edges}
        return Mended("".join(self._chars).strip(" "), left, total, len(bare_cuts))


def put_back(line: Line, habits: Habits) -> Mended:
    """The line with each mark on its likeliest letter."""
    return _Placer(line, habits).mended()
