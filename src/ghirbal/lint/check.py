"""Run the damage rules on a file's passages, and decide which repairs can be written."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from ghirbal import damage
from ghirbal.damage.finding import apply
from ghirbal.keys import is_key_value
from ghirbal.lint.escapes import Spelled
from ghirbal.lint.grades import Grader, Reading
from ghirbal.lint.passages import CODE, SUSPECT, TAG, UNKNOWN, Passage, Role, Syntax, loose

Edit = tuple[int, int, str]

_REORDERING = {"visual-order", "word-order", "run-order"}
_ESCAPED = "escaped-text"
# What a program will look for in a string: tags, placeholders, undecoded escapes, pieces of code.
_PLACEHOLDER = re.compile(
    rf"{TAG}|{CODE}|\{{[^{{}}\n]*\}}|%(?:\(\w+\)|[0-9]+\$)?[-+#0-9.]*[A-Za-z@]|%%|\$[A-Za-z_{{(]|\\.?|&#?\w+;",
    re.ASCII,
)
# Three letters in a row, in any shape. Less than that, in a program, is a character table or a range.
_WORD = re.compile("[\u0620-\u06d3\ufb50-\ufdfb\ufe70-\ufefc]{3}|[\x80-\u05ff\u2010-\u2122]{4}")
_RANGE = re.compile(r"([^\x00-\x7f])-([^\x00-\x7f])")
_ARABIC = re.compile(r"[\u0620-\u06d3]{2}|\\u06[2-4]")

_KEY = "it is a key, a name or an address, and something may refer to it"
_CHARACTER = "the program may mean these very characters"
_UNKNOWN_ENDS = "where the reversed text starts and ends is not certain"
_AMONG_SYNTAX = "it would move or change a placeholder, a tag or other syntax"
_ESCAPES = "its escapes may be meant for whatever reads the text next"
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
    # Why the edit is made only on request.
    unsafe: str | None = None
    # The span of the string of several lines that it lies in.
    within: tuple[int, int] | None = None

    @property
    def grade(self) -> Literal["safe", "unsafe"] | None:
        return None if self.edit is None else "unsafe" if self.unsafe else "safe"

    def hold(self, reason: str) -> "Spot":
        return self._replace(edit=None, held=reason, unsafe=None)


def edits_of(spots: Iterable[Spot]) -> set[Edit]:
    return {spot.edit for spot in spots if spot.edit}


def check(text: str, syntax: Syntax, *, locale: bool = False) -> list[Spot]:
    """Every finding, with its edit and the edit's grade. `locale` says that the file holds translations."""
    if not SUSPECT.search(text):
        return []
    # A rough reading cuts text at its punctuation, and so cannot clear Arabic, whose stops may be misplaced.
    if syntax.slow and not _ARABIC.search(text) and not check(text, UNKNOWN):
        return []
    passages = list(_covering(text, syntax.passages(text)))
    spots = [spot for passage in passages if passage.inner for spot in _nested(text, passage)]
    readings = _read(text, [passage for passage in passages if not passage.inner], syntax)
    # A string that is a key somewhere in the file may be looked up by it elsewhere.
    keys = {reading.value for reading in readings if reading.passage.key}
    grader = Grader(text, syntax, readings, locale=locale)
    for reading in readings:
        if reading.findings:
            spots += _Judge(text, syntax, reading, reading.value in keys).spots(grader)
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

    def moved(start: int, end: int) -> tuple[int, int]:
        first, last = spelled.span(start, end)
        return passage.start + first, passage.start + last

    start, end = moved(spot.start, spot.end)
    return spot._replace(
        start=start,
        end=end,
        edit=spot.edit and (start, end, spelled.spell(*spot.edit)),
        within=moved(*spot.within) if spot.within else passage.within,
    )


