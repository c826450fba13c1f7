"""The parts of a line that were reordered on their own, so that the syntax round them stays."""

import re

from ghirbal.damage.characters import RIGHT_TO_LEFT

_HAS_RTL = re.compile(f"[{RIGHT_TO_LEFT}]")
# A string in code or JSON, or the text between two tags.
_FIELD = re.compile(
    r"""(?:[=:,(\[{]|^\s*+\w*+)\s?[a-z]?(?:"((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)')"""
    r"""|(?<=[\w"/])>([^<>]++)(?=</?\w)"""
)
# Text between terminal colour codes or control characters.
_PRINTED = re.compile(r"\x1b\[[0-9;]*+[A-Za-z]|([^\x00-\x20]++(?: ++[^\x00-\x20]++)*+)")
_CONTROL = re.compile("[\x00-\x1f]")
_OPENED = re.compile(f"[^{RIGHT_TO_LEFT}\"'>]*+[\"'>]")


def fields(cell: str) -> list[tuple[int, int]]:
    """The spans that hold the cell's Arabic, if it all lies in strings, tags or colour codes. Else none."""
    if not cell.isprintable() and _CONTROL.search(cell):
        pattern = _PRINTED
    elif _OPENED.match(cell):
        pattern = _FIELD
    else:
        return []
    if _HAS_RTL.search(pattern.sub("", cell)):
        return []
    spans = [field.span(field.lastindex) for field in pattern.finditer(cell) if field.lastindex]
    return [span for span in spans if _HAS_RTL.search(cell, *span)]
