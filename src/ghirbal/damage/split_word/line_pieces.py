"""Put together the printed lines that an extractor has cut into pieces at their vowel marks.

A vowel mark is drawn above or below its line, so extractors take the step to it for the start of a new line.
They store each piece on a line of its own.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from ghirbal.damage import detached_marks, language, printed_rows, reorder
from ghirbal.damage.alphabet import ARABIC
from ghirbal.damage.cell import REVERSED, Cell
from ghirbal.damage.detached_marks import LAID_OUT, MARK
from ghirbal.damage.document import EXTRACTED, Document
from ghirbal.damage.font_habits.junk import UNNAMED
from ghirbal.damage.printed_rows import Piece, Row
from ghirbal.damage.split_word import hoisted_marks, marked_cuts
from ghirbal.damage.split_word.mark_places import Habits
from ghirbal.damage.tables import NAT

# A piece that a mark has begun, and one that a mark has ended. A stop is stored before the last mark.
_MARK_FIRST = re.compile(f"[ .،:؛!؟]*{MARK}")
_MARK_LAST = re.compile(f"(?<![^ ]){MARK}[{MARK[1:-1]} ]*$")
# The mark may have kept its letter. A glyph that has no name is mostly a mark too, or a hamza.
_MARKED_LETTER_FIRST = re.compile(f"[{ARABIC}]?(?:{MARK}|[{UNNAMED}])")
_MARKED_LETTER_LAST = re.compile(f"(?:{MARK}|[{UNNAMED}])ا? ?$")
_TANWIN_LAST = re.compile("(?:\u064bا|ا\u064b|[\u064c\u064d]) ?$")
#: No printed line has so many characters, with its marks.
A_LINE = 250

# What a cut costs at a stray mark, in a vocalised line, and one or two pieces from either.
_AT_A_MARK, _AMONG_MARKS, _NEAR_A_MARK, _REACH = -2 * NAT, 3 * NAT, 4 * NAT, 2
# And beside a mark that is still on its letter. After its word, that is more than one short line costs.
_AT_A_MARKED_LETTER, _AFTER_A_MARKED_WORD = 0, 6 * NAT
# A piece that ends in a full stop is mostly the last line of its paragraph.
_AFTER_A_STOP = 4 * NAT
# One empty line may part two pieces. A page break leaves more.
_MOST_LINES_APART = 2
# So many letters on each side of a cut are read.
_CONTEXT = 10


def _piece(cell: Cell, is_visual: bool) -> Piece:
    # A short piece could not show that it is backwards like the rest.
    is_backwards = is_visual and REVERSED not in cell.habits and bool(cell.spelt().strip())
    text = reorder.to_logical(cell.text) if is_backwards else cell.text
    return printed_rows.piece(cell, text)


def _ends_in_a_stray_mark(piece: Piece) -> bool:
    return _MARK_LAST.search(piece.text[-12:]) is not None


def _stays_whole(piece: Piece, fields: Collection[int]) -> bool:
    text = piece.text
    return piece.cell.number in fields or text.startswith(LAID_OUT) or len(text) >= A_LINE


def _is_in_a_marked_word(pieces: Sequence[Piece], at: int) -> bool:
    """Many whole lines start or end with a marked letter, so the cut must also be inside a word."""
    first, last = pieces[at + 1].text, pieces[at].text
    if not (_MARKED_LETTER_LAST.search(first[-4:]) or _MARKED_LETTER_FIRST.match(last)):
        return False
    # Any two strange words cost less as one. In a vocalised line, the word may be in more parts than two.
    word = b"".join([*pieces[at + 1].keys[-1:], *pieces[at].keys[:1]])
    is_a_word = language.known_cost(word) is not None and not _TANWIN_LAST.search(first[-3:])
    return (is_a_word or detached_marks.is_vocalised(first + last)) and _seam(pieces, at)[1]


def _ends_a_marked_word(piece: Piece) -> bool:
    """Only the extractors that turn words round cut a line there and leave the mark on its letter."""
    return REVERSED in piece.cell.habits and _MARKED_LETTER_LAST.search(piece.text[-4:]) is not None


def _may_join(one: Piece, following: Piece, fields: Collection[int]) -> bool:
    is_near = following.cell.number - one.cell.number <= _MOST_LINES_APART
    return is_near and not (_stays_whole(one, fields) or _stays_whole(following, fields))


def _prices(pieces: Sequence[Piece], in_words: Collection[int]) -> dict[int, int]:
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
    return prices | {at: _AT_A_MARKED_LETTER for at in in_words if at not in at_marks}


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


def _joined(pieces: Sequence[Piece], places: Sequence[int], in_a_word: Collection[int]) -> str:
    line = pieces[places[0]].text
    for at in places[1:]:
        if at in in_a_word:
            line = line.rstrip(" ") + pieces[at].text.lstrip(" ")
        else:
            line += " " * hoisted_marks.needs_a_space(line, pieces[at].text) + pieces[at].text
    return line


def _is_vocalised(pieces: Sequence[Piece], row: Row) -> bool:
    return detached_marks.is_vocalised("".join([pieces[at].text for at in row.places]))


def rows(document: Document, cells: Sequence[Cell], habits: Habits) -> Iterator[tuple[list[Cell], str, str]]:
    """The cells of each line that is in pieces, the line, and the marks that have no certain place in it."""
    is_visual = 2 * sum([len(cell.text) for cell in cells if REVERSED in cell.habits]) > sum(
        [len(cell.text) for cell in cells]
    )
    if not (pieces := [_piece(cell, is_visual) for cell in cells if cell.text.strip(" ")]):
        return
    may_join = {at for at, pair in enumerate(pairwise(pieces)) if _may_join(*pair, document.fields)}
    in_words = {at for at in may_join if document.origin == EXTRACTED and _is_in_a_marked_word(pieces, at)}
    prices = {at: price for at, price in _prices(pieces, in_words).items() if at in may_join}
    # A piece that is only a mark joins no words, so the cut on its other side is read across it.
    seams = {at: _seam(pieces, at) if pieces[at].size else (0, False) for at in prices}
    costs = {
        at: price - seams[at][0] + _AFTER_A_STOP * pieces[at + 1].text.rstrip(" ").endswith(".")
        for at, price in prices.items()
    }
    after_words = {at for at in may_join if _ends_a_marked_word(pieces[at + 1])}
    at_letters = dict.fromkeys(after_words, _AFTER_A_MARKED_WORD) | dict.fromkeys(
        in_words, _AT_A_MARKED_LETTER
    )
    cuts = marked_cuts.Cuts(pieces, habits, at_letters)
    options = [row for row in printed_rows.from_the_left(pieces, costs) if _is_vocalised(pieces, row)]
    options += cuts.rows(may_join)
    for row in printed_rows.likeliest_rows(pieces, options) if options else ():
        cells_of_row = [pieces[at].cell for at in sorted(row.places)]
        if _is_vocalised(pieces, row):
            yield cells_of_row, _joined(pieces, row.places, {at for at in row.places[1:] if seams[at][1]}), ""
        else:
            mended = cuts.read(row.places)[0]
            yield cells_of_row, mended.text, mended.left
