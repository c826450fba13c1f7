"""One cell of a document: a line, or a part of one between tabs, on its way through the rules."""

from collections.abc import Mapping

from ghirbal.damage import joining
from ghirbal.damage.alphabet import spell
from ghirbal.damage.finding import Finding

#: The habits that much of a document shows. Its other cells need less proof of the same fault. Each has its
#: doubt: near 0 where many lines and nearly all the text show it, and 1 where one line does.
Support = Mapping[str, float]
ALONE: Support = {}
#: The habits that later rules ask about: the line was in visual order; it was in pdftotext's embeddings.
REVERSED, UNWRAPPED = "reversed_lines", "unwrapped"
#: Only its words were in visual order, each in its right place.
IN_PLACE = "reversed_in_place"
#: It had a fault that only pdfium makes.
OF_PDFIUM = "of_pdfium"
#: Each of its words was in an embedding, as `pdftotext -raw` gives them.
WORD_BY_WORD = "word_by_word"
#: Its words were listed from the left.
TURNED = "words_in_reverse_order"
#: Its vowel marks were out of place, so they prove nothing of its letters.
REDEALT = "marks_redealt"


class Cell:
    __slots__ = ("_shape", "_spelt", "given", "habits", "layers", "number", "reports", "support", "text")

    def __init__(self, text: str, number: int = 0) -> None:
        self.given = text
        #: The cell as the repairs so far have left it.
        self.text = text
        self.number = number
        #: Set by `habit.cell_by_cell`, for the rule that it runs.
        self.support = ALONE
        #: The faults that rules have proven here. Each rule adds its own.
        self.habits: set[str] = set()
        #: The findings of each repair, in the order in which they were made.
        self.layers: list[list[Finding]] = []
        #: By rule: what was found in `text` and left.
        self.reports: dict[str, list[Finding]] = {}
        self._spelt: bytes | None = None
        self._shape: bytes | None = None

    def rewrite(self, text: str) -> None:
        self.text, self.reports, self._spelt, self._shape = text, {}, None, None

    def spelt(self) -> bytes:
        """The keys of the words, as `spell` gives them."""
        if self._spelt is None:
            self._spelt = spell(self.text)
        return self._spelt

    def shape(self) -> bytes:
        """How its letters join, as `joining.shapes` gives it. Empty if it has no glyph form."""
        if self._shape is None:
            self._shape = joining.shapes(self.text) if joining.FORM.search(self.text) else b""
        return self._shape
