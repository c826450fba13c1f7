"""The model, stated plainly: logistic regression on a word's letter trigrams and on the word itself.

Training reads words through this module, and a property test holds the kernel in `sample.py` to it.
"""

import zlib
from functools import cache
from pathlib import Path

import numpy as np

from ghirbal.filter.language.letters import EXTENDED, LETTER, LETTER_BITS

FOLDER = Path(__file__).with_name("data")
WEIGHTS = "weights.bin"

BITS = 17
# Weights are the log odds that a word is not Arabic, in this many parts of a nat.
NAT = 16
# A word's vote is its log odds up to this limit, so that no few words outvote the rest.
FULL_VOTE = 2 * NAT
# What a letter that Arabic lacks adds. It settles an unfamiliar word, and leaves a common Arabic one Arabic.
EXTENDED_ODDS = 3 * NAT
# The rest of a longer word is not read.
LONGEST_WORD = 24

TRIGRAM = (1 << 3 * LETTER_BITS) - 1
# A word is known by its last ten letters, which fit 64 bits.
WORD = (1 << 10 * LETTER_BITS) - 1
TRIGRAM_HASH, WORD_HASH = 0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93


def features(word: bytes) -> list[int]:
    """The places of a word's weights. The word is as `letters.words` gives it."""
    packed, hashes = 0, []
    for letter in word[:LONGEST_WORD]:
        packed = packed << LETTER_BITS | letter & LETTER
        hashes.append((packed & TRIGRAM) * TRIGRAM_HASH)
    hashes += [(packed << LETTER_BITS & TRIGRAM) * TRIGRAM_HASH, (packed & WORD) * WORD_HASH]
    return [hashed % 2**64 >> 64 - BITS for hashed in hashes]


def vote(word: bytes, weights: np.ndarray) -> int:
    """From `-FULL_VOTE` for an Arabic word to `FULL_VOTE` for a word of another language."""
    if len(word) < 2:  # A lone letter is an initial, or part of a word that was spaced out.
        return 0
    odds = int(weights[features(word)].sum()) + EXTENDED_ODDS * (max(word[:LONGEST_WORD]) >= EXTENDED)
    return min(max(odds, -FULL_VOTE), FULL_VOTE)


@cache
def load_weights(folder: Path = FOLDER) -> np.ndarray:
    return np.frombuffer(zlib.decompress((folder / WEIGHTS).read_bytes()), np.int8)


def save_weights(weights: np.ndarray, folder: Path) -> None:
    (folder / WEIGHTS).write_bytes(zlib.compress(weights.tobytes(), 9))
