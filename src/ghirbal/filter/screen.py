"""Pick out the rows that may hold damage, so that the string rules see only those.

Each test here is a condition without which a rule of `damage` finds nothing, read from the same tables:
a character sign, a line's trigram odds, a swapped spelling, or its word-order odds.
"""

import threading
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numba.cpython.unsafe.numbers import trailing_zeros

from ghirbal import arrays, damage
from ghirbal.damage import ligature_swap, visual_order, word_order
from ghirbal.damage.characters import ALLAH, DELIBERATE
from ghirbal.damage.spelling import HEAD
from ghirbal.filter.compiled import at, entry, stage, u8, u16, u64
from ghirbal.filter.decode import BLOCK, PADDING, Decoder, block_end, decode, decoder
from ghirbal.filter.screen_tables import (
    BREAK,
    ENDING,
    LETTER,
    MULTIPLIER,
    REACH,
    SILENT,
    STOP,
    Tables,
    look_up,
    tables,
)
from ghirbal.filter.vectors import load8

i64: Any = np.int64

_SPACE, _LINE_FEED = 0x20, 0x0A
_FIRST_FORM = 0xFB50
_SUSPECT, _UNDECODABLE = 1, 2
_CERTAIN = 1 << 30
_SWAPS = np.array([list(map(ord, sign)) for sign in ligature_swap.SIGNS], np.uint16)
_local = threading.local()


class Examined(NamedTuple):
    found: dict[int, tuple[str, list[damage.Finding]]]  # By row: the repaired text and the findings.
    deliberate: Counter[str]
    undecodable: list[int]


def scratch() -> np.ndarray:
    """Scratch memory for `suspect`. One thread uses it at a time."""
    return np.zeros(BLOCK + PADDING, np.uint8)


def examine(texts: pa.Array) -> Examined:
    """`damage.mend` on every row that needs it."""
    if not hasattr(_local, "scratch"):
        _local.scratch = decoder(), scratch()
    rows = arrays.utf8(texts)
    verdicts, census = np.zeros(len(rows.starts), np.uint8), np.zeros((1 << 16) - _FIRST_FORM, np.int64)
    decoding, flags = _local.scratch
    _screen(*rows, tables(), decoding, flags, verdicts, census)
    deliberate = Counter({char: n for char in DELIBERATE if (n := int(census[ord(char) - _FIRST_FORM]))})

    found = {}
    suspects, data = np.flatnonzero(verdicts == _SUSPECT), rows.data.data
    spans = zip(suspects.tolist(), rows.starts[suspects].tolist(), rows.stops[suspects].tolist(), strict=True)
    for row, start, stop in spans:
        text = str(data[start:stop], "utf-8")
        if (mended := damage.mend(text))[1]:
            found[row] = mended
            if ALLAH in text:
                deliberate[ALLAH] -= sum(finding.characters.count(ALLAH) for finding in mended[1])
    return Examined(found, +deliberate, np.flatnonzero(verdicts & _UNDECODABLE).tolist())


@entry
def _screen(
    data: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    known: Tables,
    decoding: Decoder,
    flags: np.ndarray,
    verdicts: np.ndarray,
    census: np.ndarray,
) -> None:
    units = decoding.units
    for row in range(len(starts)):
        start, stop = starts[row], stops[row]
        while start < stop:
            end = block_end(data, start, stop)
            size, valid = decode(data, start, end, decoding)
            if not valid:
                verdicts[row] = _UNDECODABLE
                break
            if not verdicts[row] and suspect(units, size, end == stop, known, flags):
                verdicts[row] = _SUSPECT
            highest = u16(0)
            for i in range(size):
                highest = max(highest, units[at(i)])
            for i in range(size if highest >= _FIRST_FORM else 0):
                if units[at(i)] >= _FIRST_FORM:
                    census[at(units[at(i)] - _FIRST_FORM)] += 1
            start = end


@stage
def suspect(units: np.ndarray, size: int, last: bool, known: Tables, flags: np.ndarray) -> bool:
    """Whether a rule may find something in a block. `last` says that the document ends with it."""
    if not last and units[at(size - 1)] != _LINE_FEED and units[at(size - 1)] != _SPACE:
        return True  # The block ends inside a word.
    if _flag(units, size, flags):
        return True
    start = 0
    for eighth in range(0, size + 1, 8):
        set_flags = load8(flags, eighth)
        while set_flags:
            i = eighth + i64(trailing_zeros(set_flags) >> u64(3))  # type: ignore[call-arg]
            set_flags &= set_flags - u64(1)
            if i < size and known.roles[units[at(i)]] != BREAK:
                if known.signs[REACH, units[at(i)]] and _shows_sign(units, i, known):
                    return True
                continue
            if i > start:
                words, odds = _head(units, start, i, known)
                if odds >= visual_order.SUSPECT or (words < HEAD and i == size and not last):
                    return True
                unfinished = _is_unfinished(units, start, i, words, known.roles)
                if unfinished and _is_out_of_order(units, start, i, words, known):
                    return True
            start = i + 1
    return False


