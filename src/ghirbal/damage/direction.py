"""Which way a word reads, by the model of the language and by how its forms join."""

import re
from collections.abc import Iterator

from ghirbal.damage import joining, model
from ghirbal.damage.alphabet import spell
from ghirbal.damage.characters import MARKS, RIGHT_TO_LEFT
from ghirbal.damage.hashed import ABSENT
from ghirbal.damage.memo import remembered
from ghirbal.damage.model import LOOPS, SPACE, Model
from ghirbal.damage.tables import NAT
from ghirbal.kernels.tiered import loop

WORD = re.compile(f"[{RIGHT_TO_LEFT}]+")
#: What it costs for a line to change direction: more than any one word of plain letters can gain.
TURN = 15 * NAT
#: The odds of a word whose forms all join one way, and not the other.
JOINED = 30 * NAT

# So that one odd name decides nothing.
_MOST_FOR_A_WORD = 14 * NAT
# Where the likelier reading is no known word. Letter statistics mislead in other languages and in names.
_MOST_FOR_A_STRANGER = 3 * NAT
# Below this cost a word is one that people write. Above it, the lexicon holds slips and fragments too.
_RARE = 17 * NAT
# Nearly every short string is listed: as a name, an abbreviation or a numeral written in letters.
_SHORT, _RARE_IF_SHORT = 4, 13 * NAT
_RUN_OF_WORDS = 14  # In letters.
# Ornamental typing mixes forms with plain letters, and picks them for their look.
_PARTLY_JOINED = 7 * NAT
_A_BROKEN_JOIN = 2 * NAT
_LAST_LETTERS = tuple(spell("ةى"))
_FORM = re.compile(b"[imfrso]")


@loop
def odds_by_letters(known: Model, key: bytes, turned: bytes) -> int:
    if len(key) < 2:
        return 0
    forward, backward = model.cost(known, key), model.cost(known, turned)
    if key[0] in _LAST_LETTERS and len(key) > 3 and backward <= _RARE:  # No word begins so.
        return forward - backward + _MOST_FOR_A_WORD
    if len(key) >= _RUN_OF_WORDS and min(forward, backward) > _RARE:  # Several words that lost their spaces.
        return model.sum_of_trigrams(known.reversal_odds, key[1:], key[0] & 63)
    if len(key) <= _SHORT and min(forward, backward) > _RARE_IF_SHORT:
        return max(-NAT, min(forward - backward, NAT))
    if backward > _RARE and forward > backward:
        is_known = model.known_cost(known, turned) != ABSENT and len(key) > 4
        return min(forward - backward, _MOST_FOR_A_STRANGER * (2 if is_known else 1))
    return max(-_MOST_FOR_A_WORD, min(forward - backward, _MOST_FOR_A_WORD))


@loop
def has_backward_stretch(known: Model, spelt: bytes, enough: int, most_lost: int) -> int:
    """Whether the odds of some neighbouring words add up to `enough`. No word takes more than `most_lost`."""
    total = start = 0
    for end in range(len(spelt) + 1):
        if end == len(spelt) or spelt[end] == SPACE:
            key, start = spelt[start:end], end + 1
            if len(key) > 1:
                # A common word needs no second look-up, which would nearly always miss the cache.
                is_common = len(key) > _SHORT and 0 <= model.listed_cost(known, key) <= _RARE_IF_SHORT
                total += -most_lost if is_common else max(odds_by_letters(known, key, key[::-1]), -most_lost)
                total = max(total, 0)
            if total >= enough:
                return True
    return False


LOOPS.add(odds_by_letters, b"")
LOOPS.add(has_backward_stretch, 0, 0)


@remembered
def odds(word: str) -> int:
    """The log odds that a word is stored backwards."""
    shape = joining.shapes(word) if joining.MAY_BE_A_FORM.search(word) else b""
    if not _FORM.search(shape):
        key = joining.key_of(word)
        return LOOPS.odds_by_letters(key, key[::-1])
    forward, backward = joining.broken_joins(shape), joining.broken_joins(shape[::-1])
    by_joins = (forward - backward) * _A_BROKEN_JOIN
    if bool(forward) != bool(backward):
        by_joins = _PARTLY_JOINED if joining.PLAIN in shape or joining.PLAIN_UNJOINING in shape else JOINED
        by_joins *= 1 if forward else -1
    return by_joins + LOOPS.odds_by_letters(joining.key_of(word), joining.key_of(word[::-1]))


def reversed_stretches(words: list[int]) -> tuple[int, list[tuple[int, int]]]:
    """From the odds of a line's words: what its likeliest reversed stretches gain, and their first and last.

    This is the Viterbi path through two states, forwards and backwards.
    """
    forward, backward, start = 0, 0, 0
    # The stretches so far on the best path to each state, as a linked list.
    done: Path = None
    before: Path = None
    for at, value in enumerate(words):
        if backward - TURN > forward:
            forward, done = backward - TURN, (before, start, at - 1)
        elif forward - TURN >= backward:
            backward, before, start = forward - TURN, done, at
        backward += value
    if backward > forward:
        forward, done = backward, (before, start, len(words) - 1)
    return forward, list(_walk(done))[::-1]


Path = tuple["Path", int, int] | None


def _walk(path: Path) -> Iterator[tuple[int, int]]:
    while path:
        path, first, last = path
        yield first, last


def spelt_forwards(word: str) -> str:
    """One word turned round in its place. Marks at its end were added after the letters, and stay there."""
    letters = word.rstrip(MARKS)
    return letters[::-1] + word[len(letters) :]
