"""Lift out the vowel marks that an extractor has taken from their words, in a line that has few of them.

It cuts the line at such a mark, and stores the mark at an end of a piece or on a line of its own.
"""

import re
from typing import NamedTuple

from ghirbal.damage.alphabet import ARABIC
from ghirbal.damage.detached_marks import ANY_MARK, MARK
from ghirbal.damage.printed_rows import LETTER_OR_DIGIT

# The letters of the whole script carry marks, as do a tatweel and a dotted circle.
_CARRIER = "[\u0620-\u064a\u066e-\u06d5\u0750-\u077f\u25cc]"
# A mark that is alone in brackets or quotation marks is being shown.
_SHOWN = f'(?:(?<=[(«"])|(?<=[(«"] )){MARK}++ ?[)»"]'
#: Marks that no letter comes before, and that start a piece of a line or have no letter after them either.
HOISTED = re.compile(
    f"(?={MARK})(?<!{_CARRIER})(?<!{MARK})(?!{_SHOWN})"
    f"(?:(?<![^.،:؛!؟]){MARK}++|{MARK}++(?![{ARABIC}])|(?<=^ ){MARK}++)"
)
# A shadda and its vowel stay together.
_ONE_MARK = re.compile(f"\u0651(?!\u0651){MARK}|[\u064b-\u0650]\u0651|{MARK}")
_TAKES_NO_SPACE = re.compile(r"[^ ]?\n[ .،,:؛!؟»)\]]|[ «(\[]\n")


class Line(NamedTuple):
    """A line, or a piece of one, without its hoisted marks."""

    text: str
    #: Each with the place where it stood, or None if that was on a line without words.
    marks: list[tuple[str, int | None]]
    #: Where pieces with words were joined.
    cuts: list[int]


def lifted(stored: str) -> Line:
    text, start = "", 0
    marks: list[tuple[str, int | None]] = []
    has_words = LETTER_OR_DIGIT.search(stored) is not None
    for found in HOISTED.finditer(stored):
        text, start = text + stored[start : found.start()], found.end()
        marks += [(mark, len(text) if has_words else None) for mark in _ONE_MARK.findall(found[0])]
        start += text.endswith(" ") and stored.startswith(" ", start)
    return Line(text + stored[start:], marks, [])


def needs_a_space(first: str, last: str) -> bool:
    """Whether one was lost between two pieces that are cut between words."""
    ends = ANY_MARK.sub("", f"{first[-3:]}\n{last[:3]}")
    return all(map(LETTER_OR_DIGIT.search, (first, last))) and not _TAKES_NO_SPACE.search(ends)


def joined(first: Line, last: Line, in_a_word: bool) -> Line:
    head, tail = first.text.rstrip(" "), last.text.lstrip(" ")
    has_a_space = len(head + tail) < len(first.text + last.text) or needs_a_space(head, tail)
    start = head + " " * bool(has_a_space and head and tail and not in_a_word)
    shift = len(start) + len(tail) - len(last.text)
    marks = [(mark, spot and min(spot, len(start))) for mark, spot in first.marks]
    marks += [(mark, None if spot is None else max(spot + shift, len(start))) for mark, spot in last.marks]
    is_a_cut = all(map(LETTER_OR_DIGIT.search, (head, tail)))
    return Line(start + tail, marks, [*first.cuts, *[len(start)] * is_a_cut])
