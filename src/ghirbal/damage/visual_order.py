"""`visual-order`: text stored left to right, as it is drawn.

Forms show it by how they join. Plain letters show it by their statistics.
"""

import re
from collections.abc import Callable, Iterator

from ghirbal.damage import joining, reorder, spelling
from ghirbal.damage.characters import RIGHT_TO_LEFT
from ghirbal.damage.fields import fields
from ghirbal.damage.finding import Finding, Note, Support, apply
from ghirbal.damage.spelling import ODDS_SHIFT
from ghirbal.damage.tables import NAT

RULE = "visual-order"

#: No plain line is looked at unless the trigram odds of its first words reach this. The screen tests the same sum.
SUSPECT = 5 * NAT
# Trigram odds that need no second opinion. A reversed word gives about 5 nats.
_SURE, _SURE_A_WORD = 24 * NAT, 3 * NAT
# Trigram odds and the lexicon's together. See benchmarks/repair_quality.py for what this lets through.
_PROVEN = 22 * NAT
_MOST_FOR_A_WORD = 14 * NAT
# A stretch of words that reads this much better forwards is correct text inside a reversed line.
_FORWARD_STRETCH = 12 * NAT
_FORWARD_WORD = -3 * NAT << ODDS_SHIFT

_WORD = re.compile(f"[{RIGHT_TO_LEFT}]+")
_JOINED_PLAIN = re.compile(rb"p[pq]")


def _stretches(odds: list[int]) -> Iterator[tuple[int, int, int]]:
    """The first and last index and the sum of each run of odds that no long setback interrupts."""
    first = last = total = best = 0
    for at, value in enumerate([*odds, -_FORWARD_STRETCH]):
        if total <= 0:
            first = at
        total += value
        if total > best:
            best, last = total, at
        elif total <= max(best - _FORWARD_STRETCH, 0):
            if best:
                yield first, last, best
            total = best = 0


def _restore(cell: str, restore: Callable[[str], str]) -> str:
    return apply(cell, [(start, end, restore(cell[start:end])) for start, end in fields(cell)])


def _restore_stretches(field: str, odds_of: Callable[[str], int], enough: int) -> str:
    """Reverse only the words that are reversed, in a field that may also hold correct ones."""
    words = list(_WORD.finditer(field))
    odds = [odds_of(word[0]) for word in words]
    if sum(odds) > 0 and min(odds) >= 0:
        return reorder.to_logical(field)
    spans = [(words[a].start(), words[b].end()) for a, b, total in _stretches(odds) if total >= enough]
    return apply(field, [(start, end, reorder.to_logical(field[start:end])) for start, end in spans])


def _word_odds(keys: list[bytes]) -> int:
    """The lexicon's opinion. Each word counts once and only so much, so one odd name decides nothing."""
    return sum(
        max(-_MOST_FOR_A_WORD, min(spelling.cost(key) - spelling.cost(key[::-1]), _MOST_FOR_A_WORD))
        for key in set(keys)
        if len(key) <= spelling.LONGEST_WORD
    )


def _is_proven(keys: list[bytes], odds: int, support: Support) -> bool:
    if odds >= _SURE and odds >= _SURE_A_WORD * len(keys) and len(set(keys[:8])) > 3:
        return True
    if RULE in support:
        return _word_odds(keys) + odds >= NAT
    if odds < SUSPECT or odds < len(keys) * NAT // 2:
        return False
    distinct = sum(map(spelling.read, set(keys))) >> ODDS_SHIFT
    return distinct + _word_odds(keys) >= _PROVEN and any(
        len(key) > 2 and spelling.known_cost(key[::-1]) is not None for key in keys
    )


def _reads_forwards_in_part(readings: list[int]) -> bool:
    if min(readings) > _FORWARD_WORD:
        return False
    forward = [-(reading >> ODDS_SHIFT) for reading in readings]
    return any(total >= _FORWARD_STRETCH and last > first for first, last, total in _stretches(forward))


def find(cell: str, keys: list[bytes], support: Support) -> list[Finding]:
    """A reversed line of plain letters."""
    readings = list(map(spelling.read, keys))
    odds = sum(readings) >> ODDS_SHIFT
    if not _is_proven(keys, odds, support):
        return []
    if _reads_forwards_in_part(readings):
        logical = _restore(cell, lambda field: _restore_stretches(field, spelling.reversal_odds, _SURE))
    else:
        logical = _restore(cell, reorder.to_logical)
    if logical == cell:
        return []
    evidence = f"The letters read better backwards, with log odds of {odds // NAT}."
    return [Finding(RULE, 0, len(cell), evidence, logical, "", {"reversed_words": len(keys)})]


def _odds_by_joins(word: str) -> int:
    shape = joining.shapes(word)
    forward, backward = joining.directions(shape)
    if forward != backward:
        return _FORWARD_STRETCH if backward > forward else -_FORWARD_STRETCH
    # Plain letters that would have joined were not shaped with the rest, so were not reversed with it.
    if _JOINED_PLAIN.search(shape) and spelling.reversal_odds(word) <= 0:
        return -_FORWARD_STRETCH
    return 1


def among_forms(cell: str, shape: bytes) -> tuple[str, list[Note]]:
    """A shaped cell in logical order, still shaped."""
    forward, backward = joining.directions(shape)
    if backward < 2 or (backward <= forward and backward < 4):
        return cell, []
    if forward or b"pp" in shape or b"pq" in shape:
        logical = _restore(cell, lambda field: _restore_stretches(field, _odds_by_joins, _FORWARD_STRETCH))
    else:
        logical = _restore(cell, reorder.to_logical)
    if logical == cell:
        return cell, []
    evidence = f"{backward} of {forward + backward} ends of joined forms fit only when read backwards."
    return logical, [(RULE, evidence, {})]
