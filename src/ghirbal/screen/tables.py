"""The tables of the `damage` rules, as the arrays that the screen reads."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from ghirbal.damage import alphabet, engine, short_page, spelling, turned_line, word_order
from ghirbal.damage import tables as stored
from ghirbal.kernels.compiled import i64, stage, u64
from ghirbal.kernels.decode import units_of
from ghirbal.kernels.records import packed
from ghirbal.screen.signs import sign_table

# A unit's code is the number of its letter, or SILENT.
LETTER, SILENT = 0x3F, 0x40
# A unit's role.
ENDING, STOP, BREAK, ENDS_A_SENTENCE = 1, 2, 4, 8
# A trigram's entry has a bit for each of these: it anchors a swapped spelling, ends a word, or is rare.
# Above them are its odds of being reversed.
ANCHOR, WORD_END, RARE, ODDS_SHIFT = 1, 2, 4, 3

_SLOT_BITS = 15
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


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
def signs() -> np.ndarray:
    return sign_table(engine.SIGNS, engine.BREAKS + "\n", engine.RULE_BITS)


@cache
def tables() -> np.ndarray:
    codes = np.zeros(1 << 16, np.uint8)
    codes[units_of("".join(alphabet.NUMBER_OF))] = list(alphabet.NUMBER_OF.values())
    codes[units_of(alphabet.SILENT)] = SILENT
    roles = np.zeros(1 << 16, np.uint8)
    roles[units_of(word_order.ENDINGS)] = ENDING
    roles[units_of(turned_line.STOPS)] |= STOP
    roles[units_of(short_page.STOPS)] |= ENDS_A_SENTENCE
    roles[units_of(engine.BREAKS + "\n")] = BREAK

    trigrams = _numbers("reversal_odds").astype(np.int16) << ODDS_SHIFT
    trigrams[::64] |= WORD_END
    of_arabic = (slice(alphabet.LAST_ARABIC - 63),) * 3
    rare = _numbers("spelling").reshape(64, 64, 64)[of_arabic] >= spelling.RARE_TRIGRAM
    trigrams.reshape(64, 64, 64)[of_arabic] |= rare * np.int16(RARE)
    trigrams.reshape(64, 64, 64)[:, 0] = 0  # A trigram belongs to the word of its middle letter.
    triggers = stored.words("swap_triggers")
    swapped, anchors = _spelt(triggers), np.fromiter(triggers.values(), np.int64)
    padded, rows = np.pad(swapped, ((0, 0), (1, 1))).astype(np.int64), np.arange(len(anchors))
    trigrams[padded[rows, anchors] << 12 | padded[rows, anchors + 1] << 6 | padded[rows, anchors + 2]] |= (
        ANCHOR
    )

    classes = stored.words("word_classes")
    return packed(
        codes=codes,
        roles=roles,
        trigrams=trigrams,
        triggers=_slots(swapped, np.ones_like(anchors)),
        classes=_slots(_spelt(classes), np.fromiter(classes.values(), np.int64)),
        classes_by_ends=_numbers("classes_by_ends"),
        pairs=_numbers("class_pair_odds"),
    )
