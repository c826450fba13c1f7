"""The tokenizer table as part of an audit's tally, so that it is worked out shard by shard."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, NamedTuple

from ghirbal.damage import Finding
from ghirbal.run.tally import Figures, examples

if TYPE_CHECKING:
    from ghirbal.tokens.cost import Costs


class Loaded(NamedTuple):
    names: tuple[str, ...]
    not_loaded: dict[str, str]


def load(names: Sequence[str]) -> Loaded:
    """Those of `names`, or of the default four, that can be had."""
    from ghirbal.tokens.cost import measure

    empty = measure([], names)
    return Loaded(tuple(cost.name for cost in empty.tokenizers), empty.not_loaded)


def tally(damaged: Sequence[tuple[str, list[Finding]]], names: Sequence[str]) -> Figures:
    if not damaged:
        return {}
    from ghirbal.tokens.cost import measure
    from ghirbal.tokens.words import word_pairs

    part = {}
    for cost in measure((pair for one in damaged for pair in word_pairs(*one)), names).tokenizers:
        shown: Figures = {}
        for example in cost.examples:
            shown.setdefault(example.outcome, []).append({"rank": example.damaged, **asdict(example)})
        numbers = {key: value for key, value in asdict(cost).items() if isinstance(value, int)}
        part[cost.name] = {"numbers": numbers, "examples": shown}
    return part


def costs(total: Figures, loaded: Loaded) -> Costs:
    from ghirbal.tokens.cost import Cost, Costs, Example

    rows = []
    for name in loaded.names:
        found = total.get(name, {"numbers": {}, "examples": {}})
        shown = {
            one["damaged"]: one for _, some in sorted(found["examples"].items()) for one in examples(some)
        }
        rows.append(Cost(name, **found["numbers"], examples=[Example(**one) for one in shown.values()]))
    return Costs(rows, loaded.not_loaded)
