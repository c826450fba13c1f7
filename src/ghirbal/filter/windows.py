"""The linear scorer's features, written out for training."""

from typing import NamedTuple

import numpy as np

from ghirbal.arrays import Utf8
from ghirbal.filter import kernel
from ghirbal.filter.blocks import block_end, trimmed
from ghirbal.filter.features import BITS, PER_TOKEN, hash_features, mark_seen, window_count, window_span
from ghirbal.filter.tokens import split
from ghirbal.kernels.compiled import entry
from ghirbal.kernels.decode import BLOCK, decode

# A quarter of a window of scoring. So few tokens cannot be told by their topic's rare words, and the weight
# goes to common habits. On three splits, that caught 2.5 points more of short texts and 0.7 fewer of long.
WINDOW = 128


class Windows(NamedTuple):
    """Window `w` has the features `hashed[edges[w]:edges[w + 1]]`."""

    hashed: np.ndarray
    edges: np.ndarray
    rows: np.ndarray  # The document that each window is from.
    tokens: np.ndarray


def windows(texts: Utf8) -> Windows:
    """The features of each row's first block. A row that is too short to score has none."""
    weights = np.frombuffer(bytes(1 << BITS), np.int8)
    counts = kernel.count(texts, weights=weights)
    most = int((counts["feature_tokens"] // WINDOW + 1).sum())
    hashed = np.empty(int(PER_TOKEN * np.minimum(counts["feature_tokens"], BLOCK).sum()) + 1, np.int32)
    made = Windows(hashed, *(np.zeros(most + 1, np.int64) for _ in range(3)))
    size = _windows(*texts, counts, weights, kernel.tables(), kernel.scratch.memory, made)
    return Windows(hashed[: made.edges[size]], made.edges[: size + 1], made.rows[:size], made.tokens[:size])


@entry
def _windows(
    data: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    counts: np.ndarray,
    weights: np.ndarray,
    tables: np.ndarray,
    memory: np.ndarray,
    made: Windows,
) -> int:
    work, total, filled = memory[0], 0, 0
    for row in range(len(starts)):
        if not counts[row].features:
            continue
        start, stop = trimmed(data, starts[row], stops[row])
        size, _ = decode(data, start, block_end(data, start, stop), False, work.decoder)
        tokens = split(work.decoder.units, size, tables[0], work.tokens, counts[row])
        length = hash_features(work.tokens, tokens, work.features)
        for window in range(window_count(length, WINDOW)):
            start, stop = window_span(length, window, WINDOW)
            for kind in range(PER_TOKEN):
                hashed = work.features.hashed[kind]
                again = mark_seen(hashed, start, stop, weights, work.features)
                for t in range(start, stop):
                    made.hashed[filled] = hashed[t]
                    filled += work.features.met[t] & 0xFF != again
            made.rows[total], made.tokens[total], made.edges[total + 1] = row, stop - start, filled
            total += 1
    return total
