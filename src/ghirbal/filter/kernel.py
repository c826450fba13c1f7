"""The one pass over Arrow's buffers. Each document goes through the stages a block at a time, in cache."""

import threading
from typing import NamedTuple

import numpy as np

from ghirbal.arrays import Utf8
from ghirbal.filter import alphabet, mojibake, screen_tables
from ghirbal.filter import counters as c
from ghirbal.filter.compiled import at, entry, stage, u16
from ghirbal.filter.decode import BLOCK, Decoder, block_end, decode, decoder
from ghirbal.filter.features import (
    BITS,
    PER_TOKEN,
    WINDOW,
    Features,
    features,
    hash_features,
    is_last_use,
    note_uses,
    window_count,
    window_span,
)
from ghirbal.filter.lexicon import Lexicon, lexicon
from ghirbal.filter.mojibake import count_mojibake
from ghirbal.filter.repeats import Repeats, count_repeats, repeats
from ghirbal.filter.screen import Scratch, scratch, suspect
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


class _Known(NamedTuple):
    codes: np.ndarray
    mojibake: np.ndarray
    lexicon: Lexicon
    damage: screen_tables.Tables


class _Scratch(NamedTuple):
    decoder: Decoder
    tokens: Tokens
    words: Words
    repeats: Repeats
    features: Features
    screen: Scratch


def count(
    texts: Utf8, *, repetition: bool = False, screen: bool = False, weights: np.ndarray | None = None
) -> Counts:
    """The `counters` of each row. Repetition, the damage screen and a linear model run only on request."""
    table = np.zeros((len(texts.starts), len(c.COLUMNS)), np.int64)
    known = _Known(alphabet.codes(), mojibake.classes(), lexicon(), screen_tables.tables())
    _count(*texts, repetition, screen, _NO_WEIGHTS if weights is None else weights, known, _scratch(), table)
    return dict(zip(c.COLUMNS, table.T, strict=True))


def windows(texts: Utf8) -> Windows:
    """The features of each row's first block."""
    counts = count(texts, weights=np.frombuffer(bytes(1 << BITS), np.int8))
    most = int((counts["feature_tokens"] // WINDOW + 1).sum())
    hashed = np.empty(int(np.minimum(counts["features"], PER_TOKEN * BLOCK).sum()) + 1, np.int32)
    made = Windows(hashed, *(np.zeros(most + 1, np.int64) for _ in range(3)))
    size = _windows(*texts, alphabet.codes(), _scratch(), made)
    return Windows(hashed[: made.edges[size]], made.edges[: size + 1], made.rows[:size], made.tokens[:size])


def _scratch() -> _Scratch:
    if not hasattr(_local, "scratch"):
        _local.scratch = _Scratch(decoder(), tokens(), words(), repeats(), features(), scratch())
    return _local.scratch


@entry
def _count(
    data: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    repetition: bool,
    screen: bool,
    weights: np.ndarray,
    known: _Known,
    work: _Scratch,
    table: np.ndarray,
) -> None:
    units, term_uses = work.decoder.units, work.words.term_uses
    for row in range(len(starts)):
        found = table[row]
        for term in range(len(term_uses)):
            term_uses[term] = 0
        start, stop = starts[row], stops[row]
        while start < stop:
            end = block_end(data, start, stop)
            size, valid = decode(data, start, end, work.decoder)
            found[c.UNDECODABLE] |= not valid
            found[c.CHARACTERS] += size
            found[c.MOJIBAKE] += count_mojibake(units, size, known.mojibake)
            _count_marks(units, size, found)
            length = split(units, size, known.codes, work.tokens)
            count_words(work.tokens, length, known.lexicon, work.words, found)
            if repetition:
                count_repeats(work.tokens, length, work.words, work.repeats, found)
            if len(weights):
                _weigh(hash_features(work.tokens, length, work.features), weights, work.features, found)
            if screen:
                first, last = start == starts[row], end == stop
                found[c.SUSPECT] |= suspect(units, size, first, last, known.damage, work.screen)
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
def _weigh(length: int, weights: np.ndarray, hashing: Features, found: np.ndarray) -> None:
    total = distinct = 0
    for window in range(window_count(length)):
        start, stop = window_span(length, window)
        for kind in range(PER_TOKEN):
            hashed = hashing.hashed[kind]
            note_uses(hashed, start, stop, hashing.last_use)
            for t in range(start, stop):
                counts = is_last_use(hashed, t, hashing.last_use)
                total += weights[hashed[at(t)]] & -counts
                distinct += counts
    found[c.WEIGHT] += total
    found[c.FEATURES] += distinct
    found[c.FEATURE_TOKENS] += length


@entry
def _windows(
    data: np.ndarray, starts: np.ndarray, stops: np.ndarray, codes: np.ndarray, work: _Scratch, made: Windows
) -> int:
    total = filled = 0
    for row in range(len(starts)):
        size, _ = decode(data, starts[row], block_end(data, starts[row], stops[row]), work.decoder)
        length = hash_features(
            work.tokens, split(work.decoder.units, size, codes, work.tokens), work.features
        )
        for window in range(window_count(length)):
            start, stop = window_span(length, window)
            for kind in range(PER_TOKEN):
                hashed = work.features.hashed[kind]
                note_uses(hashed, start, stop, work.features.last_use)
                for t in range(start, stop):
                    made.hashed[filled] = hashed[t]
                    filled += is_last_use(hashed, t, work.features.last_use)
            made.rows[total], made.tokens[total], made.edges[total + 1] = row, stop - start, filled
            total += 1
    return total
