"""The one pass over Arrow's buffers. Each document goes through the stages a block at a time, in cache."""

import threading
from typing import NamedTuple

import numpy as np

from ghirbal.arrays import Utf8
from ghirbal.filter import alphabet, catalog, mojibake
from ghirbal.filter.alphabet import ARABIC, FOREIGN_LETTER
from ghirbal.filter.compiled import at, entry, stage, u64
from ghirbal.filter.decode import Decoder, block_end, decode, decoder, u16
from ghirbal.filter.lexicon import (
    ARABIC_ONLY,
    ENDS_TERM,
    FLAG_BITS,
    LONGEST_TERM,
    NUMBER_BITS,
    OTHER_LANGUAGE,
    STOPWORD,
    Lexicon,
    lexicon,
    look_up,
    term_key,
    word_key,
)
from ghirbal.filter.mojibake import count_mojibake
from ghirbal.filter.tokens import Tokens, split, tokens

COUNTS = (
    *catalog.GROUPS,
    "undecodable", "suspect", "characters", "mojibake", "marks", "mark_bits", "arabic_letters", "arabic_words",
    "stopwords", "arabic_only", "foreign",
)  # fmt: skip
(
    UNDECODABLE, SUSPECT, CHARACTERS, MOJIBAKE, MARKS, MARK_BITS, LETTERS, WORDS,
    STOPWORDS, ONLY, FOREIGN,
) = range(len(catalog.GROUPS), len(COUNTS))  # fmt: skip
REPEATS = catalog.REPEATS

_local = threading.local()


def count(texts: Utf8) -> dict[str, np.ndarray]:
    if not hasattr(_local, "scratch"):
        _local.scratch = decoder(), tokens(), np.zeros(len(lexicon().term_groups), np.uint8)
    counts = np.zeros((len(texts.starts), len(COUNTS)), np.int64)
    _pass(*texts, alphabet.codes(), mojibake.classes(), lexicon(), *_local.scratch, counts)
    return dict(zip(COUNTS, counts.T, strict=True))


@entry
def _pass(data, starts, stops, codes, classes, words, decoding, splitting, seen, counts):
    for row in range(len(starts)):
        found = counts[row]
        for term in range(len(seen)):
            seen[term] = 0
        start, stop = starts[row], stops[row]
        while start < stop:
            end = block_end(data, start, stop)
            size, valid = decode(data, start, end, decoding)
            found[UNDECODABLE] |= not valid
            found[CHARACTERS] += size
            found[MOJIBAKE] += count_mojibake(decoding.units, size, classes)
            _count_marks(decoding.units, size, found)
            length = split(decoding.units, size, codes, splitting)
            _count_words(splitting, length, words, seen, found)
            start = end


@stage
def _count_marks(units, size, found):
    marks = bits = u16(0)
    for i in range(size):
        mark = u16(units[at(i)] - 0x064B)
        marks = u16(marks + (mark < 8))
        bits = u16(bits | np.uint32(mark < 8) << np.uint32(mark & 7))
    found[MARKS] += marks
    found[MARK_BITS] |= bits


@stage
def _count_words(split, length, words, seen, found):
    arabic_words = letters = stopwords = only = foreign = recent = 0
    for t in range(length):
        head = split.heads[at(t)]
        arabic = np.int64(head & u64(ARABIC)) >> 7
        arabic_words += arabic
        letters += arabic * np.int64(split.stops[at(t)] - split.starts[at(t)])
        value = look_up(words.slots, word_key(head, split.tails[at(t)]))
        stopwords += value & STOPWORD
        only += value & ARABIC_ONLY
        foreign += value & OTHER_LANGUAGE
        recent = recent << NUMBER_BITS | value >> FLAG_BITS
        if value & ENDS_TERM:
            for size in range(LONGEST_TERM, 0, -1):
                term = look_up(words.slots, term_key(recent & (1 << NUMBER_BITS * size) - 1))
                if term:
                    if seen[term] < REPEATS:
                        seen[term] += 1
                        found[words.term_groups[term]] += words.term_weights[term]
                    break
    strange = u16(0)
    for i in range(split.stops[length - 1] if length else 0):
        strange = u16(strange + (split.codes[at(i)] == FOREIGN_LETTER))
    found[WORDS] += arabic_words
    found[LETTERS] += letters
    found[STOPWORDS] += stopwords
    found[ONLY] += only // ARABIC_ONLY
    found[FOREIGN] += foreign // OTHER_LANGUAGE + strange
