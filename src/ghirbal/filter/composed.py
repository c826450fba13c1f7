"""Decomposed (NFD) text is measured as if it were composed. It is still written as it came.

There a hamza is a mark of its own. Marks are not part of a word's spelling, and so it would go unseen.
"""

import re
import unicodedata
from collections.abc import Mapping

import numpy as np

from ghirbal.arrays import Utf8
from ghirbal.kernels.compiled import entry, u8, unsigned

# What shows a text to be decomposed. The Uthmani script has a maddah or a hamza on a tatweel in any form.
_HAMZA_MARK = re.compile("[\u0654\u0655](?<!\N{ARABIC TATWEEL}.)")
# Alef, waw or yeh, any vowel marks, and then maddah, hamza above or hamza below.
_DECOMPOSED = re.compile("[اوي][\u064b-\u0652\u0670]*[\u0653-\u0655]")


def composed(rows: Utf8, replacements: Mapping[int, str]) -> dict[int, str]:
    """`replacements` and the other rows that hold decomposed letters, with those letters composed."""
    found = np.zeros(len(rows.starts), np.bool_)
    _find_hamza_marks(*rows, found)
    texts = {row: rows.row(row).decode(errors="replace") for row in found.nonzero()[0].tolist()}
    return {row: compose(text) for row, text in (texts | dict(replacements)).items()}


def compose(text: str) -> str:
    if not _HAMZA_MARK.search(text):
        return text
    return _DECOMPOSED.sub(lambda letter: unicodedata.normalize("NFC", letter[0]), text)


@entry
def _find_hamza_marks(data: np.ndarray, starts: np.ndarray, stops: np.ndarray, found: np.ndarray) -> None:
    """`_HAMZA_MARK` in UTF-8, where a tatweel ends in 80, and the two marks are D9 94 and D9 95."""
    for row in range(len(starts)):
        seen = False
        for place in range(starts[row], stops[row] - 2):
            before, lead, last = data[unsigned(place)], data[unsigned(place + 1)], data[unsigned(place + 2)]
            seen |= (before != 0x80) & (lead == 0xD9) & (u8(last - 0x94) < 2)
        found[row] = seen
