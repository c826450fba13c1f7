"""`split-word`: a space inside a word, or a vowel mark that is not on its letter."""

from ghirbal.damage.document import EXTRACTED, TYPED, Document
from ghirbal.damage.habit import Found
from ghirbal.damage.rule import Rule
from ghirbal.damage.split_word import drawn_dots, kashidas, marks, spaces, turned_pieces
from ghirbal.damage.split_word.findings import NAME


def find(document: Document) -> Found:
    yield from kashidas.find(document)
    yield from drawn_dots.find(document)
    yield from turned_pieces.find(document)
    if document.origin == TYPED and not marks.give_cause(document):
        return
    if not document.is_arabic():
        return
    yield from marks.detached(document)
    if document.origin == EXTRACTED or document.may_be_a_page():
        yield from spaces.find(document)
        yield from marks.shifted(document)
    if document.origin == EXTRACTED:
        yield from marks.before_stops(document)


RULE = Rule(
    NAME,
    finds="A space inside a word or between a letter and its vowel mark, and marks that are stored twice or "
    "away from their letters. An extractor adds such a space when it mistakes the distance between two "
    "glyphs for one, as it does in justified lines and in fonts that draw their dots apart. It may also cut "
    "a line into pieces at those places or at its marks, or list such pieces from the left, and the rule "
    "joins the pieces again.",
    harm="The parts are not words, and a tokenizer learns that a word can start with a vowel mark.",
    example="ذَ \u064eه \u064eب ال \u064eو \u064eل \u064fد",
    leaves_alone="Marks that are shown on their own, and words that people write apart. Words are joined "
    "only in a text that has another fault of a PDF, or that has many words cut in the same way. A mark "
    "whose word is not certain is only reported.",
    find=find,
    signs=marks.SIGNS,
)
