"""The README, CONTRIBUTING.md and docs/, as code blocks, code spans and prose."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
_FENCED = re.compile(r"^( *)(```+|~~~+)(.*)\n((?s:.*?))^\1\2$", re.M)


class Block(NamedTuple):
    page: Path
    line: int
    language: str
    text: str

    @property
    def place(self):
        return f"{self.page.name}:{self.line}"


def blocks(page):
    text = page.read_text("utf-8")
    return [
        Block(page, _line(text, found), found[3].strip(), re.sub(f"(?m)^{found[1]}", "", found[4]))
        for found in _FENCED.finditer(text)
    ]


def prose(page):
    """The page without its blocks. Each line keeps its number."""
    return _FENCED.sub(lambda found: "\n" * found[0].count("\n"), page.read_text("utf-8"))


def spans(page):
    text = prose(page)
    return [
        Block(page, _line(text, found), "", " ".join(found[1].split()))
        for found in re.finditer(r"`([^`]+)`", text)
    ]


def _line(text, found):
    return text.count("\n", 0, found.start()) + 1
