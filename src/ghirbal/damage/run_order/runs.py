"""Choose among the three things that extractors do round a number or a Latin word.

They list the runs from the left; or they list them from the right, with each run's last space at its
start; or they leave the number and its spaces as drawn.
"""

import re
from functools import cache, partial

from ghirbal.damage import brackets, language, punctuation
from ghirbal.damage.alphabet import ARABIC
from ghirbal.damage.cell import REVERSED, UNWRAPPED, Cell
from ghirbal.damage.document import EXTRACTED, TYPED, Document, Proof
from ghirbal.damage.habit import WITNESS, Found
from ghirbal.damage.punctuation import IN_WORD
from ghirbal.damage.run_order import moved_spaces, outward_brackets, stops, swapped_runs
from ghirbal.damage.run_order.reading import (
    A_PRINTED_LINE,
    DIGITS_AND_LATIN,
    Reading,
    is_prose,
    repaired,
    reported,
    with_habit,
)
from ghirbal.damage.signs import SLIP, Sign, searcher
from ghirbal.damage.tables import NAT
from ghirbal.damage.word_gap import GAPS

_GLUED_SIGNS = (
    Sign(DIGITS_AND_LATIN, before=(ARABIC,) * 3, strength=SLIP),
    Sign(DIGITS_AND_LATIN, before=(ARABIC, ARABIC, '.،"()'), after=(DIGITS_AND_LATIN + " ",), strength=SLIP),
)
SIGNS = (*_GLUED_SIGNS, moved_spaces.SIGN)
_is_glued, _has_a_moved_space = searcher(*_GLUED_SIGNS), searcher(moved_spaces.SIGN)

# Only spaces show the runs that are listed from the right, and typists misplace spaces too.
_PROOF = {True: Proof(13, 12, 4), False: Proof(22, 16, 4)}
# A line that is no witness gains less than any proof.
_NO_WITNESS = 4 * NAT - 1
# So many witnesses choose among the habits.
_SAMPLE = 12
# Runs gain from their words too, so pdftotext's habit, which is proven over every gap, need not equal them.
_FAIR_MATCH = 0.6
# Most PDFs draw a line from the left, and so do all that lose their spaces.
_FROM_THE_LEFT = 4 * NAT
_A_LONE_BRACKET = 2 * NAT
# Most of the pairs that a cut makes were never seen, and their classes are a rough guide.
_TRUST_IN_WORDS = 0.7
_NO_WORD = 19 * NAT

# The punctuation model makes too little of these spaces. A line that ends in an island starts with the space
# that came before it, where margins are wider. An island between two runs has both its spaces after it.
_SPACE_FIRST = re.compile(rf"  ?[^ ].*[{IN_WORD}]{{2}}[^ {IN_WORD}]{{0,2}}[\dA-Za-z]")
_TWO_SPACES = re.compile(r"[\dA-Za-z]  [^ ]")
_A_STRAY_SPACE = 3 * NAT
# Footnotes and typists glue a number to a word too, so a witness has more: those spaces, or punctuation
# first.
_TELLTALE = re.compile(rf"^  ?[^ ]|^[.،:](?!\d+ [^ ])|{_TWO_SPACES.pattern}")
# On a page, a bracket first will do, or a word that is glued to a hyphen, a bracket or both sides of a
# number.
_TELLTALE_ON_A_PAGE = re.compile(
    rf'^["()«»%]|[{ARABIC}]{{2}}(?:[-%] |[()"«][{ARABIC}]|[{ARABIC}][\dA-Za-z]+[{ARABIC}]{{2}})'
)
_HAS_AN_ISLAND = re.compile(r"[\dA-Za-z]")

# A line that has shown one of these has its runs in order.
_IN_ORDER = "runs_in_order"
_SETTLED = REVERSED, UNWRAPPED, _IN_ORDER


def _may_be_read(cell: Cell) -> bool:
    return len(cell.text) <= swapped_runs.LONGEST and cell.habits.isdisjoint(_SETTLED)


def _is_a_witness(document: Document, cell: Cell) -> bool:
    text = cell.text
    if GAPS in cell.habits:  # The extractor's own spaces are all that is left, and they show nothing.
        return True
    if document.is_printed:
        return bool(_TELLTALE.search(text) or _TELLTALE_ON_A_PAGE.search(text))
    return _is_glued(text) and bool(
        _TELLTALE.search(text) or (document.origin != TYPED and _TELLTALE_ON_A_PAGE.search(text))
    )


