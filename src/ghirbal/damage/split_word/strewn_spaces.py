"""Pages on which so many spaces are false that most words are in several parts.

No two parts then make a word, so the model chooses among all the ways to join a line. Where the false spaces
stand is a habit of the font and the extractor, and a first reading of the page gives its rates.

The numbers here were chosen on 420 pages in Noto Sans Arabic and Noto Kufi Arabic. Those pages gain about as
much with any value nearby.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise, product
from math import log

from ghirbal.damage import language, model, segment
from ghirbal.damage.alphabet import ARABIC, spell
from ghirbal.damage.detached_marks import ANY_MARK
from ghirbal.damage.split_word.spaces import LAST_LETTERS, PHRASE
from ghirbal.damage.tables import NAT

#: The letters that have a dot, a hamza or the sign inside a kaf.
DOTTED = "بتثجخذزشضظغفقنيةأإآؤئك"
_DOTTED, _AND = spell(DOTTED), spell("و")
_AFFIXES = model.AFFIXES | {spell("ت")}
_LONE_LETTER = re.compile(f" [{DOTTED}](?= [{ARABIC}])")
# A text is read only if it has so many lone letters, and one for every so many parts.
_FEWEST_LONE, _PARTS_A_LONE = 2, 30
# What a false space costs in the first reading.
_FIRST_PRICE = 4 * NAT
# That reading must make so many distinct listed words that were cut in their stems,
# and one for every so many parts.
_FEWEST_WITNESSES, _PARTS_A_WITNESS = 3, 16
# With its space, a character costs 1.8 nats in prose and 2.3 in dialect. Pages that also lack letters cost
# more, and their parts would only be joined into other words.
_MOST_FOR_A_CHARACTER = 2.5 * NAT
# Letters that are spaced out for effect pay no heed to dots.
_OFTENER_AT_A_DOT = 4
# Where the first reading found no false space, this much of one is counted.
_UNSEEN = 0.1
# To join two words does more harm than to leave two parts.
_MARGIN, _AFTER_A_LAST_LETTER = NAT, 10 * NAT
# In letters. An unknown word may be a name if it is no longer than this.
_A_NAME = 6
# Many people write "and" apart, which is the likelier cause where a false space costs this much.
_SELDOM_FALSE = 4 * NAT
# What it costs where one place in seven has one.
_OFTEN_FALSE = 3 * NAT
# A space before a vowel mark is left to `marks`.
_BEFORE_A_LETTER = re.compile(f" (?=[{ARABIC}])")
_BEFORE_A_STOP = re.compile(f"([{ARABIC}]) (?=[.،,:؛!؟»)\\]])")

#: Whether the letter before a place is dotted, and whether the one after it is.
_Place = tuple[bool, bool]
_PLACES = list(product((False, True), (False, True)))


def _place(before: int, after: int) -> _Place:
    return before in _DOTTED, after in _DOTTED


def _parts(phrase: str) -> tuple[list[str], list[bytes]]:
    """The parts of a phrase, and their keys. A part that is only marks or tatweel has an empty one."""
    parts = _BEFORE_A_LETTER.split(phrase)
    return parts, [spell(part).replace(b" ", b"") for part in parts]


def _is_a_word(key: bytes) -> bool:
    """Any strange parts cost less as one. They stay apart, so that the page still shows its damage."""
    return len(key) <= _A_NAME or language.known_cost(key) is not None


class Spacing:
    """Reads lines, given what a false space costs in each kind of place."""

    def __init__(self, prices: Mapping[_Place, int]) -> None:
        self._prices = prices
        self.is_also_before_dots = prices[False, True] < _OFTEN_FALSE

    def read(self, keys: Sequence[bytes]) -> tuple[int, list[slice]]:
        prices = [
            self._prices[_place(left[-1], right[0])] + _AFTER_A_LAST_LETTER * (left[-1] in LAST_LETTERS)
            for left, right in pairwise(keys)
        ]
        for at, key in enumerate(keys[:-1]):
            if key == _AND and prices[at] > _SELDOM_FALSE:
                for beside in range(max(at - 1, 0), at + 1):
                    prices[beside] += model.AND_APART
        return segment.likeliest_groups(keys, prices)

    def cost(self, text: str) -> int:
        """That of its likeliest words."""
        return self.read(keys)[0] if (keys := spell(text).split()) else 0

    def _joined(self, phrase: re.Match[str]) -> str:
        parts, keys = _parts(phrase[0])
        if not all(keys):
            return phrase[0]
        words = self.read(keys)[1]
        return " ".join(
            [("" if _is_a_word(b"".join(keys[word])) else " ").join(parts[word]) for word in words]
        )

    def without_false_spaces(self, line: str) -> str:
        return PHRASE.sub(self._joined, line)


def _rates(words: Iterable[Sequence[bytes]]) -> dict[_Place, float]:
    """For each kind of place inside a word, the share that have a space. Each word is given in its parts."""
    places, spaces = Counter[_Place](), Counter[_Place]()
    for parts in words:
        key = b"".join(parts)
        places.update(map(_place, key, key[1:]))
        spaces.update(_place(left[-1], right[0]) for left, right in pairwise(parts))
    return {place: (spaces[place] + _UNSEEN) / (places[place] + 1) for place in _PLACES}


def _is_cut_in_its_stem(parts: Sequence[bytes]) -> bool:
    """A segmenter parts a word only from its affixes, and does so on purpose."""
    return sum([part not in _AFFIXES for part in parts]) > 1


def _witnesses(words: Iterable[Sequence[bytes]]) -> set[bytes]:
    return set(filter(language.listed_cost, map(b"".join, filter(_is_cut_in_its_stem, words))))


def gives_cause(lines: Iterable[str]) -> bool:
    """Where marks are as many as lone letters, it was they that parted the words."""
    text = " ".join(lines)
    lone = len(_LONE_LETTER.findall(text))
    return lone >= max(_FEWEST_LONE, text.count(" ") / _PARTS_A_LONE) and lone > len(ANY_MARK.findall(text))


def spacing_of(lines: Iterable[str]) -> Spacing | None:
    """That of a page, if its words prove the habit."""
    phrases = [keys for line in lines for phrase in PHRASE.findall(line) if all(keys := _parts(phrase)[1])]
    first = Spacing(dict.fromkeys(_PLACES, _FIRST_PRICE))
    words = [keys[word] for keys in phrases for word in first.read(keys)[1]]
    if len(_witnesses(words)) < sum(map(len, phrases)) / _PARTS_A_WITNESS:
        return None
    # A lesson or a dictionary parts a word into single letters.
    if len(_witnesses([parts for parts in words if max(map(len, parts)) > 1])) < _FEWEST_WITNESSES:
        return None
    keys = list(map(b"".join, words))
    if sum(map(language.cost, keys)) > _MOST_FOR_A_CHARACTER * (sum(map(len, keys)) + len(keys)):
        return None
    rates = _rates(words)
    if rates[False, False] * _OFTENER_AT_A_DOT > rates[True, True]:
        return None
    return Spacing({place: round(_MARGIN - log(rate) * NAT) for place, rate in rates.items()})


def without_spaces_before_stops(lines: Sequence[str]) -> Sequence[str]:
    """They stay if one follows a letter that has no dot, because the writer then put them there."""
    if any(letter not in DOTTED for line in lines for letter in _BEFORE_A_STOP.findall(line)):
        return lines
    return [_BEFORE_A_STOP.sub(r"\1", line) for line in lines]
