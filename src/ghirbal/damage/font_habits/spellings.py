"""The words that a stored word may stand for, if a font has certain habits."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import compress, count
from operator import attrgetter
from typing import NamedTuple

from ghirbal.damage import language
from ghirbal.damage.alphabet import key_pattern, spell
from ghirbal.damage.document import Proof
from ghirbal.damage.memo import remembered
from ghirbal.damage.tables import NAT

#: For a word that the lexicon lacks, letter statistics are weak evidence.
UNLISTED = 3 * NAT
_ALEF, _ALEFS = spell("ا"), key_pattern("(?<=..)ا{2,}")
# A doubled alef is how people stretch a word, and a common slip.
_STRETCHED = 7 * NAT
# No word starts so. The lexicon lists some, because it was counted on a web that holds PDFs.
_HAMZA_BEFORE_LAM = key_pattern("[وفبك]{0,2}ا[أإآ]ل..")
_NO_WORD_AT_ALL = 10 * NAT
# So too the bare article, which is mostly "not" with its letters swapped, and the article after an alef.
_NEVER_WRITTEN = 3 * NAT
# Letter trigrams are too hard on names and dialect, so only half of what a word costs above this counts,
# unless it holds a letter that can only end one, or starts with two alefs.
_UNLISTED_WORD, _IMPOSSIBLE = 19 * NAT, key_pattern("[ةى][^ء]|^.?ا[اأإآ]")
# Nearly every string of a few letters is listed. The real words among them cost under this and so much
# a letter.
_A_SHORT_WORD, _A_LETTER, _SHORT = 8 * NAT, 7 * NAT // 4, 5
# The search ends at a word as common as this, and follows only so many spellings from edit to edit.
_COMMON, _BEAM, _MOST_EDITS = 12 * NAT, 6, 4
# About what an edit costs before anything is known of the font.
_AN_EDIT = 2 * NAT
_ARTICLE = spell("ال")
# A strange word may be a part of another. So may a lone letter, and alefs and lams after a prefix.
_ONLY_A_START = key_pattern(".|[وفبك]?(?:ا?ل|ا|لل)?[اأإآ]?ل?")
_MOST_PARTS = 4
# Until its last edit, a word in parts may cost this much more than its parts.
_ON_THE_WAY, _NEARLY_ALWAYS = 12 * NAT, 0.5
# A word in parts must be this likely, since most pairs of strange words are no word.
_A_WORD = 20 * NAT


class Family(NamedTuple):
    """Habits with one cause, so that a font which has one of them may well have others."""

    #: What a finding counts.
    name: str
    #: What its words must show together.
    proof: Proof
    #: In nats, how seldom a writer makes the same change. No one word shows more than this.
    slip: float
    #: In nats, what a strange word shows by chance on average. Names, verse and poor OCR have many.
    noise: float


class Habit:
    """One glyph of a font, or several of one shape, and how it is stored. It equals only itself."""

    def __init__(self, family: Family, chance: float, right: str) -> None:
        self.family = family
        #: That a font of the family has this habit.
        self.chance = chance
        self._right = right

    @cached_property
    def right(self) -> re.Pattern[bytes]:
        """Finds the glyph in a word that stores it rightly, and so speaks against the habit."""
        return key_pattern(self._right)


class Edit(NamedTuple):
    start: int
    end: int
    meant: bytes
    habits: tuple[Habit, ...]


class Reading(NamedTuple):
    #: How much likelier it is than what is stored.
    gain: int
    key: bytes
    #: Each is made in the result of the last.
    edits: tuple[Edit, ...]
    habits: tuple[Habit, ...]


#: The edits of one kind that a key allows. None is made in the letters that another of its kind has made.
#: It is also given a cost, and may save time by leaving out a rare edit whose word would not cost less.
Editor = Callable[[bytes, int], Iterable[Edit]]


def is_no_word(key: bytes) -> bool:
    return _HAMZA_BEFORE_LAM.match(key) is not None


@remembered
def strangeness(key: bytes) -> int:
    """What a word costs beyond what real words of its length do."""
    return max(language.cost(key) - min(_A_SHORT_WORD + _A_LETTER * len(key), _UNLISTED_WORD), 0)


def _cost(key: bytes) -> int:
    cost = language.cost(key)
    if cost > _UNLISTED_WORD and not _IMPOSSIBLE.search(key):
        cost = (cost + _UNLISTED_WORD) // 2
    return cost + _NO_WORD_AT_ALL * is_no_word(key)


def _cost_as_stored(key: bytes) -> int:
    if _ALEFS.search(key) and (plain := language.listed_cost(_ALEFS.sub(_ALEF, key))):
        return min(_cost(key), plain + _STRETCHED)
    return _cost(key) + _NEVER_WRITTEN * (key == _ARTICLE or key.startswith(_ALEF + _ARTICLE))


def _doubt(made: bytes) -> int:
    """Some edit makes a rare word of nearly any short string."""
    return max(UNLISTED * (language.known_cost(made) is None), strangeness(made) * (len(made) <= _SHORT))


class _Step(NamedTuple):
    cost: int
    key: bytes
    #: For each letter, the number of the editor that made it, from 1.
    makers: bytes
    edits: tuple[Edit, ...]


def _is_promising(cost: int, edit: Edit, most: int) -> bool:
    """A font that has a habit has it twice in some words, which are no better for the first edit."""
    return cost < most or (edit.habits[0].chance > _NEARLY_ALWAYS and cost < most + _ON_THE_WAY)


class Speller:
    """Searches for the readings of a key. One with spaces has only those that are a single word."""

    def __init__(self, *editors: Editor, false_space: str = "") -> None:
        """`false_space` is a pattern for the spaces that the editors can take out."""
        self._editors, self._false_space = editors, key_pattern(false_space) if false_space else None
        #: The likeliest first. None is far less likely than what is stored.
        self.readings = remembered(self._readings)
        self._may_be_a_part = remembered(self._is_a_fragment)

    def _next(self, steps: list[_Step], seen: set[bytes], most: int, limit: int) -> list[_Step]:
        """The likeliest of the spellings that one more edit makes."""
        found = []
        for _, key, makers, edits in steps:
            for number, editor in enumerate(self._editors, 1):
                for edit in editor(key, limit):
                    start, end, meant, _ = edit
                    if number in makers[start:end] or (made := key[:start] + meant + key[end:]) in seen:
                        continue
                    seen.add(made)
                    if _is_promising(cost := _cost(made.replace(b" ", b"")), edit, most):
                        marked = makers[:start] + bytes([number]) * len(meant) + makers[end:]
                        found.append(_Step(cost, made, marked, (*edits, edit)))
        return sorted(found, key=attrgetter("cost"))[:_BEAM]

    def _readings(self, key: bytes) -> list[Reading]:
        if len(key) > language.LONGEST_WORD:
            return []
        parts = key.split()
        if len(parts) == 1:
            stored = _cost_as_stored(key)
        else:
            costs, words = zip(*map(self.likeliest, parts), strict=True)
            stored = sum(costs) - max(language.order_gain(words), 0)
        most = max(stored, _cost(key)) + UNLISTED if len(parts) == 1 else stored + _ON_THE_WAY
        # That bound on `language.cost`, which `_cost` halves above a point. Parts must soon make a word.
        limit = max(most, 2 * most - _UNLISTED_WORD) if len(parts) == 1 else _A_WORD + UNLISTED
        found, steps, seen = [], [_Step(stored, key, bytes(len(key)), ())], {key, b""}
        for _ in range(_MOST_EDITS):
            if not (steps := self._next(steps, seen, most, limit)):
                break
            for cost, made, _, edits in steps:
                if cost - UNLISTED < stored and b" " not in made and (len(parts) == 1 or cost <= _A_WORD):
                    gain = stored - cost - _doubt(made)
                    habits = tuple([habit for edit in edits for habit in edit.habits])
                    found += [Reading(gain, made, edits, habits)] * (gain > -UNLISTED)
            least = min([stored - one.gain for one in found] + [stored] * (len(parts) == 1), default=_A_WORD)
            if least <= _COMMON:
                break
            steps = [one for one in steps if _is_promising(one.cost, one.edits[-1], most - UNLISTED)]
        return sorted(found, key=lambda reading: NAT * len(reading.edits) - reading.gain)

    def likeliest(self, key: bytes) -> tuple[int, bytes]:
        """The cost and the key of a word as it is stored or as it may be read, whichever costs less."""
        gains = [(one.gain - _AN_EDIT * len(one.edits), one.key) for one in self.readings(key)]
        gain, likeliest = max([(0, key), *gains])
        return _cost_as_stored(key) - gain, likeliest

    def _is_a_fragment(self, key: bytes) -> bool:
        if not key or _ONLY_A_START.fullmatch(key):
            return bool(key)
        return strangeness(self.likeliest(key)[1] if self.readings(key) else key) > 0

    def in_parts(self, keys: list[bytes]) -> Iterator[tuple[int, bytes]]:
        """Each row of words that has a reading as one word, and the place of its first among `keys`.

        An empty key stands where two words have more than a space between them.
        """
        if not self._false_space or not (parts := list(compress(count(), map(self._may_be_a_part, keys)))):
            return
        firsts: list[int] = []
        # Each space is known by the place of the word before it.
        for at in sorted({*parts, *[at - 1 for at in parts]} - {-1, len(keys) - 1}):
            left, right = keys[at : at + 2]
            if left and right and self._false_space.match(left + b" " + right, len(left)):
                firsts = [*firsts[2 - _MOST_PARTS :], at] if firsts[-1:] == [at - 1] else [at]
                for first in firsts:
                    if self.readings(row := b" ".join(keys[first : at + 2])):
                        yield first, row
