"""How much of a text is in Latin letters, which the built-in scorer does not see."""

import numpy as np

from ghirbal.arrays import Utf8
from ghirbal.kernels.compiled import entry


def latin_letters(texts: Utf8) -> np.ndarray:
    """Only the small ones, since a mask such as [PHONE] is no term."""
    counts = np.empty(len(texts.starts), np.int64)
    _count_latin_letters(*texts, counts)
    return counts


@entry
def _count_latin_letters(data: np.ndarray, starts: np.ndarray, stops: np.ndarray, counts: np.ndarray) -> None:
    for row in range(len(counts)):
        text, found = data[starts[row] : stops[row]], 0
        for place in range(len(text)):
            found += (text[place] >= ord("a")) & (text[place] <= ord("z"))
        counts[row] = found
