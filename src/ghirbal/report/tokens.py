"""The tokenizer table as terminal text."""

from ghirbal.report.text import table
from ghirbal.report.visible import visible
from ghirbal.tokens.cost import Cost, Costs

OUTCOMES = {"unknown": "unknown", "identical": "identical", "changed": "other tokens"}
# A longer list wraps. The JSON report holds it whole.
SHOWN_TOKENS = 12


def render(costs: Costs) -> str:
    parts = ["No damaged word with a repair was found, so there is no cost to measure."]
    if any(cost.words for cost in costs.tokenizers):
        header = ("tokenizer", "words", *OUTCOMES.values(), "tokens damaged", "repaired", "change")
        parts = [table([header, *map(_row, costs.tokenizers)], right=range(1, len(header)))]
        parts += map(_examples, costs.tokenizers)
    parts.append(
        "\n".join(visible(f"Not loaded: {name}: {cause}.") for name, cause in costs.not_loaded.items())
    )
    return "\n\n".join(filter(None, parts))


def _row(cost: Cost) -> tuple[object, ...]:
    change = f"{cost.tokens_damaged / cost.tokens_repaired - 1:+.0%}" if cost.tokens_repaired else ""
    outcomes = (getattr(cost, outcome) for outcome in OUTCOMES)
    return cost.name, cost.words, *outcomes, cost.tokens_damaged, cost.tokens_repaired, change


def _examples(cost: Cost) -> str:
    """One of each outcome. A word and its tokens have a line each, so that direction cannot mix them."""
    rows = []
    for outcome, label in OUTCOMES.items():
        if example := next((example for example in cost.examples if example.outcome == outcome), None):
            rows += [
                (label, "damaged", example.damaged),
                ("", "becomes", _spelled(example.damaged_tokens)),
                ("", "repaired", example.repaired),
                ("", "becomes", _spelled(example.repaired_tokens)),
            ]
    return f"{visible(cost.name)}\n{table(rows, indent='  ')}"


def _spelled(tokens: list[str]) -> str:
    return " ".join(tokens[:SHOWN_TOKENS]) + " ..." * (len(tokens) > SHOWN_TOKENS)
