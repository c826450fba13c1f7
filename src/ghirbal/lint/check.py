"""Run the damage rules on a file's passages, and decide which repairs are safe to write."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from ghirbal import damage
from ghirbal.lint.escapes import Spelled
from ghirbal.lint.passages import CODE, MEDIA, SUSPECT, TAG, UNKNOWN, Passage, Syntax, loose

Edit = tuple[int, int, str]

_REORDERING = {"visual-order", "word-order"}
# What a program will look for in a string: tags, placeholders, undecoded escapes, pieces of code.
_PLACEHOLDER = re.compile(
    rf"{TAG}|{CODE}|\{{[^{{}}\n]*\}}|%(?:\(\w+\)|[0-9]+\$)?[-+#0-9.]*[A-Za-z@]|%%|\$[A-Za-z_{{(]|\\.?|&#?\w+;",
    re.ASCII,
)
_ADDRESS = re.compile(rf"\S*://\S*|.{{1,255}}{MEDIA}")
# Three letters in a row, in any shape. Less than that, in a program, is a character table or a range.
_WORD = re.compile("[\u0620-\u06d3\ufb50-\ufdfb\ufe70-\ufefc]{3}|[\x80-\u05ff\u2010-\u2122]{4}")

_KEY = "it is a key, a name or an address, and something may refer to it"
_CHARACTER = "the program may mean these very characters"
_UNKNOWN_ENDS = "where the reversed text starts and ends is not certain"
_AMONG_SYNTAX = "it would move or change a placeholder, a tag or other syntax"
_UNPROVED = "the text does not prove one repair"


class Spot(NamedTuple):
    """A finding, placed in a file's text."""

    start: int
    end: int
    rule: str
    evidence: str
    found: str
    repair: str | None
    # In the file's own offsets and spelling. Findings that share a stretch of text share its edits.
    edits: tuple[Edit, ...]
    # Why there are no edits.
    held: str | None


def check(text: str, syntax: Syntax) -> list[Spot]:
    if not SUSPECT.search(text) or (syntax.slow and not check(text, UNKNOWN)):
        return []
    passages = list(_covering(text, syntax.passages(text)))
    spots = [spot for passage in passages if passage.inner for spot in _nested(text, passage)]
    passages = [passage for passage in passages if not passage.inner]
    values = [passage.escapes.decode(text[passage.start : passage.end]) for passage in passages]
    # A string that is a key somewhere in the file may be looked up by it elsewhere.
    keys = {value for passage, value in zip(passages, values, strict=True) if passage.key}
    if syntax.document:
        spots += _examine(text, passages, values, keys)
    else:
        for passage, value in zip(passages, values, strict=True):
            spots += _examine(text, [passage], [value], keys)
    return sorted(spots, key=lambda spot: (spot.start, spot.rule))


def apply(text: str, edits: Iterable[Edit]) -> str:
    pieces: list[str] = []
    position = 0
    for start, end, replacement in sorted(edits):
        pieces += text[position:start], replacement
        position = end
    return "".join([*pieces, text[position:]])


def proven(text: str, syntax: Syntax, spots: Sequence[Spot]) -> list[Spot]:
    """The spots, less their edits where a real lexer would read the fixed file differently."""
    if not syntax.outline or not any(spot.edits for spot in spots):
        return list(spots)
    before = syntax.outline(text)
    # Reordering is the likely cause, so the other fixes get a second chance without it.
    moved = {edit for spot in spots if spot.rule in _REORDERING for edit in spot.edits}
    everything = {edit for spot in spots for edit in spot.edits}
    tries = (
        edits for edits in (everything, everything - moved) if syntax.outline(apply(text, edits)) == before
    )
    safe = next(tries, set())
    return [
        spot if safe.issuperset(spot.edits) else spot._replace(edits=(), held=_AMONG_SYNTAX) for spot in spots
    ]


def _covering(text: str, passages: Iterable[Passage]) -> Iterator[Passage]:
    """The passages that could hold damage, and all that lies between them: nothing goes unread."""
    position = 0
    for passage in passages:
        if SUSPECT.search(text, passage.start, passage.end):
            if SUSPECT.search(text, position, passage.start):
                yield from loose(text, position, passage.start)
            yield passage
            position = passage.end
    yield from loose(text, position)


