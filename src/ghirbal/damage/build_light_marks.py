"""Fit the weights of `light_marks`: each mark must choose its letter from those of some words of its line."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.damage import language
from ghirbal.damage.alphabet import ARABIC, spell
from ghirbal.damage.detached_marks import ANY_MARK, MARK, MARKS_OF_A_LETTER, is_vocalised
from ghirbal.damage.light_marks import STEPS, ZERO, chief, features, letter_of

_WORD = re.compile(f"(?:[{ARABIC}]{MARK}*)+")
# A word with more marked letters is vocalised whole.
_MOST_MARKED = 2
# These were chosen on the lines of publishers that the tables lack.
_OTHER_WORDS, _PASSES, _RATE, _DECAY = 3, 60, 0.4, 3


class _Choice(NamedTuple):
    mark: str
    key: bytes
    at: int
    #: Other words of the line.
    others: list[bytes]


def _choices(lines: list[str], chance: random.Random) -> Iterator[_Choice]:
    """A word counts less each time that one source marks it."""
    seen: Counter[tuple[bytes, str]] = Counter()
    for line in lines:
        found = _WORD.findall(line) if ANY_MARK.search(line) and not is_vocalised(line) else []
        words = [(spell(word), MARKS_OF_A_LETTER.findall(word)) for word in found]
        words = [(key, marks) for key, marks in words if 1 < len(key) <= language.LONGEST_WORD]
        for key, marks in words:
            marked = [(at, chief(some)) for at, some in enumerate(marks) if some]
            for at, mark in marked if len(marked) <= _MOST_MARKED else ():
                seen[key, mark] += 1
                if chance.random() < seen[key, mark] ** -0.5:
                    others = chance.sample(words, min(len(words), _OTHER_WORDS))
                    yield _Choice(mark, key, letter_of(key, at, mark), [k for k, _ in others if k != key])


def _letters(choice: _Choice) -> list[tuple[bytes, int]]:
    """The right one comes first."""
    mark, key, at, others = choice
    letters = ((one, letter_of(one, place, mark)) for one in (key, *others) for place in range(len(one)))
    return list(dict.fromkeys([(key, at), *letters]))


def _fit(rows: NDArray[np.intp], choice_of: NDArray[np.intp], size: int) -> NDArray[np.float64]:
    """A softmax over the letters of each choice, by Adagrad. `rows` numbers each letter's features from 1."""
    is_right = np.diff(choice_of, prepend=-1) > 0
    weights, squares = np.zeros(size), np.ones(size)
    for _ in range(_PASSES):
        odds = np.exp(weights[rows].sum(1))
        errors = is_right - odds / np.bincount(choice_of, odds)[choice_of]
        slope = np.bincount(rows.ravel(), np.repeat(errors, rows.shape[1]), size) - _DECAY * weights
        squares += slope**2
        weights[1:] += (_RATE * slope / np.sqrt(squares))[1:]
    return weights


def light_mark_weights(sources: list[list[str]]) -> dict[bytes, int]:
    chance = random.Random(0)
    if not (choices := [choice for lines in sources for choice in _choices(lines, chance)]):
        return {}
    # What no marked letter has gets no weight, which halves the table.
    known = dict.fromkeys(one for mark, key, at, _ in choices for one in features(key, at, mark))
    number_of = {feature: number for number, feature in enumerate(known, 1)}
    letters = [(number, *letter) for number, choice in enumerate(choices) for letter in _letters(choice)]
    rows = np.array(
        [[number_of.get(one, 0) for one in features(key, at, choices[n].mark)] for n, key, at in letters]
    )
    weights = _fit(rows, np.array([number for number, _, _ in letters]), len(known) + 1)

    # A choice says nothing of the bias. It is set so that the odds of the other words are 1 on average.
    is_other = np.array([key != choices[number].key for number, key, _ in letters])
    odds = np.bincount(rows[:, 0], np.exp(weights[rows].sum(1)) * is_other)
    for mark, words in Counter(choice.mark for choice in choices for _ in choice.others).items():
        weights[number_of[mark.encode()]] -= np.log(odds[number_of[mark.encode()]] / words)
    steps = np.clip(np.rint(weights * STEPS), 1 - ZERO, ZERO - 1).astype(int).tolist()
    return {feature: ZERO + steps[number] for feature, number in number_of.items() if steps[number]}
