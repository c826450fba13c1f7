"""Glyphs that a PDF gives no name, or the name of a character that has no place in Arabic.

Each stands for one thing throughout its font: a letter, a hamza, a tanwin, or a dot or stroke of a letter
that is stored whole without it. So the words that hold it choose its meaning together.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ghirbal.damage import detached_marks, language
from ghirbal.damage.alphabet import ARABIC, key_pattern, spell
from ghirbal.damage.characters import HARAKAT, TATWEEL
from ghirbal.damage.finding import same_start
from ghirbal.damage.memo import remembered
from ghirbal.damage.tables import NAT

HAMZAS, _FATHATAN = "\u0653\u0654\u0655", "\N{ARABIC FATHATAN}"
_LETTER = f"{ARABIC}{HARAKAT}{TATWEEL}"
# pdfminer's marker. Here it is written as one character, in the last plane of private use.
_MARKER, _MARKERS = re.compile(r"\(cid:(0|[1-9][0-9]{0,3})\)"), 0x100000
_AS_A_CHARACTER = re.compile(f"[{chr(_MARKERS)}-{chr(_MARKERS + 9999)}]")
# Any glyph may have one of these, so each place is decided by itself.
_ANY_GLYPH = "\0\uffff"
# Other extractors take the number of a glyph for a code point, which is mostly a control or a letter of
# another script. Noto Naskh has so many glyphs that some come out as rare Arabic signs.
UNNAMED = f"\x01-\x08\x0e-\x1f\x7f-\x9f\u0100-\u052f\u061d\u061e{_AS_A_CHARACTER.pattern[1:-1]}{_ANY_GLYPH}"
#: For a character class. A word that touches one is a part of some other. The rest of private use
#: holds the bullets of symbol fonts.
LOST = f"{UNNAMED}\ue000-\uefff\ufffd"
_IS_UNNAMED = re.compile(f"[{UNNAMED}]")
_IN_WORD = f"[{_LETTER}{UNNAMED}{HAMZAS}]"
# Private use holds the bullets of symbol fonts too, and a lone ASCII character is mostly what it seems.
_MAY_BE_MEANT = "\xc0-\xff\ue000-\uf8ff!#-'*+0-9;-Z^-z"
_JUNK = re.compile(
    f"[{UNNAMED}{HAMZAS}{_MAY_BE_MEANT}](?:(?<![ -~])|(?<![!-~].)(?![!-~]))"
    f"(?:(?<={_IN_WORD}.)|(?<={_IN_WORD} .)|(?= ?{_IN_WORD}))"
)
# In characters. A word with a glyph for each dot is this long.
_REACH = 30
_BEFORE, _AFTER = (
    re.compile(f"(?<!{_IN_WORD})({_IN_WORD}*+)( ?)$"),
    re.compile(f"( ?)({_IN_WORD}{{0,{_REACH}}})"),
)

NOTHING = ""
#: What junk may stand for, and what that costs before its words are read.
_MEANINGS = (
    {NOTHING: 0}
    | dict.fromkeys(HAMZAS, NAT)
    | dict.fromkeys(ARABIC, 5 * NAT)
    | dict.fromkeys(("لا", "ا", "ل"), 3 * NAT)
    | dict.fromkeys(("لأ", "لإ", "لآ"), 5 * NAT)
)
# A hamza that is not beside its letter, or that is on a waw or a yeh.
_A_STEP, _NO_ALEF = 2 * NAT, 3 * NAT
# A hamza is always beside an alef, and a dot only in one word of four.
_BY_CHANCE = 3 * NAT // 2
# The glyph of a lam-alef may come with that of its hamza, which is named after the alef or after both.
_ALEF_WITH_HAMZA = re.compile("ل?([أإآ])")
_BESIDE_A_HAMZA = re.compile(r"[أإآ]ل?\||\|ل?[أإآ]")
_SWAPPED_LAM_ALEF = key_pattern("([أإآ]|(?<=.)ا)(ل)")
_WITHOUT_HAMZAS = str.maketrans("أإآ", "ااا")
# The likeliest meaning must lead any that gives other words by this much. A letter needs more, as does
# nothing at all on the evidence of one word.
_MARGIN, _WIDE_MARGIN = 3 * NAT, 6 * NAT
# What the words must gain over their parts, if the character may be meant.
_PROOF_IF_MEANT = 14 * NAT
# A word that costs more is none, and says no more against a meaning than that.
_A_WORD, _NO_WORD = 16 * NAT, 24 * NAT
_SAMPLE, _RIVALS, _MOST_GLYPHS = 8, 6, 40


class Place(NamedTuple):
    """Junk, with the letters on each side of it and the space that may part each from it."""

    left: str
    before: str
    after: str
    right: str


@remembered
def _word_cost(key: bytes) -> int:
    """A font that has such glyphs often has its lam-alefs swapped too."""
    return min(language.cost(key), language.cost(_SWAPPED_LAM_ALEF.sub(rb"\2\1", key)) + NAT, _NO_WORD)


def _cost(text: str) -> int:
    keys = spell(_IS_UNNAMED.sub("", text)).split()
    return sum(map(_word_cost, keys)) + NAT * (len(keys) == 1)


def _with_hamza(left: str, right: str, hamza: str) -> Iterator[tuple[int, str]]:
    text = left + right
    before = [at for at in reversed(range(len(left))) if text[at] in ARABIC][:3]
    after = [at for at in range(len(left), len(text)) if text[at] in ARABIC][:2]
    for steps, at in (*enumerate(before), *enumerate(after)):
        price = _A_STEP * steps + _NO_ALEF * (text[at] not in "اأإآ")
        bare = unicodedata.normalize("NFD", text[at]).removesuffix(hamza)
        if len(whole := unicodedata.normalize("NFC", bare + hamza)) == 1:
            yield price, text[:at] + whole + text[at + 1 :]


def read(place: Place, meaning: str) -> tuple[int, str]:
    """The cost of a place with one meaning, and its text. A space beside junk is as often false as true."""
    left, before, after, right = place
    options: list[tuple[int, str]] = []
    for first in {left + before, left or before}:
        for last in {after + right, right or after}:
            if meaning and meaning in HAMZAS:
                options += _with_hamza(first, last, meaning)
            elif meaning == "لا" and (hamza := _ALEF_WITH_HAMZA.match(last)):
                options.append((0, first + "ل" + last[hamza.start(1) :]))
            else:
                options.append(
                    (_BY_CHANCE * (not meaning and "ا" in (first[-1:], last[:1])), first + meaning + last)
                )
    nowhere = _cost(f"{left} {right}") + _NO_WORD, ""
    return min([(price + _cost(text), text.replace("  ", " ")) for price, text in options], default=nowhere)


def _as_meant(place: Place) -> int:
    return _cost(f"{place.left} {place.right}")


def _is_at_a_last_alef(place: Place) -> bool:
    is_last = place.left.endswith("ا") and (bool(place.after) or not place.right)
    return len(place.left) > 1 and (is_last or place.right.lstrip(TATWEEL) == "ا")


def _is_tanwin(places: Sequence[Place]) -> bool:
    """Whether it stands at the alef that ends a word, as that mark does."""
    some = list(filter(_is_at_a_last_alef, places))
    keys = (spell(place.left + "ا" * (not place.left.endswith("ا"))) for place in some)
    return 2 * len(some) > len(places) and (
        len(some) > 1 or detached_marks.fits_the_end(next(keys), _FATHATAN)
    )


def _is_inside(place: Place, text: str) -> bool:
    """Whether junk is part of a word for certain. Elsewhere it may be a stop or a digit."""
    if place.left and place.right and " " not in text:
        return True
    return _BESIDE_A_HAMZA.search(f"{place.left}|{place.right}") is not None or text.count("ا") < (
        place.left + place.right
    ).count("ا")


def _touches_arabic(place: Place) -> bool:
    touching = place.left * (not place.before) + place.right * (not place.after)
    return bool(spell(touching).strip())


def _meaning(junk: str, places: Sequence[Place]) -> str | None:
    if junk.isalpha() and not any(map(_touches_arabic, places)):  # A variable, or a part of a foreign word.
        return None
    if not _IS_UNNAMED.match(junk) and not any(one.left and one.right and not one.after for one in places):
        return None
    if _is_tanwin(places) and (_IS_UNNAMED.match(junk) or junk >= "\ue000"):
        return _FATHATAN
    # The longest word tells most, and leaves few meanings for the others to try.
    longest = max(places, key=lambda place: len(place.left + place.right))
    likeliest = sorted(_MEANINGS, key=lambda meaning: _MEANINGS[meaning] + read(longest, meaning)[0])
    tried = dict.fromkeys((NOTHING, *HAMZAS, *likeliest[:_RIVALS]))
    readings = {meaning: [read(place, meaning) for place in places] for meaning in tried}
    totals = {
        meaning: _MEANINGS[meaning] + sum([cost for cost, _ in some]) for meaning, some in readings.items()
    }
    best = min(totals, key=totals.__getitem__)
    costs, texts = zip(*readings[best], strict=True)
    letters = {
        one: "".join([text for _, text in some]).translate(_WITHOUT_HAMZAS) for one, some in readings.items()
    }
    rival = min([total for one, total in totals.items() if letters[one] != letters[best]])
    is_a_letter = best.strip(HAMZAS) != NOTHING
    if rival - totals[best] < (
        _WIDE_MARGIN if is_a_letter or (best == NOTHING and len(places) == 1) else _MARGIN
    ) or (is_a_letter and junk in _ANY_GLYPH):
        return None
    if sum(costs) > _A_WORD * sum([len(text.split()) for text in texts]):
        return None
    gain = sum(map(_as_meant, places)) - totals[best]
    if not _IS_UNNAMED.match(junk):
        return best if gain >= _PROOF_IF_MEANT and (len(places) > 1 or not junk.isdigit()) else None
    return best if gain >= _MARGIN or any(map(_is_inside, places, texts)) else None


def _place(line: str, at: int) -> Place:
    before = _BEFORE.search(line[max(at - _REACH, 0) : at])
    after = _AFTER.match(line, at + 1)
    assert before and after  # Each matches the empty string.
    return Place(*before.groups(), *after.groups())


def _has_letters(place: Place) -> bool:
    return bool(spell(place.left + place.right).strip())


def _with_markers_as_characters(line: str) -> str:
    return _MARKER.sub(lambda marker: chr(_MARKERS + int(marker[1])), line) if "(cid:" in line else line


def as_stored(text: str) -> str:
    return _AS_A_CHARACTER.sub(lambda marker: f"(cid:{ord(marker[0]) - _MARKERS})", text)


def meanings(lines: Sequence[str]) -> dict[str, str]:
    """The junk whose meaning the words prove. The commonest is decided first, and helps with the rest."""
    places: defaultdict[str, dict[Place, None]] = defaultdict(dict)
    for line in map(_with_markers_as_characters, lines):
        for junk in _JUNK.finditer(line):
            if len(some := places[junk[0]]) < _SAMPLE and _has_letters(place := _place(line, junk.start())):
                some[place] = None
    known = {hamza: hamza for hamza in HAMZAS if places.pop(hamza, None)}
    for glyph in sorted(places, key=lambda glyph: -len(places[glyph]))[:_MOST_GLYPHS]:
        letters = {ord(junk): meaning for junk, meaning in known.items() if meaning.strip(HAMZAS)}
        sample = [Place(*(part.translate(letters) for part in place)) for place in places[glyph]]
        if glyph in _ANY_GLYPH:
            known[glyph] = NOTHING
        elif sample and (meaning := _meaning(glyph, sample)) is not None:
            known[glyph] = meaning
    return known


def _mended(junk: str, meaning: str, place: Place) -> str:
    """The text of a place without its junk. It is empty if the junk has to stay."""
    if junk in _ANY_GLYPH and (place.before + place.after or _meaning(junk, [place]) != NOTHING):
        return ""
    if meaning == _FATHATAN:
        if not _is_at_a_last_alef(place) and not place.left.endswith("ة"):
            return ""
        return place.left + meaning + place.after * (place.right != "ا") + place.right
    cost, text = read(place, meaning)
    if _IS_UNNAMED.match(junk) or junk in HAMZAS:
        return text
    # Any two strange words cost less as one, though that is no word either.
    return text if cost < _as_meant(place) and (" " in text or cost < _NO_WORD) else ""


def resolved(line: str, known: Mapping[str, str]) -> tuple[str, str]:
    """A line with the meanings in place of their junk, and that junk."""
    if _AS_A_CHARACTER.search(line):
        return line, ""
    pieces, taken, done = [""], [], 0
    line = _with_markers_as_characters(line)
    for junk in _JUNK.finditer(line):
        if junk[0] not in known or junk.start() < done:
            continue
        # What follows may hold more junk, so it is left for its own turn unless it has to change.
        so_far = pieces.pop() + line[done : junk.start()]
        near = so_far[-_REACH:]
        place = _place(near + line[junk.start() : junk.end() + _REACH + 1], len(near))
        text = _mended(junk[0], known[junk[0]], place) if _has_letters(place) else ""
        if text:
            kept = same_start(text[::-1], place.right[::-1])
            so_far = so_far[: len(so_far) - len(place.left + place.before)] + text[: len(text) - kept]
            done = junk.end() + len(place.after + place.right) - kept
            taken.append(junk[0])
        else:
            done = junk.start()
        pieces += so_far[:-_REACH], so_far[-_REACH:]
    return as_stored("".join(pieces) + line[done:]), as_stored("".join(taken))
