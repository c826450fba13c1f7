"""`word-gap`: spaces that PDF extraction lost.

A form that could join the next letter and does not has a gap after it. The model of the language places
the gaps that no form shows.
"""

import re
from functools import partial
from itertools import accumulate, pairwise, starmap

from ghirbal.damage import joining, language, ligature_swap, segment, stray_form
from ghirbal.damage.alphabet import ARABIC, NEVER_JOIN_NEXT, spell
from ghirbal.damage.cell import OF_PDFIUM, Cell
from ghirbal.damage.characters import MARK_FORMS, MARKS, RIGHT_TO_LEFT, ZWNJ, one_of
from ghirbal.damage.direction import WORD
from ghirbal.damage.document import EXTRACTED, TYPED, Document, Proof
from ghirbal.damage.finding import rewritten
from ghirbal.damage.font_habits import ligatures
from ghirbal.damage.habit import Found, damaged_cells
from ghirbal.damage.memo import remembered
from ghirbal.damage.rule import Rule
from ghirbal.damage.tables import NAT

_NAME = "word-gap"
GAPS = "gaps_shown"
#: A plain line is a suspect if its first word has so many letters.
LONG_WORD = 20
starts_with_long_word = re.compile(b" *+[^ ]{%d}" % LONG_WORD).match

_GAP = re.compile(rb"[fsp](?:i|(?<!p)[soA])")
# Finds at least as much in a third of the time, because it starts with one letter.
_ENDING_AS_FINAL, _MAYBE_GAP = bytes.maketrans(b"sp", b"ff"), re.compile(rb"f[ifoA]")
# In a line that has such gaps, a plain letter after a word-final form counts too.
_BEFORE_A_GAP = re.compile("[fs](?=[isopqA])|[pA](?=[isoA])")
_MARK = f"[{one_of([*MARKS, *MARK_FORMS])}]"
_LETTER = re.compile(f".{_MARK}*")
_SPACE_BEFORE_MARK = re.compile(f"(?<=[{RIGHT_TO_LEFT}]) ({_MARK}+)")
_AFTER_PUNCTUATION = re.compile(f"(?<=[{RIGHT_TO_LEFT}»)][.،؛:؟!])(?=[{RIGHT_TO_LEFT}])")
_AFTER_MARK = re.compile(f"(?<={_MARK}) (?=[.،؛:])")
_PERSIAN = re.compile("[\ufb56-\ufb59\ufb7a-\ufb7d\ufb8a\ufb8b\ufb8e-\ufb95\ufbfc\ufbfdپچژکگ]")
_URDU = re.compile("[\ufb66-\ufb69\ufb88\ufb89\ufb8c\ufb8d\ufb9e\ufb9f\ufba6-\ufba9\ufbae\ufbafٹڈڑںہے]")
_PERSIAN_YEH = re.compile("[\ufbfe\ufbffی]")

# Extractors mostly lose the space before a joined glyph, which leans over it.
_CUT_BEFORE_UNJOINED = 2 * NAT
# A letter or a gap is typical of a line if it comes once in this many words. In real PDFs it is one in three.
_WORDS_A_SIGN = 12
# Forms that reach out to nothing in this share of the words come from a font with one glyph for several
# positions, or were typed for their look. A word-final shape then proves no gap.
_UNRELIABLE = 0.1
# What the lexicon alone must gain. Hashtags and slips run a few words together in typed text too.
_PROOF = Proof(60, 30, 15)
_DOUBT = 14 * NAT
# Each word that stands between its spaces speaks against the habit.
_A_KEPT_SPACE = NAT
# Shorter runs are read only in a line that has shown the habit.
_SEVERAL_WORDS = 7
_LONG_RUN = re.compile(f"(?<![{RIGHT_TO_LEFT}#_])[{ARABIC}]{{5,30}}+(?![{RIGHT_TO_LEFT}])")
# What a run must gain to be a witness in a text that has its other spaces, and then what any run must.
_PROOF_OF_ONE, _ONCE_PROVEN = 8 * NAT, 3 * NAT
# The only such run of a text may be a rare word with its pronoun.
_PROOF_ALONE = 11 * NAT
# With a witness in so many words, the habit is proven.
_WORDS_A_GAP = 25
_AFTER_A_JOINING_LETTER = re.compile(f"[^{NEVER_JOIN_NEXT}] ")
_A_RARE_WORD = 17 * NAT
_STRETCHED = re.compile(rb"(.)\1{4}")


