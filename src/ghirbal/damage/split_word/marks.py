"""Which of the faults that extractors make with vowel marks a text has."""

import re

from ghirbal.damage import detached_marks, joining, ligature_swap
from ghirbal.damage.alphabet import ARABIC
from ghirbal.damage.cell import REDEALT, REVERSED, UNWRAPPED, Cell
from ghirbal.damage.characters import HARAKAT
from ghirbal.damage.detached_marks import ANY_MARK, DETACHED, MARK
from ghirbal.damage.document import DRAWN, EXTRACTED, LONGEST_SCRAP, TYPED, Document, Proof
from ghirbal.damage.finding import NO_COUNTS, Finding
from ghirbal.damage.habit import Found
from ghirbal.damage.signs import EDGE, SLIP, Sign
from ghirbal.damage.split_word import (
    hoisted_marks,
    line_pieces,
    mark_places,
    mark_rows,
    marked_runs,
    stray_marks,
)
from ghirbal.damage.split_word.findings import NAME, marks_moved, spaces_taken_out
from ghirbal.damage.word_gap import GAPS

_VOWELS = "\u064e\u064f\u0650\u0652"
SIGNS = (
    Sign(HARAKAT, before=(" ",), after=(ARABIC + HARAKAT,), strength=SLIP),
    Sign(HARAKAT, before=(EDGE,), strength=SLIP),
    Sign("\u064b", before=("ا", " ."), strength=SLIP),
    Sign("\u064b", before=(ARABIC, ARABIC), after=(ARABIC, ARABIC), strength=SLIP),
    Sign(_VOWELS, after=(_VOWELS, ARABIC), strength=SLIP),
)
# People put a mark between spaces to show it or as an ornament. Only extractors put one before a word.
_BEFORE_A_LETTER = re.compile(f"{MARK}(?<![^ ].){MARK}?[{ARABIC}]")
# No letter has two vowels. People who lean on a key repeat the same one.
_TWO_VOWELS = re.compile(f"([{_VOWELS}])(?<=[{ARABIC}].)(?!\\1)[{_VOWELS}](?=[{ARABIC}])")
# Typists put a space between a word and its last mark, so that mark belongs to no other word.
_TYPED_AFTER_A_SPACE = re.compile(f"[{ARABIC}\\d] {MARK}+[ )]")
_TANWIN_APART = re.compile("(?<=ا) (?=\u064b(?: |$))")
_SPACE_AFTER_A_MARK = re.compile(f' (?<=[{ARABIC}]{MARK}.)(?=[)"]?[.،؛:؟!]+(?!\\S)|\\)(?!\\S))')
_BEFORE_A_STOP = re.compile(f"[{ARABIC}]( ?)[.،؛:؟!]")
# How many detached marks prove the habit. In a drawn text of several lines, one fewer does.
_FEWEST_MARKS = Proof(3, 2, 1)
# What the words of a page must gain together, with each mark moved by one letter, and how much more where
# nothing says that they were shaped or reversed.
_PROOF_OF_A_SHIFT, _UNLIKELY_SHIFT = Proof(0, 6, 2), Proof(0, 8, 1)
# What they must gain with the runs between their marks turned round.
_PROOF_OF_RUNS = Proof(20, 20, 10)
# Where this share of the lines has a detached mark, their lengths need not show that they are a page.
_IN_PIECES = 0.25
# A chart of the marks has a line for each, and there are fewer marks than this.
_FEWEST_SCRAPS = 12
_NO_LETTER = re.compile(f"[ .،]*{MARK}(?:[ .،/()]|{MARK})*")


def give_cause(document: Document) -> bool:
    """Whether a typed text has a mark where only extractors put one."""
    texts = [cell.text for cell in document.suspects]
    if any(_BEFORE_A_LETTER.search(text) or _NO_LETTER.fullmatch(text) for text in texts):
        return True
    # A lesson may start a line with a mark too, but its lines do not fill a page.
    return any(map(ANY_MARK.match, texts)) and document.has_short_lines() and document.has_printed_lines()


