"""Brackets in visual order, which some implementations of the bidi algorithm mirror and others do not."""

import re
import sys

from ghirbal.damage.characters import RIGHT_TO_LEFT

_OPENERS, _CLOSERS = "([{«", ")]}»"
BRACKET = re.compile(r"[()\[\]{}«»]")
_PAIRING = re.compile(r"[()\[\]]")
_MIRROR = str.maketrans("()[]{}«»<>‹›≤≥", ")(][}{»«><›‹≥≤")
_LATIN_RUN = re.compile(r"[A-Za-z](?:.*[^\W_])?")
# Inside a Latin run, every implementation leaves them alone.
_LATIN_PAIR = re.compile(f"[(\\[](?:(?<=[A-Za-z0-9].)|(?<=[A-Za-z0-9] .))[^{RIGHT_TO_LEFT}()\\[\\]]*+[)\\]]")
# Nothing but mirroring gives a pair that holds Arabic and stands free.
_PLAIN_PAIR = re.compile(f"[(\\[«](?<!\\w.)[{RIGHT_TO_LEFT}][^()\\[\\]«»]*+(?<! )[)\\]»](?!\\w)")
_ENOUGH = 2000


def were_mirrored(visual: str) -> bool:
    """Whether the brackets pair up and face their contents, as they do once mirrored."""
    if not (first := BRACKET.search(visual)) or _PLAIN_PAIR.match(visual, first.start()):
        return True
    text = f" {_LATIN_PAIR.sub('', visual[:_ENOUGH])} "
    facing = 0
    # Each kind's depth and its lowest and highest: mirrored brackets never close before they open.
    depths = {opener: [0] for opener in _OPENERS}
    for bracket in BRACKET.finditer(text):
        before, char, after = text[bracket.start() - 1], bracket[0], text[bracket.end()]
        step = 1 if char in _OPENERS else -1
        facing += step * ((before == " ") + after.isalnum() - (after == " ") - before.isalnum())
        depth = depths[char if step > 0 else char.translate(_MIRROR)]
        depth.append(depth[-1] + step)
    # Brackets without a partner if not mirrored, less those without one if mirrored.
    pairing = sum(max(depth) + min(depth) - depth[-1] for depth in depths.values())
    return 3 * pairing + facing >= -1


def mirror(text: str) -> str:
    return text.translate(_MIRROR)


def mirror_outside_latin(island: str) -> str:
    """Mirror what a mirroring implementation would have."""
    run = _LATIN_RUN.search(island)
    if run is None:
        return island.translate(_MIRROR)
    start, end = run.span()
    for opener, closer in zip(_OPENERS[:3], _CLOSERS, strict=False):
        if run[0].count(opener) > run[0].count(closer):
            end = max(end, island.find(closer, end) + 1)
    return island[:start].translate(_MIRROR) + island[start:end] + island[end:].translate(_MIRROR)


def lone(text: str) -> int:
    """How many round and square brackets have no partner."""
    return len(unpaired(text))


def unpaired(text: str, start: int = 0, end: int = sys.maxsize) -> list[int]:
    """The places of the round and square brackets that have no partner in `text[start:end]`."""
    places: list[int] = []
    for bracket in _PAIRING.finditer(text, start, end):
        if places and text[places[-1]] + bracket[0] in ("()", "[]"):
            places.pop()
        else:
            places.append(bracket.start())
    return places
