"""The screen's search for the rules' signs.

Vectors first find the places where a sign may stand, and each of those is then tested exactly.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from itertools import pairwise
from string import ascii_letters, digits
from typing import Any

import numpy as np

from ghirbal.damage import engine
from ghirbal.damage.alphabet import ARABIC
from ghirbal.damage.characters import HARAKAT, between
from ghirbal.damage.signs import EDGE, REACH, SURE, Sign
from ghirbal.kernels.compiled import i64, stage, u8, u16, u32, u64, unsigned
from ghirbal.kernels.decode import LINE_FEED, NARROWED, RARE, narrow, units_of
from ghirbal.kernels.records import Record, layout, zeros
from ghirbal.kernels.shuffles import table_lookup
from ghirbal.kernels.vectors import (
    LANES,
    Memory,
    Vector,
    full,
    load,
    operation,
    store,
    to_bitmask,
    trailing_zeros,
    where,
)

# Too frequent to test each one. Vectors look at the neighbours of such an anchor too.
_EASTERN = between((0x679, 0x6FF))
_FREQUENT = frozenset(ARABIC + HARAKAT + _EASTERN + ascii_letters + digits + " .,،")
# `narrow` takes these for rare, which they are not in Persian or in the Qur'an. They share the tilde's byte.
_EASTERN_BYTE = ord("~")
_SIGNS_A_GROUP = 32
STRENGTH_BITS = SURE.bit_length()
# A class is taken for this many ranges of bytes at most, which may hold more than it does.
_MOST_RANGES = 4
_NARROWED_OF = {unit: place for place, unit in enumerate(NARROWED.tolist())}
_NARROWED_OF |= dict.fromkeys(range(0x680, 0x700), _EASTERN_BYTE)


def _classes(sign: Sign) -> dict[int, str]:
    """By distance from the anchor. In a block, a cell's edge is the character that ends a cell."""
    assert max(len(sign.before), len(sign.after)) <= REACH
    places = enumerate((*sign.before, sign.anchor, *sign.after), -len(sign.before))
    return {place: chars + engine.BREAKS * (EDGE in chars) for place, chars in places}


