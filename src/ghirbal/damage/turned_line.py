"""A line with its words in reverse order, and the odds that a line is so.

Words fall into classes by the company that they keep, and a table gives the odds that two classes
stand the wrong way round. Class 0 is the edge of the line.
"""

import re
from collections.abc import Iterable
from itertools import pairwise

from ghirbal.damage import joining, language, punctuation, tables
from ghirbal.damage.alphabet import spell
from ghirbal.damage.language import CLASSES, word_class
from ghirbal.damage.tables import NAT

STOPS = ".!?؟"
#: Fewer words have no order to judge.
FEWEST_WORDS = 4
_LIKELIER = 2 * NAT
_GROUP = re.compile("[A-Za-z][^ ]*+(?: ++[A-Za-z][^ ]*+)*+|[^ ]+| +")


def turn(cell: str) -> str:
    """Reverse the words. Neighbouring Latin words were read left to right, so they stay in order."""
    groups = _GROUP.findall(cell)
    if groups[0][:1] in STOPS:
        groups[0] = groups[0][1:] + groups[0][:1]
    return "".join(reversed(groups))


def odds_of_classes(classes: Iterable[int]) -> int:
    pairs = tables.numbers("class_pair_odds")
    return sum([pairs[left * CLASSES + right] for left, right in pairwise(classes)])


def backwards_odds(keys: list[bytes]) -> int:
    """The odds that the words of a whole line are in reverse order, by their classes."""
    return odds_of_classes([0, *map(word_class, keys), 0])


def cost(line: str) -> int:
    """What the order of a line's words and punctuation costs."""
    junctions, keys = punctuation.read(line)
    return sum(map(punctuation.junction_cost, junctions)) - language.order_gain(keys)


def likelier(line: str) -> str:
    """`line` or its words turned round, where nothing else says which was written."""
    return turn(line) if backwards_odds(spell(joining.fold(line)).split()) >= _LIKELIER else line
