"""Which of several lines that are drawn alike is the one that somebody wrote.

The bidi algorithm draws `سعة 8 GB` and `سعة GB 8` the same. A linear model over the kinds of token, and
the words at their borders, ranks the readings.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import repeat

from ghirbal.damage import joining, language, tables
from ghirbal.damage.alphabet import spell
from ghirbal.damage.characters import RIGHT_TO_LEFT
from ghirbal.damage.memo import remembered

#: A reading with a little context, in which a line feed is the line's edge, and a word on how it was made.
Option = tuple[str, str]
Chooser = Callable[[Sequence[Option]], int]
#: Weights are stored as bytes, with this one for zero.
ZERO = 128
# What is added for the direction of a whole line, in twentieths of a nat. The sources of the model start
# fewer lines with a Latin word than the web does. The lines of a page all run as their paragraph does.
_ALONE, _ON_A_PAGE = {"L": 24}, {"R told": 100, "L": -40}
# Only whole lines are longer than twice this, and their direction shows at their ends.
_END = 200

_TOKEN = re.compile(
    rf"( ?) *(?:([{RIGHT_TO_LEFT}]+)(?:[ {RIGHT_TO_LEFT}]* ([{RIGHT_TO_LEFT}]+))?"
    r"|(\d+(?:[.,]\d+)*|[^\W\d_]" + f"[^\\W\\d_{RIGHT_TO_LEFT}]*|[^ ]))"
)
_UNIT = re.compile(
    r"[kmgt](?:i?b(?:ps|its?)?|o|hz|w|wh|pa|v)|[kcmn]m|[km]?[gl]|hz|mah|ms|px|dpi|fps|rpm|psi|bar|hp|ppm|oz"
    r"|lbs?|ft|bits?|bytes?|usd|eur|sar|aed|egp|[ap]m|mp|db|kva|tph|µm|gp[dm]|inch|pin|bc|ad"
)
_KINDS = (
    ("year", r"(?:19|20)\d\d"),
    ("digit", r"[0-9]"),
    ("digits", r"[0-9]{2}"),
    ("round", r"[0-9,]+0"),
    ("number", r"[0-9,]+"),
    ("decimal", r"[0-9.,]+"),
    ("indic", r"\d.*"),
    ("letter", r"[A-Za-z]"),
    ("CAPS", r"[A-Z]+"),
    ("plural", r"(?![Ww]indows)[A-Za-z]+[b-df-hk-rtwy]s"),
    ("Name", r"(?:[a-z]{1,3}(?=OS|...))?[A-Z]\w+"),  # iPhone and macOS too.
    ("word", r"\w\w+"),
)
_KIND = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS))
_PAIR = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_RANGE = re.compile(r"(?<![0-9.])([0-9]{1,9}(?:\.[0-9]+)?)%? ?[-–] ?([0-9]{1,9}(?:\.[0-9]+)?)")
# Habits that too few publishers show for the model to learn them unaided. Each group's name is a feature.
_HABIT = re.compile(
    "[<:#.!؟°](?:(?<=<)(?P<tag>/?[a-z]+>)|(?<= :)(?P<smiley>[DPSp](?=\\s))|(?<=[a-z]{2}#)(?P<hash_last>)"
    f"|(?<=[CF]°)(?P<degrees_first>\\d)|(?<=\\s[.!؟])(?P<stop_first>[{RIGHT_TO_LEFT}]))"
)


@remembered
def _arabic(word: str) -> tuple[str, ...]:
    key = spell(joining.fold(word)).replace(b" ", b"") or b"A"
    return f"@{language.word_class(key)}", f"={key.decode()}"


@remembered
def _other(token: str) -> tuple[str, tuple[str, ...]]:
    if _UNIT.fullmatch(token.lower()):
        return "unit", (token.lower(),)
    if kind := _KIND.fullmatch(token):
        return kind.lastgroup or "", (token.lower(),) if token.isalpha() else ()
    return ("edge" if token.isspace() else token), ()


def features(option: Option) -> list[str]:
    text, made = option
    if len(text) > 2 * _END:
        text = f"{text[:_END]} {text[-_END:]}"
    found = made.split()
    first = second = third = ""  # the last three kinds
    behind: tuple[str, ...] = ()
    further: tuple[str, ...] = ()
    for space, head, tail, other in _TOKEN.findall(text):
        if head:
            kind, start, end = "arabic", _arabic(head), _arabic(tail or head)
        else:
            kind, start = _other(other)
            end = start
        kind = ("_" if space else "+") + kind
        pair = third + kind
        found += (pair, second + pair, first + second + pair)
        for word in start:
            found.append(third[1:] + kind[0] + word)
        for word in behind:
            found.append(word + kind)
        for word in further:
            found.append(f"{word}*{kind}")
        first, second, third, further, behind = second, third, kind, behind, end
    if "-" in text or "–" in text:
        found += ["rising" if float(low) < float(high) else "falling" for low, high in _RANGE.findall(text)]
    found += [habit.lastgroup or "" for habit in _HABIT.finditer(text)]
    if "(" in text or ")" in text:
        rest = _PAIR.sub("", _PAIR.sub("", text))
        found += ["unpaired"] * (rest.count("(") + rest.count(")"))
    return found


@cache
def _weights() -> dict[str, int]:
    return {feature.decode(): weight - ZERO for feature, weight in tables.words("layout").items()}


def _likeliest(options: Sequence[Option], added: Mapping[str, int]) -> int:
    weight = _weights().get
    scores = [sum(map(weight, features(option), repeat(0))) + added.get(option[1], 0) for option in options]
    return scores.index(max(scores))


def choose(options: Sequence[Option]) -> int:
    """The index of the likeliest option. The first wins a tie."""
    return _likeliest(options, _ALONE)


def choose_on_a_page(options: Sequence[Option]) -> int:
    return _likeliest(options, _ON_A_PAGE)
