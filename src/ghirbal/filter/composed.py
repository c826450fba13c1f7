"""Decomposed (NFD) text is measured as if it were composed. It is still written as it came.

There a hamza is a mark of its own. Marks are not part of a word's spelling, and so it would go unseen.
"""

import re
import unicodedata
from collections.abc import Mapping

import numpy as np

from ghirbal.arrays import Utf8
from ghirbal.kernels.compiled import entry, u8, unsigned

# Maddah, hamza above and hamza below.
_MARK = re.compile("[\u0653-\u0655]")
# A letter that takes them, any vowel marks, and then one of those.
_DECOMPOSED = re.compile("[اوي\u06c1\u06d2\u06d5][\u064b-\u0652\u0670]*[\u0653-\u0655]")


def composed(rows: Utf8, replacements: Mapping[int, str]) -> dict[int, str]:
    """`replacements` and the other rows that hold decomposed letters, with those letters composed."""
    found = np.zeros(len(rows.starts), np.bool_)
    _find_marks(*rows, found)
    texts = {row: rows.row(row).decode(errors="replace") for row in found.nonzero()[0].tolist()}
    return {row: compose(text) for row, text in (texts | dict(replacements)).items()}


def compose(text: str) -> str:
    if not _MARK.search(text):
        return text
    return _DECOMPOSED.sub(lambda letter: unicodedata.normalize("NFC", letter[0]), text)


@entry
def _find_marks(data: np.ndarray, starts: np.ndarray, stops: np.ndarray, found: np.ndarray) -> None:
    """`_MARK` in UTF-8, which is D9 93 to D9 95."""
    for row in range(len(starts)):
        seen = False
        for place in range(starts[row], stops[row] - 1):
            seen |= (data[unsigned(place)] == 0xD9) & (u8(data[unsigned(place + 1)] - 0x93) < 3)
        found[row] = seen
