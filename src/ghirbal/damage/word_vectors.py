"""The vectors that say how well two words go together, and how a word finds its own.

A word has one vector as the left of a pair and one as the right. The dot product of two words' vectors is
their pointwise mutual information. A word's vectors are sums over its parts: its first letters, its last
letters, its pattern, and the word itself if it is common. In Arabic those parts show the article, the
prepositions, the gender and the part of speech, so words that were never seen together still agree or clash.
"""

from typing import NamedTuple

from ghirbal.damage import tables
from ghirbal.damage.alphabet import index_of, spell
from ghirbal.damage.hashed import ABSENT, look_up
from ghirbal.damage.tables import NAT
from ghirbal.kernels.tiered import loop

# On unseen publishers, 16 numbers do worse and 64 no better.
SIZE = 32
#: The numbers are stored as signed bytes, with this for one.
ONE = 32
#: Rows are numbered in so many bits. Row 0 is all zeros.
ROW_BITS = 16
#: The most letters that a start or an end has.
AFFIX_LETTERS = 3
#: No pair gains or loses more.
MOST_GAIN = 8 * NAT

# The letters that Arabic adds to a root, in groups that play one part. All others are written alike.
_ADDED_LETTERS = "اأإآ", "وؤ", "يىئ", "ة", "ت", "ل"
_ROOT_LETTER, _PATTERN_LETTERS = 7, 6
_GROUP_OF = {key: number for number, group in enumerate(_ADDED_LETTERS, 1) for key in spell(group)}
#: By a key's byte, its three bits in a pattern.
PATTERN_BITS = memoryview(bytes(_GROUP_OF.get(byte, _ROOT_LETTER) for byte in range(256)))


class WordVectors(NamedTuple):
    #: Each row is a left vector and then a right one.
    rows: memoryview
    #: The row of a common word holds the sum of all its parts.
    row_of_word: memoryview
    #: The row of some letters holds the sum over them and the shorter starts or ends.
    row_of_start: memoryview
    row_of_end: memoryview
    row_of_pattern: memoryview
    pattern_bits: memoryview


def load() -> WordVectors:
    by_part = (tables.numbers(f"row_of_{part}").cast("H") for part in ("start", "end", "pattern"))
    start, end, pattern = by_part
    return WordVectors(
        tables.mapped("word_vectors"), tables.hashed("row_of_word"), start, end, pattern, PATTERN_BITS
    )


@loop
def pattern_of(pattern_bits: memoryview, key: bytes) -> int:
    """The last letters of a word with its root blanked out, as an index of a trigram table's size."""
    pattern = 0
    for at in range(max(len(key) - _PATTERN_LETTERS, 0), len(key)):
        pattern = pattern << 3 | pattern_bits[key[at]]
    return pattern


@loop
def _places(known: WordVectors, key: bytes, side: int) -> tuple[int, int, int]:
    """Where in the rows three vectors start whose sum is the word's. `side` is 0 for the left."""
    first, second, third = look_up(known.row_of_word, key, ROW_BITS), 0, 0
    if first == ABSENT:
        first = known.row_of_start[index_of(key[:AFFIX_LETTERS])]
        second = known.row_of_end[index_of(key[-AFFIX_LETTERS:])]
        third = known.row_of_pattern[pattern_of(known.pattern_bits, key)]
    return (2 * first + side) * SIZE, (2 * second + side) * SIZE, (2 * third + side) * SIZE


@loop
def gain(known: WordVectors, left: bytes, right: bytes) -> int:
    """How much likelier `right` is after `left` than anywhere, in quarter nats."""
    rows, ours, theirs = known.rows, _places(known, left, 0), _places(known, right, 1)
    # The compiler turns a loop over slices into vector instructions, which it does not do for offsets.
    a, b, c = rows[ours[0] :], rows[ours[1] :], rows[ours[2] :]
    x, y, z = rows[theirs[0] :], rows[theirs[1] :], rows[theirs[2] :]
    product = 0
    for at in range(SIZE):
        product += (a[at] + b[at] + c[at]) * (x[at] + y[at] + z[at])
    rounded = (product * NAT + ONE * ONE // 2) // (ONE * ONE)
    return max(-MOST_GAIN, min(rounded, MOST_GAIN))
