"""The model of the language: what a word costs, and what it gains from the word before it.

A cost is -log P in quarter nats, so the lower, the likelier. Words are given as keys (`alphabet.spell`).
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ghirbal.damage import tables
from ghirbal.damage.alphabet import spell
from ghirbal.damage.memo import remembered
from ghirbal.damage.tables import NAT

LONGEST_WORD = 24
#: Keys for what stands between Arabic words. No word is spelt with these bytes.
NUMBER, LATIN, STOP, COMMA = OTHER_TOKENS = b"0", b"1", b".", b","
#: Words fall into classes by the company that they keep. Class 0 is the edge of a line.
CLASSES = 128
#: Gains are stored as bytes, with this one for zero.
NO_GAIN = 128

_PREFIXES = set(spell("و ف ب ل ك س ال وال بال فال كال وب ول وس لل ولل هال عال").split())
_SUFFIXES = set(spell("ه ها هم هما هن كم نا ني ك ي ة ا ات ين ون ان ية وا و ش").split())
# About one word in fifty is not in the lexicon, and one in fifty takes a given affix.
_UNLISTED = _AFFIX = 4 * NAT
# Both are common in posts and chats, where a writer who does it once does it throughout.
_ELONGATED = _ORNAMENTAL = 5 * NAT
_REPEATS = re.compile(rb"(.)\1+")
_ELONGATION = re.compile(rb"(.)\1\1|([%b])\2" % re.escape(spell("اآويه")))
# Letters that are picked for their look or are at hand on a Persian keyboard, and hamzas that are misplaced.
_PLAINER = bytes.maketrans(spell("آأإگکیپچڤھہۆ"), spell("اااككيبجفههو"))
# What two words lose by never having been seen side by side.
_UNSEEN_PAIR = NAT // 2


def sum_of_trigrams(table: memoryview, key: bytes, index: int) -> int:
    """`alphabet.trigrams` summed over a table in half the time. `index` is what comes before `key`."""
    total = 0
    for byte in key:
        index = (index & 0xFFF) << 6 | byte & 63
        total += table[index]
    return total + table[(index & 0xFFF) << 6]


def listed_cost(key: bytes) -> int | None:
    """The cost of a word that the lexicon has exactly so."""
    return tables.hashed("words").get(key)


def _plainer_spellings(key: bytes) -> Iterator[tuple[bytes, int]]:
    """The words that `key` may be a form of, each with what that form costs."""
    for size in range(1, min(len(key) - 2, 4)):
        if key[:size] in _PREFIXES:
            yield key[size:], _AFFIX
        if key[-size:] in _SUFFIXES:
            yield key[:-size], _AFFIX
    if (plain := key.translate(_PLAINER)) != key:
        yield plain, _ORNAMENTAL
    if _ELONGATION.search(plain):
        yield _REPEATS.sub(rb"\1", plain), _ELONGATED


@remembered
def known_cost(key: bytes) -> int | None:
    """The cost of a word that the lexicon has: as it is, or without one affix, elongation or ornament."""
    look_up = tables.hashed("words").get
    if (best := look_up(key)) is None and len(key) <= LONGEST_WORD:
        for plainer, price in _plainer_spellings(key):
            if (found := look_up(plainer)) is not None and (best is None or found + price < best):
                best = found + price
    return best


def spelling_cost(key: bytes) -> int:
    """The cost of a word that the lexicon lacks, from its letters."""
    return _UNLISTED + sum_of_trigrams(tables.numbers("spelling"), key, 0)


@remembered
def cost(key: bytes) -> int:
    """The cost of any word."""
    if (listed := listed_cost(key)) is not None:
        return listed
    known, spelt = known_cost(key), spelling_cost(key)
    return spelt if known is None or spelt < known else known


def ends(key: bytes) -> int:
    """The trigram index of a word's first two letters and its last."""
    return (key[0] & 63) << 12 | (key + b"@")[1] % 64 << 6 | key[-1] & 63


def word_class(key: bytes) -> int:
    return tables.words("word_classes").get(key) or tables.numbers("classes_by_ends")[ends(key)]


@remembered
def token_class(key: bytes) -> int:
    return CLASSES + OTHER_TOKENS.index(key) if key in OTHER_TOKENS else word_class(key)


def pair_gain(left: bytes, right: bytes) -> int:
    """How much likelier `right` is after `left` than anywhere: their pointwise mutual information."""
    if (gain := tables.hashed("word_pairs").get(left + b" " + right)) is not None:
        return gain - NO_GAIN
    row = token_class(left) * (CLASSES + len(OTHER_TOKENS))
    return tables.numbers("class_pair_gains")[row + token_class(right)] - _UNSEEN_PAIR


def order_gain(keys: Sequence[bytes]) -> int:
    """How much likelier some words are in this order than apart."""
    return sum([pair_gain(left, right) for left, right in pairwise(keys)])
