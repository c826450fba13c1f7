"""Ligatures: letters that a font draws as one glyph, and that an extractor may store in reverse order."""

import re
from collections.abc import Iterator
from functools import cache

from ghirbal.damage import language
from ghirbal.damage.alphabet import ENDS_A_GROUP, LETTER_OF, NEVER_JOIN_NEXT, key_pattern, spell
from ghirbal.damage.characters import FINAL, ISOLATED, LETTERS_OF, POSITION_OF, TATWEEL
from ghirbal.damage.document import Proof
from ghirbal.damage.font_habits.spellings import Edit, Family, Habit, Speller
from ghirbal.damage.model import LOOPS
from ghirbal.damage.tables import NAT

# A finger swaps two given letters once in about 20,000 tries, which is ten nats. A third of extracted pages
# have every lam-alef swapped, but under 4 nats nearly half of the changes to them were wrong.
LAM_ALEF = Family("lam_alef_swaps", Proof(12, 9, 4), slip=14, noise=0.1)
ALLAH = Family("allah_swaps", Proof(12.5, 10, 2), slip=16, noise=0)
# Some swap or other mends one name in ten by chance.
OTHER = Family("other_swaps", Proof(18, 17, 4), slip=10, noise=1)

_LAM_ALEFS, _ALLAH = "لا لأ لإ لآ", "لله الله"
# What the Naskh fonts of word processors join beyond those two.
_COMMON = ("لم", "في", "لج", "لح", "لخ", "لى", "ير", "ين")
# Letters that differ only in their dots, and so take part in the same ligatures. Three have tails at the end.
_SHAPES, _SHAPES_AT_THE_END = "بتثنيئ جحخ سش صض طظ عغ فق رز دذ اأإآ هة وؤ", "بتث ن يىئ"
# That a font with ligatures has one of the usual ones, another of those that Unicode lists, and any other.
_USUAL, _TRADITIONAL, _UNUSUAL = 0.3, 0.04, 0.001
# They end in a final yeh, put a reh or a final noon after a tooth, or stack a letter on a meem or a jeem.
_IS_USUAL = re.compile(f"ي$|[سص]ر|{TATWEEL}ب(?:ر|ن$)|^[لب][مج]")

# Some fonts name only one of the two glyphs rightly.
_LAM_ALEF_HABITS = [Habit(LAM_ALEF, 0.9, f"(?<{sign}[^\\s{NEVER_JOIN_NEXT}])ل[اأإآ]") for sign in "!="]
_ALLAH_HABIT = Habit(ALLAH, 0.95, r"الله(?!\S)")
# Many fonts draw the name of the currency as one sign too.
_RIAL, _RIAL_HABIT = spell("ريال"), Habit(LAM_ALEF, 0.5, r"(?<!\S)ريال(?!\S)")
# Some extractors take the step back to a ligature's second letter for a space.
_SPACE_BESIDE = Habit(LAM_ALEF, 0.03, r"\Sل[اأإآ]\S")
# A swapped lam-alef after an alef gives two alefs, of which PyMuPDF may drop one or store it as a space.
# Nearly every word starts with such letters, so only rare ones are tried.
_ALEF_LOST, _RARE = Habit(LAM_ALEF, 0.01, "الا"), 12 * NAT
# pdfium takes a word that ends in some ligatures for one that runs left to right, and stores it backwards.
_WHOLE_WORD, _ENDING_BACKWARDS = Habit(OTHER, _TRADITIONAL, r"لى(?!\S)"), spell("ىل")
_ALEF_LAM, _ALEF_LAM_ALEF = spell("ال الا").split()
# A lam that has its own alef was in no swapped ligature, unless that alef starts another.
_SWAPPED_LAM_ALEF = key_pattern("[اأإآ]ل(?!ا(?!ل))")
_SWAPPED_ALLAH = key_pattern("هللا?(?=م?$)")
_HAS_ANOTHER_FAULT = key_pattern(" |[اأإآ]{2}")


def _shapes(letters: str, is_final: bool) -> tuple[str, ...]:
    """For each letter, those that are drawn like it."""
    usual = _SHAPES.split()
    tables = [usual] * (len(letters) - 1) + [_SHAPES_AT_THE_END.split() * is_final + usual]
    return tuple(
        next((one for one in table if c in one), c) for c, table in zip(letters, tables, strict=True)
    )


@cache
def _traditional() -> set[tuple[tuple[str, ...], bool]]:
    places = (
        (letters, POSITION_OF[form] in (FINAL, ISOLATED) and letters[-1] not in NEVER_JOIN_NEXT[:-1])
        for form, letters in LETTERS_OF.items()
    )
    return {(_shapes(letters, is_final), is_final) for letters, is_final in places if len(letters) > 1}


