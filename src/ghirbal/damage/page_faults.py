"""What an extractor leaves on the lines of a page whose parts it has put out of order.

The words are all real, so only the seams show it. A typist makes each of these now and then, so they count
only in text that is broken into the lines of a page, and only where many lines have them.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from ghirbal.damage import legibility
from ghirbal.damage.alphabet import ARABIC
from ghirbal.damage.characters import HARAKAT, one_of
from ghirbal.damage.legibility import NAMES_OF_GLYPHS, SELDOM_ALONE

_ARABIC, _FOREIGN = f"[{ARABIC}{HARAKAT}]", "[0-9٠-٩A-Za-z]"
_VOWEL, _STOP = "[\u064e-\u0650\u0652]", "[.،,:؛!؟]"
_UNNAMED = f"\0-\x08\x0e-\x1a\x1c-\x1f\u061d\uffff{one_of(NAMES_OF_GLYPHS)}"
_LETTER_BEFORE, _LETTERS_BEFORE = f"(?<={_ARABIC}.)", f"(?<={_ARABIC}{{2}}.)"


class Fault(NamedTuple):
    #: Two where the exact pages of our test data never have it, and one where typed text explains some.
    points: int
    evidence: str
    #: Each line has a line feed on both sides. A pattern that starts with its rarest character, and looks
    #: behind for the rest, is found ten times as fast.
    patterns: tuple[str, ...] = ()
    #: Whether the line was cut inside its words, and not only between them.
    ruins_its_line: bool = False


class Seam(NamedTuple):
    fault: Fault
    start: int
    end: int


def _fault(points: int, evidence: str, *patterns: str) -> Fault:
    return Fault(points, evidence, patterns)


_SPACE_FIRST = _fault(
    2, "the space from beside a run stands first", f'\n  ?(?=[^ \n].*(?:{_FOREIGN}|[-«»"()]))'
)
_PIECE = _fault(2, "a line starts with the space that joined it to another", "\n(?<! \n) [^ \n]")
_BREAKS_OFF = _fault(
    1, "a short line breaks off in mid-sentence", f"(?<=[^.:!؟\n])\n.{{0,40}}{_ARABIC} ?(?=\n.{{46}})"
)
_FAULTS = (
    _fault(2, "a letter has its vowel twice", f"({_VOWEL})\u0651?\\1"),
    _fault(2, "a glyph has no letter", f"[{_UNNAMED}](?:{_LETTER_BEFORE}| ?{_ARABIC}|(?=\n))", r"\(cid:"),
    _fault(2, "a stray character stands in a word", f"[!A-Za-z]{_LETTER_BEFORE}{_ARABIC}"),
    _fault(2, "a sign stands before its number", rf"[%.،]{_LETTERS_BEFORE}%?\d", r"\n ?[.،,]%\d"),
    _fault(
        2, "two spaces stand in place of an alef's hamza", f"  (?:(?<=[ \n]ا..)|(?<=[ \n]الا..)){_ARABIC}"
    ),
    _SPACE_FIRST,
    Fault(
        2,
        "a line is a piece of a word",
        (f"\n *(?:[{ARABIC}][{HARAKAT}]+){{1,2}} *(?=\n)", f"\n ?[{SELDOM_ALONE}أ] ?(?=\n)"),
        True,
    ),
    _fault(2, "a line starts with a vowel mark", f"\n ?[{HARAKAT}]+ ?{_ARABIC}{{2}}"),
    _fault(2, "a bracket or a quotation mark stands on a line of its own", r'\n *["()«»\[\]][.،]? *(?=\n)'),
    _fault(
        2,
        "a word touches a number or a Latin word",
        f"{_FOREIGN}(?:(?<={_ARABIC}{{3}}.)|{_ARABIC}{{3}})",
    ),
    _PIECE,
    _fault(1, "punctuation has lost its space", rf'[.:"](?:(?<=\d:)|{_LETTERS_BEFORE}){_ARABIC}{{2}}'),
    _fault(1, "a number or a stop stands on a line of its own", r"\n *(?:[\d.,،/-]+|[A-Za-z]+) *(?=\n)"),
    _fault(
        1,
        "punctuation stands before its word",
        rf"{_STOP}(?<![^ \n].)(?:{_ARABIC}{{2}}|\d|(?:(?<=\n.)|(?<=\n .)) )",
    ),
    _fault(
        1,
        "a bracket faces outwards",
        rf"[»)\]](?:{_ARABIC}{{2}}|{_FOREIGN}|(?<=\n.)|(?<=\n .))",
        rf"[«(\[](?:{_LETTERS_BEFORE} | ?(?=\n)|(?<=\()\))",
    ),
    _fault(
        1,
        "a dash has lost its space",
        f"-(?:{_LETTER_BEFORE}(?:{_ARABIC}|{_FOREIGN}| )|(?<={_FOREIGN}.){_ARABIC})",
    ),
    _fault(1, "a word has lost the space after it", f"[\u064b\u064dةى](?![اى])[{ARABIC}]"),
    _fault(
        1,
        "a piece of a word stands alone",
        "ال [اأإآ](?:(?<![^ \n]....)|(?<=[ \n][وبل]....))",
        f"\n(?:[{SELDOM_ALONE}] |(?<= [{SELDOM_ALONE}]\n)|(?<= [{SELDOM_ALONE}] \n))",
    ),
    _BREAKS_OFF,
    _fault(1, "two spaces stand where something was taken out", f"  (?<={_ARABIC}..){_ARABIC}"),
)
# A page needs a point for every so many lines, and so many from different kinds of fault. Lines of any length
# may be those of a list or a comment.
_LINES_A_POINT, _POINTS_IF_PRINTED, _POINTS_IF_NOT = 3, 3, 8
_PADDING = " " * 8
# A seam is shown with so many characters on each side.
_CONTEXT = 2

# Words that `legibility` doubts, of which one or two prove nothing by themselves.
_MISSPELT = Fault(2, "a word is spelt as none can be", ruins_its_line=True)
_UNKNOWN = Fault(1, "letters make no known word")
# On a printed page, so many of them are a fault if they are one in so many tokens. No page of our test data
# that is 95% right has as many, and 3 in 1,000 typed texts do once they are wrapped.
_FEWEST_UNKNOWN, _TOKENS_AN_UNKNOWN = 4, 7
_MANY_UNKNOWN = Fault(2, "many of its words are unknown")
# Dialect has many unknown words too, and may have one plain fault by chance.
_FEWEST_PLAIN = 2


@cache
def _patterns() -> list[tuple[Fault, re.Pattern[str]]]:
    return [(fault, re.compile(pattern)) for fault in _FAULTS for pattern in fault.patterns]


def _seams(lines: Sequence[str], margins: Sequence[Fault] = ()) -> Iterator[tuple[int, Seam]]:
    """Each with the number of its line. A line shows each pattern once."""
    page = "\n".join(["", *lines, ""])
    starts = list(accumulate([len(line) + 1 for line in lines], initial=0))
    for fault, pattern in _patterns():
        found = pattern.search(page)
        while found and fault not in margins:
            number = bisect_right(starts, found.end() - 1 - (found[0] == "\n")) - 1
            start, end = found.start() - starts[number] - 1, found.end() - starts[number] - 1
            yield number, Seam(fault, max(start - _CONTEXT, 0), min(end + _CONTEXT, len(lines[number])))
            found = pattern.search(page, max(starts[number + 1], found.end()))
    for number, line in enumerate(lines):
        end, tokens = 0, line.split()
        if (kinds := legibility.kinds(tokens)).count(legibility.SOUND) < len(kinds):
            for token, kind in zip(tokens, kinds, strict=True):
                end = line.index(token, end) + len(token)
                if kind.weight > 0:
                    is_misspelt = kind in (legibility.MISSPELT, legibility.LONE_MARK)
                    yield number, Seam(_MISSPELT if is_misspelt else _UNKNOWN, end - len(token), end)


def show_one(lines: Sequence[str]) -> bool:
    return any(_seams(lines))


def show_a_plain_one(lines: Sequence[str]) -> bool:
    return any(seam.fault.points > 1 for _, seam in _seams(lines))


def _are_many(lines: Sequence[str], seams: Sequence[tuple[int, Seam]], *faults: Fault) -> bool:
    """Whether many of a page's words have one of those faults."""
    words = {lines[number][seam.start : seam.end] for number, seam in seams if seam.fault in faults}
    return len(words) >= max(_FEWEST_UNKNOWN, len(set(" ".join(lines).split())) / _TOKENS_AN_UNKNOWN)


