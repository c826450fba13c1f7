"""Undo the bidi algorithm.

Arabic letters only need reversing. What lies between them (numbers, Latin words, brackets) is an *island*,
and each island goes through the real algorithm on its own, which keeps long lines fast.
"""

import re
from functools import lru_cache
from operator import itemgetter

from bidi import get_display

from ghirbal.damage import layout, marks
from ghirbal.damage.characters import RIGHT_TO_LEFT
from ghirbal.damage.tables import NAT

_ALEF = "ا"
_RTL = f"[{RIGHT_TO_LEFT}]"
_LATIN = f"[^\\W\\d_{RIGHT_TO_LEFT}]"
# Punctuation that is not mirrored and never belongs to the end of a number or a Latin word.
_INERT = " .,:;!?\"'*_،؛؟“”…–—\u200c\ufd3e\ufd3f"
_ISLAND = re.compile(f"([^{RIGHT_TO_LEFT}{_INERT}][^{RIGHT_TO_LEFT}]*)")
_HAS_RTL = re.compile(_RTL)
_HAS_LATIN = re.compile(_LATIN)
_BRACKET = re.compile(r"[()\[\]{}«»]")
_MIRROR = str.maketrans("()[]{}«»<>‹›≤≥", ")(][}{»«><›‹≥≤")
_OPENERS, _CLOSERS = "([{«", ")]}»"
_LATIN_CORE = re.compile(f"{_LATIN}(?:.*[^\\W_])?")
# Where a number or a bracket may have come before the Latin run that is drawn to its left.
_CUT = re.compile(r"(?<=[\w)\]%+#])(?=[^\w]{1,4}\d|[^\w]{0,2}[(\[])")
_RIGHT_TO_LEFT_RUN = re.compile(f"{_RTL}(?:[\\W\\d_]*+{_RTL})*+")
_RUN_START = re.compile(r"(?<![\w.,:/])\d|[(\[]")
_LOOK = 40

_CAPITAL_LAST = re.compile(r"\b[a-z]{2}[A-Za-z]*?[a-z][A-Z]\b")
_CAPITAL_FIRST = re.compile(r"\b[A-Z][a-z]")


def latin_is_backwards(text: str) -> bool:
    """Whether capitals end the Latin words, as they do after a plain `[::-1]`."""
    return _CAPITAL_LAST.search(text) is not None and not _CAPITAL_FIRST.search(text)


def _were_mirrored(visual: str) -> bool:
    """Whether the brackets face their contents, as they do when the tool mirrored them."""
    votes, first = 0, ""
    for bracket in _BRACKET.finditer(visual):
        at = bracket.start()
        before, after = visual[max(at - 1, 0) : at], visual[at + 1 : at + 2]
        if (before.isascii() and before.isalpha() and bracket[0] in _CLOSERS) or (
            after.isascii() and after.isalpha() and bracket[0] in _OPENERS
        ):
            # Inside a Latin run, every tool leaves it alone.
            continue
        first = first or bracket[0]
        side = (not before.isalnum()) - (not after.isalnum()) or (not before.strip()) - (not after.strip())
        votes += side if bracket[0] in _OPENERS else -side
    return votes > 0 or (votes == 0 and first in _OPENERS)


def _mirror(island: str) -> str:
    """Mirror what a mirroring tool would have: all but the Latin run."""
    core = _LATIN_CORE.search(island)
    if core is None:
        return island.translate(_MIRROR)
    start, end = core.span()
    for opener, closer in zip(_OPENERS[:3], _CLOSERS, strict=False):
        if core[0].count(opener) > core[0].count(closer):
            end = max(end, island.find(closer, end) + 1)
    return island[:start].translate(_MIRROR) + island[start:end] + island[end:].translate(_MIRROR)


def _turn(text: str, before: str, after: str = _ALEF) -> str:
    """The bidi algorithm on `text` in a right-to-left line, between the letters `before` and `after`."""
    drawn = get_display(before + text + after, base_dir="R")
    return str(drawn[len(after) : len(drawn) - len(before)])


