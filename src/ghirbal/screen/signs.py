"""The screen's search for the rules' signs.

Vectors first find the places where a sign may stand, and each of those is then tested exactly.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from string import ascii_letters, digits
from typing import Any

import numpy as np

from ghirbal.damage import engine
from ghirbal.damage.alphabet import ARABIC
from ghirbal.damage.characters import HARAKAT
from ghirbal.damage.signs import EDGE, REACH, Sign
from ghirbal.kernels.compiled import at, stage, u16
from ghirbal.kernels.decode import LINE_FEED, NARROWED, RARE, units_of
from ghirbal.kernels.records import Record
from ghirbal.kernels.shuffles import translate
from ghirbal.kernels.vectors import LANES, Memory, Vector, load, operation

# Too frequent to test each one. Vectors look at the neighbours of such an anchor too.
_FREQUENT = frozenset(ARABIC + HARAKAT + ascii_letters + digits + " .,،")
_SIGNS_A_GROUP = 32
# A class is taken for this many ranges of bytes at most, which may hold more than it does.
_MOST_RANGES = 4
_NARROWED_OF = {unit: place for place, unit in enumerate(NARROWED.tolist())}


def _classes(sign: Sign) -> dict[int, str]:
    """By distance from the anchor. In a block, a cell's edge is the character that ends a cell."""
    assert max(len(sign.before), len(sign.after)) <= REACH
    places = enumerate((*sign.before, sign.anchor, *sign.after), -len(sign.before))
    return {place: chars + engine.BREAKS * (EDGE in chars) for place, chars in places}


def sign_tables(signs: Sequence[Sign]) -> dict[str, np.ndarray]:
    """Each sign is a bit, in as many groups as there is need for."""
    shape = (-(-len(signs) // _SIGNS_A_GROUP), 2 * REACH + 1)
    takes, unsaid = np.zeros((*shape, 1 << 16), np.uint32), np.full(shape, ~np.uint32(0))
    for number, sign in enumerate(signs):
        group, bit = number // _SIGNS_A_GROUP, np.uint32(1 << number % _SIGNS_A_GROUP)
        for place, chars in _classes(sign).items():
            takes[group, REACH + place, units_of(chars)] |= bit
            unsaid[group, REACH + place] &= ~bit
    anchors = "".join(sign.anchor for sign in signs if _FREQUENT.isdisjoint(sign.anchor))
    notable = np.isin(NARROWED, units_of(anchors + engine.BREAKS + EDGE))
    notable[RARE] = True
    return {
        "takes": takes,  # By group, place and unit: the signs that have the unit there.
        "unsaid": unsaid,  # By group and place: the signs that take any unit there.
        # A bit for each result of `narrow` that may anchor a sign or end a cell, and the masks to test one.
        "notable": np.packbits(notable, bitorder="little"),
        "powers": np.tile(1 << np.arange(8), 2).astype(np.uint8),
    }


@stage
def notable(narrowed: np.ndarray, i: int, known: Record) -> Any:
    """Which lanes from `narrowed[i]` on may anchor a sign, end a cell or hold a rare character."""
    common = load(narrowed, i)
    listed = translate(known.notable, common >> 3) & translate(known.powers, common & 7) != 0
    return listed | _may_show_frequent_sign(narrowed, i)


def _ranges(chars: str) -> tuple[tuple[int, int], ...]:
    """The first and last of each range of `narrow`'s results. The widest gaps between them are kept."""
    members = sorted({_NARROWED_OF.get(ord(char), RARE) for char in chars})
    gaps = sorted((pair for pair in pairwise(members) if pair[1] > pair[0] + 1), key=lambda g: g[0] - g[1])
    edges = [members[0], *(edge for gap in sorted(gaps[: _MOST_RANGES - 1]) for edge in gap), members[-1]]
    return tuple(zip(edges[::2], edges[1::2], strict=True))


@operation
def _may_show_frequent_sign(narrowed: Any, i: Any) -> Any:
    """The signs are compiled in as comparisons. As loops in a stage this takes five times as long."""

    def build(builder: Any, narrowed: Memory, i: Any) -> Any:
        kind = Vector(8, LANES).llvm

        def has(place: int, chars: str) -> Any:
            near = narrowed.load(builder.add(i, i.type(place)), kind)
            spans = [(kind([low] * LANES), kind([high - low] * LANES)) for low, high in _ranges(chars)]
            within = (builder.icmp_unsigned("<=", builder.sub(near, low), span) for low, span in spans)
            return reduce(builder.or_, within)

        each = (
            reduce(builder.and_, [has(*near) for near in _classes(sign).items()])
            for sign in engine.SIGNS
            if not _FREQUENT.isdisjoint(sign.anchor)
        )
        return reduce(builder.or_, each, Vector(1, LANES).llvm(None))

    return Vector(1, LANES), build


@stage
def shows_sign(units: np.ndarray, i: int, size: int, known: Record) -> bool:
    """Whether `units[i]` anchors a sign. Beyond `units[:size]` lies a cell's edge."""
    for group in range(len(known.takes)):
        signs = known.takes[group, REACH, units[at(i)]]
        # The nearest neighbours first, which nearly always settle it.
        for step in (1, -1, 2, -2, 3, -3):
            if not signs:
                break
            unit = units[at(i + step)] if 0 <= i + step < size else u16(LINE_FEED)
            signs &= known.takes[group, REACH + step, unit] | known.unsaid[group, REACH + step]
        if signs:
            return True
    return False
