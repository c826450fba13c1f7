"""Vowel marks that an extractor has taken out of their words, in a line that has few of them.

It leaves them at the start of the line, on a line of their own, or at the place where it cut the line. The
word of such a mark is beside that cut. Elsewhere only a tanwin has few enough words that it fits.
"""

import re
from collections.abc import Iterator

from ghirbal.damage import vowels
from ghirbal.damage.alphabet import ARABIC, key_pattern, spell
from ghirbal.damage.detached_marks import ANY_MARK, MARK
from ghirbal.damage.split_word.line_pieces import A_LINE, SEAM
from ghirbal.damage.tables import NAT

_FATHATAN, _SHADDA = "\N{ARABIC FATHATAN}", "\N{ARABIC SHADDA}"
_LETTER = f"[{ARABIC}]"
# The letters of the whole script carry marks, as do a tatweel and a dotted circle.
_CARRIER = "[\u0620-\u064a\u066e-\u06d5\u0750-\u077f\u25cc]"
# A mark that is alone in brackets or quotation marks is being shown.
_SHOWN = f'(?:(?<=[(«"])|(?<=[(«"] )){MARK}++ ?[)»"]'
# Marks that no letter comes before, and that start a piece of a line or have no letter after them either.
_HOISTED = re.compile(
    f"(?<!{_CARRIER})(?<!{MARK})(?!{_SHOWN})"
    f"(?:(?<![^{SEAM}.،:؛!؟]){MARK}++|{MARK}++(?!{_LETTER})|(?<={SEAM} ){MARK}++)"
)
_ONE_MARK = re.compile(f"{_SHADDA}(?!{_SHADDA}){MARK}|{MARK}")
_WORD = re.compile(f"{_LETTER}(?:{_LETTER}|{MARK}|{SEAM}(?={SEAM}*{_LETTER}))*")
_CUT, _HAS_LETTERS = re.compile(f"{SEAM}(?=.*{_LETTER})"), re.compile(_LETTER)
_SPACES = re.compile(f" [ {SEAM}]* ")
_AFTER_THE_ARTICLE = key_pattern(".?.?ال$")
_ALEF = spell("ا")[0]

# A mark that costs more than this does not fit its letter.
_FITS = 4 * NAT
# What a word costs that does not touch the mark: at a cut, at the end of the line, and anywhere else.
_AT_A_CUT, _AT_THE_END, _ELSEWHERE = NAT // 2, 2 * NAT, 3 * NAT
_TOUCHING = 2  # In characters.
# Away from a cut, a word must lead the next likeliest by this much, and cost less than this in all.
_MARGIN, _UNCERTAIN = 2 * NAT, 5 * NAT
# People who write few marks leave out the shadda that the article brings, and a tanwin that has no alef.
_SELDOM_WRITTEN = 3 * NAT


def _letters(word: re.Match[str], mark: str, tanwin_last: bool) -> Iterator[tuple[int, int]]:
    """Where in its line a word may take a mark, and what that costs."""
    places = [word.start() + at + 1 for at, char in enumerate(word[0]) if char in ARABIC]
    key = spell(word[0].replace(SEAM, ""))
    for at, place in enumerate(places):
        if ANY_MARK.match(word.string, place) or (
            mark == _FATHATAN and (at < len(key) - 1 or mark in word[0])
        ):
            continue
        is_seldom_written = key[-1] != _ALEF if mark == _FATHATAN else _AFTER_THE_ARTICLE.match(key[:at])
        cost = vowels.cost(key, at, mark)
        is_before_its_alef = mark == _FATHATAN and key[-1] == _ALEF and at and not tanwin_last
        if cost <= _FITS:
            yield (
                cost + _SELDOM_WRITTEN * bool(is_seldom_written),
                places[at - 1] if is_before_its_alef else place,
            )


def _distance(word: re.Match[str], mark: str, spot: int, cuts: list[int]) -> int:
    """What it costs for a word to be the one that a mark was taken from, which is now at `spot`."""
    line, start, end = word.string, word.start() - _TOUCHING, word.end() + _TOUCHING
    # The space before a mark is a true one, unless the mark can only end a word.
    if mark != _FATHATAN and word.end() < spot <= end and line[word.end()] == " ":
        return _ELSEWHERE
    is_beyond_the_line = not _HAS_LETTERS.search(line, 0, spot) or line[spot - 1 :] == SEAM
    if start <= spot <= end and not is_beyond_the_line:
        return 0
    if any(start <= cut <= end for cut in cuts):
        return _AT_A_CUT
    return _AT_THE_END if len(line) <= end + 1 else _ELSEWHERE


def put_back(line: str, tanwin_last: bool) -> tuple[str, str, int]:
    """A line with such marks on their letters, those that have no certain place, and how many were at cuts.

    `tanwin_last` says whether the text writes a tanwin after its alef.
    """
    taken, removed = [], 0
    for found in _HOISTED.finditer(line):
        taken += [(mark, found.start() - removed) for mark in _ONE_MARK.findall(found[0])]
        removed += len(found[0])
    line, left, at_a_cut = _HOISTED.sub("", line), "", 0
    cuts = [cut.start() for cut in _CUT.finditer(line) if _HAS_LETTERS.search(line, 0, cut.start())]
    for number, (mark, spot) in enumerate(taken):
        options = sorted(
            (min(letters)[0] + (price := _distance(word, mark, spot, cuts)), price, min(letters)[1])
            for word in _WORD.finditer(line)
            if (letters := list(_letters(word, mark, tanwin_last)))
        )
        # So many words may fit as well as this one, since so many more of these marks are to come.
        more = sum([other == mark for other, _ in taken[number + 1 :]])
        leads = len(options) < more + 2 or options[more + 1][0] - options[0][0] >= _MARGIN
        if options and (
            options[0][1] <= _AT_A_CUT or (leads and mark == _FATHATAN and options[0][0] < _UNCERTAIN)
        ):
            at_a_cut += options[0][1] <= _AT_A_CUT
            line = line[: options[0][2]] + mark + line[options[0][2] :]
        else:
            left += mark
    return _SPACES.sub(" ", line).replace(SEAM, "").strip(" "), left, at_a_cut


def are_in(line: str) -> bool:
    return len(line) < A_LINE and SEAM not in line and _HOISTED.search(line) is not None
