"""Pick out the rows that may hold damage, so that the string rules see only those.

Each test is a condition without which a rule of `damage` finds nothing, read from the same tables: a
character sign here, and the odds of a cell's first words in `words`.
"""

from collections import Counter
from functools import reduce
from itertools import islice, starmap
from typing import Any, NamedTuple

import numpy as np

from ghirbal import arrays
from ghirbal.damage import ligature_swap, word_order
from ghirbal.damage.characters import DELIBERATE
from ghirbal.kernels.compiled import at, entry, i64, stage, u8, u16, u64
from ghirbal.kernels.decode import (
    BLOCK,
    DECODER,
    LINE_FEED,
    NARROWED,
    ROOM,
    after_bom,
    character_start,
    decode,
    narrow,
)
from ghirbal.kernels.records import Record, Scratch, layout
from ghirbal.kernels.shuffles import translate
from ghirbal.kernels.vectors import LANES, Memory, Vector, bits, first_lane, load, operation, store
from ghirbal.screen.tables import BREAK, REACH, tables
from ghirbal.screen.words import has_word, reads_wrong

_FIRST_FORM = 0xFB50
_UNDECODABLE, _TOO_MANY = -1, -2
# Where suspect cells lie closer than this, the rules may as well read all of them.
_BYTES_A_SUSPECT = 64
# Where a block ends inside a cell, the next one starts this many characters back, so no sign is cut.
_OVERLAP = 2 * REACH
_scratch = Scratch(
    layout(decoder=DECODER, common=(u8, ROOM), ends=(u16, ROOM), anchors=(u16, ROOM), signed=(u8, ROOM))
)


class Screened(NamedTuple):
    # By row: the cells in which a rule may find something, numbered as `damage.mend` does. None for any.
    suspects: dict[int, list[int] | None]
    deliberate: Counter[str]
    undecodable: list[int]


