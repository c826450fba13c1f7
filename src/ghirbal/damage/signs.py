"""Short character patterns without which a rule does not look at a line.

The rule searches for its signs with a regular expression, and the screen reads the same records.
"""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from ghirbal.damage.alphabet import ARABIC
from ghirbal.damage.characters import HARAKAT, one_of
from ghirbal.damage.codepage import ASCII, COMMON_PUNCTUATION

#: In the first or last class of a sign, this stands for the edge of the cell.
EDGE = "\n"
#: How far a sign may reach on each side of its anchor.
REACH = 3
_COMMON = frozenset(ASCII + COMMON_PUNCTUATION + ARABIC + HARAKAT)


class Sign(NamedTuple):
    """One character of `anchor`, with one of each class before and after it."""

    anchor: str
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()

    def pattern(self) -> str:
        """What must hold just after the anchor."""
        pattern = f"(?<=[{one_of(self.anchor)}])"
        for distance, chars in enumerate(reversed(self.before), 1):
            look = "(?<![^" if EDGE in chars else "(?<=["
            pattern += f"{look}{one_of(chars)}].{{{distance}}})"
        for distance, chars in enumerate(self.after):
            pattern += f"(?=.{{{distance}}}(?:[{one_of(chars)}]{'|$' * (EDGE in chars)}))"
        return pattern


def any_of(*signs: Sign) -> re.Pattern[str]:
    # A pattern that starts with one class is searched for ten times faster than a list of choices.
    return re.compile(f"{anchors(*signs).pattern}(?:{'|'.join(sign.pattern() for sign in signs)})")


def anchors(*signs: Sign) -> re.Pattern[str]:
    """A search that compiles faster than `any_of` and finds at least as much."""
    return re.compile(f"[{one_of(''.join(sign.anchor for sign in signs))}]")


def gate(*signs: Sign) -> re.Pattern[str]:
    """Like `anchors`, but a sign whose anchor is common in clean text must be there in full."""
    rare = one_of(char for sign in signs if _COMMON.isdisjoint(sign.anchor) for char in sign.anchor)
    choices = [sign.pattern() for sign in signs if not _COMMON.isdisjoint(sign.anchor)]
    return re.compile(f"{anchors(*signs).pattern}(?:{'|'.join([f'(?<=[{rare}])'] * bool(rare) + choices)})")


def searcher(*signs: Sign) -> Callable[[str], bool]:
    """Whether a text shows one of the signs. Few processes need the patterns, so they compile on use."""
    anchor, whole = cache(partial(anchors, *signs)), cache(partial(any_of, *signs))
    return lambda text: bool((first := anchor().search(text)) and whole().search(text, first.start()))
