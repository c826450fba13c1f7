"""Pick out the rows that may hold damage, so that the string rules see only those.

Each test is a condition without which a rule of `damage` finds nothing, read from the same tables: a
character sign here, and the odds of a cell's first words in `words`.
"""

from collections import Counter
from itertools import islice
from typing import NamedTuple

import numpy as np

from ghirbal import arrays
from ghirbal.damage import engine, gate, word_order
from ghirbal.damage.characters import DELIBERATE
from ghirbal.damage.signs import FAINT, REACH, SLIP, SURE
from ghirbal.kernels.compiled import entry, i64, stage, u8, u16, u64, unsigned
from ghirbal.kernels.decode import (
    BLOCK,
    DECODER,
    ROOM,
    after_bom,
    character_start,
    decode,
)
from ghirbal.kernels.records import Record, Scratch, layout
from ghirbal.kernels.vectors import LANES, trailing_zeros
from ghirbal.screen.pages import is_a_short_page
from ghirbal.screen.signs import STRENGTH_BITS, narrow_block, notable_lanes, shows_sign
from ghirbal.screen.tables import BREAK, signs, tables
from ghirbal.screen.words import has_word, reads_wrong

_FIRST_FORM = 0xFB50
_UNDECODABLE, _TOO_MANY = -1, -2
# Where suspect cells lie closer than this, the rules may as well read all of them.
_BYTES_A_SUSPECT = 64
# Where a block ends inside a cell, the next one starts this many characters back, so no sign is cut.
_OVERLAP = 2 * REACH
_UNREAD_CENSUS = np.zeros((1 << 16) - _FIRST_FORM, np.int64)
_notable = notable_lanes(engine.SIGNS)
_scratch = Scratch(
    layout(decoder=DECODER, narrowed=(u8, ROOM), ends=(u16, ROOM), anchors=(u16, ROOM), signed=(u8, ROOM))
)


class Screened(NamedTuple):
    # By row: the cells in which a rule may find something, numbered as `damage.mend` does. None for any.
    suspects: dict[int, list[int] | None]
    signed: np.ndarray  # By row: the rules whose signs it shows, as in `engine.RULE_BITS`.
    deliberate: Counter[str]
    undecodable: list[int]


