"""Vowel marks that stand away from their word, or one letter from their place, in the lines of a page.

An extractor may end a piece of a line at a mark. The mark then starts a line, and its letter ends that line
or the next. Others store every mark before its letter, or after the next one.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from ghirbal.damage import detached_marks, language, marks, vowels
from ghirbal.damage.alphabet import ARABIC, spell
from ghirbal.damage.cell import Cell
from ghirbal.damage.detached_marks import ANY_MARK, DETACHED, MARK, fits_the_end
from ghirbal.damage.memo import remembered
from ghirbal.damage.tables import NAT

_LETTER = f"[{ARABIC}]"
# The stop that closes the line is stored before its last mark.
_MARK_FIRST = re.compile(f" ?([.،:؛!؟]*)({MARK}{{1,2}})(?!{MARK})")
_LAST_WORD = re.compile(f"(?<![^\\W\\d])(?<!{MARK})(?:{_LETTER}{MARK}*){{0,20}}{_LETTER}(?= ?$)")
_FIRST_WORD = re.compile(f"(?:{_LETTER}{MARK}*)+")
# A printed line may be so much longer than the longest whole one of its page, and at least this long.
_LONGER, _A_LINE = 1.12, 75
_MOST_PIECES = 6
# What it costs for a mark to join two lines inside a word.
_INSIDE_A_WORD = NAT

_MARKED_WORD = re.compile(f"(?<![^\\W\\d])(?<!{MARK}){_LETTER}++{MARK}(?:{_LETTER}|{MARK})*+(?!\\w)")
_MARKS_OF_A_LETTER = re.compile(f"{_LETTER}({MARK}*)")
_TANWIN = re.compile(f"[{vowels.MARKS[:3]}]")
_TANWIN_INSIDE = re.compile(f"{_TANWIN.pattern}(?![اى]){_LETTER}")
_TWICE = re.compile(f"({MARK})\\1")
_EARLY, _LATE = 1, -1
# A word that the model does not know may seem to lose much. One with a mark at its end cannot be shifted.
_MOST_LOSS = 2 * NAT
# The model misjudges some modern words that have few marks.
_FEWEST_SHIFTED = 3
# A mark that costs more than this is not in its place either.
_FITS = 5 * NAT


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


def _size(text: str) -> int:
    return len(marks.remove(text).strip(" "))


def _likeliest(first: re.Match[str], below: str) -> str:
    """A line with its first marks at its own end, or at that of `below`, which then comes first.

    Empty if they are best where they are.
    """
    stop, first_marks, rest = first[1], first[2], first.string[first.end() :]
    options = [(_starts(rest, first_marks), "")]
    # Where many marks come before their letters, so does this one. One with a space did not end the line.
    may_end = len(DETACHED.findall(rest)) < 2 and not rest.startswith(" ")
    if may_end and (cost := _ends(rest, first_marks)) is not None:
        options.append((cost, rest.rstrip(" ") + first_marks + stop))
    if _TANWIN_INSIDE.match(first_marks[-1] + rest):  # It ends its word.
        rest = " " + rest
    if not stop and (cost := _ends(below, first_marks)) is not None:
        options.append(
            (cost + _INSIDE_A_WORD * bool(_FIRST_WORD.match(rest)), below.rstrip(" ") + first_marks + rest)
        )
    return min([(cost, line) for cost, line in options if cost is not None], default=(0, ""))[1]


def at_line_starts(cells: Sequence[Cell]) -> Iterator[tuple[Cell, str]]:
    """Each cell that changes, and its text, which the engine must give it before this goes on."""
    if not any(_MARK_FIRST.match(cell.text) for cell in cells):
        return
    width = max(_LONGER * max(_size(cell.text) for cell in cells), _A_LINE)
    for at, cell in enumerate(cells):
        others = iter(cells[at + 1 : at + _MOST_PIECES])
        while first := _MARK_FIRST.match(cell.text):
            below = next(others, None)
            fits = below is not None and _size(cell.text) + _size(below.text) <= width
            if not (line := _likeliest(first, below.text if below and fits else "")):
                break
            is_joined = len(line) > len(cell.text)
            yield cell, line
            if not (below and is_joined):
                break
            yield below, ""


def stored_twice(cells: Sequence[Cell], fewest: int) -> Iterator[tuple[Cell, str]]:
    """A PDF may name a mark both by its glyph and with its letter. A typist doubles one here and there."""
    text = " ".join([cell.text for cell in cells])
    if (doubled := len(_TWICE.findall(text))) >= fewest and 3 * doubled >= len(ANY_MARK.findall(text)):
        for cell in cells:
            if (line := _TWICE.sub(r"\1", cell.text)) != cell.text:
                yield cell, line


def _shifted(word: str, step: int) -> list[str] | None:
    """The marks of each letter, if each has been stored `step` letters too soon."""
    stored = _MARKS_OF_A_LETTER.findall(word)
    if step == _EARLY:
        return None if stored[-1] else ["", *stored[:-1]]
    return None if stored[0] else [*stored[1:], ""]


@remembered
def _gains(word: str) -> dict[int, int]:
    """What a word gains by each step. One that cannot take a step speaks against it."""
    key = spell(word)
    if len(key) > language.LONGEST_WORD:
        return {_EARLY: 0, _LATE: 0}

    def cost(dealt: list[str]) -> int:
        return sum([vowels.cost(key, at, some) for at, some in enumerate(dealt) if some])

    as_stored = cost(_MARKS_OF_A_LETTER.findall(word))
    gains = dict.fromkeys((_EARLY, _LATE), -_MOST_LOSS)
    for step in gains:
        if dealt := _shifted(word, step):
            shifted = cost(dealt)
            fits = shifted <= _FITS * (len(dealt) - dealt.count(""))
            fits &= not _TANWIN.search("".join(dealt[:-2]))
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
    if total >= proof and sum([_gains(word)[step] > 0 for word in words]) >= _FEWEST_SHIFTED:
        for cell in cells:
            if (line := _MARKED_WORD.sub(partial(_shift, step), cell.text)) != cell.text:
                yield cell, line
