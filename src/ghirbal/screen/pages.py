"""The screen's test of whether a short text has the lines of a page."""

import numpy as np

from ghirbal.damage.short_page import A_SCRAP, LONGEST, NARROWEST, WIDEST
from ghirbal.kernels.compiled import i64, stage, unsigned
from ghirbal.kernels.records import Record
from ghirbal.screen.tables import ENDS_A_SENTENCE

_SPACE = 0x20


@stage
def is_a_short_page(units: np.ndarray, ends: np.ndarray, size: int, widest: int, known: Record) -> bool:
    """`short_page.is_one` of a text of `size` units, whose cells end at `ends`."""
    if size > LONGEST or not NARROWEST <= widest <= WIDEST:
        return False
    lines = running = start = 0
    before = -1
    for end in ends:
        length, start = i64(end) - start, i64(end) + 1
        lines += length > A_SCRAP
        if 4 * length > 3 * widest:
            last = i64(units[unsigned(start - 2 - (units[unsigned(start - 2)] == _SPACE))])
            running += last != before and not known.roles[last] & ENDS_A_SENTENCE
            before = last
    return 2 * running >= lines > 1