def _price(left: str, right: str) -> int | None:
    """What a gap between two shapes costs, or None where they join."""
    if left in "im-" or right in "mfrh-":
        return None
    return 0 if right in "isA" or left in "Ap" else _CUT_BEFORE_UNJOINED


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
    keys = list(map(joining.key_of, letters))
    if not (key := b"".join(keys)):
        return 0, part
    prices: list[int | None] = [None] * (len(key) + 1)
    letter_at = {}
    starts = accumulate(map(len, keys))
    for number, price in enumerate(starmap(_price, pairwise(map(_shape, letters))), 1):
        letter_at[start := next(starts)], prices[start] = number, price
    cost, cuts = segment.likeliest_cuts(key, prices)
    return cost, " ".join(_cut(letters, [letter_at[cut] for cut in cuts]))


def _cost(run: str) -> int:
    return sum([_likeliest_words(part)[0] for part in _shown_parts(run)])


@remembered
def _gain(run: str) -> int:
    """How much likelier a run of letters is as several words."""
    if len(run) < _SEVERAL_WORDS or (whole := language.cost(key := joining.key_of(run))) < _A_RARE_WORD:
        return -_A_KEPT_SPACE
    if _STRETCHED.search(key):
        return 0
    cost, words = _likeliest_words(run)
    keys = list(map(joining.key_of, words.split()))
    # Any string can be cut into rare fragments. Real words cost about two nats a letter.
    if len(keys) == 1 or cost > len(key) * 3 * NAT:
        return -_A_KEPT_SPACE
    return whole - cost


def _with_likeliest_gaps(shaped: bool, run: re.Match[str]) -> str:
    if shaped and not stray_form.FORM.search(run[0]):  # It did not come from the same PDF.
        return run[0]
    whole = ligature_swap.among_forms(run[0], _cost) if shaped else run[0]
    return " ".join([_likeliest_words(part)[1] for part in _shown_parts(whole)])


def _with_shown_gaps(joiner: str, run: re.Match[str]) -> str:
    return joiner.join(_shown_parts(run[0])) if _GAP.search(joining.shapes(run[0])) else run[0]


def _respaced(line: str) -> str:
    """A line that has lost its spaces throughout."""
    # The same extractors put the space before a word's last mark, and none after punctuation.
    line = _AFTER_PUNCTUATION.sub(" ", _AFTER_MARK.sub("", _SPACE_BEFORE_MARK.sub(r"\1 ", line)))
    line = WORD.sub(partial(_with_likeliest_gaps, bool(stray_form.FORM.search(line))), line)
    # A mark is drawn over the whole lam-alef. Such books write tanwin on the lam.
    if not re.search("[ا\ufe8d\ufe8e]\u064b", line):
        line = re.sub("[\ufefb\ufefc]\u064b", "ل\u064bا", line)
    return line


def _shown_by_forms(document: Document) -> Found:
    if not (shapes := {cell: shape for cell in document.suspects if (shape := cell.shape())}):
        return
    shown = {
        cell: count
        for cell, shape in shapes.items()
        if _MAYBE_GAP.search(shape.translate(_ENDING_AS_FINAL)) and (count := len(_GAP.findall(shape)))
        if stray_form.is_shaped(cell.text, shape)
    }
    # A reshaper leaves no plain letter. A PDF font may, for its isolated glyphs.
    partly = [
        shape for shape in shapes.values() if joining.PLAIN_UNJOINING in shape and shape.count(b"i") > 2
    ]
    document.came_from(EXTRACTED, sum([not joining.has_unshaped_words(shape) for shape in partly]))
    if not shown:
        return
    everything = b" ".join(shapes.values())
    words, gaps = len(everything.split()), sum(shown.values())
    if joining.broken_joins(everything) >= _UNRELIABLE * (words + gaps):
        document.came_from(EXTRACTED, len(shown))
        return
    text = " ".join([cell.text for cell in shapes])
    urdu, persian = (len(letters.findall(text)) * _WORDS_A_SIGN >= words for letters in (_URDU, _PERSIAN))
    persian = persian or bool(_PERSIAN.search(text) and _PERSIAN_YEH.search(text))
    throughout = not (urdu or persian) and gaps * _WORDS_A_SIGN >= words
    if throughout:
        document.came_from(EXTRACTED, len(shown))
    for cell, shape in shapes.items():
        count = shown.get(cell, 0)
        if throughout and (count or len(shown) > 1):
            spaced = _respaced(cell.text)
        elif count:
            # Only what the forms show: the lexicon is Arabic, and a few gaps say nothing of the other words.
            # In Persian a gap is a lost non-joiner, unless the line has lost most of its spaces.
            joiner = ZWNJ if persian and not urdu and count <= max(len(shape.split()), 2) else " "
            spaced = WORD.sub(partial(_with_shown_gaps, joiner), cell.text)
        else:
            continue
        cell.habits.add(GAPS)
        if spaced != cell.text:
            evidence = f"{count} letters in their word-final shape have another letter straight after them."
            if not count:
                evidence = "The forms hold known words with no space between them."
            yield cell, rewritten(_NAME, cell.text, spaced, evidence, {GAPS: count})


