"""Counts what tells keyword stuffing from prose: repetition, and the words that join clauses."""

from typing import Any

import numpy as np

from ghirbal.filter.alphabet import ARABIC, DIGIT, LATIN, SENTENCE_ENDS
from ghirbal.filter.lexicon import CLAUSE_WORD, NAME, STOPWORD
from ghirbal.filter.tokens import BEHIND
from ghirbal.kernels.compiled import i64, stage, u32, u64, unsigned
from ghirbal.kernels.decode import ROOM
from ghirbal.kernels.records import Record, layout
from ghirbal.kernels.vectors import (
    TOKEN_LANES,
    convert,
    count_true,
    full,
    load_tokens,
    reduce_add,
    store,
    where,
)

# A word is a repeat if it stood within this many tokens. A fixed reach keeps a book from looking repetitive.
REACH = 80
# A repeated run of this many pairs may be a refrain or a chorus. Stuffing repeats a few words and varies the
# rest, or repeats without end.
REFRAIN = (4, 32)
# About one repeat in a hundred is missed, because another word in between took its slot.
_RECENT_BITS = 11

REPEATS = layout(
    clock=(u64, (1,)),  # Counts tokens, and leaps out of reach between blocks. So nothing needs clearing.
    # By slot: the key of the last word or pair that had it, plus the time.
    recent_words=(u64, 1 << _RECENT_BITS),
    recent_pairs=(u64, 1 << _RECENT_BITS),
    steps=(u32, ROOM),
    distances=(u64, ROOM),
    runs=(u32, ROOM),
)


@stage
def count_repeats(tokens: Record, length: int, words: Record, scratch: Record, found: Record) -> None:
    for t in range(0, length, TOKEN_LANES):
        first, before = (load_tokens(tokens.firsts, BEHIND + t), load_tokens(tokens.firsts, BEHIND + t - 1))
        sign = (first == SENTENCE_ENDS[0]) | (first == SENTENCE_ENDS[1]) | (first == SENTENCE_ENDS[2])
        # A stop after a digit or a Latin letter is more often part of a number or an address.
        store(scratch.steps, t, convert(sign & ~_is_figure(before), u32) * REACH + 1)
    _look_back(words.keys, length, scratch)

    refrains = repeated = full(u32(0), TOKEN_LANES)
    joiners = figures = 0
    for t in range(0, length, TOKEN_LANES):
        flags, first = (load_tokens(words.values, BEHIND + t), load_tokens(tokens.firsts, BEHIND + t))
        pairs, again = load_tokens(scratch.runs, t), load_tokens(scratch.distances, t) <= REACH
        # The two words after a number are its units ("million dirhams"), which sound reports repeat.
        counts = (first >= ARABIC) & (flags & NAME == 0)
        for back in (1, 2):
            counts &= load_tokens(tokens.firsts, BEHIND + t - back) != DIGIT
        points = where(counts, convert(pairs > 0, u32) + convert(again & (flags & STOPWORD == 0), u32), 0)
        repeated += points
        refrains += where((pairs >= REFRAIN[0]) & (pairs < REFRAIN[1]), points, 0)
        joiners += count_true((flags & CLAUSE_WORD != 0) & (pairs == 0))
        figures += count_true(_is_figure(first))
    found.repeats += reduce_add(repeated)
    found.refrains += reduce_add(refrains)
    found.clause_words += joiners
    found.figures += figures


@stage
def _look_back(keys: np.ndarray, length: int, scratch: Record) -> None:
    """For each token, how far back it stood in its sentence, and how many pairs in a row are repeats."""
    now = pair_now = scratch.clock[0] + u64(REACH)
    before, run = u64(1 << 40), 0  # No token has this key.
    for t in range(length):
        key = keys[unsigned(BEHIND + t)]
        now, pair_now = now + scratch.steps[unsigned(t)], pair_now + u64(1)
        scratch.distances[unsigned(t)] = _since(scratch.recent_words, key, now)
        repeated = _since(scratch.recent_pairs, key - u64(3) * before, pair_now) <= u64(REACH)
        scratch.runs[unsigned(t)] = run = run + 1 & -i64(repeated)
        before = key
    scratch.clock[0] = now


@stage
def _since(recent: np.ndarray, key: Any, now: Any) -> Any:
    """The time since `key` was last seen. Far out of reach if another key has its slot."""
    slot = key >> u64(64 - _RECENT_BITS)
    distance, recent[slot] = key + now - recent[slot], key + now
    return distance


@stage
def _is_figure(first: Any) -> Any:
    """Whether a token is a number or a Latin word."""
    return (first == DIGIT) | (first & (ARABIC | LATIN) == LATIN)
