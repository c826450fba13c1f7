"""Choose among the three things that extractors do round a number or a Latin word.

They list the runs from the left; or they list them from the right, with each run's last space at its
start; or they leave the number and its spaces as drawn. The first two store a line alike, so only its words
tell them apart. Where they do not, the lines are reported and left.
"""

import re
from collections.abc import Collection

from ghirbal.damage import language
from ghirbal.damage.alphabet import ARABIC, spell
from ghirbal.damage.cell import REVERSED, TURNED, UNWRAPPED, Cell
from ghirbal.damage.characters import EMBEDDING
from ghirbal.damage.document import EXTRACTED, TYPED, Document, Proof
from ghirbal.damage.habit import Found
from ghirbal.damage.punctuation import IN_WORD
from ghirbal.damage.run_order import broken_lines, drawing_order, moved_spaces
from ghirbal.damage.run_order.page import NO_WITNESS, Habit, Page
from ghirbal.damage.run_order.reading import (
    A_PRINTED_LINE,
    GLUED_SIGNS,
    HAS_AN_ISLAND,
    IN_DOUBT,
    IN_ORDER,
    Reading,
    is_glued,
    is_prose,
    may_be_misread,
    repaired,
    reported,
)
from ghirbal.damage.signs import searcher
from ghirbal.damage.tables import NAT
from ghirbal.damage.word_gap import GAPS

SIGNS = (*GLUED_SIGNS, moved_spaces.SIGN)
_has_a_moved_space = searcher(moved_spaces.SIGN)

# Only spaces show the runs that are listed from the right, and typists misplace spaces too.
_PROOF = {True: Proof(13, 7, 1), False: Proof(22, 14, 4)}
# Words change places only from this gain on. Under 6 nats, a third of such changes were wrong.
_PROOF_TO_REORDER = Proof(13, 10, 6)
# On a page, a habit that gains this and is not proven is reported.
_LIKELY = 4 * NAT
# A wrong reordering does more harm than a missed one, so it must lead the other habit by this much.
# Below that, a third of them were wrong.
_CLEAR_LEAD = 4 * NAT
# An extractor does it to every line with an island, where footnotes and slips come here and there. So unless
# the text is known to be extracted, the habit must gain this on each such line.
_ON_EACH_LINE = 5 * NAT // 2
# So many lines choose among the habits.
_SAMPLE = 12
# Runs gain from their words too, so pdftotext's habit, which is proven over every gap, need not equal them.
_FAIR_MATCH = 0.6
_NO_WORD = 22 * NAT
# In characters. A printed line is shorter.
_LONGEST = 200
_A_FEW_LINES = 4

# A line that ends in an island starts with the space that came before it. An island between two runs has
# both its spaces after it.
_STRAY_SPACES = re.compile(r"^  ?[^ ]|[\dA-Za-z]  [^ ]")
# Footnotes and typists glue a number to a word too, so a witness has more: those spaces, or punctuation
# first.
_TELLTALE = re.compile(rf"^[.،:](?!\d+ [^ ])|{_STRAY_SPACES.pattern}")
# On a page, a bracket first will do. So will a word that is glued to a hyphen, a bracket, a Latin word, both
# sides of a number, or a number that starts the line. One that ends it is often a footnote.
_TELLTALE_ON_A_PAGE = re.compile(
    rf'^["()«»%]|[-%()"«\dA-Za-z](?<=[{ARABIC}]{{2}}.)'
    rf'(?:(?<=[-%]) |(?<=[()"«])[{ARABIC}]|(?<=[{ARABIC}]{{3}}[\dA-Za-z])[\dA-Za-z]*[{ARABIC}]{{2}})'
    rf"|^[\d/.,-]+[{ARABIC}]{{2}}|[A-Za-z](?<=[{ARABIC}]{{2}}.)"
)
_HAS_A_GAP = re.compile(f"[^ {IN_WORD}،؛؟]|^ ?[،؛؟]")
# A comma is part of its Arabic run, except to pdftotext.
_COMMA_AS_DRAWN, _COMMA_AS_TYPED = re.compile(f" ،[{ARABIC}]"), re.compile(f"، [{ARABIC}]")
_AN_INNER_ISLAND = re.compile(f"[{ARABIC}][^{IN_WORD}]*?[0-9A-Za-z][^{ARABIC}]*+[{ARABIC}]")

# A line that has shown one of these has its runs in order.
_SETTLED = REVERSED, TURNED, UNWRAPPED, IN_ORDER


def _may_be_read(cell: Cell) -> bool:
    text = cell.text
    return len(text) <= _LONGEST and cell.habits.isdisjoint(_SETTLED) and not EMBEDDING.search(text)


def _is_indented(document: Document, cell: Cell) -> bool:
    """Its spaces would pass for those that an extractor has moved."""
    return cell.text.startswith("  ") and cell.text.startswith(document.indent)


def _is_a_witness(document: Document, cell: Cell) -> bool:
    text = cell.text.removeprefix(document.margin)
    if _is_indented(document, cell):
        return False
    if GAPS in cell.habits:  # The extractor's own spaces are all that is left, and they show nothing.
        return True
    is_telltale = _TELLTALE.search(text) or (document.origin != TYPED and _TELLTALE_ON_A_PAGE.search(text))
    return bool(is_telltale) and (document.is_printed or is_glued(text))


def _is_scrambled(cell: Cell) -> bool:
    """In a row of figures, or where parts of words have changed places, words say nothing of the order."""
    keys = cell.spelt().split()
    if 3 * sum(map(len, keys)) < len(cell.text) > A_PRINTED_LINE // 4:
        return True
    return 4 * sum([language.cost(key) > _NO_WORD for key in keys]) > len(keys) > 3


