"""Read brackets that a PDF names for their look, so that they face outwards."""

import re
from functools import partial

from ghirbal.damage import punctuation
from ghirbal.damage.alphabet import ARABIC
from ghirbal.damage.cell import OF_PDFIUM, Cell
from ghirbal.damage.document import DRAWN, EXTRACTED, TYPED, Document, Proof
from ghirbal.damage.habit import Found
from ghirbal.damage.punctuation import LATIN
from ghirbal.damage.run_order.reading import DIGITS_AND_LATIN, Reading, is_prose, repaired, with_habit
from ghirbal.damage.signs import EDGE, SLIP, Sign, searcher
from ghirbal.damage.tables import NAT

SIGNS = (
    Sign(")]", before=(" " + EDGE,), after=(ARABIC + DIGITS_AND_LATIN,)),
    Sign("»", before=(" " + EDGE,), after=(ARABIC + DIGITS_AND_LATIN,), strength=SLIP),
    Sign("(", before=(ARABIC,) * 3, after=(" .،" + EDGE,), strength=SLIP),
)
_shows_sign = searcher(*SIGNS)

# A pair that faces outwards gains about 15 nats, and one bracket 5.
_PROOF = Proof(12, 7, 3)
_A_LONE_BRACKET, _A_MOVED_SPACE = 3 * NAT, 2 * NAT
_DEEPEST = 3
_PAIRS = "()", "[]", "«»"
_OF_KIND = {pair: re.compile(f"[{re.escape(pair)}]") for pair in _PAIRS}
# A line with more is a book, or no prose.
_MOST_BRACKETS = 200
_IS_LATIN = re.compile(f"[{LATIN}]")
# Other tools turn a pair outwards too, but leave the space before it where it was.
_PAIR_OF_PDFIUM = re.compile(rf"[{ARABIC}]\) [{ARABIC}][^()]*[{ARABIC}]\( [{ARABIC}]")
# Faces, and the open intervals of French and Maghrebi mathematics.
_FACE = re.compile(r"[:;=]-?[()]|[()]-?[:;=](?! )")
_INTERVAL = re.compile(r"\][^ ]{1,20} ?[،,؛;] ?[^ ]{1,20}\[")


def _after(depth: int, gap: str, pair: str) -> tuple[int, int]:
    """How many brackets are open after a gap, and how many of its own closed nothing."""
    lone = 0
    for char in gap:
        depth += (char == pair[0]) - (char == pair[1])
        if depth < 0 or depth > _DEEPEST:
            depth, lone = min(max(depth, 0), _DEEPEST), lone + 1
    return depth, lone


def _options(before: str, gap: str, after: str, pair: str) -> dict[str, int]:
    """The readings of a gap, and what each costs."""
    prices = {gap: 0}
    # Between Latin words every tool leaves them alone.
    if not (_FACE.search(gap) or (_IS_LATIN.search(before) and _IS_LATIN.search(after))):
        mirrored = gap.translate(str.maketrans(pair, pair[::-1]))
        if len(gap) == 2 and before and after:  # pdfium also puts the space on the other side.
            prices = dict.fromkeys((gap[::-1], mirrored[::-1]), _A_MOVED_SPACE)
        prices |= {mirrored: 0, gap: 0}
    return {option: price + punctuation.cost(before + option + after) for option, price in prices.items()}


def _likeliest(line: str, pair: str) -> Reading:
    """What a line gains with one kind of bracket read both ways, and its likeliest reading.

    This is the Viterbi path through the number of open brackets.
    """
    if (pair == "[]" and _INTERVAL.search(line)) or line.count(pair[0]) + line.count(
        pair[1]
    ) > _MOST_BRACKETS:
        return 0, line
    parts = ["", *punctuation.TOKEN.split(line), ""]
    places = [at for at in range(1, len(parts), 2) if pair[0] in parts[at] or pair[1] in parts[at]]
    paths: dict[int, tuple[int, list[str]]] = {0: (0, [])}
    given = given_depth = 0
    for at in places:
        options, before, paths = _options(parts[at - 1], parts[at], parts[at + 1], pair), paths, {}
        for depth, (so_far, chosen) in before.items():
            for option, price in options.items():
                now, lone = _after(depth, option, pair)
                cost = so_far + price + _A_LONE_BRACKET * lone
                if now not in paths or cost < paths[now][0]:
                    paths[now] = cost, [*chosen, option]
        given_depth, lone = _after(given_depth, parts[at], pair)
        given += options[parts[at]] + _A_LONE_BRACKET * lone
    cost, chosen = min((cost + _A_LONE_BRACKET * depth, chosen) for depth, (cost, chosen) in paths.items())
    for at, option in zip(places, chosen, strict=True):
        parts[at] = option
    return given + _A_LONE_BRACKET * given_depth - cost, "".join(parts)


def read(pair: str, cell: Cell) -> Reading:
    has_one = pair[0] in cell.text or pair[1] in cell.text
    return _likeliest(cell.text, pair) if has_one and is_prose(cell.text) else (0, cell.text)


def _is_suspect(document: Document, line: str, pair: str) -> bool:
    lone = "".join(_OF_KIND[pair].findall(line)).replace(pair, "")
    if not lone or document.origin == EXTRACTED:
        return bool(lone)
    # Elsewhere, only a closing bracket without a partner before an opening one is cause to look.
    # On a page, its partner may be on another line.
    faces_outwards = pair[::-1] in lone or (document.is_printed and (len(lone) > 1 or _shows_sign(line)))
    return faces_outwards and (document.origin != TYPED or _shows_sign(line))


def _all_close_something(cells: list[Cell], pair: str) -> bool:
    """Whether they do once the lines of a page are read as one."""
    return not _after(
        0, "".join([char for cell in cells for char in _OF_KIND[pair].findall(cell.text)]), pair
    )[1]


def find(document: Document) -> Found:
    for pair in _PAIRS[:2] if document.origin == TYPED else _PAIRS:  # Some people type guillemets outwards.
        cells = [cell for cell in document.doubted() if pair[0] in cell.text or pair[1] in cell.text]
        suspects = [cell for cell in cells if _is_suspect(document, cell.text, pair)]
        if suspects and not (document.origin == DRAWN and _all_close_something(cells, pair)):
            readings = with_habit(document, partial(read, pair), _PROOF, suspects)
            if document.origin != TYPED:
                document.came_from(EXTRACTED, len(readings))
            for cell, (_, line) in readings.items():
                if _PAIR_OF_PDFIUM.search(cell.text):
                    cell.habits.add(OF_PDFIUM)
                yield repaired(cell, line, "The brackets face outwards.", "outward_brackets")
