"""`split-word`: a space inside a word, or between a letter and its mark."""

import re
from collections.abc import Callable
from functools import partial
from itertools import chain, pairwise

from ghirbal.damage import detached_marks, language, punctuation, stray_marks, tables
from ghirbal.damage.alphabet import ARABIC, spell
from ghirbal.damage.cell import REDEALT, REVERSED, Cell
from ghirbal.damage.characters import HARAKAT
from ghirbal.damage.detached_marks import ANY_MARK, DETACHED, MARK
from ghirbal.damage.document import DRAWN, EXTRACTED, TYPED, Document, Proof
from ghirbal.damage.finding import NO_COUNTS, Finding, rewritten
from ghirbal.damage.habit import Found
from ghirbal.damage.memo import remembered
from ghirbal.damage.rule import Rule
from ghirbal.damage.signs import EDGE, SLIP, Sign
from ghirbal.damage.tables import NAT
from ghirbal.damage.word_gap import GAPS

_NAME = "split-word"
_MARKS, _SPACES = "detached_marks", "split_words"

_VOWELS = "\u064e\u064f\u0650\u0652"
_SIGNS = (
    Sign(HARAKAT, before=(" ",), after=(ARABIC + HARAKAT,), strength=SLIP),
    Sign(HARAKAT, before=(EDGE,), strength=SLIP),
    Sign("\u064b", before=("ا", " ."), strength=SLIP),
    Sign("\u064b", before=(ARABIC, ARABIC), after=(ARABIC, ARABIC), strength=SLIP),
    Sign(_VOWELS, after=(_VOWELS, ARABIC), strength=SLIP),
)
# People put a mark between spaces to show it or as an ornament. Only extractors put one before a word.
_BEFORE_A_LETTER = re.compile(f"{MARK}(?<![^ ].){MARK}?[{ARABIC}]")
# No letter has two vowels. People who lean on a key repeat the same one.
_TWO_VOWELS = re.compile(f"([{_VOWELS}])(?<=[{ARABIC}].)(?!\\1)[{_VOWELS}](?=[{ARABIC}])")
_TANWIN_INSIDE = re.compile(f"\u064b[{ARABIC}]{{2}}")
# How many detached marks prove the habit. In a drawn text of several lines, one fewer does.
_FEWEST_MARKS = Proof(3, 2, 1)
# What the words of a page must gain together, with each mark moved by one letter.
_PROOF_OF_A_SHIFT = Proof(0, 9, 3)
_NO_LETTER = re.compile(f"[ .،]*{MARK}(?:[ .،/()]|{MARK})*")

# What a word must gain over its two parts. Typists leave such spaces too, if seldom.
_PROOF = Proof(0, 12, 6)
# Beside this many proven ones the habit is plain, and a word needs only _ONCE_PROVEN.
_WORDS_A_SPLIT, _ONCE_PROVEN = 25, 3 * NAT
# Two common words are not the parts of one.
_RARE, _A_FRAGMENT, _RARE_WHOLE = 11 * NAT, 15 * NAT, 16 * NAT
# A word that is known only with an affix is less sure, and above this cost it is no word.
_UNLISTED, _NO_WORD = 2 * NAT, 20 * NAT
# Words that many people write apart from the next.
_WRITTEN_APART = set(spell("و ف ب ل ك ال يا ما لا عبد أبو ابو").split())
_OFTEN_APART = 6 * NAT
# Older Persian is typed with the Arabic yeh and kaf, so its commonest short words count too.
_PERSIAN = re.compile(r"[پچژگک]|ی\b|است(?<![^ ]...)\b|باشد\b|شايد\b")
_AND_APART = re.compile(r"\bو [^يأإآ]")
# Fonts move a yeh away from the tail of the letter before it, to make room for its dots.
_TAILS, _YEH, _KERNED = spell("ورز"), spell("ي")[0], 4 * NAT
# And they move an alef with a hamza away from the prefix before it.
_HAMZA_ALEFS, _PREFIXES = spell("أإآ"), set(spell("و ف ب ل س ك وال بال").split())
# A letter that is drawn with two glyphs may be stored on both sides of the space between them.
_SHARED = 6 * NAT
_ARTICLE, _ALEFS = spell("ال"), spell("اأإآ")
_LAST_LETTERS = spell("ةى")
# What touches a lost letter is a part of some other word.
_LOST = "\0-\x08\ue000-\uefff\ufffd"  # The rest of private use holds the bullets of symbol fonts.
_WHOLE = f"(?<![{punctuation.IN_WORD}{_LOST}])[{punctuation.IN_WORD}]++(?![{_LOST}])"
_WORDS = re.compile(f"{_WHOLE}(?: {_WHOLE})+")

_Gain = Callable[[bytes, bytes], int]


