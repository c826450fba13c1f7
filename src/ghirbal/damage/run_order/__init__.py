"""`run-order`: the Arabic words are right, and what lies between them is out of place.

Each extractor has its habit. The inverse of each is tried on the document, and the model of the language
chooses the one that reads best.
"""

from ghirbal.damage.document import EXTRACTED, Document
from ghirbal.damage.habit import Found
from ghirbal.damage.rule import Rule
from ghirbal.damage.run_order import digits, drawn_signs, latin_words, outward_brackets, runs, seams, stops
from ghirbal.damage.run_order.reading import NAME, repaired
from ghirbal.damage.word_gap import GAPS


def _lost_spaces(document: Document) -> Found:
    """Only now, because a space goes after a stop, and so must wait until the stop is in its place."""
    for cell in document.suspects:
        if GAPS in cell.habits and (line := seams.respaced(cell.text)) != cell.text:
            yield repaired(cell, line, "The spaces round punctuation were lost.", "displaced_spaces")


def find(document: Document) -> Found:
    yield from runs.find(document)
    yield from stops.find(document)
    yield from outward_brackets.find(document)
    if document.origin == EXTRACTED:
        yield from _lost_spaces(document)
        yield from latin_words.find(document)
        yield from drawn_signs.find(document)
        yield from digits.find(document)


RULE = Rule(
    NAME,
    finds="Parts of a line that are out of place: phrases swapped round a number or a Latin word, a space "
    "on the wrong side of a number, a stop or a per cent sign stored before what it follows, "
    "brackets that face outwards, Arabic digits or Latin words in reverse order, and a line that is broken "
    "after each number.",
    harm="Sentences lose their order and their ends, and numbers fuse with words.",
    example="2019  زائرا في عام1250 بلغ عدد الزوار",
    leaves_alone="A space that a typist left out, a line that starts with an ellipsis, emoticons, and open "
    "intervals in mathematics. A fault that one line suggests but does not prove is only reported.",
    find=find,
    signs=(*stops.SIGNS, *runs.SIGNS, *outward_brackets.SIGNS),
)
