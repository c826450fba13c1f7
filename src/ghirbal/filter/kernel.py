"""The one pass over Arrow's buffers. Each document goes through the stages a block at a time, in cache."""

from functools import cache

import numpy as np

from ghirbal.arrays import Utf8
from ghirbal.filter import alphabet, mojibake
from ghirbal.filter.blocks import block_end, trimmed
from ghirbal.filter.counters import COUNTS, Counts
from ghirbal.filter.features import FEATURES, MIN_WORDS, hash_features, weigh
from ghirbal.filter.lexicon import lexicon
from ghirbal.filter.mojibake import count_mojibake
from ghirbal.filter.repeats import REPEATS, count_repeats
from ghirbal.filter.tokens import TOKENS, split
from ghirbal.filter.words import WORDS, count_words, start_document
from ghirbal.kernels.compiled import entry
from ghirbal.kernels.decode import DECODER, NARROWED, decode
from ghirbal.kernels.records import Scratch, layout, packed

_NO_WEIGHTS = np.frombuffer(b"", np.int8)
scratch = Scratch(layout(decoder=DECODER, tokens=TOKENS, words=WORDS, repeats=REPEATS, features=FEATURES))


def count(texts: Utf8, *, repetition: bool = False, weights: np.ndarray | None = None) -> Counts:
    """The `counters` of each row. Repetition and a linear model run only on request."""
    counts = np.zeros(len(texts.starts), COUNTS)
    _count(*texts, repetition, _NO_WEIGHTS if weights is None else weights, tables(), scratch.memory, counts)
    return counts


@cache
def tables() -> np.ndarray:
    codes = alphabet.codes()
    return packed(codes=codes, common_codes=codes[NARROWED], mojibake=mojibake.classes(), **lexicon())


@entry
def _count(
    data: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    repetition: bool,
    weights: np.ndarray,
    listed: np.ndarray,
    memory: np.ndarray,
    counts: np.ndarray,
) -> None:
    known, work = listed[0], memory[0]
    units = work.decoder.units
    work.features.passes[0] = 0
    for row in range(len(starts)):
        found = counts[row]
        start_document(work.words)
        start, stop = trimmed(data, starts[row], stops[row])
        while start < stop:
            end = block_end(data, start, stop)
            size, valid = decode(data, start, end, False, work.decoder)
            found.undecodable |= not valid
            found.characters += size
            found.mojibake += count_mojibake(units, size, known.mojibake)
            length = split(units, size, known, work.tokens, found)
            count_words(work.tokens, length, known, work.words, found)
            if repetition:
                count_repeats(work.tokens, length, work.words, work.repeats, found)
            if len(weights) and (end < stop or found.arabic_words >= MIN_WORDS):
                weigh(hash_features(work.tokens, length, work.features), weights, work.features, found)
            start = end
