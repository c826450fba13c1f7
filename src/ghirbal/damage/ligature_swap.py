"""`ligature-swap`: a PDF extractor expands a ligature and then reverses the line, and its letters with it."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from ghirbal.damage import joining, language, tables
from ghirbal.damage.alphabet import ARABIC, SILENT, spell
from ghirbal.damage.cell import REDEALT, Cell
from ghirbal.damage.characters import TATWEEL, one_of
from ghirbal.damage.detached_marks import ANY_MARK
from ghirbal.damage.document import EXTRACTED, TYPED, Document, Proof
from ghirbal.damage.finding import NO_COUNTS, Finding, make_finding
from ghirbal.damage.font_habits import ligatures, respelling
from ghirbal.damage.font_habits.inference import Habits
from ghirbal.damage.font_habits.ligatures import ALLAH, OTHER, SPELLER
from ghirbal.damage.font_habits.respelling import PASSAGE, WORD, Change
from ghirbal.damage.font_habits.spellings import is_no_word
from ghirbal.damage.habit import Found
from ghirbal.damage.rule import Rule
from ghirbal.damage.signs import Sign
from ghirbal.damage.tables import NAT

_NAME = "ligature-swap"

#: The commonest swaps, which make a line a suspect wherever they stand. Otherwise one of its first words
#: must be in the table of swapped spellings.
SIGNS = ("األ", "اإل", "اآل", "اهلل", "خالل", " اال", " هلل", "عىل", "إىل", " يف ")
*_TO_LAM, _SWAPPED_IN = SIGNS
# One search for a letter and the two before it takes a quarter of the time of five for strings.
_SIGN_TO_LAM = re.compile(
    "ل(?<=[{}][{}].)(?:{})".format(
        *(one_of(sign[at] for sign in _TO_LAM) for at in (-3, -2)),
        "|".join(f"(?<={sign})" for sign in _TO_LAM),
    )
)
_CAUSE = re.compile(
    b"(?<![^ ])[^ ]{0,20}?(?:%b)[^ ]*" % b"|".join(re.escape(spell(sign.strip())) for sign in _TO_LAM)
)
# The article is joined so to a number or a foreign word. A lam-alef joins nothing.
_JOINED_ON = re.compile(f"{TATWEEL}|ل[0-9٠-٩A-Za-z]")
_AFTER_AN_ARTICLE = re.compile(f" [0-9٠-٩A-Za-z{one_of(SILENT)}]")
# Where runs are listed from the left, the number or word that an article was joined to comes before its run.
_ENDS_ITS_RUN = re.compile(" ?$")
_BEFORE_A_RUN = re.compile(f"[{ARABIC}][0-9٠-٩A-Za-z]++ ?[{ARABIC}]++ [{ARABIC} ،]*+$")
_STARTS_IN_LATIN = re.compile(" ?[A-Za-z]")
_A_LINE = 120  # In characters.
# Before an alef, a lam has a fatha or nothing.
_LAM_ALEF_WITH_A_VOWEL = re.compile("لا\u0651?[\u064c\u064d\u064f\u0650\u0652]")
_RIGHT_LAM_ALEF = re.compile("ل[اأإآ]")

# A verb opens its clause. The everyday words that a rare verb looks like seldom do.
_OPENS_ITS_CLAUSE = 5 * NAT
_ARTICLE, _NOT = spell("ال"), spell("لا")
# The bare article stays where it makes a word with the next one that is this much likelier.
_WITH_THE_NEXT = 4 * NAT
# An unproven swap that gains this much is reported.
_LIKELY = 9 * NAT


def shows_sign(cell: str) -> bool:
    return _SIGN_TO_LAM.search(cell) is not None or _SWAPPED_IN in cell


def _is_an_article(line: str, end: int, next_line: str) -> bool:
    """Whether the letters that end at `end` are the article of what follows them, and not "not" swapped."""
    if _AFTER_AN_ARTICLE.match(line, end):
        return True
    if _ENDS_ITS_RUN.match(line, end) and (
        _BEFORE_A_RUN.search(line, max(end - _A_LINE, 0), end) or _STARTS_IN_LATIN.match(next_line)
    ):
        return True
    if not (following := WORD.search(line, end, end + language.LONGEST_WORD)):
        return False
    key = spell(following[0])
    as_not = language.cost(_NOT) + language.cost(key) - language.pair_gain(_NOT, key)
    return language.cost(_ARTICLE + key) + _WITH_THE_NEXT < as_not


def _is_allowed(trusts_marks: bool, next_line: str, line: str, change: Change) -> bool:
    start, end, mended, reading = change
    stored = line[start:end]
    if _JOINED_ON.match(line, end - 1):
        return False
    if reading.key == _NOT and _is_an_article(line, end, next_line):
        return False
    if trusts_marks and len(_LAM_ALEF_WITH_A_VOWEL.findall(mended)) > len(
        _LAM_ALEF_WITH_A_VOWEL.findall(stored)
    ):
        return False
    # The name of God is one glyph, and no mark comes between its letters.
    return not (trusts_marks and reading.habits[0].family == ALLAH and "هلل" not in stored)


def _swaps(
    passage: re.Match[str], habits: Habits, next_line: str, trusts_marks: bool = True
) -> Iterator[Finding]:
    for start, end, mended, reading in respelling.changes(
        passage, SPELLER, habits, partial(_is_allowed, trusts_marks, next_line)
    ):
        evidence = f"The letters of a ligature are swapped: {passage.string[start:end]} for {mended}."
        families = {habit.family.name: 1 for habit in reading.habits}
        yield make_finding((_NAME, start, end, evidence, mended, "", families))


def _likely(passage: re.Match[str]) -> Iterator[Finding]:
    triggers = tables.words("swap_triggers")
    for word in () if _RIGHT_LAM_ALEF.search(passage[0]) else WORD.finditer(passage.string, *passage.span()):
        if (key := spell(word[0])) in triggers and len(key) > 3 and (readings := SPELLER.readings(key)):
            change = Change(*word.span(), respelling.written(word[0], readings[0]), readings[0])
            is_likely = readings[0].gain >= _LIKELY and readings[0].habits[0].family != OTHER
            if is_likely and _is_allowed(True, "", passage.string, change):
                evidence = f"{word[0]} may be {change.mended} with a ligature swapped, or a rare word."
                yield Finding(_NAME, *word.span(), evidence, None, "", NO_COUNTS)


def _gives_cause(cell: Cell) -> bool:
    return shows_sign(cell.text) or not tables.words("swap_triggers").keys().isdisjoint(cell.spelt().split())


def _may_be_proven(cells: list[Cell]) -> bool:
    """Whether the words that give cause make half of a typed text's proof. Most are slips, and do not."""
    triggers, share = tables.words("swap_triggers").keys(), 0.0
    keys = {key for cell in cells for key in _CAUSE.findall(cell.spelt())}
    for key in sorted(keys.union(*(triggers & cell.spelt().split() for cell in cells))):
        for reading in SPELLER.readings(key)[:1]:
            share += max(reading.gain, 0) / reading.habits[0].family.proof.typed / NAT
    return share >= 0.5


