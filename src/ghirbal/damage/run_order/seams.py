"""What a gap costs between two Arabic words, or between one and the edge of its line."""

import re
from functools import lru_cache
from typing import NamedTuple

from ghirbal.damage import brackets, language, punctuation
from ghirbal.damage.punctuation import A_WORD, IN_WORD, LATIN
from ghirbal.damage.tables import NAT

# For a space that the habit does not explain. The model of punctuation never sees the next two: a space that
# starts a line, and two together. Typists seldom leave them, and these extractors always do.
_STRAY_SPACE, _SPACE_FIRST, _TWO_SPACES = 3 * NAT, 7 * NAT, 5 * NAT
_MIRRORED, _NO_LAST_STOP = 3, 3 * NAT
_FOREIGN = rf"\d{LATIN}"
# A word that is written with a space on both sides, touching a number or a Latin word.
_GLUED = re.compile(
    f"(?<=[{IN_WORD}]{{2}})(?<! ال)(?<! [وبك]ال)(?<! لل)(?=[{_FOREIGN}])"
    f"|(?<=[{_FOREIGN}])(?!هـ)(?=[{IN_WORD}]{{2}})"
)
_OPENS_OR_CLOSES = frozenset('()«»"')
_DOUBLED = re.compile("  +")
_BESIDE_PUNCTUATION = re.compile(r" +(?![^\W_])|(?<![^\W_]) +")

#: What may be done to the spaces of a gap: nothing; mend those that no typist leaves; place them afresh.
AS_STORED, MENDED, AFRESH = range(3)


class Side(NamedTuple):
    """The word on one side of a gap."""

    #: A word of its kind. At the edge of a line there is none.
    word: str
    #: At the edge of a line, this is the nearest key of the next line.
    key: bytes
    #: Whether a sentence may run on over this edge.
    runs_on: bool = False


def side(word: str) -> Side:
    return Side(punctuation.stand_in(word) or A_WORD, punctuation.key_of(word) or language.STOP)


def respaced(text: str) -> str:
    """A text that had lost its spaces, with those round its numbers and punctuation."""
    return punctuation.spaced(_GLUED.sub(" ", text))


def _spaced(before: str, gap: str, after: str, spaces: int) -> tuple[int, str]:
    """The text of the gap with its two words, and the price of the spaces that had to change."""
    if before and after and not gap:
        return 2 * _STRAY_SPACE * (spaces != AFRESH), f"{before} {after}"
    text = before + gap + after
    if spaces == AFRESH:
        return 0, respaced(_BESIDE_PUNCTUATION.sub("", text)).strip(" ")
    margins = text.startswith(" ") + (text.endswith(" ") and spaces == MENDED)
    if spaces == AS_STORED:
        return _SPACE_FIRST * margins + _TWO_SPACES * ("  " in text), text.strip(" ")
    text, doubled = _DOUBLED.subn(" ", text.strip(" "))
    text, glued = _GLUED.subn(" ", text)
    if before and after and gap in _OPENS_OR_CLOSES:  # Another font drew it, and its space went astray.
        return _STRAY_SPACE, punctuation.spaced(text)
    return _STRAY_SPACE * (margins + doubled + glued), text


@lru_cache(maxsize=1 << 14)
def _written(before: str, gap: str, after: str, runs_on: bool, spaces: int) -> tuple[int, str, list[bytes]]:
    """The cost of a gap's likeliest spaces and brackets, the gap with them, and the keys in it."""
    options = []
    # A PDF may name a bracket for its look or for its meaning.
    for turn, facing in enumerate(
        dict.fromkeys((gap, brackets.mirror_outside_latin(gap), brackets.mirror(gap)))
    ):
        price, text = _spaced(before, facing, after, spaces)
        cost = punctuation.inner_cost(text, bool(before), bool(after))
        if runs_on:
            wrapped = f"{text} {A_WORD}" if before else f"{A_WORD} {text}"
            cost = min(cost, punctuation.inner_cost(wrapped, True, True))
        options.append(
            (cost + price + _MIRRORED * bool(turn), turn, text[len(before) : len(text) - len(after)])
        )
    cost, _, gap = min(options)
    return cost, gap, punctuation.read(gap).keys


def cost(before: Side, gap: str, after: Side, spaces: int) -> tuple[int, str]:
    """What a gap and the words round it cost, and the gap as it was most likely written."""
    price, gap, keys = _written(before.word, gap, after.word, before.runs_on or after.runs_on, spaces)
    # The model of punctuation has counted the pairs inside the gap.
    gain = language.pair_gain(before.key, (keys or [after.key])[0])
    if not (after.word or after.runs_on):
        price += _NO_LAST_STOP * (keys[-1:] != [language.STOP])
        gain *= bool(keys)
    elif keys:
        gain += language.pair_gain(keys[-1], after.key)
    return price - gain, gap
