"""Pick out the rows that may hold damage, so that the string rules see only those.

Each test here is a condition without which a rule of `damage` finds nothing, read from the same tables:
a character sign, a line's trigram odds, a swapped spelling, or its word-order odds.
"""

import threading
from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ghirbal import arrays, damage
from ghirbal.damage import ligature_swap, spelling, visual_order, word_order
from ghirbal.damage.characters import ALLAH, DELIBERATE
from ghirbal.damage.engine import ALL_CELLS, CELL_BITS
from ghirbal.damage.spelling import HEAD
from ghirbal.filter.compiled import at, entry, stage, u16, u64
from ghirbal.filter.decode import ROOM, Decoder, block_end, decode, decoder
from ghirbal.filter.screen_tables import (
    BREAK,
    ENDING,
    LETTER,
    MULTIPLIER,
    REACH,
    SILENT,
    STOP,
    Tables,
    i64,
    look_up,
    tables,
)
from ghirbal.filter.vectors import select

_SPACE, _LINE_FEED = 0x20, 0x0A
_FIRST_FORM = 0xFB50
_SWAPS = np.array([list(map(ord, sign.ljust(4, "\0"))) for sign in ligature_swap.SIGNS], np.uint16)
_local = threading.local()


class Examined(NamedTuple):
    found: dict[int, tuple[str, list[damage.Finding]]]  # By row: the repaired text and the findings.
    deliberate: Counter[str]
    undecodable: list[int]


class Scratch(NamedTuple):
    """Scratch memory for `suspect`. One thread uses it at a time."""

    flags: np.ndarray
    flagged: np.ndarray


def scratch() -> Scratch:
    return Scratch(np.zeros(ROOM, np.uint8), np.zeros(ROOM, np.uint16))


def examine(texts: pa.Array) -> Examined:
    """`damage.mend` on every row that needs it."""
    if not hasattr(_local, "scratch"):
        _local.scratch = decoder(), scratch()
    rows = arrays.utf8(texts)
    cells, invalid = np.zeros(len(rows.starts), np.int64), np.zeros(len(rows.starts), bool)
    census = np.zeros((1 << 16) - _FIRST_FORM, np.int64)
    decoding, work = _local.scratch
    _screen(*rows, tables(), decoding, work, cells, invalid, census)
    deliberate = Counter({char: n for char in DELIBERATE if (n := int(census[ord(char) - _FIRST_FORM]))})

    found = {}
    suspects, data = np.flatnonzero((cells != 0) & ~invalid), rows.data.data
    columns = (column[suspects].tolist() for column in (rows.starts, rows.stops, cells))
    for row, start, stop, only in zip(suspects.tolist(), *columns, strict=True):
        text = str(data[start:stop], "utf-8")
        if (mended := damage.mend(text, only))[1]:
            found[row] = mended
            if ALLAH in text:
                deliberate[ALLAH] -= sum(finding.characters.count(ALLAH) for finding in mended[1])
    return Examined(found, +deliberate, np.flatnonzero(invalid).tolist())


@entry
def _screen(
    data: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    known: Tables,
    decoding: Decoder,
    work: Scratch,
    cells: np.ndarray,
    invalid: np.ndarray,
    census: np.ndarray,
) -> None:
    units = decoding.units
    for row in range(len(starts)):
        start, stop = starts[row], stops[row]
        while start < stop:
            end = block_end(data, start, stop)
            size, valid = decode(data, start, end, decoding)
            if not valid:
                invalid[row] = True
                break
            cells[row] |= suspect(units, size, start == starts[row], end == stop, known, work)
            highest = u16(0)
            for i in range(size):
                highest = max(highest, units[at(i)])
            for i in range(size if highest >= _FIRST_FORM else 0):
                if units[at(i)] >= _FIRST_FORM:
                    census[at(units[at(i)] - _FIRST_FORM)] += 1
            start = end


@stage
def suspect(units: np.ndarray, size: int, first: bool, last: bool, known: Tables, work: Scratch) -> int:
    """The cells of a block in which a rule may find something, as `damage.mend` takes them. 0 for none.

    `first` and `last` say whether the document begins and ends with this block.
    """
    if not last and units[at(size - 1)] != _LINE_FEED and units[at(size - 1)] != _SPACE:
        return ALL_CELLS  # The block ends inside a word.
    _flag(units, size, work.flags)
    count = select(known.places, work.flags, size, work.flagged)
    work.flagged[count] = size  # The end of the block ends a cell.
    cells = start = number = 0
    signed = False
    for flagged in range(count + 1):
        i = i64(work.flagged[at(flagged)])
        unit = units[at(i)]
        if i < size and known.roles[unit] != BREAK:
            # An ordinary character is flagged only where a sign of swapped ligatures starts.
            if not signed and (is_ordinary(unit) or known.signs[REACH, unit]):
                signed = is_ordinary(unit) or _shows_sign(units, i, known)
            continue
        if signed or (i > start and _reads_wrong(units, start, i, last or i < size, known)):
            cells |= 1 << number % CELL_BITS
        start, number, signed = i + 1, number + 1, False
    return cells if first or not cells else ALL_CELLS


