"""`visual-order`: text stored left to right, as it is drawn.

Forms show it by how they join. Plain letters show it by their statistics.
"""

import re
from collections.abc import Iterator

from ghirbal.damage import joining, reorder, spelling
from ghirbal.damage.alphabet import spell
from ghirbal.damage.characters import RIGHT_TO_LEFT
from ghirbal.damage.finding import Finding, Note, Support
from ghirbal.damage.spelling import ODDS_SHIFT
from ghirbal.damage.tables import NAT

RULE = "visual-order"

#: No plain line is looked at unless its trigram odds reach this. The screen tests the same sum.
SUSPECT = 4 * NAT
_SURE = 24 * NAT
_SURE_A_WORD = 3 * NAT
_PROVEN = 11 * NAT
_MOST_FOR_A_WORD = 14 * NAT
# A stretch of words that reads this much better forwards is correct text inside a reversed line.
_FORWARD_STRETCH = 12 * NAT

_TOKEN = re.compile(r"\S+")
_HAS_RTL = re.compile(f"[{RIGHT_TO_LEFT}]")
_JOINED_PLAIN = re.compile(rb"p[pq]")
# A string in code or JSON, or the text between two tags.
_FIELD = re.compile(
    r"""(?:[=:,(\[{]|^\s*\w*)\s?[a-z]?(?:"((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)')|[\w"/]>([^<>]++)(?=</?\w)"""
)


def _restore(cell: str) -> str:
    """Undo the order of a cell, field by field where all its Arabic lies in strings or between tags."""
    if '"' in cell or "'" in cell or "</" in cell:
        spans = [field.span(field.lastindex or 0) for field in _FIELD.finditer(cell)]
        if spans and not _HAS_RTL.search(_FIELD.sub("", cell)):
            return _restore_spans(cell, [span for span in spans if _HAS_RTL.search(cell, *span)])
    return reorder.to_logical(cell)


def _restore_spans(cell: str, spans: list[tuple[int, int]]) -> str:
    pieces, done = [], 0
    for start, end in spans:
        pieces += [cell[done:start], reorder.to_logical(cell[start:end])]
        done = end
    return "".join(pieces) + cell[done:]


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


def _reversed_spans(tokens: list[re.Match[str]], odds: list[int], enough: int) -> list[tuple[int, int]]:
    return [(tokens[a].start(), tokens[b].end()) for a, b, total in _stretches(odds) if total >= enough]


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
    return _word_odds(keys) >= _PROVEN and any(
        len(key) > 2 and spelling.known_cost(key[::-1]) is not None for key in keys
    )


def find(cell: str, keys: list[bytes], readings: list[int], support: Support) -> list[Finding]:
    """A reversed line of plain letters."""
    odds = sum(readings) >> ODDS_SHIFT
    if not _is_proven(keys, odds, support):
        return []
    forward = (
        [-(reading >> ODDS_SHIFT) for reading in readings] if min(readings) < -4 * NAT << ODDS_SHIFT else []
    )
    if any(total >= _FORWARD_STRETCH and last > first for first, last, total in _stretches(forward)):
        tokens = list(_TOKEN.finditer(cell))
        spans = _reversed_spans(tokens, [spelling.reversal_odds(token[0]) for token in tokens], _SURE)
        logical = _restore_spans(cell, spans)
    else:
        logical = _restore(cell)
    if logical == cell:
        return []
    evidence = f"The letters read better backwards, with log odds of {odds // NAT}."
    return [Finding(RULE, 0, len(cell), evidence, logical, "", {"words": len(keys)})]


def _token_odds(token: str) -> int:
    shape = joining.shapes(token)
    forward, backward = joining.directions(shape)
    if forward != backward:
        return _FORWARD_STRETCH if backward > forward else -_FORWARD_STRETCH
    if _JOINED_PLAIN.search(shape):
        return 1 if spelling.reversal_odds(token) >= SUSPECT else -_FORWARD_STRETCH
    return 1 if shape.strip() else 0


def among_forms(cell: str, shape: bytes, support: Support) -> tuple[str, list[Note]]:
    """A shaped cell in logical order, still shaped."""
    forward, backward = joining.directions(shape)
    if backward < 2 or (backward <= forward and backward < 4):
        return cell, []
    if forward or _JOINED_PLAIN.search(shape):
        tokens = list(_TOKEN.finditer(cell))
        odds = [_token_odds(token[0]) for token in tokens]
        whole = min(odds) >= 0 and backward > forward
        logical = (
            _restore(cell) if whole else _restore_spans(cell, _reversed_spans(tokens, odds, _FORWARD_STRETCH))
        )
    else:
        logical = _restore(cell)
    if logical == cell:
        return cell, []
    evidence = f"{backward} of {forward + backward} joins between forms fit only when read backwards."
    return logical, [(RULE, evidence, {})]
