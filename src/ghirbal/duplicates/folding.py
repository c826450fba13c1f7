"""The key by which texts are compared: their words, without what copies of one Arabic text differ in."""

import re
import unicodedata
from functools import cache

import numpy as np

_ALIKE = {
    "ا": "أإآٱٲٳ",
    # Hamza is written on waw, on yeh or alone in one and the same word, and often left off its seat. So all
    # of these are one letter, which five words in a row can well afford.
    "ي": "ىئؤوءیېےۍۓ",
    "ه": "ةہھەۀۃ",
    "ك": "کڪګ",
}
_FOLDED = {ord(variant): letter for letter, variants in _ALIKE.items() for variant in variants}
_FOLDED |= {zero + digit: str(digit) for zero in (0x0660, 0x06F0) for digit in range(10)}
_MARK = re.compile("[\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06dc\u06df-\u06e8\u06ea-\u06ed\u08ca-\u08ff]")
# Tatweel, the soft hyphen, joiners, direction controls and the byte order mark stand inside words.
_SILENT = re.compile("[\u0640\u00ad\u061c\u200c-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
# The scripts of India and South-East Asia write vowels as marks, which are part of a word there.
_LETTER = re.compile("[^\\W_]|[\u0300-\u036f\u0900-\u0963\u0966-\u109f]")
# Thai, Lao, Khmer, kana and Chinese have no spaces, so each character counts as a word.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1780-\u17ff\u3040-\u9fff]")
# Where a character can fold to others: the small alphabets, accented Latin, glyph forms and full widths.
_FOLDING = (*range(0x900), *range(0x1E00, 0x2070), *range(0xFB00, 0xFFF0))

#: A word's hash is a polynomial in this, of the code points of its folded letters.
BASE = 0x9E3779B97F4A7C15
#: For each character of the Basic Multilingual Plane: `hash * times + plus` adds it to a word.
TABLE = np.dtype(
    [("times", np.uint64), ("plus", np.uint64), ("weight", np.uint32), ("ends_word", np.bool_)], align=True
)


def fold(char: str) -> tuple[str | None, int]:
    """The letters that a character stands for, or None between words, and how much it adds to a text."""
    letters = unicodedata.normalize("NFKC", char).casefold() if ord(char) in _folding() else char
    letters = _SILENT.sub("", letters.replace(" ", "") or letters)
    bare = _MARK.sub("", letters).translate(_FOLDED)
    return (bare, len(letters)) if ord(char) < 0x10000 and all(map(_LETTER.match, bare)) else (None, 0)


@cache
def _folding() -> frozenset[int]:
    return frozenset(_FOLDING)


@cache
def table() -> np.ndarray:
    codes = np.arange(0x10000, dtype=np.uint32)
    plane = codes.tobytes().decode("utf-32-le", "surrogatepass")
    letter, alone = (np.zeros(len(codes), bool) for _ in range(2))
    for found, pattern in (letter, _LETTER), (alone, _UNSPACED):
        for run in re.finditer(f"(?:{pattern.pattern})+", plane):
            found[slice(*run.span())] = True
    rows = np.zeros(len(codes), TABLE)
    rows["times"], rows["plus"] = np.where(letter, np.uint64(BASE), np.uint64(1)), codes * letter
    rows["weight"], rows["ends_word"] = letter, ~letter | alone
    for code in _FOLDING:
        letters, weight = fold(chr(code))
        if letters != chr(code):
            times, plus = 1, 0
            for one in letters or "":
                times, plus = times * BASE % 2**64, (plus * BASE + ord(one)) % 2**64
            rows[code] = times, plus, weight, letters is None
    return rows
