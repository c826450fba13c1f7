"""The word lists and catalog terms as one hash table that a kernel reads without a branch.

A slot holds 48 bits of a key's hash and a 16-bit value. A key lives in one of two slots (cuckoo hashing), so
a look-up is two loads. A word's value is its flags and its number; a term's key is its words' numbers.
"""

import re
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ghirbal.filter import wordlists
from ghirbal.filter.alphabet import FOLD, SPACE, spell
from ghirbal.filter.compiled import stage, u16, u64
from ghirbal.filter.terms import GROUPS, TERMS

STOPWORD, CLAUSE_WORD, ARABIC_ONLY, OTHER_LANGUAGE, NAME, ENDS_TERM = 1, 2, 4, 8, 16, 32
FLAG_BITS = 6
NUMBER_BITS = 10
LONGEST_TERM = 3
PROCLITICS = ("و", "ب", "ل", "ال", "وال", "بال", "لل")

_SLOT_BITS = 14
_FOLD_EIGHT = np.uint64(FOLD * 0x0101010101010101)


class Lexicon(NamedTuple):
    slots: np.ndarray
    term_groups: np.ndarray  # Indexed by a term's value.
    term_weights: np.ndarray


@stage
def mix(left: Any, right: Any) -> int:
    """Hash two 64-bit integers. The high bits are the good ones."""
    return (u64(left) ^ u64(left) >> u64(29)) * u64(0x9E3779B97F4A7C15) + u64(right) * u64(0xD6E8FEB86659FD93)


@stage
def word_key(head: Any, tail: Any) -> int:
    return mix(head & _FOLD_EIGHT, tail & _FOLD_EIGHT)


@stage
def term_key(numbers: int) -> int:
    return mix(numbers, 1 << 62)


@stage
def fetch(slots: np.ndarray, key: Any) -> tuple[int, int]:
    """The two slots where `key` may live."""
    second = key >> u64(64 - 2 * _SLOT_BITS) & u64((1 << _SLOT_BITS) - 1)
    return slots[key >> u64(64 - _SLOT_BITS)], slots[second]


@stage
def value_in(first: Any, second: Any, key: Any) -> int:
    """The value that either slot holds for `key`, or 0."""
    found = min(first ^ key & ~u64(0xFFFF), second ^ key & ~u64(0xFFFF))
    return u16(found) if found <= u64(0xFFFF) else u16(0)


def terms() -> list[tuple[str, int, list[list[str]]]]:
    """Each catalog term: its group, its weight and the alternatives for each of its words."""
    return [
        (group, weight, [word.split("|") for word in term.split()])
        for group, by_weight in TERMS.items()
        for weight, text in by_weight.items()
        for term in re.split("[,\n]", text.strip())
    ]


@cache
def lexicon() -> Lexicon:
    listed = terms()
    stems = list(dict.fromkeys(word for _, _, words in listed for options in words for word in options))
    numbers = {key: number for number, key in enumerate(_keys(stems), start=1)}
    number_of = {stem: numbers[key] for stem, key in zip(stems, _keys(stems), strict=True)}
    final = {number_of[word] for _, _, words in listed for word in words[-1]}

    values: dict[int, int] = {}
    inflected = [stem for stem in stems if not stem.isascii()]
    # Bare stems come last, so that they win where a proclitic makes one word look like another.
    for prefix, forms in [*((prefix, inflected) for prefix in PROCLITICS), ("", stems)]:
        entries = (number_of[word] << FLAG_BITS | ENDS_TERM * (number_of[word] in final) for word in forms)
        values.update(zip(_keys([prefix + word for word in forms]), entries, strict=True))
    for flag, text, prefixes in (
        (STOPWORD | CLAUSE_WORD, wordlists.STOPWORDS, ("", "و", "ف")),
        (ARABIC_ONLY, wordlists.ARABIC_ONLY, ("", "و", "ف")),
        (OTHER_LANGUAGE, wordlists.OTHER_LANGUAGES, ("",)),
        (NAME, wordlists.NAMES, ("", "و")),
    ):
        for key in _keys([prefix + word for word in text.split() for prefix in prefixes]):
            values[key] = values.get(key, 0) | flag
    for key in _keys(wordlists.PHRASE_WORDS.split()):
        values[key] &= ~CLAUSE_WORD

    phrases: dict[int, int] = {}
    for value, (_, _, words) in enumerate(listed, start=1):
        places = [[number_of[w] << NUMBER_BITS * back for w in ws] for back, ws in enumerate(reversed(words))]
        for numbered in product(*places):
            phrases.setdefault(sum(numbered), value)
    keys = mix.py_func(np.array(list(phrases), np.uint64), [1 << 62])  # type: ignore[attr-defined]
    values.update(zip(keys.tolist(), phrases.values(), strict=True))

    groups = [0, *(GROUPS.index(group) for group, _, _ in listed)]
    weights = [0, *(weight for _, weight, _ in listed)]
    return Lexicon(_place(values), np.array(groups, np.uint8), np.array(weights, np.uint8))


def _keys(words: list[str]) -> list[int]:
    halves = np.array(spell(" ".join(words)).split(bytes([SPACE])), "S16").view(np.uint64) & _FOLD_EIGHT
    return mix.py_func(halves[::2], halves[1::2]).tolist()  # type: ignore[attr-defined]


def _place(values: dict[int, int]) -> np.ndarray:
    slots = [0] * (1 << _SLOT_BITS)
    for key, value in values.items():
        held, place = key & ~0xFFFF | value, key >> 64 - _SLOT_BITS
        for _ in slots:
            held, slots[place] = slots[place], held
            if not held:
                break
            first, second = divmod(held >> 64 - 2 * _SLOT_BITS, len(slots))
            place = second if place == first else first
        else:
            raise AssertionError("The word lists have outgrown the table: raise _SLOT_BITS.")
    return np.array(slots, np.uint64)
