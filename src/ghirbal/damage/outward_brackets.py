"""Read brackets that a PDF names for their look, so that they face outwards."""

import re

from ghirbal.damage import brackets, punctuation
from ghirbal.damage.punctuation import IN_WORD, LATIN
from ghirbal.damage.tables import NAT

_A_LONE_BRACKET = 3 * NAT
_IS_LATIN = re.compile(f"[{LATIN}]")
_IS_ARABIC = re.compile(f"[{IN_WORD}]")
# Faces, and the open intervals of French and Maghrebi mathematics.
_FACE = re.compile(r"[:;=]-?[()]|[()]-?[:;=](?! )")
_INTERVAL = re.compile(r"\][^ ]{1,20} ?[،,؛;] ?[^ ]{1,20}\[")


def _cost(line: str, pair: str) -> int:
    depth = lone = 0
    for bracket in re.findall(f"[{re.escape(pair)}]", line):
        depth += 1 if bracket == pair[0] else -1
        if depth < 0:
            depth, lone = 0, lone + 1
    return punctuation.cost(line) + _A_LONE_BRACKET * (lone + depth)


def likeliest(line: str, pair: str) -> tuple[int, str]:
    """What a line gains with one kind of bracket turned round, and the line so. The gain may be a loss."""
    if pair == "[]" and _INTERVAL.search(line):
        return 0, line
    parts = ["", *punctuation.TOKEN.split(line), ""]
    turned, each_its_best, mirror = parts[:], parts[:], str.maketrans(pair, pair[::-1])
    for at in range(1, len(parts), 2):
        before, gap, after = parts[at - 1 : at + 2]
        if (mirrored := gap.translate(mirror)) == gap or _FACE.search(gap):
            continue
        if _IS_LATIN.search(before) and not _IS_ARABIC.match(after) and _IS_LATIN.search(after):
            continue  # Between Latin words every tool leaves them alone.
        # pdfium also puts the space on the other side of an opening bracket.
        options = (mirrored, mirrored[::-1]) if len(gap) == 2 and before and after else (mirrored,)
        turned[at] = min(options, key=lambda option: punctuation.cost(before + option + after))
        each_its_best[at] = min(gap, turned[at], key=lambda option: punctuation.cost(before + option + after))
    readings = {"".join(turned), "".join(each_its_best)} - {line}
    if not readings:
        return 0, line
    cost, best = min((_cost(reading, pair), reading) for reading in readings)
    return _cost(line, pair) - cost, best


def faces_outwards(line: str, pair: str) -> bool:
    """Whether a closing bracket that has no partner comes before an opening one that has none."""
    if pair == "«»":
        return 0 <= line.find("»") < line.find("«")
    lone = "".join(line[at] for at in brackets.unpaired(line))
    return pair[::-1] in lone