def _habits(spelt: bytes, document: Document, needs: Callable[[Proof], float]) -> Habits:
    words = respelling.words_of(spelt, SPELLER)
    if document.origin == TYPED and (first := spelt.split(None, 1)) and not is_no_word(first[0]):
        words[first[0]] = [one._replace(gain=one.gain - _OPENS_ITS_CLAUSE) for one in words[first[0]]]
    return Habits(words, needs, document.origin == EXTRACTED)


def _throughout(document: Document, habits: Habits) -> Found:
    swapped = 0
    for cell in document.cells():
        passages, redealt = PASSAGE.finditer(cell.text), REDEALT in cell.habits
        next_line = document.beside(cell, 1)
        if found := [one for passage in passages for one in _swaps(passage, habits, next_line, not redealt)]:
            # Its marks were judged by the wrong letters.
            document.found_out_late |= ANY_MARK.search(cell.text) is not None
            swapped += len(found) * 500 > len(cell.text)
            yield cell, found
    # A line without a lam-alef could not have shown it.
    document.came_from(EXTRACTED, 2 * swapped if swapped > 1 else 0)


def _in_passages(document: Document) -> Found:
    for cell in filter(_gives_cause, document.doubted()):
        found: list[Finding] = []
        for passage in PASSAGE.finditer(cell.text):
            if len(passage[0]) == len(cell.text) or _gives_cause(Cell(passage[0])):
                # The rest of a page has spoken against the habit, so its lines are no reason to need less.
                own = _habits(spell(passage[0]), document, lambda proof: proof[document.origin] * NAT)
                found += _swaps(passage, own, document.beside(cell, 1)) if own.families else _likely(passage)
        if found:
            yield cell, [one for one in found if one.repair is not None] or found


def find(document: Document) -> Found:
    if document.origin == TYPED and not _may_be_proven(list(filter(_gives_cause, document.suspects))):
        return
    if not (
        document.origin == EXTRACTED or document.is_printed or any(map(_gives_cause, document.doubted()))
    ):
        return
    is_one_line = document.origin == TYPED and (
        (document.is_sparse and len(document.suspects) == 1) or len(document.cells()) == 1
    )
    if (
        not is_one_line
        and (habits := _habits(respelling.whole_words(document), document, document.needs)).families
    ):
        yield from _throughout(document, habits)
    else:
        yield from _in_passages(document)


_PLAIN_PAIR_JOINED = re.compile(rb"[pq](?:(?<=[im].)[pq]|(?<=p)[pq][mfr])")
_LONGEST_RUN = 300  # A printed line with every space lost is shorter.


def among_forms(run: str, cost: Callable[[str], int]) -> str:
    """Forms that lost their spaces, in which the font gave some ligatures as two plain letters, backwards."""
    if not _PLAIN_PAIR_JOINED.search(joining.shapes(run)):
        return run
    for at in range(min(len(run), _LONGEST_RUN) - 1):
        if not ligatures.is_traditional(spell(run[at : at + 2])):
            continue
        before, after = joining.shapes(run[max(at - 3, 0) : at]), joining.shapes(run[at + 2 : at + 5])
        if before.endswith((b"i", b"m")) or after.startswith((b"m", b"f", b"r")):
            start, end = max(at - language.LONGEST_WORD, 0), at + language.LONGEST_WORD
            swapped = run[start:at] + run[at + 1] + run[at] + run[at + 2 : end]
            if cost(swapped) < cost(run[start:end]):
                run = run[:start] + swapped + run[end:]
    return run


RULE = Rule(
    _NAME,
    finds="Letters that a font draws as one shape (a ligature), and that a PDF extractor stored in reverse "
    "order. It happens most to lam-alef and the name of God, and in some fonts to many other pairs.",
    harm="The commonest words of the language are misspelt throughout, some as other real words.",
    example="أعلنت اإلدارة عن األسعار الجديدة",
    leaves_alone="Stretched words, and real words that look swapped, unless their neighbours show that they "
    "are. Only the ligatures that the document shows to be swapped are turned. A lone swap that could be "
    "a slip or a rare verb is only reported.",
    find=find,
    signs=tuple(Sign(sign[0], after=tuple(sign[1:])) for sign in SIGNS),
    reads_words=True,
)
