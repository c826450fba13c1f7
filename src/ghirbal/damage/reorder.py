"""Undo the bidi algorithm.

Arabic letters only need reversing. What lies between them (numbers, Latin words, brackets) is an *island*,
and each island goes through the real algorithm on its own, which keeps long lines fast. Where several
texts are drawn alike, `layout` chooses.
"""

import re
from functools import lru_cache
from itertools import pairwise

from ghirbal.damage import brackets, layout, marks, turned_line
from ghirbal.damage.characters import RIGHT_TO_LEFT
from ghirbal.damage.drawing import drawn
from ghirbal.damage.finding import apply
from ghirbal.damage.layout import Chooser

_ALEF = "ا"
_RTL = f"[{RIGHT_TO_LEFT}]"
_LATIN = f"[^\\W\\d_{RIGHT_TO_LEFT}]"
# Punctuation that is not mirrored and never belongs to the end of a number or a Latin word.
_INERT = " .,:;!?\"'*_،؛؟“”…–—\u200c\ufd3e\ufd3f"
_ISLAND = re.compile(f"([^{RIGHT_TO_LEFT}{_INERT}][^{RIGHT_TO_LEFT}]*)")
_HAS_LATIN = re.compile(_LATIN)
_LATIN_FIRST = re.compile(f"[\\W\\d_]*+{_LATIN}")
# The library refuses surrogates, and would act on separators and embeddings.
_UNDRAWABLE = re.compile("([\ud800-\udfff\x1c-\x1e\x85\u2029\u202a-\u202e\u2066-\u2069])")
# Where a number or a bracket may have come before the Latin run that is drawn to its left.
_CUT = re.compile(r"(?<=[\w)\]%+#])(?=\W{1,4}\d|\W{0,3}[(\[])")
_PLACEHOLDER = re.compile(r"(?<!\w)%[sdif]\b")
_MARKER, _STAND_IN = re.compile(r"\(cid:[0-9]+\)"), "\N{ARABIC LETTER KASHMIRI YEH}"
_CONTEXT = 24
_REACH = 8
_LONGEST_ISLAND = 300

# The Arabic question mark and semicolon have a direction, as letters do.
_STRONG = f"{RIGHT_TO_LEFT}؟؛"
_GAP = re.compile(f"[{_STRONG}](?:(?:[^\\w{_STRONG}]|[\\d_])*+[{_STRONG}]++)*+")
_GAP_START = re.compile(r"(?<![\w.,:/])\d|[(\[«\"]")
_GAP_END = re.compile(r"[\W_]{0,4}[٠-٩۰-۹]+|[^\w(\[]{0,3}[)\]]")

# The capital and its neighbour must be able to begin a word, which spares `directionY` and `spaceX`.
_CAPITAL_LAST = re.compile(r"[A-WYZ](?<=[a-z]{3}.)(?<=[aeiouyhlr].|.[AEIOUS])\b")
_CAPITAL_FIRST = re.compile(r"\b[A-Z]")
# What a tool never saw, because it was given only the text: a comment's mark, indentation, a setting's key.
_MARGIN = re.compile(r" *(?:#+|//+) +| {4,}|[A-Za-z][A-Za-z0-9_.-]{2,}+(?:=| = )(?![ =]*+[A-Za-z])")
# A sentence that ends at the left runs right to left.
_STOP_FIRST = re.compile(r"[؟،؛]|\.(?![./a-z]|NET)")
_STOP_LAST = re.compile(f"{_RTL}.*{_RTL}[.:!؟]")


def latin_is_backwards(text: str) -> bool:
    """Whether capitals end the Latin words, as they do after a plain `[::-1]`."""
    return _CAPITAL_LAST.search(text) is not None and len(_CAPITAL_LAST.findall(text)) > len(
        _CAPITAL_FIRST.findall(text)
    )


def _turn(text: str, before: str) -> str:
    """The bidi algorithm on `text` in a right-to-left line, after the letter `before`, if any."""
    return drawn(before + text + _ALEF, "R").replace(_ALEF, "")


def readings(island: str, before: str = _ALEF, mirrored: bool = True) -> tuple[str, ...]:
    """The logical orders that an island may have had, the plainest first."""
    if len(parts := _UNDRAWABLE.split(island)) > 1:
        parts[::2] = [readings(part, before, mirrored)[0] for part in parts[::2]]
        return ("".join(reversed(parts)),)
    if not mirrored:
        island = brackets.mirror_outside_latin(island)
    logical = _turn(island, before)
    if len(island) > _LONGEST_ISLAND or not (latin := _HAS_LATIN.search(island)):
        return (logical,)
    for placeholder in _PLACEHOLDER.findall(island):
        logical = logical.replace(placeholder[::-1], placeholder)
    cuts = [cut.start() for cut in _CUT.finditer(island, latin.end())][-6:]
    others = dict.fromkeys(_turn(island[cut:], before) + _turn(island[:cut], _ALEF) for cut in cuts)
    found = [logical, *(other for other in others if other != logical and _turn(other, before) == island)]
    # A bracket whose partner lies beyond some Arabic takes the line's direction, and cuts the Latin in two.
    for cut in brackets.unpaired(island)[:2]:
        found.append(
            _turn(island[cut + 1 :], before) + _turn(island[cut], _ALEF) + _turn(island[:cut], _ALEF)
        )
    return tuple(dict.fromkeys(found))


# 26 MB of published text holds 22,000 different islands.
_short_readings = lru_cache(maxsize=1 << 16)(readings)


