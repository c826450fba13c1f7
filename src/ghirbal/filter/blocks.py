"""Where the filter cuts a document into blocks. The way it was saved must not move the cuts."""

import numpy as np

from ghirbal.kernels.compiled import stage, u16, unsigned
from ghirbal.kernels.decode import BLOCK, CARRIAGE_RETURN, LINE_FEED, after_bom, character_start


@stage
def trimmed(data: np.ndarray, start: int, stop: int) -> tuple[int, int]:
    """A document without a BOM and its last line ends."""
    while stop > start and (data[stop - 1] == LINE_FEED or data[stop - 1] == CARRIAGE_RETURN):
        stop -= 1
    return after_bom(data, start, stop), stop


@stage
def block_end(data: np.ndarray, start: int, stop: int) -> int:
    """Where the block at `start` ends: after a line, else after a space, else between characters.

    Repeats and the scorer's windows start afresh there, so CR LF counts as one byte.
    """
    counted, limit = start, start + BLOCK
    while counted < limit < stop:
        returns = u16(0)
        for i in range(counted, limit):
            returns = u16(
                returns + ((data[unsigned(i)] == CARRIAGE_RETURN) & (data[unsigned(i + 1)] == LINE_FEED))
            )
        counted, limit = limit, limit + returns
    if limit >= stop:
        return stop
    for separator in (LINE_FEED, 0x20):
        for end in range(limit, limit - BLOCK // 2, -1):
            if data[unsigned(end - 1)] == separator:
                return end
    return character_start(data, limit)
