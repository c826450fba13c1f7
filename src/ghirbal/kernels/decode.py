"""First stage: UTF-8 bytes to one 16-bit unit a character, a block at a time.

Arabic text changes between one-byte and two-byte characters at every space, so a decoder that branches on the
length mispredicts once a word. These loops have no branch that depends on the text.
"""

from typing import Any

import numpy as np

from ghirbal.kernels.compiled import stage, u8, u16, unsigned
from ghirbal.kernels.records import Record, layout
from ghirbal.kernels.shuffles import compress_store
from ghirbal.kernels.vectors import LANES, convert, full, load, prefetch, store, to_bitmask, where

# Characters in a block, at most. Scratch memory is a small multiple of this, however long a document is.
BLOCK = 1 << 15
# The length of a scratch array. A loop runs to the end of its last vector, and may look into the next.
ROOM = BLOCK + 3 * LANES
LINE_FEED, CARRIAGE_RETURN = 0x0A, 0x0D

# `narrow` keeps ASCII and the first half of the Arabic block. This stands for any other character.
RARE = 0x7F
NARROWED = np.array([*range(0x80), *range(0x600, 0x680)], np.uint16)

# A block may be all CR LF, which can count as one character.
DECODER = layout(padded=(u8, 2 * ROOM), units=(u16, ROOM))


def units_of(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-16-le"), np.uint16)


@stage
def after_bom(data: np.ndarray, start: int, stop: int) -> int:
    marked = stop - start >= 3 and data[start] == 0xEF and data[start + 1] == 0xBB and data[start + 2] == 0xBF
    return start + 3 * marked


@stage
def character_start(data: np.ndarray, place: int) -> int:
    """Where the character that holds the byte at `place` starts. At least three bytes come before it."""
    for start in range(place, place - 4, -1):
        if data[start] & 0xC0 != 0x80:
            return start
    return place


@stage
def character_at(data: np.ndarray, place: int, stop: int) -> tuple[int, int]:
    """Its code point and its length. What is beyond U+FFFF, or is not UTF-8, counts as a space."""
    lead = data[unsigned(place)]
    if 0xC0 <= lead < 0xE0 and place + 1 < stop:
        return (lead & 0x1F) << 6 | data[unsigned(place + 1)] & 0x3F, 2
    if 0xE0 <= lead < 0xF0 and place + 2 < stop:
        return (lead & 0xF) << 12 | (data[unsigned(place + 1)] & 0x3F) << 6 | data[
            unsigned(place + 2)
        ] & 0x3F, 3
    return lead if lead < 0x80 else 0x20, 1


@stage
def decode(data: np.ndarray, start: int, end: int, returns: bool, scratch: Record) -> tuple[int, bool]:
    """Fill `scratch.units`, with two vectors of zeros after. Returns how many, and whether all are valid.

    The CR of a CR LF is left out unless `returns`. A character beyond U+FFFF becomes a surrogate.
    """
    padded, units, size = scratch.padded, scratch.units, end - start
    # The copy has zeros on both sides, so no sequence, however broken, reads outside it.
    if end + LANES <= len(data):
        for i in range(0, size, LANES):
            store(padded, LANES + i, load(data, start + i))
    else:
        for i in range(size):
            padded[unsigned(LANES + i)] = data[unsigned(start + i)]
    for spare in (1, 2):
        store(padded, size + spare * LANES, full(u8(0), LANES))

    count = 0
    faults = edges = full(u8(0), LANES) != 0
    for i in range(LANES, LANES + size + 1, LANES):
        first, second, third = load(padded, i), load(padded, i + 1), load(padded, i + 2)
        prefetch(data, end + i)  # The next block or document, most often.
        single, long, trail = first < 0x80, first >= 0xE0, first & 0xC0 == 0x80
        middle = where(long, second, first)
        low = where(single, first, middle << 6 | where(long, third, second) & 0x3F)
        high = where(single, 0, middle >> 2 & 0x0F | where(long, first << 4, 0))
        unit = convert(where(first >= 0xF0, 0xD8, high), u16) << 8 | convert(low, u16)
        unwanted = (first == CARRIAGE_RETURN) & (second == LINE_FEED) & (not returns)
        count = compress_store(units, count, unit, ~(trail | unwanted))

        awaited = (load(padded, i - 1) >= 0xC0) | (load(padded, i - 2) >= 0xE0)
        faults |= (awaited | (load(padded, i - 3) >= 0xF0)) ^ trail
        edges |= (first >= 0xED) | (first & 0xDE == 0xC0)
    count -= LANES - size % LANES  # The zeros that filled the last vector.
    for spare in (0, 1):
        store(units, count + spare * LANES, full(u16(0), LANES))
    return count, not (to_bitmask(faults) or (to_bitmask(edges) and _is_no_character(padded, size)))


@stage
def _is_no_character(padded: np.ndarray, size: int) -> bool:
    """Whether a sequence is overlong, a surrogate or beyond Unicode. Only a few lead bytes can start one."""
    for i in range(LANES, LANES + size, LANES):
        first, second = load(padded, i), load(padded, i + 1)
        overlong = (
            (first & 0xFE == 0xC0) | (first == 0xE0) & (second < 0xA0) | (first == 0xF0) & (second < 0x90)
        )
        if to_bitmask(
            overlong | (first > 0xF4) | (first == 0xED) & (second > 0x9F) | (first == 0xF4) & (second > 0x8F)
        ):
            return True
    return False


@stage
def narrow(units: Any) -> Any:
    """Each unit as its place in `NARROWED`, or `RARE`. Twice as many bytes fit a vector."""
    low, high = convert(units, u8), convert(units >> 8, u8)
    return where((low < 0x80) & ((high == 0) | (high == 6)), where(high == 0, low, low | 0x80), RARE)
