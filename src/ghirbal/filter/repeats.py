"""Counts what tells keyword stuffing from prose: repetition, and the words that join clauses."""

from typing import NamedTuple

import numpy as np

from ghirbal.filter import counters as c
from ghirbal.filter.alphabet import ARABIC, DIGIT, LATIN, SENTENCE_ENDS
from ghirbal.filter.compiled import at, stage, u8, u16, u64
from ghirbal.filter.decode import ROOM
from ghirbal.filter.lexicon import CLAUSE_WORD, NAME, STOPWORD
from ghirbal.filter.tokens import LOOK_BACK, Tokens
from ghirbal.filter.words import Words

# A word is a repeat if it stood within this many tokens. A fixed reach keeps a book from looking repetitive.
REACH = 80
# A repeated run of this many pairs may be a refrain or a chorus. Stuffing repeats a few words and varies the
# rest, or repeats without end.
REFRAIN = (4, 32)
# Two words in reach share a slot about once in a hundred repeats, and that repeat is missed.
_RECENT_BITS = 11


class Repeats(NamedTuple):
    """Scratch memory for `count_repeats`."""

    recent: np.ndarray  # The last token with each hash.
    differences: np.ndarray
    gaps: np.ndarray
    ends: np.ndarray
    in_sentence: np.ndarray
    runs: np.ndarray


def repeats() -> Repeats:
    return Repeats(
        np.zeros(1 << _RECENT_BITS, u64), *(np.zeros(ROOM, kind) for kind in (u64, u16, u8, u8, u16))
    )


@stage
def count_repeats(split: Tokens, length: int, words: Words, scratch: Repeats, found: np.ndarray) -> None:
    recent, differences, gaps, ends, in_sentence, runs = scratch
    keys, firsts = words.keys, split.firsts
    for t in range(length):
        first, before = firsts[at(t + LOOK_BACK)], firsts[at(t + LOOK_BACK - 1)]
        sign = (first == SENTENCE_ENDS[0]) | (first == SENTENCE_ENDS[1]) | (first == SENTENCE_ENDS[2])
        # A stop after a digit or a Latin letter is more often part of a number or an address.
        ends[at(t)] = sign & ~_is_figure(before)

    # An entry holds a token's place, the number of its sentence and 32 bits of its key.
    for i in range(len(recent)):
        recent[i] = 0
    sentence = u64(0)
    for t in range(length):
        slot = keys[at(t)] >> u64(64 - _RECENT_BITS)
        sentence += ends[at(t)]
        entry = keys[at(t)] >> u64(20) << u64(32) | sentence << u64(16) | u64(t)
        differences[at(t)], recent[slot] = entry - recent[slot], entry
    for t in range(length):
        gap = u16(differences[at(t)])
        again = (differences[at(t)] >> u64(32) == 0) & (gap <= REACH)
        gaps[at(t + 1)], in_sentence[at(t)] = gap if again else u16(0), differences[at(t)] <= u64(REACH)
    for t in range(length):
        # Two tokens in a row that last stood equally far back are a repeated pair.
        runs[at(t)] = u16(0xFFFF) if (gaps[at(t + 1)] == gaps[at(t)]) & (gaps[at(t)] != 0) else u16(0)
    run = u16(0)
    for t in range(length):
        run = runs[at(t)] = u16(run + 1) & runs[at(t)]

    repeated = refrains = joiners = figures = u16(0)
    for t in range(length):
        flags, first, pairs = words.values[at(t)], firsts[at(t + LOOK_BACK)], runs[at(t)]
        # The two words after a number are its units ("million dirhams"), which sound reports repeat.
        unit = (firsts[at(t)] == DIGIT) | (firsts[at(t + 1)] == DIGIT)
        counts = (first >= ARABIC) & (flags & NAME == 0) & ~unit
        points = u16(counts * u16((pairs > 0) + (in_sentence[at(t)] & (flags & STOPWORD == 0))))
        repeated = u16(repeated + points)
        refrains = u16(refrains + points * ((pairs >= REFRAIN[0]) & (pairs < REFRAIN[1])))
        joiners = u16(joiners + ((flags & CLAUSE_WORD != 0) & (pairs == 0)))
        figures = u16(figures + _is_figure(first))
    found[c.REPEATS] += repeated
    found[c.REFRAINS] += refrains
    found[c.CLAUSE_WORDS] += joiners
    found[c.FIGURES] += figures


@stage
def _is_figure(first: int) -> bool:
    """Whether a token is a number or a Latin word."""
    return (first == DIGIT) | (first & (ARABIC | LATIN) == LATIN)
