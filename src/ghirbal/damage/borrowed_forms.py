"""Arabic text in a font that names some of its glyphs after Persian and Urdu letters.

Such a font has one glyph for two letters wherever they look alike, and a PDF can give it only one name.
"""

import re
from collections.abc import Mapping, Sequence

from ghirbal.damage import joining, language
from ghirbal.damage.direction import WORD
from ghirbal.damage.document import LETTERS_ARABIC_LACKS

# Farsi yeh looks like yeh where it joins the next letter, and heh doachashmee like heh.
_OF_ANY_FONT = str.maketrans("\ufbfe\ufbff\ufbaa\ufbab\ufbac\ufbad", "\ufef3\ufef4\ufee9\ufeea\ufeeb\ufeec")
# So does keheh like kaf. At the end of a word, Farsi yeh looks like alef maksura.
_OF_A_PERSIAN_FONT = _OF_ANY_FONT | str.maketrans("\ufb90\ufb91\ufbfc\ufbfd", "\ufedb\ufedc\ufeef\ufef0")
_BORROWED = "".join(map(chr, _OF_A_PERSIAN_FONT))
_HAS_BORROWED = re.compile(f"[{_BORROWED}]")
_PERSIAN_JOINED, _ARABIC_JOINED = (
    re.compile("[\ufb90\ufb91\ufbfe\ufbff]"),
    re.compile("[\ufedb\ufedc\ufef3\ufef4]"),
)
# A heading in another font may have a few Arabic names. People who mix keyboards type mostly Arabic letters.
_PERSIAN_TO_ARABIC = 5
_ARABIC_LETTER_LAST = re.compile(r"[يىك]\b")
# Many words are the same in Arabic and Persian, so other letters must tell the language.
_ARABIC_SPELLING = re.compile(r"[ةإأك]|[ىي]\b|\bال")
_OTHER_SPELLING = re.compile(rf"[{LETTERS_ARABIC_LACKS}]|ی\b")


def _has_persian_names(text: str) -> bool:
    """Whether the text is in a font for Persian, and was not just typed with some Persian letters.

    Such a font gives joined kaf and yeh no Arabic names. A Persian keyboard would give the last letters none.
    """
    persian, arabic = len(_PERSIAN_JOINED.findall(text)), len(_ARABIC_JOINED.findall(text))
    is_throughout = persian >= _PERSIAN_TO_ARABIC * (arabic + 1)
    return is_throughout and _ARABIC_LETTER_LAST.search(joining.fold(text)) is not None


def table_for(lines: Sequence[str]) -> Mapping[int, int]:
    """A table for `str.translate` that gives borrowed forms their Arabic names. Most texts have none."""
    everything = " ".join(lines)
    if not any(map(everything.__contains__, _BORROWED)):
        return {}
    table = _OF_A_PERSIAN_FONT if _has_persian_names(everything) else _OF_ANY_FONT
    text = " ".join([line for line in lines if _HAS_BORROWED.search(line)])
    as_stored, as_arabic = joining.fold(text), joining.fold(text.translate(table))
    if len(_ARABIC_SPELLING.findall(as_stored)) <= 2 * len(_OTHER_SPELLING.findall(as_arabic)):
        return {}
    words = {word for word in WORD.findall(text) if _HAS_BORROWED.search(word)}
    gains = [
        language.cost(joining.key_of(word)) - language.cost(joining.key_of(word.translate(table)))
        for word in words
    ]
    return table if sum(gains) > 0 else {}
