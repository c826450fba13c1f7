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
# About one repeat in a hundred is missed, because another word in between took its slot.
_RECENT_BITS = 11


class Repeats(NamedTuple):
    """Scratch memory for `count_repeats`."""

    recent: np.ndarray  # The last token with each hash. The last item numbers the passes.
    pair_keys: np.ndarray
    distances: np.ndarray
    ends: np.ndarray
    in_sentence: np.ndarray
    runs: np.ndarray


def repeats() -> Repeats:
    recent = np.zeros((1 << _RECENT_BITS) + 1, u64)
    return Repeats(recent, *(np.zeros(ROOM, kind) for kind in (u64, u64, u8, u8, u16)))


@stage
def count_repeats(split: Tokens, length: int, words: Words, scratch: Repeats, found: np.ndarray) -> None:
    recent, pair_keys, distances, ends, in_sentence, runs = scratch
    keys, firsts = words.keys, split.firsts
    for t in range(length):
        first, before = firsts[at(t + LOOK_BACK)], firsts[at(t + LOOK_BACK - 1)]
        sign = (first == SENTENCE_ENDS[0]) | (first == SENTENCE_ENDS[1]) | (first == SENTENCE_ENDS[2])
        # A stop after a digit or a Latin letter is more often part of a number or an address.
        ends[at(t)] = sign & ~_is_figure(before)
    for t in range(length):
        pair_keys[at(t + 1)] = keys[at(t + 1)] - u64(3) * keys[at(t)]

    _look_back(keys, length, ends, 1, recent, distances)
    for t in range(length):
        in_sentence[at(t)] = distances[at(t)] <= u64(REACH)
    _look_back(pair_keys, length, ends, 0, recent, distances)
    for t in range(length):
        runs[at(t)] = u16(0xFFFF) if distances[at(t)] <= u64(REACH) else u16(0)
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
def _look_back(
    keys: np.ndarray,
    length: int,
    ends: np.ndarray,
    by_sentence: int,
    recent: np.ndarray,
    distances: np.ndarray,
) -> None:
    """How many tokens back each key last stood. Out of reach if it did not, or in another sentence."""
    # An entry is 32 bits of the key, then a place. Each pass moves the key's bits, so nothing needs clearing.
    recent[-1] += u64(1 << 32)
    place, leap = recent[-1], u64(by_sentence * REACH)
    for t in range(length):
        slot = keys[at(t)] >> u64(64 - _RECENT_BITS)
        place += u64(1) + leap * ends[at(t)]
        entry = (keys[at(t)] >> u64(20) << u64(32)) + place
        distances[at(t)], recent[slot] = entry - recent[slot], entry


@stage
def _is_figure(first: int) -> bool:
    """Whether a token is a number or a Latin word."""
    return (first == DIGIT) | (first & (ARABIC | LATIN) == LATIN)