def screen(rows: arrays.Utf8) -> Screened:
    listed = np.empty(len(rows.starts), np.int64)
    cells = np.empty(len(rows.starts) + len(rows.data) // _BYTES_A_SUSPECT, np.int64)
    census = np.zeros((1 << 16) - _FIRST_FORM, np.int64)
    filled = _screen(*rows, tables(), _scratch.memory, listed, cells, census)

    made, numbers, noted = Screened({}, Counter(), []), iter(cells[:filled].tolist()), listed.nonzero()[0]
    for row, count in zip(noted.tolist(), listed[noted].tolist(), strict=True):
        if count == _UNDECODABLE:
            made.undecodable.append(row)
        else:
            made.suspects[row] = None if count == _TOO_MANY else list(islice(numbers, count))
    for form in census.nonzero()[0].tolist():
        if chr(_FIRST_FORM + form) in DELIBERATE:
            made.deliberate[chr(_FIRST_FORM + form)] = int(census[form])
    return made


@entry
def _screen(
    data: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    tables: np.ndarray,
    scratch: np.ndarray,
    listed: np.ndarray,
    cells: np.ndarray,
    census: np.ndarray,
) -> int:
    """Write the numbers of the suspect cells to `cells`, and to `listed` how many each row has there."""
    filled = 0
    for row in range(len(starts)):
        start = after_bom(data, starts[row], stops[row])
        count = _list_suspects(data, start, stops[row], tables[0], scratch[0], cells[filled:], census)
        listed[row] = _TOO_MANY if filled + count > len(cells) else count
        filled += max(listed[row], 0)
    return filled


@stage
def _list_suspects(
    data: np.ndarray,
    start: int,
    stop: int,
    known: Record,
    work: Record,
    cells: np.ndarray,
    census: np.ndarray,
) -> int:
    """How many cells of a row are suspect. Their numbers go to `cells`, as far as there is room."""
    units = work.decoder.units
    count = number = seen = 0
    latest, head_read = -1, False  # The second is of the cell that a block starts with.
    while start < stop:
        end, complete = _block_end(data, start, stop, known)
        size, valid = decode(data, start, end, True, work.decoder)
        if not valid:
            return _UNDECODABLE
        last, first = _find_cells(units, size, seen, known, work, census), 0
        for i in range(last + 1):
            after, ended = i64(work.ends[at(i)]), complete or i < last
            unread = first < after and not head_read
            suspect = work.signed[at(i)] or (
                unread and reads_wrong(units, first, after, ended, known, work.anchors)
            )
            if suspect and number + i > latest:
                latest, count = number + i, count + 1
                if count <= len(cells):
                    cells[count - 1] = latest
            head_read = not ended and (head_read or has_word(units, first, after, known))
            first = after + 1
        number += last
        start, seen = end, 0 if complete else _OVERLAP
        for _ in range(seen):
            start = character_start(data, start - 1)
    return count


@stage
def _block_end(data: np.ndarray, start: int, stop: int, known: Record) -> tuple[int, bool]:
    """Where the block at `start` ends, and whether a cell does. A cell that is cut has no word order."""
    if stop - start <= BLOCK:
        return stop, True
    for end in range(start + BLOCK, start + BLOCK - 4 * (word_order.LONGEST_CELL + 2), -1):
        if data[at(end - 1)] < 0x20 and known.roles[data[at(end - 1)]] == BREAK:
            return end, True
    return character_start(data, start + BLOCK), False


@stage
def _find_cells(
    units: np.ndarray, size: int, seen: int, known: Record, work: Record, census: np.ndarray
) -> int:
    """Note where each cell of a block ends and whether it shows a sign. Returns the last one's number.

    Also counts the glyph forms past the first `seen` characters.
    """
    for i in range(0, size + LANES, LANES):
        store(work.common, i, narrow(load(units, i)))
    last, signed = 0, False
    for i in range(0, size, LANES):
        swaps = bits(_starts_swap(work.common, i))
        notable = swaps | bits(_is_in(known.notable, known.powers, load(work.common, i)))
        while notable:
            lane, notable = first_lane(notable), notable & notable - u64(1)
            unit = units[at(i + lane)]
            if known.roles[unit] == BREAK:
                work.ends[at(last)], work.signed[at(last)] = i + lane, signed
                last, signed = last + 1, False
            else:
                signed = signed or swaps >> u64(lane) & u64(1) != 0 or _shows_sign(units, i + lane, known)
                if unit >= _FIRST_FORM and i + lane >= seen:
                    census[at(unit - _FIRST_FORM)] += 1
    work.ends[at(last)], work.signed[at(last)] = size, signed
    return last


@stage
def _is_in(members: np.ndarray, powers: np.ndarray, common: Any) -> Any:
    """`members` has a bit for each byte."""
    return translate(members, common >> 3) & translate(powers, common & 7) != 0


@operation
def _starts_swap(common: Any, i: Any) -> Any:
    """Where a sign of swapped ligatures starts. As loops in a stage this takes five times as long."""

    def build(builder: Any, common: Memory, i: Any) -> Any:
        kind = Vector(8, LANES).llvm

        def has(place: int, char: str) -> Any:
            wanted = kind([NARROWED.tolist().index(ord(char))] * LANES)
            return builder.icmp_unsigned("==", common.load(builder.add(i, i.type(place)), kind), wanted)

        each = (reduce(builder.and_, starmap(has, enumerate(sign))) for sign in ligature_swap.SIGNS)
        return reduce(builder.or_, each)

    return Vector(1, LANES), build


@stage
def _shows_sign(units: np.ndarray, i: int, known: Record) -> bool:
    for group in range(len(known.signs)):
        signs = known.signs[group, REACH, units[at(i)]]
        for place in range(2 * REACH + 1 if signs else 0):
            near = i + place - REACH
            unit = units[at(near)] if near >= 0 else u16(LINE_FEED)
            signs &= known.signs[group, place, unit] | known.unsaid[group, place]
        if signs:
            return True
    return False
