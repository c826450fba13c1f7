"""Render the rule records into their reference page: `python -m ghirbal.damage.reference PAGE`."""

import sys
from pathlib import Path

from ghirbal.damage.characters import FORMS
from ghirbal.damage.engine import RULES, repair
from ghirbal.damage.rule import Rule

_START, _END = "<!-- rendered from the rule records -->", "<!-- end of the rule records -->"


def _code(text: str) -> str:
    """Forms look like letters and controls like nothing, so both are spelt out."""
    return "`{}`".format("".join(c if c.isprintable() and c not in FORMS else ascii(c)[1:-1] for c in text))


def _section(rule: Rule) -> str:
    rows = {
        "Finds": rule.finds,
        "Why it matters": rule.harm,
        "Leaves alone": rule.leaves_alone,
        "Example": _code(rule.example),
        "Repaired": _code(repaired) if (repaired := repair(rule.example)) != rule.example else "No.",
    }
    return f"## `{rule.name}`\n\n" + "".join(f"- **{label}:** {text}\n" for label, text in rows.items())


def render(page: str) -> str:
    """`page` with the part between its two markers written afresh."""
    sections = "\n".join(map(_section, RULES.values()))
    return f"{page[: page.index(_START)]}{_START}\n\n{sections}\n{page[page.index(_END) :]}"


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(render(path.read_text("utf-8")), "utf-8")
