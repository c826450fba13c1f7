"""What the linear scorer sees of a text: four hashed features a token, each counted once in a window.

They are the word; its first two letters, last letter and length; the pair that it makes with the token
before, where words over four letters are cut down to those same letters; and the ending before it with its
own beginning. Vowel marks, line breaks and Latin words (placeholders such as [PHONE] among them) are unseen.
Changing any of this changes the meaning of stored weights: raise `linear.FORMAT` and rebuild the model.
"""

from typing import Any

import numpy as np

from ghirbal.filter.alphabet import ARABIC, DIGIT, LATIN
from ghirbal.filter.tokens import BEHIND
from ghirbal.kernels.compiled import stage, u8, u16, u32, u64, unsigned
from ghirbal.kernels.decode import ROOM
from ghirbal.kernels.records import Record, layout
from ghirbal.kernels.shuffles import compress_store
from ghirbal.kernels.vectors import (
    LANES,
    TOKEN_LANES,
    convert,
    count_true,
    full,
    load,
    load_tokens,
    reduce_add,
    store,
    where,
)

# Cross-validated recall is the same with 20 bits and 4 points lower with 17. At 18 the weights fit in cache.
BITS = 18
PER_TOKEN = 4
# Counting a feature once keeps a page's topic words from outvoting its style. Counting it once per window,
# and not per document, keeps length out of the score.
WINDOW = 512
# The scorer abstains under this many Arabic words.
MIN_WORDS = 20

FEATURES = layout(
    hashed=(u32, (PER_TOKEN, ROOM)),  # Feature `f` of the `t`th token that the scorer sees, at `[f, t]`.
    parts=(u32, (PER_TOKEN, ROOM)),
    # By feature: its weight plus 128 in the high byte, and in the low one the last pass that met it. Apart,
    # they would cost two cache misses.
    entries=(u16, 1 << BITS),
    passes=(u8, (1,)),  # Set it to 0 to have the weights read anew. To NumPy 1, (u8, 1) is a scalar.
    met=(u16, ROOM),  # Each token's entry, as a pass found it.
)


@stage
def hash_features(tokens: Record, length: int, scratch: Record) -> int:
    """Fill `scratch.hashed`, and return the number of tokens in it."""
    hashed, parts, count = scratch.hashed, scratch.parts, BEHIND
    for t in range(0, length, TOKEN_LANES):
        head, tail = load_tokens(tokens.heads, t), load_tokens(tokens.tails, t)
        word = convert(head * u64(0x9E3779B97F4A7C15) + tail * u64(0xD6E8FEB86659FD93) >> 32, u32)
        last, letters = load_tokens(tokens.lasts, t), load_tokens(tokens.sizes, t)
        start = convert(head, u32)
        first, beginning = start & 0xFF, start & 0xFFFF
        ends = beginning | (last & 0xFF00) << 8
        outline = where(letters <= 4, start, ends | 1 << 24)
        edges = beginning | where(letters > 1, last, first) << 16
        # A sign or a number is its code alone. Older systems put a space before a comma.
        sign = where(first == DIGIT, first, first | load_tokens(tokens.spaced, t) << 5)
        arabic = first >= ARABIC
        wanted = arabic | (first < LATIN) & (letters > 0)
        compress_store(parts[0], count, where(arabic, word, sign), wanted)
        compress_store(parts[1], count, where(arabic, ends | letters << 24, sign), wanted)
        compress_store(parts[2], count, where(arabic, outline, sign), wanted)
        count = compress_store(parts[3], count, where(arabic, edges, sign | sign << 16), wanted)

    for t in range(BEHIND, count, TOKEN_LANES):
        pair = _stir(load_tokens(parts[2], t - 1), 0x27D4EB2F) + load_tokens(parts[2], t)
        joint = load_tokens(parts[3], t - 1) & 0xFFFF0000 | load_tokens(parts[3], t) & 0xFFFF
        store(hashed[0], t - BEHIND, _index(load_tokens(parts[0], t), 0x9E3779B1))
        store(hashed[1], t - BEHIND, _index(load_tokens(parts[1], t), 0x85EBCA6B))
        store(hashed[2], t - BEHIND, _index(pair, 0xC2B2AE35))
        store(hashed[3], t - BEHIND, _index(joint, 0x165667B1))
    return count - BEHIND


@stage
def window_count(tokens: int, most: int) -> int:
    """That many tokens make this many windows, all of one size."""
    return (tokens + most - 1) // most


@stage
def window_span(tokens: int, window: int, most: int) -> tuple[int, int]:
    count = window_count(tokens, most)
    return tokens * window // count, tokens * (window + 1) // count


@stage
def mark_seen(hashed: np.ndarray, start: int, stop: int, weights: np.ndarray, scratch: Record) -> int:
    """Fill `scratch.met[start:stop]`. Returns the low byte of those that repeat an earlier feature."""
    entries = scratch.entries
    if scratch.passes[0] in (0, 255):
        for i in range(0, len(entries), LANES):
            store(entries, i, convert(load(weights, i) + 128, u16) << 8)
        scratch.passes[0] = 0
    scratch.passes[0] += 1
    this = scratch.passes[0]
    for t in range(start, stop):
        feature = hashed[unsigned(t)]
        scratch.met[unsigned(t)] = entry = entries[feature]
        entries[feature] = entry & 0xFF00 | this
    store(scratch.met, stop, full(u16(this), LANES))
    return this


@stage
def weigh(length: int, weights: np.ndarray, scratch: Record, found: Record) -> None:
    for window in range(window_count(length, WINDOW)):
        start, stop = window_span(length, window, WINDOW)
        distinct, sums = 0, full(u16(0), LANES)
        for kind in range(PER_TOKEN):
            again = mark_seen(scratch.hashed[kind], start, stop, weights, scratch)
            for t in range(start, stop, LANES):
                entry = load(scratch.met, t)
                distinct += count_true(entry & 0xFF != again)
                sums += where(entry & 0xFF != again, entry >> 8, 0)
        found.weight += reduce_add(convert(sums, u32)) - 128 * distinct
        found.features += distinct
    found.feature_tokens += length


@stage
def _stir(key: Any, odd: int) -> Any:
    return key * odd ^ key * odd >> 15


@stage
def _index(key: Any, odd: int) -> Any:
    return _stir(key, odd) * 0x2C1B3C6D >> 32 - BITS
