"""What a line shows of being out of order or in pieces, as the features of a linear model.

A *clue* is the name of a feature. Its first word is its kind, and no clue holds a word of the text. A cost or
a gain is cut into steps, each of which is a clue, so the model needs no threshold of ours.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from ghirbal.damage import brackets, language, legibility, marks, punctuation
from ghirbal.damage.alphabet import spell
from ghirbal.damage.characters import CONTROLS
from ghirbal.damage.detached_marks import STRAY_MARK
from ghirbal.damage.font_habits.spellings import strangeness
from ghirbal.damage.hashed import ABSENT
from ghirbal.damage.language import LATIN, NUMBER, OTHER_TOKENS, STOP
from ghirbal.damage.line_forms import INDENT
from ghirbal.damage.memo import remembered
from ghirbal.damage.model import LOOPS
from ghirbal.damage.tables import NAT

Clues = tuple[str, ...]

# Below this cost a word of three letters or more is common, and so no clue.
_COMMON = 10 * NAT
# Two words that gain less as one are no clue either.
_AS_ONE = 4 * NAT
_HAMZAS, _ALEF = spell("أ إ").split(), spell("ا")
_JUNK = re.compile(f"[{CONTROLS}{legibility.NAMES_OF_GLYPHS}\u061d\ue000-\uf8ff\ufffd-\uffff]|\\(cid:")
_ENDS_A_SENTENCE = ".:!؟"
# A bullet from a symbol font, the gap between two columns, and a terminal's colours.
_FOR_THE_EYE = re.compile(r"^ *+[\uf000-\uf0ff] *|(?<= ) {2,}|\x1b\[[0-9;]*m")
# Extractors double the space after a number or a Latin word. Justified text has it doubled anywhere.
_SPACED_OUT, _SPACES = re.compile(r"  (?<=[^ \dA-Za-z]..)[^ ]"), re.compile("  +")
_ISLANDS = NUMBER, LATIN


class Line(NamedTuple):
    #: Its gaps and tokens in turn, without the spaces at its ends.
    parts: list[str]
    #: The clues of each part.
    in_parts: list[Clues]
    #: Those of its length, its edges and the order of its words.
    of_the_whole: list[str]


def _step(value: int, nats: float, lowest: int, highest: int) -> int:
    return max(lowest, min(int(value // (nats * NAT)), highest))


def _of_letters(key: bytes) -> Iterator[str]:
    """How rare a word is, and what it gains if each kind of fault is undone."""
    if len(key) == 1:
        yield f"piece {key.decode()}"
    elif len(key) <= language.LONGEST_WORD and ((cost := language.cost(key)) > _COMMON or len(key) == 2):
        standing = (
            "listed" if language.listed_cost(key) else "form" if language.known_cost(key) else "unknown"
        )
        yield f"word {standing} {min(len(key), 9)} {_step(cost, 2.5, 0, 12)}"
        undone = [
            ("backwards", LOOPS.listed_cost(key[::-1])),
            ("swapped", LOOPS.cost_without_a_slip(key)),
        ]
        if key.startswith(_ALEF):
            undone += [("hamza", LOOPS.listed_cost(hamza + key[1:])) for hamza in _HAMZAS]
        for fault, other in undone:
            if other != ABSENT and other < cost:
                yield f"{fault} {standing} {_step(cost - other, 2.5, 0, 6)}"


@remembered
def _of_token(token: str) -> Clues:
    if (kind := legibility.kind(token)) in (legibility.DELIBERATE, legibility.FOREIGN):
        return ("word deliberate or foreign",)
    found = [f"word {kind.fault}"] if kind.fault else []
    if (key := punctuation.key_of(token)) and key not in OTHER_TOKENS:
        found += _of_letters(key)
    return (*found, *["mark"] * len(STRAY_MARK.findall(token) if len(token) > len(key) else ()))


@remembered
def _of_gap(junction: bytes) -> Clues:
    if (symbols := punctuation.shown(junction)) == "W W":
        return ()
    trigrams = (symbols[at : at + 3] for at in range(max(len(symbols) - 2, 1)))
    # The cost speaks for the gaps that no page of the training has had.
    cost = f"gap cost {_step(punctuation.junction_cost(junction), 3, 0, 8)}"
    return *dict.fromkeys(f"gap {trigram}" for trigram in trigrams), cost


def _of_pieces(words: list[bytes]) -> Iterator[str]:
    """A piece of a word is mostly at an end of its line, or beside the rest of that word."""
    are_odd = [len(key) == 1 or strangeness(key) > 0 for key in words]
    for end, at in (("first", 0), ("last", -1)):
        if any(are_odd[at:][:1]):
            yield f"piece {end} {min(len(words[at]), 4)}"
    for at, (left, right) in enumerate(pairwise(words) if any(are_odd) else ()):
        if (are_odd[at] or are_odd[at + 1]) and (whole := language.listed_cost(left + right)):
            gain = language.cost(left) + language.cost(right) - language.pair_gain(left, right) - whole
            if gain > _AS_ONE:
                yield f"piece joins {_step(gain, 2.5, 0, 6)}"


def _of_order(keys: list[bytes], before: bytes, after: bytes) -> Iterator[str]:
    """`before` and `after` are the nearest keys of the lines round it."""
    yield f"order across {_step(language.pair_gain(before, keys[0]), 0.75, -5, 4)}"
    for left, right in pairwise(keys):
        if left in OTHER_TOKENS or right in OTHER_TOKENS:
            kinds = "".join([key.decode() if key in OTHER_TOKENS else "W" for key in (left, right)])
            yield f"order {kinds} {_step(language.pair_gain(left, right), 0.75, -4, 3)}"
    if NUMBER in keys or LATIN in keys:
        runs = [list(run) for _, run in groupby(keys, _ISLANDS.__contains__)]
        from_the_left = [key for run in reversed(runs) for key in run]
        turned, stored = (language.order_gain([before, *some, after]) for some in (from_the_left, keys))
        yield f"order runs {_step(turned - stored, 1.5, -6, 6)}"


def _of_edges(lines: Sequence[str]) -> Iterator[list[str]]:
    """For each line: the spaces at its ends that the others lack, and how far it falls short."""
    sizes = [len(marks.remove(line).strip(" ")) for line in lines]
    widest = max(*sizes, 1)
    are_indented = 2 * sum([line.startswith(" ") for line in lines]) > len(lines)
    is_padded = 2 * sum([line.endswith(" ") for line in lines]) >= len(lines)
    for number, line in enumerate(lines):
        # Many a stored text starts with a space, or has one on both sides of each line break.
        is_indented = number > 0 and line[0] == " " and not (are_indented and is_padded)
        found = [f"space first {are_indented} {line.lstrip()[0].isalpha()}"] * is_indented
        if number + 1 < len(lines):
            words, is_ended = min(len(line.split()), 2), line.rstrip()[-1] in _ENDS_A_SENTENCE
            found.append(f"width {min(6 * sizes[number] // widest, 5)} {words} {is_ended}")
            found += ["space last"] * (line.endswith(" ") and not is_padded)
        yield found


def _without_layout(texts: Sequence[str]) -> list[str]:
    """The lines without their indents, and what else their writer added for the eye."""
    lines = [_FOR_THE_EYE.sub("", text) for text in texts]
    if 2 * sum([_SPACED_OUT.search(line) is not None for line in lines]) >= len(lines):
        lines = [_SPACES.sub(" ", line) for line in lines]
    has_a_margin = len(lines) > 2 and all(line.startswith(" ") for line in lines[1:])
    if has_a_margin or any(text.startswith(INDENT) for text in texts):
        lines = [line.lstrip(" ") for line in lines]
    return [line if line.strip() else text for line, text in zip(lines, texts, strict=True)]


def read(texts: Sequence[str]) -> Iterator[Line]:
    """There is at least one line, and none is blank."""
    lines = _without_layout(texts)
    readings = pairwise(map(punctuation.read, [*lines, ""]))
    before = STOP
    for line, ((junctions, keys), following), whole in zip(lines, readings, _of_edges(lines), strict=True):
        whole += _of_pieces([key for key in keys if key not in OTHER_TOKENS])
        whole += _of_order(keys, before, (following.keys or [STOP])[0]) if keys else ()
        whole += ["bracket"] * brackets.lone(line) + ["junk"] * bool(_JUNK.search(line))
        parts = punctuation.TOKEN.split(line.strip(" "))
        in_parts: list[Clues] = [()] * len(parts)
        in_parts[::2], in_parts[1::2] = map(_of_gap, junctions), map(_of_token, parts[1::2])
        yield Line(parts, in_parts, whole)
        before = (keys or [STOP])[-1]
