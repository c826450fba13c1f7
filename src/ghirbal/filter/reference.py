"""Render the rule records into the manual's tables: `python -m ghirbal.filter.reference PAGE`."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from ghirbal.filter.presets import PRESETS
from ghirbal.filter.rule import Check, Rule
from ghirbal.filter.rules import translated
from ghirbal.filter.settings import OPTIONS, load

_RULES = [(preset, rule) for preset, rules in PRESETS.items() for rule in rules]
_CHECKS = [(preset, rule, check) for preset, rule in _RULES for check in rule.checks]
Rows = Iterator[tuple[str, ...]]


def _presets(using: set[str]) -> str:
    return "all" if using == set(PRESETS) else ", ".join(f"`{name}`" for name in PRESETS if name in using)


def _meaning(rule: Rule, check: Check) -> str:
    side = "under" if check.drops_below != bool(rule.rescues) else "at least"
    only = "only " * bool(rule.rescues or rule.fails_on == "all")
    return f"`{rule.decision}` applies {only}when `{check.signal}` is {side} this."


def _decisions() -> Rows:
    yield "Decision", "Meaning", "Presets"
    for name in dict.fromkeys(rule.decision for _, rule in _RULES):
        meaning = next(rule.meaning for _, rule in _RULES if rule.decision == name)
        yield f"`{name}`", meaning, _presets({preset for preset, rule in _RULES if rule.decision == name})
    yield "`kept`", load().meanings["kept"], "all"


def _settings() -> Rows:
    yield "Setting", "Default", "Presets", "Meaning"
    for name in dict.fromkeys(check.setting for *_, check in _CHECKS):
        uses = [use for use in _CHECKS if use[2].setting == name]
        _, rule, check = uses[0]
        default = "the scorer's" if check is translated.SCORER else str(check.threshold)
        others = [
            f"`{preset}` checks `{one.signal}`." for preset, _, one in uses if one.signal != check.signal
        ]
        meaning = " ".join([_meaning(rule, check), *others])
        yield f"`{name}`", default, _presets({use[0] for use in uses}), meaning
    for name, option in OPTIONS.items():
        others = [f"{value} under `{preset}`" for preset, value in option.metadata["presets"].items()]
        using = {preset for preset in PRESETS if name in load(preset).options}
        default = ", ".join([str(option.default), *others]).lower()
        yield f"`{name}`", default, _presets(using), option.metadata["meaning"]


def _signals() -> Rows:
    yield "Signal", "What it is"
    yield from {check.signal: (f"`{check.signal}`", check.about) for *_, check in _CHECKS}.values()


def render(page: str) -> str:
    """`page` with the table under each `<!-- rendered: NAME -->` written afresh."""
    for name, rows in {"decisions": _decisions, "settings": _settings, "signals": _signals}.items():
        header, *body = rows()
        lines = [f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *body)]
        before, marker, after = page.partition(f"<!-- rendered: {name} -->\n\n")
        page = before + marker + "".join(lines) + re.sub(r"\A(?:\|.*\n)*", "", after)
    return page


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(render(path.read_text("utf-8")), "utf-8")
