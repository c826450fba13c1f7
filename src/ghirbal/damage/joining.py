"""How the letters of a line say that they join, as one byte a letter.

    i  initial form     f  final form of a letter that could join the next    r  of one that cannot
    m  medial form      s  isolated form of a letter that could               o  of one that cannot
    -  tatweel          p  plain letter that could                            q  one that cannot
    h  hamza, or a letter that has no forms       A  the ALLAH ligature

Marks are left out and everything else is a space.
"""

import re

from ghirbal.damage import characters
from ghirbal.damage.alphabet import ARABIC, EASTERN, QURANIC, SILENT, spell
from ghirbal.damage.characters import (
    ALLAH,
    FINAL,
    FORMS,
    HARAKAT,
    INITIAL,
    LETTERS_OF,
    MEDIAL,
    POSITION_OF,
    TATWEEL,
    ZWNJ,
    between,
    one_of,
)
from ghirbal.damage.codepage import ASCII, COMMON_PUNCTUATION, Translation
from ghirbal.damage.model import LOOPS, SPACE, Model
from ghirbal.kernels.tiered import loop

_JOIN_NEXT = {LETTERS_OF[form] for form, position in POSITION_OF.items() if position == INITIAL}
_JOIN_PREVIOUS = {LETTERS_OF[form] for form, position in POSITION_OF.items() if position == FINAL}

_SHAPED = between((0xFE80, 0xFEFC)) + HARAKAT + TATWEEL + ALLAH
_PUNCTUATION = ' .,:!"()[]-/%0123456789،؛؟«»'
_EASTERN_FORMS = between(
    (0xFB56, 0xFB59), (0xFB66, 0xFB69), (0xFB7A, 0xFB7D), (0xFB88, 0xFB95), (0xFB9E, 0xFB9F),
    (0xFBA6, 0xFBAF), (0xFBE4, 0xFBE9), (0xFBFC, 0xFBFF),
)  # fmt: skip
#: What a reshaper makes of ordinary Arabic, of its neighbours, and of the Qur'an or a part of a line.
EXPECTED = (
    _SHAPED + ASCII + COMMON_PUNCTUATION + "\u200e\u200f’·",
    _SHAPED + _PUNCTUATION + _EASTERN_FORMS + EASTERN + "ټډړږښځڅەێڕڵ" + ZWNJ,
    _SHAPED + _PUNCTUATION + ARABIC + QURANIC + "\ufb50\ufb51\ufd3e\ufd3f\ufdfa٠١٢٣٤٥٦٧٨٩",
)


def shape_of(char: str) -> str:
    if char == TATWEEL:
        return "-"
    if char in SILENT or char in characters.MARK_FORMS:
        return ""
    if char == ALLAH:
        return "A"
    letters = LETTERS_OF.get(char, char).rstrip(characters.MARKS)
    if letters not in characters.LETTERS and char not in LETTERS_OF:
        return " "
    if letters[0] not in _JOIN_PREVIOUS:
        return "h"
    position = POSITION_OF.get(char)
    if position in (INITIAL, MEDIAL):
        return position[0]
    return ("qp" if position is None else "rf" if position == FINAL else "os")[letters[-1] in _JOIN_NEXT]


#: Each form replaced by its letters, and nothing else changed.
fold = Translation(lambda char: LETTERS_OF.get(char, char), *EXPECTED).text
shapes = Translation(shape_of, *EXPECTED).ascii

#: Looking for a number in bytes is five times faster than looking for a string of one byte.
PLAIN, PLAIN_UNJOINING = b"pq"

FORM = re.compile(f"[{one_of(FORMS)}]")
#: Spares plain text the passes that fold it.
MAY_BE_A_FORM = re.compile("[\ufb50-\ufefe]")

_ENDS = bytes.maketrans(b"rsopqhA", b"f      ")


def directions(shape: bytes) -> tuple[int, int]:
    """How many words have forms that join from initial to final, and how many from final to initial."""
    ends = b" %b " % shape.translate(_ENDS, b"m-")
    return ends.count(b"if "), ends.count(b" fi")


# Plain letters say nothing of their joins, so they fit any neighbour.
_REACH_ON, _MEET_THEM = tuple(b"im"), tuple(b"mfrpqA-")
_REACH_BACK, _COME_BEFORE = tuple(b"mfr"), tuple(b"imp-")
_JOINED_PLAIN = re.compile(rb"p[pq]")


def has_unshaped_words(shape: bytes) -> bool:
    """Whether there are plain letters that would have joined, had they been shaped."""
    return PLAIN in shape and _JOINED_PLAIN.search(shape) is not None


@loop
def count_broken_joins(_: Model, shape: bytes) -> int:
    broken, before = 0, SPACE
    for at in range(len(shape)):
        after = shape[at + 1] if at + 1 < len(shape) else SPACE
        broken += (shape[at] in _REACH_ON and after not in _MEET_THEM) or (
            shape[at] in _REACH_BACK and before not in _COME_BEFORE
        )
        before = shape[at]
    return broken


LOOPS.add(count_broken_joins)


def broken_joins(shape: bytes) -> int:
    """How many forms reach out to a neighbour that does not reach back."""
    return LOOPS.count_broken_joins(shape)


def key_of(word: str) -> bytes:
    """The key of a word that may hold forms."""
    if MAY_BE_A_FORM.search(word):
        word = fold(word).replace(ALLAH, "الله")
    return spell(word).replace(b" ", b"")
