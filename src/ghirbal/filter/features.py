"""What the linear scorer sees of a text: four hashed features a token, each counted once in a window.

They are the word; its first two letters, last letter and length; the pair that it makes with the token
before, where words over four letters are cut down to those same letters; and the ending before it with its
own beginning. Vowel marks, Latin words (placeholders such as [PHONE] among them) and line breaks are not
there to be seen. Changing any of this changes the meaning of stored weights: raise `mt.linear.FORMAT` and
rebuild the model.
"""

from typing import NamedTuple

import numpy as np

from ghirbal.filter.alphabet import ARABIC, DIGIT, LATIN, SPACE
from ghirbal.filter.compiled import at, load8, stage, u64
from ghirbal.filter.tokens import Tokens, mix

# Cross-validated recall is the same with 20 bits and 4 points lower with 17. At 18 the weights fit a core's
# cache.
BITS = 18
PER_TOKEN = 4
# Counting a feature once keeps a page's topic words from outvoting its style. Counting it once per window,
# and not per document, keeps length out of the score.
WINDOW = 512


class Features(NamedTuple):
    """Scratch memory for `window_features`."""

    hashed: np.ndarray
    seen: np.ndarray  # A bit for each feature.


def features() -> Features:
    return Features(np.zeros(PER_TOKEN * (WINDOW + 1), np.uint32), np.zeros(1 << BITS - 6, np.uint64))


@stage
def window_count(length: int) -> int:
    """`length` tokens make this many windows, all of one size."""
    return (length + WINDOW - 1) // WINDOW


@stage
def window_features(split: Tokens, length: int, window: int, scratch: Features) -> tuple[int, int]:
    """Fill `scratch.hashed` with one window's distinct features. Returns their number, and that of tokens."""
    hashed, seen = scratch
    windows = window_count(length)
    size = 0
    last_outline = last_ending = u64(0)
    for t in range(length * window // windows, length * (window + 1) // windows):
        start, stop = np.int64(split.starts[at(t)]), np.int64(split.stops[at(t)])
        head, letters = split.heads[at(t)], u64(stop - start)
        first = head & u64(0xFF)
        if first >= ARABIC:
            word = mix(head, split.tails[at(t)])
            beginning = head & u64(0xFFFF)
            ending = load8(split.codes, stop - 2) & u64(0xFFFF) if letters > 1 else head
            ends = beginning | ending >> u64(8) << u64(16) | u64(1 << 32)
            outline = head if letters <= 4 else ends
            shape = ends | letters << u64(40)
        elif first >= LATIN:
            continue
        else:
            # Older systems put a space before a comma.
            spaced = (split.codes[at(start - 1)] == SPACE) & (first != DIGIT)
            word = beginning = ending = outline = shape = first | u64(spaced) << u64(5)
        hashed[at(size)] = _index(word, 1)
        hashed[at(size + 1)] = _index(shape, 2)
        hashed[at(size + 2)] = _index(outline ^ last_outline << u64(31), 3)
        hashed[at(size + 3)] = _index(beginning | last_ending << u64(16), 4)
        size += PER_TOKEN
        last_outline, last_ending = outline, ending

    for i in range(len(seen)):
        seen[i] = 0
    distinct = 0
    for i in range(size):
        index = u64(hashed[at(i)])
        bits, bit = seen[index >> u64(6)], u64(1) << (index & u64(63))
        seen[index >> u64(6)] = bits | bit
        hashed[at(distinct)] = index
        distinct += bits & bit == 0
    return distinct, size // PER_TOKEN


@stage
def _index(key: int, kind: int) -> int:
    return (key + u64(kind)) * (u64(0x9E3779B97F4A7C15) * u64(2 * kind + 1)) >> u64(64 - BITS)
