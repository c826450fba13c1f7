"""The screen's tests of a cell's first words: their trigram odds, swapped spellings and word-order odds."""

import numpy as np

from ghirbal.damage import language, spelling, turned_line, visual_order, word_gap, word_order
from ghirbal.damage.alphabet import NUMBER_OF
from ghirbal.damage.spelling import HEAD
from ghirbal.kernels.compiled import i64, stage, u64, unsigned
from ghirbal.kernels.records import Record
from ghirbal.kernels.vectors import LANES, load, to_bitmask
from ghirbal.screen.tables import (
    ANCHOR,
    ENDING,
    LETTER,
    MULTIPLIER,
    ODDS_SHIFT,
    RARE,
    SILENT,
    STOP,
    WORD_END,
    look_up,
)

_SPACE = 0x20
_FIRST_LETTER, _LAST_LETTER = ord(min(NUMBER_OF)), ord(max(NUMBER_OF))


@stage
def reads_wrong(
    units: np.ndarray, start: int, stop: int, complete: bool, known: Record, anchors: np.ndarray
) -> bool:
    """`gate.reads_wrong` of the cell `units[start:stop]`.

    A cell that is not `complete` goes on in the next block.
    """
    codes, trigrams = known.codes, known.trigrams
    give_up = spelling.GIVE_UP if stop - start > spelling.SHORT_CELL else -(1 << 30)
    words = total = anchored = first_word = rare = 0
    index, i = u64(0), start
    while not to_bitmask(load(units, i) - _FIRST_LETTER <= _LAST_LETTER - _FIRST_LETTER):
        i += LANES
        if i >= stop:  # Other scripts, addresses and numbers are passed over at this pace.
            return False
    while i <= stop:
        code = codes[units[unsigned(i)]]
        i += 1
        if code == SILENT:
            continue
        index = index << u64(6) | u64(code)
        value = i64(trigrams[index & u64(0x3FFFF)])
        anchors[unsigned(anchored)] = i
        first_word += (words == 0) & (code != 0)
        anchored, words = anchored + (value & ANCHOR), words + (value & WORD_END != 0)
        rare, total = rare + (value & RARE != 0), total + (value >> ODDS_SHIFT)
        if (words == HEAD) | (code == 0) & (total < give_up):
            break
    word_end = 0
    for anchor in anchors[:anchored]:
        if anchor - 1 > word_end:  # Once for each word, or a long one would cost its length squared.
            hashed, _, word_end = _word(units, _word_start(units, start, anchor - 1, codes), stop, codes)
            if look_up(known.triggers, hashed):
                return True
    if (
        total >= (visual_order.SUSPECT_SENTENCE if words >= visual_order.A_SENTENCE else visual_order.SUSPECT)
        or first_word >= word_gap.LONG_WORD
        or (i > stop and words and not complete)
    ):
        return True
    if total >= spelling.GIVE_UP and rare >= spelling.GIBBERISH:
        return True
    if not words or stop - start > word_order.LONGEST_CELL:
        return False
    while units[unsigned(stop - 1)] == _SPACE:
        stop -= 1
    return not known.roles[units[unsigned(stop - 1)]] & ENDING and _is_out_of_order(units, start, stop, known)


@stage
def has_word(units: np.ndarray, start: int, stop: int, known: Record) -> bool:
    return _word(units, start, stop, known.codes)[1] != 0


@stage
def _word_start(units: np.ndarray, start: int, stop: int, codes: np.ndarray) -> int:
    """Where the last word of `units[start:stop]` starts. There is one."""
    while not codes[units[unsigned(stop - 1)]] & LETTER:
        stop -= 1
    while stop > start and codes[units[unsigned(stop - 1)]]:
        stop -= 1
    return stop


@stage
def _word(units: np.ndarray, i: int, stop: int, codes: np.ndarray) -> tuple[int, int, int]:
    """The next word from `i` on: its hash, `language.ends` of it, and its end. Zeros if there is none."""
    while i < stop and not codes[units[unsigned(i)]] & LETTER:
        i += 1
    hashed = first_two = last = u64(0)
    while i < stop and codes[units[unsigned(i)]]:
        if codes[units[unsigned(i)]] != SILENT:
            last = u64(codes[units[unsigned(i)]])
            hashed = (hashed + last) * MULTIPLIER
            first_two = first_two if first_two >> u64(6) else first_two << u64(6) | last
        i += 1
    return hashed, first_two << u64(6 if first_two >> u64(6) else 12) | last, i


@stage
def _is_out_of_order(units: np.ndarray, start: int, stop: int, known: Record) -> bool:
    """`word_order.odds`, as far as the head of the cell."""
    codes, roles, pairs, classes = known.codes, known.roles, known.pairs, known.classes
    hashed, ends, _ = _word(units, _word_start(units, start, stop, codes), stop, codes)
    total = i64(pairs[(look_up(classes, hashed) or known.classes_by_ends[ends]) * language.CLASSES])
    space = start
    while space < stop and units[unsigned(space)] != _SPACE:
        space += 1
    if (roles[units[unsigned(start)]] | roles[units[unsigned(max(space - 1, start))]]) & STOP:
        total += word_order.STOP_FIRST
    left = 0
    for words in range(HEAD):
        hashed, ends, start = _word(units, start, stop, codes)
        if not ends:
            return words >= turned_line.FEWEST_WORDS and total >= word_order.PROVEN
        right = look_up(classes, hashed) or known.classes_by_ends[ends]
        total += pairs[unsigned(left * language.CLASSES + right)]
        left = right
        if total < word_order.GIVE_UP:
            return False
    return total >= word_order.PROMISING