@lru_cache(maxsize=1 << 14)
def island(visual: str, before: str = _ALEF + " ", mirrored: bool = True) -> str:
    """The logical order of an island. `before` stands for what comes before it in the line."""
    if not visual.isprintable() and re.search(
        "[\ud800-\udfff\x1c-\x1e\x85\u2029\u202a-\u202e\u2066-\u2069]", visual
    ):
        # The algorithm cannot take surrogates, and would act on separators and embeddings.
        return visual[::-1]
    if not mirrored:
        visual = _mirror(visual)
    letter = before[:1]
    logical = _turn(visual, letter)
    if len(visual) > 5 * _LOOK or not (latin := _HAS_LATIN.search(visual)):
        return logical
    cuts = [cut.start() for cut in _CUT.finditer(visual, latin.end())]
    others = {_turn(visual[cut:], letter) + _turn(visual[:cut], _ALEF) for cut in cuts}
    if others := {other for other in others if other != logical and _turn(other, letter) == visual}:
        return min([logical, *sorted(others)], key=lambda text: layout.cost(before + text + _ALEF))
    return logical


def _right_to_left(visual: str, mirrored: bool, marks_moved: bool) -> str:
    parts = _ISLAND.split(visual[::-1])
    for at in range(1, len(parts), 2):
        text = parts[at - 1]
        before = "" if at == 1 and not text.strip(_INERT) else "ا " if text.endswith(" ") else _ALEF
        parts[at] = island(parts[at][::-1], before, mirrored)
    logical = "".join(parts)
    return marks.after_letters(logical) if marks_moved else logical


def _left_to_right(visual: str, mirrored: bool, marks_moved: bool) -> str:
    """In a left-to-right line only the Arabic runs were reversed, with the numbers that ended them."""
    pieces, done = [], 0
    for run in _RIGHT_TO_LEFT_RUN.finditer(visual):
        start, end = run.span()
        near = max(done, start - _LOOK)
        lead = visual[near:start]
        after_latin = near + max((letter.end() for letter in _HAS_LATIN.finditer(lead)), default=0)
        starts = [start, *(at.start() for at in _RUN_START.finditer(visual, after_latin, start))]
        options = [
            visual[near:at] + _right_to_left(visual[at:end], mirrored, marks_moved)
            for at in starts
            if visual[at] not in _OPENERS or visual[at].translate(_MIRROR) in visual[at:end]
        ]
        tail = visual[end : end + 3]
        best = min(options, key=lambda text: layout.cost(text + tail)) if options[1:] else options[0]
        pieces += [visual[done:near], best]
        done = end
    return "".join(pieces) + visual[done:]


_LATIN_FIRST = re.compile(f"[\\W\\d_]*+{_LATIN}")
_LATIN_LAST = _LATIN_FIRST
_COMMENT = re.compile(r" *(?:#+|//+) +| {4,}")


def to_logical(visual: str) -> str:
    """The text that is drawn as `visual`, whichever common implementation drew it."""
    if latin_is_backwards(visual):
        return visual[::-1]
    if kept := _COMMENT.match(visual):
        return kept[0] + _to_logical(visual[kept.end() :])
    return _to_logical(visual)


def _to_logical(visual: str) -> str:
    mirrored = _were_mirrored(visual)
    moved = marks.were_kept_after_letters(visual)
    logical = _right_to_left(visual, mirrored, moved)
    latin_first = _LATIN_FIRST.match(visual) is not None
    latin_last = _LATIN_LAST.match(visual[::-1]) is not None
    if not (latin_first or latin_last or visual.endswith((".", ":", "!", "؟"))):
        return logical
    # A tool takes the direction from the first letter unless it is told otherwise, which few are.
    told = 6 * NAT
    other = _left_to_right(visual, mirrored, moved)
    options = [
        (layout.cost(logical) + told * latin_last, logical),
        (layout.cost(other) + told * (not latin_first), other),
    ]
    return min(options, key=itemgetter(0))[1]
