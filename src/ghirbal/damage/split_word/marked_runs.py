"""Extractors that end a run of letters at each vowel mark, and so turn a line round in parts.

pypdf spells each run rightly, and lists the runs from the left. pdfium lists them rightly, and spells each
backwards. Both may also take the step to a mark for a space.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from ghirbal.damage import detached_marks, language, light_marks, segment
from ghirbal.damage.alphabet import ARABIC, spell
from ghirbal.damage.cell import Cell
from ghirbal.damage.characters import TATWEEL
from ghirbal.damage.detached_marks import DETACHED, MARK, MARKS_OF_A_LETTER, line_cost
from ghirbal.damage.split_word.line_pieces import A_LINE
from ghirbal.damage.tables import NAT

_LETTER, _IN_WORD = f"[{ARABIC}]", f"[{ARABIC}{TATWEEL}{MARK[1:]}"
# What lies between two numbers or Latin words. `run-order` deals with the order of these.
_STRETCH = re.compile(r"(?:[^0-9A-Za-z]|(?<=\(cid:)[0-9]+|(?<=\()cid)+")
_MARKED_WORD = re.compile(f"(?<!{_IN_WORD})(?={_LETTER}*+{MARK}){_IN_WORD}+")
_RUN_BEFORE_A_MARK = re.compile(f"{_LETTER}{{2,}}+(?={MARK})")
_RUN = re.compile(f"{_LETTER}{{2,}}")
_TANWIN_INSIDE = re.compile(f"[{MARK[1:4]}](?<![ا{TATWEEL}].)(?![اى](?!{_LETTER})){_LETTER}")
# What a line may lose before it counts against the habit.
_MOST_LOSS = 4 * NAT

# A space beside a marked letter, whose mark may be stored before it. A tanwin may be on that letter's alef.
_BESIDE_A_MARK = (
    f"(?:(?:(?<={MARK})(?<!ا\u064b)(?<![\u064c\u064d])|(?<={MARK}[^اى ])) (?={_LETTER})"
    f"| (?={_LETTER}(?:{MARK}|ا\u064b)))"
)
_CLUSTER = re.compile(f"(?<!{_IN_WORD}){_LETTER}{_IN_WORD}*+(?:{_BESIDE_A_MARK}{_IN_WORD}++){{1,5}}")
_AND = "و "


def _from_the_left(line: str) -> str:
    return _STRETCH.sub(lambda stretch: detached_marks.turned_at_marks(stretch[0]), line)


def _backwards(run: re.Match[str]) -> str:
    return run[0][::-1]


def _spelt_backwards(line: str) -> str:
    return _RUN_BEFORE_A_MARK.sub(_backwards, line)


def spellings(word: str) -> list[str]:
    """What a word with marks may be if its runs are backwards. The last may not be."""
    return [_spelt_backwards(word), _RUN.sub(_backwards, word)]


def _gives_cause(line: str) -> bool:
    """Turning a line in parts leaves a mark without a letter, or in a word that is none."""
    if DETACHED.search(line) or _TANWIN_INSIDE.search(line):
        return True
    return any(language.listed_cost(spell(word)) is None for word in _MARKED_WORD.findall(line))


def _cost(line: str) -> int:
    misplaced = 0 if detached_marks.is_vocalised(line) else len(_TANWIN_INSIDE.findall(line))
    return line_cost(line) + _MOST_LOSS * misplaced


def _under(turn: Callable[[str], str], cells: Sequence[Cell]) -> tuple[int, dict[Cell, str]]:
    lines = {cell: line for cell in cells if (line := turn(cell.text)) != cell.text}
    gains = {cell: _cost(cell.text) - _cost(line) for cell, line in lines.items()}
    total = sum([max(gain, -_MOST_LOSS) for gain in gains.values()])
    return total, {cell: line for cell, line in lines.items() if gains[cell] > 0}


def turned(marked: Sequence[Cell], proof: int) -> Iterator[tuple[Cell, str]]:
    """The lines of a page under whichever of the two habits gains `proof`."""
    if cells := [cell for cell in marked if len(cell.text) < A_LINE and _gives_cause(cell.text)]:
        gain, lines = max(
            (_under(turn, cells) for turn in (_from_the_left, _spelt_backwards)), key=lambda one: one[0]
        )
        if gain >= proof:
            yield from lines.items()


def _cost_of_marks(word: str) -> int:
    return light_marks.cost_of_word(spell(word), MARKS_OF_A_LETTER.findall(word))


def _gain_of_marks(left: str, right: str) -> int:
    """How much better the marks of two parts suit one word. A tanwin alone can show that a part is none."""
    return _cost_of_marks(left) + _cost_of_marks(right) - _cost_of_marks(left + right)


def without_false_spaces(line: str, proof: int, writes_and_apart: bool) -> str:
    """A line with few marks. `proof` is what a word must gain over its parts."""

    def joined(cluster: re.Match[str]) -> str:
        kept = _AND * (writes_and_apart and cluster[0].startswith(_AND))
        parts = cluster[0].removeprefix(kept).split(" ")
        keys = list(map(spell, parts))
        words = segment.likeliest_groups(keys, [proof - _gain_of_marks(*pair) for pair in pairwise(parts)])[1]
        text = kept + " ".join(["".join(parts[word]) for word in words])
        # Any two strange words cost less as one, though that is no word either.
        made = set(spell(text).split()).difference(keys)
        return cluster[0] if None in map(language.known_cost, made) else text

    return _CLUSTER.sub(joined, line)
