"""Train the `layout` model: draw published lines, and learn which reading of each was the true one."""

import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from bidi import algorithm

from ghirbal.damage import layout, marks, reorder, tables
from ghirbal.damage.drawing import drawn
from ghirbal.damage.layout import Option

#: The features of each option that the others do not share, and the index of the true one.
Example = tuple[list[Counter[str]], int]

_LATIN, _ARABIC = re.compile("[A-Za-z]"), re.compile("[ء-ي]")
_SENTENCE_END = re.compile(r"(?<=[.!؟]) +")
_PASSES, _RATE, _DECAY = 4, 0.04, 0.003
# Where training starts: how the reading was made says much, and small steps would not get there.
_PRIORS = {
    "told": -3.5,
    "moved": -1.0,
    "differs": -1.5,
    "unpaired": -1.0,
    "alone": -3.0,
    "falling": -1.5,
    "tag": 4.0,
    "smiley": 3.0,
    "hash_last": -3.0,
    "degrees_first": -3.0,
    "stop_first": -2.0,
}
_STEPS_A_NAT = 20
# A source with more examples than this counts for less than their number.
_FAIR_SHARE = 300


def _examples(line: str, visual: str) -> list[Example]:
    examples: list[Example] = []

    def oracle(options: Sequence[Option]) -> int:
        true = [at for at, (text, _) in enumerate(options) if text in f"\n{line}\n"]
        if len(true) == 1:
            counts = [Counter(layout.features(option)) for option in options]
            shared = counts[0].copy()
            for count in counts:
                shared &= count
            examples.append(([count - shared for count in counts], true[0]))
        return true[0] if true else 0

    reorder.to_logical(visual, oracle)
    return examples


def _drawn(lines: list[str], chance: random.Random) -> Iterator[tuple[str, str]]:
    """Lines and their sentences, mostly as python-bidi draws them, and some as other tools do."""
    for text in dict.fromkeys(part for whole in lines for part in (whole, *_SENTENCE_END.split(whole))):
        if len(text) < 1000 and text.isprintable() and _LATIN.search(text) and _ARABIC.search(text):
            line, luck = marks.remove(text), chance.random()
            if luck < 0.25 and "(" in line:
                yield line, str(algorithm.get_display(line))
            else:
                yield line, drawn(line, "R" if luck > 0.98 else None)


def examples_of(lines: list[str]) -> list[Example]:
    return [
        example for line, visual in _drawn(lines, random.Random(0)) for example in _examples(line, visual)
    ]


def layout_weights(sources: list[list[Example]]) -> bytes:
    """Logistic regression over the options, by AdaGrad."""
    chance = random.Random(0)
    examples: list[tuple[Example, float]] = []
    sources_with: Counter[str] = Counter()
    for own in sources:
        examples += [(example, min(1, (_FAIR_SHARE / len(own)) ** 0.5)) for example in own]
        sources_with.update({feature for options, _ in own for option in options for feature in option})
    weights: defaultdict[str, float] = defaultdict(float, _PRIORS)
    scales: defaultdict[str, float] = defaultdict(lambda: 0.1)
    for _ in range(_PASSES):
        chance.shuffle(examples)
        for (options, true), importance in examples:
            scores = [sum(weights[feature] * n for feature, n in option.items()) for option in options]
            odds = [math.exp(score - max(scores)) for score in scores]
            for at, option in enumerate(options):
                error = importance * ((at == true) - odds[at] / sum(odds))
                for feature, n in option.items():
                    # What only one publisher writes says nothing about the next.
                    if sources_with[feature] > 1:
                        step = error * n - _DECAY * importance * weights[feature] / len(options)
                        scales[feature] += step * step
                        weights[feature] += _RATE * step / math.sqrt(scales[feature])
    steps = {
        feature: max(-127, min(round(weight * _STEPS_A_NAT), 127)) for feature, weight in weights.items()
    }
    return tables.pack_words({feature.encode(): layout.ZERO + n for feature, n in steps.items() if n})
