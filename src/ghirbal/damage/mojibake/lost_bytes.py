"""The second byte of a letter, lost to `?`, to U+FFFD or to the tidying of white space.

Each kind of loss takes only a few bytes of a page, so there are few letters to choose from.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ghirbal.damage import language
from ghirbal.damage.alphabet import ARABIC, spell
from ghirbal.damage.characters import HARAKAT, LETTERS, TATWEEL
from ghirbal.damage.mojibake.pages import Page
from ghirbal.damage.tables import NAT

#: What stands where the choice is not clear. `lost-text` reports it.
UNKNOWN = "\N{REPLACEMENT CHARACTER}"

_ZERO = "\N{ARABIC-INDIC DIGIT ZERO}"
# Of the letters whose second byte is easily lost, those that are in use.
_IN_USE = frozenset(ARABIC + HARAKAT + _ZERO + "ہ")
_IN_A_WORD = LETTERS + HARAKAT + TATWEEL
_MARK = re.compile(f"[{HARAKAT}]")
# The best choice must be this much likelier than the next.
_MARGIN = NAT
# About one word in fifty has a mark in text that is not vocalised.
_LONE_MARK = 4 * NAT
_LONE_ZERO = 12 * NAT
_ODD_SPACING = 3 * NAT
_CONTEXT = 30


class Hole(NamedTuple):
    """What may have stood in a place. Nothing, if the loss is of no known kind."""

    choices: Sequence[str]
    #: What the choices must beat, where the text may simply have been cut off.
    rivals: Sequence[str] = ()


def _letters(lead: int, tails: bytes) -> list[str]:
    return [letter for tail in tails if (letter := bytes([lead, tail]).decode()) in _IN_USE]


def hole(page: Page, lead: int, marker: str, *, at_end: bool) -> Hole:
    """`marker` stands in place of the byte after `lead`: `?`, U+FFFD, a hyphen, a space or nothing."""
    tails = range(0x80, 0xC0)
    undefined = _letters(lead, bytes(tail for tail in tails if tail in page.undefined))
    hyphens = _letters(lead, bytes(tail for tail in tails if page.chars[tail] == "\N{SOFT HYPHEN}"))
    spaces = _letters(lead, bytes(tail for tail in tails if page.chars[tail].isspace()))
    if marker == " ":  # The byte itself, or a true space that followed it, or both made one.
        return Hole(spaces + [letter + " " for letter in spaces + undefined + hyphens])
    if marker:
        return Hole(hyphens if marker == "-" else undefined)
    if not at_end:
        return Hole(undefined + hyphens)
    choices = undefined + hyphens + spaces
    return Hole(
        choices, [one for one in _letters(lead, bytes(tails)) if one in ARABIC and one not in choices]
    )


def _cost(before: str, choice: str, after: str, vocalised: bool) -> int:
    left, right = (
        before[len(before.rstrip(_IN_A_WORD)) :],
        after[: len(after) - len(after.lstrip(_IN_A_WORD))],
    )
    cost = sum(map(language.cost, spell(left + choice + right).split()))
    if choice[0] in HARAKAT:
        follows_a_letter = left and left[-1] not in HARAKAT.replace("\N{ARABIC SHADDA}", "")
        cost += _LONE_MARK * (not vocalised) if follows_a_letter else 4 * _LONE_MARK
    if choice[0] == _ZERO:
        in_a_number = before[-1:].isdigit() or after[:1].isdigit()
        cost += _LONE_ZERO * (bool(left) + (not in_a_number))
        return cost + _ODD_SPACING * (after[:1].isalpha() != (choice[-1] == " "))
    starts_a_word = after[:1].isalnum() or after.startswith(("(", "[", "«"))
    return cost + _ODD_SPACING * (not starts_a_word if choice[-1] == " " else starts_a_word and not right)


def _choice(hole: Hole, before: str, after: str, vocalised: bool) -> str:
    # A meem after a year says which calendar it is of, and reads no worse than one more zero.
    if not hole.choices or (before[-1:].isdigit() and "م" in hole.choices and not after[:1].isdigit()):
        return UNKNOWN
    ranked = sorted((_cost(before, one, after, vocalised), one) for one in (*hole.choices, *hole.rivals))
    (cost, best), others = ranked[0], ranked[1:]
    return best if best in hole.choices and (not others or others[0][0] - cost >= _MARGIN) else UNKNOWN


def filled(pieces: Sequence[str | Hole]) -> Iterator[str]:
    """Each piece, and for each hole the likeliest choice, or UNKNOWN."""
    vocalised = sum(len(_MARK.findall(piece)) for piece in pieces if isinstance(piece, str)) > 1
    guesses = [piece if isinstance(piece, str) else (*piece.choices, UNKNOWN)[0] for piece in pieces]
    for at, piece in enumerate(pieces):
        if isinstance(piece, Hole):
            before = "".join([text[-_CONTEXT:] for text in guesses[max(at - 6, 0) : at]])
            after = "".join([text[:_CONTEXT] for text in guesses[at + 1 : at + 7]])
            guesses[at] = _choice(piece, before, after, vocalised)
        yield guesses[at]
