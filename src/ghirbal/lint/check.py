"""Run the damage rules on a file's passages, and decide which repairs are safe to write."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from ghirbal import damage
from ghirbal.damage.finding import apply
from ghirbal.keys import is_key_value
from ghirbal.lint.escapes import Spelled
from ghirbal.lint.passages import CODE, SUSPECT, TAG, UNKNOWN, Passage, Syntax, loose

Edit = tuple[int, int, str]

_REORDERING = {"visual-order", "word-order"}
# What a program will look for in a string: tags, placeholders, undecoded escapes, pieces of code.
_PLACEHOLDER = re.compile(
    rf"{TAG}|{CODE}|\{{[^{{}}\n]*\}}|%(?:\(\w+\)|[0-9]+\$)?[-+#0-9.]*[A-Za-z@]|%%|\$[A-Za-z_{{(]|\\.?|&#?\w+;",
    re.ASCII,
)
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
    # In the file's own offsets and spelling. Findings that share a stretch of text share its edit.
    edit: Edit | None
    # Why there is no edit.
    held: str | None

    def hold(self, reason: str) -> "Spot":
        return self._replace(edit=None, held=reason)


def edits_of(spots: Iterable[Spot]) -> set[Edit]:
    return {spot.edit for spot in spots if spot.edit}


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


def proven(text: str, syntax: Syntax, spots: Sequence[Spot]) -> list[Spot]:
    """The spots, less their edits where a real lexer would read the fixed file differently."""
    if not syntax.outline or not (everything := edits_of(spots)):
        return list(spots)
    before = syntax.outline(text)
    # Reordering is the likely cause, so the other fixes get a second chance without it.
    moved = edits_of(spot for spot in spots if spot.rule in _REORDERING)
    tries = (
        edits
        for edits in (everything, everything - moved)
        if syntax.outline(apply(text, sorted(edits))) == before
    )
    safe = next(tries, set())
    return [spot.hold(_AMONG_SYNTAX) if spot.edit and spot.edit not in safe else spot for spot in spots]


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
            yield _placed(spot.hold(_KEY) if passage.key else spot, passage, spelled)


def _placed(spot: Spot, passage: Passage, spelled: Spelled) -> Spot:
    """A spot in a passage's meaning, moved to the file."""
    start, end = (passage.start + offset for offset in spelled.span(spot.start, spot.end))
    return spot._replace(start=start, end=end, edit=spot.edit and (start, end, spelled.spell(*spot.edit)))


def _examine(text: str, passages: Sequence[Passage], values: Sequence[str], keys: set[str]) -> Iterator[Spot]:
    findings = damage.scan("\n".join(values))
    if not findings:
        return
    offsets = [0, *accumulate(len(value) + 1 for value in values)]
    reordered = {(finding.start, finding.end) for finding in findings if finding.rule in _REORDERING}
    for index, own in groupby(findings, key=lambda finding: bisect_right(offsets, finding.start) - 1):
        judge = _Judge(text, passages[index], values[index], values[index] in keys)
        for finding in own:
            start, end = finding.start - offsets[index], finding.end - offsets[index]
            if judge.deliberate(finding.rule, start, end):
                continue
            edit = None if finding.repair is None else (start, end, finding.repair)
            held = judge.objection(edit, (finding.start, finding.end) in reordered) if edit else _UNPROVED
            details = finding.rule, finding.evidence, judge.value[start:end], finding.repair
            yield _placed(
                Spot(start, end, *details, None if held else edit, held), passages[index], judge.spelled
            )


def _lists_characters(value: str) -> bool:
    """Whether a program's string is a table or a range. Eight real letters are in order 1 time in 40,000."""
    forms = [char for char in value if "\ufb50" <= char <= "\ufefc"]
    return not _WORD.search(value) or (len(forms) >= 8 and forms == sorted(set(forms)))


class _Judge:
    """What can be said of the edits to one passage."""

    def __init__(self, text: str, passage: Passage, value: str, key: bool) -> None:
        self.passage = passage
        self.value = value
        self.spelled = Spelled(text[passage.start : passage.end], passage.escapes)
        self.key = key or is_key_value(value)
        self.characters = passage.literal and _lists_characters(value)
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
        if reorders and not self.passage.whole:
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
