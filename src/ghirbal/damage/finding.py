"""What a rule says about a piece of text."""

from collections.abc import Mapping
from functools import partial
from itertools import compress, count
from operator import ne
from typing import NamedTuple


# Named tuples, because importing dataclasses takes longer than repairing a small file.
class Finding(NamedTuple):
    """One fault, found in `text[start:end]` of the text as it was given."""

    rule: str
    start: int
    end: int
    #: One plain sentence that says what gave the fault away.
    evidence: str
    #: What replaces the span, or None where the text does not prove a repair. Findings on the same
    #: span, such as `shaped` and `visual-order`, carry the same repair, which undoes them all.
    repair: str | None
    #: The offending characters, repeats included. Empty where the evidence is statistical.
    characters: str
    #: Figures that an audit sums, such as `words` and `words_beginning_with_final_form`. No rule reads them.
    counts: Mapping[str, int]


#: Shared, because a book may hold millions of findings.
NO_COUNTS: Mapping[str, int] = {}

#: A `Finding` from a tuple, in half the time. For the places that make several for every line.
make_finding = partial(tuple.__new__, Finding)

#: The start and end of a span, and what replaces it.
Edit = tuple[int, int, str]


def moved(findings: list[Finding], by: int) -> list[Finding]:
    """The findings of a part of a text that starts at `by`, placed in the whole."""
    return [
        make_finding((rule, start + by, end + by, evidence, repair, characters, counts))
        for rule, start, end, evidence, repair, characters, counts in findings
    ]


def apply(text: str, edits: list[Edit]) -> str:
    """`text` after `edits`, which are in order and disjoint."""
    pieces: list[str] = []
    done = 0
    for start, end, replacement in edits:
        pieces += (text[done:start], replacement)
        done = end
    pieces.append(text[done:])
    return "".join(pieces)


def same_start(one: str, other: str) -> int:
    return next(compress(count(), map(ne, one, other)), min(len(one), len(other)))


def changed_part(before: str, after: str) -> Edit:
    """The smallest edit that makes `after` of `before`. Its span holds a character at least."""
    start = min(same_start(before, after), len(before) - 1)
    same = min(same_start(before[start:][::-1], after[start:][::-1]), len(before) - start - 1)
    return start, len(before) - same, after[start : len(after) - same]


def rewritten(rule: str, before: str, after: str, evidence: str, counts: Mapping[str, int]) -> list[Finding]:
    """The finding of a rule that rewrites a whole cell, and whose evidence is statistical."""
    return [make_finding((rule, 0, len(before), evidence, after, "", counts))]
