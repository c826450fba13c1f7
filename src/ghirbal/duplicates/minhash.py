"""Signatures, in which two texts agree in about the share of 5-grams that they have in common."""

from functools import cache

import numpy as np

from ghirbal.arrays import Utf8
from ghirbal.corpus.stage import mixed
from ghirbal.duplicates import folding
from ghirbal.kernels.compiled import entry, stage, u8, u32, u64, unsigned
from ghirbal.kernels.decode import DECODER, character_start, decode
from ghirbal.kernels.records import Scratch, layout

WORDS = 5
#: With 256, an estimate near 0.75 has a standard error of 0.027. With 128, pages that share 60% of their
#: text would pass for duplicates once in 3,000 comparisons.
HASHES = 256
#: `fullness` is the letters and marks, and 0 for a text that is never a duplicate. `digest` is of the whole
#: key. Of each minimum one byte is kept, so two that differ agree by chance once in 256.
DOCUMENT = np.dtype(
    [
        ("id", np.int64),
        ("component", np.int64),
        ("digest", np.uint64),
        ("fullness", np.uint32),
        ("is_reference", np.uint32),
        ("signature", np.uint8, HASHES),
    ]
)
_BASE = np.uint64(folding.BASE)
# Words are hashed this many bytes of text at a time, so that a book needs no more memory than a page.
_BLOCK = 8192
_SCRATCH = Scratch(layout(decoder=DECODER))


def documents(texts: Utf8) -> np.ndarray:
    """A `DOCUMENT` for each text, without its id."""
    found = np.zeros(len(texts.starts), DOCUMENT)
    words, minima = np.zeros(_BLOCK + 4 * WORDS, np.uint64), np.zeros(HASHES, np.uint32)
    _sign(*texts, folding.table(), multipliers(), _SCRATCH.memory, words, minima, found)
    return found


@cache
def multipliers() -> np.ndarray:
    return (mixed(np.arange(1, HASHES + 1)) >> np.uint64(32)).astype(np.uint32) | np.uint32(1)


@stage
def _mix(value: np.uint64) -> np.uint64:
    value = (value ^ (value >> u64(32))) * u64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> u64(29))) * u64(0x94D049BB133111EB)
    return value ^ (value >> u64(32))


@stage
def _permuted(shingle: np.uint64, multiplier: np.uint32) -> np.uint32:
    # Both halves take part. With 32 bits, thousands of ten million short texts would collide.
    return u32(u32(shingle) * multiplier + u32(shingle >> u64(32)))


@stage
def _lower(minima: np.ndarray, shingles: np.ndarray, count: int, multipliers: np.ndarray) -> None:
    # Four at a time, so that the minima are loaded and stored a quarter as often.
    for first in range(0, count, 4):
        last = count - 1
        a, b = shingles[unsigned(first)], shingles[unsigned(min(first + 1, last))]
        c, d = shingles[unsigned(min(first + 2, last))], shingles[unsigned(min(first + 3, last))]
        for i in range(len(minima)):
            factor = multipliers[i]
            least = min(
                _permuted(a, factor), _permuted(b, factor), _permuted(c, factor), _permuted(d, factor)
            )
            minima[i] = min(minima[i], least)


@entry
def _sign(
    data: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    table: np.ndarray,
    multipliers: np.ndarray,
    memory: np.ndarray,
    words: np.ndarray,
    minima: np.ndarray,
    found: np.ndarray,
) -> None:
    decoder = memory[0].decoder
    for row in range(len(starts)):
        place, stop = starts[row], stops[row]
        word, digest, held, shingles, fullness = u64(0), u64(0), 0, 0, 0
        for i in range(len(minima)):
            minima[i] = 0xFFFFFFFF
        while place < stop:
            end = character_start(data, place + _BLOCK) if place + _BLOCK < stop else stop
            size, place = decode(data, place, end, False, decoder)[0], end
            for i in range(size):
                known = table[unsigned(decoder.units[unsigned(i)])]
                word = word * known.times + known.plus
                fullness += known.weight
                words[unsigned(held)] = word
                held += known.ends_word & (word != 0)
                word &= u64(known.ends_word) - u64(1)  # A branch here would be mispredicted once a word.
            if place >= stop and word:
                words[unsigned(held)], held = word, held + 1
            # Each shingle takes the place of its first word, and the last four words start the next block.
            count = max(held - WORDS + 1, 0)
            for first in range(count):
                shingle = u64(0)
                for i in range(WORDS):
                    shingle = (shingle << u64(13) | shingle >> u64(51)) * _BASE + words[unsigned(first + i)]
                words[unsigned(first)] = _mix(shingle)
                digest = digest * _BASE + words[unsigned(first)]
            _lower(minima, words, count, multipliers)
            for i in range(held - count):
                words[unsigned(i)] = words[unsigned(count + i)]
            held, shingles = held - count, shingles + count
        # In so few words a mark or a sign may be all the difference, so only a copy matches.
        if not shingles:
            for place in range(starts[row], stop):
                digest = digest * _BASE + u64(data[unsigned(place)]) + u64(1)
            words[0] = _mix(digest)
            _lower(minima, words, 1, multipliers)
        document = found[row]
        document.digest, document.fullness = digest, min(fullness, 0xFFFFFFFF) if held else 0
        for i in range(len(minima)):
            document.signature[i] = u8(u32(minima[i] * u32(0x9E3779B1)) >> u32(24))
