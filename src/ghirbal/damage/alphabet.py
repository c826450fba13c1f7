"""The 63-letter alphabet in which every statistic is kept.

A word's *key* spells it in the bytes 0x41 to 0x7F, without marks or tatweel, so the low six bits of
three bytes index a trigram table. Keys are for comparing only and are never written back.
"""

import re

from ghirbal.damage.characters import HARAKAT, LETTERS, MARKS, TATWEEL, between
from ghirbal.damage.codepage import ASCII, COMMON_PUNCTUATION, Translation
from ghirbal.kernels.tiered import loop

ARABIC = "ءآأؤإئابةتثجحخدذرزسشصضطظعغفقكلمنهوىي"
NEVER_JOIN_NEXT = "اأإآدذرزوؤءةى"
_NEIGHBOURS = "پچژگکیٹڈڑںھہےەۆێڕڵټډړږښځڅې"
_OTHER = 63

#: Each letter's number. 0 stands for the edge of a word.
NUMBER_OF = dict.fromkeys(LETTERS, _OTHER) | {c: n for n, c in enumerate(ARABIC + _NEIGHBOURS, 1)}
NUMBER_OF["\N{ARABIC LETTER ALEF WASLA}"] = NUMBER_OF["ا"]
#: What a word may hold that is no part of its spelling. The small waw and yeh are Qur'anic marks.
SILENT = MARKS + TATWEEL + "\N{ARABIC SMALL WAW}\N{ARABIC SMALL YEH}"
TRIGRAMS = 64**3
#: A key's bytes above this are the letters of other languages.
LAST_ARABIC = 64 + len(ARABIC)
#: By each of the others, its letter.
LETTER_OF = dict(enumerate(ARABIC, 65))


def _key(char: str) -> str:
    if char in NUMBER_OF:
        return chr(64 + NUMBER_OF[char])
    return "" if char in SILENT else " "


_OCCASIONAL = "\u200b\u200c\u200e\u200f\u202a\u202b\u202c\u202e\ufd3e\ufd3f\ufdfa\ufefb\ufef7•·×°٪’‘é"
QURANIC = "\u0656\u0657\u065e" + between((0x653, 0x654), (0x670, 0x671), (0x6D6, 0x6ED))
#: Letters, digits and stops that Persian, Urdu and Pashto add.
EASTERN = "ګۍڼڤ۔٫٬" + between((0x6F0, 0x6F9))
_EXPECTED = ASCII + COMMON_PUNCTUATION + ARABIC + _NEIGHBOURS + HARAKAT + TATWEEL + _OCCASIONAL
#: The keys of a text's words, with a space for every other character.
spell = Translation(_key, _EXPECTED + QURANIC, _EXPECTED + EASTERN).ascii
#: The keys of the letters that never join the next.
ENDS_A_GROUP = spell(NEVER_JOIN_NEXT)


def key_pattern(pattern: str) -> re.Pattern[bytes]:
    """A regular expression for keys, from one that is written with Arabic letters."""
    return re.compile("".join([re.escape(_key(c)) if c in NUMBER_OF else c for c in pattern]).encode())


@loop
def index_of(letters: bytes) -> int:
    """The place of up to three letters in a trigram table."""
    index = 0
    for at in range(len(letters)):
        index = index << 6 | letters[at] & 63
    return index


def trigrams(key: bytes) -> list[int]:
    """The table index of each letter with its two neighbours."""
    index = key[0] & 63
    return [(index := (index << 6 | byte & 63) & 0x3FFFF) for byte in key[1:] + b"@"]
