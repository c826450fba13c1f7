"""Which characters are stored glyph forms, which are typed on purpose, and what each form stands for.

The classes come from Unicode names and decompositions, so a new character classifies itself: whatever
lies in the two presentation blocks and is not named a positional form is deliberate. That also holds for
code points which this Python does not know yet, so the answers are the same on every version.
"""

import re
import unicodedata
from collections.abc import Iterable

ISOLATED, INITIAL, MEDIAL, FINAL = "isolated", "initial", "medial", "final"

ALLAH = "\N{ARABIC LIGATURE ALLAH ISOLATED FORM}"
BOM = "\N{ZERO WIDTH NO-BREAK SPACE}"
HARAKAT = "".join(map(chr, range(0x64B, 0x653)))
TATWEEL = "\N{ARABIC TATWEEL}"
ZWNJ = "\N{ZERO WIDTH NON-JOINER}"

# Presentation Forms-A without its noncharacters, and Forms-B without the byte order mark.
_BLOCKS = [chr(c) for c in (*range(0xFB50, 0xFDD0), *range(0xFDF0, 0xFE00), *range(0xFE70, 0xFEFD))]
# The exceptions to "a form is named ... FORM". Whole words, named so but typed on purpose:
_WORD_LIGATURES = frozenset(map(chr, range(0xFDF0, 0xFDFA)))
# and a form that is not named so:
_UNNAMED_FORM = "\N{ARABIC TATWEEL WITH FATHATAN ABOVE}"

# Honorifics that came after Unicode 14, the oldest that a supported Python has.
_NEWER_LIGATURES = {
    0xFBC3: "JALLA WA-ALAA",
    0xFBC4: "DAAMAT BARAKAATUHUM",
    0xFBC5: "RAHMATU ALLAAHI TAAALAA ALAYH",
    0xFBC6: "RAHMATU ALLAAHI ALAYHIM",
    0xFBC7: "RAHMATU ALLAAHI ALAYHIMAA",
    0xFBC8: "RAHIMAHUM ALLAAHU TAAALAA",
    0xFBC9: "RAHIMAHUMAA ALLAAH",
    0xFBCA: "RAHIMAHUMAA ALLAAHU TAAALAA",
    0xFBCB: "RADI ALLAAHU TAAALAA ANHUM",
    0xFBCC: "HAFIZAHU ALLAAH",
    0xFBCD: "HAFIZAHU ALLAAHU TAAALAA",
    0xFBCE: "HAFIZAHUM ALLAAHU TAAALAA",
    0xFBCF: "HAFIZAHUMAA ALLAAHU TAAALAA",
    0xFBD0: "SALLALLAAHU TAAALAA ALAYHI WA-SALLAM",
    0xFBD1: "AJJAL ALLAAHU FARAJAHU ASH-SHAREEF",
    0xFBD2: "ALAYHI AR-RAHMAH",
    0xFD90: "RAHMATU ALLAAHI ALAYH",
    0xFD91: "RAHMATU ALLAAHI ALAYHAA",
    0xFDC8: "RAHIMAHU ALLAAH TAAALAA",
    0xFDC9: "RADI ALLAAHU TAAALAA ANH",
    0xFDCA: "RADI ALLAAHU TAAALAA ANHAA",
    0xFDCB: "RADI ALLAAHU TAAALAA ANHUMAA",
    0xFDCC: "SALLALLAHU ALAYHI WA-ALAA AALIHEE WA-SALLAM",
    0xFDCD: "AJJAL ALLAAHU TAAALAA FARAJAHU ASH-SHAREEF",
    0xFDCE: "KARRAMA ALLAAHU WAJHAH",
}


def name(char: str) -> str:
    """The character's Unicode name, or `U+XXXX` where it has none."""
    if newer := _NEWER_LIGATURES.get(ord(char)):
        return f"ARABIC LIGATURE {newer}"
    return unicodedata.name(char, f"U+{ord(char):04X}")


def label(char: str) -> str:
    return f"U+{ord(char):04X} {name(char)}"


def one_of(characters: Iterable[str]) -> str:
    """The inside of a regular expression's character class, as ranges, which compile faster."""
    ranges: list[list[int]] = []
    for code in sorted(set(map(ord, characters))):
        if ranges and ranges[-1][1] == code - 1:
            ranges[-1][1] = code
        else:
            ranges.append([code, code])
    return "".join(
        re.escape(chr(low)) + (f"-{re.escape(chr(high))}" if high > low else "") for low, high in ranges
    )


def _decompose(char: str) -> tuple[str, str]:
    tag, *codes = unicodedata.decomposition(char).split()
    letters = "".join(chr(int(code, 16)) for code in codes)
    # A mark's form decomposes to a space or tatweel that carries it, which the writer never typed.
    return tag.strip("<>"), letters.lstrip(" " + TATWEEL)


_DECOMPOSED = {
    char: _decompose(char)
    for char in _BLOCKS
    if char == _UNNAMED_FORM or unicodedata.name(char, "").endswith(" FORM")
}

#: Each form's letters or marks.
LETTERS_OF = {char: letters for char, (_, letters) in _DECOMPOSED.items() if char not in _WORD_LIGATURES}
#: Each form's place in its word: ISOLATED, INITIAL, MEDIAL or FINAL.
POSITION_OF = {char: _DECOMPOSED[char][0] for char in LETTERS_OF}
FORMS = frozenset(LETTERS_OF)
MARK_FORMS = frozenset(char for char, letters in LETTERS_OF.items() if unicodedata.combining(letters[0]))
#: Ornate parentheses, honorifics and word ligatures. ALLAH is damage only in a shaped line.
DELIBERATE = frozenset(_BLOCKS) - FORMS


def between(*ranges: tuple[int, int]) -> str:
    return "".join(chr(code) for low, high in ranges for code in range(low, high + 1))


# Ranges and not categories, so that they do not move with the Python version.
#: Vowel signs and Qur'anic marks.
MARKS = between(
    (0x610, 0x61A), (0x64B, 0x65F), (0x670, 0x670), (0x6D6, 0x6DC), (0x6DF, 0x6E4), (0x6E7, 0x6E8),
    (0x6EA, 0x6ED), (0x897, 0x89F), (0x8CA, 0x8E1), (0x8E3, 0x8FF),
)  # fmt: skip
#: Plain letters of Arabic and of the languages that share its script.
LETTERS = between(
    (0x620, 0x63F), (0x641, 0x64A), (0x66E, 0x66F), (0x671, 0x6D3), (0x6D5, 0x6D5), (0x6EE, 0x6EF),
    (0x6FA, 0x6FC), (0x6FF, 0x6FF), (0x750, 0x77F),
)  # fmt: skip
#: For a character class: whatever is written right to left, marks and forms included, digits not.
RIGHT_TO_LEFT = (
    "\u05d0-\u05f2\u0610-\u061a\u0620-\u065f\u066e-\u06dc\u06df-\u06e8\u06ea-\u06ef\u06fa-\u06ff"
    "\u0750-\u077f\u0870-\u08ff\ufb50-\ufd3d\ufd50-\ufdc7\ufdf0-\ufdfc\ufe70-\ufefc"
)


#: For a character class: the ASCII controls that end no line. Extractors store nameless glyphs so.
CONTROLS = "\0-\x08\x0e-\x1f"
#: If the parts of a line are moved, the controls that are left in it lose their partners.
EMBEDDING = re.compile("[\u202a-\u202e]")
