"""Read what pypdf and PyMuPDF make of a line with numbers or Latin words in it.

They turn each Arabic run round, and leave the runs in the order in which the PDF draws them: mostly from the
left. A space or a stop between two runs goes with the one to its left, and is turned with it or not.
"""

import re
from collections.abc import Iterator

from ghirbal.damage import brackets, punctuation, reorder
from ghirbal.damage.punctuation import IN_WORD, LATIN
from ghirbal.damage.tables import NAT

#: A printed line is shorter. The search for the likeliest reading takes the square of this.
LONGEST = 200
_FOREIGN = rf"\d{LATIN}"


def _islands(members: str) -> re.Pattern[str]:
    """From the first of some characters between two Arabic words to the last."""
    return re.compile(f"([{members}](?:[^{IN_WORD}]*[{members}])?)")


# What ends an Arabic run, and how unusual that is. pypdf takes Arabic digits for letters. PyMuPDF ends a run
# at a hyphen or a per cent sign. Punctuation that the Arabic font lacks is drawn in another, and ends one
# too.
_ISLANDS = (
    (_islands(_FOREIGN), 0),
    (_islands(f"0-9{LATIN}"), 0),
    (_islands(f"{_FOREIGN}%-"), NAT),
    (_islands(rf'{_FOREIGN}()\[\]"«»/%-'), 2 * NAT),
    (_islands(rf'{_FOREIGN}()\[\]"«»/%.,:!-'), 3 * NAT),
)
_LEAD = re.compile(f"[^{IN_WORD}]*")
_LONGEST_LEAD = 6
# A word that is written with a space on both sides, touching a number or a Latin word.
_GLUED = re.compile(
    f"(?<=[{IN_WORD}]{{2}})(?<! ال)(?<! [وبك]ال)(?<! لل)(?=[{_FOREIGN}])"
    f"|(?<=[{_FOREIGN}])(?!هـ)(?=[{IN_WORD}]{{2}})"
)
_DOUBLED = re.compile("(?<=[^ ])  +(?=[^ ])")
# For a space that the habit does not explain.
_STRAY_SPACE = 2 * NAT
# A bracket or quotation mark at the left end more often belongs to the island than to the end of the line.
_CLOSER, _CLOSES_THE_LINE = re.compile(r'[()\[\]"«»]'), 2 * NAT


def _shares(lead: str) -> Iterator[tuple[str, str]]:
    """What stands before an Arabic run: the part that was left as drawn, as written, and the run's own."""
    for cut in range(min(len(lead), _LONGEST_LEAD) + 1):
        drawn = lead[:cut][::-1]
        yield drawn, lead[cut:]
        if brackets.BRACKET.search(drawn):
            yield brackets.mirror(drawn), lead[cut:]


def _spaced(line: str) -> tuple[int, str]:
    """A line with one space round each island, and what it and those changes cost."""
    margin = line.startswith(" ") + line.endswith(" ")
    line, doubled = _DOUBLED.subn(" ", line.strip(" "))
    line, glued = _GLUED.subn(" ", line)
    return punctuation.cost(line) + _STRAY_SPACE * (margin + doubled + glued), line


def _respaced(parts: list[str], from_the_left: bool, mirrored: bool) -> tuple[int, str]:
    """A reading of a line that had lost its spaces, so those round its islands are the extractor's own."""
    pieces = [part.strip(" ") for part in parts]
    if from_the_left:
        pieces[1::2] = [reorder.readings(island, mirrored=mirrored)[0] for island in pieces[1::2]]
        pieces.reverse()
    line = punctuation.spaced(_GLUED.sub(" ", "".join(pieces)))
    return punctuation.cost(line), line


def _likeliest(parts: list[str], from_the_left: bool, mirrored: bool) -> tuple[int, str]:
    """The cost of the likeliest reading of a line's runs and islands, and that reading."""
    islands = [*parts[1::2], ""]
    if from_the_left:
        islands = [island and reorder.readings(island, mirrored=mirrored)[0] for island in islands]
    leads = [_LEAD.findall(run)[0] for run in parts[::2]]
    runs = [run[len(lead) :] for run, lead in zip(parts[::2], leads, strict=True)]
    options = [list(_shares(lead)) for lead in leads]

    def reading(shares: list[tuple[str, str]]) -> tuple[int, str]:
        if from_the_left:
            order = range(len(runs) - 1, -1, -1)
            pieces = [shares[n][1] + runs[n] + shares[n][0] + islands[n - 1] for n in order]
        else:
            pieces = [own + run + drawn + island for (drawn, own), run, island in zip(shares, runs, islands)]  # noqa: B905
        cost, line = _spaced("".join(pieces))
        return cost + _CLOSES_THE_LINE * bool(len(runs) > 1 and _CLOSER.search(shares[0][0])), line

    # The likeliest share of each lead in turn, from a start in which doubled spaces are halved.
    shares = [some[1] if lead[:2] == "  " else some[0] for some, lead in zip(options, leads, strict=True)]
    best = reading(shares)
    for number, some in enumerate(options):
        for share in some if len(some) > 1 else ():
            if (tried := reading([*shares[:number], share, *shares[number + 1 :]]))[0] < best[0]:
                best, shares[number] = tried, share
    return best


def readings(
    line: str, from_the_left: bool, as_it_stands: int, *, is_drawn: bool, lost_spaces: bool
) -> list[tuple[int, str]]:
    """The readings of a line that are worth a look at their words, each with the cost of its punctuation.

    Some PDFs draw the runs from the right. Then only the spaces and stops are out of place. `is_drawn`
    says that the text has shown some sign of a PDF already. `as_it_stands` is the cost to beat.
    """
    found: list[tuple[int, str]] = []
    seen = [[line := line.rstrip(" ")]]
    for islands, price in _ISLANDS if is_drawn else _ISLANDS[:1]:
        if (parts := islands.split(line)) not in seen:
            seen.append(parts)
            for mirrored in (True, False) if from_the_left and brackets.BRACKET.search(line) else (True,):
                cost, reading = _likeliest(parts, from_the_left, mirrored)
                if lost_spaces:
                    cost, reading = min((cost, reading), _respaced(parts, from_the_left, mirrored))
                # An unusual kind of island must pay its way in punctuation, before any word is asked.
                if not price or cost + price < min([as_it_stands, *(cost for cost, _ in found)]):
                    found.append((cost + price, reading))
    return found
