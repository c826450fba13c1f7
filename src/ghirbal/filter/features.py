"""What the linear scorer sees of a text: four hashed features a token, each counted once in a window.

They are the word; its first two letters, last letter and length; the pair that it makes with the token
before, where words over four letters are cut down to those same letters; and the ending before it with its
own beginning. Vowel marks, line breaks and Latin words (placeholders such as [PHONE] among them) are unseen.
Changing any of this changes the meaning of stored weights: raise `mt.linear.FORMAT` and rebuild the model.
"""

from typing import Any, NamedTuple

import numpy as np

from ghirbal.filter.alphabet import ARABIC, DIGIT, LATIN, SPACE
from ghirbal.filter.compiled import at, stage, u8, u16, u32, u64
from ghirbal.filter.decode import ROOM
from ghirbal.filter.tokens import Tokens
from ghirbal.filter.vectors import select

# Cross-validated recall is the same with 20 bits and 4 points lower with 17. At 18 the weights fit in cache.
BITS = 18
PER_TOKEN = 4
# Counting a feature once keeps a page's topic words from outvoting its style. Counting it once per window,
# and not per document, keeps length out of the score.
WINDOW = 512


class Features(NamedTuple):
    """Scratch memory. Feature `f` of the `t`th token that the scorer sees is `hashed[f, t]`."""

    hashed: np.ndarray
    parts: np.ndarray
    wanted: np.ndarray
    last_use: np.ndarray


def features() -> Features:
    hashed, parts = np.zeros((2, PER_TOKEN, ROOM), u32)
    return Features(hashed, parts, np.zeros(ROOM, u8), np.zeros(1 << BITS, u16))


@stage
def hash_features(split: Tokens, length: int, scratch: Features) -> int:
    """Fill `scratch.hashed`, and return the number of tokens in it."""
    hashed, parts, wanted, _ = scratch
    words, shapes, outlines, edges = hashed[0], hashed[1], hashed[2], hashed[3]
    for t in range(length):
        head, tail = split.heads[at(t)], split.tails[at(t)]
        words[at(t)] = (head * u64(0x9E3779B97F4A7C15) + tail * u64(0xD6E8FEB86659FD93)) >> u64(32)
        outlines[at(t)] = head
    for t in range(length):
        start, last, letters = outlines[at(t)], split.lasts[at(t)], split.sizes[at(t)]
        first = u32(start & 0xFF)
        beginning = u32(start & 0xFFFF)
        ending = u32(last) if letters > 1 else first
        ends = u32(beginning | u32(last & 0xFF00) << 8)
        # A sign or a number is its code alone. Older systems put a space before a comma.
        sign = u32(first | u32((split.befores[at(t)] == SPACE) & (first != DIGIT)) << 5)
        arabic = first >= ARABIC
        words[at(t)] = words[at(t)] if arabic else sign
        shapes[at(t)] = u32(ends | u32(letters) << 24) if arabic else sign
        outlines[at(t)] = (start if letters <= 4 else u32(ends | 1 << 24)) if arabic else sign
        edges[at(t)] = u32(beginning | ending << 16) if arabic else u32(sign | sign << 16)
        wanted[at(t)] = arabic | (first < LATIN)

    count = 0
    for kind in range(PER_TOKEN):
        count = select(hashed[kind], wanted, length, parts[kind, 1:])
    for t in range(count):
        words[at(t)] = _index(parts[0, at(t + 1)], 0x9E3779B1)
        shapes[at(t)] = _index(parts[1, at(t + 1)], 0x85EBCA6B)
    for t in range(count):
        outlines[at(t)] = _index(_stir(parts[2, at(t)], 0x27D4EB2F) + parts[2, at(t + 1)], 0xC2B2AE35)
        edges[at(t)] = _index(parts[3, at(t)] & 0xFFFF0000 | parts[3, at(t + 1)] & 0xFFFF, 0x165667B1)
    return count


@stage
def window_count(tokens: int) -> int:
    """That many tokens make this many windows, all of one size."""
    return (tokens + WINDOW - 1) // WINDOW


@stage
def window_span(tokens: int, window: int) -> tuple[int, int]:
    return tokens * window // window_count(tokens), tokens * (window + 1) // window_count(tokens)


@stage
def note_uses(hashed: np.ndarray, start: int, stop: int, last_use: np.ndarray) -> None:
    """A pass of stores and then one of loads is faster than a set, and needs no clearing."""
    for t in range(start, stop):
        last_use[hashed[at(t)]] = t


@stage
def is_last_use(hashed: np.ndarray, t: int, last_use: np.ndarray) -> int:
    """1 or 0, after `note_uses`. As a comparison it would compile to a branch that mispredicts."""
    return (last_use[hashed[at(t)]] ^ t) - 1 >> 16 & 1


@stage
def _stir(key: Any, odd: Any) -> Any:
    product = u32(u32(key) * u32(odd))
    return u32(product ^ product >> u32(15))


@stage
def _index(key: Any, odd: Any) -> Any:
    return u32(_stir(key, odd) * u32(0x2C1B3C6D)) >> u32(32 - BITS)