def _read(text: str, passages: Sequence[Passage], syntax: Syntax) -> list[Reading]:
    """Each passage with what it means, and what the rules find in that."""
    values = [passage.escapes.decode(text[passage.start : passage.end]) for passage in passages]
    if not syntax.document:
        return list(map(Reading, passages, values, map(damage.scan, values)))
    offsets = [0, *accumulate(len(value) + 1 for value in values)]
    found: dict[int, list[damage.Finding]] = {}
    for finding in damage.scan("\n".join(values)):
        index = bisect_right(offsets, finding.start) - 1
        start, end = finding.start - offsets[index], finding.end - offsets[index]
        if end > len(values[index]):  # Its repair would run over the syntax between two passages.
            finding, end = finding._replace(repair=None), len(values[index])
        found.setdefault(index, []).append(finding._replace(start=start, end=end))
    return list(map(Reading, passages, values, (found.get(index, ()) for index in range(len(values)))))


def _is_table(value: str) -> bool:
    """Whether a string lists characters or ranges. Eight real letters are in order 1 time in 40,000."""
    forms = [char for char in value if "\ufb50" <= char <= "\ufefc"]
    ends = [end for pair in _RANGE.findall(value) for end in pair]
    return any(len(chars) >= 8 and chars == sorted(set(chars)) for chars in (forms, ends))


class _Judge:
    """What can be said of the edits to one passage."""

    def __init__(self, text: str, syntax: Syntax, reading: Reading, key: bool) -> None:
        passage, value, _ = self.reading = reading
        self.passage = passage
        self.value = value
        self.markup = syntax.markup or passage.role is Role.CODE
        self.spelled = Spelled(text[passage.start : passage.end], passage.escapes)
        self.key = key or is_key_value(value)
        in_program = passage.literal or passage.role is Role.CODE
        self.table = in_program and _is_table(value)
        self.characters = in_program and not _WORD.search(value)
        self.reserved = re.compile(f"[{re.escape(passage.reserved)}\r\n\t]")
        self.breaks = [-1, *(match.start() for match in re.finditer("[\r\n]", value)), len(value)]
        self.busy_lines: dict[int, bool] = {}

    def spots(self, grader: Grader) -> Iterator[Spot]:
        findings = self.reading.findings
        reordered = {(found.start, found.end) for found in findings if found.rule in _REORDERING}
        escaped = {(found.start, found.end) for found in findings if found.rule == _ESCAPED}
        doubt = None
        if any(found.repair is not None for found in findings):
            doubt = grader.doubt(self.reading, unescapes=bool(escaped))
        for found in findings:
            start, end = span = found.start, found.end
            if self.deliberate(found.rule, start, end):
                continue
            edit = None if found.repair is None else (start, end, found.repair)
            held = self.objection(edit, span in reordered, span in escaped) if edit else _UNPROVED
            spot = Spot(
                start, end, found.rule, found.evidence, self.value[start:end], found.repair, edit, None, doubt
            )
            yield _placed(spot.hold(held) if held else spot, self.passage, self.spelled)

    def deliberate(self, rule: str, start: int, end: int) -> bool:
        """Whether a programmer meant these characters: they are in a table, or written by number."""
        if self.table:
            return True
        if rule == _ESCAPED:
            return self.markup
        if not (self.characters or (self.passage.literal and rule == "control-residue")):
            return False
        first, last = self.spelled.span(start, end)
        return "\\" in self.spelled.raw[first:last]

    def objection(self, edit: Edit, reorders: bool, unescapes: bool) -> str | None:
        start, end, new = edit
        if self.key:
            return _KEY
        if self.characters:
            return _CHARACTER
        if unescapes and self.markup:  # Damage under the escapes is reported, but its repair would undo them.
            return _ESCAPES
        if reorders and not self.passage.whole:
            return _UNKNOWN_ENDS
        old = self.value[start:end]
        # An escape looks like a placeholder, and is meant to go.
        kept = (self.reserved,) if unescapes else (self.reserved, _PLACEHOLDER)
        if any(pattern.findall(old) != pattern.findall(new) for pattern in kept):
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
