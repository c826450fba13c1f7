"""`control-residue`: direction controls and byte order marks that do no job."""

import re
from functools import cache

from ghirbal.damage import drawn_gaps
from ghirbal.damage.alphabet import ARABIC, spell
from ghirbal.damage.cell import UNWRAPPED, WORD_BY_WORD
from ghirbal.damage.characters import BOM, HARAKAT, RIGHT_TO_LEFT, label
from ghirbal.damage.document import EXTRACTED, Document
from ghirbal.damage.finding import NO_COUNTS, Finding, make_finding
from ghirbal.damage.habit import Found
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
_OPENS_THE_ARABIC = re.compile(f"[^{RIGHT_TO_LEFT}{_PAIRED}]*+")
# pdftotext ends a left-to-right run only at an Arabic letter or at the end of the line. An LRE that a person
# put round a file pattern or a command holds it as it was typed.
_RUN = f"{_LRE}[^{_PAIRED}]*+{_PDF}(?=[{RIGHT_TO_LEFT}؛؟{_PDF}])"
_WRAPPER = re.compile(f"{_RLE}((?:[^{_PAIRED}]++|{_RUN})*+){_PDF}")
_EMBEDDED = re.compile(
    f"([^{RIGHT_TO_LEFT}؛؟{_PAIRED}{drawn_gaps.LEFT_TO_RIGHT}]{{0,8}}+){_LRE}([^{_PAIRED}]*){_PDF}"
)
# `pdftotext -raw` embeds each word. A person who embeds a phrase does so once.
_A_WRAPPED_WORD = re.compile(f"(?:{_RLE}[^{_PAIRED} ]++{_PDF})++")
_WRAPPED_WORDS = re.compile(f"(?:{_RLE}[^{_PAIRED} ]++{_PDF} ){{3}}{_RLE}")


@cache
def _evidence(control: str, why: str) -> str:
    return f"{label(control)} {why}."


def _finding(cell: str, start: int, end: int, why: str) -> Finding:
    return make_finding((_NAME, start, end, _evidence(cell[start], why), "", cell[start:end], NO_COUNTS))


def _as_written(gap: re.Match[str]) -> str:
    taken, drawn = gap.groups()
    before = drawn_gaps.WORD if gap.start() else drawn_gaps.EDGE
    after = drawn_gaps.WORD if gap.end() < len(gap.string) else drawn_gaps.EDGE
    return drawn_gaps.as_written(taken, drawn, before, after)


def _unwrap(run: re.Match[str]) -> Finding:
    """pdftotext also embeds each number and stop, with the spaces and punctuation round it as drawn."""
    inner, count = _EMBEDDED.subn(_as_written, run[1]) if _LRE in run[1] else (run[1], 0)
    if run.string.startswith(_RLE, run.end()):  # It joins lines at what it takes for a hyphen.
        inner += " "
    controls = _RLE + (_LRE + _PDF) * count + _PDF
    evidence = "The whole line is wrapped in an embedding."
    return make_finding((_NAME, *run.span(), evidence, inner, controls, NO_COUNTS))


def _unwrap_word(word: re.Match[str]) -> Finding:
    """One that has vowel marks is in several embeddings, which are listed from the left."""
    parts, evidence = word[0][1:-1].split(_PDF + _RLE), "Each word is wrapped in an embedding."
    inner = " ".join(parts) if set(word[0]).isdisjoint(HARAKAT) else "".join(reversed(parts))
    return make_finding((_NAME, *word.span(), evidence, inner, (_RLE + _PDF) * len(parts), NO_COUNTS))


def _has_each_word_wrapped(cell: str) -> bool:
    return bool(_ARABIC.search(cell)) and not spell(_A_WRAPPED_WORD.sub("", cell)).strip()


def _is_a_row_of_wrapped_words(cell: str) -> bool:
    """An English sentence may list some Arabic words so, but has its own words too."""
    if not (_WRAPPED_WORDS.search(cell) and _ARABIC.search(cell)):
        return False
    return not any(map(str.isalpha, _A_WRAPPED_WORD.sub("", cell)))


def _is_wrapped(cell: str) -> bool:
    """Whether a cell is all in embeddings as pdftotext writes them: one, or one for each column."""
    return _RLE in cell and not _WRAPPER.sub("", cell).strip(" ")


def _needs_its_embedding(cell: str) -> bool:
    """A line that starts with a Latin word would be drawn left to right, as would one with no Arabic."""
    return not _ARABIC.search(cell) or (_LRE not in cell and _LATIN_FIRST.match(cell) is not None)


def _residue(cell: str) -> list[Finding]:
    found = [
        _finding(cell, *marks.span(), "stands inside a word")
        for marks in (() if _NOT_ARABIC.search(cell) else _IN_WORD.finditer(cell))
    ]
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
        else:
            unclosed.pop()
    # The line's end closes an embedding too. Subtitles and translations open a line with RLE alone, to set
    # its direction, as programmers do a comment. They put LRE alone before a last Latin word such as C++.
    found += [
        _finding(cell, at, at + 1, "is never closed")
        for at in unclosed
        if not (cell[at] == _RLE and _OPENS_THE_ARABIC.fullmatch(cell, 0, at))
        and not _LATIN_TAIL.match(cell, at)
    ]
    return sorted(found, key=lambda finding: finding.start)


def find(document: Document) -> Found:
    cells = [cell for cell in document.suspects if _ANCHOR.search(cell.text)]
    if any(_is_a_row_of_wrapped_words(cell.text) for cell in cells):
        document.came_from(EXTRACTED, len(cells))
        for cell in filter(lambda cell: _has_each_word_wrapped(cell.text), cells):
            if words := list(map(_unwrap_word, _A_WRAPPED_WORD.finditer(cell.text))):
                cell.habits.add(WORD_BY_WORD)
                yield cell, words
    wrapped = dict.fromkeys(cell for cell in cells if _is_wrapped(cell.text))
    proven = sum([not _needs_its_embedding(cell.text) for cell in wrapped])
    document.came_from(EXTRACTED, proven)
    for cell in cells:
        if cell in wrapped and (document.origin == EXTRACTED or not _needs_its_embedding(cell.text)):
            cell.habits.add(UNWRAPPED)
            yield cell, list(map(_unwrap, _WRAPPER.finditer(cell.text)))
        if _ARABIC.search(cell.text) and (found := _residue(cell.text)):
            yield cell, found


RULE = Rule(
    _NAME,
    finds="Invisible direction controls that do nothing useful: those that wrap a whole line or each of its "
    "words, lack their partner or stand inside a word, and a byte order mark in the middle of a text.",
    harm="They are invisible, split words for a tokenizer and make equal strings unequal.",
    example="\u202bوصل الطلاب إلى المكتبة\u202c",
    leaves_alone="Controls that set a line's direction or hold its punctuation or Latin words in place, "
    "pairs round some words of a line, ZWNJ and ZWJ, a byte order mark at the start, and lines without "
    "Arabic.",
    find=find,
    signs=SIGNS,
    needs_sign=True,
)
