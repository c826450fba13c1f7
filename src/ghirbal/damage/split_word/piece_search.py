"""The likeliest text whose pieces, listed from the last to the first, make a stored one.

Nothing marks the cuts, so a beam search tries them. It reads the stored text from its start, and so builds
the true one from its end.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from heapq import nsmallest
from operator import itemgetter
from typing import NamedTuple

from ghirbal.damage import brackets, language, punctuation, tables, vowels
from ghirbal.damage.alphabet import ARABIC, spell, trigrams
from ghirbal.damage.detached_marks import MARK, MARKS_OF_A_LETTER, STRAY_MARK
from ghirbal.damage.font_habits.spellings import strangeness
from ghirbal.damage.memo import remembered
from ghirbal.damage.tables import NAT

_TOKEN, _NO_LETTER = re.compile("[^ ]+"), re.compile(f"([^ {ARABIC}])\\1*")
_PLAIN = re.compile(f"[{ARABIC}]+")
_WORD = re.compile(f"(?:[{ARABIC}]{MARK}*)+")
_AND = spell("و")
_AFTER_A_TANWIN = re.compile(f"(?<=ا\u064b)(?=[{ARABIC}])")
STOP_FIRST = re.compile("[.،,:؛!؟»)]")

# The prices of cuts are near the best of a few that were tried on 140 lines, half of them in Amiri.
# Most fonts have a cut on each side of every mark.
_AMONG_LETTERS, _AT_PUNCTUATION, _AT_A_MARK = 3 * NAT, 3 * NAT // 2, 0
_A_STRAY_MARK, _A_STRAY_SPACE, _A_STOP_FIRST = 8 * NAT, 3 * NAT, 4 * NAT
_A_MISPLACED_MARK, _A_LOST_SPACE, _MIRRORED = 9 * NAT, 4 * NAT, 2 * NAT
# So many paths go on from each place, if they are this near to the best.
_BEAM, _BEAM_WIDTH = 8, 10 * NAT
# In characters: a piece that lies wholly inside a word, and a word.
_LONGEST_SCRAP, _LONGEST_WORD = 3, 14
# The end of a word costs this for each of its first two letters, and this share of its trigrams.
_A_FIRST_LETTER, _SHARE_OF_TRIGRAMS = 5 * NAT // 2, 0.8


class _Token(NamedTuple):
    """What stands between two spaces: its cost, and its first key and its last."""

    cost: int
    first: bytes
    last: bytes


class _Path(NamedTuple):
    #: The cost, with a guess for `pending`.
    estimate: float
    cost: int
    #: The end of a token whose start is still to come.
    pending: str
    #: The key of the word after it.
    following: bytes
    text: str


def _cost_of_marks(token: str) -> int:
    cost = _A_STRAY_MARK * len(STRAY_MARK.findall(token))
    for word in _WORD.findall(token):
        marks = enumerate(MARKS_OF_A_LETTER.findall(word))
        cost += sum([min(vowels.cost(spell(word), at, some), _A_STRAY_MARK) for at, some in marks if some])
    return cost


def _cost_of_punctuation(token: str) -> int:
    return punctuation.inner_cost(f"{punctuation.A_WORD} {token} {punctuation.A_WORD}", True, True)


@cache
def _cost_of_two_spaces() -> int:
    return _cost_of_punctuation(punctuation.A_WORD)


@remembered
def _token(token: str) -> _Token:
    if not token:
        return _Token(_A_STRAY_SPACE, b"", b"")
    if _PLAIN.fullmatch(token):
        return _Token(language.cost(key := spell(token)), key, key)
    keys = punctuation.read(token).keys or [b""]
    cost = sum(map(language.cost, spell(token).split())) - language.order_gain(keys)
    cost += _cost_of_punctuation(token) - _cost_of_two_spaces() + _cost_of_marks(token)
    return _Token(cost, keys[0], keys[-1])


@remembered
def _guess(ending: str) -> float:
    key = spell(ending).replace(b" ", b"")
    by_trigrams = sum(map(tables.numbers("spelling").__getitem__, trigrams(key)[1:])) if key else 0
    return _A_FIRST_LETTER * min(len(key), 2) + _SHARE_OF_TRIGRAMS * by_trigrams


@remembered
def is_odd(token: str) -> bool:
    """Whether it holds a lone letter, or letters that are no usual word."""
    keys = spell(token).split()
    return any(
        key != _AND if len(key) == 1 else language.listed_cost(key) is None or strangeness(key)
        for key in keys
    )


def _pair_gain(left: bytes, right: bytes) -> int:
    return language.pair_gain(left, right) if left and right else 0


def _cost(tokens: Sequence[str], following: bytes) -> tuple[int, bytes]:
    """What some tokens cost in front of a word, and the word that the text then starts with."""
    total = 0
    for cost, first, last in map(_token, reversed(tokens)):
        total, following = total + cost - _pair_gain(last, following), first or following
    return total, following


def _cost_of_a_start(before: bytes, tokens: Sequence[str], following: bytes) -> int:
    cost, first = _cost(tokens, following)
    return cost - _pair_gain(before, first) + _A_STOP_FIRST * bool(STOP_FIRST.match(tokens[0]))


def _cuts(text: str, among_letters: bool) -> dict[int, int]:
    """The places at which a piece may end, in order, and their prices."""
    prices: dict[int, int] = {}
    for token in _TOKEN.finditer(text) if among_letters else ():
        if is_odd(token[0]) or token.start() == 0 or token.end() == len(text):
            prices |= dict.fromkeys(range(token.start(), token.end() + 1), _AMONG_LETTERS)
    for char in _NO_LETTER.finditer(text):
        price = _AT_A_MARK if char[1] in vowels.MARKS else _AT_PUNCTUATION
        prices |= {place: min(prices.get(place, price), price) for place in char.span()}
    return dict(sorted((prices | {0: 0, len(text): 0}).items()))


def _with_piece(paths: list[_Path], piece: str) -> Iterator[tuple[int, str, bytes, str]]:
    """The paths that have a piece put in front, but for their estimates."""
    head, *tokens = piece.split(" ")
    if not tokens:
        yield from ((path.cost, piece + path.pending, path.following, piece + path.text) for path in paths)
        return
    # Its last token completes a word. All paths are alike from there on, so only the best goes on.
    ended = [(_cost([tokens[-1] + path.pending], path.following), path) for path in paths]
    (cost, following), path = min(ended, key=lambda one: one[0][0] + one[1].cost)
    more, following = _cost(tokens[:-1], following)
    yield path.cost + cost + more, head, following, piece + path.text


def _may_be_a_piece(text: str, start: int, end: int) -> bool:
    """Most odd words have a cut, so a piece holds one at most."""
    tokens = text[start:end].split(" ")
    if len(tokens) == 1:
        return end - start <= _LONGEST_SCRAP or start == 0 or end == len(text)
    return end == len(text) or sum(map(is_odd, tokens[1:-1])) <= 1


@lru_cache(maxsize=256)  # Each pass over a page asks again.
def likeliest(text: str, before: bytes, after: bytes, among_letters: bool) -> tuple[int, str]:
    """What the likeliest reading of a text gains between two words, and that reading.

    Without `among_letters`, pieces end only at vowel marks and punctuation, which is ten times as fast.
    """
    cuts = _cuts(text, among_letters)
    places = list(cuts)
    paths: dict[int, dict[str, _Path]] = {place: {} for place in places}
    paths[0][""] = _Path(0, 0, "", after, "")
    for number, start in enumerate(places[:-1]):
        best = nsmallest(_BEAM, paths[start].values())
        best = [path for path in best if path.estimate <= best[0].estimate + _BEAM_WIDTH]
        for end in places[number + 1 :] if best else ():
            if not _may_be_a_piece(text, start, end):
                continue
            for cost, pending, following, made in _with_piece(best, text[start:end]):
                cost, known = cost + cuts[end], paths[end].get(pending)
                if len(pending) <= _LONGEST_WORD and (known is None or cost < known.cost):
                    paths[end][pending] = _Path(cost + _guess(pending), cost, pending, following, made)
    # Other tools misplace marks and lose the spaces beside them, and leave the words in order.
    rivals = {STRAY_MARK.sub(gap, text).replace("  ", " "): _A_MISPLACED_MARK for gap in ("", " ")}
    rivals |= {_AFTER_A_TANWIN.sub(" ", text): _A_LOST_SPACE, brackets.mirror(text): _MIRRORED, text: 0}
    stored = min(_cost_of_a_start(before, one.split(" "), after) + price for one, price in rivals.items())
    readings = [
        (path.cost + _cost_of_a_start(before, [path.pending], path.following), path.text)
        for path in paths[len(text)].values()
    ]
    cost, reading = min([(stored, text), *readings], key=itemgetter(0))
    return stored - cost, reading
