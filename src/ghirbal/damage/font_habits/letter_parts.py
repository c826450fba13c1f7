"""Letters that a font draws in two parts, of which the PDF names the second after some other letters.

A PDF names each glyph after the letters that it was first drawn with. So the hamza of an alef may be stored
as one more alef or lam-alef, or as a space, and the stroke that joins two letters as one of them.
"""

import re
from collections.abc import Iterator
from functools import cache

from ghirbal.damage import language
from ghirbal.damage.alphabet import LETTER_OF, key_pattern, spell
from ghirbal.damage.document import Proof
from ghirbal.damage.font_habits.spellings import Edit, Family, Habit, Speller
from ghirbal.damage.memo import remembered

# One extracted page in ten is in such a font. Writers misplace a hamza, or double a letter, in one word in
# a few thousand.
HAMZA = Family("hamza_parts", Proof(30, 22, 6), slip=9, noise=0.5)
REPEAT = Family("repeated_letters", Proof(30, 10, 2), slip=8, noise=0.3)

_WITH_HAMZA = "أإآ"
_RIGHT_LAM_ALEF = "لا"


def _hamza_as(name: str) -> list[tuple[str, str, Habit]]:
    """A hamza that is stored as `name`, before or after its alef. That may be stored with a hamza or bare."""
    alef = name.strip("ل")
    right = f"(?<![ال{alef}]){alef}(?![ال{alef}])"
    habit, on_a_whole_alef = Habit(HAMZA, 0.2, right), Habit(HAMZA, 0.1, right)
    return [
        (f"{name} ?ا|ا ?{name}", alef, habit),
        (f"{name} ?{alef}|{alef} ?{name}", alef, on_a_whole_alef),
    ]


_PARTS = [
    *(part for alef in _WITH_HAMZA for name in (alef, f"ل{alef}", f"{alef}ل") for part in _hamza_as(name)),
    # Lam-alef is two glyphs too. The first may have the name of the pair with a hamza, or none. With the
    # hamza below, it is one of the commonest misspellings, and so proves nothing.
    *((f"ل{alef}", "لا", Habit(HAMZA, 0.1, _RIGHT_LAM_ALEF)) for alef in "أآ"),
    # A lam-alef that is swapped may have been left so, because its word was in pieces.
    *((f"{alef}ل", f"ل{alef}", Habit(HAMZA, 0.1, f"(?<!ل){alef}ل")) for alef in _WITH_HAMZA),
    (" ", "لا", _LOST := Habit(HAMZA, 0.1, _RIGHT_LAM_ALEF)),
    (f" (?= ?[{_WITH_HAMZA}])", "ل", _LOST),
    # The step to a hamza is taken for a space, whether or not the hamza is stored.
    (f"(?<=[{_WITH_HAMZA}]) ", "", Habit(HAMZA, 0.3, r"[أإ]\S")),
    (f" (?=ل?[{_WITH_HAMZA}])", "", Habit(HAMZA, 0.3, r"\S[أإ]")),
    ("ا ", "أ", Habit(HAMZA, 0.1, "أ")),
    (" ا|ا ", "إ", Habit(HAMZA, 0.1, "إ")),
]
_ALEFS_AND_LAMS = key_pattern(f"[ال]*+[ {_WITH_HAMZA}][ال {_WITH_HAMZA}]*")


@cache
def _searches() -> list[tuple[re.Pattern[bytes], bytes, tuple[Habit]]]:
    """Few processes need the patterns, so they compile on use."""
    return [(key_pattern(f"(?=({stored}))"), spell(meant), (habit,)) for stored, meant, habit in _PARTS]


@remembered
def _edits_of(letters: bytes) -> list[Edit]:
    return [
        Edit(*at.span(1), meant, habits)
        for search, meant, habits in _searches()
        for at in search.finditer(letters)
    ]


def _hamzas(key: bytes, _: int) -> Iterator[Edit]:
    for letters in _ALEFS_AND_LAMS.finditer(key):
        for start, end, meant, habits in _edits_of(letters[0]):
            yield Edit(letters.start() + start, letters.start() + end, meant, habits)


# Amiri draws a stroke between lam and kaf, and many fonts draw the alef of the name of God as a part of it.
_KNOWN_REPEATS = "لك", "الله"
_KNOWN, _ANY_OTHER = 0.3, 0.003
_DOUBLED = key_pattern(r"(?=(\S)\1(لله|.?))")


@cache
def _repeat(letter: bytes, following: bytes) -> Habit:
    letters = "".join([LETTER_OF.get(byte, ".") for byte in letter + following])
    return Habit(
        REPEAT, _KNOWN if letters in _KNOWN_REPEATS else _ANY_OTHER, letters + r"(?!\S)" * (not following)
    )


def _repeats(key: bytes, _: int) -> Iterator[Edit]:
    for found in _DOUBLED.finditer(key):
        # Many real words have a letter twice, and are commoner words without it.
        if (habit := _repeat(*found.groups())).chance == _KNOWN or language.listed_cost(key) is None:
            yield Edit(found.start(), found.start() + 2, found[1], (habit,))


# Two alefs together, or alefs and lams with a space after them that make no word.
_SIGN = key_pattern(
    f"[{_WITH_HAMZA}](?:(?<=ا.)|ل?[ا{_WITH_HAMZA}]|(?<= .)ل? |(?<=ل.) |(?<= [فبل] .))"
    "|ا (?:(?<= ..)|(?<= [وبف]..)|(?<=ال..))"
    "| ال "
)
_WITH_A_DOUBLE, _LAM_AND_HAMZA = key_pattern(r"(?<!\S)\S*?(\S)\1\S*"), key_pattern(f"ل[{_WITH_HAMZA}]")


def gives_cause(spelt: bytes) -> bool:
    """Whether a text may have one of these habits. Most do not, and need not have their words read."""
    if _SIGN.search(b" " + spelt) or (spell(_RIGHT_LAM_ALEF) not in spelt and _LAM_AND_HAMZA.search(spelt)):
        return True
    return any(SPELLER.readings(word[0]) for word in _WITH_A_DOUBLE.finditer(spelt))


SPELLER = Speller(
    _hamzas,
    _repeats,
    false_space=f"(?<=[ا{_WITH_HAMZA}]) |(?<=[{_WITH_HAMZA}]ل) | (?=ل?[ا{_WITH_HAMZA}])",
)