def _seams_of_a_page(lines: Sequence[str], printed: bool) -> list[tuple[int, Seam]]:
    """Those that its margin does not explain. Odd words weigh more where they are many."""
    # A margin is on every line, but perhaps for the first.
    indented = sum([line.startswith(" ") for line in lines[1:]])
    margins = [_SPACE_FIRST] * (indented == len(lines) - 1) + [_PIECE] * (2 * indented > len(lines))
    # Some tools pad each line with spaces, to show where it stood on the page.
    margins += [_SPACE_FIRST, _PIECE] * any(line.startswith(_PADDING) for line in lines[1:])
    # Subtitles and comments have short lines, and start some with a space.
    margins += [] if printed else [_PIECE, _BREAKS_OFF]
    # Many a stored text starts with a space, so that says nothing on the first line.
    seams = [(number, seam) for number, seam in _seams(lines, margins) if number or seam.fault is not _PIECE]
    if not (printed and _are_many(lines, seams, _UNKNOWN)):
        return seams
    return [(n, seam._replace(fault=_MANY_UNKNOWN) if seam.fault is _UNKNOWN else seam) for n, seam in seams]


def _lost_lines(lines: Sequence[str], seams: Sequence[tuple[int, Seam]]) -> dict[int, Seam]:
    """The whole of each line with an odd word, on a page that has many and also some plain faults."""
    odd = _UNKNOWN, _MANY_UNKNOWN, _MISSPELT
    plain = [seam for _, seam in seams if seam.fault.points > 1 and seam.fault is not _MANY_UNKNOWN]
    if len(plain) < _FEWEST_PLAIN or not _are_many(lines, seams, *odd):
        return {}
    return {number: Seam(_MANY_UNKNOWN, 0, len(lines[number])) for number, seam in seams if seam.fault in odd}


def faulty_lines(lines: Sequence[str], printed: bool) -> dict[int, Seam]:
    """The lines with the plainest faults, and one of each. Nothing, if the page has too few."""
    seams = _seams_of_a_page(lines, printed)
    faults = [seam.fault for _, seam in seams]
    # One habit of punctuation is a typist's.
    variety = sum([fault.points**2 for fault in set(faults)])
    points = sum([fault.points for fault in faults])
    if variety < (_POINTS_IF_PRINTED if printed else _POINTS_IF_NOT) or points * _LINES_A_POINT < len(lines):
        return {}
    found: defaultdict[int, list[Seam]] = defaultdict(list)
    for number, seam in seams:
        found[number].append(seam)
    worst = max(fault.points for fault in faults)
    plainest = {
        number: max(found[number], key=lambda seam: (seam.fault.points, seam.fault.ruins_its_line))
        for number in sorted(found)
    } | _lost_lines(lines, seams)
    shown = [(number, seam) for number, seam in plainest.items() if seam.fault.points == worst]
    # A fault that a typist may have made says something of the page, and nothing of its own line.
    return dict(shown if worst > 1 else shown[:1])
