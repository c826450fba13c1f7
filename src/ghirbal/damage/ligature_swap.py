"""`ligature-swap`: a PDF extractor expands a ligature and then reverses the line, and its letters with it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from ghirbal.damage import joining, language, ligatures, tables
from ghirbal.damage.alphabet import NUMBER_OF, SILENT, spell
from ghirbal.damage.cell import REDEALT, Cell
from ghirbal.damage.characters import LETTERS, TATWEEL, one_of
from ghirbal.damage.document import EXTRACTED, TYPED, Document, Proof
from ghirbal.damage.finding import NO_COUNTS, Finding, make_finding
from ghirbal.damage.habit import WITNESS, Found, enough_gain
from ghirbal.damage.ligatures import FAMILY_OF, LAM_ALEFS, OTHER, Ligature, Reading
from ghirbal.damage.rule import Rule
from ghirbal.damage.signs import Sign
from ghirbal.damage.tables import NAT

_NAME = "ligature-swap"

#: The commonest swaps, which make a line a suspect wherever they stand. Otherwise one of its first words
#: must be in the table of swapped spellings.
SIGNS = ("األ", "اإل", "اآل", "اهلل", "خالل", " اال", " هلل", " لإل", "عىل", "إىل", " يف ")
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
_WORD = re.compile(f"[{one_of(LETTERS)}][{one_of(LETTERS + SILENT)}]*")
# The article is joined so to a number or a foreign word. A lam-alef joins nothing.
_JOINED_ON = re.compile(f"{TATWEEL}|ل[0-9٠-٩A-Za-z]")
_AFTER_AN_ARTICLE = re.compile(f" [0-9٠-٩A-Za-z{one_of(SILENT)}]")
# Before an alef, a lam has a fatha or nothing.
_LAM_WITH_A_VOWEL = re.compile("ال\u0651?[\u064c\u064d\u064f\u0650\u0652]")
_RIGHT_LAM_ALEF = re.compile("ل[اأإآ]")
# Proof reaches only so far: in a book stored as one line, a pasted sentence says nothing of the rest.
_PASSAGE = re.compile(r".{1,500}[^ ]*+(?:.{1,250}$)?")

# A finger swaps two given letters once in about 20,000 tries, which is ten nats.
_PROOF = Proof(12.5, 12.5, 5)
# A third of extracted pages have every lam-alef swapped. On one that holds none the right way, the words
# prove that together, and each then takes its likelier spelling.
_PROOF_IF_NONE_IS_RIGHT, _ANY_GAIN = 3 * NAT, 1
# Any of forty other ligatures may fit a slip by chance, until the font has shown one of them.
_PROOF_OF_OTHERS = Proof(22, 16, 12)
_PROOF_OF_MORE = 6 * NAT
# Words that hold the ligature the right way add this to the proof, up to three of them.
_A_RIGHT_ONE = 2 * NAT
# A swapped spelling that is a common word too must read this much better, in its context, to be changed.
_COMMON, _MARGIN = 16 * NAT, 2 * NAT
_MARGIN_OF_OTHERS = 3 * NAT
_DOUBT = 4 * NAT
# A verb opens its clause. The everyday words that a rare verb looks like seldom do.
_OPENS_ITS_CLAUSE = 5 * NAT
_A_PAGE = 300  # In words.
_LOST, _ARTICLE = re.compile("\ufffd"), spell("ال")
_CONJUNCTIONS = spell("وف")
# An unproven swap that gains this much is reported.
_LIKELY = 9 * NAT

#: For each ligature that is swapped, what a word must gain.
_Habits = Mapping[Ligature, int]


def shows_sign(cell: str) -> bool:
    return _SIGN_TO_LAM.search(cell) is not None or _SWAPPED_IN in cell


def _needed(gains: list[int], proof: int) -> int | None:
    """What a word must gain, if the gains of a ligature's words prove that it is swapped."""
    needed = enough_gain(gains, proof + _A_RIGHT_ONE * min(sum([gain < 0 for gain in gains]), 3), _DOUBT)
    return None if needed is None else max(needed, _ANY_GAIN + 1)


def _needed_for_lam_alef(gains: list[int], document: Document, together: int) -> int | None:
    if max(gains, default=0) < _MARGIN:
        return None
    needed = _needed(gains, document.needs(_PROOF))
    if document.origin != EXTRACTED or min(gains) < 0:
        return needed
    return _ANY_GAIN if needed is not None or sum(gains) >= together else None


def _lam_alefs(gains: list[list[int]], document: Document) -> dict[Ligature, int]:
    """The two glyphs testify together. In a drawn text, each may also prove that it alone is swapped."""
    together = _needed_for_lam_alef([*gains[0], *gains[1]], document, _PROOF_IF_NONE_IS_RIGHT)
    habits = {}
    for glyph, some in zip(LAM_ALEFS, gains, strict=True):
        alone = None if document.origin == TYPED else _needed_for_lam_alef(some, document, WITNESS)
        if needs := [needed for needed in (together, alone) if needed is not None]:
            habits[glyph] = min(needs)
    return habits


