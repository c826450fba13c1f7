"""Fit the vectors of `word_vectors` by noise-contrastive estimation, with Adagrad.

The vectors learn to tell each pair of neighbouring words from the same words paired at random. The log odds
of that are the pair's pointwise mutual information.
"""

import math
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ghirbal.damage import hashed, tables
from ghirbal.damage.alphabet import TRIGRAMS, index_of
from ghirbal.damage.word_vectors import AFFIX_LETTERS, ONE, PATTERN_BITS, ROW_BITS, SIZE, pattern_of

Floats = NDArray[np.float32]
Numbers = NDArray[np.intp]
#: Its kind, and its letters or the number of its pattern.
Part = tuple[str, bytes | int]

# These were chosen on the pairs of publishers that the tables lack. More epochs learn the pairs by heart.
_FEWEST_USES, _EPOCHS, _RATE = 8, 3, 0.04
# The pairs of a block are one another's random pairs, which together weigh as much as `_NOISE` true ones.
_BLOCK, _NOISE = 32, 4
_BATCH = 256 * _BLOCK
_FIRST_SPREAD, _FIRST_SQUARES = 0.03, 0.01
_SIZES = range(1, AFFIX_LETTERS + 1)


def _starts(key: bytes) -> list[Part]:
    return [("start", key[:size] if size <= len(key) else b"") for size in _SIZES]


def _ends(key: bytes) -> list[Part]:
    return [("end", key[-size:] if size <= len(key) else b"") for size in _SIZES]


def _parts(key: bytes) -> list[Part]:
    """Every word has as many. Those that it is too short for have no letters."""
    return [("word", key), ("pattern", pattern_of(PATTERN_BITS, key)), *_starts(key), *_ends(key)]


def _common_parts(counts: Counter[bytes]) -> list[Part]:
    uses: Counter[Part] = Counter()
    for key, count in counts.items():
        uses.update({part: count for part in _parts(key) if part[1]})
    return [part for part, count in uses.most_common(2**ROW_BITS - 1) if count >= _FEWEST_USES]


def _slopes(left: Floats, right: Floats) -> tuple[Floats, Floats]:
    """The gradients of the log likelihood for the vectors of some blocks of pairs."""
    is_true = np.eye(_BLOCK, dtype=np.float32)
    weights = is_true + (1 - is_true) * (_NOISE / (_BLOCK - 1))
    odds = left @ right.transpose(0, 2, 1) - math.log(_NOISE)
    errors = weights * (is_true - (1 + np.tanh(odds / 2)) / 2)
    return errors @ right, errors.transpose(0, 2, 1) @ left


def _step(vectors: Floats, squares: Floats, rows: Numbers, slopes: Floats) -> None:
    """Move the `rows` of each word's parts by the word's slope. Row 0 stands for no part, and stays."""
    used, place = np.unique(rows, return_inverse=True)
    sums = [np.bincount(place.ravel(), np.repeat(one, rows.shape[1])) for one in slopes.reshape(-1, SIZE).T]
    slope = np.array(sums).T * (used > 0)[:, None]
    squares[used] += (slope**2).mean(1)
    vectors[used] += _RATE * slope / np.sqrt(squares[used])[:, None]


def _fit(pairs: Numbers, rows_of: Numbers, size: int) -> Floats:
    """By side and row. `pairs` holds the numbers of words, and `rows_of` the rows of each word's parts."""
    random = np.random.default_rng(0)
    vectors = random.standard_normal((2, size, SIZE), np.float32) * _FIRST_SPREAD
    vectors[:, 0] = 0
    squares = np.full((2, size), _FIRST_SQUARES, np.float32)
    for _ in range(_EPOCHS):
        shuffled = random.permutation(pairs)[: len(pairs) // _BLOCK * _BLOCK]
        for start in range(0, len(shuffled), _BATCH):
            rows = rows_of[shuffled[start : start + _BATCH].T]
            sums = (vectors[side][rows[side].T].sum(0).reshape(-1, _BLOCK, SIZE) for side in (0, 1))
            for side, slopes in enumerate(_slopes(*sums)):
                _step(vectors[side], squares[side], rows[side], slopes)
    return vectors


def _rows_by_letters(row_of: dict[Part, int], kind: str) -> NDArray[np.uint16]:
    """By the index of up to three letters, the row of the longest start or end of them that has one."""
    rows = np.zeros(TRIGRAMS, np.uint16)
    for (own_kind, letters), row in row_of.items():
        if own_kind == kind and isinstance(letters, bytes):
            rows[index_of(letters)] = row
    for size in _SIZES[1:]:
        indexes = np.arange(64 ** (size - 1), 64**size)
        shorter = indexes // 64 if kind == "start" else indexes % 64 ** (size - 1)
        rows[indexes] = np.where(rows[indexes] > 0, rows[indexes], rows[shorter])
    return rows


def _summed_into(part: Part) -> list[Part]:
    """The parts that every word with this one has, which its row may hold too."""
    kind, letters = part
    if isinstance(letters, int):
        return [part]
    return {"word": _parts, "start": _starts, "end": _ends}[kind](letters)


def write_vectors(lines: list[list[bytes]], folder: Path) -> None:
    counts = Counter(key for keys in lines for key in keys)
    row_of = {part: row for row, part in enumerate(_common_parts(counts), 1)}
    number_of = {key: number for number, key in enumerate(counts)}
    pairs = [(number_of[left], number_of[right]) for keys in lines for left, right in pairwise(keys)]
    rows_of = np.array([[row_of.get(part, 0) for part in _parts(key)] for key in counts], np.intp)
    vectors = _fit(np.array(pairs, np.intp), rows_of, len(row_of) + 1)

    sums = np.zeros((len(row_of) + 1, 2, SIZE))
    by_pattern = np.zeros(TRIGRAMS, np.uint16)
    for part, row in row_of.items():
        sums[row] = vectors[:, [row_of.get(one, 0) for one in _summed_into(part)]].sum(1)
        if isinstance(part[1], int):
            by_pattern[part[1]] = row
    stored = np.clip(np.rint(sums * ONE), -127, 127).astype(np.int8)
    (folder / "word_vectors.rows").write_bytes(stored.tobytes())
    words = {key: row_of["word", key] for key in counts if ("word", key) in row_of}
    hashed.write(folder / "row_of_word.table", words, ROW_BITS)
    tables.write(folder, "row_of_pattern", by_pattern.tobytes())
    for kind in ("start", "end"):
        tables.write(folder, f"row_of_{kind}", _rows_by_letters(row_of, kind).tobytes())
