"""Counts characters that are U+FFFD or part of a mis-decoded sequence. `damage` repairs; this only counts."""

import numpy as np

from ghirbal.kernels.compiled import stage, u64
from ghirbal.kernels.vectors import LANES, bits, first_lane, how_many, load

# The low two bits say how many trail bytes a UTF-8 lead byte awaits, when it is shown as Windows-1252.
_TRAIL = 4  # A UTF-8 trail byte, shown as Windows-1252 or Latin-1.
_PAIR_LEAD = 8  # The lead byte of an Arabic letter, shown as Windows-1256 or 1251,
_PAIR_TRAIL = 16  # and its trail byte.
_ACCENTED = 32
_CYRILLIC = 64

# Only the leads of Latin, Cyrillic, Arabic, punctuation and emoji. With all of them, the French "é" before a
# no-break space and a closing guillemet would be a valid sequence.
_LEADS = {1: "ÂÃÄÅÐÑØÙÚÛ", 2: "âï", 3: "ð"}
# Windows-1256 shown as 1252 is nothing but accented letters. Real words have up to three in a row
# (Icelandic).
_ACCENTED_RUN = 4


def classes() -> np.ndarray:
    table = np.zeros(1 << 16, np.uint8)
    trails = bytes(range(0x80, 0xC0))
    members = {
        **_LEADS,
        _TRAIL: trails.decode("latin-1") + trails.decode("cp1252", "ignore"),
        _PAIR_LEAD: "طظШЩ",
        _PAIR_TRAIL: trails.decode("cp1256") + trails.decode("cp1251", "ignore"),
        _ACCENTED: bytes(range(0xC0, 0x100)).decode("latin-1"),
        _CYRILLIC: bytes(range(0xC0, 0x100)).decode("cp1251"),
    }
    for flag, characters in members.items():
        table[[ord(character) for character in characters]] |= flag
    return table


@stage
def count_mojibake(units: np.ndarray, size: int, table: np.ndarray) -> int:
    total = done = 0
    for i in range(0, size, LANES):
        unit, second = load(units, i), load(units, i + 1)
        latin_or_cyrillic = unit - 0xC0 < 0x450 - 0xC0
        tah_before_a_sign = (unit - 0x637 < 2) & (second >= 0x80) & (second - 0x621 > 0x652 - 0x621)
        possible = bits(latin_or_cyrillic | tah_before_a_sign)
        total += how_many(unit == 0xFFFD)
        while possible:
            start, possible = i + first_lane(possible), possible & possible - u64(1)
            if start >= done:
                length = _sequence(units, start, table)
                total, done = total + max(length, 0), start + abs(length)
    return total


@stage
def _sequence(units: np.ndarray, start: int, table: np.ndarray) -> int:
    """The length of the mis-decoded sequence at `start`; or, negated, of a sound word to step over."""
    kind = table[units[start]]
    end = start + 1
    while end <= start + (kind & 3) and table[units[end]] & _TRAIL:
        end += 1
    if kind & 3 and end > start + (kind & 3):
        return end - start

    end = start
    while table[units[end]] & _PAIR_LEAD and table[units[end + 1]] & _PAIR_TRAIL:
        end += 2
    if end - start >= 4:  # One pair is any word that ends in tah before a comma.
        return end - start

    end = start
    while table[units[end]] & _ACCENTED:
        end += 1
    if end - start >= _ACCENTED_RUN:
        return end - start

    # Windows-1256 shown as 1251: the article reads "Зб", and capitals follow small letters inside the word.
    end, article, capital = start, False, False
    while table[units[end]] & _CYRILLIC:
        article |= units[end] == 0x417 and units[end + 1] == 0x431
        capital |= units[end] >= 0x430 and 0x410 <= units[end + 1] < 0x430
        end += 1
    return end - start if article and capital else start - end
