"""Texts whose lines fill one width as those of a printed page do, but which their writers laid out."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from operator import eq

from ghirbal.damage import marks

#: Extractors leave one or two spaces at the start of a line. So many are its writer's.
INDENT = " " * 3

_SAMPLE = 60
# In lines. One printed line in eight ends as the one before it does, so fewer may all do so by chance.
_A_POEM = 6
# Prose may have a comma or two in each of a few lines.
_SEPARATORS, _FEWEST_IN_A_ROW = ",;|،؛", 3
# A row of dots that leads to a page number, and the date or time that starts an entry in a log or a chat.
_AN_ENTRY = re.compile(r"[._·…]{4} ?\d|^\[?\d{1,4}[:/-]\d\d?[:/ \]-]")
_BULLET = re.compile(r" *[-*+•] ")


def _is_a_poem(lines: list[str]) -> bool:
    ends = [last for line in lines if (last := marks.remove(line[-6:]).strip()[-1:]).isalpha()]
    return len(ends) >= _A_POEM and 4 * sum(map(eq, ends, ends[1:])) >= 3 * (len(ends) - 1)


def _is_a_table(lines: list[str]) -> bool:
    """Whether nearly every line has as many fields. The first may be a title, so the last gives the signs."""
    for separator in _SEPARATORS:
        if lines[-1].count(separator) >= _FEWEST_IN_A_ROW:
            [(fields, rows)] = Counter([line.count(separator) for line in lines]).most_common(1)
            if fields >= _FEWEST_IN_A_ROW and 4 * rows >= 3 * len(lines):
                return True
    return False


def _are_entries(lines: list[str]) -> bool:
    return 2 * sum([_AN_ENTRY.search(line) is not None for line in lines]) > len(lines)


def are_laid_out(texts: Sequence[str]) -> bool:
    """Whether they are a poem, the rows of a table, a table of contents or a log."""
    lines = [text for text in texts[:_SAMPLE] if text]
    return len(lines) > 1 and (_is_a_poem(lines) or _is_a_table(lines) or _are_entries(lines))


def least_indent(texts: Sequence[str]) -> str:
    """The fewest spaces that make an indent. The lines of a list item hang by two."""
    hangs = any(after.startswith("  ") and _BULLET.match(line) for line, after in pairwise(texts))
    return "  " if hangs else INDENT
