"""How much Arabic each column holds, damaged or not, going by some rows."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ghirbal import arrays
from ghirbal.formats.base import Field, Steps


class Amount(NamedTuple):
    arabic: int  # bytes
    total: int
    values: int


def amounts(fields: Iterable[Field]) -> dict[Steps, Amount]:
    found: dict[Steps, Amount] = {}
    for field in fields:
        data, starts, stops = arrays.utf8(field.values)
        text = data[starts[0] : stops.max()] if len(starts) else data[:0]
        lead, second = text[:-1], text[1:]
        letters = (lead >= 0xD8) & (lead <= 0xDB)
        forms = (lead == 0xEF) & (second >= 0xAD) & (second <= 0xBB)
        misread = (lead == 0xC3) & (second >= 0x98) & (second <= 0x99)  # a letter's first byte as Latin-1
        here = 2 * int(np.count_nonzero(letters | forms | misread)), len(text), int(np.sum(stops > starts))
        found[field.steps] = Amount(*map(sum, zip(here, found.get(field.steps, (0, 0, 0)), strict=True)))
    return found
