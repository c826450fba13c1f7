"""Pick out the rows that may hold damage, so that the string rules see only those.

Each test is a condition without which a rule of `damage` finds nothing, read from the same tables: a
character sign here, and the odds of a cell's first words in `screen_words`.
"""

from collections import Counter
from functools import reduce
from itertools import starmap
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ghirbal import arrays, damage
from ghirbal.damage import ligature_swap, word_order
from ghirbal.damage.characters import ALLAH, DELIBERATE
from ghirbal.damage.engine import CELL_BITS
from ghirbal.filter.compiled import at, entry, i64, stage, u8, u16, u64
from ghirbal.filter.decode import (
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
from ghirbal.filter.records import Record, Scratch, layout
from ghirbal.filter.screen_tables import BREAK, REACH, tables
from ghirbal.filter.screen_words import has_word, reads_wrong
from ghirbal.filter.shuffles import translate
from ghirbal.filter.vectors import LANES, Memory, Vector, bits, first_lane, load, operation, store

Found = dict[int, tuple[str, list[damage.Finding]]]  # By row: the repaired text and the findings.

_FIRST_FORM = 0xFB50
_UNDECODABLE = -1
# Where a block ends inside a cell, the next one starts this many characters back, so no sign is cut.
_OVERLAP = 2 * REACH
_scratch = Scratch(
    layout(decoder=DECODER, common=(u8, ROOM), ends=(u16, ROOM), anchors=(u16, ROOM), signed=(u8, ROOM))
)


class Examined(NamedTuple):
    found: Found
    deliberate: Counter[str]
    undecodable: list[int]
    repaired: Found  # The part of `found` whose text changed.


def suspect_cells(rows: arrays.Utf8) -> tuple[np.ndarray, np.ndarray]:
    """Each row's cells in which a rule may find something, and a count of each glyph form."""
    cells, census = np.empty(len(rows.starts), np.int64), np.zeros((1 << 16) - _FIRST_FORM, np.int64)
    _screen(*rows, tables(), _scratch.memory, cells, census)
    return cells, census


def examine(texts: pa.Array | arrays.Utf8) -> Examined:
    """`damage.mend` on every row that needs it."""
    rows = texts if isinstance(texts, arrays.Utf8) else arrays.utf8(texts)
    cells, census = suspect_cells(rows)
    deliberate: Counter[str] = Counter()
    for form in census.nonzero()[0].tolist():
        if chr(_FIRST_FORM + form) in DELIBERATE:
            deliberate[chr(_FIRST_FORM + form)] = int(census[form])

    found, repaired, undecodable = {}, {}, []
    suspects, data = cells.nonzero()[0], rows.data.data
    columns = (column[suspects].tolist() for column in (rows.starts, rows.stops, cells))
    for row, start, stop, only in zip(suspects.tolist(), *columns, strict=True):
        if only == _UNDECODABLE:
            undecodable.append(row)
            continue
        text = str(data[start:stop], "utf-8")
        if (mended := damage.mend(text, only))[1]:
            found[row] = mended
            if mended[0] != text:
                repaired[row] = mended
            if deliberate[ALLAH] and ALLAH in text:
                deliberate[ALLAH] -= sum(finding.characters.count(ALLAH) for finding in mended[1])
    return Examined(found, +deliberate, undecodable, repaired)


@entry
def _screen(
    data: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    tables: np.ndarray,
    scratch: np.ndarray,
    cells: np.ndarray,
    census: np.ndarray,
) -> None:
    """For each row, the cells in which a rule may find something, as `damage.mend` takes them."""
    known, work = tables[0], scratch[0]
    units = work.decoder.units
    for row in range(len(starts)):
        start, stop = after_bom(data, starts[row], stops[row]), stops[row]
        suspects = number = seen = 0
        head_read = False  # Of the cell that a block starts with.
        while start < stop:
            end, complete = _block_end(data, start, stop, known)
            size, valid = decode(data, start, end, True, work.decoder)
            if not valid:
                suspects = _UNDECODABLE
                break
            last, cell = _find_cells(units, size, seen, known, work, census), 0
            for i in range(last + 1):
                cell_end, ended = i64(work.ends[at(i)]), complete or i < last
                if work.signed[at(i)] or (
                    cell < cell_end
                    and not head_read
                    and reads_wrong(units, cell, cell_end, ended, known, work.anchors)
                ):
                    suspects |= 1 << (number + i) % CELL_BITS
                head_read = not ended and (head_read or has_word(units, cell, cell_end, known))
                cell = cell_end + 1
            number += last
            start, seen = end, 0 if complete else _OVERLAP
            for _ in range(seen):
                start = character_start(data, start - 1)
        cells[row] = suspects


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
        store(work.common, i, narrow(load(units, i, LANES)))
    last, signed = 0, False
    for i in range(0, size, LANES):
        swaps = bits(_starts_swap(work.common, i))
        notable = swaps | bits(_is_in(known.notable, known.powers, load(work.common, i, LANES)))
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
    signs = known.signs[REACH, units[at(i)]]
    for place in range(2 * REACH + 1 if signs else 0):
        near = i + place - REACH
        signs &= known.signs[place, units[at(near)] if near >= 0 else u16(LINE_FEED)] | known.unsaid[place]
    return signs != 0
