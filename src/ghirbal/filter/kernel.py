"""The one pass over Arrow's buffers. Each document goes through the stages a block at a time, in cache."""

from functools import cache

import numpy as np

from ghirbal.arrays import Utf8
from ghirbal.damage import mojibake
from ghirbal.filter import alphabet
from ghirbal.filter.blocks import block_end, trimmed
from ghirbal.filter.counters import COUNTS, Counts
from ghirbal.filter.features import FEATURES, MIN_WORDS, hash_features, weigh
from ghirbal.filter.language.letters import letters
from ghirbal.filter.language.model import load_weights
from ghirbal.filter.language.sample import estimate_votes
from ghirbal.filter.lexicon import lexicon
from ghirbal.filter.repeats import REPEATS, count_repeats
from ghirbal.filter.tokens import TOKENS, split
from ghirbal.filter.words import WORDS, count_words, start_document
from ghirbal.kernels.compiled import entry, stage, u8, u64
from ghirbal.kernels.decode import DECODER, NARROWED, ROOM, decode
from ghirbal.kernels.records import Record, Scratch, layout, packed
from ghirbal.kernels.vectors import LANES, count_true, load, trailing_zeros
from ghirbal.screen.signs import narrow_block, notable_lanes, shows_sign, sign_layout, sign_table

_NO_WEIGHTS = np.frombuffer(b"", np.int8)
_notable = notable_lanes(mojibake.RULE.signs)
scratch = Scratch(
    layout(
        decoder=DECODER, tokens=TOKENS, words=WORDS, repeats=REPEATS, features=FEATURES, narrowed=(u8, ROOM)
    )
)


def count(
    texts: Utf8,
    *,
    repetition: bool = False,
    language: bool = False,
    signs: bool = False,
    weights: np.ndarray | None = None,
) -> Counts:
    """The `counters` of each row. Repetition, language, signs of mojibake and a scorer run on request."""
    counts = np.zeros(len(texts.starts), COUNTS)
    if weights is None:
        weights = _NO_WEIGHTS
    elif weights.flags.writeable:  # As after pickling. Numba would compile a second kernel for them.
        weights = np.frombuffer(weights.data.toreadonly(), np.int8)
    _count(*texts, repetition, language, _sign_table(signs), weights, tables(), scratch.memory, counts)
    return counts


@cache
def tables() -> np.ndarray:
    codes = alphabet.codes()
    return packed(
        codes=codes,
        common_codes=codes[NARROWED],
        letters=letters(),
        language_weights=load_weights(),
        **lexicon(),
    )


@cache
def _sign_table(wanted: bool) -> np.ndarray:
    """An array of one record, or of none."""
    return sign_table(mojibake.RULE.signs) if wanted else np.zeros(0, sign_layout(mojibake.RULE.signs))


@stage
def _has_sign(units: np.ndarray, size: int, known: Record, narrowed: np.ndarray) -> bool:
    narrow_block(units, size, narrowed)
    for i in range(0, size, LANES):
        lanes = _notable(narrowed, i, known)
        while lanes:
            place, lanes = i + trailing_zeros(lanes), lanes & lanes - u64(1)
            if place < size and shows_sign(units, place, size, known):
                return True
    return False


@entry
def _count(
    data: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    repetition: bool,
    language: bool,
    signs: np.ndarray,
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
            for i in range(0, size, LANES):
                found.replacements += count_true(load(units, i) == 0xFFFD)
            if len(signs) and not found.mojibake_signs:
                found.mojibake_signs = _has_sign(units, size, signs[0], work.narrowed)
            length = split(units, size, known, work.tokens, found)
            earlier_words = found.arabic_words
            count_words(work.tokens, length, known, work.words, found)
            if language and found.arabic_words > earlier_words:
                found.language_votes += estimate_votes(units, size, found.arabic_words - earlier_words, known)
            if repetition:
                count_repeats(work.tokens, length, work.words, work.repeats, found)
            if len(weights) and (end < stop or found.arabic_words >= MIN_WORDS):
                weigh(hash_features(work.tokens, length, work.features), weights, work.features, found)
            start = end
