"""Words that are spelt backwards, each in its right place.

Some tools turn every word. From Chromium's PDFs, pdfium turns just those whose last letter is joined to the
one before it. So the words that read clearly show, for each kind of ending, how often a word is turned.
"""

import re
from collections import Counter
from collections.abc import Iterable
from math import log

from ghirbal.damage import detached_marks, direction, joining, language, punctuation, segment
from ghirbal.damage.alphabet import ENDS_A_GROUP, spell
from ghirbal.damage.direction import WORD
from ghirbal.damage.font_habits.ligatures import SPELLER
from ghirbal.damage.habit import WITNESS
from ghirbal.damage.memo import remembered
from ghirbal.damage.split_word import marked_runs
from ghirbal.damage.tables import NAT

# Where no word of a kind is seen, this much of one is counted. pdfium breaks its habit in 1 word of 100.
_UNSEEN = 0.1
# A text is pdfium's if so many clear words of each kind keep to its habit, and this share of them all.
_FEWEST_OF_A_KIND, _AS_PDFIUM = 2, 0.9
# In letters. An unknown word this long may be several that lost their spaces.
_SEVERAL_WORDS = 7
_A_LOST_SPACE = 4 * NAT
# Most pairs of words were never seen, so their gains count for only so much.
_TRUST_IN_NEIGHBOURS = 0.6
_HAMZA = spell("ء")[0]
# The article of a number or a Latin word spells "not" backwards.
_BARE_ARTICLE = re.compile("ال ?[0-9٠-٩A-Za-z]")


def _ends_joined(key: bytes) -> bool:
    return len(key) > 1 and key[-2] not in ENDS_A_GROUP and key[-1] != _HAMZA


def _cost_as_several(key: bytes) -> int:
    return segment.likeliest_cuts(key, [_A_LOST_SPACE] * len(key))[0]


@remembered
def odds(word: str) -> int:
    """As `direction.odds`, with a closer look at a word that reads well neither way.

    A ligature keeps its letters in order when its word is turned, and words that touch are turned as one.
    """
    plain, key = direction.odds(word), joining.key_of(word)
    if plain > WITNESS or len(key) < 2 or joining.FORM.search(word):
        return plain
    if len(key) >= _SEVERAL_WORDS and language.known_cost(key) is language.known_cost(key[::-1]) is None:
        plain = _cost_as_several(key) - _cost_as_several(key[::-1])
    backward, mended = SPELLER.likeliest(key[::-1])
    return max(plain, SPELLER.likeliest(key)[0] - backward) if mended != key[::-1] else plain


def _clear_words(text: str) -> dict[str, bool]:
    """The words that read clearly one way, and whether each is turned."""
    return {word: value > 0 for word in WORD.findall(text) if abs(value := direction.odds(word)) > WITNESS}


class Turner:
    """Turns back the words of a text, by the habit that its lines show."""

    def __init__(self, lines: Iterable[str]) -> None:
        # The clear words, by whether they end joined and whether they are turned.
        self._seen = Counter[tuple[bool, bool]]()
        for word, is_turned in _clear_words(" ".join(lines)).items():
            key = joining.key_of(word)
            self._seen[_ends_joined(key[::-1] if is_turned else key), is_turned] += 1

    def is_of_pdfium(self) -> bool:
        seen = self._seen
        by_the_habit = seen[True, True], seen[False, False]
        return min(by_the_habit) >= _FEWEST_OF_A_KIND and sum(by_the_habit) >= _AS_PDFIUM * seen.total()

    def _log_chance(self, key: bytes, is_turned: bool) -> float:
        joined, seen = _ends_joined(key), self._seen
        return log(
            (seen[joined, is_turned] + _UNSEEN) / (seen[joined, True] + seen[joined, False] + 2 * _UNSEEN)
        )

    def _gain(self, word: re.Match[str]) -> float:
        """What a word gains if it is turned round."""
        if _BARE_ARTICLE.match(word.string, word.start()):
            return -WITNESS
        key = joining.key_of(word[0])
        return odds(word[0]) + (self._log_chance(key[::-1], True) - self._log_chance(key, False)) * NAT

    def _is_in_order(self, line: str) -> bool:
        """Whether no word is clearly backwards, and the habit would have turned one that is forwards."""
        clear = _clear_words(line)
        return not any(clear.values()) and any(
            self._log_chance(joining.key_of(word), False) < log(0.5) for word in clear
        )

    def undone(self, line: str) -> str:
        if self._is_in_order(line):
            return line
        words, gaps = list(WORD.finditer(line)), WORD.split(line)
        gains = list(map(self._gain, words))
        stored = [joining.key_of(word[0]) or language.STOP for word in words]
        keys = [key[::-1] if gain > 0 else key for key, gain in zip(stored, gains, strict=True)]
        for at, key in enumerate(stored):
            if abs(gains[at]) < WITNESS:
                before = (keys[max(at - 1, 0) : at] + punctuation.read(gaps[at]).keys)[-1:]
                after = (punctuation.read(gaps[at + 1]).keys + keys[at + 1 : at + 2])[:1]
                turned, left = (language.order_gain([*before, one, *after]) for one in (key[::-1], key))
                gains[at] += _TRUST_IN_NEIGHBOURS * (turned - left)
        are_turned = (gain > 0 for gain in gains)
        return WORD.sub(lambda word: _spelt(word[0], next(are_turned)), line)


def _spelt(word: str, is_turned: bool) -> str:
    spelt = direction.spelt_forwards(word) if is_turned else word
    if detached_marks.ANY_MARK.search(word):
        return min([*marked_runs.spellings(word), spelt], key=lambda one: language.cost(joining.key_of(one)))
    return spelt