@cache
def _habit(shapes: tuple[str, ...], is_joined: bool, is_final: bool) -> Habit:
    """A font has a glyph for each place in a word. `is_joined` is whether it joins the letter before it."""
    # The letters come first, because a search for them is faster.
    right = "".join([f"[{shape}]" for shape in shapes])
    right += f"(?<{'=' if is_joined else '!'}[^\\s{NEVER_JOIN_NEXT}]..)" + r"(?!\S)" * is_final
    if _IS_USUAL.search(TATWEEL * is_joined + "".join([shape[0] for shape in shapes]) + " " * (not is_final)):
        return Habit(OTHER, _USUAL, right)
    return Habit(OTHER, _TRADITIONAL if (shapes, is_final) in _traditional() else _UNUSUAL, right)


@cache
def _other(swapped: bytes, is_joined: bool, is_last: bool) -> Habit | None:
    """The habit of a ligature other than lam-alef, if two letters can make one."""
    letters = "".join([LETTER_OF.get(byte, "ء") for byte in reversed(swapped)])
    if letters[0] in NEVER_JOIN_NEXT or letters[0] == letters[1] or "ء" in letters or letters in _LAM_ALEFS:
        return None
    is_final = is_last and letters[-1] not in NEVER_JOIN_NEXT[:-1]
    return _habit(_shapes(letters, is_final), is_joined, is_final)


def _lam_alefs(key: bytes) -> Iterator[Edit]:
    for swap in _SWAPPED_LAM_ALEF.finditer(key):
        start, end = swap.span()
        letters = key[:start].rstrip()
        habit = _LAM_ALEF_HABITS[bool(letters) and letters[-1] not in ENDS_A_GROUP]
        before, after = len(letters) < start, start > 0 and key[end : end + 1] == b" "
        yield Edit(start - before, end + after, swap[0][::-1], (habit, *[_SPACE_BESIDE] * (before + after)))
        if swap[0] == _ALEF_LAM and (language.listed_cost(key) or _RARE) >= _RARE:
            habits = _LAM_ALEF_HABITS[0], _ALEF_LOST, *[_SPACE_BESIDE] * after
            yield Edit(start - before, end + after, _ALEF_LAM_ALEF, habits)


def _swaps(key: bytes, limit: int) -> Iterator[Edit]:
    if _SWAPPED_LAM_ALEF.search(key):
        yield from _lam_alefs(key)
    if name := _SWAPPED_ALLAH.search(key):
        yield Edit(*name.span(), name[0][::-1], (_ALLAH_HABIT,))
    if key == _RIAL[::-1]:
        yield Edit(0, len(key), _RIAL, (_RIAL_HABIT,))
    if key.startswith(_ENDING_BACKWARDS) and len(key) > 2 and b" " not in key:
        yield Edit(0, len(key), key[::-1], (_WHOLE_WORD,))
    places, cost = range(len(key) - 1 if not _HAS_ANOTHER_FAULT.search(key) else 0), LOOPS.cost
    cheap = [at for at in places if cost(key[:at] + key[at : at + 2][::-1] + key[at + 2 :]) < limit]
    # An unusual ligature cannot outweigh a word that is known as it stands.
    least = _UNUSUAL if language.listed_cost(key) is None else _TRADITIONAL
    for at in cheap:
        habit = _other(key[at : at + 2], at > 0 and key[at - 1] not in ENDS_A_GROUP, at + 2 == len(key))
        if habit and habit.chance >= least:
            yield Edit(at, at + 2, key[at : at + 2][::-1], (habit,))


SPELLER = Speller(_swaps, false_space=" (?:(?=[اأإآ]ل)|(?<=[اأإآ]ل ))")


def is_traditional(swapped: bytes) -> bool:
    """Whether two letters are those of a traditional ligature, backwards."""
    habits = (_other(swapped, True, is_last) for is_last in (False, True) if len(swapped) == 2)
    return bool(_SWAPPED_LAM_ALEF.match(swapped)) or any(one and one.chance >= _TRADITIONAL for one in habits)


def misspellings(key: bytes, *, beyond_lam_alef: bool) -> Iterator[bytes]:
    """What the commonest swaps make of a word."""
    others = [[pair] for pair in (*_ALLAH.split(), *_COMMON) if beyond_lam_alef]
    for pairs in (_LAM_ALEFS.split(), *others):
        swapped = key
        for pair in map(spell, pairs):
            swapped = swapped.replace(pair, pair[::-1])
        if swapped != key:
            yield swapped
