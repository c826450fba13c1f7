"""The kernel's stage: the votes of a block's words, estimated from a sample of them."""

import numpy as np

from ghirbal.filter.language import model
from ghirbal.filter.language.letters import EXTENDED, LETTER, LETTER_BITS, SEPARATOR, SKIPPED
from ghirbal.kernels.compiled import i64, stage, u64, unsigned
from ghirbal.kernels.records import Record
from ghirbal.kernels.vectors import trailing_zeros

# Samples of these sizes are tried in turn, until one is clear. The first settles most Arabic text.
SAMPLES = (8, 32, 128, 512)
LANDSLIDE = 0.75


@stage
def estimate_votes(units: np.ndarray, size: int, all_words: int, known: Record) -> int:
    """About the sum of `model.vote` over `units[:size]`, which has `all_words` words in Arabic script."""
    votes = words = 0
    for parts in SAMPLES:
        votes, words = _sample(units, size, parts, known)
        # Two standard errors below a tie, since no vote varies by more than a full one.
        if votes <= -2 * model.FULL_VOTE * np.sqrt(parts):
            break
        # A text that is half Arabic gives such a landslide once in 100,000 times.
        if parts > SAMPLES[0] and votes >= LANDSLIDE * model.FULL_VOTE * parts:
            break
    return votes * all_words // max(words, 1)


@stage
def _sample(units: np.ndarray, size: int, parts: int, known: Record) -> tuple[int, int]:
    """Cut the text into equal parts, and read the first word that starts in each. Returns votes and words."""
    letters, votes, words = known.letters, 0, 0
    bits = trailing_zeros(u64(parts))  # Each size is a power of two, which spares a division.
    for part in range(parts):
        start, stop = size * part >> bits, size * (part + 1) >> bits
        after_separator = start == 0 or letters[units[unsigned(start - 1)]] == SEPARATOR
        for i in range(start, stop):
            is_separator = letters[units[unsigned(i)]] == SEPARATOR
            if after_separator and not is_separator:
                vote, length = _read_word(units, i, size, known)
                if length:  # Otherwise it was marks alone.
                    votes, words = votes + vote, words + 1
                    break
            after_separator = is_separator
    return votes, words


@stage
def _read_word(units: np.ndarray, start: int, size: int, known: Record) -> tuple[int, int]:
    """`model.vote` for the word at `start`, and the number of letters that it read."""
    packed, odds, length, extended = u64(0), 0, 0, False
    for i in range(start, size):
        letter = known.letters[units[unsigned(i)]]
        if letter == SEPARATOR or length == model.LONGEST_WORD:
            break
        if letter != SKIPPED:
            packed = packed << u64(LETTER_BITS) | u64(letter & LETTER)
            odds += _weight(packed & u64(model.TRIGRAM), model.TRIGRAM_HASH, known)
            length, extended = length + 1, extended | (letter >= EXTENDED)
    odds += _weight(packed << u64(LETTER_BITS) & u64(model.TRIGRAM), model.TRIGRAM_HASH, known)
    odds += _weight(packed & u64(model.WORD), model.WORD_HASH, known) + model.EXTENDED_ODDS * extended
    return min(max(odds, -model.FULL_VOTE), model.FULL_VOTE) * (length > 1), length


@stage
def _weight(key: int, multiplier: int, known: Record) -> int:
    return i64(known.language_weights[key * u64(multiplier) >> u64(64 - model.BITS)])
