"""Short character patterns without which a rule does not look at a line.

The rule searches for its signs with a regular expression, and the screen reads the same records.
"""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from ghirbal.damage.characters import one_of

#: In the first or last class of a sign, this stands for the edge of the cell.
EDGE = "\n"
#: How far a sign may reach on each side of its anchor.
REACH = 3
#: How much cause a sign gives. One SURE sign is enough. Typists make a SLIP too, so it counts only in a text
#: that may be from a page. A FAINT sign counts only among many. `gate.py` has the numbers.
FAINT, SLIP, SURE = 1, 2, 4


class Sign(NamedTuple):
    """One character of `anchor`, with one of each class before and after it."""

    anchor: str
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()

    strength: int = SURE

    def is_at(self, text: str, anchor: int) -> bool:
        """Whether the neighbours of `text[anchor]` are the sign's."""
        for place, chars in enumerate(self.after, anchor + 1):
            if (text[place : place + 1] or EDGE) not in chars:
                return False
        for place, chars in enumerate(self.before, anchor - len(self.before)):
            if (text[place] if place >= 0 else EDGE) not in chars:
                return False
        return True

    def pattern(self) -> str:
        """What must hold just after the anchor."""
        pattern = f"(?<=[{one_of(self.anchor)}])"
        for distance, chars in enumerate(reversed(self.before), 1):
            look = "(?<![^" if EDGE in chars else "(?<=["
            pattern += f"{look}{one_of(chars)}].{{{distance}}})"
        for distance, chars in enumerate(self.after):
            pattern += f"(?=.{{{distance}}}(?:[{one_of(chars)}]{'|$' * (EDGE in chars)}))"
        return pattern


@cache
def any_of(*signs: Sign) -> re.Pattern[str]:
    # A pattern that starts with one class is searched for ten times faster than a list of choices.
    return re.compile(f"{anchors(*signs).pattern}(?:{'|'.join(sign.pattern() for sign in signs)})")


def anchors(*signs: Sign) -> re.Pattern[str]:
    """A search that compiles faster than `any_of` and finds at least as much."""
    return re.compile(f"[{one_of(''.join(sign.anchor for sign in signs))}]")


def searcher(*signs: Sign) -> Callable[[str], bool]:
    """Whether a text shows one of the signs. Few processes need the patterns, so they compile on use."""
    anchor, whole = cache(partial(anchors, *signs)), cache(partial(any_of, *signs))
    return lambda text: bool((first := anchor().search(text)) and whole().search(text, first.start()))