def _has_loose_marks(cell: Cell) -> bool:
    """Whether a vocalised line shows that its marks were not kept on their letters."""
    text = cell.text
    if not detached_marks.is_vocalised(text):
        return False
    if not cell.habits.isdisjoint((REDEALT, REVERSED, GAPS)):
        return True
    return bool(DETACHED.search(text) or _TWO_VOWELS.search(text) or detached_marks.is_in_pieces(text))


def _are_detached(document: Document, marked: list[Cell]) -> bool:
    """Whether the marks that no letter comes before are a habit. They may also show the text's origin."""
    if document.origin != TYPED:
        # One such line of a page is enough.
        document.came_from(EXTRACTED, 3 * sum([detached_marks.is_in_pieces(cell.text) for cell in marked]))
    if document.is_printed:
        collided = [cell for cell in marked if _TWO_VOWELS.search(cell.text)]
        document.came_from(EXTRACTED, sum([detached_marks.is_vocalised(cell.text) for cell in collided]))
    sign = _BEFORE_A_LETTER if document.origin == TYPED else DETACHED
    counts = [len(sign.findall(cell.text)) for cell in marked]
    if sum(counts) < (
        _FEWEST_MARKS[document.origin] - (document.origin == DRAWN and len(document.cells()) > 1)
    ):
        return False
    if document.origin == EXTRACTED:
        return True
    # Where most marks and most words are whole, the few that are not were typed so.
    everything = " ".join([cell.text for cell in document.cells()])
    if len(DETACHED.findall(everything)) * 4 < min(
        len(ANY_MARK.findall(everything)), 2 * everything.count(" ")
    ):
        return False
    document.came_from(EXTRACTED, sum(map(bool, counts)))
    return True


def _marks(document: Document) -> Found:
    if not (marked := [cell for cell in document.doubted() if ANY_MARK.search(cell.text)]):
        return
    if document.origin == EXTRACTED or document.may_be_a_page():
        for cell, line in stray_marks.stored_twice(marked, int(_FEWEST_MARKS[document.origin])):
            yield cell, rewritten(_NAME, cell.text, line, "Each vowel mark is stored twice.", {_MARKS: 0})
        for cell, line in stray_marks.at_line_starts(document.cells()):
            evidence = "A vowel mark starts a line, and its letter ends that line or the next."
            yield cell, rewritten(_NAME, cell.text, line, evidence, {_MARKS: int(bool(line))})
    if are_detached := _are_detached(document, marked):
        marked = [cell for cell in document.cells() if ANY_MARK.search(cell.text)]
    # One line of a page may show no trace of it, but a verse that was extracted whole must stay so.
    are_loose = document.origin == EXTRACTED and any(map(_has_loose_marks, marked))
    for cell in marked:
        text = mended = cell.text
        if _NO_LETTER.fullmatch(text):
            if any(len(document.beside(cell, step).split()) > 2 for step in (-1, 1)):
                evidence = "Vowel marks stand on a line of their own, away from their letters."
                yield cell, [Finding(_NAME, 0, len(text), evidence, None, text.replace(" ", ""), NO_COUNTS)]
            continue
        if document.is_printed and _TANWIN_INSIDE.search(text):
            mended = detached_marks.with_runs_turned(mended)
        detached = len(DETACHED.findall(text))
        is_one_of_them = are_detached and detached > (1 if document.origin == TYPED else 0)
        if is_one_of_them or (are_loose and detached_marks.is_vocalised(text)):
            mended = detached_marks.attached(mended)
        if document.origin == EXTRACTED:
            mended = detached_marks.with_tanwin_last(mended)
        if mended != text:
            cell.habits.add(REDEALT)
            evidence = f"Vowel marks stand apart from their letters, {detached} of them after a space."
            yield cell, rewritten(_NAME, text, mended, evidence, {_MARKS: detached})


def _shifted_marks(document: Document) -> Found:
    if marked := [cell for cell in document.cells() if ANY_MARK.search(cell.text)]:
        for cell, line in stray_marks.one_letter_off(marked, document.needs(_PROOF_OF_A_SHIFT)):
            evidence = "The vowel marks of this text are stored one letter from their places."
            yield cell, rewritten(_NAME, cell.text, line, evidence, {_MARKS: 0})


def _is_a_fragment(key: bytes) -> bool:
    return language.cost(key) > _A_FRAGMENT and key not in tables.words("swap_triggers")


def _whole(left: bytes, right: bytes) -> tuple[int, bool]:
    """What two parts cost as one word, and whether they share the letter at which the word was cut."""
    whole = language.listed_cost(left + right)
    if whole is None and (_is_a_fragment(left) or _is_a_fragment(right)):
        whole = language.cost(left + right) + _UNLISTED
    if left[-1] == right[0] and len(right) > 2:
        return min((whole or _NO_WORD + 1, False), (language.cost(left + right[1:]) + _SHARED, True))
    return whole or _NO_WORD + 1, False