def _has_loose_marks(cell: Cell) -> bool:
    """Whether a vocalised line shows that its marks were not kept on their letters."""
    text = cell.text
    if not detached_marks.is_vocalised(text):
        return False
    if not cell.habits.isdisjoint((REDEALT, REVERSED, GAPS)):
        return True
    return bool(DETACHED.search(text) or _TWO_VOWELS.search(text) or detached_marks.is_in_pieces(text))


def _are_detached(document: Document, marked: list[Cell]) -> bool:
    """Whether the marks that no letter comes before are a habit. They may also show the text's origin."""
    if document.origin != TYPED:
        # One such line of a page is enough.
        document.came_from(EXTRACTED, 3 * sum([detached_marks.is_in_pieces(cell.text) for cell in marked]))
    if document.is_printed:
        collided = [cell for cell in marked if _TWO_VOWELS.search(cell.text)]
        document.came_from(EXTRACTED, sum([detached_marks.is_vocalised(cell.text) for cell in collided]))
    sign = _BEFORE_A_LETTER if document.origin == TYPED else DETACHED
    counts = [len(sign.findall(cell.text)) for cell in marked]
    if sum(counts) < (
        _FEWEST_MARKS[document.origin] - (document.origin == DRAWN and len(document.cells()) > 1)
    ):
        return False
    if document.origin == EXTRACTED:
        return True
    # Where most marks and most words are whole, the few that are not were typed so.
    everything = " ".join([cell.text for cell in document.cells()])
    if len(DETACHED.findall(everything)) * 4 < min(
        len(ANY_MARK.findall(everything)), 2 * everything.count(" ")
    ):
        return False
    document.came_from(EXTRACTED, sum(map(bool, counts)))
    return True


def _is_in_scraps(marked: list[Cell], loose: int) -> bool:
    """Whether a vocalised page was cut so often that no line is left. `loose` pieces have a detached mark."""
    texts = [cell.text for cell in marked]
    are_short = loose >= _FEWEST_SCRAPS and max(map(len, texts)) <= LONGEST_SCRAP
    return are_short and detached_marks.is_vocalised("".join(texts))


def _is_a_page(document: Document, marked: list[Cell]) -> bool:
    if document.origin == EXTRACTED or document.is_printed:
        return True
    loose = sum([DETACHED.search(cell.text) is not None for cell in marked])
    is_in_pieces = loose >= max(_IN_PIECES * len(document.cells()), _FEWEST_MARKS.drawn)
    if document.has_short_lines():
        return is_in_pieces or document.has_printed_lines()
    return is_in_pieces and _is_in_scraps(marked, loose)


def _joined(document: Document, habits: mark_places.Habits) -> Found:
    evidence, pieces = "The pieces of one line, cut at its vowel marks, stand on lines of their own.", 0
    apart = mark_rows.rows_in(document)
    cells = [cell for cell in document.every_line() if cell not in apart]
    for (first, *others), line, left in line_pieces.rows(document, cells, habits):
        pieces += 1 + len(others)
        first.habits.add(REDEALT)
        yield marks_moved(first, line, evidence, 1)
        for cell in others:
            if cell.text != (rest := left * (cell is others[-1])):
                yield marks_moved(cell, rest, evidence)
    document.came_from(EXTRACTED, pieces)


def _on_a_page(document: Document, marked: list[Cell]) -> Found:
    for cell, line in marked_runs.turned(marked, document.needs(_PROOF_OF_RUNS)):
        document.came_from(EXTRACTED, 1)
        yield marks_moved(cell, line, "The runs of letters between vowel marks are turned round.")
    text = " ".join([cell.text for cell in marked])
    habits = mark_places.Habits(
        tanwin_last=text.count("ا\u064b") >= text.count("\u064bا"),
        cuts_before=any(UNWRAPPED in cell.habits for cell in document.cells()),
        swaps=any(ligature_swap.shows_sign(cell.text) for cell in document.cells()),
    )
    yield from _joined(document, habits)
    for cell in marked:
        line = cell.text
        if detached_marks.is_vocalised(line):
            line = stray_marks.with_first_marks_last(line)
        elif document.origin != EXTRACTED and _TYPED_AFTER_A_SPACE.search(line):
            line = _TANWIN_APART.sub("", line)
        elif len(line) < line_pieces.A_LINE and hoisted_marks.HOISTED.search(line):
            mended = mark_places.put_back(hoisted_marks.lifted(line), habits)
            line = line if mended.left else mended.text
        if line != cell.text:
            yield marks_moved(cell, line, "A vowel mark stands away from its word.", 1)


