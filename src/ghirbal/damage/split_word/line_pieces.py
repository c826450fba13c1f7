"""Put together the printed lines that an extractor has cut into pieces.

A vowel mark is drawn above or below its line, so extractors take the step to it for the start of a new line.
They store each piece on a line of its own, and list the pieces from the left: the end of the line comes
first. Rows of pieces are joined where their words then read best and their lines have the width of the page.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ghirbal.damage import detached_marks, language, marks
from ghirbal.damage.alphabet import ARABIC, spell
from ghirbal.damage.cell import REVERSED, Cell
from ghirbal.damage.detached_marks import ANY_MARK, LAID_OUT, MARK
from ghirbal.damage.font_habits.junk import UNNAMED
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
_SIGN = re.compile(r"[^\W_]")
_ENDS_A_SENTENCE = re.compile('[.:!؟»)"] *$')
_TAKES_NO_SPACE = re.compile(r"[^ ]?\n[ .،,:؛!؟»)\]]|[ «(\[]\n")

# The widths to try, in letters, where no line is whole. With their spaces, these are 55 to 110 characters.
_WIDTHS = 45, 58, 72, 90
_A_WIDER_PAGE = 4 * NAT  # For every ten letters beyond the longest piece.
# A full line is between these shares of the width. One that is shorter costs so much, or half if it ends a
# sentence.
_FULL, _LONGEST, _A_SHORT_LINE = 0.75, 1.1, 4 * NAT
# What a cut costs at a stray mark, in a vocalised line, and one or two pieces from either.
_AT_A_MARK, _AMONG_MARKS, _NEAR_A_MARK, _REACH = -2 * NAT, 3 * NAT, 4 * NAT, 2
# And beside a mark that is still on its letter.
_AT_A_MARKED_LETTER = 0
# A piece that ends in a full stop is mostly the last line of its paragraph.
_AFTER_A_STOP = 4 * NAT
_MOST_PIECES = 40
# So many letters on each side of a cut are read.
_CONTEXT = 10


class _Piece(NamedTuple):
    cell: Cell
    text: str
    size: int
    keys: list[bytes]


def _piece(cell: Cell, is_visual: bool) -> _Piece:
    # A short piece could not show that it is backwards like the rest.
    is_backwards = is_visual and REVERSED not in cell.habits and bool(cell.spelt().strip())
    text = marks.before_letters(cell.text)[::-1] if is_backwards else cell.text
    return _Piece(cell, text, len(_SIGN.findall(text)), spell(text).split())


def _stays_whole(piece: _Piece, fields: Collection[int]) -> bool:
    """A `SEAM` that the writer put in would be taken out with the others."""
    text = piece.text
    return piece.cell.number in fields or text.startswith(LAID_OUT) or len(text) >= A_LINE or SEAM in text


def _is_in_a_marked_word(pieces: Sequence[_Piece], at: int) -> bool:
    """Many whole lines start or end with a marked letter, so the cut must also be inside a word."""
    first, last = pieces[at + 1].text, pieces[at].text
    return (
        bool(_MARKED_LETTER_LAST.search(first[-4:]) or _MARKED_LETTER_FIRST.match(last))
        and _seam(pieces, at)[1]
    )


def _prices(pieces: Sequence[_Piece], fields: Collection[int], is_extracted: bool) -> dict[int, int]:
    """By each piece that may follow the next one in its line, what that cut costs."""
    prices: dict[int, int] = {}
    at_marks = []
    for at, piece in enumerate(pieces):
        if _MARK_FIRST.match(piece.text):
            at_marks += [at] if piece.size else [at - 1, at]
        if _MARK_LAST.search(piece.text[-12:]):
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


def _context(pieces: Iterator[_Piece]) -> list[str]:
    texts, size = [], 0
    while size < _CONTEXT // 2 and (piece := next(pieces, None)):
        texts.append(piece.text)
        size += piece.size
    return texts


def _seam(pieces: Sequence[_Piece], at: int) -> tuple[int, bool]:
    """What the words gain if `pieces[at]` follows the next piece, and whether that joins a word."""
    first = "".join(reversed(_context(iter(pieces[at + 1 : at + _CONTEXT]))))[-4 * _CONTEXT :]
    last = "".join(_context(reversed(pieces[max(at - _CONTEXT, 0) : at + 1])))[: 4 * _CONTEXT]
    return detached_marks.seam_gain(first, last)


def _line_cost(row: Sequence[_Piece], size: int, width: int) -> int:
    if size >= _FULL * width or not size:
        return 0
    return _A_SHORT_LINE // (2 if _ENDS_A_SENTENCE.search(row[0].text[-4:]) else 1)


def _likeliest_rows(pieces: Sequence[_Piece], costs: dict[int, int], width: int) -> tuple[int, list[range]]:
    """The Viterbi path through the places where a line may end."""
    # For each number of pieces: their least cost, where their last line starts, and its last word.
    paths: list[tuple[int, int, bytes]] = [(0, 0, language.STOP)]
    for end in range(1, len(pieces) + 1):
        options, size, cuts, first_word, last_word = [], 0, 0, b"", b""
        for start in range(end - 1, max(end - _MOST_PIECES, 0) - 1, -1):
            size += pieces[start].size
            if start < end - 1:
                if start not in costs or size > _LONGEST * width:
                    break
                cuts += costs[start]
            if keys := pieces[start].keys:
                first_word, last_word = first_word or keys[0], keys[-1]
            so_far, _, before = paths[start]
            runs_on = language.pair_gain(before, first_word) if first_word else 0
            cost = so_far + cuts + _line_cost(pieces[start:end], size, width) - runs_on
            options.append((cost, start, last_word or before))
        paths.append(min(options))
    rows, end = [], len(pieces)
    while end:
        rows.append(range(paths[end][1], end))
        end = rows[-1].start
    return paths[-1][0], rows[::-1]


def _joined(row: Sequence[_Piece], in_a_word: Sequence[bool]) -> str:
    line = row[-1].text
    for piece, joins in zip(row[-2::-1], reversed(in_a_word), strict=True):
        if joins:
            line = line.rstrip(" ") + SEAM + piece.text.lstrip(" ")
        else:
            ends = ANY_MARK.sub("", f"{line[-3:]}\n{piece.text[:3]}")
            needs_space = piece.size and _SIGN.search(line) and not _TAKES_NO_SPACE.search(ends)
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
    pieces = [_piece(cell, is_visual) for cell in cells if cell.text.strip(" ")]
    if not (prices := _prices(pieces, fields, is_extracted)):
        return
    # A piece that is only a mark joins no words, so the cut on its other side is read across it.
    seams = {at: _seam(pieces, at) if pieces[at].size else (0, False) for at in prices}
    costs = {
        at: price - seams[at][0] + _AFTER_A_STOP * pieces[at + 1].text.rstrip(" ").endswith(".")
        for at, price in prices.items()
    }
    longest = max(piece.size for piece in pieces)
    widths = {max(width, longest) for width in _WIDTHS}
    if sum([piece.size > _FULL * longest for piece in pieces]) > 1 and longest > _WIDTHS[0]:
        widths = {longest}
    found = {width: _likeliest_rows(pieces, costs, width) for width in sorted(widths)}
    width = min(found, key=lambda width: found[width][0] + (width - longest) * _A_WIDER_PAGE // 10)
    for row in found[width][1]:
        if len(row) > 1:
            some = pieces[row.start : row.stop]
            yield [piece.cell for piece in some], _joined(some, [seams[at][1] for at in row[:-1]])
