"""pdfium lists every part of an Arabic line from the right, so `Red Sea` comes out as `Sea Red`.

A line with as many Latin words as Arabic ones is listed from the left instead. Little in the words shows
either fault, so they are mended only in a text that has another habit of pdfium's.
"""

import re

from ghirbal.damage import joining, layout, reorder, turned_line
from ghirbal.damage.alphabet import ARABIC
from ghirbal.damage.cell import OF_PDFIUM, Cell
from ghirbal.damage.direction import WORD
from ghirbal.damage.document import Document
from ghirbal.damage.habit import Found
from ghirbal.damage.punctuation import A_WORD, LATIN
from ghirbal.damage.run_order.reading import A_PRINTED_LINE, is_prose, repaired, was_read_as_drawn
from ghirbal.damage.tables import NAT

_HABIT = "latin_words_in_reverse_order"
# pdfium cuts a line where the direction of its characters changes. The signs of numbers go with digits.
_PART = re.compile(f"[{LATIN}]+|[0-9.,:/+-]+|.")
_LATIN_WORD = re.compile(f"[{LATIN}]+")
_ISLAND = re.compile(f"[{LATIN}0-9]++(?:[ .,:/+_-]{{1,2}}[{LATIN}0-9]++)*+")
_ADDRESS_BACKWARDS = re.compile(r"[a-z]\.www\b(?!\.)")
# Typed text has these, and pdfium would have turned them.
_FORWARDS = re.compile(r"\bwww\.[a-z]|[a-z]\.(?:com|org|net|gov|edu)\b|https?://")
# The closing mark has changed places with the space after it.
_QUOTED = re.compile(f'("{_ISLAND.pattern}) "(?=[{ARABIC}])')
# A text with fewer witnesses than one to a page may only hold a passage from pdfium.
_LINES_A_WITNESS = 30
# The habit is proven by then, so this only keeps a line that reads as well in its stored order.
_GAIN_OF_A_LINE = 2 * NAT


def _in_order(island: re.Match[str]) -> str:
    if not _LATIN_WORD.search(island[0]):
        return island[0]
    # The parts from the last are the island as it is drawn, which a number beside a word leaves in doubt.
    drawn, word = "".join(reversed(_PART.findall(island[0]))), A_WORD[::-1]
    if reorder.latin_is_backwards(drawn):  # A name may end in a capital, and pdfium turns no letters.
        return drawn
    line = reorder.to_logical(f"{word} {drawn} {word}", layout.choose_on_a_page)
    return line.removeprefix(f"{A_WORD} ").removesuffix(f" {A_WORD}")


def _is_listed_from_the_left(line: str) -> bool:
    return len(_LATIN_WORD.findall(line)) >= len(WORD.findall(line))


def _may_be_read(cell: Cell) -> bool:
    """pdfium gives plain letters in printed lines, and neither wraps a line nor turns all of it round."""
    if was_read_as_drawn(cell) or len(cell.text) > A_PRINTED_LINE or joining.FORM.search(cell.given):
        return False
    # A later pass must not turn its words back.
    is_done = any(_HABIT in finding.counts for layer in cell.layers for finding in layer)
    return not is_done and _LATIN_WORD.search(cell.text) is not None and is_prose(cell.text)


def _is_of_pdfium(cell: Cell) -> bool:
    text = cell.text
    shows_it = ("." in text and _ADDRESS_BACKWARDS.search(text)) or ('"' in text and _QUOTED.search(text))
    return OF_PDFIUM in cell.habits or bool(shows_it)


def _with_arabic_in_order(line: str) -> str:
    """Its punctuation is where it is drawn, unless an earlier step has put that with its words."""
    drawn = WORD.sub(lambda word: word[0][::-1], line)
    turned = min(
        reorder.to_logical(drawn, layout.choose_on_a_page), turned_line.turn(line), key=turned_line.cost
    )
    return turned if turned_line.cost(line) - turned_line.cost(turned) >= _GAIN_OF_A_LINE else line


def find(document: Document) -> Found:
    if sum(map(_is_of_pdfium, document.cells())) * _LINES_A_WITNESS < max(len(document.cells()), 1):
        return
    cells = list(filter(_may_be_read, document.cells()))
    from_the_left = {cell for cell in cells if _is_listed_from_the_left(cell.text)}
    if any(_FORWARDS.search(cell.text) for cell in cells if cell not in from_the_left):
        return
    for cell in cells:
        if cell in from_the_left:
            line = _with_arabic_in_order(cell.text)
            evidence = "The words of this line are listed from the left."
        else:
            line = _QUOTED.sub(r'\1" ', _ISLAND.sub(_in_order, cell.text))
            evidence = "The Latin words are listed from the right."
        if line != cell.text:
            yield repaired(cell, line, evidence, _HABIT)
