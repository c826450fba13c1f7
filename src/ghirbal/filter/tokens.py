"""Second stage: characters to tokens, which are Arabic words, Latin words, numbers and runs of one sign."""

from typing import Any

import numpy as np

from ghirbal.filter.alphabet import ARABIC, LATIN, MARK, SHORT_VOWELS, SKIPPED, SPACE
from ghirbal.kernels.compiled import stage, u8, u16, u32, u64, unsigned
from ghirbal.kernels.decode import RARE, ROOM, narrow
from ghirbal.kernels.records import Record, layout
from ghirbal.kernels.shuffles import compress_store, table_lookup
from ghirbal.kernels.vectors import (
    LANES,
    TOKEN_LANES,
    convert,
    count_true,
    full,
    iota,
    load,
    load_number,
    load_tokens,
    reduce_or,
    store,
    to_bitmask,
    trailing_zeros,
    where,
)

# Zeros before the first item of some arrays, so that a stage may look back without a test.
BEHIND = 16

# What `split` leaves for the later stages, one item a token. Empty tokens fill the last vector.
TOKENS = layout(
    firsts=(u32, ROOM),  # A token's first code, at `BEHIND + t`.
    spaced=(u32, ROOM),  # 1 if a space comes before it.
    lasts=(u32, ROOM),  # Its last two codes.
    sizes=(u32, ROOM),
    heads=(u64, ROOM),  # Its first eight codes as one integer,
    tails=(u64, ROOM),  # and its next eight.
    # Only this module uses the rest.
    unskipped=(u8, ROOM),
    codes=(u8, ROOM),
    starts=(u16, ROOM),
    stops=(u16, ROOM),  # At `BEHIND + t`.
)


@stage
def split(units: np.ndarray, size: int, known: Record, tokens: Record, found: Record) -> int:
    """Fill `tokens` from `units[:size]`, count the marks, and return how many tokens."""
    codes, starts, stops = tokens.codes, tokens.starts, tokens.stops
    _spell(units, size, known, tokens.unskipped)
    length, count, closed = _skip(tokens.unskipped, size, codes, found), 0, BEHIND
    for i in range(0, length, LANES):
        left, right = _kind(load(codes, i)), _kind(load(codes, i + 1))
        places = iota(u16(i + 1), LANES)
        count = compress_store(starts, count, places, (left != right) & (right != SPACE))
        closed = compress_store(stops, closed, places, (left != right) & (left != SPACE))
    store(starts, count, full(u16(0), TOKEN_LANES))
    store(stops, closed, full(u16(0), TOKEN_LANES))

    for t in range(count):
        start = starts[unsigned(t)]
        tokens.heads[unsigned(t)] = load_number(codes, start, u64)
        tokens.tails[unsigned(t)] = load_number(codes, start + 8, u64)
        tokens.lasts[unsigned(t)] = load_number(codes, stops[unsigned(BEHIND + t)] - 2, u16)
    for t in range(0, count, TOKEN_LANES):
        first = load_tokens(starts, t)
        sizes = load_tokens(stops, BEHIND + t) - first
        width = convert(sizes, u64) * 8
        heads = load_tokens(tokens.heads, t) & _low_bits(width)
        store(tokens.heads, t, heads)
        store(tokens.tails, t, load_tokens(tokens.tails, t) & _low_bits(where(width > 64, width - 64, 0)))
        store(tokens.firsts, BEHIND + t, convert(heads, u32) & 0xFF)
        store(tokens.spaced, t, first != load_tokens(stops, BEHIND + t - 1))
        store(tokens.sizes, t, sizes)
    return count


@stage
def _spell(units: np.ndarray, size: int, known: Record, codes: np.ndarray) -> None:
    for i in range(0, size, LANES):
        common = narrow(load(units, i))
        store(codes, i, table_lookup(known.common_codes, common))
        rare = to_bitmask(common == RARE)
        while rare:
            place, rare = unsigned(i + trailing_zeros(rare)), rare & rare - u64(1)
            codes[place] = known.codes[units[place]]


@stage
def _skip(unskipped: np.ndarray, size: int, codes: np.ndarray, found: Record) -> int:
    """Leave in `codes` what words are made of, between spaces. Returns where the closing spaces start."""
    codes[0], length = SPACE, 1
    marks = short_vowels = 0
    kinds = full(u8(0), LANES)
    for i in range(0, size, LANES):
        code = load(unskipped, i)
        mark = code & 0xF8 == MARK
        length = compress_store(codes, length, code, ~mark & (code != SKIPPED))
        kind = where(mark, 1 << (code & 7), 0)
        kinds |= kind
        marks += count_true(mark)
        short_vowels += count_true(kind & SHORT_VOWELS != 0)
    store(codes, length, full(u8(SPACE), LANES))
    found.marks += marks
    found.short_vowels += short_vowels
    found.mark_bits |= reduce_or(kinds)
    return length


@stage
def _kind(codes: Any) -> Any:
    return where(codes >= ARABIC, ARABIC, where(codes >= LATIN, LATIN, codes))


@stage
def _low_bits(count: Any) -> Any:
    return ~where(count < 64, -1 << count, 0)
