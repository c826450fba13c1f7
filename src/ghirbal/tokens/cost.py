"""Damaged words against their repairs, under each tokenizer."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any

from ghirbal.errors import GhirbalError, UnreadableError
from ghirbal.tokens.load import DEFAULTS, Tokenizer, load
from ghirbal.tokens.words import PROBES, Pair

# Of each outcome: enough to show every probe word.
EXAMPLES = len(PROBES)
# Words counted before they are tokenised, so that a frequent word is tokenised once and memory stays flat.
CHUNK = 100_000


@dataclass(frozen=True)
class Example:
    outcome: str
    damaged: str
    repaired: str
    damaged_tokens: list[str]
    repaired_tokens: list[str]


@dataclass
class Cost:
    """One tokenizer's row. `words` is `unknown` + `identical` + `changed`, repeats included."""

    name: str
    words: int = 0
    unknown: int = 0
    identical: int = 0
    changed: int = 0
    tokens_damaged: int = 0
    tokens_repaired: int = 0
    examples: list[Example] = field(default_factory=list)

    def add(self, tokenizer: Tokenizer, counted: Sequence[tuple[Pair, int]]) -> None:
        befores, afters = (tokenizer.encode([pair[side] for pair, _ in counted]) for side in (0, 1))
        shown = Counter(example.outcome for example in self.examples)
        for (pair, count), before, after in zip(counted, befores, afters, strict=True):
            outcome = _outcome(before, after, tokenizer.unknown)
            setattr(self, outcome, getattr(self, outcome) + count)
            self.words += count
            self.tokens_damaged += count * len(before)
            self.tokens_repaired += count * len(after)
            if shown[outcome] < EXAMPLES and all(pair[0] != example.damaged for example in self.examples):
                shown[outcome] += 1
                spelled = ([tokenizer.spell(token) for token in tokens] for tokens in (before, after))
                self.examples.append(Example(outcome, *pair, *spelled))


@dataclass(frozen=True)
class Costs:
    tokenizers: list[Cost]
    not_loaded: dict[str, str]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def measure(pairs: Mapping[Pair, int] | Iterable[Pair] = PROBES, names: Sequence[str] | None = None) -> Costs:
    """What (damaged, repaired) words cost under the named tokenizers, or under `DEFAULTS`.

    Tokenizers are loaded before the first pair is read, and stay loaded. One that fails is named in
    `not_loaded`; if all fail, that is an error.
    """
    loaded, not_loaded = {}, {}
    for name in names or DEFAULTS:
        try:
            loaded[name] = load(name)
        except UnreadableError as error:
            not_loaded[name] = str(error)
    if not loaded:
        causes = "".join(f"\n  {name}: {cause}" for name, cause in not_loaded.items())
        raise GhirbalError(
            f"No tokenizer could be loaded. Give --tokenizer a Hub name, folder or file.{causes}"
        )
    costs = [Cost(name) for name in loaded]
    for chunk in _counted(pairs):
        counted = chunk.most_common()
        for cost in costs:
            cost.add(loaded[cost.name], counted)
    return Costs(costs, not_loaded)


def _counted(pairs: Mapping[Pair, int] | Iterable[Pair]) -> Iterator[Counter[Pair]]:
    if isinstance(pairs, Mapping):
        yield Counter(pairs)
        return
    stream = iter(pairs)
    while chunk := Counter(islice(stream, CHUNK)):
        yield chunk


def _outcome(damaged: list[int], repaired: list[int], unknown: int | None) -> str:
    if damaged == repaired:
        return "identical"
    # An unknown token that the repair has too, such as an emoji beside the word, is not the damage's doing.
    if unknown is not None and (damaged == [unknown] or damaged.count(unknown) > repaired.count(unknown)):
        return "unknown"
    return "changed"
