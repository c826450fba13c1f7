"""`stray-glyph`: a glyph that a PDF names wrongly, or not at all.

Some fonts draw one letter with two glyphs, such as an alef and its hamza. The PDF then names the second with
the same letter again, or with nothing that makes sense. Others have a wrong name for one shape of a letter.
"""

import re

from ghirbal.damage.cell import Cell
from ghirbal.damage.document import EXTRACTED, Document
from ghirbal.damage.finding import Finding, changed_part
from ghirbal.damage.font_habits import junk, letter_parts, misnamed_letters, respelling
from ghirbal.damage.font_habits.inference import Habits
from ghirbal.damage.font_habits.spellings import Speller
from ghirbal.damage.habit import Found
from ghirbal.damage.rule import Rule

_NAME = "stray-glyph"
_COUNT = "stray_glyphs"

# The Qur'an is written with loose hamzas on purpose.
_QURANIC = re.compile("[\u0671\u06d6-\u06ed]")
# In letters. Words have over four on average, and what OCR makes of a table or a figure has under three.
_A_SCRAP = 3
_HAS_A_MARKER = re.compile("\\(cid:|[\0-\x08\x0e-\x1a]")


def _junk(document: Document, cells: list[Cell]) -> Found:
    known = junk.meanings([cell.text for cell in cells])
    if document.origin != EXTRACTED:
        known = {glyph: meaning for glyph, meaning in known.items() if glyph not in junk.HAMZAS}
    if not (document.origin == EXTRACTED or document.may_be_a_page()):
        known = {glyph: meaning for glyph, meaning in known.items() if meaning == junk.NOTHING}
    mended = 0
    for cell in cells if known else ():
        if _QURANIC.search(cell.text):
            continue
        line, taken = junk.resolved(cell.text, known)
        if taken:
            start, end, new = changed_part(cell.text, line)
            evidence = f"{taken[:40]!a} stands for a letter or a part of one, as the words that hold it show."
            document.found_out_late = True  # It may have brought a space into its word.
            mended += 1
            yield cell, [Finding(_NAME, start, end, evidence, new, taken, {_COUNT: 1})]
    if document.may_be_a_page():
        document.came_from(EXTRACTED, mended)


def _respelt(document: Document, spelt: bytes, speller: Speller, fault: str) -> Found:
    habits = Habits(respelling.words_of(spelt, speller), document.needs, document.origin == EXTRACTED)
    mended = 0
    for cell in document.cells() if habits.families else ():
        if found := [
            Finding(_NAME, start, end, f"{fault}: {cell.text[start:end]} for {word}.", word, "", {_COUNT: 1})
            for passage in respelling.PASSAGE.finditer(cell.text)
            for start, end, word, _ in respelling.changes(passage, speller, habits)
        ]:
            mended += 1
            yield cell, found
    document.came_from(EXTRACTED, mended)


def _is_in_scraps(document: Document) -> bool:
    keys = [key for cell in document.cells() for key in cell.spelt().split()]
    return sum(map(len, keys)) < _A_SCRAP * len(keys)


def find(document: Document) -> Found:
    if not (document.origin == EXTRACTED or document.may_be_a_page()):
        if cells := [cell for cell in document.suspects if _HAS_A_MARKER.search(cell.text)]:
            yield from _junk(document, cells)
    elif document.is_arabic() and (document.origin == EXTRACTED or not _is_in_scraps(document)):
        yield from _junk(document, document.cells())
        spelt = respelling.whole_words(document)
        if letter_parts.gives_cause(spelt) and not _is_in_scraps(document):
            yield from _respelt(document, spelt, letter_parts.SPELLER, "A part of a letter is stored apart")
            spelt = respelling.whole_words(document)
        if speller := misnamed_letters.speller_for(spelt):
            yield from _respelt(document, spelt, speller, "The font names a letter as another")


RULE = Rule(
    _NAME,
    finds="A character that a PDF stores in place of a letter, or for one part of it. It may repeat the "
    "letter, be a hamza that has come off its alef, be another letter altogether, or mean nothing in Arabic. "
    "All the words that hold it show together what it stands for.",
    harm="The word matches nothing, and a tokenizer cuts it at the stray character.",
    example="وصل المرش(cid:286)حون إلى القاعة",
    leaves_alone="A meaningless character whose words do not prove one meaning, which `lost-text` reports. "
    "Letters are changed only in a text that has the lines of a page or another fault of a PDF.",
    find=find,
)