def _is_scrambled(cell: Cell) -> bool:
    """In a row of figures, or where parts of words have changed places, words say nothing of the order."""
    keys = cell.spelt().split()
    if 3 * sum(map(len, keys)) < len(cell.text) > A_PRINTED_LINE // 4:
        return True
    return 4 * sum([language.cost(key) > _NO_WORD for key in keys]) > len(keys) > 3


def _by_words(document: Document, cell: Cell, line: str) -> int:
    """A sentence runs on from line to line, so the words round a line help to show its ends."""
    before = punctuation.read(document.beside(cell, -1)[-40:]).keys[-1:] or [language.STOP]
    after = punctuation.read(document.beside(cell, 1)[:40]).keys[:1] or [language.STOP]
    gain = language.order_gain(before + punctuation.read(line).keys + after)
    return round(gain * _TRUST_IN_WORDS) - _A_LONE_BRACKET * brackets.lone(line)


def _read(document: Document, from_the_left: bool, cell: Cell) -> Reading:
    text = cell.text
    if not (_may_be_read(cell) and is_prose(text)):
        return 0, text
    # What a simpler habit explains is no sign of this one.
    stop_last, is_glued = stops.with_stop_last(cell)[0], _is_glued(text)
    simpler = max(0, stop_last, *(outward_brackets.read(pair, cell)[0] for pair in ("()", "«»")))
    cost = punctuation.cost(text)
    readings = swapped_runs.readings(
        text,
        from_the_left,
        cost - simpler,
        is_drawn=document.origin != TYPED,
        lost_spaces=GAPS in cell.habits,
    )
    if not readings or _is_scrambled(cell):
        return 0, text
    gain, line = max((_by_words(document, cell, line) - price, line) for price, line in readings)
    if line == text.strip(" "):
        return -WITNESS, text
    gain += cost - _by_words(document, cell, text)
    gain += _FROM_THE_LEFT * (from_the_left and GAPS in cell.habits)
    gain += _A_STRAY_SPACE * (
        bool(_SPACE_FIRST.match(text)) + 2 * bool(is_glued and _TWO_SPACES.search(text))
    )
    if not is_glued and not (document.is_printed and simpler == stop_last):
        gain -= simpler
    return (gain if _is_a_witness(document, cell) else min(gain, _NO_WITNESS)), line


def _likeliest_habit(
    document: Document, witnesses: list[Cell], moved: list[Cell]
) -> tuple[dict[Cell, Reading], str, str]:
    """Its readings, its name and its evidence."""
    sample = witnesses[:: len(witnesses) // _SAMPLE + 1]
    readers = {left: cache(partial(_read, document, left)) for left in (True, False)}
    gains = {left: sum([max(read(cell)[0], 0) for cell in sample]) for left, read in readers.items()}
    # Five producers in six draw from the left, but a wrong reordering does more harm than a missed one.
    left = gains[True] + (NAT if document.is_printed else 2 * NAT) * len(sample) >= gains[False]
    drawn = moved_spaces.readings(document, moved)
    if sum([drawn[cell][0] for cell in sample if cell in drawn]) < gains[left] * _FAIR_MATCH:
        runs = with_habit(document, readers[left], _PROOF[left], witnesses)
        # An extractor does it to every line with an island. Footnotes and slips come here and there.
        if runs and 3 * len(runs) >= sum(
            [bool(_HAS_AN_ISLAND.search(cell.text)) for cell in document.cells()]
        ):
            if left:
                return runs, "runs_swapped", "The runs round a number or a Latin word have changed places."
            return runs, "displaced_spaces", "Spaces and stops stand at the wrong end of their Arabic run."
    return drawn, "displaced_spaces", "Numbers and stops are stored as drawn, with their spaces."


def find(document: Document) -> Found:
    moved = [
        cell
        for cell in document.suspects
        if cell.habits.isdisjoint(_SETTLED) and _has_a_moved_space(cell.text)
    ]
    witnesses = [cell for cell in document.doubted() if _may_be_read(cell) and _is_a_witness(document, cell)]
    if not (witnesses or moved):
        return
    readings, habit, evidence = _likeliest_habit(document, witnesses, moved)
    document.came_from(EXTRACTED, 2 * len(readings))
    for cell, (_, line) in readings.items():
        cell.habits.add(_IN_ORDER)
        yield repaired(cell, line, evidence, habit)
    for cell in () if readings else filter(moved_spaces.is_likely, moved):
        yield reported(cell, "A number touches the word after it, as if its space had been moved.")
