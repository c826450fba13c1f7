"""The ligatures that fonts draw as one glyph, and the words that a swapped spelling may stand for."""

import re
from collections.abc import Iterator, Mapping
from itertools import combinations, pairwise
from typing import NamedTuple

from ghirbal.damage import language
from ghirbal.damage.alphabet import spell
from ghirbal.damage.memo import remembered
from ghirbal.damage.tables import NAT

LAM_ALEF, ALLAH, OTHER = "lam_alef_swaps", "allah_swaps", "other_swaps"
_FAMILIES = {
    LAM_ALEF: "لا لأ لإ لآ",
    ALLAH: "لله الله",
    # What the Naskh fonts of word processors and book printers join, beyond those two.
    OTHER: "لم في لج لح لخ له لى لي ير ين بر تر ثر بم تم يم نم بح بج بخ تح تج تخ يح يج يخ نح نج "
    "مج مح مخ حم جم به ته نه تي ني بي تى",
}
#: By the key of a ligature's letters, swapped.
FAMILY_OF = {spell(pair)[::-1]: family for family, pairs in _FAMILIES.items() for pair in pairs.split()}
_COMMON = ("لم", "في", "لج", "لح", "لخ", "لى", "ير", "ين")
_NEVER_JOIN_NEXT = spell("اأإآدذرزوؤءةى")
_MOST_PLACES = 5
_AFTER_ALLAH = b"", spell("م")
_NOT, _AND = spell("لا"), spell("و")
# For a word that the lexicon lacks, letter statistics are weak unless the swap is plain.
_UNLISTED = 3 * NAT
_ALEF, _ALEFS = spell("ا"), re.compile(b"(?<=..)%b{2,}" % spell("ا"))
# A doubled alef is how people stretch a word, and a common slip.
_STRETCHED = 7 * NAT
_A_REAL_WORD = 13 * NAT
# No word starts so. The lexicon lists some, because it was counted on a web that holds PDFs.
_HAMZA_BEFORE_LAM = re.compile(
    b"[%b]{0,2}%b[%b]%b.." % tuple(re.escape(spell(at)) for at in ("وفبك", "ا", "أإآ", "ل"))
)
_NO_WORD_AT_ALL = 10 * NAT

#: One glyph of a font: its family and letters, whether it joins the letter before, and whether it is final.
Ligature = tuple[str, bytes, bool, bool]
#: Some fonts name only one of the two rightly.
LAM_ALEFS: tuple[Ligature, ...] = (LAM_ALEF, b"", False, False), (LAM_ALEF, b"", True, False)
Spans = tuple[tuple[int, int], ...]


class Reading(NamedTuple):
    gain: int
    key: bytes
    spans: Spans
    ligatures: frozenset[Ligature]


def _starts(pairs: list[bytes]) -> re.Pattern[bytes]:
    return re.compile(b"(?=(%b))" % b"|".join(map(re.escape, sorted(pairs, key=len, reverse=True))))


_SWAPPED, _RIGHT = _starts(list(FAMILY_OF)), _starts([pair[::-1] for pair in FAMILY_OF])


def _ligature(key: bytes, start: int, end: int) -> Ligature:
    """The glyph that draws `key[start:end]`. Lam-alef is always a ligature, and the others only in places."""
    family = FAMILY_OF[key[start:end][::-1]]
    is_joined = start > 0 and key[start - 1] not in _NEVER_JOIN_NEXT
    if family == OTHER:
        return family, key[start:end], is_joined, end == len(key)
    return LAM_ALEFS[is_joined] if family == LAM_ALEF else (family, b"", False, False)


def misspellings(key: bytes, *, beyond_lam_alef: bool) -> Iterator[bytes]:
    """What the commonest swaps make of a word."""
    others = [[pair] for pair in (*_FAMILIES[ALLAH].split(), *_COMMON) if beyond_lam_alef]
    for pairs in (_FAMILIES[LAM_ALEF].split(), *others):
        swapped = key
        for pair in map(spell, pairs):
            swapped = swapped.replace(pair, pair[::-1])
        if swapped != key:
            yield swapped


@remembered
def readings(key: bytes) -> list[Reading]:
    """The words that `key` may be with ligatures swapped, the likeliest first. None is far less likely."""
    found: Iterator[re.Match[bytes]] = _SWAPPED.finditer(key if len(key) <= language.LONGEST_WORD else b"")
    # Lam-alef first, so that a long word does not lose it among the others.
    found = (place for place in found if FAMILY_OF[place[1]] != ALLAH or key[place.end(1) :] in _AFTER_ALLAH)
    places = sorted(found, key=lambda place: FAMILY_OF[place[1]] == OTHER)[:_MOST_PLACES]
    made = []
    for count in range(1, min(len(places), 3) + 1):
        for spans in combinations(sorted(place.span(1) for place in places), count):
            if any(left[1] > right[0] for left, right in pairwise(spans)):
                continue
            mended = key
            for start, end in spans:
                mended = mended[:start] + key[start:end][::-1] + mended[end:]
            gain = language.cost(key) - language.cost(mended)
            gain += _NO_WORD_AT_ALL * (is_no_word(key) - is_no_word(mended))
            if (gain := gain - _UNLISTED * (language.known_cost(mended) is None)) > -_UNLISTED:
                made.append(Reading(gain, mended, spans, frozenset(_ligature(mended, *at) for at in spans)))
    return sorted(made, key=lambda reading: NAT * len(reading.spans) - reading.gain)


def is_no_word(key: bytes) -> bool:
    return _HAMZA_BEFORE_LAM.match(key) is not None


@remembered
def testimony(key: bytes) -> Mapping[Ligature, int]:
    """What one word gains if each ligature is swapped. It loses if it holds that ligature the right way."""
    best = next(iter(readings(key)), None)
    if best is None or best.gain <= 0:
        right = _RIGHT.finditer(key if language.listed_cost(key) else b"")
        return {_ligature(key, *place.span(1)): -language.cost(key) for place in right}
    gain = best.gain
    if _ALEFS.search(key) and (plain := language.listed_cost(_ALEFS.sub(_ALEF, key))):
        gain = min(gain, plain + _STRETCHED - language.cost(best.key))
    if language.listed_cost(best.key) is None and language.listed_cost(best.key.removeprefix(_AND)) is None:
        gain = gain // 2 if is_no_word(key) else min(gain, _UNLISTED)
    # A rare real word looks like a common one swapped. The bare article is no word, and "not" is a common
    # one.
    if best.key.endswith(_NOT) and len(key) < 4:
        gain += _UNLISTED
    elif language.cost(key) <= _A_REAL_WORD:
        gain //= 2
    return dict.fromkeys(best.ligatures, gain // len(best.ligatures))
