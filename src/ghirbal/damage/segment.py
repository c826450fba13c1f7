"""Where the spaces go in a row of letters: the likeliest words, by the model of the language."""

from array import array
from collections.abc import Sequence
from itertools import accumulate, pairwise, starmap

from ghirbal.damage.model import LOOPS, NO_SPACE


def likeliest_cuts(key: bytes, prices: Sequence[int | None]) -> tuple[int, list[int]]:
    """The cost of the likeliest words that spell `key`, and the places between them.

    `prices[n]` is what a space before letter n costs, or None where there can be none. The search keeps one
    path to each place, so it is linear in the length of `key`.
    """
    costs = array("q", [NO_SPACE if price is None else price for price in prices[: len(key)]])
    # Compiled code checks no bounds, so both arrays have a place for each letter and one for the end.
    costs.extend([NO_SPACE] * (len(key) + 1 - len(costs)))
    starts = array("q", [0]) * len(costs)
    cost = LOOPS.likeliest_words(key, costs, starts)
    cuts, at = [], starts[-1]
    while at:
        cuts.append(at)
        at = starts[at]
    return cost, cuts[::-1]


def likeliest_groups(keys: Sequence[bytes], prices: Sequence[int]) -> tuple[int, list[slice]]:
    """The cost of the likeliest words that some parts make, and the parts of each.

    `prices[n]` is what it costs to join part n to the next. No part is empty.
    """
    part_at = {letter: part for part, letter in enumerate(accumulate(map(len, keys[:-1])), 1)}
    spaces: list[int | None] = [None] * sum(map(len, keys))
    for letter, price in zip(part_at, prices, strict=True):
        spaces[letter] = -price
    cost, cuts = likeliest_cuts(b"".join(keys), spaces)
    return cost + sum(prices), list(starmap(slice, pairwise([0, *map(part_at.__getitem__, cuts), len(keys)])))
