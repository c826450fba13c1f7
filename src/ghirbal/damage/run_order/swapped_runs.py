"""Read what pypdf and PyMuPDF make of a line with numbers or Latin words in it.

They turn each Arabic run round, and leave the runs in the order in which the PDF draws them: mostly from the
left. What lies between two runs is stored in parts. One is left as drawn, and one is turned with the run to
its left, and so comes before that run's first word.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ghirbal.damage import reorder
from ghirbal.damage.punctuation import IN_WORD, LATIN
from ghirbal.damage.run_order import seams
from ghirbal.damage.run_order.reading import Reading
from ghirbal.damage.run_order.seams import Side
from ghirbal.damage.tables import NAT

_PHRASE = re.compile(f"([{IN_WORD}]+(?: [{IN_WORD}]+)*+)")
_LONGEST_PART = 5
# A bracket or quotation mark at the left end more often belongs to the island than to the end of the line.
_CLOSER, _CLOSES_THE_LINE = re.compile(r'[()\[\]"«»]'), 4 * NAT
# So does one at the right end. Any price from 3 to 6 nats gives the same pages.
_OPENS_THE_LINE = 3 * NAT
_TAKEN_TO_THE_LEFT = NAT

# The punctuation that ends an Arabic run, and how unusual that is. PyMuPDF ends one at a hyphen or a per cent
# sign, and pypdf at a square bracket or a guillemet. What the Arabic font lacks is drawn in another font, and
# ends one too.
_PUNCTUATION = {"": 0, "%-": 1, "[]«»": 1, ")": 2, '()[]"/%-': 2, '()[]"/%-«»': 2, '()[]"/%-«».,:!': 5}
#: Each test of a gap for the end of a run, and its price. pypdf takes Arabic digits for letters.
ENDS = {
    re.compile(f"[{digits}{LATIN}\uffff{re.escape(punctuation)}]"): price
    for punctuation, price in _PUNCTUATION.items()
    for digits in (r"\d", "0-9")
}
_MAY_END = re.compile(rf"[\d{re.escape(''.join(_PUNCTUATION))}]")


def ends_in(lines: list[str], at_punctuation: bool) -> list[re.Pattern[str]]:
    """The tests that differ on some lines."""
    present = "".join({char for line in lines for char in _MAY_END.findall(line)})
    distinct: dict[str, re.Pattern[str]] = {}
    for ends, price in ENDS.items():
        if at_punctuation or not price:
            distinct.setdefault(ends.sub("", present), ends)
    return list(distinct.values())


class _Parts(NamedTuple):
    """One way to share out a stored gap."""

    #: What belongs behind the run before it.
    tail: str
    #: What was left as drawn, as it was written.
    drawn: str
    #: What belongs in front of the run after it.
    lead: str


@lru_cache(maxsize=1 << 12)
def _as_written(drawn: str) -> list[str]:
    return list(dict.fromkeys(reorder.readings(drawn, mirrored=mirrored)[0] for mirrored in (True, False)))


class _Cut(NamedTuple):
    """A gap that ends a run, and where the characters that end it start and stop."""

    place: int
    gap: str
    start: int
    stop: int


Cuts = tuple[_Cut, ...]


def is_one_run(cuts: Cuts) -> bool:
    return len(cuts) == 2 and all(cut.start >= cut.stop for cut in cuts)


def _leads(gap: str, start: int, is_last: bool) -> Sequence[int]:
    """Where the lead of the next run may begin."""
    return [len(gap)] if is_last else range(max(start, len(gap) - _LONGEST_PART), len(gap) + 1)


@lru_cache(maxsize=1 << 12)
def _from_the_left(gap: str, start: int, stop: int, is_second: bool, is_last: bool) -> list[_Parts]:
    """Only the run that is drawn first can have taken the punctuation to its left."""
    return [
        _Parts(gap[:tail], drawn, gap[lead:])
        for tail in (range(min(start, _LONGEST_PART) + 1) if is_second else [0])
        for lead in _leads(gap, max(stop, tail), is_last)
        for drawn in _as_written(gap[tail:lead])
    ]


@lru_cache(maxsize=1 << 12)
def _from_the_right(gap: str, stop: int, is_last: bool) -> list[_Parts]:
    """Here the part that is left as drawn is the end of the next run."""
    return [
        _Parts(gap[:first], gap[first:last][::-1], gap[last:])
        for first in _leads(gap, stop, is_last)
        for last in _leads(gap, first, is_last)
    ]


@lru_cache(maxsize=1 << 12)
def _span(ends: re.Pattern[str], gap: str) -> tuple[int, int] | None:
    places = [end.start() for end in ends.finditer(gap)]
    return (places[0], places[-1] + 1) if places else None


_Cost = Callable[[int, _Parts, _Parts], tuple[int, tuple[str, ...]]]


def _likeliest(options: list[list[_Parts]], cost: _Cost) -> tuple[int, tuple[str, ...]]:
    """The Viterbi path through the ways to share out each gap: its cost, and the gaps that it makes."""
    paths: list[tuple[int, tuple[str, ...]]] = [(0, ())] * len(options[0])
    for number, (before, here) in enumerate(pairwise(options)):

        def ways(parts: _Parts) -> Iterator[tuple[int, tuple[str, ...]]]:
            for (so_far, made), earlier in zip(paths, before, strict=True):  # noqa: B023
                more, gaps = cost(number, earlier, parts)  # noqa: B023
                yield so_far + more, made + gaps

        paths = [min(ways(parts)) for parts in here]
    return min(paths)


class Line:
    """A stored line, between the words of the lines round it."""

    def __init__(self, text: str, before: Side, after: Side, lost_spaces: bool) -> None:
        self._parts = _PHRASE.split(text.rstrip(" "))
        self._before, self._after = before, after
        self._spaces = seams.AFRESH if lost_spaces else seams.MENDED
        self._cuts: dict[re.Pattern[str], Cuts] = {}

    def cuts(self, ends: re.Pattern[str]) -> Cuts:
        """The places of the gaps that end a run, and of the line's two edges."""
        if (known := self._cuts.get(ends)) is None:
            known = self._cuts[ends] = self._cut(ends)
        return known

    def _cut(self, ends: re.Pattern[str]) -> Cuts:
        gaps = self._parts[::2]
        return tuple(
            _Cut(2 * number, gap, *(span or (len(gap), 0)))
            for number, gap in enumerate(gaps)
            if (span := _span(ends, gap)) or number in (0, len(gaps) - 1)
        )

    def reading(self, from_the_left: bool, cuts: Cuts) -> Reading:
        parts, spaces, last = self._parts, self._spaces, len(cuts) - 1
        places, gaps = [cut.place for cut in cuts], [cut.gap for cut in cuts]
        runs = ["".join(parts[start + 1 : end]) for start, end in pairwise(places)]
        # Each list holds the edge of the line as well, so that the places of gaps index both.
        firsts = [*(seams.side(parts[at + 1].partition(" ")[0]) for at in places[:-1]), self._after]
        lasts = [self._before, *(seams.side(parts[at - 1].rpartition(" ")[2]) for at in places[1:])]
        as_stored = seams.AFRESH if spaces == seams.AFRESH else seams.AS_STORED
        stored = sum([seams.cost(*seam, as_stored)[0] for seam in zip(lasts, gaps, firsts, strict=True)])

        def leftwards(number: int, left: _Parts, right: _Parts) -> tuple[int, tuple[str, ...]]:
            before = lasts[number + 2] if number + 1 < last else self._before
            cost, gap = seams.cost(before, right.drawn + left.lead, firsts[number], spaces)
            cost += _OPENS_THE_LINE * bool(number + 1 == last > 1 and _CLOSER.search(gap))
            if number:
                return cost, (gap,)
            more, end = seams.cost(lasts[1], right.tail + left.drawn, self._after, spaces)
            more += _TAKEN_TO_THE_LEFT * bool(right.tail) + _CLOSES_THE_LINE * bool(
                last > 1 and _CLOSER.search(left.drawn)
            )
            return cost + more, (end, gap)

        def rightwards(number: int, left: _Parts, right: _Parts) -> tuple[int, tuple[str, ...]]:
            gap = left.drawn + right.tail + right.lead
            cost, gap = seams.cost(lasts[number + 1], gap, firsts[number + 1], spaces)
            if number:
                return cost, (gap,)
            more, start = seams.cost(self._before, left.tail + left.lead, firsts[0], spaces)
            return cost + more + _OPENS_THE_LINE * bool(_CLOSER.search(start)), (start, gap)

        if from_the_left:
            options = [_from_the_left(*cut[1:], at == 1, at == last) for at, cut in enumerate(cuts)]
            cost, made = _likeliest(options, leftwards)
            made, runs = made[::-1], runs[::-1]
        else:
            cost, made = _likeliest(
                [_from_the_right(cut.gap, cut.stop, at == last) for at, cut in enumerate(cuts)], rightwards
            )
        # That price only places a bracket. It says nothing for one habit against the other.
        cost -= _OPENS_THE_LINE * bool(_CLOSER.search(made[0]) and (last > 1 or not from_the_left))
        return stored - cost, "".join(map(str.__add__, made, [*runs, ""]))
