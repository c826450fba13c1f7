"""What a rule is given: one cell of a document, and what is known about it."""

from collections.abc import Mapping

from ghirbal.damage import spelling
from ghirbal.damage.alphabet import spell

#: The habits that much of a document shows. Its other cells need less proof of the same fault. Each has its
#: doubt: near 0 where many lines and nearly all the text show it, and 1 where one line does.
Support = Mapping[str, float]
#: The habits that several rules ask about. A line that has shown either has its direction settled.
SETTLED = REVERSED, SHAPED = "reversed_lines", "shaped_lines"


class Cell:
    """A line, or a part of one between tabs, on its way through the rules."""

    __slots__ = ("_words", "habits", "support", "text")

    def __init__(self, text: str, support: Support) -> None:
        #: The cell as the repairs so far have left it.
        self.text = text
        self.support = support
        #: The faults that rules have proven here. Each rule adds its own, and they make up `Support`.
        self.habits: set[str] = set()
        self._words: tuple[bytes, list[bytes], int] | None = None

    def rewrite(self, text: str) -> None:
        self.text, self._words = text, None

    def words(self) -> tuple[bytes, list[bytes], int]:
        """The keys of the words as `spell` gives them, a list of the first few, and their `read_head`."""
        if self._words is None:
            spelt = spell(self.text)
            head = spelt.split(None, spelling.HEAD)[: spelling.HEAD]
            self._words = spelt, head, spelling.read_head(head, len(self.text))
        return self._words