def _gain(left: bytes, right: bytes, writes_and_apart: bool, is_extracted: bool) -> int:
    """How much likelier two words are as one."""
    if not (left and right) or left[-1] in _LAST_LETTERS or (whole := _whole(left, right)[0]) > _NO_WORD:
        return 0
    if not is_extracted and whole > _RARE_WHOLE:  # Among the misread words of OCR, some two make a rare one.
        return 0
    gain = language.cost(left) + language.cost(right) - max(language.pair_gain(left, right), 0) - whole
    if right[0] in _HAMZA_ALEFS and left in _PREFIXES and not writes_and_apart:
        return gain + _KERNED // 2
    # Lone letters are labels and numerals as often as parts, and foreign names are written both ways.
    is_a_name = min(len(left), len(right)) > 3 and None not in map(language.listed_cost, (left, right))
    if is_a_name or len(left + right) < 4 or (len(left + right) < 5 and whole > _RARE):
        return gain - _OFTEN_APART
    if left == _ARTICLE and right[0] in _ALEFS:  # Unless it is "not", swapped, before a verb.
        return gain - max(language.pair_gain(_ARTICLE[::-1], right), 0) + NAT
    if left[-1] in _TAILS and right[0] == _YEH and not (writes_and_apart and len(left) == 1):
        return gain + _KERNED
    return gain - _OFTEN_APART * (left in _WRITTEN_APART)


@remembered
def _may_be_a_part(key: bytes) -> bool:
    return bool(key) and (language.cost(key) >= _RARE or len(key) == 1 or key == _ARTICLE)


def _gains(cell: Cell, gain: _Gain) -> list[int]:
    keys, cost = cell.spelt().split(b" "), language.cost
    return [
        gain(left, right)
        for left, right in pairwise(keys)
        if left and right and (_may_be_a_part(left) or _may_be_a_part(right))
        if left[-1] == right[0] or cost(left + right) <= _NO_WORD  # This spares nine pairs in ten.
    ]


def _joined(gain: _Gain, needed: int, phrase: re.Match[str]) -> str:
    """Of two gaps beside one part, the one that gains more is closed first."""
    done, *words = phrase[0].split(" ")
    key, mended = spell(done), []
    for word, following in pairwise([*words, ""]):
        own = spell(word)
        gained = gain(key, own) if _may_be_a_part(key) or _may_be_a_part(own) else 0
        if gained >= needed and gained >= gain(own, spell(following)):
            done += word[_whole(key, own)[1] and word[0] == done[-1] :]
            key = spell(done)
        else:
            mended.append(done)
            done, key = word, own
    return " ".join([*mended, done])


def _spaces(document: Document) -> Found:
    cells = [cell for cell in document.cells() if not _PERSIAN.search(cell.text)]
    writes_and_apart = any(_AND_APART.search(cell.text) for cell in cells)
    gain = partial(_gain, writes_and_apart=writes_and_apart, is_extracted=document.origin == EXTRACTED)
    gains = {cell: _gains(cell, gain) for cell in cells}
    needed = document.needs(_PROOF)
    proven = sum([one >= needed for some in gains.values() for one in some])
    if proven == 1 and document.origin != EXTRACTED:  # Verse has lines of one length too, and rare words.
        proven = max(chain.from_iterable(gains.values())) >= _PROOF.drawn * NAT
    if not proven:
        return
    if proven > 1 and proven * _WORDS_A_SPLIT >= sum([len(cell.spelt().split()) for cell in cells]):
        needed = _ONCE_PROVEN
    for cell, some in gains.items():
        text = cell.text
        if some and max(some) >= needed:
            for _ in range(2):  # A word may be in three or four parts.
                text = _WORDS.sub(partial(_joined, gain, needed), text)
        if count := cell.text.count(" ") - text.count(" "):
            evidence = f"{count} spaces stand inside words."
            yield cell, rewritten(_NAME, cell.text, text, evidence, {_SPACES: count})


def _shows_sign(cell: Cell) -> bool:
    return _BEFORE_A_LETTER.search(cell.text) is not None or _NO_LETTER.fullmatch(cell.text) is not None


def find(document: Document) -> Found:
    if (
        document.origin == TYPED and not any(map(_shows_sign, document.suspects))
    ) or not document.is_arabic():
        return
    yield from _marks(document)
    if document.origin == EXTRACTED or document.may_be_a_page():
        yield from _spaces(document)
        yield from _shifted_marks(document)


RULE = Rule(
    _NAME,
    finds="A space inside a word or between a letter and its vowel mark, and marks that are stored twice, "
    "one letter from their places or at the start of a line. An extractor adds such a space when it mistakes "
    "the distance between two glyphs for one.",
    harm="The parts are not words, and a tokenizer learns that a word can start with a vowel mark.",
    example="ذَ \u064eه \u064eب ال \u064eو \u064eل \u064fد",
    leaves_alone="Marks that are shown on their own, and words that people write apart. Words are joined "
    "only in a text that has another fault of a PDF. Marks on a line of their own, or each between two "
    "spaces, are only reported.",
    find=find,
    signs=_SIGNS,
)
