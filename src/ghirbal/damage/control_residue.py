"""`control-residue`: direction controls and byte order marks that do no job."""

import re
from functools import cache

from ghirbal.damage import reorder
from ghirbal.damage.alphabet import ARABIC
from ghirbal.damage.cell import Cell
from ghirbal.damage.characters import BOM, HARAKAT, RIGHT_TO_LEFT, label
from ghirbal.damage.finding import NO_COUNTS, Finding, make_finding
from ghirbal.damage.memo import remembered
from ghirbal.damage.rule import Rule
from ghirbal.damage.signs import Sign, anchors

_NAME = "control-residue"

_LRE, _RLE, _PDF, _LRO, _RLO = "\u202a\u202b\u202c\u202d\u202e"
_ISOLATES, _PDI = "\u2066\u2067\u2068", "\u2069"
_DIRECTION_MARKS = "\u200e\u200f\u061c"
_CLOSER_OF = dict.fromkeys(_LRE + _RLE + _LRO + _RLO, _PDF) | dict.fromkeys(_ISOLATES, _PDI)
_PAIRED = "".join(_CLOSER_OF) + _PDF + _PDI

SIGNS = (
    Sign(_PAIRED + BOM),
    Sign(_DIRECTION_MARKS, before=(ARABIC + HARAKAT,), after=(ARABIC + HARAKAT + _DIRECTION_MARKS,)),
)

_ANCHOR = anchors(*SIGNS)
# One control, or a whole override that is properly closed: some editors write hundreds a line.
_CONTROL = re.compile(f"[{_PAIRED}{BOM}](?:(?<={_RLO})[^{_PAIRED}{BOM}]*+{_PDF})?")
_IN_WORD = re.compile(
    f"[{_DIRECTION_MARKS}](?<=[{ARABIC}{HARAKAT}].)[{_DIRECTION_MARKS}]*+(?=[{ARABIC}{HARAKAT}])"
)
_ARABIC = re.compile(f"(?![\u05d0-\u05f2])[{RIGHT_TO_LEFT}]")
# Persian and Urdu keyboards have long offered a direction mark in place of the non-joiner.
# Older Persian is typed with the Arabic yeh and kaf, so its commonest short words count too.
_NOT_ARABIC = re.compile(rf"[پچژکگیےہں]| (?:را|از|است)[ .]|\bن?مي[{_DIRECTION_MARKS}]")
_LATIN_FIRST = re.compile(r"[\W\d_]*+[A-Za-z]")
_LATIN_TAIL = re.compile(f"[{_LRE}\u2066] *+[!-~][ -~]*+$")
_EMBEDDED = re.compile(f"{_LRE}([^{_PAIRED}]*){_PDF}")


@cache
def _evidence(control: str, why: str) -> str:
    return f"{label(control)} {why}."


def _finding(cell: str, start: int, end: int, why: str) -> Finding:
    return make_finding((_NAME, start, end, _evidence(cell[start], why), "", cell[start:end], NO_COUNTS))


@remembered
def _as_written(drawn: str) -> str:
    return reorder.readings(drawn)[0]


def _unwrap(cell: str, start: int, end: int) -> Finding:
    """pdftotext also embeds each number and stop, with the spaces and punctuation round it as drawn."""
    inner = cell[start + 1 : end]
    controls = _RLE + (_LRE + _PDF) * len(_EMBEDDED.findall(inner)) + _PDF
    inner = _EMBEDDED.sub(lambda embedded: _as_written(embedded[1]), inner)
    return Finding(
        _NAME, start, end + 1, "The whole line is wrapped in an embedding.", inner, controls, NO_COUNTS
    )


def _residue(cell: str) -> list[Finding]:
    found = [
        _finding(cell, *marks.span(), "stands inside a word")
        for marks in (() if _NOT_ARABIC.search(cell) else _IN_WORD.finditer(cell))
    ]
    first, last = len(cell) - len(cell.lstrip(" ")), len(cell.rstrip(" ")) - 1
    # Without its embedding, a line that starts with a Latin word would be drawn left to right.
    needed = cell[first] == _RLE and _LATIN_FIRST.match(cell) is not None and _LRE not in cell
    unclosed: list[int] = []
    for control in _CONTROL.finditer(cell):
        at = control.start()
        if control[0] == BOM:
            found.append(_finding(cell, at, at + 1, "is not at the start of the text"))
        elif len(control[0]) > 1:
            continue
        elif control[0] in _CLOSER_OF:
            unclosed.append(at)
        elif not unclosed or _CLOSER_OF[cell[unclosed[-1]]] != control[0]:
            found.append(_finding(cell, at, at + 1, "closes nothing"))
        elif (unclosed.pop(), at) == (first, last) and cell[first] == _RLE and not needed and not found:
            return [_unwrap(cell, first, last)]
    # The line's end closes an embedding too. Subtitles and translations open a line with RLE alone, to set
    # its direction, and put LRE alone before a last Latin word such as C++.
    found += [
        _finding(cell, at, at + 1, "is never closed")
        for at in unclosed
        if (at, cell[at]) != (first, _RLE) and not _LATIN_TAIL.match(cell, at)
    ]
    return sorted(found, key=lambda finding: finding.start)


def find(cell: Cell) -> list[Finding]:
    return _residue(cell.text) if _ANCHOR.search(cell.text) and _ARABIC.search(cell.text) else []


RULE = Rule(
    _NAME,
    finds="Direction controls that do no job: wrappers round whole lines, unpaired ones, marks inside "
    "a word, a byte order mark in mid-text.",
    harm="They are invisible, split words for a tokenizer and make equal strings unequal.",
    example="\u202bوصل الطلاب إلى المكتبة\u202c",
    leaves_alone="Marks that set a line's direction or hold punctuation in place, paired embeddings "
    "and isolates, an RLE that opens a line, an LRE before its last Latin words, ZWNJ, ZWJ, a byte "
    "order mark at the start, and lines without Arabic.",
    find=find,
    signs=SIGNS,
)