def _right_to_left(parts: list[str], mirrored: bool, choose: Chooser) -> str:
    """A right-to-left line, from the Arabic runs and islands of its drawing read backwards."""
    for at in range(1, len(parts), 2):
        before = _ALEF if at > 1 or parts[0].strip(_INERT) else ""
        read = readings if len(parts[at]) > _LONGEST_ISLAND else _short_readings
        options = read(parts[at][::-1], before, mirrored)
        parts[at] = options[0]
        if len(options) > 1:
            left, right = parts[at - 1][-_CONTEXT:], parts[at + 1][:_CONTEXT] or "\n"
            ranked = [(left + text + right, "moved" if n else "") for n, text in enumerate(options)]
            if "(" in parts[at] or ")" in parts[at]:
                # The partner may lie beyond the context, and beyond the next island.
                start, end = "".join(parts[max(at - _REACH, 0) : at]), "".join(parts[at + 1 : at + _REACH])
                ranked = [
                    (text, made + " alone" * len(brackets.unpaired(start + option + end)))
                    for (text, made), option in zip(ranked, options, strict=True)
                ]
            parts[at] = options[choose(ranked)]
    return "".join(parts)


def _redraws(logical: str, visual: str) -> str:
    """A feature for `layout`, not a test: older implementations place some brackets differently."""
    if _UNDRAWABLE.search(visual):
        return ""
    return "" if drawn(marks.remove(logical), "L") == marks.remove(visual) else "differs"


def _gap_readings(visual: str, start: int, end: int, mirrored: bool, choose: Chooser) -> dict[str, str]:
    """The readings of what lies between two Latin letters, given where its Arabic starts and ends."""

    def turn(first: int, last: int) -> str:
        return _right_to_left(_ISLAND.split(visual[first:last][::-1]), mirrored, choose)

    starts = [start, *(at.start() for at in _GAP_START.finditer(visual, 0, start))]
    ends = [end, *([more.end()] if (more := _GAP_END.match(visual, end)) else [])]
    options = {
        visual[:first] + turn(first, last) + visual[last:]: f"from{first < start} to{last > end}"
        for first in starts[:5]
        for last in ends
    }
    # A bracket whose partner lies among Latin words takes their direction, and so cuts the Arabic in two.
    if cuts := brackets.unpaired(visual, start, end):
        runs = [_GAP.search(visual, first, last) for first, last in pairwise([start, *cuts, end])]
        apart = apply(visual, [(*run.span(), turn(*run.span())) for run in runs if run])
        options.setdefault(apart, "apart" + visual[cuts[0]])
    return options


def _left_to_right(visual: str, mirrored: bool, choose: Chooser) -> str:
    """In a left-to-right line only the Arabic runs were reversed, with the numbers that ended them."""
    pieces, done = [], 0
    for gap in _GAP.finditer(visual):
        near = max(done, gap.start() - _CONTEXT)
        start = max((letter.end() for letter in _HAS_LATIN.finditer(visual, near, gap.start())), default=near)
        following = _HAS_LATIN.search(visual, gap.end())
        end = following.start() if following else len(visual)
        between = visual[start:end]
        options = _gap_readings(between, gap.start() - start, gap.end() - start, mirrored, choose)
        best = 0
        if len(options) > 1:
            left, right = visual[near:start], visual[end : end + 1] or "\n"
            best = choose(
                [
                    (left + text + right, f"{made} {_redraws(f'a{text}a', f'a{between}a')}")
                    for text, made in options.items()
                ]
            )
        pieces += [visual[done:start], list(options)[best]]
        done = end
    return "".join(pieces) + visual[done:]


def to_logical(visual: str, choose: Chooser = layout.choose) -> str:
    """The text that is drawn as `visual`, whichever common implementation drew it."""
    if margin := _MARGIN.match(visual):
        return margin[0] + _to_logical(visual[margin.end() :], choose)
    return _to_logical(visual, choose)


def _to_logical(visual: str, choose: Chooser) -> str:
    if "(cid:" in visual:
        # pdfminer's marker stands for one glyph, so it moves as a letter does and is not turned round.
        markers = _MARKER.findall(visual)
        if markers and _STAND_IN not in visual:
            logical = _to_logical(_MARKER.sub(_STAND_IN, visual), choose)
            return re.sub(_STAND_IN, lambda _: markers.pop(), logical)
    if visual.endswith((".", ":", "!", "؟")) and _STOP_LAST.fullmatch(visual):
        # No line starts with a stop: only the letters were reversed.
        line = _to_logical(visual[:-1], choose)
        return turned_line.likelier(line) + visual[-1]
    visual = marks.before_letters(visual)
    backwards = visual[::-1]
    parts = _ISLAND.split(backwards)
    # Searching the islands alone spares most lines two more passes.
    if not (islands := "".join(parts[1::2])):
        return backwards
    mirrored = not brackets.BRACKET.search(islands) or brackets.were_mirrored(visual)
    if not _HAS_LATIN.search(islands):
        return _right_to_left(parts, mirrored, choose)
    if latin_is_backwards(visual):
        return backwards
    latin_first, latin_last = _LATIN_FIRST.match(visual), _LATIN_FIRST.match(backwards)
    if not (latin_first or latin_last) or _STOP_FIRST.match(visual):
        return _right_to_left(parts, mirrored, choose)
    # The Latin word at the left may have ended a right-to-left line or begun a left-to-right one.
    lines = _right_to_left(parts, mirrored, choose), _left_to_right(visual, mirrored, choose)
    # A tool takes the direction from the first letter unless it is told otherwise, which few are.
    made = "R told" if latin_last else "R", "L" if latin_first else "L told"
    options = [(f"\n{line}\n", how) for line, how in zip(lines, made, strict=True)]
    return lines[choose(options)]