def _infer(keys: Mapping[bytes, int], document: Document) -> _Habits:
    """Each distinct word is one witness. Its value in `keys` is what its neighbours add to its gain."""
    gains: defaultdict[Ligature, list[int]] = defaultdict(list)
    for key, more in keys.items():
        if key[0] in _CONJUNCTIONS and key[1:] in keys:  # The same word after "and" is no second witness.
            continue
        for ligature, gain in ligatures.testimony(key).items():
            gains[ligature].append(gain + more)
    habits = _lam_alefs([gains.pop(ligature, []) for ligature in LAM_ALEFS], document)
    shown = {ligature: some for ligature, some in gains.items() if max(some) >= _MARGIN}
    others = [gain for ligature, some in shown.items() if ligature[0] == OTHER for gain in some]
    many = enough_gain(others, document.needs(_PROOF_OF_OTHERS), _DOUBT) is not None
    for ligature, some in shown.items():
        if ligature[0] != OTHER:
            if (needed := _needed(some, document.needs(_PROOF))) is not None:
                habits[ligature] = needed
        elif many and (needed := _needed(some, _PROOF_OF_MORE)) is not None:
            habits[ligature] = max(needed, _MARGIN_OF_OTHERS)
    return habits


def _respelt(word: str, reading: Reading, trusts_marks: bool = True) -> str | None:
    chars = list(word)
    letters = [at for at, char in enumerate(chars) if char in NUMBER_OF]
    for start, end in reading.spans:
        # The name of God is one glyph, and no mark comes between its letters.
        is_whole = end - start == 2 or letters[end - 1] - letters[start] == end - 1 - start
        if trusts_marks and (_LAM_WITH_A_VOWEL.match(word, letters[start]) or not is_whole):
            return None
        for at, char in zip(letters[start:end], [word[at] for at in letters[start:end]][::-1], strict=True):
            chars[at] = char
    return "".join(chars)


def _in_context(keys: list[bytes], at: int, key: bytes) -> int:
    gain = language.pair_gain(keys[at - 1], key) if at else 0
    return gain + (language.pair_gain(key, keys[at + 1]) if at + 1 < len(keys) else 0)


def _by_neighbours(keys: list[bytes], is_typed: bool) -> dict[bytes, int]:
    added = dict.fromkeys(keys, 0)
    for at, key in enumerate(keys):
        if (readings := ligatures.readings(key)) and readings[0].gain > 0:
            gain = _in_context(keys, at, readings[0].key) - _in_context(keys, at, key)
            added[key] = max(0, min(gain, WITNESS))
    if is_typed and keys and not ligatures.is_no_word(keys[0]):
        added[keys[0]] -= _OPENS_ITS_CLAUSE
    return added


def _is_a_part(word: re.Match[str], keys: list[bytes]) -> bool:
    """Whether a word touches lost letters, or is the article of the next one. `keys` are those of the two."""
    if _LOST.search(word.string, max(word.start() - 1, 0), word.end() + 1):
        return True
    if keys[0] != _ARTICLE:
        return False
    if _AFTER_AN_ARTICLE.match(word.string, word.end()):
        return True
    if len(keys) < 2:
        return False
    as_not = (
        language.cost(_ARTICLE[::-1]) + language.cost(keys[1]) - language.pair_gain(_ARTICLE[::-1], keys[1])
    )
    return language.cost(_ARTICLE + keys[1]) + _MARGIN_OF_OTHERS < as_not


def _swaps(passage: re.Match[str], habits: _Habits, trusts_marks: bool = True) -> Iterator[Finding]:
    cell = passage.string
    keys = spell(passage[0]).split()
    for at, word in enumerate(_WORD.finditer(cell, *passage.span())):
        if ligatures.readings(keys[at]) and _is_a_part(word, keys[at : at + 2]):
            continue
        for reading in ligatures.readings(keys[at]):
            if not reading.ligatures <= habits.keys() or _JOINED_ON.match(cell, word.end() - 1):
                continue
            gain, needed = reading.gain, max(map(habits.__getitem__, reading.ligatures))
            if needed != _ANY_GAIN and language.cost(keys[at]) <= _COMMON:
                needed = max(needed, _MARGIN)
            if gain < needed + 2 * WITNESS:
                gain += _in_context(keys, at, reading.key) - _in_context(keys, at, keys[at])
            if gain >= needed and (mended := _respelt(word[0], reading, trusts_marks)):
                keys[at], families = reading.key, {ligature[0]: 1 for ligature in reading.ligatures}
                evidence = f"The letters of a ligature are swapped: {word[0]} for {mended}."
                yield make_finding((_NAME, *word.span(), evidence, mended, "", families))
                break


