"""Put together the printed lines that an extractor has cut into pieces at their vowel marks.

A vowel mark is drawn above or below its line, so extractors take the step to it for the start of a new line.
They store each piece on a line of its own.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from operator import attrgetter

from ghirbal.damage import detached_marks, printed_rows, reorder
from ghirbal.damage.alphabet import ARABIC
from ghirbal.damage.cell import REVERSED, UNWRAPPED, Cell
from ghirbal.damage.detached_marks import ANY_MARK, LAID_OUT, MARK
from ghirbal.damage.font_habits.junk import UNNAMED
from ghirbal.damage.printed_rows import LETTER_OR_DIGIT, Piece
from ghirbal.damage.tables import NAT

#: Stands for a place where two pieces were joined with no space, until the marks are in their places.
SEAM = "\N{WORD JOINER}"

# A piece that a mark has begun, and one that a mark has ended. A stop is stored before the last mark.
_MARK_FIRST = re.compile(f"[ .،:؛!؟]*{MARK}")
_MARK_LAST = re.compile(f"(?<![^ ]){MARK}[{MARK[1:-1]} ]*$")
# The mark may have kept its letter. A glyph that has no name is mostly a mark too, or a hamza.
_MARKED_LETTER_FIRST = re.compile(f"[{ARABIC}]?(?:{MARK}|[{UNNAMED}])")
_MARKED_LETTER_LAST = re.compile(f"(?:{MARK}|[{UNNAMED}])ا? ?$")
#: A join that has a letter on each side, and a mark between them.
IN_A_MARKED_WORD = re.compile(
    f"(?<=[{ARABIC}])(?:{MARK}+ا?{SEAM}|{SEAM}[{ARABIC}]?{MARK})(?={MARK}*[{ARABIC}])"
)
#: No printed line has so many characters, with its marks.
A_LINE = 250
_TAKES_NO_SPACE = re.compile(r"[^ ]?\n[ .،,:؛!؟»)\]]|[ «(\[]\n")

# What a cut costs at a stray mark, in a vocalised line, and one or two pieces from either.
_AT_A_MARK, _AMONG_MARKS, _NEAR_A_MARK, _REACH = -2 * NAT, 3 * NAT, 4 * NAT, 2
# And beside a mark that is still on its letter.
_AT_A_MARKED_LETTER = 0
# A piece that ends in a full stop is mostly the last line of its paragraph.
_AFTER_A_STOP = 4 * NAT
# A piece with more marks is of a vocalised line, which comes in many pieces and in no order.
_A_FEW_MARKS = 2
# Two halves fill their line to within this share of its width.
_NEARLY_FULL = 0.25
# So many letters on each side of a cut are read.
_CONTEXT = 10


def _piece(cell: Cell, is_visual: bool) -> Piece:
    # A short piece could not show that it is backwards like the rest.
    is_backwards = is_visual and REVERSED not in cell.habits and bool(cell.spelt().strip())
    text = reorder.to_logical(cell.text) if is_backwards else cell.text
    return printed_rows.piece(cell, text)


def _ends_in_a_stray_mark(piece: Piece) -> bool:
    return _MARK_LAST.search(piece.text[-12:]) is not None


def _from_the_left(pieces: list[Piece]) -> list[Piece]:
    """pdftotext may list the two halves of a line as they are read. The first then ends in the mark."""
    width, listed = max([piece.size for piece in pieces], default=0), pieces.copy()
    for at, (first, second) in enumerate(pairwise(pieces)):
        is_cut = UNWRAPPED in first.cell.habits and first.size and _ends_in_a_stray_mark(first)
        if (
            is_cut
            and second.size
            and listed[at] is first
            and len(ANY_MARK.findall(first.text)) <= _A_FEW_MARKS
        ):
            # The next piece must fill its line, and the one before must be too long to.
            room, before = width - first.size, pieces[at - 1].size if at else width
            if abs(second.size - room) < width * _NEARLY_FULL and before > room + width * _NEARLY_FULL / 2:
                listed[at : at + 2] = second, first
    return listed


def _stays_whole(piece: Piece, fields: Collection[int]) -> bool:
    """A `SEAM` that the writer put in would be taken out with the others."""
    text = piece.text
    return piece.cell.number in fields or text.startswith(LAID_OUT) or len(text) >= A_LINE or SEAM in text


def _is_in_a_marked_word(pieces: Sequence[Piece], at: int) -> bool:
    """Many whole lines start or end with a marked letter, so the cut must also be inside a word."""
    first, last = pieces[at + 1].text, pieces[at].text
    return (
        bool(_MARKED_LETTER_LAST.search(first[-4:]) or _MARKED_LETTER_FIRST.match(last))
        and _seam(pieces, at)[1]
    )


def _prices(pieces: Sequence[Piece], fields: Collection[int], is_extracted: bool) -> dict[int, int]:
    """By each piece that may follow the next one in its line, what that cut costs."""
    prices: dict[int, int] = {}
    at_marks = []
    for at, piece in enumerate(pieces):
        if _MARK_FIRST.match(piece.text):
            at_marks += [at] if piece.size else [at - 1, at]
        if _ends_in_a_stray_mark(piece):
            at_marks.append(at - 1)
    for at in at_marks:
        prices |= dict.fromkeys(range(at - _REACH, at + _REACH + 1), _NEAR_A_MARK)
    vocalised = [at for at, piece in enumerate(pieces) if detached_marks.is_vocalised(piece.text)]
    if at_marks or any(detached_marks.is_loose(pieces[at].text) for at in vocalised):
        prices |= {place: _AMONG_MARKS for at in vocalised for place in (at - 1, at)}
    prices |= dict.fromkeys(at_marks, _AT_A_MARK)
    # A mark on its own is drawn above its line, and so is mostly stored before it.
    prices |= {
        at: _AT_A_MARK + NAT for at in at_marks if 0 <= at < len(pieces) - 1 and not pieces[at + 1].size
    }
    for at in range(len(pieces) - 1) if is_extracted else ():
        if at not in at_marks and _is_in_a_marked_word(pieces, at):
            prices[at] = _AT_A_MARKED_LETTER
    return {
        at: price
        for at, price in prices.items()
        if 0 <= at < len(pieces) - 1 and not any(_stays_whole(one, fields) for one in pieces[at : at + 2])
    }


def _context(pieces: Iterator[Piece]) -> list[str]:
    texts, size = [], 0
    while size < _CONTEXT // 2 and (piece := next(pieces, None)):
        texts.append(piece.text)
        size += piece.size
    return texts


def _seam(pieces: Sequence[Piece], at: int) -> tuple[int, bool]:
    """What the words gain if `pieces[at]` follows the next piece, and whether that joins a word."""
    first = "".join(reversed(_context(iter(pieces[at + 1 : at + _CONTEXT]))))[-4 * _CONTEXT :]
    last = "".join(_context(reversed(pieces[max(at - _CONTEXT, 0) : at + 1])))[: 4 * _CONTEXT]
    return detached_marks.seam_gain(first, last)


def _joined(row: Sequence[Piece], in_a_word: Sequence[bool]) -> str:
    line = row[-1].text
    for piece, joins in zip(row[-2::-1], reversed(in_a_word), strict=True):
        if joins:
            line = line.rstrip(" ") + SEAM + piece.text.lstrip(" ")
        else:
            ends = ANY_MARK.sub("", f"{line[-3:]}\n{piece.text[:3]}")
            needs_space = piece.size and LETTER_OR_DIGIT.search(line) and not _TAKES_NO_SPACE.search(ends)
            line += SEAM + " " * bool(needs_space) + piece.text
    return line


def rows(
    cells: Sequence[Cell], fields: Collection[int], is_extracted: bool
) -> Iterator[tuple[list[Cell], str]]:
    """The cells of each line that is in pieces, and the line, with `SEAM` at each join.

    The cells at the places in `fields` are those of a table, and no pieces.
    """
    is_visual = 2 * sum([len(cell.text) for cell in cells if REVERSED in cell.habits]) > sum(
        [len(cell.text) for cell in cells]
    )
    pieces = _from_the_left([_piece(cell, is_visual) for cell in cells if cell.text.strip(" ")])
    if not (prices := _prices(pieces, fields, is_extracted)):
        return
    # A piece that is only a mark joins no words, so the cut on its other side is read across it.
    seams = {at: _seam(pieces, at) if pieces[at].size else (0, False) for at in prices}
    costs = {
        at: price - seams[at][0] + _AFTER_A_STOP * pieces[at + 1].text.rstrip(" ").endswith(".")
        for at, price in prices.items()
    }
    for row in printed_rows.likeliest_rows(pieces, costs):
        some = pieces[row.start : row.stop]
        cells_of_row = sorted([piece.cell for piece in some], key=attrgetter("number"))
        yield cells_of_row, _joined(some, [seams[at][1] for at in row[:-1]])
