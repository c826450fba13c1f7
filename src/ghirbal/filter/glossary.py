"""Our own lists of terms, each term with a weight and an English gloss.

A list has a line for each term: its words, then `=`, then the gloss. Alternatives for a word are joined by
`|`, and other wordings of a term by commas. Each word also matches after the article and other proclitics.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from ghirbal import arrays
from ghirbal.arrays import Utf8
from ghirbal.filter.phrases import Phrases
from ghirbal.filter.rule import Clue

# A term counts at most this many times, so that variety is needed and not one topic word.
REPEATS = 3


class Term(NamedTuple):
    group: str
    weight: int
    wordings: list[list[list[str]]]  # For each, the alternatives for each of its words.
    gloss: str


class Glossary:
    """`lists` are by group, and then by weight."""

    def __init__(self, lists: Mapping[str, Mapping[int, str]]) -> None:
        self.groups = tuple(lists)
        self.terms = [
            Term(
                group, weight, [[word.split("|") for word in one.split()] for one in words.split(",")], gloss
            )
            for group, by_weight in lists.items()
            for weight, lines in by_weight.items()
            for words, gloss in (line.split(" = ") for line in lines.strip().splitlines())
        ]

    def points(self, texts: Utf8) -> np.ndarray:
        """For each text, a column for each group: the weights of its terms, added up."""
        rows, terms = self._find(texts)[:2]
        pairs, times = np.unique(rows * len(self.terms) + terms, return_counts=True)
        rows, terms = np.divmod(pairs, len(self.terms))
        groups, weights = self._groups_and_weights[:, terms]
        points = np.zeros((len(texts.starts), len(self.groups)), np.int64)
        np.add.at(points, (rows, groups), weights * np.minimum(times, REPEATS))
        return points

    def clues(self, text: str, groups: Collection[str]) -> list[Clue]:
        """The terms of those groups that `text` holds, as it first writes each. The weightiest come first."""
        encoded = arrays.encode([text])
        _, terms, starts, stops = (column.tolist() for column in self._find(encoded))
        times, written = Counter(terms), {}
        for term, start, stop in zip(terms, starts, stops, strict=True):
            if self.terms[term].group in groups and term not in written:
                written[term] = encoded.data[start:stop].tobytes().decode(errors="replace")
        order = sorted(written, key=lambda term: (-self.terms[term].weight, -times[term]))
        return [Clue(written[term], self.terms[term].gloss, times[term]) for term in order]

    def _find(self, texts: Utf8) -> tuple[np.ndarray, ...]:
        phrases, term_of = self._phrases
        matches = phrases.find(texts)
        return matches["row"], term_of[matches["entry"]], matches["start"], matches["stop"]

    @cached_property
    def _groups_and_weights(self) -> np.ndarray:
        return np.array([(self.groups.index(term.group), term.weight) for term in self.terms]).T

    @cached_property
    def _phrases(self) -> tuple[Phrases, np.ndarray]:
        entries = [
            (" ".join(words), number)
            for number, term in enumerate(self.terms)
            for wording in term.wordings
            for words in product(*wording)
        ]
        texts, numbers = zip(*entries, strict=True)
        return Phrases(arrays.encode(texts), pronouns=False), np.array(numbers)
