"""How far each word speaks against a text being language, and the passages in which that adds up."""

import re
from collections.abc import Iterator, Sequence
from operator import attrgetter

from ghirbal.damage import language
from ghirbal.damage.alphabet import ARABIC, LAST_ARABIC, spell
from ghirbal.damage.characters import HARAKAT, TATWEEL, between
from ghirbal.damage.memo import remembered
from ghirbal.damage.tables import NAT


class Kind:
    """A kind of token, which is what stands between two spaces. It equals only itself, for speed."""

    def __init__(self, weight: int, fault: str = "") -> None:
        #: About the log of how much more often it stands in unreadable text than in rough correct text.
        self.weight = weight
        #: What is wrong with such a token.
        self.fault = fault


SOUND = Kind(-NAT // 2)
#: Ornament and the Qur'an's own spelling break every rule on purpose, and so do the words round them.
DELIBERATE = Kind(-4 * NAT)
FOREIGN = Kind(-2 * NAT)
MISSPELT = Kind(5 * NAT, "is spelt as no word can be")
LONE_MARK = Kind(5 * NAT, "is a vowel mark between two spaces")
LONE_LETTER = Kind(2 * NAT, "is a lone letter")
GIBBERISH = Kind(3 * NAT, "is letters that make no word")
UNKNOWN = Kind(NAT // 2, "is no known word")
FRAGMENT = Kind(NAT, "is a piece of a word")
RUN_TOGETHER = Kind(6 * NAT, "is several words with no space between them")
NO_SPACES = Kind(12 * NAT, "is many words with no space between them")

_VOWELS = "\u064e\u064f\u0650\u0652"
_LETTER, _MARK = f"[{ARABIC}]", f"[{HARAKAT}]"
#: An extractor takes the number of a glyph that has no name for a code point, which is mostly one of these.
NAMES_OF_GLYPHS = between((0x100, 0x2AF), (0x400, 0x52F))
_MISSPELT = "|".join(
    (
        f"^[{HARAKAT}\u0654\u0655]",  # A mark with no letter under it.
        f"([{_VOWELS}])\u0651?(?!\\1)[{_VOWELS}]",  # Two vowels on one letter.
        # An alef and its hamza as two letters. Deep inside a token, that is two words without their space.
        "(?<![اأإآ])(?:(?<!^ل)(?<!....)ا[أإآ]|ا[أإآ](?=.?$)|[أإ]ا)(?![اأإآ])",
        f"^[ةى]{_MARK}*{_LETTER}",  # Letters that only end a word.
        # A glyph that its font maps to no letter, or to one of another script.
        f"{_LETTER}{_MARK}*(?:[\0-\x08\ufffd\ue000-\uf8ff\u0100-\u02af]+|[A-Za-z]){_MARK}*{_LETTER}",
        f"[{NAMES_OF_GLYPHS}]{_LETTER}",
    )
)
_DELIBERATE = (
    f"[\u0656-\u065f\u0671\u06d6-\u06ed\u08d0-\u08ff]|{TATWEEL}{_MARK}|{_MARK}{TATWEEL}"
    f"|{_LETTER}[\u064c\u064d]{_MARK}*{_LETTER}"
)
# Most tokens are one word that none of those patterns can fit.
_PLAIN = re.compile(f"(?![ةى])(?!.*(?:ا[أإآ]|[أإ]ا))({_LETTER}{{2,}}+)[.،:]?")
#: The other letters are words by themselves, in dialect at least, or number a list or follow a year.
SELDOM_ALONE = "".join(letter for letter in ARABIC if letter not in "وأعفبلمه")
_LONE_LETTER = f"[{SELDOM_ALONE}]|{_LETTER}{_MARK}+"
_WORD = f"(?<![^ ]){_LETTER}{_MARK}*{_LETTER}"
# Longer than a word or a name that is spaced out for effect.
_SPACED_OUT = 40
# Words have a fatha on every other letter, so few of them have more marks than this that are all different.
_MARKS_BY_CHANCE = 2
# An unknown word costs this and so much for each letter. Names and dialect cost 2 to 3 nats a letter, Ottoman
# and Malay up to 4, and letters in no order more.
_ANY_WORD, _UNKNOWN_A_LETTER, _GIBBERISH_A_LETTER = 7 * NAT, 2.8 * NAT, 4 * NAT
# The model lists nearly every string of up to three letters, but the real words as commoner than this.
_RARE_PAIR, _RARE_SHORT_WORD = 12 * NAT, 14 * NAT
_REPEATED = rb"(.)\1\1|(..)\2\2"
# The longest words have 15 letters. Laughter and a hand on the keyboard are longer, but have few kinds.
_RUN_TOGETHER, _KINDS_IN_A_RUN, _NO_SPACES = 18, 11, 40


def _kind_of_word(key: bytes) -> Kind:
    if len(key) == 2:
        return FRAGMENT if language.cost(key) > _RARE_PAIR else SOUND
    if len(key) <= 3:
        return UNKNOWN if len(key) > 1 and language.cost(key) > _RARE_SHORT_WORD else SOUND
    if language.known_cost(key) is not None or re.search(_REPEATED, key):
        return SOUND
    if len(key) >= _RUN_TOGETHER and len(set(key)) >= _KINDS_IN_A_RUN:
        return RUN_TOGETHER
    a_letter = (language.cost(key) - _ANY_WORD) / len(key)
    return GIBBERISH if a_letter > _GIBBERISH_A_LETTER else UNKNOWN if a_letter > _UNKNOWN_A_LETTER else SOUND


@remembered
def kind(token: str) -> Kind:
    if (word := _PLAIN.fullmatch(token)) and (plain := _kind_of_word(spell(word[1]))) is not RUN_TOGETHER:
        return plain
    keys = spell(token).split()
    if "#" in token:  # A hashtag may leave out its spaces.
        return SOUND
    if re.search(_DELIBERATE, token):
        return DELIBERATE
    if keys and max(map(max, keys)) > LAST_ARABIC:
        return FOREIGN
    if sum([len(key) for key in keys if _kind_of_word(key) is RUN_TOGETHER]) >= _NO_SPACES:
        return NO_SPACES
    if not token.strip(HARAKAT):
        return LONE_MARK
    if re.search(_MISSPELT, token):
        return MISSPELT
    if re.fullmatch(_LONE_LETTER, token):
        return LONE_LETTER
    return max(map(_kind_of_word, keys), key=attrgetter("weight"), default=SOUND)


def kinds(tokens: Sequence[str]) -> list[Kind]:
    """The kind of each token, in view of the others."""
    found = list(map(kind, tokens))
    if found.count(SOUND) == len(found):
        return found
    # The model knows Arabic, Persian and Urdu, and little of the other languages in this script.
    if found.count(FOREIGN) > 1 + len(found) // 100:
        return [one if one in (MISSPELT, LONE_MARK) or one.weight < 0 else SOUND for one in found]
    if (lone := found.count(LONE_LETTER)) > _SPACED_OUT and lone > max(len(set(tokens)), len(found) // 3):
        return found
    if found.count(LONE_MARK) > _MARKS_BY_CHANCE:
        marks = [token for token, one in zip(tokens, found, strict=True) if one is LONE_MARK]
        if len(set(marks)) == len(marks):  # A chart shows each mark once.
            found = [SOUND if one is LONE_MARK else one for one in found]
    for at, one in enumerate(found if lone else ()):
        # Letters among letters, numbers or dashes are an alphabet, a root or a table.
        if one is LONE_LETTER and not re.search(_WORD, " ".join(tokens[max(at - 1, 0) : at + 2])):
            found[at] = SOUND
    return found


def is_spaced_at_marks(tokens: Sequence[str], kinds: Sequence[Kind]) -> bool:
    """Whether every mark of a passage has a space on each side. All its letters are there, and in order."""
    return LONE_MARK in kinds and not any(
        re.search(_MARK, token) for token, one in zip(tokens, kinds, strict=True) if one is not LONE_MARK
    )


def passages(tokens: Sequence[str], kinds: Sequence[Kind], enough: int) -> Iterator[range]:
    """Each run of tokens whose weights reach `enough`. A token that comes again is no new evidence."""
    if sum([one.weight for one in kinds if one.weight > 0]) < enough:
        return
    first = last = total = best = 0
    seen: set[str] = set()
    for at, one in enumerate(kinds):
        if (weight := one.weight) < 0 and not total:
            continue
        token = tokens[at]
        if weight == LONE_LETTER.weight:  # There are few letters, so it takes the same neighbour too.
            token += tokens[at - 1]
        if weight > 0 and not total:
            first = at
        total += weight if weight < 0 or token not in seen else 0
        if weight > 0:
            seen.add(token)
        if total >= best and weight > 0:
            best, last = total, at
        elif total <= max(best - enough, 0):
            if best >= enough:
                yield range(first, last + 1)
            total = best = 0
            seen.clear()
    if best >= enough:
        yield range(first, last + 1)
