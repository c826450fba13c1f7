"""`word-gap`: spaces that PDF extraction lost, where the forms still show them.

A letter that could join the next one and does not has a gap after it. Once a line has shown that it
lost spaces, the lexicon also places those after letters that never join.
"""

import re
from functools import partial
from itertools import pairwise, starmap

from ghirbal.damage import joining, spelling, stray_form
from ghirbal.damage.alphabet import spell
from ghirbal.damage.cell import Support
from ghirbal.damage.characters import ALLAH, LETTERS_OF, MARK_FORMS, MARKS, RIGHT_TO_LEFT, ZWNJ, one_of
from ghirbal.damage.finding import Note
from ghirbal.damage.memo import remembered
from ghirbal.damage.rule import Rule
from ghirbal.damage.tables import NAT

_NAME = "word-gap"
GAPS = "gaps_shown"

_GAP = re.compile(rb"[fsp](?:i|(?<!p)[soA])")
# Finds at least as much in a third of the time, because it starts with one letter.
_ENDING_AS_FINAL, _MAYBE_GAP = bytes.maketrans(b"sp", b"ff"), re.compile(rb"f[ifoA]")
# In a line that has such gaps, a plain letter after a word-final form counts too.
_BEFORE_A_GAP = re.compile("[fs](?=[isopqA])|[pA](?=[isoA])")
_MARK = f"[{one_of([*MARKS, *MARK_FORMS])}]"
RUN = re.compile(f"[{RIGHT_TO_LEFT}]+")
_LETTER = re.compile(f".{_MARK}*")
_SPACE_BEFORE_MARK = re.compile(f"(?<=[{RIGHT_TO_LEFT}]) ({_MARK}+)")
_AFTER_PUNCTUATION = re.compile(f"(?<=[{RIGHT_TO_LEFT}»)][.،؛:؟!])(?=[{RIGHT_TO_LEFT}])")
_AFTER_MARK = re.compile(f"(?<={_MARK}) (?=[.،؛:])")
_FOLD = str.maketrans({**LETTERS_OF, ALLAH: "الله"})
_PERSIAN = re.compile("[\ufb56-\ufb59\ufb7a-\ufb7d\ufb8a\ufb8b\ufb8e-\ufb95\ufbfc-\ufbffپچژکگی]")
_URDU = re.compile("[\ufb66-\ufb69\ufb88\ufb89\ufb8c\ufb8d\ufb9e\ufb9f\ufba6-\ufbafٹڈڑںہے]")

# Counting words one by one makes two of them look rarer than they are side by side.
_CUT = -NAT // 2
# Extractors mostly lose the space before a joined glyph, which leans over it.
_CUT_BEFORE_UNJOINED = 4 * NAT
_MOST_PIECES = 8
_NO_WORD = 20 * NAT
# A letter or a gap is typical of a line if it comes once in this many words. In real PDFs it is one in three.
_WORDS_A_SIGN = 12
# What splitting must gain where no form shows a gap.
_PROVEN = 15 * NAT


@remembered
def _key(letters: str) -> bytes:
    return spell(letters.translate(_FOLD)).replace(b" ", b"")


def _cut_cost(left: str, right: str) -> int | None:
    """What a gap between two shapes costs, or None where they join."""
    if left in "im-" or right in "mfrh-":
        return None
    return _CUT if right in "isA" or left == "A" else _CUT_BEFORE_UNJOINED


@remembered
def _shape(letter: str) -> str:
    return joining.shape_of(letter[0]) or "-"


def _cut(letters: list[str], places: list[int]) -> list[str]:
    return ["".join(letters[start:end]) for start, end in pairwise([0, *places, len(letters)])]


def _shown_parts(run: str) -> list[str]:
    """A run of letters, cut where its forms show a gap."""
    letters = _LETTER.findall(run)
    return _cut(letters, [gap.end() for gap in _BEFORE_A_GAP.finditer("".join(map(_shape, letters)))])