def screen(rows: arrays.Utf8) -> Screened:
    listed, signed = np.empty((2, len(rows.starts)), np.int64)
    cells = np.empty(len(rows.starts) + len(rows.data) // _BYTES_A_SUSPECT, np.int64)
    census = np.zeros_like(_UNREAD_CENSUS)
    filled = _screen(*rows, signs(), tables(), _scratch.memory, listed, signed, cells, census)

    made, numbers, noted = (
        Screened({}, signed, Counter(), []),
        iter(cells[:filled].tolist()),
        listed.nonzero()[0],
    )
    for row, count in zip(noted.tolist(), listed[noted].tolist(), strict=True):
        if count == _UNDECODABLE:
            made.undecodable.append(row)
        else:
            made.suspects[row] = None if count == _TOO_MANY else list(islice(numbers, count))
    for form in census.nonzero()[0].tolist():
        if chr(_FIRST_FORM + form) in DELIBERATE:
            made.deliberate[chr(_FIRST_FORM + form)] = int(census[form])
    return made


def screen_one(text: str) -> tuple[list[int] | None, int]:
    """What `screen` says of one text, for a fraction of its cost a call: its suspect cells, and its signs."""
    data = np.frombuffer(text.encode(errors="surrogatepass"), np.uint8)
    numbers = np.zeros(5 + len(data) // _BYTES_A_SUSPECT, np.int64)
    numbers[1] = len(data)
    start, stop, listed, signed, cells = numbers[:1], numbers[1:2], numbers[2:3], numbers[3:4], numbers[4:]
    _screen(data, start, stop, signs(), tables(), _scratch.memory, listed, signed, cells, _UNREAD_CENSUS)
    if (count := listed.item()) == _UNDECODABLE:  # Half of a surrogate pair, which the rules can read.
        return None, -1
    return None if count == _TOO_MANY else cells[:count].tolist(), signed.item()


def suspect_cells(text: str) -> list[int] | None:
    return screen_one(text)[0]


@entry
def _screen(
    data: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    signs: np.ndarray,
    tables: np.ndarray,
    scratch: np.ndarray,
    listed: np.ndarray,
    signed: np.ndarray,
    cells: np.ndarray,
    census: np.ndarray,
) -> int:
    """Write the numbers of the suspect cells to `cells`, and to `listed` how many each row has there."""
    filled = 0
    for row in range(len(starts)):
        start = after_bom(data, starts[row], stops[row])
        count, signed[row] = _list_suspects(
            data, start, stops[row], signs[0], tables[0], scratch[0], cells[filled:], census
        )
        listed[row] = _TOO_MANY if filled + count > len(cells) else count
        filled += max(listed[row], 0)
    return filled


@stage
def _list_suspects(
    data: np.ndarray,
    start: int,
    stop: int,
    signs: Record,
    known: Record,
    work: Record,
    cells: np.ndarray,
    census: np.ndarray,
) -> tuple[int, int]:
    """How many cells of a row are suspect, and the tags of its signs.

    The cells' numbers go to `cells`, as far as there is room.
    """
    units = work.decoder.units
    count = number = seen = weak = length = longest = strengths = traits = strong = 0
    latest, head_read = -1, False  # The second is of the cell that a block starts with.
    while start < stop:
        end, complete = _block_end(data, start, stop, known)
        size, valid = decode(data, start, end, True, work.decoder)
        if not valid:
            return _UNDECODABLE, 0
        last, weak_here, traits_here = _find_cells(units, size, seen, signs, known, work, census)
        traits |= traits_here
        first, weak, length = 0, weak + weak_here, length + size - seen
        for i in range(last + 1):
            after, ended = i64(work.ends[unsigned(i)]), complete or i < last
            unread, longest = first < after and not head_read, max(longest, after - first)
            cause = work.signed[unsigned(i)] >= SURE or (
                unread and reads_wrong(units, first, after, ended, known, work.anchors)
            )
            strengths |= work.signed[unsigned(i)] | SURE * cause
            if cause or work.signed[unsigned(i)] != 0:
                count, latest = count + (number + i > latest), number + i
                strong = latest + 1 if cause else strong
                if count <= len(cells):  # Until the row ends, a cell that has only weak signs is inverted.
                    cells[count - 1] = latest if strong > latest else ~latest
            head_read = not ended and (head_read or has_word(units, first, after, known))
            first = after + 1
        number += last
        start, seen = end, 0 if complete else _OVERLAP
        for _ in range(seen):
            start = character_start(data, start - 1)
    is_dense = (strengths & SLIP or weak >= gate.FEWEST_FAINT) and weak * gate.CHARACTERS_A_SIGN >= length
    with_weak = is_dense or (strengths & SLIP and longest <= gate.LONGEST_PRINTED_LINE)
    count = _kept(cells, count, with_weak != 0) if with_weak or strong else 0
    # So short a text was one block. The gate looks at all of it, whichever cell is named.
    if not count and is_a_short_page(units, work.ends[: number + 1], length, longest, known):
        count, cells[:1] = 1, 0
    return count, traits >> STRENGTH_BITS


@stage
def _kept(cells: np.ndarray, count: int, with_weak: bool) -> int:
    """Settle the list that `_list_suspects` has made, if it had room, and return its length."""
    if count > len(cells):
        return count
    kept = 0
    for at in range(count):
        if with_weak or cells[at] >= 0:
            cells[kept], kept = max(cells[at], ~cells[at]), kept + 1
    return kept


@stage
def _block_end(data: np.ndarray, start: int, stop: int, known: Record) -> tuple[int, bool]:
    """Where the block at `start` ends, and whether a cell does. A cell that is cut has no word order."""
    if stop - start <= BLOCK:
        return stop, True
    for end in range(start + BLOCK, start + BLOCK - 4 * (word_order.LONGEST_CELL + 2), -1):
        if data[unsigned(end - 1)] < 0x20 and known.roles[data[unsigned(end - 1)]] == BREAK:
            return end, True
    return character_start(data, start + BLOCK), False


@stage
def _find_cells(
    units: np.ndarray, size: int, seen: int, signs: Record, known: Record, work: Record, census: np.ndarray
) -> tuple[int, int, int]:
    """Note where each cell of a block ends, and what `shows_sign` says of it.

    Returns the last cell's number, how many slips and faint signs there are, and the traits of all the signs.
    Also counts the glyph forms past the first `seen` characters.
    """
    narrow_block(units, size, work.narrowed)
    last = signed = weak = traits = 0
    for i in range(0, size, LANES):
        lanes = _notable(work.narrowed, i, signs)
        while lanes:
            place, lanes = i + trailing_zeros(lanes), lanes & lanes - u64(1)
            if place >= size:
                break
            unit = units[unsigned(place)]
            if known.roles[unit] == BREAK:
                work.ends[unsigned(last)], work.signed[unsigned(last)] = place, signed
                last, signed = last + 1, 0
            else:
                shown = shows_sign(units, place, size, signs)
                weak, traits = weak + (shown & (SLIP | FAINT) != 0), traits | shown
                signed |= shown & (1 << STRENGTH_BITS) - 1
                if unit >= _FIRST_FORM and place >= seen:
                    census[unsigned(unit - _FIRST_FORM)] += 1
    work.ends[unsigned(last)], work.signed[unsigned(last)] = size, signed
    return last, weak, traits
