"""Second stage: characters to tokens, which are Arabic words, Latin words, numbers and runs of one sign."""

from typing import NamedTuple

import numpy as np

from ghirbal.filter.alphabet import ARABIC, LATIN, SPACE
from ghirbal.filter.compiled import at, stage, u8, u16, u64
from ghirbal.filter.decode import ROOM
from ghirbal.filter.vectors import load8, select

# Zeros before `Tokens.firsts`, so that a stage may look back without a test.
LOOK_BACK = 2


class Tokens(NamedTuple):
    """What `split` leaves for the later stages: the text's codes, then one item a token."""

    codes: np.ndarray
    firsts: np.ndarray  # A token's first code, at `t + LOOK_BACK`.
    befores: np.ndarray  # The code before it.
    lasts: np.ndarray  # Its last two codes.
    sizes: np.ndarray
    heads: np.ndarray  # Its first eight codes as one integer,
    tails: np.ndarray  # and its next eight.
    # Only `split` uses the rest.
    starts: np.ndarray
    stops: np.ndarray
    unskipped: np.ndarray
    opens: np.ndarray
    closes: np.ndarray
    places: np.ndarray


def tokens() -> Tokens:
    kinds = (u8, u8, u8, u16, u16, u64, u64, u16, u16, u8, u8, u8, u16)
    made = Tokens(*(np.zeros(ROOM, kind) for kind in kinds))
    made.places[:] = np.arange(1, len(made.places) + 1)
    return made


@stage
def split(units: np.ndarray, size: int, alphabet: np.ndarray, scratch: Tokens) -> int:
    """Fill `scratch` from `units[:size]`, and return the number of tokens."""
    codes, firsts, befores, lasts, sizes, heads, tails, starts, stops, unskipped, opens, closes, places = (
        scratch
    )
    for i in range(size):
        unskipped[at(i)] = alphabet[units[at(i)]]
    length = 1 + select(unskipped, unskipped, size, codes[1:])  # SKIPPED is 0.
    codes[0] = codes[length] = SPACE

    for i in range(length):
        left, right = _kind(codes[at(i)]), _kind(codes[at(i + 1)])
        opens[at(i)], closes[at(i)] = (left != right) & (right != SPACE), (left != right) & (left != SPACE)
    count = select(places, opens, length, starts)
    select(places, closes, length, stops)

    for t in range(count):
        start = np.int64(starts[at(t)])
        heads[at(t)], tails[at(t)] = load8(codes, start), load8(codes, start + 8)
        lasts[at(t)] = load8(codes, stops[at(t)] - 2)
        befores[at(t)], firsts[at(t + LOOK_BACK)] = codes[at(start - 1)], codes[at(start)]
    for t in range(count):
        letters = sizes[at(t)] = u16(stops[at(t)] - starts[at(t)])
        heads[at(t)] &= _first_bytes(letters)
        tails[at(t)] &= _first_bytes(max(letters, 8) - 8)
    return count


@stage
def _kind(code: int) -> int:
    return u8(ARABIC if code >= ARABIC else LATIN if code >= LATIN else code)


@stage
def _first_bytes(count: int) -> int:
    return (u64(1) << u64(8 * count)) - u64(1) if count < 8 else ~u64(0)
