"""Third stage: what the tokens are. Stopwords, names, other languages and the terms of `terms`."""

from typing import NamedTuple

import numpy as np

from ghirbal.filter import counters as c
from ghirbal.filter.alphabet import ARABIC, FOREIGN_LETTER
from ghirbal.filter.compiled import at, stage, u8, u16, u64
from ghirbal.filter.decode import ROOM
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
    fetch,
    lexicon,
    term_key,
    value_in,
    word_key,
)
from ghirbal.filter.terms import REPEATS
from ghirbal.filter.tokens import LOOK_BACK, Tokens
from ghirbal.filter.vectors import select


class Words(NamedTuple):
    """Scratch memory. `count_words` leaves each token's key and value for the stages that follow."""

    keys: np.ndarray
    values: np.ndarray
    firsts: np.ndarray
    seconds: np.ndarray
    ends_term: np.ndarray
    candidates: np.ndarray
    term_uses: np.ndarray  # Cleared by the caller for each document.


def words() -> Words:
    arrays = (np.zeros(ROOM, kind) for kind in (u64, u16, u64, u64, u8, u16))
    return Words(*arrays, term_uses=np.zeros(len(lexicon().term_groups), np.uint8))  # type: ignore[misc]


@stage
def count_words(split: Tokens, length: int, known: Lexicon, scratch: Words, found: np.ndarray) -> None:
    keys, values, firsts, seconds, ends_term, candidates, term_uses = scratch
    for t in range(length):
        keys[at(t)] = word_key(split.heads[at(t)], split.tails[at(t)])
    for t in range(length):
        firsts[at(t)], seconds[at(t)] = fetch(known.slots, keys[at(t)])
    # Apart, this loop is vectorised. Joined to the last, its tests become branches and take three times as
    # long.
    for t in range(length):
        values[at(t)] = value_in(firsts[at(t)], seconds[at(t)], keys[at(t)])

    arabic_words = letters = stopwords = names = arabic_only = foreign = u16(0)
    for t in range(length):
        flags, arabic = values[at(t)], split.firsts[at(t + LOOK_BACK)] >= ARABIC
        ends_term[at(t)] = flags & ENDS_TERM
        arabic_words = u16(arabic_words + arabic)
        letters = u16(letters + arabic * split.sizes[at(t)])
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

    for i in range(select(split.places, ends_term, length, candidates)):
        last = candidates[at(i)] - 1
        term = numbers = 0
        for back in range(LONGEST_TERM):  # The longest term that ends here wins.
            numbers |= (values[at(max(last - back, 0))] >> FLAG_BITS) * (back <= last) << NUMBER_BITS * back
            key = term_key(numbers)
            first, second = fetch(known.slots, key)
            longer = value_in(first, second, key)
            term = longer if longer else term
        counts = term_uses[at(term)] < REPEATS
        term_uses[at(term)] += counts
        found[at(known.term_groups[at(term)])] += known.term_weights[at(term)] * counts
