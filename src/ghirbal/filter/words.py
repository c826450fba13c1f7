"""Third stage: what the tokens are. Stopwords, names, other languages and the terms of `terms`."""

from typing import NamedTuple

import numpy as np

from ghirbal.filter import counters as c
from ghirbal.filter.alphabet import ARABIC, FOREIGN_LETTER
from ghirbal.filter.compiled import at, stage, u64
from ghirbal.filter.decode import BLOCK, u16
from ghirbal.filter.lexicon import (
    ARABIC_ONLY,
    ENDS_TERM,
    FLAG_BITS,
    LONGEST_TERM,
    NAME,
    NUMBER_BITS,
    OTHER_LANGUAGE,
    STOPWORD,
    Lexicon,
    lexicon,
    look_up,
    term_key,
    word_key,
)
from ghirbal.filter.terms import REPEATS
from ghirbal.filter.tokens import Tokens


class Words(NamedTuple):
    """Scratch memory. `count_words` leaves each token's key and value for the stages that follow."""

    keys: np.ndarray
    values: np.ndarray
    candidates: np.ndarray
    term_uses: np.ndarray  # Cleared by the caller for each document.


def words() -> Words:
    arrays = (np.zeros(BLOCK + 1, kind) for kind in (np.uint64, np.uint16, np.uint16))
    return Words(*arrays, term_uses=np.zeros(len(lexicon().term_groups), np.uint8))  # type: ignore[misc]


@stage
def count_words(split: Tokens, length: int, known: Lexicon, scratch: Words, found: np.ndarray) -> None:
    keys, values, candidates, term_uses = scratch
    for t in range(length):
        keys[at(t)] = word_key(split.heads[at(t)], split.tails[at(t)])
    waiting = 0
    for t in range(length):
        value = look_up(known.slots, keys[at(t)])
        values[at(t)], candidates[at(waiting)] = value, t
        waiting += value & ENDS_TERM != 0

    arabic_words = letters = stopwords = names = arabic_only = foreign = u16(0)
    for t in range(length):
        flags, arabic = values[at(t)], split.heads[at(t)] & u64(ARABIC) != 0
        arabic_words = u16(arabic_words + arabic)
        letters = u16(letters + arabic * u16(split.stops[at(t)] - split.starts[at(t)]))
        stopwords = u16(stopwords + (flags & STOPWORD != 0))
        names = u16(names + (flags & NAME != 0))
        arabic_only = u16(arabic_only + (flags & ARABIC_ONLY != 0))
        foreign = u16(foreign + (flags & OTHER_LANGUAGE != 0))
    for i in range(split.stops[length - 1] if length else 0):
        foreign = u16(foreign + (split.codes[at(i)] == FOREIGN_LETTER))
    found[c.ARABIC_WORDS] += arabic_words
    found[c.ARABIC_LETTERS] += letters
    found[c.STOPWORDS] += stopwords
    found[c.NAMES] += names
    found[c.ARABIC_ONLY] += arabic_only
    found[c.FOREIGN] += foreign

    for i in range(waiting):
        last = np.int64(candidates[at(i)])
        term = numbers = 0
        for back in range(LONGEST_TERM):  # The longest term that ends here wins.
            numbers |= (values[at(max(last - back, 0))] >> FLAG_BITS) * (back <= last) << NUMBER_BITS * back
            longer = look_up(known.slots, term_key(numbers))
            term = longer if longer else term
        counts = term_uses[at(term)] < REPEATS
        term_uses[at(term)] += counts
        found[at(known.term_groups[at(term)])] += known.term_weights[at(term)] * counts