def _line_gain(cell: Cell) -> int:
    return 0 if GAPS in cell.habits else sum(map(_gain, set(WORD.findall(cell.text))))


def _may_lack_spaces(cell: Cell) -> bool:
    """Arabic has a space in every six characters, except in hashtags."""
    return cell.text.count(" ") * 9 < len(cell.text) > 15 and "#" not in cell.text


@remembered
def _gain_apart(run: str) -> int:
    """As `_gain`, but nothing for a run that is a word with a ligature turned."""
    key = spell(run)
    if (
        language.known_cost(key) is not None
        or language.known_cost(ligatures.SPELLER.likeliest(key)[1]) is not None
    ):
        return 0
    cost, words = _likeliest_words(run)
    keys = spell(words).split()
    return language.cost(key) - cost if all(len(one) > 1 and language.listed_cost(one) for one in keys) else 0


def _is_two_words(run: str) -> bool:
    """A word of dialect, with its prefixes and pronouns, may spell three."""
    return _gain_apart(run) >= _PROOF_OF_ONE and _likeliest_words(run)[1].count(" ") == 1


def _here_and_there(document: Document) -> Found:
    """pdfium loses the spaces that a glyph leans over, and other tools those at the ends of lines."""
    runs = {run for cell in document.cells() for run in _LONG_RUN.findall(cell.text) if _gain_apart(run) > 0}
    witnesses = [run for run in runs if _gain_apart(run) >= _PROOF_OF_ONE]
    spaces = sum([cell.text.count(" ") for cell in document.cells()])
    is_of_pdfium = bool(witnesses) and any(OF_PDFIUM in cell.habits for cell in document.cells())
    is_dense = is_of_pdfium or (len(witnesses) > 1 and len(witnesses) * _WORDS_A_GAP >= spaces)
    proven = [run for run in runs if (_gain_apart(run) >= _ONCE_PROVEN if is_dense else _is_two_words(run))]
    words = {run: _likeliest_words(run)[1] for run in proven}
    # A typist does not see that a space is missing after a letter that never joins the next.
    is_no_slip = is_of_pdfium or any(
        _AFTER_A_JOINING_LETTER.search(words[run]) and _gain_apart(run) >= _PROOF_ALONE for run in words
    )
    if len(words) < 2 and not is_no_slip:
        return
    for cell in document.cells():
        if (spaced := _LONG_RUN.sub(lambda run: words.get(run[0], run[0]), cell.text)) != cell.text:
            spaced = _AFTER_PUNCTUATION.sub(" ", spaced) if is_dense else spaced
            evidence = "Known words have no space between them."
            yield cell, rewritten(_NAME, cell.text, spaced, evidence, {GAPS: 0})


def _throughout(document: Document) -> Found:
    if not (suspects := list(filter(_may_lack_spaces, document.doubted()))):
        return
    proof, is_typed = document.needs(_PROOF), document.origin == TYPED
    if is_typed and not any(starts_with_long_word(cell.spelt()) for cell in suspects):
        return
    damaged = damaged_cells(document, _line_gain, proof, _DOUBT, suspects) if document.is_arabic() else []
    if is_typed and not any(starts_with_long_word(cell.spelt()) for cell, _ in damaged):
        return
    document.came_from(EXTRACTED, len(damaged))
    for cell, gain in damaged:
        cell.habits.add(GAPS)
        if (spaced := _respaced(cell.text)) != cell.text:
            evidence = f"The letters read better as several words, with log odds of {gain // NAT}."
            yield cell, rewritten(_NAME, cell.text, spaced, evidence, {GAPS: 0})


def find(document: Document) -> Found:
    yield from _shown_by_forms(document)
    yield from _throughout(document)
    if document.origin == EXTRACTED and document.is_arabic():
        yield from _here_and_there(document)


RULE = Rule(
    _NAME,
    finds="Words that have run together because the spaces between them were lost. In shaped text, a letter "
    "in its word-final shape shows where a word ended. In plain text, the rule looks for a long run of "
    "letters that spells several words. In Persian it restores a lost zero-width non-joiner.",
    harm="A tokenizer cuts the fused words at random. NFKC normalisation makes it worse, because it erases "
    "the shapes that show where the words end.",
    example="\ufedb\ufe98\ufe90\ufecb\ufee6\ufee3\ufebc\ufeae",
    leaves_alone="Hashtags, and a few words that were typed together. It ignores the shapes of a font that "
    "uses one glyph for several positions in a word.",
    find=find,
)