@remembered
def _likeliest_words(part: str) -> tuple[int, str]:
    """Letters whose forms show no gap, with the spaces that the lexicon would put in, and their cost."""
    letters = _LETTER.findall(part)
    costs = [0, *starmap(_cut_cost, pairwise(map(_shape, letters)))]
    cuts = [cut for cut in costs if cut is not None]  # What a space costs before each piece.
    pieces = _cut(letters, [at for at, cut in enumerate(costs) if at and cut is not None])

    keys = list(map(_key, pieces))
    best = [(0, 0)]  # For each number of pieces: the lowest cost, and where its last word starts.
    for end in range(1, len(pieces) + 1):
        options, key = [], b""
        # A lone letter is nearly always a prefix, and two with tanwin are an ending.
        fewest = 2 + ("\u064b" in pieces[end - 1])
        for start in range(end - 1, max(end - _MOST_PIECES, 0) - 1, -1):
            key = keys[start] + key
            word = spelling.cost(key[: spelling.LONGEST_WORD]) if len(key) >= fewest else _NO_WORD
            options.append((best[start][0] + word + cuts[start], start))
        best.append(min(options))
    words, end = [], len(pieces)
    while end:
        words.append("".join(pieces[best[end][1] : end]))
        end = best[end][1]
    return best[-1][0], " ".join(reversed(words))


def cost(run: str) -> int:
    """What the likeliest words in a run of letters cost."""
    return sum([_likeliest_words(part)[0] for part in _shown_parts(run)])


def _with_likeliest_gaps(run: re.Match[str]) -> str:
    if not stray_form.FORM.search(run[0]):  # It did not come from the same PDF.
        return run[0]
    return " ".join([_likeliest_words(part)[1] for part in _shown_parts(run[0])])


def _with_shown_gaps(joiner: str, run: re.Match[str]) -> str:
    return joiner.join(_shown_parts(run[0])) if _GAP.search(joining.shapes(run[0])) else run[0]


def _reads_better_apart(cell: str, shape: bytes) -> bool:
    """For a PDF's line in which no letter shows a gap, but no space comes before an initial form either."""
    if joining.PLAIN_UNJOINING not in shape or shape.count(b"i") < max(5, len(shape) // 10):
        return False
    if shape.count(b" i") > cell.count(".") + cell.count("،"):
        return False
    runs = [run for run in RUN.findall(cell) if len(run) <= spelling.LONGEST_WORD]
    return sum(spelling.cost(_key(run)) - cost(run) for run in runs) >= _PROVEN


def among_forms(cell: str, shape: bytes, support: Support) -> tuple[str, list[Note]]:
    """A shaped cell in logical order, with its gaps put back."""
    shown = len(_GAP.findall(shape)) if _MAYBE_GAP.search(shape.translate(_ENDING_AS_FINAL)) else 0
    if not (shown or support.get(GAPS, 1) < 1 or _reads_better_apart(cell, shape)):
        return cell, []
    words = len(shape.split())
    urdu, persian = (len(letters.findall(cell)) * _WORDS_A_SIGN >= words for letters in (_URDU, _PERSIAN))
    if urdu or persian or 0 < shown * _WORDS_A_SIGN < words:
        # Only what the forms show: the lexicon is Arabic, and a few gaps say nothing of the other words.
        # In Persian a gap is a lost non-joiner, unless the line has lost most of its spaces.
        joiner = ZWNJ if persian and not urdu and shown <= max(words, 2) else " "
        spaced = RUN.sub(partial(_with_shown_gaps, joiner), cell)
    else:
        # The same extractors put the space before a word's last mark, and none after punctuation.
        spaced = _AFTER_MARK.sub("", _SPACE_BEFORE_MARK.sub(r"\1 ", cell))
        spaced = _AFTER_PUNCTUATION.sub(" ", spaced)
        spaced = RUN.sub(_with_likeliest_gaps, spaced)
        # A mark is drawn over the whole lam-alef. Such books write tanwin on the lam.
        if not re.search("[ا\ufe8d\ufe8e]\u064b", spaced):
            spaced = re.sub("[\ufefb\ufefc]\u064b", "ل\u064bا", spaced)
    if spaced == cell:
        return cell, []
    evidence = f"{shown} letters in their word-final shape have another letter straight after them."
    if not shown:
        evidence = "The forms hold known words with no space between them."
    return spaced, [(_NAME, evidence, {GAPS: shown}, GAPS)]


RULE = Rule(
    _NAME,
    finds="A lost space, or in Persian a lost zero-width non-joiner, that the forms still show: a "
    "letter in its word-final shape with another straight after it.",
    harm="Folding the forms first, as NFKC does, fuses the words for good.",
    example="\ufedb\ufe98\ufe90\ufecb\ufee6\ufee3\ufebc\ufeae",
    leaves_alone="Plain letters, which hold no such evidence.",
    find=lambda cell: [],  # `shaped` asks `among_forms`, before it folds the evidence away.
)
