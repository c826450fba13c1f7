"""Marks that are stored out of order or beyond a stop, which `dealing` cannot put back."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ghirbal.damage import vowels
from ghirbal.damage.alphabet import ARABIC, spell
from ghirbal.damage.tables import NAT

_MARKS = re.compile(f"(?<=[{ARABIC}])([{vowels.MARKS}]*)")
_WORD = re.compile(f"(?:[{ARABIC}][{vowels.MARKS}]*+)++")
_SECOND_MARKS = "\N{ARABIC SHADDA}\N{ARABIC LETTER SUPERSCRIPT ALEF}"

# Fitted to 2,100 vocalised pages in five fonts. Marks that cost less than _FITS stay. Others may go so many
# letters away, if that gains _GAIN and a nat for each letter passed.
_FITS, _REACH, _GAIN = 3 * NAT, 4, 7 * NAT
_BARE = _TWO_VOWELS = 5 * NAT


class Letter(NamedTuple):
    """A letter by its word and its place there, and whether that word has most of its marks."""

    key: bytes
    at: int
    is_vocalised: bool

    def cost(self, marks: str) -> int:
        if not marks:
            return min(vowels.cost(self.key, self.at, ""), _BARE) * self.is_vocalised
        count = len(_vowels_of(marks))
        unusual = _TWO_VOWELS if count > 1 else _BARE * (self.is_vocalised and marks == _SECOND_MARKS[0])
        return vowels.cost(self.key, self.at, marks) + unusual


def _vowels_of(marks: str) -> list[str]:
    return [mark for mark in marks if mark not in _SECOND_MARKS]


def _letters(line: str) -> Iterator[Letter]:
    for word in _WORD.findall(line):
        key, marks = spell(word), _MARKS.findall(word)
        is_vocalised = 3 * marks.count("") <= 2 * len(marks)
        yield from (Letter(key, at, is_vocalised) for at in range(len(key)))


def letters_of(line: str) -> tuple[list[str], list[Letter]]:
    """The parts of a line, of which every second is the marks of a letter, and those letters."""
    return _MARKS.split(line), list(_letters(line))


def _exchanges(own: str, others: str) -> Iterator[tuple[str, str]]:
    """The marks of two letters once the first has given one away, for nothing or for the other's vowel."""
    taken = _vowels_of(others)
    for mark in dict.fromkeys(own):
        rest = own.replace(mark, "", 1)
        if mark not in others and (mark in _SECOND_MARKS or not taken):
            yield rest, others + mark
        elif mark not in others:
            yield from ((rest + vowel, others.replace(vowel, "", 1) + mark) for vowel in taken)


def in_their_places(line: str) -> str:
    """Move each mark that does not fit its letter to a near one that it fits."""
    parts, letters = letters_of(line)
    marks = parts[1::2]
    for at, letter in enumerate(letters):
        if not marks[at] or (cost := letter.cost(marks[at])) < _FITS:
            continue
        options = []
        for near in range(max(at - _REACH, 0), min(at + _REACH + 1, len(letters))):
            other = letters[near]
            most = cost + other.cost(marks[near]) - NAT * (abs(near - at) - 1)
            for own, others in _exchanges(marks[at], marks[near]) if near != at else ():
                options.append((most - letter.cost(own) - other.cost(others), near, own, others))
        if options and (best := max(options))[0] >= _GAIN:
            _, near, marks[at], marks[near] = best
    parts[1::2] = marks
    return "".join(parts)