def _likely(passage: re.Match[str]) -> Iterator[Finding]:
    triggers = tables.words("swap_triggers")
    for word in () if _RIGHT_LAM_ALEF.search(passage[0]) else _WORD.finditer(passage.string, *passage.span()):
        if (key := spell(word[0])) in triggers and len(key) > 3:
            testimony = ligatures.testimony(key)
            likely = any(gain >= _LIKELY and ligature[0] != OTHER for ligature, gain in testimony.items())
            if likely and (mended := _respelt(word[0], ligatures.readings(key)[0])):
                evidence = f"{word[0]} may be {mended} with a ligature swapped, or a rare word."
                yield Finding(_NAME, *word.span(), evidence, None, "", NO_COUNTS)


def _gives_cause(cell: Cell) -> bool:
    return shows_sign(cell.text) or not tables.words("swap_triggers").keys().isdisjoint(cell.spelt().split())


def _may_be_proven(cells: list[Cell]) -> bool:
    """Whether the words that give cause make half of a typed text's proof. Most are slips, and do not."""
    triggers, share = tables.words("swap_triggers").keys(), 0.0
    for key in {key for cell in cells for key in _CAUSE.findall(cell.spelt())}.union(
        *(triggers & cell.spelt().split() for cell in cells)
    ):
        for (family, *_), gain in ligatures.testimony(key).items():
            share += max(gain, 0) / (_PROOF_OF_OTHERS if family == OTHER else _PROOF).typed / NAT
    return share >= 0.5


def find(document: Document) -> Found:
    if document.origin != EXTRACTED and not any(map(_gives_cause, document.doubted())):
        return
    if document.origin == TYPED and not _may_be_proven(document.suspects):
        return
    is_one_line = document.origin == TYPED and (
        (document.is_sparse and len(document.suspects) == 1) or len(document.cells()) == 1
    )
    words = [] if is_one_line else [key for cell in document.cells() for key in cell.spelt().split()]
    # A long text has witnesses enough without the cost of their neighbours.
    keys = _by_neighbours(words, is_typed=False) if len(words) < _A_PAGE else dict.fromkeys(words, 0)
    if habits := _infer(keys, document):
        swapped = 0
        doubtful = {
            key for key in keys if any(one.ligatures <= habits.keys() for one in ligatures.readings(key))
        }
        for cell in document.cells():
            if doubtful.isdisjoint(cell.spelt().split()):
                continue
            passages, redealt = _PASSAGE.finditer(cell.text), REDEALT in cell.habits
            if found := [one for passage in passages for one in _swaps(passage, habits, not redealt)]:
                document.found_out_late |= redealt  # Its marks were dealt out to the wrong letters.
                swapped += len(found) * 500 > len(cell.text)
                yield cell, found
        # A line without a lam-alef could not have shown it.
        document.came_from(EXTRACTED, 2 * swapped if swapped > 1 else 0)
        return
    for cell in filter(_gives_cause, document.doubted()):
        found = []
        for passage in _PASSAGE.finditer(cell.text):
            if len(passage[0]) < len(cell.text) and not _gives_cause(Cell(passage[0])):
                continue
            own = _infer(_by_neighbours(spell(passage[0]).split(), document.origin == TYPED), document)
            found += _swaps(passage, own) if own else _likely(passage)
        if found:
            yield cell, [one for one in found if one.repair is not None] or found


_PLAIN_PAIR_JOINED = re.compile(rb"[pq](?:(?<=[im].)[pq]|(?<=p)[pq][mfr])")
_LONGEST_RUN = 300  # A printed line with every space lost is shorter.


def among_forms(run: str, cost: Callable[[str], int]) -> str:
    """Forms that lost their spaces, in which the font gave some ligatures as two plain letters, backwards."""
    if not _PLAIN_PAIR_JOINED.search(joining.shapes(run)):
        return run
    for at in range(min(len(run), _LONGEST_RUN) - 1):
        if spell(run[at : at + 2]) not in FAMILY_OF:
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
    "order. It happens to lam-alef, lam-meem and the name of God.",
    harm="The commonest words of the language are misspelt throughout, some as other real words.",
    example="أعلنت اإلدارة عن األسعار الجديدة",
    leaves_alone="Stretched words, and real words that look swapped, unless their neighbours show that they "
    "are. Only the ligatures that the document shows to be swapped are turned. A lone swap that could be "
    "a slip or a rare verb is only reported.",
    find=find,
    signs=tuple(Sign(sign[0], after=tuple(sign[1:])) for sign in SIGNS),
    reads_words=True,
)
