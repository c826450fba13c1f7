"""The word lists and catalog terms as one hash table that a kernel reads without a branch.

A slot holds the high bits of a key's hash, and a value. A key lives in one of two slots (cuckoo hashing), so
a look-up is two loads. A word's value is its flags and its number; a term's key is its words' numbers.
"""

from functools import cache
from itertools import product
from typing import Any

import numpy as np

from ghirbal.filter import wordlists
from ghirbal.filter.alphabet import FOLD, SPACE, spell
from ghirbal.filter.spam_terms import SUBJECTS
from ghirbal.filter.terms import GROUPS, TERMS
from ghirbal.kernels.compiled import stage, u32, u64
from ghirbal.kernels.vectors import convert, where

STOPWORD, CLAUSE_WORD, NAME, SPAM_SUBJECT = 1, 2, 4, 8
# A word that is a term by itself, one that ends a longer term, and one that comes just before such an end.
WHOLE_TERM, ENDS_TERM, LEADS_TERM = 32, 64, 128
FLAG_BITS = 8
NUMBER_BITS = 10
LONGEST_TERM = 3
PROCLITICS = ("و", "ب", "ل", "ال", "وال", "بال", "لل")

_SLOT_BITS = 14
_VALUE = (1 << FLAG_BITS + NUMBER_BITS) - 1
_TERM = np.uint64(1 << 62)  # In the place of a word's second half, which is never this.
_FOLD_EIGHT = np.uint64(FOLD * 0x0101010101010101)


@stage
def mix(left: Any, right: Any) -> Any:
    """Hash two 64-bit integers. The high bits are the good ones."""
    return (left ^ left >> u64(29)) * u64(0x9E3779B97F4A7C15) + right * u64(0xD6E8FEB86659FD93)


@stage
def word_key(head: Any, tail: Any) -> Any:
    return mix(head & _FOLD_EIGHT, tail & _FOLD_EIGHT)


@stage
def term_key(numbers: Any) -> Any:
    return mix(numbers, _TERM)


@stage
def fetch(slots: np.ndarray, key: Any) -> tuple[int, int]:
    """The two slots where `key` may live."""
    second = key >> u64(64 - 2 * _SLOT_BITS) & u64((1 << _SLOT_BITS) - 1)
    return slots[key >> u64(64 - _SLOT_BITS)], slots[second]


@stage
def value_in(first: Any, second: Any, keys: Any) -> Any:
    """The value that either slot holds for each key, or 0."""
    first, second = first ^ keys & ~_VALUE, second ^ keys & ~_VALUE
    return convert(where(first <= _VALUE, first, where(second <= _VALUE, second, 0)), u32)


@cache
def terms() -> list[tuple[str, int, list[list[str]]]]:
    """Each catalog term: its group, its weight and the alternatives for each of its words."""
    return [(group, weight, words) for group, weight, (words,), _ in TERMS.terms]


def lexicon() -> dict[str, np.ndarray]:
    """The `slots`, and by a term's value its `term_groups` and `term_weights`."""
    listed = terms()
    stems = list(dict.fromkeys(word for _, _, words in listed for options in words for word in options))
    numbers = {key: number for number, key in enumerate(_keys(stems), start=1)}
    number_of = {stem: numbers[key] for stem, key in zip(stems, _keys(stems), strict=True)}
    roles = dict.fromkeys(number_of.values(), 0)
    for _, _, words in listed:
        for options, role in zip(
            words[::-1], (ENDS_TERM, LEADS_TERM) if words[1:] else (WHOLE_TERM,), strict=False
        ):
            for word in options:
                roles[number_of[word]] |= role

    values: dict[int, int] = {}
    inflected = [stem for stem in stems if not stem.isascii()]
    # Bare stems come last, so that they win where a proclitic makes one word look like another.
    for prefix, forms in [*((prefix, inflected) for prefix in PROCLITICS), ("", stems)]:
        entries = (number_of[word] << FLAG_BITS | roles[number_of[word]] for word in forms)
        values.update(zip(_keys([prefix + word for word in forms]), entries, strict=True))
    for flag, text, prefixes in (
        (STOPWORD | CLAUSE_WORD, wordlists.STOPWORDS, ("", "و", "ف")),
        (NAME, wordlists.NAMES, ("", "و")),
    ):
        for key in _keys([prefix + word for word in text.split() for prefix in prefixes]):
            values[key] = values.get(key, 0) | flag
    forms = [prefix + word for word in SUBJECTS if not word.isascii() for prefix in PROCLITICS]
    for key in _keys(SUBJECTS + forms):
        values[key] = values.get(key, 0) | SPAM_SUBJECT
    for key in _keys(wordlists.PHRASE_WORDS.split()):
        values[key] &= ~CLAUSE_WORD

    phrases: dict[int, int] = {}
    for value, (_, _, words) in enumerate(listed, start=1):
        places = [[number_of[w] << NUMBER_BITS * back for w in ws] for back, ws in enumerate(reversed(words))]
        for numbered in product(*places):
            phrases.setdefault(sum(numbered), value)
    keys = mix.py_func(np.array(list(phrases), np.uint64), np.array([_TERM]))  # type: ignore[attr-defined]
    values.update(zip(keys.tolist(), phrases.values(), strict=True))

    groups = [0, *(GROUPS.index(group) for group, _, _ in listed)]
    weights = [0, *(weight for _, weight, _ in listed)]
    return {
        "slots": _place(values),
        "term_groups": np.array(groups, np.uint8),
        "term_weights": np.array(weights, np.uint8),
    }


def _keys(words: list[str]) -> list[int]:
    halves = np.array(spell(" ".join(words)).split(bytes([SPACE])), "S16").view(np.uint64) & _FOLD_EIGHT
    return mix.py_func(halves[::2], halves[1::2]).tolist()  # type: ignore[attr-defined]


def _place(values: dict[int, int]) -> np.ndarray:
    slots = [0] * (1 << _SLOT_BITS)
    for key, value in values.items():
        held, place = key & ~_VALUE | value, key >> 64 - _SLOT_BITS
        for _ in slots:
            held, slots[place] = slots[place], held
            if not held:
                break
            first, second = divmod(held >> 64 - 2 * _SLOT_BITS, len(slots))
            place = second if place == first else first
        else:
            raise AssertionError("The word lists have outgrown the table: raise _SLOT_BITS.")
    return np.array(slots, np.uint64)
