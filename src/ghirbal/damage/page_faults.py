"""What an extractor leaves on the lines of a page whose parts it has put out of order.

The words are all real, so only the seams show it. A typist makes each of these now and then, so they count
only in text that is broken into the lines of a page, and only where many lines have them.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ghirbal.damage import legibility
from ghirbal.damage.alphabet import ARABIC
from ghirbal.damage.characters import HARAKAT
from ghirbal.damage.legibility import SELDOM_ALONE

_ARABIC, _FOREIGN = f"[{ARABIC}{HARAKAT}]", "[0-9٠-٩A-Za-z]"
_VOWEL = "[\u064e-\u0650\u0652]"


class Fault(NamedTuple):
    pattern: str
    #: Two where the exact pages of our test data never have it, and one where typed text explains some.
    points: int
    evidence: str
    #: Whether the line was cut inside its words, and not only between them.
    ruins_its_line: bool = False


_SPACE_FIRST = Fault(f'^  ?(?=[^ ].*(?:{_FOREIGN}|[-«»"()]))', 2, "the space from beside a run stands first")
_PIECE = Fault("^ [^ ]", 1, "a line starts with the space that joined it to another")
_FAULTS = (
    Fault(f"({_VOWEL})\u0651?\\1", 2, "a letter has its vowel twice"),
    Fault("[\0-\x08\uffff]", 2, "a glyph has no letter"),
    Fault(f"{_ARABIC}[!A-Za-z]{_ARABIC}", 2, "a stray character stands in a word"),
    Fault(f"{_ARABIC}{{2}}(?:%|[.،]%?)\\d|^ ?[.،,]%\\d", 2, "a sign stands before its number"),
    _SPACE_FIRST,
    Fault(f"^ *(?:[{ARABIC}][{HARAKAT}]+){{1,2}} *$", 2, "a line is a piece of a word", ruins_its_line=True),
    Fault(f"^ ?[{HARAKAT}]+ ?{_ARABIC}{{2}}", 2, "a line starts with a vowel mark"),
    Fault(r'^ *["()«»\[\]][.،]? *$', 2, "a bracket or a quotation mark stands on a line of its own"),
    Fault(f"{_ARABIC}{{3}}{_FOREIGN}|{_FOREIGN}{_ARABIC}{{3}}", 2, "a word touches a number or a Latin word"),
    _PIECE,
    Fault(rf"\d:{_ARABIC}{{2}}|{_ARABIC}{{2}}[.:\"]{_ARABIC}{{2}}", 1, "punctuation has lost its space"),
    Fault(r"^ *(?:[\d.,،/-]+|[A-Za-z]+) *$", 1, "a number or a stop stands on a line of its own"),
    Fault(f"(?:^| )[.،,:؛!؟](?:{_ARABIC}{{2}}|\\d)|^ ?[.،,:؛!؟] ", 1, "punctuation stands before its word"),
    Fault(
        rf"[»)\]](?:{_ARABIC}{{2}}|{_FOREIGN})|{_ARABIC}{{2}}[«(\[] |^ ?[)\]»]|[(\[«] ?$|\(\)",
        1,
        "a bracket faces outwards",
    ),
    Fault(f"{_ARABIC}-(?:{_ARABIC}|{_FOREIGN}| )|{_FOREIGN}-{_ARABIC}", 1, "a dash has lost its space"),
    Fault(f"[\u064b\u064dةى](?![اى])[{ARABIC}]", 1, "a word has lost the space after it"),
    Fault(
        f"(?<![^ ])[وبل]?ال [اأإآ]|^[{SELDOM_ALONE}] | [{SELDOM_ALONE}] ?$",
        1,
        "a piece of a word stands alone",
    ),
    Fault(f"{_ARABIC}  {_ARABIC}", 1, "two spaces stand where something was taken out"),
)
# A page needs a point for every so many lines, and so many from different kinds of fault. Lines of any length
# may be those of a list or a comment.
_LINES_A_POINT, _POINTS_IF_PRINTED, _POINTS_IF_NOT = 3, 3, 8


# Words that `legibility` doubts, of which one or two prove nothing by themselves.
_MISSPELT = Fault("", 2, "a word is spelt as none can be", ruins_its_line=True)
_UNKNOWN = Fault("", 1, "letters make no known word")


def _faults(line: str, sought: Sequence[Fault]) -> Iterator[tuple[Fault, re.Match[str]]]:
    for fault in sought:
        if seam := re.search(fault.pattern, line):
            yield fault, seam
    tokens = list(re.finditer(r"\S+", line))
    for token, kind in zip(tokens, legibility.kinds([token[0] for token in tokens]), strict=True):
        if kind.weight > 0:
            yield _MISSPELT if kind in (legibility.MISSPELT, legibility.LONE_MARK) else _UNKNOWN, token


def shows_one(line: str) -> bool:
    return any(_faults(line, _FAULTS))


def faulty_lines(lines: Sequence[str], printed: bool) -> dict[int, tuple[Fault, re.Match[str]]]:
    """The lines with the plainest faults, and one of each. Nothing, if the page has too few."""
    # A margin is on every line, but perhaps for the first.
    indented = sum([line.startswith(" ") for line in lines[1:]])
    margins = [_SPACE_FIRST] * (indented == len(lines) - 1) + [_PIECE] * (2 * indented > len(lines))
    sought = [fault for fault in _FAULTS if fault not in margins]
    found = {number: faults for number, line in enumerate(lines) if (faults := list(_faults(line, sought)))}
    kinds = {fault for faults in found.values() for fault, _ in faults}
    points = sum([fault.points for faults in found.values() for fault, _ in faults])
    # One habit of punctuation is a typist's.
    variety = sum([fault.points**2 for fault in kinds])
    if variety < (_POINTS_IF_PRINTED if printed else _POINTS_IF_NOT) or points * _LINES_A_POINT < len(lines):
        return {}
    worst = max(fault.points for fault in kinds)
    plainest = {
        number: max(faults, key=lambda one: (one[0].points, one[0].ruins_its_line))
        for number, faults in found.items()
    }
    shown = [(number, one) for number, one in plainest.items() if one[0].points == worst]
    # A fault that a typist may have made says something of the page, and nothing of its own line.
    return dict(shown if worst > 1 else shown[:1])