def sign_layout(signs: Sequence[Sign]) -> np.dtype:
    """Each sign is a bit, in as many groups as there is need for."""
    shape = (-(-len(signs) // _SIGNS_A_GROUP), 2 * REACH + 1)
    return layout(
        takes=(u32, (*shape, 1 << 16)),  # By group, place and unit: the signs that have the unit there.
        unsaid=(u32, shape),  # By group and place: the signs that take any unit there.
        traits=(u64, (shape[0], _SIGNS_A_GROUP)),  # By group and sign: its strength and its tag, as bits.
        # A bit for each result of `narrow` that may anchor a sign, and the masks to test one.
        notable=(u8, 32),
        powers=(u8, 16),
    )


def sign_table(signs: Sequence[Sign], also_notable: str = "", tags: Mapping[Sign, int] = {}) -> np.ndarray:
    """An array of one record. It is filled in place, since few of its pages are ever touched.

    `shows_sign` gives a sign's tag in the bits above its strength.
    """
    made = zeros(sign_layout(signs))
    takes, unsaid = made["takes"][0], made["unsaid"][0]
    unsaid[:] = ~u32(0)
    for number, sign in enumerate(signs):
        group, bit = number // _SIGNS_A_GROUP, u32(1 << number % _SIGNS_A_GROUP)
        made["traits"][0, group, number % _SIGNS_A_GROUP] = tags.get(sign, 0) << STRENGTH_BITS | sign.strength
        for place, chars in _classes(sign).items():
            takes[group, REACH + place, units_of(chars)] |= bit
            unsaid[group, REACH + place] &= ~bit
    anchors = "".join(sign.anchor for sign in signs if _FREQUENT.isdisjoint(sign.anchor))
    units = np.zeros(1 << 16, bool)
    units[units_of(anchors + also_notable)] = units[RARE] = True
    made["notable"] = np.packbits(units[NARROWED], bitorder="little")
    made["powers"] = np.tile(1 << np.arange(8), 2)
    return made


@stage
def narrow_block(units: np.ndarray, size: int, narrowed: np.ndarray) -> None:
    """Write a byte for each unit at `narrowed[LANES:]`, with the edge of a cell on both sides."""
    edges = full(u8(LINE_FEED), LANES)
    store(narrowed, 0, edges)
    for i in range(0, size, LANES):
        some = load(units, i)
        store(narrowed, LANES + i, where(some - 0x680 < 0x80, _EASTERN_BYTE, narrow(some)))
    for spare in (1, 2):
        store(narrowed, size + spare * LANES, edges)


def notable_lanes(signs: Sequence[Sign]) -> Callable[[np.ndarray, int, Record], Any]:
    """A stage that says which units from `i` on may anchor one of the signs, or are otherwise notable."""
    may_show_frequent_sign = _comparisons([sign for sign in signs if not _FREQUENT.isdisjoint(sign.anchor)])

    @stage
    def notable(narrowed: np.ndarray, i: int, known: Record) -> Any:
        some = load(narrowed, LANES + i)
        listed = table_lookup(known.notable, some >> 3) & table_lookup(known.powers, some & 7) != 0
        return to_bitmask(listed | may_show_frequent_sign(narrowed, LANES + i))

    return notable


def _ranges(chars: str) -> tuple[tuple[int, int], ...]:
    """The first and last of each range of `narrow`'s results. The widest gaps between them are kept."""
    members = sorted({_NARROWED_OF.get(ord(char), RARE) for char in chars})
    # The few characters between the letters of the alphabet are not worth a range.
    narrowest = 1 + len(members) // 5
    gaps = [(low, high) for low, high in pairwise(members) if high - low > narrowest]
    gaps.sort(key=lambda gap: gap[0] - gap[1])
    edges = [members[0], *(edge for gap in sorted(gaps[: _MOST_RANGES - 1]) for edge in gap), members[-1]]
    return tuple(zip(edges[::2], edges[1::2], strict=True))


def _comparisons(signs: Sequence[Sign]) -> Any:
    """The signs, compiled in as comparisons. As loops in a stage this takes five times as long."""

    def build(builder: Any, narrowed: Memory, i: Any) -> Any:
        kind = Vector(8, LANES).llvm

        def has(place: int, chars: str) -> Any:
            near = narrowed.load(builder.add(i, i.type(place)), kind)
            spans = [(kind([low] * LANES), kind([high - low] * LANES)) for low, high in _ranges(chars)]
            within = (builder.icmp_unsigned("<=", builder.sub(near, low), span) for low, span in spans)
            return reduce(builder.or_, within)

        each = (reduce(builder.and_, [has(*near) for near in _classes(sign).items()]) for sign in signs)
        return reduce(builder.or_, each, Vector(1, LANES).llvm(None))

    return operation(lambda narrowed, i: (Vector(1, LANES), build))


@stage
def shows_sign(units: np.ndarray, i: int, size: int, known: Record) -> int:
    """The traits of the signs that `units[i]` anchors, as bits. Beyond `size` lies a cell's edge."""
    shown = 0
    for group in range(len(known.takes)):
        signs = known.takes[group, REACH, units[unsigned(i)]]
        # The nearest neighbours first, which nearly always settle it.
        for step in (1, -1, 2, -2, 3, -3):
            if not signs:
                break
            unit = units[unsigned(i + step)] if 0 <= i + step < size else u16(LINE_FEED)
            signs &= known.takes[group, REACH + step, unit] | known.unsaid[group, REACH + step]
        while signs:
            shown |= i64(known.traits[group, trailing_zeros(u64(signs))])
            signs &= signs - u32(1)
    return shown