def _is_readable(cell: Cell) -> bool:
    text = cell.text
    return _may_be_read(cell) and bool(_HAS_A_GAP.search(text)) and is_prose(text) and not _is_scrambled(cell)


def _count(pattern: re.Pattern[str], cells: list[Cell], margin: str = "") -> int:
    return sum([pattern.search(cell.text.removeprefix(margin)) is not None for cell in cells])


def _likeliest_habit(document: Document, page: Page, sample: list[Cell]) -> tuple[int, Habit, bool] | None:
    """Its gain, the habit, and whether it clearly leads the other. None if a typist explains the lines."""
    is_extracted = document.origin == EXTRACTED
    # Footnotes touch their words too, and OCR strews stops about. Only extractors leave these spaces.
    is_plain = is_extracted or 3 * _count(_STRAY_SPACES, sample, document.margin) > _count(
        _AN_INNER_ISLAND, sample
    )
    at_punctuation = document.origin != TYPED and (is_plain or len(sample) <= _A_FEW_LINES)
    gain, habit = page.likeliest(sample, True, at_punctuation)
    if drawing_order.is_from_the_left(document, sample):
        return gain, habit, True
    rightwards, other = page.likeliest(sample, False, at_punctuation)
    lead = gain - rightwards + drawing_order.odds_of_the_left(document, sample)
    if lead < 0:
        gain, habit = rightwards, other
    if not is_extracted and gain < _ON_EACH_LINE * _count(HAS_AN_ISLAND, sample):
        return None
    is_clear = not 0 <= lead < _CLEAR_LEAD
    if len(document.cells()) == 1 and not is_extracted:
        # Alone, a line is a whole sentence, whose ends show its order. But it needs an extractor's spaces.
        is_clear = len(sample[0].text) <= A_PRINTED_LINE and bool(_count(_STRAY_SPACES, sample))
    return (gain, habit, is_clear) if is_plain or lead >= NAT * len(sample) else None


def _mend(
    document: Document, lines: dict[Cell, str], evidence: str, habit: str, in_doubt: Collection[Cell] = ()
) -> Found:
    document.came_from(EXTRACTED, 2 * len(lines))
    for cell, line in lines.items():
        if cell not in in_doubt:
            cell.habits.add(IN_ORDER)
            yield repaired(cell, line, evidence, habit)


def _runs(document: Document, witnesses: list[Cell], drawn: dict[Cell, Reading]) -> Found:
    """`drawn` are the readings under pdftotext's habit, which is the rival of these two."""
    if not any(map(_is_readable, witnesses)):
        return
    cells = [cell for cell in document.cells() if _is_readable(cell) and not _is_indented(document, cell)]
    if drawn and _count(_COMMA_AS_DRAWN, cells) > _count(_COMMA_AS_TYPED, cells):
        return
    page, sample = Page(document, witnesses), cells[:: len(cells) // _SAMPLE + 1]
    if (likeliest := _likeliest_habit(document, page, sample)) is None:
        return
    gain, habit, is_clear = likeliest
    if sum([drawn[cell][0] for cell in sample if cell in drawn]) >= gain * _FAIR_MATCH:
        return
    gain = gain if len(sample) == len(cells) else page.gain(cells, habit)
    is_proven = gain >= document.needs(_PROOF[habit.from_the_left])
    is_applied = is_proven and is_clear and not may_be_misread(document)
    if not (is_applied or (not drawn and (is_proven or (document.is_printed and gain >= _LIKELY)))):
        return
    lines = page.changes(cells, habit)
    in_doubt = [] if is_applied else list(lines)
    if is_applied and habit.from_the_left:
        if gain < document.needs(_PROOF_TO_REORDER) and not drawing_order.is_from_the_left(document, sample):
            in_doubt = [cell for cell, line in lines.items() if spell(line).split() != cell.spelt().split()]
        evidence = "The runs round a number or a Latin word have changed places."
        yield from _mend(document, lines, evidence, "runs_swapped", set(in_doubt))
    elif is_applied:
        for row in broken_lines.in_pieces(document):
            lines |= dict.fromkeys(row, "") | {row[0]: page.joined(row, habit)}
        evidence = "Spaces and stops stand at the wrong end of their Arabic run."
        yield from _mend(document, lines, evidence, "displaced_spaces")
    for cell in in_doubt:
        if page.read(cell, habit)[0] > NO_WITNESS:
            cell.habits.add(IN_DOUBT)
            yield reported(cell, "The runs of this line seem out of place, and their order is in doubt.")


def find(document: Document) -> Found:
    moved = [
        cell
        for cell in document.suspects
        if cell.habits.isdisjoint(_SETTLED) and _has_a_moved_space(cell.text)
    ]
    witnesses = [cell for cell in document.doubted() if _may_be_read(cell) and _is_a_witness(document, cell)]
    drawn = moved_spaces.readings(document, moved) if moved else {}
    if witnesses and (found := list(_runs(document, witnesses, drawn))):
        yield from found
    elif drawn:
        lines = {cell: line for cell, (_, line) in drawn.items()}
        evidence = "Numbers and stops are stored as drawn, with their spaces."
        yield from _mend(document, lines, evidence, "displaced_spaces")
    else:
        for cell in filter(moved_spaces.is_likely, moved):
            yield reported(cell, "A number touches the word after it, as if its space had been moved.")
