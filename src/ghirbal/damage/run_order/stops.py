"""Stops that are stored before what they close.

A left-to-right paragraph shows the stop of an Arabic line at the wrong end, so subtitlers type it first.
PyMuPDF stores it first too, and pdfium stores the stop after a number before it.
"""

import re
from itertools import pairwise

from ghirbal.damage import brackets, language, punctuation
from ghirbal.damage.alphabet import ARABIC, spell
from ghirbal.damage.cell import Cell
from ghirbal.damage.document import EXTRACTED, TYPED, Document, Proof
from ghirbal.damage.habit import WITNESS, Found
from ghirbal.damage.language import STOP
from ghirbal.damage.punctuation import IN_WORD
from ghirbal.damage.run_order.reading import (
    DIGITS,
    HAS_ARABIC,
    Reading,
    is_chance,
    repaired,
    reported,
    with_habit,
)
from ghirbal.damage.signs import EDGE, SLIP, Sign
from ghirbal.damage.tables import NAT

SIGNS = (
    Sign(".!،:,", before=(EDGE,), after=(ARABIC + ' .()"',), strength=SLIP),
    Sign(".،:", before=(ARABIC, " "), after=(DIGITS,), strength=SLIP),
)
HABIT = "stops_stored_first"

# One stop that touches the first word of a line, which has none at its end, gains about nine nats.
_PROOF = Proof(8, 8, 5)
_NEARLY_PROOF = 7 * NAT
# The model takes a stop and a space for a bullet, which would gain too little to be a witness.
_FOR_A_SPACE = 3 * NAT
# A margin or a speaker's dash, the stop with its bracket, and the space that came before it.
_STOP_FIRST = re.compile(rf'( *+(?:- ?)?)([.!،:,]++["()\[\]»«]?|["()»«][.!،])( ?)(?=[{IN_WORD}\d])')
_TYPED_APART = re.compile(f"(?<=[^ ] )[.!،:,](?: (?=[^ ])|(?=[{IN_WORD}\\d]))")
_A_SHORT_LINE = 40  # In characters. The page did not break it.
_LAST_STOPS = frozenset(".!؟?،,:…")
# A subtitle is about this long.
_ELLIPSIS_FIRST = re.compile(f"\\.\\.\\.[{ARABIC}][{IN_WORD} ]{{8,45}}")
_BEFORE_A_NUMBER = re.compile(
    rf"([.،,:](?:(?<![^\n].)|(?<=[{ARABIC}] .)))(\d+(?:[.,-]\d+)?)(?= [{ARABIC}\d]|$)"
)
# The stop of a numbered item, which `_before_numbers` places.
_ITEM_NUMBER = re.compile(rf"\.\d{{1,2}} [{ARABIC}]")
_LONE_STOP = re.compile(r" ?(?:\.{1,3}|[!:]) ?")
_ENDS_IN_A_WORD = re.compile(f"[{IN_WORD}]{{2}} ?$")
_POINT_APART = re.compile(r"\d \.\d")
_AFTER_A_NUMBER = re.compile(r"\d[.،,](?: |$)")


def with_stop_last(cell: Cell, runs_on: bool = False) -> Reading:
    """`runs_on` says that the line goes on with the sentence of the printed line before it."""
    text = cell.text.rstrip(" ")
    if text[-1:] in _LAST_STOPS:
        return -WITNESS * (not _STOP_FIRST.match(text)), cell.text
    if not (first := _STOP_FIRST.match(text)) or not HAS_ARABIC.search(text):
        return 0, cell.text
    (margin, stop, space), words = first.groups(), text[first.end() :]
    if words.endswith("-"):  # The speaker's dash has changed ends with the stop.
        margin, words = margin if "-" in margin else "- ", words[:-1].rstrip(" ")
    lines = [margin + words + space + turned for turned in (stop[::-1], brackets.mirror(stop[::-1]))]
    cost, line = min((line_cost(line), line) for line in lines)
    gain = line_cost(text) - cost + _FOR_A_SPACE * len(space) * (len(stop) == 1)
    if (stop[:2] == ".." or stop[0] in "،,:") and (space or not runs_on):
        # People start a line with an ellipsis to go on from the last, and wrap a line before its comma.
        gain = min(gain, WITNESS)
    elif space or words[-1].isdigit() or " " not in words:
        # A stop and a space may be a bullet, and a word on its own or with its count is a row of a list.
        gain = min(gain, _NEARLY_PROOF)
    return gain, line + cell.text[len(text) :]


def line_cost(line: str) -> int:
    return punctuation.cost(line) + WITNESS * brackets.lone(line)


