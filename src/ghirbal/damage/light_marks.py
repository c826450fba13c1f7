"""The model of the vowel marks that people add to text which has few: which letter of which word takes one.

They mark what a reader could mistake, such as an adverb's tanwin, a doubled letter or a passive verb. The
model of `vowels` knows what every letter is pronounced with, which says little of that. Here it is one
feature of a log-linear model. On unseen publishers, that picks the wrong letter of a word half as often.
"""

from collections.abc import Iterable
from functools import lru_cache

from ghirbal.damage import language, tables, vowels
from ghirbal.damage.alphabet import spell
from ghirbal.damage.hashed import ABSENT, look_up
from ghirbal.damage.tables import NAT
from ghirbal.damage.word_vectors import PATTERN_BITS

#: A weight is stored as a byte, in steps of which so many make a nat, with this for zero.
STEPS, ZERO = 16, 128
#: What a mark costs on a word that is as likely to take it as any. The likeliest words cost nothing.
ON_ANY_WORD = 5 * NAT

_FATHATAN, _SHADDA = "\N{ARABIC FATHATAN}", "\N{ARABIC SHADDA}"
#: At the end of a word these letters take no mark but a tanwin.
SILENT_ENDS = spell("اى")
# Parts of the five letters that have the marked one in their middle.
_WINDOWS = (1, 3), (2, 4), (1, 4), (0, 4), (1, 5)


def chief(marks: str) -> str:
    """The mark for whose sake a letter has the others."""
    return _FATHATAN if _FATHATAN in marks else _SHADDA if _SHADDA in marks else marks[0]


def letter_of(key: bytes, at: int, mark: str) -> int:
    """People write a tanwin on its alef or on the letter before. Both count as the alef."""
    return at + (mark == _FATHATAN and at == len(key) - 2 and key[-1] in SILENT_ENDS)


def features(key: bytes, at: int, mark: str) -> list[bytes]:
    """The first is the mark alone, whose weight is the bias."""
    after, padded = len(key) - 1 - at, b"  " + key + b"  "
    around, is_last = padded[at : at + 5], int(after == 0)
    found = (
        b"",
        b"word %d %b" % (at, key),
        b"pattern %d %b" % (at, key[:1] + key[1:].translate(PATTERN_BITS)),
        b"letter %d %d %b" % (min(at, 3), min(after, 3), around[2:3]),
        *(b"near %d %b" % (start, around[start:end]) for start, end in _WINDOWS),
        b"start %d %b" % (min(at, 5), key[:2]),
        b"end %d %b" % (min(after, 5), key[-2:]),
        b"class %d %d" % (language.word_class(key), min(after, 2) if at else 3),
        b"cost %d %d %d" % (language.cost(key) // (2 * NAT), min(len(key), 6), is_last),
        b"stem %d %b" % (language.cost(key[:-1]) // (2 * NAT), key[-1:] * is_last),
        b"vowel %d" % min(vowels.cost(key, at, mark) // 3, 12),
    )
    return [mark.encode() + feature for feature in found]


@lru_cache(maxsize=1 << 16)
def cost(key: bytes, at: int, marks: str) -> int:
    """What it costs for the letter `key[at]` to carry some marks."""
    table, mark = tables.hashed("light_marks"), chief(marks)
    weights = (look_up(table, feature) for feature in features(key, letter_of(key, at, mark), mark))
    odds = sum([weight - ZERO for weight in weights if weight != ABSENT])
    return max(ON_ANY_WORD - round(odds * NAT / STEPS), 0)


def cost_of_word(key: bytes, by_letter: Iterable[str]) -> int:
    return sum([cost(key, at, marks) for at, marks in enumerate(by_letter) if marks])
