"""Count the large tables of the model of the language: words, word pairs and vowel marks."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from ghirbal.damage import language, vowels, word_vectors
from ghirbal.damage.alphabet import ARABIC, spell
from ghirbal.damage.characters import HARAKAT
from ghirbal.damage.model import NO_GAIN
from ghirbal.damage.tables import NAT

# Most words that were seen once will not come again so often (absolute discounting).
_DISCOUNT = 0.8
# A pair is judged as if it had been seen and expected this much more, which did best on unseen publishers.
_PRIOR_COUNT, _WORTH_A_SLOT = 0.5, NAT // 2
# The neighbouring languages together are this likely beside Arabic.
_NEIGHBOURS = 0.1
_VOCALISED_WORD = re.compile(f"(?<![^ ])(?:[{ARABIC}][{HARAKAT}]*)+(?![^ .،؛:])")
_MARKED_LETTER = re.compile(f".([{HARAKAT}]*)")
_HARAKA = re.compile(f"[{HARAKAT}]")


def _cost(likelihood: float) -> int:
    return min(round(-math.log(likelihood) * NAT), 255)


def shares(counts: Counter[bytes]) -> dict[bytes, float]:
    total = counts.total()
    return {key: (count - _DISCOUNT) / total for key, count in counts.items()}


def listed_shares(code: str) -> dict[bytes, float]:
    """The frequencies of a language's words in the wordfreq package."""
    from wordfreq import get_frequency_dict

    found: defaultdict[bytes, float] = defaultdict(float)
    for word, share in get_frequency_dict(code).items():
        if (key := spell(word)) and b" " not in key and len(key) <= language.LONGEST_WORD:
            found[key] += share
    return found


def word_costs(arabic: list[dict[bytes, float]], others: list[dict[bytes, float]]) -> dict[bytes, int]:
    """The mean of several estimates of each word's frequency."""
    mixed: defaultdict[bytes, float] = defaultdict(float)
    for estimates, weight in ((arabic, 1.0), (others, _NEIGHBOURS)):
        for estimate in estimates:
            for key, share in estimate.items():
                mixed[key] += share * weight / len(estimates)
    return {key: _cost(share) for key, share in mixed.items()}


def pair_gains(lines: list[list[bytes]]) -> dict[bytes, int]:
    """The pairs that come much more or less often than their vectors say, such as names and set phrases."""
    pairs = Counter(pair for keys in lines for pair in pairwise(keys))
    counts = Counter(key for keys in lines for key in keys)
    total, vectors, gains = counts.total(), word_vectors.load(), {}
    for (left, right), count in pairs.items():
        if count > 1:
            by_vectors = word_vectors.gain(vectors, left, right)
            expected = counts[left] * counts[right] / total * math.exp(by_vectors / NAT)
            more = round(math.log((count + _PRIOR_COUNT) / (expected + _PRIOR_COUNT)) * NAT)
            if abs(more) >= _WORTH_A_SLOT:
                gains[left + b" " + right] = NO_GAIN + min(by_vectors + more, word_vectors.MOST_GAIN)
    return gains


def vowel_costs(lines: Iterable[str]) -> dict[bytes, int]:
    """-log P(marks | context) in vocalised lines. A context followed by `?` is one that was seen."""
    vocalised = (line for line in lines if len(_HARAKA.findall(line)) * 4 > len(line))
    words = Counter(word for line in vocalised for word in _VOCALISED_WORD.findall(line))
    seen: defaultdict[bytes, defaultdict[bytes, float]] = defaultdict(lambda: defaultdict(float))
    for word, count in words.items():
        room = vowels.room_for(key := spell(word))
        for at, marks in enumerate(_MARKED_LETTER.findall(word)):
            for level in range(vowels.CONTEXTS):
                size = vowels.write_context(room, key, at, level)
                written = bytes(room[: vowels.write_marks(room, size, vowels.set_of(marks))])
                seen[written[:size]][written[size:]] += math.sqrt(count)
    costs = {}
    for context, counts in seen.items():
        total = sum(counts.values()) + 0.3
        costs[context + b"?"] = 0
        costs |= {context + marks: _cost(count / total) for marks, count in counts.items()}
    return costs
