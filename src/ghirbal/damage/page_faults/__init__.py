"""Whether the lines of a page are still out of order or in pieces.

The words of such a page are mostly real, so only small clues show it, and a typist leaves each of those now
and then. Logistic regression weighs them together. `benchmarks/build_page_faults.py` fits it to real
extractions as the other rules leave them, and to typed text.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, islice, pairwise
from math import sqrt, tanh
from pathlib import Path
from typing import NamedTuple

from ghirbal.damage import legibility
from ghirbal.damage.alphabet import spell
from ghirbal.damage.page_faults import clues
from ghirbal.damage.page_faults.clues import Line

WEIGHTS = Path(__file__).with_name("weights.json")

# The pages that it learns from are paragraphs, so a longer page is read so many lines at a time.
_PASSAGE, _FEWEST_LINES = 6, 3
# The place of a clue is shown with so many characters on each side.
_CONTEXT = 2
# From this chance on, the rules look for a repair. A look does less harm than a report, so it needs less.
_IN_DOUBT = 0.15
# So many odd words, if they are one in so many. Without this test, 5 of 2,855 pages that are 95% right
# counted as lost. With it none do, and the worst pages still do.
_FEWEST_ODD, _WORDS_AN_ODD_ONE = 3, 10
#: What a finding says, for each kind of clue.
EVIDENCE = {
    "backwards": "a word reads better backwards",
    "bracket": "a bracket has no partner",
    "gap": "spaces, numbers or punctuation stand as people seldom write them",
    "hamza": "a word lacks its hamza",
    "junk": "a glyph has no letter",
    "mark": "a vowel mark is off its letter",
    "order": "the words do not follow from one another",
    "piece": "a piece of a word stands alone",
    "space": "a line starts or ends with the space that joined it to another",
    "swapped": "two letters of a word seem swapped",
    "width": "a short line breaks off in mid-sentence",
    "word": "letters make no known word",
}


class Model(NamedTuple):
    #: In nats, by clue.
    weights: dict[str, float]
    bias: float
    #: The chance from which a page is reported, and a text that may as well be a list or a comment.
    threshold: float
    threshold_of_a_list: float
    #: The log odds from which a passage's faulty lines count as lost.
    ruined: float


class Fault(NamedTuple):
    evidence: str
    start: int
    end: int
    #: The part of the line that cannot be read.
    characters: str


@cache
def _model() -> Model:
    stored = json.loads(WEIGHTS.read_bytes())
    return Model(*(stored[field] for field in Model._fields))


def passages(texts: Sequence[str]) -> Iterator[list[Line]]:
    """The lines with their clues, in parts of about one length. None of them is blank."""
    lines, count = clues.read(texts), _passages_in(texts)
    for start, stop in pairwise(at * len(texts) // count for at in range(count + 1)):
        yield list(islice(lines, stop - start))


def _passages_in(texts: Sequence[str]) -> int:
    return -(-len(texts) // _PASSAGE)


def _all_clues(line: Line) -> Iterable[str]:
    return chain(*line.in_parts, line.of_the_whole)


def features(lines: Sequence[Line]) -> dict[str, float]:
    """A clue that comes again says less, because it may be the writer's habit."""
    size = max(len(lines), _FEWEST_LINES) / _PASSAGE
    counts = Counter(chain.from_iterable(map(_all_clues, lines)))
    return {clue: sqrt(count / size) for clue, count in counts.items()}


def chance_of(log_odds: Sequence[float]) -> float:
    """That a page is faulty, from the log odds of its passages."""
    return sum([1 + tanh(odds / 2) for odds in log_odds]) / (2 * len(log_odds))


@lru_cache(maxsize=32)  # Each pass over a document asks again.
def _if_faulty(texts: tuple[str, ...], threshold: float) -> list[tuple[list[Line], float]]:
    """The passages of a page with their log odds, or nothing if its chance is under the threshold."""
    (weights, bias, *_), found = _model(), []
    # Most pages are sound, which shows before the last passages are read.
    to_spare = (1 - threshold) * _passages_in(texts)
    for lines in passages(texts):
        odds = bias + sum([weights.get(clue, 0) * value for clue, value in features(lines).items()])
        if (to_spare := to_spare - (1 - chance_of([odds]))) < 0:
            return []
        found.append((lines, odds))
    return found


def are_in_doubt(lines: Sequence[str]) -> bool:
    """None of the lines is blank."""
    return bool(_if_faulty(tuple(lines), _IN_DOUBT))


def _weight(some: Iterable[str]) -> float:
    weights = _model().weights
    return sum([weights.get(clue, 0) for clue in some])


def _span(text: str, parts: list[str], at: int) -> tuple[int, int]:
    """Where a part stands. The gaps may have lost some spaces, so it is found by the tokens."""
    edges = [0]
    for token in parts[1::2]:
        edges += [start := max(text.find(token, edges[-1]), edges[-1]), start + len(token)]
    start, end = [*edges, len(text)][at : at + 2]
    return max(start - _CONTEXT, 0), min(end + _CONTEXT, len(text))


def _plainest_fault(text: str, line: Line, is_ruined: bool) -> Fault:
    places = [*line.in_parts, *((clue,) for clue in line.of_the_whole)]
    at = max(range(len(places)), key=lambda at: (bool(places[at]), _weight(places[at])))
    evidence = EVIDENCE[max(places[at], key=lambda clue: _weight([clue])).partition(" ")[0]]
    if is_ruined or at >= len(line.parts):
        return Fault(evidence, 0, len(text), text if is_ruined else "")
    start, end = _span(text, line.parts, at)
    return Fault(evidence, start, end, text[start:end])


def _has_lost_words(lines: list[Line]) -> bool:
    """Odd punctuation alone may be a format that the model has not met, and is no reason to drop a text."""
    words = [token for line in lines for token in line.parts[1::2] if spell(token).strip()]
    odd = sum([legibility.kind(word).weight > 0 for word in words])
    return odd >= max(_FEWEST_ODD, len(words) / _WORDS_AN_ODD_ONE)


def faulty_lines(texts: Sequence[str], is_printed: bool) -> Iterator[tuple[int, Fault]]:
    """The numbers of the lines that speak most against a page, if it is faulty. None of them is blank."""
    model, first = _model(), 0
    threshold = model.threshold if is_printed else model.threshold_of_a_list
    for lines, odds in _if_faulty(tuple(texts), threshold):
        is_ruined = odds >= model.ruined and _has_lost_words(lines)
        weights = [_weight(_all_clues(line)) for line in lines]
        for at, line in enumerate(lines if chance_of([odds]) >= threshold else ()):
            if weights[at] >= min(max(weights) / 2, max(weights)):
                yield first + at, _plainest_fault(texts[first + at], line, is_ruined)
        first += len(lines)
