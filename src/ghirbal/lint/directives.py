"""Comments that switch rules off: `ghirbal: ignore` and `ghirbal: ignore-file`, with optional `[rules]`."""

import re
from bisect import bisect_right
from collections import defaultdict

_DIRECTIVE = re.compile(r"ghirbal: ?ignore(?P<file>-file)?(?: ?\[(?P<rules>[^\]\r\n]{0,500})\])?")
# A comment on a line of its own, in any syntax: nothing before it but punctuation or a comment's keyword.
# Not a bracket or a long string that closes there, though.
_OPENER = re.compile(
    r"(?!\s*+(?:[`)\]}]|[\"']{3}))[\W_]*+(?:(?:NOTE|REM|rem|dnl|Comment:(?:[^,]*,){9})[\W_]*+)?(?=ghirbal:)"
)
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n|\Z)")
# Stands for every rule.
_ALL = "*"


class Directives:
    """The rules that are off in one file. With `blocks`, a comment above an entry covers all its lines."""

    def __init__(self, text: str, *, blocks: bool = False) -> None:
        self.in_file: set[str] = set()
        self.on_line: dict[int, set[str]] = defaultdict(set)
        self.starts: list[int] = []
        if not _DIRECTIVE.search(text):
            return
        # The rules that comments above have switched off, and whether the entry that they cover has begun.
        above: set[str] = set()
        begun = False
        for number, line in enumerate(_LINE.finditer(text), 1):
            self.starts.append(line.start())
            blank = not line[0].strip()
            if begun and (blank or not blocks):
                above, begun = set(), False
            alone = bool(_OPENER.match(line[0]))
            for directive in _DIRECTIVE.finditer(line[0]):
                rules = (
                    {_ALL}
                    if directive["rules"] is None
                    else set(directive["rules"].replace(",", " ").split())
                )
                if not directive["file"]:
                    (above if alone else self.on_line[number]).update(rules)
                elif alone:
                    self.in_file |= rules
            if above:
                self.on_line[number] |= above
                begun = begun or not (blank or alone)

    def silence(self, rule: str, *places: int) -> bool:
        """Whether `rule` is off in the file, or on the line of any of these offsets."""
        lines = (self.on_line.get(bisect_right(self.starts, place), set()) for place in places)
        return any(rule in off or _ALL in off for off in (self.in_file, *lines))
