"""Vowel marks that stand away from their word, or one letter from their place, in the lines of a page.

One extractor stores the last mark of a line at its start. Others store every mark twice, before its letter,
or after the next one.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from ghirbal.damage import detached_marks, language, light_marks, marks, vowels
from ghirbal.damage.alphabet import ARABIC, spell
from ghirbal.damage.cell import Cell
from ghirbal.damage.detached_marks import ANY_MARK, DETACHED, MARK, MARKS_OF_A_LETTER, fits_the_end
from ghirbal.damage.memo import remembered
from ghirbal.damage.tables import NAT

_LETTER = f"[{ARABIC}]"
# The stop that closes the line is stored before its last mark.
_MARK_FIRST = re.compile(f" ?([.،:؛!؟]*)({MARK}{{1,2}})(?!{MARK})")
_LAST_WORD = re.compile(f"(?<![^\\W\\d])(?<!{MARK})(?:{_LETTER}{MARK}*){{0,20}}{_LETTER}(?= ?$)")
_FIRST_WORD = re.compile(f"(?:{_LETTER}{MARK}*)+")

_MARKED_WORD = re.compile(f"(?<![^\\W\\d])(?<!{MARK}){_LETTER}++{MARK}(?:{_LETTER}|{MARK})*+(?!\\w)")
_TANWIN = re.compile(f"[{vowels.MARKS[:3]}]")
_TWICE = re.compile(f"({MARK})\\1")
_EARLY, _LATE = 1, -1
# A word that the model does not know may seem to lose much. One with a mark at its end cannot be shifted.
_MOST_LOSS = 2 * NAT
# A mark that costs more than this is not in its place either.
_FITS = 7 * NAT


def _last_word(text: str) -> str:
    """The word that ends a text, if its last letter is bare."""
    word = _LAST_WORD.search(text, max(len(text) - 80, 0))
    return word[0] if word else ""


def _ends(text: str, first_marks: str) -> int | None:
    """What it costs for some marks to end a text. None if they cannot."""
    if not (key := spell(_last_word(text))) or not fits_the_end(key, first_marks):
        return None
    return vowels.cost(key, len(key) - 1, first_marks)


def _starts(text: str, first_marks: str) -> int | None:
    word = _FIRST_WORD.match(text)
    return vowels.cost(spell(word[0]), 0, first_marks) if word else None


def with_first_marks_last(line: str) -> str:
    """A vocalised line whose last marks may be stored at its start, with the stop that follows them."""
    if not (first := _MARK_FIRST.match(line)):
        return line
    stop, first_marks, rest = first[1], first[2], line[first.end() :]
    # Where many marks come before their letters, so does this one. One with a space did not end the line.
    if len(DETACHED.findall(rest)) > 1 or rest.startswith(" ") or (cost := _ends(rest, first_marks)) is None:
        return line
    at_the_start = _starts(rest, first_marks)
    return rest.rstrip(" ") + first_marks + stop if at_the_start is None or cost < at_the_start else line


def stored_twice(cells: Sequence[Cell], fewest: int) -> Iterator[tuple[Cell, str]]:
    """A PDF may name a mark both by its glyph and with its letter. A typist doubles one here and there."""
    text = " ".join([cell.text for cell in cells])
    if (doubled := len(_TWICE.findall(text))) >= fewest and 3 * doubled >= len(ANY_MARK.findall(text)):
        for cell in cells:
            if (line := _TWICE.sub(r"\1", cell.text)) != cell.text:
                yield cell, line


def _shifted(word: str, step: int) -> list[str] | None:
    """The marks of each letter, if each has been stored `step` letters too soon."""
    stored = MARKS_OF_A_LETTER.findall(word)
    if step == _EARLY:
        return None if stored[-1] else ["", *stored[:-1]]
    return None if stored[0] else [*stored[1:], ""]


@remembered
def _gains(word: str) -> dict[int, int]:
    """What a word gains by each step. One that cannot take a step speaks against it."""
    key = spell(word)
    if len(key) > language.LONGEST_WORD:
        return {_EARLY: 0, _LATE: 0}

    as_stored = light_marks.cost_of_word(key, MARKS_OF_A_LETTER.findall(word))
    gains = dict.fromkeys((_EARLY, _LATE), -_MOST_LOSS)
    for step in gains:
        if dealt := _shifted(word, step):
            shifted = light_marks.cost_of_word(key, dealt)
            fits = shifted <= _FITS * (len(dealt) - dealt.count(""))
            fits &= not _TANWIN.search("".join(dealt[:-2]))
            fits &= not (key[-1] in light_marks.SILENT_ENDS and dealt[-1] and not _TANWIN.search(dealt[-1]))
            gains[step] = as_stored - shifted if fits else min(as_stored - shifted, 0)
    return gains


def _shift(step: int, word: re.Match[str]) -> str:
    if _gains(word[0])[step] < 1 or not (dealt := _shifted(word[0], step)):
        return word[0]
    return "".join(map(str.__add__, marks.remove(word[0]), dealt))


def one_letter_off(cells: Sequence[Cell], proof: int) -> Iterator[tuple[Cell, str]]:
    """Lines with few marks, which together show that they are all stored early, or all late."""
    cells = [cell for cell in cells if not detached_marks.is_vocalised(cell.text)]
    words = {word for cell in cells for word in _MARKED_WORD.findall(cell.text)}
    total, step = max(
        (sum([max(_gains(word)[step], -_MOST_LOSS) for word in words]), step) for step in (_EARLY, _LATE)
    )
    if total >= proof:
        for cell in cells:
            if (line := _MARKED_WORD.sub(partial(_shift, step), cell.text)) != cell.text:
                yield cell, line
