"""Read what pdftotext makes of numbers, Latin words and stops: it leaves them as they are drawn.

It reads a line from the right. An Arabic run takes the spaces and brackets after it, up to a digit, a Latin
letter or a sign that can be part of a number. From there to the next Arabic letter, the text is stored left
to right. So `(12) ` comes out as `( )12`, with or without an LRE after the bracket.
"""

import re
from functools import lru_cache

from ghirbal.damage import brackets, punctuation, reorder

#: For a character class: what starts a run that pdftotext stores left to right.
LEFT_TO_RIGHT = rf"\d{punctuation.LATIN}+,./:%$#،٪٫٬\xa0-"
_FIRST = re.compile(f"[{LEFT_TO_RIGHT}]")
# Stand for the Arabic words on each side.
WORD, EDGE = punctuation.A_WORD, ""
_LONGEST = 120
_TWO_NUMBERS = re.compile(r"(?<![\d-])([0-9]+)-([0-9]+)(?![\d-])")


def cost(gap: str, before: str, after: str) -> int:
    return punctuation.cost(before + gap + after)


def _is_a_code(pair: re.Match[str]) -> bool:
    """A range is drawn from the right. The number of a law or an article reads from the left."""
    return pair[2].startswith("0") or len(pair[1]) > len(pair[2]) + 1


@lru_cache(maxsize=1 << 15)
def as_written(taken: str, drawn: str, before: str, after: str) -> str:
    """The gap that is stored as `taken` by the Arabic run and then `drawn`, between two words or edges.

    A PDF may name a bracket for its look or for its meaning, so both are tried.
    """
    island = drawn + taken[::-1]
    options = [reorder.readings(island, before[:1] and "ا", mirrored)[0] for mirrored in (True, False)]
    for code in filter(_is_a_code, _TWO_NUMBERS.finditer(island)):
        options = [option.replace(f"{code[2]}-{code[1]}", code[0]) for option in options]
    if len(island) < _LONGEST and brackets.BRACKET.search(island):
        return min(options, key=lambda option: cost(option, before, after))
    return options[0]


@lru_cache(maxsize=1 << 15)
def likeliest(gap: str, before: str, after: str) -> tuple[str, int] | None:
    """A gap as it was written, and what that gains. None if pdftotext cannot have made it.

    This is for text whose direction controls were stripped, and its doubled spaces with them.
    """
    if not (first := _FIRST.search(gap)) or len(gap) > _LONGEST:
        return gap, 0
    if not _FIRST.match(gap[-1]):
        return None
    options = []
    for cut in range(first.start() + 1):
        options.append(as_written(gap[:cut], gap[cut:], before, after))
        if gap[:cut].endswith(" "):
            options.append(as_written(gap[:cut], gap[cut - 1 :], before, after))
    # No space follows the end of a line, so one that is stored was in front.
    best = min(options, key=lambda option: (not after and option.endswith(" "), cost(option, before, after)))
    return best, cost(gap, before, after) - cost(best, before, after)