def _on_their_own_lines(document: Document, marked: list[Cell], is_a_page: bool) -> Found:
    evidence = "Vowel marks stand on a line of their own, away from their letters."
    for row, cell in mark_rows.rows_in(document).items() if is_a_page else ():
        line, left = mark_rows.put_back(row, cell)
        if line != cell.text:
            yield marks_moved(cell, line, evidence, len(line) - len(cell.text))
            yield marks_moved(row, left, evidence)
    for cell in marked:
        text = cell.text
        if _NO_LETTER.fullmatch(text) and any(
            len(document.beside(cell, step).split()) > 2 for step in (-1, 1)
        ):
            yield cell, [Finding(NAME, 0, len(text), evidence, None, text.replace(" ", ""), NO_COUNTS)]


def detached(document: Document) -> Found:
    if not (marked := [cell for cell in document.doubted() if ANY_MARK.search(cell.text)]):
        return
    if document.origin == EXTRACTED or document.may_be_a_page():
        for cell, line in stray_marks.stored_twice(marked, int(_FEWEST_MARKS[document.origin])):
            yield marks_moved(cell, line, "Each vowel mark is stored twice.")
    if is_a_page := _is_a_page(document, marked):
        yield from _on_a_page(document, marked)
        marked = [cell for cell in document.doubted() if ANY_MARK.search(cell.text)]
    if are_detached := _are_detached(document, marked):
        marked = [cell for cell in document.cells() if ANY_MARK.search(cell.text)]
    # One line of a page may show no trace of it, but a verse that was extracted whole must stay so.
    are_loose = document.origin == EXTRACTED and any(map(_has_loose_marks, marked))
    for cell in marked:
        text = mended = cell.text
        if _NO_LETTER.fullmatch(text):
            continue
        count = len(DETACHED.findall(text))
        is_one_of_them = are_detached and count > (1 if document.origin == TYPED else 0)
        if is_one_of_them or (are_loose and detached_marks.is_vocalised(text)):
            mended = detached_marks.attached(mended)
        if document.origin == EXTRACTED:
            mended = detached_marks.with_tanwin_last(mended)
        if mended != text:
            cell.habits.add(REDEALT)
            evidence = f"Vowel marks stand apart from their letters, {count} of them after a space."
            yield marks_moved(cell, mended, evidence, count)
    yield from _on_their_own_lines(document, marked, is_a_page)


def before_stops(document: Document) -> Found:
    """The step back from a word's last mark is taken for a space. Some writers space every stop."""
    moved = (cell for cell in document.cells() if not cell.habits.isdisjoint((REDEALT, REVERSED)))
    cells = [cell for cell in moved if _SPACE_AFTER_A_MARK.search(cell.text)]
    gaps = [gap for cell in (document.cells() if cells else ()) for gap in _BEFORE_A_STOP.findall(cell.text)]
    if not any(gaps):
        for cell in cells:
            if not detached_marks.is_vocalised(cell.text):
                yield spaces_taken_out(
                    cell, _SPACE_AFTER_A_MARK.sub("", cell.text), "between a mark and a stop"
                )


def shifted(document: Document) -> Found:
    if marked := [cell for cell in document.cells() if ANY_MARK.search(cell.text)]:
        # Marks are moved by the tools that shape text or turn it round.
        is_likely = any(REVERSED in cell.habits or joining.FORM.search(cell.given) for cell in marked)
        proof = document.needs(_PROOF_OF_A_SHIFT) + document.needs(_UNLIKELY_SHIFT) * (not is_likely)
        for cell, line in stray_marks.one_letter_off(marked, proof):
            evidence = "The vowel marks of this text are stored one letter from their places."
            yield marks_moved(cell, line, evidence)
