"""Short character patterns without which a rule does not look at a line.

The rule searches for its signs with a regular expression, and the screen reads the same records.
"""

import re
from typing import NamedTuple

from ghirbal.damage.characters import one_of

#: In a class that comes before the anchor, this also stands for the start of the cell.
EDGE = "\n"


class Sign(NamedTuple):
    """One character of `anchor`, which is rare in clean text, with one of each class before and after it."""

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
            pattern += f"(?=.{{{distance}}}[{one_of(chars)}])"
        return pattern


def any_of(*signs: Sign) -> re.Pattern[str]:
    # A pattern that starts with one class is searched for ten times faster than a list of choices.
    return re.compile(f"{anchors(*signs).pattern}(?:{'|'.join(sign.pattern() for sign in signs)})")


def anchors(*signs: Sign) -> re.Pattern[str]:
    """A search that compiles faster than `any_of` and finds at least as much."""
    return re.compile(f"[{one_of(''.join(sign.anchor for sign in signs))}]")
