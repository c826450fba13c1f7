"""Reversing text that holds vowel marks, which some tools keep after their letter and others do not."""

import re

from ghirbal.damage import tables
from ghirbal.damage.alphabet import NUMBER_OF
from ghirbal.damage.characters import LETTERS_OF, MARKS, RIGHT_TO_LEFT, one_of

_MARK = f"[{one_of(MARKS)}]"
_MARKS_THEN_LETTER = re.compile(f"({_MARK}{_MARK}*.?)")
_MARKED = re.compile(f"({_MARK}{_MARK}*)")
# Splitting takes 100 bytes a mark, so a book on one line is done a piece at a time.
_PIECE = 1 << 16
_PIECES = re.compile(f".{{1,{_PIECE}}}{_MARK}*+.?")
# Measured on lines whose marks fit both ways: the usual tools keep marks after their letter.
_PRIOR = 3 * tables.NAT
_SAMPLE = 160
# Writers leave fewer than one mark in so many without its letter. One in four is the last of its word.
_MARKS_A_STRAY = 10
FIRST_LETTER = 32


def _number(char: str, which: int) -> int:
    return NUMBER_OF.get(LETTERS_OF.get(char, char)[which], 0) if char else 0


def mark_contexts(text: str) -> list[int]:
    """The table index of each run of marks: its letter, its first mark, and the next letter.

    The middle number also says whether the letter is the first of its word.
    """
    parts = _MARKED.split(text)
    contexts = []
    for at in range(1, len(parts), 2):
        before = parts[at - 1]
        first = not _number(before[-2:-1], -1) if len(before) > 1 else at == 1
        mark = min(ord(parts[at][0]) - 0x64B & 0xFF, 8) + FIRST_LETTER * first
        contexts.append(_number(before[-1:], -1) << 12 | mark << 6 | _number(parts[at + 1][:1], 0))
    return contexts


def _after_letters(backwards: str) -> str:
    """Move each run of marks behind the letter that it stands before."""
    if len(backwards) > 2 * _PIECE and len(pieces := _PIECES.findall(backwards)) > 1:
        return "".join(map(_after_letters, pieces))
    parts = _MARKS_THEN_LETTER.split(backwards)
    parts[1::2] = [part[::-1] for part in parts[1::2]]
    return "".join(parts)


_ENDS_WORD = re.compile(f"{_MARK}(?![{RIGHT_TO_LEFT}])")
_BEGINS_WORD = re.compile(f"{_MARK}(?<![{RIGHT_TO_LEFT}].)")


def _were_kept_after_letters(visual: str) -> bool:
    """Whether the tool that reversed the text kept each mark after its letter. False where it has none."""
    if not (first := _MARKED.search(visual)):
        return False
    start = max(first.start() - 3, 0)
    sample = visual[start : start + _SAMPLE].rsplit(" ", len(visual) > start + _SAMPLE)[0]
    # A mark that begins a word was kept after no letter. Among false spaces the table cannot see that.
    if (leading := len(_BEGINS_WORD.findall(sample))) * _MARKS_A_STRAY > len(_MARKED.findall(sample)):
        return False
    # Drawn text ends its words with what began them, so a mark there was kept after a first letter.
    if _ENDS_WORD.search(sample) and not leading:
        return True
    costs = tables.numbers("marks")
    as_is, moved = (
        sum(costs[index] for index in mark_contexts(text))
        for text in (sample[::-1], _after_letters(sample[::-1]))
    )
    return moved - _PRIOR <= as_is


def before_letters(visual: str) -> str:
    """`visual` with each mark before its letter, so that reversing it character by character is right."""
    return _after_letters(visual[::-1])[::-1] if _were_kept_after_letters(visual) else visual


def remove(text: str) -> str:
    return _MARKED.sub("", text)
