"""Counts what tells keyword stuffing from prose: repetition, and the words that join clauses."""

from typing import NamedTuple

import numpy as np

from ghirbal.filter import counters as c
from ghirbal.filter.alphabet import ARABIC, DIGIT, LATIN, SENTENCE_ENDS
from ghirbal.filter.compiled import at, stage, u64
from ghirbal.filter.decode import BLOCK, u8, u16
from ghirbal.filter.lexicon import CLAUSE_WORD, NAME, STOPWORD
from ghirbal.filter.tokens import Tokens
from ghirbal.filter.words import Words

# A word is a repeat if it stood within this many tokens. A fixed reach keeps a book from looking repetitive.
REACH = 80
# A repeated run of this many pairs may be a refrain or a chorus. Stuffing repeats a few words and varies the
# rest, or repeats without end.
REFRAIN = (4, 32)
# Two words in reach share a slot about once in a hundred repeats, and that repeat is missed.
_RECENT_BITS = 12
_LOOK_BACK = 2


class Repeats(NamedTuple):
    """Scratch memory for `count_repeats`."""

    recent: np.ndarray  # Where a token with this hash last stood. Stale entries fail the test of their key.
    firsts: np.ndarray  # Each token's first code, after `_LOOK_BACK` zeros.
    ends: np.ndarray
    in_sentence: np.ndarray
    runs: np.ndarray


def repeats() -> Repeats:
    size = BLOCK + _LOOK_BACK
    return Repeats(
        np.zeros(1 << _RECENT_BITS, np.uint16), *(np.zeros(size, kind) for kind in (u8, u8, u8, u16))
    )


@stage
def count_repeats(split: Tokens, length: int, words: Words, scratch: Repeats, found: np.ndarray) -> None:
    recent, firsts, ends, in_sentence, runs = scratch
    keys = words.keys
    for t in range(length):
        firsts[at(t + _LOOK_BACK)] = split.heads[at(t)]
    for t in range(length):
        first, before = firsts[at(t + _LOOK_BACK)], firsts[at(t + _LOOK_BACK - 1)]
        sign = (first == SENTENCE_ENDS[0]) | (first == SENTENCE_ENDS[1]) | (first == SENTENCE_ENDS[2])
        # A stop after a digit or a Latin letter is more often part of a number or an address.
        ends[at(t)] = sign & ~_is_figure(before)

    sentence = run = last_gap = u64(0)
    for t in range(u64(length)):
        slot = keys[t] >> u64(64 - _RECENT_BITS)
        stood, recent[slot] = u64(recent[slot]), t
        gap = t - stood
        again = (keys[stood] == keys[t]) & (gap - u64(1) < u64(REACH))
        gap *= u64(again)
        # Two tokens in a row that last stood equally far back are a repeated pair.
        run = (run + u64(1)) * u64(again & (gap == last_gap))
        sentence = max(sentence, t * u64(ends[t]))
        in_sentence[t], runs[t], last_gap = again & (stood >= sentence), run, gap

    repeated = refrains = joiners = figures = u16(0)
    for t in range(length):
        flags, first, pairs = words.values[at(t)], firsts[at(t + _LOOK_BACK)], runs[at(t)]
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
