"""First stage: UTF-8 bytes to one 16-bit unit a character, a block at a time.

Arabic text changes between one-byte and two-byte characters at every space, so a decoder that branches on the
length mispredicts once a word. These loops have no branch that depends on the text.
"""

from typing import NamedTuple

import numpy as np

from ghirbal.filter.compiled import at, stage, u8, u16
from ghirbal.filter.vectors import SPARE, select

# Bytes in a block. Scratch memory is a small multiple of this, however long a document is.
BLOCK = 1 << 15
# Zero units that follow the last character, so that a stage may look ahead without a test.
PADDING = 32
# The size of a scratch array. A block has no more characters or tokens than bytes.
ROOM = BLOCK + PADDING + SPARE
# Stands for any character beyond U+FFFF. No valid text holds a surrogate.
ASTRAL = 0xD800


class Decoder(NamedTuple):
    """Scratch memory for `decode`. One thread uses it at a time."""

    padded: np.ndarray
    wide: np.ndarray
    leads: np.ndarray
    units: np.ndarray


def decoder() -> Decoder:
    return Decoder(*(np.zeros(ROOM, kind) for kind in (u8, u16, u8, u16)))


@stage
def block_end(data: np.ndarray, start: int, stop: int) -> int:
    """Where the block at `start` ends: after a line, else after a space, else between characters."""
    if stop - start <= BLOCK:
        return stop
    limit = start + BLOCK
    for separator in (0x0A, 0x20):
        for end in range(limit, limit - BLOCK // 2, -1):
            if data[end - 1] == separator:
                return end
    for end in range(limit, limit - 4, -1):
        if data[end] & 0xC0 != 0x80:
            return end
    return limit


@stage
def decode(data: np.ndarray, start: int, end: int, scratch: Decoder) -> tuple[int, bool]:
    """Fill `scratch.units` from one block. Returns the number of characters, and whether all were valid."""
    padded, wide, leads, units = scratch
    size = end - start
    # The copy has three zeros before it and more after, so no sequence, however broken, reads outside it.
    for i in range(size):
        padded[at(i + 3)] = data[at(start + i)]
    for i in range(8):
        padded[at(size + 3 + i)] = 0

    for i in range(size):
        lead = u16(padded[at(i + 3)])
        two = u16((lead & 0x1F) << 6 | padded[at(i + 4)] & 0x3F)
        three = u16(two << 6 | padded[at(i + 5)] & 0x3F)
        unit = lead if lead < 0x80 else two
        unit = three if lead >= 0xE0 else unit
        wide[at(i)] = u16(ASTRAL) if lead >= 0xF0 else unit
        leads[at(i)] = lead & 0xC0 != 0x80

    count = select(wide, leads, size, units)
    for i in range(PADDING):
        units[at(count + i)] = 0
    return count, _is_plain(padded, size) or _is_valid(padded, size)


@stage
def _is_plain(padded: np.ndarray, size: int) -> bool:
    """A quick test that passes valid text with no lead byte from the edges of UTF-8's ranges."""
    faults = highest = u8(0)
    lowest = u8(0xFF)
    for i in range(size + 1):
        byte = padded[at(i + 3)]
        # Bit 7 of each: the byte is awaited as a continuation, and is one.
        awaited = u8(max(padded[at(i + 2)], u8(0x40)) - 0x40) | u8(max(padded[at(i + 1)], u8(0x60)) - 0x60)
        faults = u8(faults | awaited ^ byte & ~u8(byte + byte))
        highest, lowest = max(highest, byte), min(lowest, u8(byte & 0xDE ^ 0xC0))
    return faults < 0x80 and highest < 0xED and lowest != 0


@stage
def _is_valid(padded: np.ndarray, size: int) -> bool:
    faults = u8(0)
    for i in range(size + 1):
        byte, before = padded[at(i + 3)], padded[at(i + 2)]
        awaited = (before >= 0xC0) | (padded[at(i + 1)] >= 0xE0) | (padded[at(i)] >= 0xF0)
        overlong = (byte & 0xFE == 0xC0) | (before == 0xE0) & (byte < 0xA0) | (before == 0xF0) & (byte < 0x90)
        no_character = (byte > 0xF4) | (before == 0xED) & (byte > 0x9F) | (before == 0xF4) & (byte > 0x8F)
        faults = u8(faults | (awaited != (byte & 0xC0 == 0x80)) | overlong | no_character)
    return faults == 0
