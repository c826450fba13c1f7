"""The pieces of a line that has few vowel marks, and was cut at them.

Each cut needs a marked word beside it, and each hoisted mark needs a word. A row of pieces is likely if its
marks and its cuts explain one another.
"""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import permutations

from ghirbal.damage import detached_marks, language, vowels
from ghirbal.damage.alphabet import ARABIC, spell
from ghirbal.damage.font_habits.ligatures import SPELLER
from ghirbal.damage.printed_rows import Piece, Row, longest_row
from ghirbal.damage.split_word import hoisted_marks
from ghirbal.damage.split_word.mark_places import Habits, Mended, put_back
from ghirbal.damage.tables import NAT

# The prices were fitted with those of `mark_places`. What a cut costs, and how much more if no marked word
# touches it or if it is the second that one mark has made.
_A_CUT, _A_BARE_CUT, _A_SECOND_CUT = NAT // 2, 6 * NAT, 4 * NAT
# A piece that ends in a full stop is mostly the last line of its paragraph.
_AFTER_A_STOP = 3 * NAT
# Pieces that are not listed from the left, and a mark that is listed on the wrong side of its line.
_ANOTHER_ORDER, _WRONG_SIDE = NAT, 3 * NAT
# A line seldom has more pieces than the first. With more than the second, there are too many orders to try.
_MOST_PIECES, _MOST_IN_ANY_ORDER = 7, 3
# In characters. So much is read on each side of a cut.
_CONTEXT = 40
_WORDS_AT_A_CUT = re.compile(f"(?<![{ARABIC}])([{ARABIC}]+) *\n *([{ARABIC}]+)")


def _seam(first: str, last: str, swaps: bool) -> tuple[int, bool]:
    """What two texts gain from following each other, and whether they meet inside a word."""
    if swaps and (words := _WORDS_AT_A_CUT.search(f"{first}\n{last}")):
        keys = spell(words[1]), spell(words[2]), spell(words[1] + words[2])
        (left, right, whole), meant = zip(*map(SPELLER.likeliest, keys), strict=True)
        if meant != keys:
            return max((left + right - whole, True), (language.pair_gain(*meant[:2]), False))
    return detached_marks.seam_gain(first, last)


class Cuts:
    def __init__(self, pieces: Sequence[Piece], habits: Habits, at_letters: Mapping[int, int]) -> None:
        """`at_letters` holds the price of each cut that a mark which is still on its letter may have made."""
        self._pieces, self._habits, self._at_letters = pieces, habits, at_letters
        self._lines = [hoisted_marks.lifted(piece.text) for piece in pieces]
        self._costs_alone: dict[int, int] = {}

    def read(self, places: Sequence[int]) -> tuple[Mended, int]:
        """The line that some pieces make in this order, and what its words gain from that."""
        line, gain = self._lines[places[0]], 0
        for at in places[1:]:
            following = self._lines[at]
            more, in_a_word = _seam(line.text[-_CONTEXT:], following.text[:_CONTEXT], self._habits.swaps)
            gain += more - _AFTER_A_STOP * bool(self._pieces[at].size and line.text.rstrip(" ").endswith("."))
            line = hoisted_marks.joined(line, following, in_a_word)
        return put_back(line, self._habits), gain

    def _cost_alone(self, at: int) -> int:
        if at not in self._costs_alone:
            self._costs_alone[at] = self.read([at])[0].cost if self._lines[at].marks else 0
        return self._costs_alone[at]

    def _orders(self, span: range, worded: list[int]) -> Iterator[tuple[int, Sequence[int]]]:
        """pdftotext lists pieces by their height, which a mark adds to."""
        yield 0, span[::-1]
        if self._habits.cuts_before and len(worded) <= _MOST_IN_ANY_ORDER:
            for order in list(permutations(reversed(worded)))[1:]:
                yield _ANOTHER_ORDER, (*order, *(at for at in span if at not in worded))

    def _is_on_the_wrong_side(self, at: int, worded: list[int]) -> bool:
        """A mark alone comes before its line, unless it hangs below it. Others also list it at its cut."""
        if at in worded or not (marks := self._lines[at].marks):
            return False
        if worded[0] < at < worded[-1]:
            return self._habits.cuts_before
        return (at < worded[0]) == all(mark in vowels.LOW_MARKS for mark, _ in marks)

    def _rows(self, span: range) -> Iterator[Row]:
        text = "".join([self._pieces[at].text for at in span])
        worded = [at for at in span if self._pieces[at].size]
        cuts, hoisted = len(worded) - 1, sum([len(self._lines[at].marks) for at in span])
        prices = [self._at_letters[at] for at in span[:-1] if at in self._at_letters]
        # A hoisted mark may cut its line on both sides of its word.
        if not (hoisted or prices) or not 0 <= cuts <= 2 * hoisted + len(prices):
            return
        if detached_marks.is_vocalised(text):
            return
        cost = _A_CUT * cuts + sum(sorted([*prices, *[_A_SECOND_CUT] * hoisted])[: max(cuts - hoisted, 0)])
        cost -= sum(map(self._cost_alone, span))
        cost += _WRONG_SIDE * (misplaced := sum([self._is_on_the_wrong_side(at, worded) for at in span]))
        for price, order in self._orders(span, worded):
            mended, gain = self.read(order)
            if mended.bare_cuts < cuts if cuts else not (mended.left or misplaced):
                yield Row(order, cost + price + _A_BARE_CUT * mended.bare_cuts + mended.cost - gain)

    def rows(self, may_join: Container[int]) -> Iterator[Row]:
        """`may_join` are the places of the pieces that may be of one line with the next."""
        most = longest_row(self._pieces)
        for start in range(len(self._pieces)):
            size = self._pieces[start].size
            for last, piece in enumerate(self._pieces[start + 1 : start + _MOST_PIECES], start + 1):
                if (size := size + piece.size) > most or last - 1 not in may_join:
                    break
                yield from self._rows(range(start, last + 1))
