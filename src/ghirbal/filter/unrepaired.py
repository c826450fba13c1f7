"""The damage left in the judged texts, as numbers. The damage rules find it, and this only adds up."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from ghirbal.arrays import Utf8
from ghirbal.damage import Finding, mojibake
from ghirbal.screen import Found, examine
from ghirbal.web.lines import BREAKS

#: The rules whose findings are text that cannot be read. Others, such as a swap in doubt, leave it readable.
UNREADABLE = frozenset({"lost-text", "unreadable-text"})
_SPACES = f" \t\ufeff{BREAKS}"


class Damage(NamedTuple):
    """Each array has one value a row."""

    misread: np.ndarray  # Characters of mojibake, but for U+FFFD, which the kernel counts.
    unreadable: np.ndarray  # The share of the characters that are not white space.


def _misread(findings: Iterable[Finding]) -> int:
    return sum(len(one.characters) - one.characters.count("\ufffd") for one in findings)


def after_removal(found: Found, rows: Utf8, removed_lines: np.ndarray) -> tuple[Found, Found]:
    """`found` without the damage that went with removed lines, and the findings in what is left."""
    cut = [row for row in found if removed_lines[row] and any(one.repair is None for one in found[row][1])]
    if not cut:
        return found, found
    again = examine(rows.take(np.array(cut))).found
    reported, remaining = dict(found), dict(found)
    for place, row in enumerate(cut):
        remaining[row] = again.get(place, ("", []))
        rules = {one.rule for one in remaining[row][1] if one.repair is None}
        reported[row] = (
            found[row][0],
            [one for one in found[row][1] if one.repair is not None or one.rule in rules],
        )
    return reported, remaining


def measure(size: int, found: Found, unexamined: Mapping[int, str]) -> Damage:
    """`found` is of the rows that were repaired. The `unexamined` were not, and show a sign of mojibake."""
    damage = Damage(np.zeros(size, np.int64), np.zeros(size))
    for row, (text, findings) in found.items():
        if left := [finding for finding in findings if finding.repair is None]:
            damage.misread[row] = _misread(one for one in left if one.rule == mojibake.RULE.name)
            if lost := sum(len(one.characters) for one in left if one.rule in UNREADABLE):
                damage.unreadable[row] = lost / max(len(text) - sum(map(text.count, _SPACES)), lost)
    for row, text in unexamined.items():
        damage.misread[row] = _misread(mojibake.findings_in(text))
    return damage
