"""Second stage: characters to tokens, which are Arabic words, Latin words, numbers and runs of one sign."""

from typing import Any, NamedTuple

import numpy as np

from ghirbal.filter.alphabet import ARABIC, LATIN, SKIPPED, SPACE
from ghirbal.filter.compiled import at, load8, stage, u64
from ghirbal.filter.decode import BLOCK, PADDING, u8

# The first 0 to 8 bytes of a little-endian integer.
_FIRST = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)


class Tokens(NamedTuple):
    """Scratch memory for `split`. Token `t` is `codes[starts[t]:stops[t]]`."""

    codes: np.ndarray
    edges: np.ndarray
    starts: np.ndarray
    stops: np.ndarray
    heads: np.ndarray  # A token's first eight codes as one integer,
    tails: np.ndarray  # and its next eight.


def tokens() -> Tokens:
    kinds = (np.uint8, np.uint8, np.uint16, np.uint16, np.uint64, np.uint64)
    return Tokens(*(np.zeros(BLOCK + 2 * PADDING, kind) for kind in kinds))


@stage
def split(units: np.ndarray, size: int, alphabet: np.ndarray, scratch: Tokens) -> int:
    """Fill `scratch` from `units[:size]`, and return the number of tokens."""
    codes, edges, starts, stops, heads, tails = scratch
    # Each loop stores at every step and moves on only where it should, in place of a branch.
    codes[0] = SPACE
    length = 1
    for i in range(size):
        code = alphabet[units[at(i)]]
        codes[at(length)] = code
        length += code != SKIPPED
    codes[at(length)] = SPACE

    for i in range(length):
        left, right = codes[at(i)], codes[at(i + 1)]
        left, right = min(left, u8(ARABIC)), min(right, u8(ARABIC))
        left = u8(LATIN) if left & LATIN else left
        right = u8(LATIN) if right & LATIN else right
        edges[at(i)] = (left != right) & (right != SPACE) | ((left != right) & (left != SPACE)) << 1

    count = closed = 0
    for i in range(length):
        edge = edges[at(i)]
        starts[at(count)] = stops[at(closed)] = i + 1
        count += edge & 1
        closed += edge >> 1

    for t in range(count):
        start = np.int64(starts[at(t)])
        letters = stops[at(t)] - start
        first = min(letters, 8)
        heads[at(t)] = load8(codes, start) & _FIRST[at(first)]
        tails[at(t)] = load8(codes, start + 8) & _FIRST[at(min(letters - first, 8))]
    return count


@stage
def mix(left: Any, right: Any) -> int:
    """Hash two 64-bit integers. The high bits are the good ones."""
    return (u64(left) ^ u64(left) >> u64(29)) * u64(0x9E3779B97F4A7C15) + u64(right) * u64(0xD6E8FEB86659FD93)
