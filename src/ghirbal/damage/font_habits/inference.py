"""Which habits a text has, from all its words together.

A font may lack a habit, or have it at one of a few rates: a document has several fonts, and a habit covers
several glyphs. Each distinct word that reads better with the habit is a witness for it, and each that holds
the glyph rightly is a witness against it. Bayes' rule then gives the chance of the habit in any one word.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from math import exp, inf, log, log1p

from ghirbal.damage import language
from ghirbal.damage.alphabet import spell
from ghirbal.damage.document import Proof
from ghirbal.damage.font_habits.spellings import UNLISTED, Family, Habit, Reading, is_no_word, strangeness
from ghirbal.damage.tables import NAT

# The share of its glyphs that a habit takes, and how often it is that share.
_RATES = {0.97: 0.85, 0.5: 0.12, 0.05: 0.03}
# A word that gains less is no witness. Outside a PDF it takes more, because the rhymes of a poem may all gain
# a little from one edit.
_A_WITNESS, _A_WITNESS_ELSEWHERE = NAT, 4 * NAT
# A rare real word looks like a common one misspelt, so what one this cheap gains counts half. The
# lexicon has "not" swapped as cheaply, but only because it was counted on a web that holds PDFs.
_A_REAL_WORD = 13 * NAT
# This share of the distinct words is strange in any text.
_STRANGE_ANYWAY = 0.06
# In a text with some habit, no other costs more than this beyond its chance, because a heading may have a
# font of its own.
_ANOTHER_FONT = 9 * NAT
# The scraps of OCR are short, so a short word is a witness only if it is this common.
_A_PARTICLE = 8 * NAT
# A change does more harm than a miss, so a word that is this common as it is stored needs a margin. That is
# narrow only in a PDF that never stores the glyph rightly.
_COMMON, _MARGIN, _NARROW_MARGIN = 16 * NAT, 2 * NAT, NAT // 4
_PREFIXES = spell("و ف ال وال بال").split()
_CONJUNCTIONS, _NOT = spell("وف"), spell("لا")

#: The words of a text by their keys, each with its readings.
Words = dict[bytes, Sequence[Reading]]


def _log_of_sum(logs: Iterable[float]) -> float:
    most = max(logs := list(logs))
    return most + log(sum([exp(one - most) for one in logs]))


def _trusted(key: bytes, reading: Reading, gain: float) -> float:
    """The part of a gain that counts as evidence."""
    if all(language.listed_cost(one) is None for one in (reading.key, reading.key.lstrip(_CONJUNCTIONS))):
        return gain / 2 if is_no_word(key) else min(gain, UNLISTED)
    if len(key) <= 3 and language.cost(reading.key) > _A_PARTICLE:
        return 0
    is_not = len(key) <= 3 and reading.key.endswith(_NOT)
    return gain / 2 if language.cost(key) <= _A_REAL_WORD and not is_not else gain


def _stays_strange(key: bytes, readings: Sequence[Reading]) -> bool:
    """Of a key that is strange as it is stored."""
    if b" " in key:
        return False
    return not readings or strangeness(readings[0].key) > 0 or _trusted(key, readings[0], inf) <= UNLISTED


class _Evidence:
    """For one habit at each of `_RATES`: the log of how much likelier it makes the text."""

    def __init__(self, habit: Habit, gains: Mapping[bytes, float], against: int) -> None:
        self._chance, slip = habit.chance, habit.family.slip
        self._of_word = {
            key: [log1p(rate * exp(min(gain / NAT, slip))) for rate in _RATES] for key, gain in gains.items()
        }
        self._logs = [
            log(habit.chance * weight)
            + against * log(1 - rate)
            + sum([of[at] for of in self._of_word.values()])
            for at, (rate, weight) in enumerate(_RATES.items())
        ]

    def for_its_family(self) -> float:
        return _log_of_sum([log(1 - self._chance), *self._logs])

    def price(self, key: bytes) -> float:
        """What the habit costs in one word, by the evidence of the others."""
        return self._price_without(self._of_word[key]) if key in self._of_word else self._price_elsewhere

    @cached_property
    def _price_elsewhere(self) -> float:
        return self._price_without([0.0] * len(_RATES))

    def _price_without(self, own: Sequence[float]) -> float:
        logs = [total - part for total, part in zip(self._logs, own, strict=True)]
        used = _log_of_sum([one + log(rate) for one, rate in zip(logs, _RATES, strict=True)])
        return (_log_of_sum([log(1 - self._chance), *logs]) - used) * NAT


class Habits:
    def __init__(self, words: Words, needs: Callable[[Proof], float], is_extracted: bool) -> None:
        self._needs, self._is_extracted = needs, is_extracted
        self._evidence: dict[Habit, _Evidence] = {}
        self._against: dict[Habit, int] = {}
        # A word that is mended by two habits shows one of them only once the other is known.
        self._words = {key: readings for key, readings in words.items() if readings and readings[0].gain > 0}
        self._sound = b"\n".join(
            [key for key in words if key not in self._words and language.listed_cost(key)]
        )
        strange = sum([_stays_strange(key, words[key]) for key in filter(strangeness, words)])
        self._strange = max(strange - len(words) * _STRANGE_ANYWAY, 0)
        #: The families that are proven.
        self.families: set[Family] = set()
        self._weigh(lambda habit, _: self._needs(habit.family.proof) - log(habit.chance) * NAT)
        if any(len(readings[0].habits) > 1 or len(readings) > 1 for readings in self._words.values()):
            self._weigh(self._price_if_unproven)

    def _price_if_unproven(self, habit: Habit, key: bytes) -> float:
        return self._evidence_of(habit).price(key) + self._doubts.get(habit.family, habit.family.slip * NAT)

    def _witnesses_against(self, habit: Habit) -> int:
        if habit not in self._against:
            mended = [readings[0].key for readings in self._words.values() if habit not in readings[0].habits]
            self._against[habit] = len(habit.right.findall(b"\n".join([self._sound, *mended])))
        return self._against[habit]

    def _evidence_of(self, habit: Habit) -> _Evidence:
        if habit not in self._evidence:
            self._evidence[habit] = _Evidence(habit, {}, self._witnesses_against(habit))
        return self._evidence[habit]

    def _is_a_repeat(self, key: bytes) -> bool:
        """A word that is there without its conjunction or its article too is no second witness."""
        return any(key.startswith(prefix) and key[len(prefix) :] in self._words for prefix in _PREFIXES)

    def _weigh(self, price: Callable[[Habit, bytes], float]) -> None:
        gains: defaultdict[Habit, dict[bytes, float]] = defaultdict(dict)
        least = _A_WITNESS if self._is_extracted else _A_WITNESS_ELSEWHERE
        for key, readings in self._words.items():
            if self._is_a_repeat(key):
                continue
            if max([one.gain for one in readings]) < least:  # No price can raise a gain.
                continue
            prices = {habit: price(habit, key) for one in readings if one.gain > 0 for habit in one.habits}
            scored = [
                (one.gain - sum(map(prices.__getitem__, one.habits)), one) for one in readings if one.gain > 0
            ]
            for habit, own in prices.items():
                score, best = max([one for one in scored if habit in one[1].habits], key=lambda one: one[0])
                rival = max([0, *(score for score, one in scored if habit not in one.habits)])
                gain = score + own * best.habits.count(habit) - rival
                # Habits of one family need one proof, so those that mend a word together may share its gain.
                if len(kin := {one for one in best.habits if one.family == habit.family}) > 1:
                    paid = sum([prices[one] for one in best.habits if one in kin])
                    gain = max(gain, (score + paid - rival) / len(kin))
                gain = _trusted(key, best, gain)
                if gain >= least:
                    gains[habit][key] = gain
        self._evidence = {h: _Evidence(h, some, self._witnesses_against(h)) for h, some in gains.items()}
        shown: defaultdict[Family, float] = defaultdict(float)
        for habit, evidence in self._evidence.items():
            shown[habit.family] += evidence.for_its_family() * NAT
        self._doubts = {
            family: max(self._needs(family.proof) + family.noise * self._strange * NAT - total, 0)
            for family, total in shown.items()
        }
        self.families = {family for family, doubt in self._doubts.items() if not doubt}

    def _price(self, habit: Habit, key: bytes) -> float:
        if_proven = self._evidence_of(habit).price(key) if habit.family in self.families else inf
        return min(if_proven, _ANOTHER_FONT - log(habit.chance) * NAT)

    def price(self, reading: Reading, key: bytes) -> float:
        """What a reading of `key` must gain."""
        price = sum([self._price(habit, key) for habit in reading.habits])
        if language.cost(key) > _COMMON:
            return price
        is_throughout = self._is_extracted and not any(map(self._witnesses_against, reading.habits))
        return price + (_NARROW_MARGIN if is_throughout else _MARGIN)