@stage
def _is_unfinished(units: np.ndarray, start: int, stop: int, words: int, roles: np.ndarray) -> bool:
    """Whether `word-order` looks at the cell."""
    if words < word_order.FEWEST_WORDS or stop - start > word_order.LONGEST_CELL:
        return False
    while units[at(stop - 1)] == _SPACE:
        stop -= 1
    return not roles[units[at(stop - 1)]] & ENDING


@stage
def is_ordinary(unit: int) -> bool:
    """Most characters of most text. None of them ends a cell or anchors a sign."""
    return (
        (u16(unit - 0x20) < 0x5F) & (unit != 0x29) & (unit != 0x5D)
        | (u16(unit - 0x621) < 0x672 - 0x621)
        | (unit == 0x60C)
    )


@stage
def _flag(units: np.ndarray, size: int, flags: np.ndarray) -> bool:
    """Flag what is not ordinary, and say whether a sign of swapped ligatures occurs. This vectorises."""
    swapped = u8(0)
    for i in range(size):
        unit, second, third = units[at(i)], units[at(i + 1)], units[at(i + 2)]
        flags[at(i)] = not is_ordinary(unit)
        for sign in range(len(_SWAPS)):
            swapped |= (unit == _SWAPS[sign, 0]) & (second == _SWAPS[sign, 1]) & (third == _SWAPS[sign, 2])
        swapped = u8(swapped)
    for i in range(8):
        flags[at(size + i)] = i == 0  # The end of the block ends a cell.
    return swapped != 0


@stage
def _shows_sign(units: np.ndarray, i: int, known: Tables) -> bool:
    signs = known.signs[REACH, units[at(i)]]
    for place in range(2 * REACH + 1):
        near = i + place - REACH
        signs &= known.signs[place, units[at(near)] if near >= 0 else u16(_LINE_FEED)] | known.unsaid[place]
    return signs != 0


@stage
def _head(units: np.ndarray, start: int, stop: int, known: Tables) -> tuple[int, int]:
    """The number of words at the head of the cell `units[start:stop]`, and their odds of being reversed.

    A swapped spelling among them counts as odds that no threshold stops.
    """
    codes, trigrams = known.codes, known.trigrams
    words = total = 0
    index = u64(0)
    for i in range(start, stop + 1):
        code = codes[units[at(i)]]
        if code == SILENT:
            continue
        words += (code == 0) & (index & u64(LETTER) != 0)
        index = index << u64(6) | u64(code)
        value = i64(trigrams[index & u64(0x3FFFF)])
        total += value >> 1
        if value & 1 and look_up(known.triggers, _word(units, _word_start(units, start, i, codes), codes)[0]):
            return words, _CERTAIN
        if words == HEAD:
            break
    return words, total


@stage
def _word_start(units: np.ndarray, start: int, stop: int, codes: np.ndarray) -> int:
    """Where the last word of `units[start:stop]` starts. There is one."""
    while not codes[units[at(stop - 1)]] & LETTER:
        stop -= 1
    while stop > start and codes[units[at(stop - 1)]]:
        stop -= 1
    return stop


@stage
def _word(units: np.ndarray, i: int, codes: np.ndarray) -> tuple[int, int, int]:
    """The next word from `i` on: its hash, `word_order.ends` of it, and where it ends. There is one."""
    while not codes[units[at(i)]] & LETTER:
        i += 1
    hashed = first_two = last = u64(0)
    while codes[units[at(i)]]:
        if codes[units[at(i)]] != SILENT:
            last = u64(codes[units[at(i)]])
            hashed = (hashed + last) * MULTIPLIER
            first_two = first_two if first_two >> u64(6) else first_two << u64(6) | last
        i += 1
    return hashed, first_two << u64(6 if first_two >> u64(6) else 12) | last, i


@stage
def _is_out_of_order(units: np.ndarray, start: int, stop: int, words: int, known: Tables) -> bool:
    """`word_order.odds`, as far as the head of the cell."""
    codes, roles, pairs, classes = known.codes, known.roles, known.pairs, known.classes
    hashed, ends, _ = _word(units, _word_start(units, start, stop, codes), codes)
    total = i64(pairs[(look_up(classes, hashed) or known.classes_by_ends[ends]) * word_order.CLASSES])
    space = start
    while space < stop and units[at(space)] != _SPACE:
        space += 1
    if (roles[units[at(start)]] | roles[units[at(max(space - 1, start))]]) & STOP:
        total += word_order.STOP_FIRST
    left = 0
    for _ in range(words):
        hashed, ends, start = _word(units, start, codes)
        right = look_up(classes, hashed) or known.classes_by_ends[ends]
        total += pairs[at(left * word_order.CLASSES + right)]
        left = right
        if total < word_order.GIVE_UP:
            return False
    return total >= (word_order.PROMISING if words == HEAD else word_order.PROVEN)
