"""The model of vowel marks: what it costs for a letter of a vocalised word to carry some marks.

The loops are written so that Numba can compile them: see `kernels/tiered.py`. In them, the marks of a letter
are a *set*: a number with a bit for each of `MARKS`.
"""

from functools import cache, lru_cache
from typing import NamedTuple
from zlib import crc32

from ghirbal.damage import language, tables
from ghirbal.damage.alphabet import key_pattern, spell
from ghirbal.damage.characters import HARAKAT
from ghirbal.damage.hashed import ABSENT, probe
from ghirbal.damage.tables import NAT
from ghirbal.kernels.tiered import Tiered, loop

MARKS = HARAKAT + "\N{ARABIC LETTER SUPERSCRIPT ALEF}"
#: Those that hang below their letter.
LOW_MARKS = "\N{ARABIC KASRA}\N{ARABIC KASRATAN}"
BIT_OF = {mark: 1 << number for number, mark in enumerate(MARKS)}
FATHATAN, SHADDA = BIT_OF["\N{ARABIC FATHATAN}"], BIT_OF["\N{ARABIC SHADDA}"]
#: What is known of a letter, from the most to the least: its word, four letters, three, and itself.
CONTEXTS = 4

# What each shorter context costs, where the longer one was never seen with these marks.
_BACKING_OFF = 3 * NAT // 2
_NEVER_SEEN = 6 * NAT
# The three kinds of tanwin and the three short vowels.
_VOWELS = 6
_CODES = tuple(ord(mark) & 0x7F for mark in MARKS)
_NAMES = tuple(b"w431")
# A context and its marks take this many bytes more than their word.
_BEYOND_THE_WORD = 24
_SPACE, _ZERO, _COLON, _SEEN = b" 0:?"
_ALEF, _MAQSURA = spell("اى")
# The model learnt from old books, and so has not met most modern words with tanwin. A known word and an
# alef take it, unless that alef ends a pronoun or a verb.
_ACCUSATIVE, _A_STEM, _AN_ACCUSATIVE = key_pattern("(?!.?ال)..+[^هنوما]ا"), 14 * NAT, NAT
# A letter takes 30 times as long here as in the model of words.
_LETTERS_INTERPRETED = 5000


class Table(NamedTuple):
    costs: memoryview


@cache
def _table() -> Table:
    return Table(tables.hashed("vowels"))


def set_of(marks: str) -> int:
    return sum(map(BIT_OF.__getitem__, set(marks)))


def room_for(key: bytes) -> memoryview:
    """Where the loops write what they look up, forwards and then backwards."""
    return memoryview(bytearray(2 * (len(key) + _BEYOND_THE_WORD)))


@loop
def write_context(out: memoryview, key: bytes, at: int, context: int) -> int:
    """Write one of the contexts of `key[at]` at the start of `out`, and return its size."""
    out[0], size = _NAMES[context], 1
    start, end = at - 1, at + 4 - context
    if context == 0:
        start, end = 0, len(key)
        for power in (100, 10, 1):
            if at >= power or power == 1:
                out[size], size = _ZERO + at // power % 10, size + 1
    elif context == CONTEXTS - 1:
        start, end = at, at + 1
        out[size], size = _ZERO + (at == 0) + 2 * (at == len(key) - 1), size + 1
    for place in range(start, end):
        out[size], size = key[place] if 0 <= place < len(key) else _SPACE, size + 1
    out[size] = _COLON
    return size + 1


@loop
def write_marks(out: memoryview, size: int, marks: int) -> int:
    for number in range(len(_CODES)):
        if marks >> number & 1:
            out[size], size = _CODES[number], size + 1
    return size


@loop
def _look_up(table: Table, room: memoryview, size: int) -> int:
    for at in range(size):
        room[size + at] = room[size - 1 - at]
    return probe(table.costs, crc32(room[:size], 0), crc32(room[size : 2 * size], 0))


@loop
def _as_counted(table: Table, key: bytes, at: int, marks: int, room: memoryview) -> int:
    total = 0
    for context in range(CONTEXTS):
        size = write_context(room, key, at, context)
        found = _look_up(table, room, write_marks(room, size, marks))
        if found != ABSENT:
            return total + found
        room[size] = _SEEN
        total += _BACKING_OFF * (_look_up(table, room, size + 1) != ABSENT)
    return total + _NEVER_SEEN


@loop
def cost_of_set(table: Table, key: bytes, at: int, marks: int, room: memoryview) -> int:
    best = _as_counted(table, key, at, marks, room)
    if marks == SHADDA:  # The model learnt from words in which it nearly always has its vowel.
        for vowel in range(_VOWELS):
            best = min(best, _as_counted(table, key, at, SHADDA | 1 << vowel, room))
    elif marks == FATHATAN and (key[-1] == _ALEF or key[-1] == _MAQSURA) and 0 <= len(key) - 2 <= at:
        # People write it on either letter.
        best = min(best, _as_counted(table, key, 2 * len(key) - 3 - at, marks, room))
    return best


LOOPS = Tiered(_table, _LETTERS_INTERPRETED)
LOOPS.add(cost_of_set, 0, 0, room_for(b""))
tables.ON_USE.extend((_table.cache_clear, LOOPS.reset))


@lru_cache(maxsize=1 << 16)
def cost(key: bytes, at: int, marks: str) -> int:
    found = LOOPS.cost_of_set(key, at, set_of(marks), room_for(key))
    if (
        marks == MARKS[0]
        and at >= len(key) - 2
        and _ACCUSATIVE.fullmatch(key)
        and language.cost(key[:-1]) <= _A_STEM
    ):
        return min(found, _AN_ACCUSATIVE)
    return found
