"""The tables of the `damage` rules, as the arrays that the screen reads."""

from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ghirbal.damage import alphabet, engine, word_order
from ghirbal.damage import tables as stored
from ghirbal.filter.alphabet import units_of
from ghirbal.filter.compiled import stage, u64
from ghirbal.filter.decode import ROOM

# A unit's code is the number of its letter, or SILENT.
LETTER, SILENT = 0x3F, 0x40
# A unit's role.
ENDING, STOP, BREAK = 1, 2, 4
#: How far a sign reaches on each side of its anchor.
REACH = 3

i64: Any = np.int64

_SLOT_BITS = 15
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Tables(NamedTuple):
    places: np.ndarray  # 0, 1, 2 and so on, for `select` to pick from.
    codes: np.ndarray
    roles: np.ndarray
    signs: np.ndarray  # By place and unit: a bit for each sign that has the unit there.
    unsaid: np.ndarray  # By place: a bit for each sign that takes any unit there.
    trigrams: np.ndarray  # Twice the odds of reversal, plus one where a swapped spelling is anchored.
    triggers: np.ndarray
    classes: np.ndarray
    classes_by_ends: np.ndarray
    pairs: np.ndarray


@stage
def look_up(slots: np.ndarray, key: int) -> int:
    """The value of the word that has this hash, or 0."""
    place = key >> u64(64 - _SLOT_BITS)
    while slots[place] and (slots[place] ^ key) >> u64(8):
        place += u64(1)
    return i64(slots[place] & u64(0xFF))


def _spelt(keys: Iterable[bytes]) -> np.ndarray:
    """A row of letter numbers for each word, with zeros after it."""
    words = np.array(list(keys))
    return words.view(np.uint8).reshape(len(words), -1) & LETTER


def _slots(spelt: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A hash table with linear probing: 56 bits of each word's hash, and its value."""
    keys = np.zeros(len(spelt), np.uint64)
    for letters in spelt.T:
        keys = np.where(letters, (keys + letters) * MULTIPLIER, keys)
    entries = np.sort(keys & ~u64(0xFF) | values.astype(np.uint64))
    order = np.arange(len(entries))
    places = np.maximum.accumulate((entries >> u64(64 - _SLOT_BITS)).astype(np.int64) - order) + order
    slots = np.zeros((1 << _SLOT_BITS) + len(entries) + 1, np.uint64)
    slots[places] = entries
    return slots


def _numbers(name: str) -> np.ndarray:
    return np.frombuffer(stored.numbers(name), np.int8)


@cache
def tables() -> Tables:
    codes = np.zeros(1 << 16, np.uint8)
    codes[units_of("".join(alphabet.NUMBER_OF))] = list(alphabet.NUMBER_OF.values())
    codes[units_of(alphabet.SILENT)] = SILENT
    signs, unsaid = (
        np.zeros((2 * REACH + 1, 1 << 16), np.uint32),
        np.full(2 * REACH + 1, 0xFFFFFFFF, np.uint32),
    )
    for number, sign in enumerate(engine.SIGNS):
        bit = np.uint32(1 << number)
        for place, chars in enumerate((*sign.before, sign.anchor, *sign.after), REACH - len(sign.before)):
            signs[place, units_of(chars)] |= bit
            unsaid[place] &= ~bit
    roles = np.zeros(1 << 16, np.uint8)
    roles[units_of(word_order.ENDINGS)] = ENDING
    roles[units_of(word_order.STOPS)] |= STOP
    roles[units_of(engine.BREAKS + "\n")] = BREAK

    trigrams = _numbers("reversal_odds").astype(np.int16) * 2
    trigrams.reshape(64, 64, 64)[:, 0] = 0  # A trigram belongs to the word of its middle letter.
    triggers = stored.words("swap_triggers")
    swapped, anchors = _spelt(triggers), np.fromiter(triggers.values(), np.int64)
    padded, rows = np.pad(swapped, ((0, 0), (1, 1))).astype(np.int64), np.arange(len(anchors))
    trigrams[padded[rows, anchors] << 12 | padded[rows, anchors + 1] << 6 | padded[rows, anchors + 2]] |= 1

    classes = stored.words("word_classes")
    return Tables(
        np.arange(ROOM, dtype=np.uint16),
        codes,
        roles,
        signs,
        unsaid,
        trigrams,
        _slots(swapped, np.ones_like(anchors)),
        _slots(_spelt(classes), np.fromiter(classes.values(), np.int64)),
        _numbers("classes_by_ends"),
        _numbers("class_pair_odds"),
    )
