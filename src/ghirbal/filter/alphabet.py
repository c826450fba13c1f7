"""One byte for each character: what the word stages see of a text.

An Arabic letter is `1 vv bbbbb`: five bits of base letter and two of spelling variant, so that one mask folds
the spelling of eight letters at once. Latin letters keep their ASCII codes, and the same mask folds their
case.
"""

import unicodedata
from functools import cache

import numpy as np

from ghirbal.kernels.decode import units_of

ARABIC = 0x80
LATIN = 0x40
FOLD = 0x9F

SKIPPED = 0  # Tatweel, invisible characters and most marks: they neither end a word nor count in it.
MARK = 0x20  # The eight from fathatan to sukun are skipped too, once they are counted.
SHORT_VOWELS = 0b10101000  # Of those, fatha, kasra and sukun.
SPACE = 1
DIGIT = 2
# From here up, each run of one sign is a token.
SIGNS = (".", "،", ",", "؛;", ":", "؟?", "!", "(", ")", '"“”«»„', "'‘’", "…", "%٪", "/", "—")
FULL_STOP = 3
SENTENCE_ENDS = tuple(FULL_STOP + SIGNS.index(signs) for signs in (".", "؟?", "!"))

# The first of each group is the folded spelling.
_LETTERS = "اأإآ ب ت ث ج ح خ د ذ ر ز س ش ص ض ط ظ ع غ ف ق ك ل م ن هة وؤ يىئ ء".split()  # noqa: SIM905
# Other keyboards and the Uthmani script write these for Arabic letters.
_SAME = {
    "\N{ARABIC LETTER ALEF WASLA}": "ا",
    "\N{ARABIC LETTER KEHEH}": "ك",
    "\N{ARABIC LETTER FARSI YEH}": "ي",
}
_LAM_ALEF = ARABIC | 30
_OTHER_LETTER = ARABIC | 31
# Letters of Persian, Urdu, Pashto, Kurdish, Sindhi or Uyghur that Arabic has no use for. Stored scorers were
# fitted with these apart from the letters for p, ch, v, zh and g, which dialects and foreign names use.
_FOREIGN = "ٹڈڑںےۓہۂټځڅډړږښګڼۍېڕڵۆێەٺٻٽٿڀڃڄڇڊڌڍڏڙڦڱڳڻۇۈۋ"
_FOREIGN_LETTER = _OTHER_LETTER | 0x60

_ARABIC_BLOCKS = ((0x0600, 0x0700), (0x0750, 0x0780), (0x08A0, 0x0900))
_LETTER_FORMS = ((0xFB50, 0xFC00), (0xFE80, 0xFEF5))
_INVISIBLE = (
    (0xAD, 0xAE),
    (0x061C, 0x061D),
    (0x200C, 0x2010),
    (0x202A, 0x202F),
    (0x2060, 0x206A),
    (0xFEFF, 0xFF00),
)


@cache
def codes() -> np.ndarray:
    """The code of every 16-bit unit. What is not listed separates words, as a space does."""
    table = np.full(1 << 16, SPACE, np.uint8)
    for start, stop in _ARABIC_BLOCKS:
        by_category = {"Lo": _OTHER_LETTER, "Mn": SKIPPED, "Lm": SKIPPED, "Nd": DIGIT}
        table[start:stop] = [by_category.get(unicodedata.category(chr(u)), SPACE) for u in range(start, stop)]
    for start, stop in (*_INVISIBLE, (0xFE70, 0xFE80)):
        table[start:stop] = SKIPPED
    for base, group in enumerate(_LETTERS, start=1):
        table[units_of(group)] = [ARABIC | variant << 5 | base for variant in range(len(group))]
    table[units_of("".join(_SAME))] = table[units_of("".join(_SAME.values()))]
    table[units_of(_FOREIGN)] = _FOREIGN_LETTER
    for start, stop in _LETTER_FORMS:
        bases = [unicodedata.normalize("NFKC", chr(u))[0] for u in range(start, stop)]
        table[start:stop] = table[units_of("".join(bases))]
    table[0xFEF5:0xFEFD] = _LAM_ALEF
    table[0x064B:0x0653] = range(MARK, MARK + 8)
    table[0x30:0x3A] = DIGIT
    table[0x41:0x5B] = range(0x41, 0x5B)
    table[0x61:0x7B] = range(0x61, 0x7B)
    for code, signs in enumerate(SIGNS, start=FULL_STOP):
        table[units_of(signs)] = code
    return table


def spell(text: str) -> bytes:
    """The codes of a text of characters below U+FFFF."""
    return codes()[units_of(text)].tobytes().translate(None, bytes([SKIPPED, *range(MARK, MARK + 8)]))
