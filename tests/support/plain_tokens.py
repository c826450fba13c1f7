"""Repeats and the scorer's features, which rest on hashes, stated plainly for a text of one block.

Both work on `alphabet.spell`, which gives each letter, digit and sign a byte.
"""

from itertools import groupby, pairwise
from typing import NamedTuple

from ghirbal.filter import features, repeats, wordlists
from ghirbal.filter.alphabet import ARABIC, DIGIT, FOLD, LATIN, SENTENCE_ENDS, SPACE, spell

U32, U64 = 2**32, 2**64


class Token(NamedTuple):
    codes: bytes
    spaced: bool

    @property
    def arabic(self):
        return self.codes[0] >= ARABIC

    @property
    def figure(self):
        return self.codes[0] == DIGIT or LATIN <= self.codes[0] < ARABIC

    @property
    def folded(self):
        return bytes(code & FOLD for code in self.codes[:16])


def tokens_of(text):
    """A token is a run of Arabic letters, of Latin letters, of digits or of one sign."""
    codes = spell("".join(char if char <= "\uffff" else " " for char in text))
    runs = [bytes(run) for _, run in groupby(codes, lambda c: ARABIC if c >= ARABIC else min(c, LATIN))]
    pairs = pairwise([bytes([SPACE]), *runs])
    return [Token(run, before[0] == SPACE) for before, run in pairs if run[0] != SPACE]


def listed(words, *prefixes):
    return {tokens_of(prefix + word)[0].folded for word in words.split() for prefix in ("", *prefixes)}


STOPWORDS = listed(wordlists.STOPWORDS, "و", "ف")
CLAUSE_WORDS = STOPWORDS - listed(wordlists.PHRASE_WORDS)
NAMES = listed(wordlists.NAMES, "و")


def number(codes):
    return int.from_bytes(codes, "little")


def key_of(token):
    head, tail = number(token.folded[:8]), number(token.folded[8:])
    return ((head ^ head >> 29) * 0x9E3779B97F4A7C15 + tail * 0xD6E8FEB86659FD93) % U64


def seen_lately(recent, key, now):
    """The table has 2,048 slots, and forgets a key when another takes its slot."""
    held, then = recent.get(key >> 53, (None, 0))
    recent[key >> 53] = key, now
    return held == key and now - then <= repeats.REACH


def repetition(text):
    found = dict.fromkeys(("repeats", "refrains", "clause_words", "figures"), 0)
    tokens, words, pairs = tokens_of(text), {}, {}
    clock, run, before = 0, 0, 1 << 40
    for place, token in enumerate(tokens):
        ends_sentence = token.codes[0] in SENTENCE_ENDS and not (place and tokens[place - 1].figure)
        clock += 1 + repeats.REACH * ends_sentence
        key = key_of(token)
        again = seen_lately(words, key, clock)
        run = run + 1 if seen_lately(pairs, (key - 3 * before) % U64, place) else 0
        before = key
        is_unit = any(earlier.codes[0] == DIGIT for earlier in tokens[max(place - 2, 0) : place])
        if token.arabic and token.folded not in NAMES and not is_unit:
            points = (run > 0) + (again and token.folded not in STOPWORDS)
            found["repeats"] += points
            found["refrains"] += points * (run in range(*repeats.REFRAIN))
        found["clause_words"] += token.folded in CLAUSE_WORDS and not run
        found["figures"] += token.figure
    return found


class Parts(NamedTuple):
    """What features are made of."""

    word: int = 0
    shape: int = 0  # The first two letters, the last, and the length.
    outline: int = 0  # A short word, or the first two letters and the last of a long one.
    beginning: int = 0
    ending: int = 0


def parts_of(token):
    codes = token.codes
    if not token.arabic:
        sign = DIGIT if codes[0] == DIGIT else codes[0] | token.spaced << 5
        return Parts(sign, sign, sign, sign, sign)
    word = (number(codes[:8]) * 0x9E3779B97F4A7C15 + number(codes[8:16]) * 0xD6E8FEB86659FD93) % U64 >> 32
    ends = number(codes[:2]) | codes[-1] << 16
    outline = number(codes) if len(codes) <= 4 else ends | 1 << 24
    return Parts(word, ends | len(codes) << 24, outline, number(codes[:2]), number(codes[-2:]))


def stirred(key, odd):
    return key * odd % U32 ^ key * odd % U32 >> 15


def features_of(before, this):
    keys = (
        (this.word, 0x9E3779B1),
        (this.shape, 0x85EBCA6B),
        (stirred(before.outline, 0x27D4EB2F) + this.outline, 0xC2B2AE35),
        (before.ending << 16 | this.beginning, 0x165667B1),
    )
    return [stirred(key, odd) * 0x2C1B3C6D % U32 >> 32 - features.BITS for key, odd in keys]


def scoring(text, weights):
    """Latin words are unseen. The rest is cut into equal windows, and a feature counts once in each."""
    tokens = [token for token in tokens_of(text) if token.arabic or token.codes[0] < LATIN]
    if sum(token.arabic for token in tokens) < features.MIN_WORDS:
        tokens = []
    hashed = [features_of(*pair) for pair in pairwise([Parts(), *map(parts_of, tokens)])]
    count = -(-len(hashed) // features.WINDOW)
    windows = [hashed[len(hashed) * w // count : len(hashed) * (w + 1) // count] for w in range(count)]
    met = [feature for window in windows for kind in zip(*window, strict=True) for feature in set(kind)]
    return {"features": len(met), "feature_tokens": len(tokens), "weight": sum(weights[met].tolist())}
