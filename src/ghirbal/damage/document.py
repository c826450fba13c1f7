"""What a rule is given: the cells of a text, and what is known so far of where it came from."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from ghirbal.damage import marks
from ghirbal.damage.cell import Cell
from ghirbal.damage.line_forms import are_laid_out, least_indent
from ghirbal.damage.tables import NAT

#: What a text has been through. Typed text has typing slips, and nothing else. Text that was shaped,
#: reordered or broken into the lines of a page may have come from a PDF. Two of those, or a fault that only
#: extractors make, show that it did.
TYPED, DRAWN, EXTRACTED = range(3)
# A fault in fewer of the lines than this is a pasted passage, and says nothing of the rest.
_TYPICAL = 0.15
# In characters. Verse and subtitles have shorter lines.
_SHORT_LINE, _PRINTED_LINE = 10, range(52, 125)
#: In characters. A text with no longer line is a list, unless its marks show that a page was cut to bits.
LONGEST_SCRAP = 3 * _SHORT_LINE
_STOPS = frozenset(".!؟?:")
_SAMPLE = 60
# A habit of an extractor shows at least once in a dozen printed lines.
_CHARACTERS_A_SUSPECT = 900
# In characters. A printed page has about 30 lines of 70, and ten pages are more than an article.
_A_PAGE, _A_BOOK = 2000, 20_000
_MARKUP = re.compile("[`{}<>=|*]")
# Letters that Arabic lacks, as letters and as forms. Some fonts draw Arabic with the joined Farsi yeh and heh
# doachashmee, so those are left out. Arabic has under one of the rest in this many words.
LETTERS_ARABIC_LACKS = "\u0679-\u06a3\u06a5-\u06bd\u06bf-\u06cb\u06cd-\u06d5"
_NOT_ARABIC = re.compile(f"[{LETTERS_ARABIC_LACKS}\ufb52-\ufba9\ufbae-\ufbe7\ufbfc\ufbfd]|ی\\b")
_WORDS_A_LETTER = 20


class Proof(NamedTuple):
    """In nats, how much likelier a repair must make a text, for each origin of the text."""

    typed: float
    drawn: float
    extracted: float


def _are_printed(texts: list[str]) -> bool:
    """Whether the lines are those of a page: of one length, and broken in mid-sentence."""
    lines = [line for text in texts[:_SAMPLE] if len(line := text.strip()) > _SHORT_LINE][:-1]
    full = [line for line in lines if line[-1] not in _STOPS and line[0] not in _STOPS]
    sizes = [
        size
        for line in full
        if (size := len(marks.remove(line))) in _PRINTED_LINE and not _MARKUP.search(line)
    ]
    widest = max(sizes, default=0)
    return 2 * sum([4 * size > 3 * widest for size in sizes]) >= len(lines) > 0 and not are_laid_out(texts)


def margin_of(texts: Sequence[str]) -> str:
    """A space that starts every line but the first is no part of any. Nor is one that pads each break."""
    lines = [text for text in texts if text]
    is_indented = len(lines) > 1 and all(line[0] == " " for line in lines[1:])
    return " " * (is_indented and (len(lines) > 3 or all(line[-1] == " " for line in lines[:-1])))


def _are_sparse(suspects: list[Cell], size: int) -> bool:
    return len(suspects) * _CHARACTERS_A_SUSPECT < size


def documents_in(
    texts: list[str], opened: dict[int, Cell], suspects: list[Cell], fields: Collection[int]
) -> list["Document"]:
    """The whole text. But in a book with few suspects, each is read only with the page on either side of it.

    Such damage was pasted in, so it says nothing of the other pages, and they need not pay for it.
    """
    if (size := sum(map(len, texts))) < _A_BOOK or not _are_sparse(suspects, size):
        return [Document(texts, range(len(texts)), opened, suspects, fields)]
    starts = [0, *accumulate(map(len, texts))]
    passages: list[tuple[int, int, list[Cell]]] = []
    for cell in suspects:
        first = bisect_left(starts, starts[cell.number] - _A_PAGE)
        stop = bisect_right(starts, starts[cell.number + 1] + _A_PAGE) - 1
        near: list[Cell] = []
        if passages and first <= passages[-1][1]:
            first, _, near = passages.pop()
        near.append(cell)
        passages.append((first, stop, near))
    return [
        Document(texts[first:stop], range(first, stop), opened, near, fields)
        for first, stop, near in passages
    ]


class Document:
    def __init__(
        self,
        texts: list[str],
        numbers: range,
        opened: dict[int, Cell],
        suspects: list[Cell],
        fields: Collection[int],
    ) -> None:
        """`numbers` are the places of `texts`. `opened` holds, by place, each cell that a rule has read."""
        self._texts, self._numbers, self._opened = texts, numbers, opened
        self._cells: list[Cell] | None = None
        self._set_aside: set[int] = set()
        # What an earlier pass has opened must not count, because a second repair would not know of it.
        self._first_suspects, self._has_every_line = {cell.number for cell in suspects}, False
        #: The places of the cells that a tab parts from a neighbour.
        self.fields = fields
        #: The cells that give some cause to look, and those that have been repaired.
        self.suspects = suspects
        #: Whether the suspects are too few to be a habit of the whole, which sound text must not pay for.
        self.is_sparse = _are_sparse(suspects, sum(map(len, texts)))
        self.is_printed = len(texts) > 1 and _are_printed(texts)
        self.origin = DRAWN if self.is_printed else TYPED
        #: Whether a rule had already decided by the origin when it changed, and so should look again.
        self.found_out_late = self._asked = False
        #: Whether a reshaper or a paste explains all that was found. Later rules then need new cause.
        self.is_explained = False

    @cached_property
    def margin(self) -> str:
        return margin_of(self._texts)

    @cached_property
    def indent(self) -> str:
        return least_indent(self._texts)

    def cells(self) -> list[Cell]:
        """Every cell that is not ASCII, and the suspects. Sound text must not pay for this."""
        if self._cells is None:
            self._cells = []
            for number, text in zip(self._numbers, self._texts, strict=True):
                is_read = not text.isascii() or number in self._first_suspects
                if (is_read or (text and self._has_every_line)) and number not in self._set_aside:
                    if number not in self._opened:
                        self._opened[number] = Cell(text, number)
                    self._cells.append(self._opened[number])
        return self._cells

    def every_line(self) -> list[Cell]:
        """Every cell that is not empty, ASCII or not."""
        if not self._has_every_line:
            self._has_every_line, self._cells = True, None
        return [cell for cell in self.cells() if cell.text]

    def doubted(self) -> list[Cell]:
        """The cells in which to look for the faults that have no sign."""
        return self.suspects if self.origin == TYPED else self.cells()

    def set_aside(self, cell: Cell) -> None:
        """Keep a cell from the rules that are still to come."""
        self._set_aside.add(cell.number)
        self._cells = None

    def update_suspects(self, repaired: Collection[Cell]) -> None:
        if self._set_aside or (len(self._opened) > len(self.suspects) and repaired):
            cells = {cell.number: cell for cell in (*self.suspects, *repaired)}
            self.suspects = [cells[number] for number in sorted(cells.keys() - self._set_aside)]

    def came_from(self, origin: int, witnesses: int) -> None:
        """Note that so many cells show the text's origin."""
        if (
            self.origin < EXTRACTED
            and origin >= self.origin
            and witnesses
            and witnesses >= _TYPICAL * len(self.cells())
        ):
            self.found_out_late = self._asked
            self.origin = EXTRACTED if self.is_printed else origin

    def has_short_lines(self) -> bool:
        """Whether it may be a page whose lines are in pieces, and so not of one length."""
        if self.is_sparse or len(self._texts) <= 2:
            return False
        return LONGEST_SCRAP < max(map(len, self._texts)) < 2 * _PRINTED_LINE.stop

    def lines(self) -> list[str]:
        """Those that are not empty and no fields of a table, as they were before this pass."""
        numbered = zip(self._numbers, self._texts, strict=True)
        return [text for number, text in numbered if text and number not in self.fields]

    def has_printed_lines(self) -> bool:
        """Whether most of it is in the lines of a page, though some of them are in pieces."""
        sizes = [len(marks.remove(text).strip()) for text in self._texts[:_SAMPLE]]
        widest = max(sizes)
        full = [size for size in sizes if 4 * size > 3 * widest]
        fill_a_width = widest in _PRINTED_LINE and len(full) > 1 and 2 * sum(full) > sum(sizes)
        return fill_a_width and not are_laid_out(self._texts)

    def may_be_a_page(self) -> bool:
        return self.is_printed or (self.origin == DRAWN and self.has_short_lines())

    def is_arabic(self) -> bool:
        """The model knows too little of the neighbouring languages to move their spaces and marks."""
        sample = " ".join([cell.text[:400] for cell in self.cells()[:_SAMPLE]])
        return len(_NOT_ARABIC.findall(sample)) * _WORDS_A_LETTER < sample.count(" ") + len(sample) / 12

    def needs(self, proof: Proof) -> int:
        self._asked = True
        if self.is_printed and self.origin == DRAWN:
            return round((proof.drawn + proof.extracted) / 2 * NAT)
        return round(proof[self.origin] * NAT)

    def as_found(self, cell: Cell) -> str:
        """Its text before this pass. A second repair knows nothing of how it was given."""
        return self._texts[cell.number - self._numbers.start]

    def beside(self, cell: Cell, step: int) -> str:
        """The text of the nearest cell before (-1) or after (1) that is not blank."""
        for number in range(cell.number + step, cell.number + 5 * step, step):
            if number in self._numbers and (text := self._texts[number - self._numbers.start]).strip():
                return self._opened[number].text if number in self._opened else text
        return ""
