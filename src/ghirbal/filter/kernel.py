"""The one pass over Arrow's buffers. Each document goes through the stages a block at a time, in cache."""

import threading
from typing import NamedTuple

import numpy as np

from ghirbal.arrays import Utf8
from ghirbal.filter import alphabet, mojibake, screen_tables
from ghirbal.filter import counters as c
from ghirbal.filter.compiled import at, entry, stage
from ghirbal.filter.decode import BLOCK, Decoder, block_end, decode, decoder, u16
from ghirbal.filter.features import PER_TOKEN, WINDOW, Features, features, window_count, window_features
from ghirbal.filter.lexicon import Lexicon, lexicon
from ghirbal.filter.mojibake import count_mojibake
from ghirbal.filter.repeats import Repeats, count_repeats, repeats
from ghirbal.filter.screen import scratch, suspect
from ghirbal.filter.tokens import Tokens, split, tokens
from ghirbal.filter.words import Words, count_words, words

Counts = dict[str, np.ndarray]

_FATHATAN, _FATHA, _KASRA, _SUKUN = 0x064B, 0x064E, 0x0650, 0x0652
_NO_WEIGHTS = np.frombuffer(b"", np.int8)
_local = threading.local()


class Windows(NamedTuple):
    """The linear scorer's training rows. Window `w` has the features `hashed[edges[w]:edges[w + 1]]`."""

    hashed: np.ndarray
    edges: np.ndarray
    rows: np.ndarray  # The document that each window is from.
    tokens: np.ndarray


def count(
    texts: Utf8, *, repetition: bool = False, screen: bool = False, weights: np.ndarray | None = None
) -> Counts:
    """The `counters` of each row. Repetition, the damage screen and a linear model run only on request."""
    table = np.zeros((len(texts.starts), len(c.COLUMNS)), np.int64)
    model = _NO_WEIGHTS if weights is None else weights
    known = alphabet.codes(), mojibake.classes(), lexicon(), screen_tables.tables()
    _count(*texts, repetition, screen, model, *known, *_scratch(), table)
    return dict(zip(c.COLUMNS, table.T, strict=True))


def windows(texts: Utf8) -> Windows:
    """The features of each row's first block."""
    # A token has at least one byte. What is not filled is never paged in.
    sizes = np.minimum(texts.stops - texts.starts, BLOCK)
    most = int((sizes // WINDOW + 1).sum())
    hashed = np.empty(PER_TOKEN * int(sizes.sum()), np.int32)
    made = Windows(hashed, *(np.zeros(most + 1, np.int64) for _ in range(3)))
    decoding, splitting, _, _, hashing, _ = _scratch()
    size = _windows(*texts, alphabet.codes(), decoding, splitting, hashing, made)
    return Windows(hashed[: made.edges[size]], made.edges[: size + 1], made.rows[:size], made.tokens[:size])


def _scratch() -> tuple[Decoder, Tokens, Words, Repeats, Features, np.ndarray]:
    if not hasattr(_local, "scratch"):
        _local.scratch = decoder(), tokens(), words(), repeats(), features(), scratch()
    return _local.scratch


@entry
def _count(
    data: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    repetition: bool,
    screen: bool,
    weights: np.ndarray,
    codes: np.ndarray,
    mojibake_classes: np.ndarray,
    known: Lexicon,
    signs: screen_tables.Tables,
    decoding: Decoder,
    splitting: Tokens,
    counting: Words,
    repeating: Repeats,
    hashing: Features,
    flags: np.ndarray,
    table: np.ndarray,
) -> None:
    for row in range(len(starts)):
        found = table[row]
        for term in range(len(counting.term_uses)):
            counting.term_uses[term] = 0
        start, stop = starts[row], stops[row]
        while start < stop:
            end = block_end(data, start, stop)
            size, valid = decode(data, start, end, decoding)
            found[c.UNDECODABLE] |= not valid
            found[c.CHARACTERS] += size
            found[c.MOJIBAKE] += count_mojibake(decoding.units, size, mojibake_classes)
            _count_marks(decoding.units, size, found)
            length = split(decoding.units, size, codes, splitting)
            count_words(splitting, length, known, counting, found)
            if repetition:
                count_repeats(splitting, length, counting, repeating, found)
            if len(weights):
                _weigh(splitting, length, weights, hashing, found)
            if screen and not found[c.SUSPECT]:
                found[c.SUSPECT] = suspect(decoding.units, size, end == stop, signs, flags)
            start = end


@stage
def _count_marks(units: np.ndarray, size: int, found: np.ndarray) -> None:
    marks = short_vowels = bits = u16(0)
    for i in range(size):
        unit = units[at(i)]
        mark = u16(unit - _FATHATAN)
        marks = u16(marks + (mark < 8))
        short_vowels = u16(short_vowels + ((unit == _FATHA) | (unit == _KASRA) | (unit == _SUKUN)))
        bits = u16(bits | np.uint32(mark < 8) << np.uint32(mark & 7))
    found[c.MARKS] += marks
    found[c.SHORT_VOWELS] += short_vowels
    found[c.MARK_BITS] |= bits


@stage
def _weigh(splitting: Tokens, length: int, weights: np.ndarray, hashing: Features, found: np.ndarray) -> None:
    for window in range(window_count(length)):
        distinct, seen = window_features(splitting, length, window, hashing)
        total = 0
        for i in range(distinct):
            total += weights[hashing.hashed[at(i)]]
        found[c.WEIGHT] += total
        found[c.FEATURES] += distinct
        found[c.FEATURE_TOKENS] += seen


@entry
def _windows(
    data: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    codes: np.ndarray,
    decoding: Decoder,
    splitting: Tokens,
    hashing: Features,
    made: Windows,
) -> int:
    total = 0
    for row in range(len(starts)):
        size, _ = decode(data, starts[row], block_end(data, starts[row], stops[row]), decoding)
        length = split(decoding.units, size, codes, splitting)
        for window in range(window_count(length)):
            distinct, made.tokens[total] = window_features(splitting, length, window, hashing)
            for i in range(distinct):
                made.hashed[made.edges[total] + i] = hashing.hashed[i]
            made.rows[total], made.edges[total + 1] = row, made.edges[total] + distinct
            total += distinct > 0
    return total
