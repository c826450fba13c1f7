"""The parts of a line that were reordered on their own, so that the syntax round them stays."""

import re
from itertools import pairwise
from string import ascii_letters, digits

from ghirbal.damage.characters import RIGHT_TO_LEFT

_HAS_RTL = re.compile(f"[{RIGHT_TO_LEFT}]")
# A string in code or JSON, or the text between two tags.
_FIELD = re.compile(
    r"""(?:[=:,(\[{]|^\s*+\w*+)\s?[a-z]?(?:"((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)')"""
    r"""|(?<=[\w"/])>([^<>]++)(?=</?\w)"""
)
# Text between terminal colour codes or control characters.
_PRINTED = re.compile(r"\x1b\[[0-9;]*+[A-Za-z]|([^\x00-\x20]++(?: ++[^\x00-\x20]++)*+)")
# Other control characters in mid-line are glyphs that a PDF font did not name.
_CONTROL = re.compile("\x1b\\[|\x00$")
_OPENED = re.compile(f"[^{RIGHT_TO_LEFT}\"'>]*+[\"'>]")

# The other fields of a record, as OCR and speech labels have them. A sentence has a space after its commas,
# and seldom ends in a media file, a numbered key or four whole numbers.
_CODE = r"[A-Za-z0-9][A-Za-z0-9_./:+\\-]*+"
_KEY = r"[A-Za-z0-9_./\\-]{1,200}(?:\.(?i:jpe?g|png|tiff?|bmp|gif|webp|wav|mp3|flac)|_[0-9]+)"
_FIELDS_FIRST = re.compile(
    rf"(?:{_CODE}[,;|]){{4,}}(?=[^ ])|(?:{_CODE}[,;|])+(?=[^ A-Za-z0-9])|[0-9]++(?:\||[,;](?=[A-Za-z]))"
    rf"|{_KEY} |(?:[0-9]++ ){{4,}}"
)
_FIELDS_LAST = re.compile(
    rf"(?:[,;|](?<=[^ A-Za-z0-9].){_CODE}(?:[,;|]{_CODE})*+| {_KEY}|(?: [0-9]++){{4,}})$"
)
_CODE_ENDS = ascii_letters + digits
_LONGEST_TAIL = 200


def _record(cell: str) -> list[tuple[int, int]]:
    start, end, separator = 0, len(cell), " "
    if cell[0] in _CODE_ENDS and (first := _FIELDS_FIRST.match(cell)):
        start, separator = first.end(), first[0][-1]
    if cell[-1] in _CODE_ENDS and (last := _FIELDS_LAST.search(cell, max(start, end - _LONGEST_TAIL))):
        end, separator = last.start(), last[0][0]
    if end - start == len(cell):
        return []
    if separator == " ":
        return [(start, end)]
    # A separator with a space beside it, or inside a number, belongs to the text.
    between = rf"\{separator}(?<=[^ ].)(?=[^ ])(?!(?<=[0-9].)[0-9])"
    cuts = [start - 1, *(cut.start() for cut in re.compile(between).finditer(cell, start, end)), end]
    return [(after + 1, before) for after, before in pairwise(cuts)]


def _spans(pattern: re.Pattern[str], cell: str) -> list[tuple[int, int]]:
    if _HAS_RTL.search(pattern.sub("", cell)):
        return []
    return [field.span(field.lastindex) for field in pattern.finditer(cell) if field.lastindex]


def fields(cell: str) -> list[tuple[int, int]]:
    """The spans that hold the cell's Arabic, if it lies in strings, tags, colour codes or a record."""
    if not cell.isprintable() and _CONTROL.search(cell):
        spans = _spans(_PRINTED, cell)
    else:
        spans = (_OPENED.match(cell) and _spans(_FIELD, cell)) or _record(cell)
    return spans and [span for span in spans if _HAS_RTL.search(cell, *span)]
