"""Lines that pypdf has cut inside their words, and whose pieces it has listed from the left.

It ends a piece wherever a glyph is raised or lowered. A vowel mark always is, and so are letters in fonts
that slope their words, as Amiri does. A ligature that ends a line is a piece too, and so comes first.
"""

import re
from typing import NamedTuple

from ghirbal.damage import detached_marks, language, ligature_swap
from ghirbal.damage.alphabet import ARABIC, spell
from ghirbal.damage.cell import REVERSED, TURNED, UNWRAPPED, Cell
from ghirbal.damage.detached_marks import MARK, STRAY_MARK
from ghirbal.damage.document import EXTRACTED, Document, Proof
from ghirbal.damage.finding import NO_COUNTS, Finding, rewritten
from ghirbal.damage.habit import Found
from ghirbal.damage.split_word import piece_search
from ghirbal.damage.split_word.findings import NAME
from ghirbal.damage.split_word.piece_search import STOP_FIRST, is_odd
from ghirbal.damage.tables import NAT

# What lies between two numbers or Latin words. `run-order` deals with the order of these.
_STRETCH = re.compile(r"([^0-9A-Za-z]+)")
_FIRST_AND_LAST = re.compile(f"([{ARABIC}]{{2,}}+).* ([{ARABIC}]+) ?")
# Other tools leave a mark there, and keep the line in order.
_HOISTED = re.compile(f"^{MARK}+(?![{ARABIC}])")
_MARKED_TOKEN = re.compile(f"(?<![^ ])[^ {MARK[1:-1]}]*+{MARK}[^ ]*+")
_END_INSIDE_A_WORD = re.compile(f"[ةى،.:](?<=[{ARABIC}].)[{ARABIC}]")
_TWO_SPACES = re.compile("  +")
# In characters. A printed line is shorter.
_LONGEST_LINE = 130
_LIGATURE_SIZES = 2, 3
# In letters. Most odd words that are no longer are pieces.
_A_SCRAP = 3
# What the lines of a page must gain together. A line that gains less than the next adds nothing and stays.
_PROOF, _A_WITNESS = Proof(30, 12, 8), 4 * NAT
# A line that gains this is reported if it still has an odd word, unless it has more than one in so many.
# Correct lines gain up to 9 nats, and half of those in Amiri over 30.
_SCRAMBLED, _TOKENS_AN_ODD_ONE = 25 * NAT, 4
# The search among letters is slow. So a page gets it only if half of its first lines have three odd words or
# an end inside a word, as few pages of OCR do, and if one of two such lines then shows the habit.
_SAMPLE, _FEWEST_ODD, _MOST_TRIES = 30, 3, 2


class _Reading(NamedTuple):
    gain: int
    line: str


def _may_be_read(cell: Cell) -> bool:
    """Other tools made the lines that have these habits. `marked_runs` reads those with many marks."""
    is_of_pypdf = cell.habits.isdisjoint((REVERSED, TURNED, UNWRAPPED))
    return is_of_pypdf and len(cell.text) <= _LONGEST_LINE and not detached_marks.is_vocalised(cell.text)


def _starts_with_its_end(stretch: str) -> bool:
    if not (ends := _FIRST_AND_LAST.fullmatch(stretch)):
        return False
    first, last = ends.groups()
    return is_odd(first) and any(
        not (is_odd(first[size:]) or is_odd(last + first[:size])) for size in _LIGATURE_SIZES
    )


def _has_its_end_first(line: str) -> bool:
    """Whether the first letters of a line, or of a stretch of it, complete the last word of that."""
    return any(map(_starts_with_its_end, _STRETCH.findall(line)))


def _has_a_seam(line: str) -> bool:
    """Whether a vowel mark is where no typist puts one, in an odd word, or in a line that starts with one."""
    if not (marked := _MARKED_TOKEN.findall(line := _HOISTED.sub("", line))):
        return False
    return STRAY_MARK.search(line) is not None or any(map(is_odd, [*marked, line.partition(" ")[0]]))


def gives_cause(line: str) -> bool:
    return _has_its_end_first(line) or _has_a_seam(line)