@stage
def is_ordinary(unit: int) -> bool:
    """Most characters of most text. None of them ends a cell or anchors a sign."""
    return (
        (u16(unit - 0x20) < 0x5F) & (unit != 0x29) & (unit != 0x5D)
        | (u16(unit - 0x61F) < 0x672 - 0x61F)
        | (u16(unit - 0x6D6) < 0x6EE - 0x6D6)
        | (unit == 0x60C)
        | (unit == 0x61B)
        | (unit | 0x10 == 0xBB)  # Guillemets.
        | (unit == 0xA0)
    )


@stage
def _flag(units: np.ndarray, size: int, flags: np.ndarray) -> None:
    """Flag what is not ordinary, and the signs of swapped ligatures. This vectorises."""
    for i in range(size):
        unit = units[at(i)]
        # A closing bracket is a sign only before an Arabic letter.
        closes = ((unit == 0x29) | (unit == 0x5D)) & (u16(units[at(i + 1)] - 0x621) > 0x64A - 0x621)
        flag = not (is_ordinary(unit) | closes)
        for sign in range(len(_SWAPS)):
            same = True
            for place in range(_SWAPS.shape[1]):
                same &= (_SWAPS[sign, place] == 0) | (units[at(i + place)] == _SWAPS[sign, place])
            flag |= same
        flags[at(i)] = flag


@stage
def _shows_sign(units: np.ndarray, i: int, known: Tables) -> bool:
    signs = known.signs[REACH, units[at(i)]]
    for place in range(2 * REACH + 1):
        near = i + place - REACH
        signs &= known.signs[place, units[at(near)] if near >= 0 else u16(_LINE_FEED)] | known.unsaid[place]
    return signs != 0


@stage
def _reads_wrong(units: np.ndarray, start: int, stop: int, complete: bool, known: Tables) -> bool:
    """`spelling.read_head` of the cell `units[start:stop]`, and then its word order.

    A cell that is not `complete` goes on in the next block.
    """
    codes, trigrams = known.codes, known.trigrams
    give_up = spelling.GIVE_UP if stop - start > spelling.SHORT_CELL else -(1 << 30)
    words = total = 0
    index, i = u64(0), start
    while i <= stop:
        code = codes[units[at(i)]]
        i += 1
        if code == SILENT:
            continue
        words += (code == 0) & (index & u64(LETTER) != 0)
        index = index << u64(6) | u64(code)
        value = i64(trigrams[index & u64(0x3FFFF)])
        total += value >> 1
        if value & 1:
            hashed, _, _ = _word(units, _word_start(units, start, i - 1, codes), stop, codes)
            if look_up(known.triggers, hashed):
                return True
        if (words == HEAD) | (code == 0) & (total < give_up):
            break
    if total >= visual_order.SUSPECT or (i > stop and not complete):
        return True
    if not words or stop - start > word_order.LONGEST_CELL:
        return False
    while units[at(stop - 1)] == _SPACE:
        stop -= 1
    return not known.roles[units[at(stop - 1)]] & ENDING and _is_out_of_order(units, start, stop, known)


@stage
def _word_start(units: np.ndarray, start: int, stop: int, codes: np.ndarray) -> int:
    """Where the last word of `units[start:stop]` starts. There is one."""
    while not codes[units[at(stop - 1)]] & LETTER:
        stop -= 1
    while stop > start and codes[units[at(stop - 1)]]:
        stop -= 1
    return stop


@stage
def _word(units: np.ndarray, i: int, stop: int, codes: np.ndarray) -> tuple[int, int, int]:
    """The next word from `i` on: its hash, `word_order.ends` of it, and its end. Zeros if there is none."""
    while i < stop and not codes[units[at(i)]] & LETTER:
        i += 1
    hashed = first_two = last = u64(0)
    while i < stop and codes[units[at(i)]]:
        if codes[units[at(i)]] != SILENT:
            last = u64(codes[units[at(i)]])
            hashed = (hashed + last) * MULTIPLIER
            first_two = first_two if first_two >> u64(6) else first_two << u64(6) | last
        i += 1
    return hashed, first_two << u64(6 if first_two >> u64(6) else 12) | last, i


@stage
def _is_out_of_order(units: np.ndarray, start: int, stop: int, known: Tables) -> bool:
    """`word_order.odds`, as far as the head of the cell."""
    codes, roles, pairs, classes = known.codes, known.roles, known.pairs, known.classes
    hashed, ends, _ = _word(units, _word_start(units, start, stop, codes), stop, codes)
    total = i64(pairs[(look_up(classes, hashed) or known.classes_by_ends[ends]) * word_order.CLASSES])
    space = start
    while space < stop and units[at(space)] != _SPACE:
        space += 1
    if (roles[units[at(start)]] | roles[units[at(max(space - 1, start))]]) & STOP:
        total += word_order.STOP_FIRST
    left = 0
    for words in range(HEAD):
        hashed, ends, start = _word(units, start, stop, codes)
        if not ends:
            return words >= word_order.FEWEST_WORDS and total >= word_order.PROVEN
        right = look_up(classes, hashed) or known.classes_by_ends[ends]
        total += pairs[at(left * word_order.CLASSES + right)]
        left = right
        if total < word_order.GIVE_UP:
            return False
    return total >= word_order.PROMISING