def _nested(text: str, passage: Passage) -> Iterator[Spot]:
    assert passage.inner
    value = passage.escapes.decode(text[passage.start : passage.end])
    if spots := proven(value, passage.inner, check(value, passage.inner)):
        spelled = Spelled(text[passage.start : passage.end], passage.escapes)
        for spot in spots:
            yield _placed(spot._replace(edits=(), held=_KEY) if passage.key else spot, passage, spelled)


def _placed(spot: Spot, passage: Passage, spelled: Spelled) -> Spot:
    """A spot in a passage's meaning, moved to the file."""

    def span(start: int, end: int) -> tuple[int, int]:
        first, last = spelled.span(start, end)
        return passage.start + first, passage.start + last

    start, end = span(spot.start, spot.end)
    edits = tuple((*span(*edit[:2]), spelled.spell(*edit)) for edit in spot.edits)
    return spot._replace(start=start, end=end, edits=edits)


def _overlapping(edits: Sequence[Edit], start: int, end: int) -> Sequence[Edit]:
    first = bisect_right(edits, start, key=lambda edit: max(edit[1], edit[0] + 1))
    return edits[first : bisect_left(edits, max(end, start + 1), key=lambda edit: edit[0])]


def _examine(text: str, passages: Sequence[Passage], values: Sequence[str], keys: set[str]) -> Iterator[Spot]:
    document = "\n".join(values)
    findings = damage.scan(document)
    if not findings:
        return
    edits = damage.edits(document)
    offsets = [0, *accumulate(len(value) + 1 for value in values)]
    reordering = {
        edit
        for finding in findings
        if finding.rule in _REORDERING and finding.repair is not None
        for edit in _overlapping(edits, finding.start, finding.end)
    }
    judges: dict[int, _Judge] = {}
    for finding in findings:
        index = bisect_right(offsets, finding.start) - 1
        passage, value, offset = passages[index], values[index], offsets[index]
        if index not in judges:
            judges = {index: _Judge(text, passage, value, value in keys)}
        judge = judges[index]
        start, end = finding.start - offset, min(finding.end - offset, len(value))
        if judge.deliberate(finding.rule, start, end):
            continue
        shared = _overlapping(edits, finding.start, finding.end) if finding.repair is not None else ()
        own = tuple((first - offset, last - offset, new) for first, last, new in shared)
        objections = (
            judge.objection(edit, whole in reordering) for edit, whole in zip(own, shared, strict=True)
        )
        held = next(filter(None, objections), None) if own else _UNPROVED
        repair = finding.repair
        spot = Spot(
            start, end, finding.rule, finding.evidence, value[start:end], repair, () if held else own, held
        )
        yield _placed(spot, passage, judge.spelled)


class _Judge:
    """What can be said of the edits to one passage."""

    def __init__(self, text: str, passage: Passage, value: str, key: bool) -> None:
        self.passage = passage
        self.value = value
        self.spelled = Spelled(text[passage.start : passage.end], passage.escapes)
        self.key = key or bool(_ADDRESS.fullmatch(value))
        self.characters = passage.literal and not _WORD.search(value)
        self.reserved = re.compile(f"[{re.escape(passage.reserved)}\r\n\t]")
        self.breaks = [-1, *(match.start() for match in re.finditer("[\r\n]", value)), len(value)]
        self.busy_lines: dict[int, bool] = {}

    def deliberate(self, rule: str, start: int, end: int) -> bool:
        """Whether a programmer wrote these characters by number because they meant them."""
        if not (self.characters or (self.passage.literal and rule == "control-residue")):
            return False
        first, last = self.spelled.span(start, end)
        return "\\" in self.spelled.raw[first:last]

    def objection(self, edit: Edit, reorders: bool) -> str | None:
        start, end, new = edit
        if self.key:
            return _KEY
        if self.characters:
            return _CHARACTER
        if start < 0 or end > len(self.value) or (reorders and not self.passage.whole):
            return _UNKNOWN_ENDS
        old = self.value[start:end]
        if any(pattern.findall(old) != pattern.findall(new) for pattern in (self.reserved, _PLACEHOLDER)):
            return _AMONG_SYNTAX
        if reorders and (self.reserved.search(old) or self._has_placeholder(start)):
            return _AMONG_SYNTAX
        return None

    def _has_placeholder(self, position: int) -> bool:
        """Beside a placeholder nobody can tell on which side the reversed words belong."""
        line = bisect_left(self.breaks, position)
        if line not in self.busy_lines:
            found = _PLACEHOLDER.search(self.value, self.breaks[line - 1] + 1, self.breaks[line])
            self.busy_lines[line] = bool(found)
        return self.busy_lines[line]