def _near(document: Document, cell: Cell, step: int) -> bytes:
    keys = spell(document.beside(cell, step)[:_LONGEST_LINE]).split()
    return keys[-(step < 0)] if keys else language.STOP * (step < 0)


def _read(document: Document, cell: Cell, among_letters: bool) -> _Reading:
    parts, total = _STRETCH.split(cell.text), 0
    for at in range(1, len(parts), 2):
        before = language.NUMBER if parts[at - 1] else _near(document, cell, -1)
        after = language.NUMBER if parts[at + 1] else _near(document, cell, 1)
        # pypdf may add a space to the end of a line.
        texts = dict.fromkeys((parts[at], parts[at] if parts[at + 1] else parts[at].rstrip(" ")))
        gain, text = max(piece_search.likeliest(text, before, after, among_letters) for text in texts)
        if gain >= _A_WITNESS:
            total, parts[at] = total + gain, _TWO_SPACES.sub(" ", text)
    return _Reading(total, "".join(parts))


def _is_sound(line: str, stored: str) -> bool:
    """One odd word that no cut has touched may be its author's, unless its mark was the cause to look."""
    odd = list(filter(is_odd, line.split()))
    has_usual_words = len(odd) <= 1 and all(
        len(word) > _A_SCRAP and f" {word} " in stored and not _MARKED_TOKEN.match(word) for word in odd
    )
    return has_usual_words and not (STRAY_MARK.search(line) or STOP_FIRST.match(line.lstrip(" ")))


def _shows_the_habit(reading: _Reading) -> bool:
    """Any row of letters gains much in some order. That of a true line has real words for the most part."""
    tokens = reading.line.split()
    return reading.gain >= _SCRAMBLED and sum(map(is_odd, tokens)) * _TOKENS_AN_ODD_ONE <= len(tokens)


def _looks_scrambled(line: str) -> bool:
    """A line in pieces has many odd words, and mostly starts or ends inside one."""
    odd = list(map(is_odd, line.split()))
    return sum(odd) >= max(_FEWEST_ODD, len(odd) / _TOKENS_AN_ODD_ONE) and (odd[0] or odd[-1])


def _is_cut_throughout(document: Document, cells: list[Cell]) -> bool:
    """Whether some line with many odd words reads well in pieces. Those of poor OCR do not."""
    scrambled = [cell for cell in cells[:_SAMPLE] if _looks_scrambled(cell.text)]
    fused = sum([_END_INSIDE_A_WORD.search(cell.text) is not None for cell in cells[:_SAMPLE]])
    if 2 * (len(scrambled) + fused) < len(cells[:_SAMPLE]):
        return False
    tries = (_read(document, cell, among_letters=True) for cell in scrambled[:_MOST_TRIES])
    return any(map(_shows_the_habit, tries))


def find(document: Document) -> Found:
    if not (document.may_be_a_page() and document.is_arabic()):
        return
    cells = [cell for cell in document.cells() if _may_be_read(cell) and cell.number not in document.fields]
    # pypdf keeps the letters of a ligature in order.
    if 4 * sum([ligature_swap.shows_sign(cell.text) for cell in cells]) > len(cells):
        return
    is_throughout, readings = _is_cut_throughout(document, cells), {}
    for cell in cells:
        among_letters = is_throughout or _has_its_end_first(cell.text)
        if among_letters or _has_a_seam(cell.text):
            readings[cell] = _read(document, cell, among_letters)
    mended = {cell: line for cell, (gain, line) in readings.items() if gain and _is_sound(line, cell.text)}
    scrambled = [
        cell for cell, reading in readings.items() if _shows_the_habit(reading) and cell not in mended
    ]
    if not mended or sum([readings[cell].gain for cell in (*mended, *scrambled)]) < document.needs(_PROOF):
        return
    document.came_from(EXTRACTED, len(mended))
    evidence = "This line was cut inside its words, and its pieces are listed from the left."
    for cell, line in mended.items():
        yield cell, rewritten(NAME, cell.text, line, evidence, {"turned_pieces": 1})
    for cell in scrambled:
        yield cell, [Finding(NAME, 0, len(cell.text), evidence, None, "", NO_COUNTS)]
