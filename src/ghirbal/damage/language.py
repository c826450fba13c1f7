"""The model of the language: what a word costs, and what it gains from the word before it.

A cost is -log P in quarter nats, so the lower, the likelier. Words are given as keys (`alphabet.spell`).
"""

from collections.abc import Sequence
from itertools import pairwise, starmap

from ghirbal.damage import tables
from ghirbal.damage.hashed import ABSENT
from ghirbal.damage.memo import remembered
from ghirbal.damage.model import (
    CLASSES,
    COMMA,
    LATIN,
    LONGEST_WORD,
    LOOPS,
    NUMBER,
    OTHER_TOKENS,
    STOP,
    ends,
)

__all__ = ["CLASSES", "COMMA", "LATIN", "LONGEST_WORD", "NUMBER", "OTHER_TOKENS", "STOP", "ends"]


def listed_cost(key: bytes) -> int | None:
    """The cost of a word that the lexicon has exactly so."""
    return None if (found := LOOPS.listed_cost(key)) == ABSENT else found


def known_cost(key: bytes) -> int | None:
    """The cost of a word that the lexicon has: as it is, or without one affix, elongation or ornament."""
    return None if (found := LOOPS.known_cost(key)) == ABSENT else found


def cost(key: bytes) -> int:
    """The cost of any word. That of one which is not known comes from its letters."""
    return LOOPS.cost(key)


@remembered
def word_class(key: bytes) -> int:
    return tables.words("word_classes").get(key) or tables.numbers("classes_by_ends")[ends(key)]


def pair_gain(left: bytes, right: bytes) -> int:
    """How much likelier `right` is after `left` than anywhere: their pointwise mutual information."""
    return LOOPS.pair_gain(left, right)


def order_gain(keys: Sequence[bytes]) -> int:
    """How much likelier some words are in this order than apart."""
    return sum(starmap(LOOPS.pair_gain, pairwise(keys)))