def _stops_typed_apart(document: Document) -> set[str]:
    """Each stop that has a space before it inside a line, with the space after it if there is one."""
    if not document.may_be_a_page() and not document.has_printed_lines():
        return set()
    return {stop for cell in document.cells() for stop in _TYPED_APART.findall(cell.text)}


def _is_wrapped_before_its_stop(document: Document, cell: Cell, typed_apart: set[str]) -> bool:
    """Where a writer puts a space before a stop, a line may be broken there like anywhere else."""
    before = document.beside(cell, -1).rstrip(" ")
    is_open = len(before) > _A_SHORT_LINE and before[-1] not in _LAST_STOPS
    return is_open and (cell.text[:2] if cell.text[1:2] == " " else cell.text[:1]) in typed_apart


def _at_the_start(document: Document) -> Found:
    if not (suspects := [cell for cell in document.doubted() if _STOP_FIRST.match(cell.text)]):
        return

    typed_apart = _stops_typed_apart(document)

    def read(cell: Cell) -> Reading:
        if document.origin == EXTRACTED and _ITEM_NUMBER.match(cell.text) and document.beside(cell, 1):
            return 0, cell.text
        before = document.beside(cell, -1) if document.is_printed else ""
        if typed_apart and _is_wrapped_before_its_stop(document, cell, typed_apart):
            return 0, cell.text
        return with_stop_last(cell, runs_on=_ENDS_IN_A_WORD.search(before[-4:]) is not None)

    readings = with_habit(document, read, _PROOF, suspects)
    # Subtitles are typed so. On a page it is the extractor's doing, unless other lines have their stops last.
    if document.origin != TYPED and sum([cell.text.endswith(".") for cell in document.cells()]) < len(
        readings
    ):
        document.came_from(EXTRACTED, 2 * len(readings))
    for cell, (_, line) in readings.items():
        yield repaired(cell, line, "The closing stop is stored first.", HABIT)
    if len(suspects) == len(document.cells()) == 1 and _ELLIPSIS_FIRST.fullmatch(suspects[0].text):
        yield reported(suspects[0], "The ellipsis may close this line, or go on from another.")


def _before_numbers(document: Document) -> Found:
    cells = [cell for cell in document.doubted() if _BEFORE_A_NUMBER.search(cell.text)]
    if not cells or is_chance(document, len(cells)):
        return
    # People type a space before the colon of a label, and before the point of a decimal.
    if document.origin != EXTRACTED:
        if all(found[1] == ":" for cell in cells for found in _BEFORE_A_NUMBER.finditer(cell.text)):
            return
        if any(_POINT_APART.search(cell.text) for cell in document.cells()):
            cells = [cell for cell in cells if not cell.text.startswith(".")]
    if not any(_AFTER_A_NUMBER.search(cell.text) for cell in document.cells()):
        for cell in cells:
            line = _BEFORE_A_NUMBER.sub(r"\2\1", cell.text)
            yield repaired(cell, line, "A stop is stored before its number.", HABIT)


def _ends_a_paragraph(line: str, is_full: bool) -> bool:
    """A full line may have had its stop anywhere, so its words must take one best at the end."""
    if not _ENDS_IN_A_WORD.search(line[-4:]) or "  " in line.strip(" "):
        return False
    if not is_full:
        return True
    keys, pair = spell(line).split(), language.pair_gain
    inside = [pair(left, STOP) + pair(STOP, right) - pair(left, right) for left, right in pairwise(keys)]
    return pair(keys[-1], STOP) >= max(inside, default=0)


def _on_their_own_lines(document: Document) -> Found:
    """A stop that another font drew may be stored on the line before its own, or on the line after."""
    near = (document.beside(cell, step) for cell in document.cells() for step in (-1, 1))
    if not any(map(_LONE_STOP.fullmatch, near)):
        return
    lines = [cell for cell in document.every_line() if cell.text.strip(" ")]
    width = max(len(cell.text) for cell in lines) * 4 // 5
    for at, stop in enumerate(lines):
        if _LONE_STOP.fullmatch(stop.text):
            beside = (*lines[max(at - 1, 0) : at], *lines[at + 1 : at + 2])
            ends = [cell for cell in beside if len(cell.text) < width or cell is lines[-1]]
            if (
                len(ends := [cell for cell in ends if _ends_a_paragraph(cell.text, len(cell.text) >= width)])
                == 1
            ):
                line = ends[0].text.rstrip(" ") + stop.text.strip(" ")
                for cell, text in ((ends[0], line), (stop, "")):
                    yield repaired(cell, text, "The closing stop stands on a line of its own.", HABIT)


def find(document: Document) -> Found:
    yield from _at_the_start(document)
    if document.is_printed or document.origin == EXTRACTED:
        yield from _before_numbers(document)
    if document.origin == EXTRACTED:
        yield from _on_their_own_lines(document)
