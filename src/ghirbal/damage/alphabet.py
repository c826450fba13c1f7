"""The 63-letter alphabet in which every statistic is kept.

A word's *key* spells it in the bytes 0x41 to 0x7F, without marks or tatweel, so the low six bits of
three bytes index a trigram table. Keys are for comparing only and are never written back.
"""

from ghirbal.damage.characters import HARAKAT, LETTERS, MARKS, TATWEEL
from ghirbal.damage.codepage import ASCII, COMMON_PUNCTUATION, Translation

ARABIC = "ءآأؤإئابةتثجحخدذرزسشصضطظعغفقكلمنهوىي"
_NEIGHBOURS = "پچژگکیٹڈڑںھہےەۆێڕڵټډړږښځڅې"
_OTHER = 63

#: Each letter's number. 0 stands for the edge of a word.
NUMBER_OF = dict.fromkeys(LETTERS, _OTHER) | {c: n for n, c in enumerate(ARABIC + _NEIGHBOURS, 1)}
NUMBER_OF["\N{ARABIC LETTER ALEF WASLA}"] = NUMBER_OF["ا"]
#: What a word may hold that is no part of its spelling. The small waw and yeh are Qur'anic marks.
SILENT = MARKS + TATWEEL + "\N{ARABIC SMALL WAW}\N{ARABIC SMALL YEH}"
TRIGRAMS = 64**3


def _key(char: str) -> str:
    if char in NUMBER_OF:
        return chr(64 + NUMBER_OF[char])
    return "" if char in SILENT else " "


EXPECTED = ASCII + COMMON_PUNCTUATION + ARABIC + _NEIGHBOURS + HARAKAT + TATWEEL + "\u0670\u0671\u200c\u200f"
#: The keys of a text's words, with a space for every other character.
spell = Translation(_key, EXPECTED).ascii


def trigrams(key: bytes) -> list[int]:
    """The table index of each letter with its two neighbours."""
    index = key[0] & 63
    return [(index := (index << 6 | byte & 63) & 0x3FFFF) for byte in key[1:] + b"@"]
