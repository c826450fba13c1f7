"""Phone numbers in a text. Which numbers exist is libphonenumber's knowledge, through `phonenumbers`.

Its own matcher takes one country at a time, and a millisecond a page. So the numbers are found here, and
only their digits are put to its patterns.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

import phonenumbers

ARAB_COUNTRIES = "AE BH DJ DZ EG IQ JO KM KW LB LY MA MR OM PS QA SA SD SO SY TN YE".split()  # noqa: SIM905
# From a local number to the longest that E.164 allows, with 00 before it.
FEWEST_DIGITS, _MOST_DIGITS = 7, 17
_MOST_GROUPS = 6  # As in +212 6 50 12 34 56.
LONGEST_GAP = 4  # Characters between two groups of digits, as in ") - ".

DIGIT = "[0-9٠-٩۰-۹]"
INVISIBLE = "\u200b-\u200f\u061c\u202a-\u202e\u2060\u2066-\u2069\ufeff"
_GAP = f"[-\u2010-\u2015\u2212 \u00a0\u202f.()/_\N{ARABIC TATWEEL}{INVISIBLE}]"
# Enough digits for a number, with anything that may stand between its groups.
_RUN = re.compile(f"{DIGIT}(?:{_GAP}{{0,{LONGEST_GAP}}}{DIGIT}){{{FEWEST_DIGITS - 1},}}")
_AS_ASCII = str.maketrans("٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹", "0123456789" * 2)
_GROUP = re.compile(f"{DIGIT}+")
_SEEN = re.compile(f"[^{INVISIBLE}]")

# How far before a number its label is looked for, in characters.
REACH = 45
_LABEL = re.compile(
    r"(?:هاتف|هواتف|تلي?فون|جوال|موباي?ل|محمول|خلي?وي|نقال|فاكس|واتس|فايبر|[اإ]تصل|[اإ]تصال|تواصل|استفسار"
    r"|استعلام|للحجز|الساخن|الموحد|المجاني|رقمي\b|\b[ته] ?[:/]|[☎📞📱]"
    r"|\b(?:tel|tél|telephone|phone|mob|mobile|gsm|fax|whatsapp|call)(?![a-z]))(?P<between>[^\d.؟!]{0,28}|\.\W*)\Z",
    re.IGNORECASE,
)
# The rest of the label's word and short words only, or anything that ends in "number".
_NOTHING_BETWEEN = re.compile(r"\w*(?:\W+\w{1,3})*\W*|[\s\S]*(?:رقم|رقام|التالي)\W*")
_OTHER_LABEL = re.compile(
    r"(?:i\.?s\.?b\.?n|issn|iban|doi|ردمك|ردمد|[اآ]يبان|[إا]يداع|الدولي للكتاب)\W*(?:1[03]\W+)?\Z", re.I
)
_UNIT = re.compile(
    r"\s*(?:[%٪$€]|(?:ريال|دينار|درهم|جنيه|دولار|لير[ةا]|يورو|[أا]وقية|شيكل|دج\b|ر\.س|د\.[كعإا]))"
)
_YEAR = r"(?:1[3-9]|20)\d\d"
_DATE = re.compile(rf"\d\d?\W+\d\d?\W+{_YEAR}(?!\d)|{_YEAR}\W+\d\d?\W+\d\d?(?!\d)|{_YEAR}\W+{_YEAR}\Z")
_ISBN = re.compile(r"97[89](?:\W*\d){10}|\d(?:\W\d+){2}\W\d")
# A part of a code, or of a longer figure.
_GLUED_BEFORE = re.compile(r"(?:[A-Za-z_]|(?<!\d)\d{1,3}[,:٫٬])\Z")
_GLUED_AFTER = re.compile(r"[A-Za-z_]|[,:٫٬]\d{1,3}\b")
_PLUS = re.compile(rf"\(?\+[ ({INVISIBLE}]{{0,2}}\Z")


def find(text: str) -> Iterator[tuple[int, int]]:
    """Where each number starts and ends, in order."""
    last_end = -REACH
    for run in runs(text):
        groups = [group.span() for group in _GROUP.finditer(text, *run.span())]
        for first, (start, _) in enumerate(groups):
            if start < last_end:
                continue
            follows = first > 0 and groups[first - 1][1] <= last_end
            may_start = follows or _may_part(text, groups, first)
            ends = _valid_ends(text, groups, first, may_start)
            # In a list of numbers, only the first has the label.
            listed = start - last_end < 6
            for end in ends + _ends(text, groups, first) if may_start else ends:
                if _is_phone(text, start, end, listed):
                    start, end = _with_signs(text, start, end)
                    yield max(start, last_end), end
                    last_end = end
                    break


def runs(text: str) -> list[re.Match[str]]:
    """The digits that may hold a number. Most in a crawl are one date, and need no closer look."""
    return [run for run in _RUN.finditer(text) if not _DATE.fullmatch(_ascii_digits(run[0]))]


def _may_part(text: str, groups: list[tuple[int, int]], place: int) -> bool:
    """Whether one number may end and another start before this group. Not so inside 10 000 000."""
    if place in (0, len(groups)):
        return True
    before, after = groups[place - 1 : place + 1]
    gap = "".join(_SEEN.findall(text, before[1], after[0]))
    longest = max(before[1] - before[0], after[1] - after[0])
    return gap != "." and (gap == "/" or len(gap) > 1 or longest >= FEWEST_DIGITS)


def _ends(text: str, groups: list[tuple[int, int]], first: int) -> list[int]:
    """Where a number that starts at this group may end, the farthest first."""
    ends, digits = [], 0
    for place, (start, end) in enumerate(groups[first : first + _MOST_DIGITS], first + 1):
        digits += end - start
        if FEWEST_DIGITS <= digits <= _MOST_DIGITS and (
            _may_part(text, groups, place) or (digits >= 10 and int(text[groups[place][0]]) == 0)
        ):
            ends.append(end)
    return ends[::-1]


def _valid_ends(text: str, groups: list[tuple[int, int]], first: int, may_start: bool) -> list[int]:
    """Likewise for a number that is valid as it stands, which a space parts from a year or an hour."""
    start = groups[first][0]
    has_plus = _PLUS.search(text, max(start - 4, 0), start)
    if not (may_start or text[start - 1] == " ") or not (has_plus or int(text[start]) == 0):
        return []
    ends, digits = [], ""
    for place, group in enumerate(groups[first : first + _MOST_GROUPS], first + 1):
        digits += _ascii_digits(text[slice(*group)])
        is_parted = text.startswith(" ", group[1]) or _may_part(text, groups, place)
        # Without a code, ten digits in more than three groups may be a sum, or a row of a table.
        is_plain = place - first <= 3 or (may_start and digits.startswith("00"))
        if (10 <= len(digits) <= _MOST_DIGITS and is_parted) and (
            _is_international(digits, strictly=True) if has_plus else is_plain and _speaks_for_itself(digits)
        ):
            ends.append(group[1])
    return ends[::-1]


def _is_phone(text: str, start: int, end: int, listed: bool) -> bool:
    written, before = _ascii_digits(text[start:end]), text[max(start - REACH, 0) : start]
    groups = _GROUP.findall(written)
    digits = "".join(groups)
    # In right-to-left text, people type the plus last, and the groups backwards, to make them show in order.
    readings = (digits, "".join(reversed(groups)))
    if _UNIT.match(text, end) or _DATE.match(written):
        return False
    if (_PLUS.search(before[-4:]) or text[end : end + 1] == "+") and any(map(_is_international, readings)):
        return True
    if _is_other_figure(written, groups) or _OTHER_LABEL.search(before[-25:]):
        return False
    glued = _GLUED_BEFORE.search(before[-5:]) or _GLUED_AFTER.match(text, end)
    orders = [groups, groups[::-1]] if len(digits) >= 10 and len(groups) <= 4 else [groups]
    if not glued and any(_is_grouped_as_dialled(one) and _speaks_for_itself("".join(one)) for one in orders):
        return True
    if not (label := _LABEL.search(before)) and (glued or not listed):
        return False
    direct = label is not None and _NOTHING_BETWEEN.fullmatch(label["between"]) is not None
    if digits.endswith("000") and not (direct and ":" in before[-4:]):
        return False  # "The phone sold 25000000."
    known = any(_pattern("national").fullmatch(reading) for reading in readings)
    # Straight after a label stand old, local and foreign numbers too, but two numbers are not one.
    return known or (direct and len(digits) <= 14 and sum(len(group) > 5 for group in groups) < 2)


def _is_other_figure(written: str, groups: list[str]) -> bool:
    """An ISBN, a decimal, a sum, the number of a decree, or numbers that count up as those of verses do."""
    gaps = set(_GROUP.split(written)[1:-1])
    if any("." in gap for gap in gaps):
        # As the Maghreb writes them: 06.50.12.34.56, 0550.12.34.56 or 22.345.678 after a label.
        return gaps != {"."} or len(groups) == 2 or min(map(len, groups)) == 1 or _is_sum(groups)
    if any("/" in gap for gap in gaps):  # Only a code stands before a slash.
        return len(groups) > 3 or max(map(len, groups)) < 6
    counts_up = len(groups) > 2 and all(int(b) - int(a) == 1 for a, b in pairwise(groups))
    return counts_up or _ISBN.fullmatch(written) is not None


def _is_sum(groups: list[str]) -> bool:
    """Whether it is grouped in thousands, either way round, and too long for a number without a code."""
    return len(groups) > 2 and sum(len(group) == 3 for group in groups) > 2


def _is_grouped_as_dialled(groups: list[str]) -> bool:
    """A country's code is not cut, and a digit stands alone only as an area's code after it."""
    if len(groups) > 1 and not groups[0].startswith("0") and len(groups[0]) > 3:
        return False
    if sum(map(len, groups)) < 9 and len(groups) == 2 and re.fullmatch(r"\d{4}", groups[1]):
        return False  # As a standard and its year are written.
    alone = [place for place, group in enumerate(groups) if len(group) == 1]
    has_code = not groups[0].startswith("0") or groups[0].startswith("00")
    return not alone or (has_code and set(alone) <= {1, 2} and len(groups) > alone[-1] + 1)


def _speaks_for_itself(digits: str) -> bool:
    """Whether these digits are a phone number with no label: they start with 0, or a country's code."""
    if digits.startswith("00"):
        return _is_international(digits[2:], strictly=True)
    is_round = digits.endswith("000") and not digits.startswith("0")
    return len(digits) > FEWEST_DIGITS and not is_round and _pattern("dialled").fullmatch(digits) is not None


@lru_cache(1 << 12)
def _is_international(digits: str, strictly: bool = False) -> bool:
    try:
        number = phonenumbers.parse(f"+{digits}")
    except phonenumbers.NumberParseException:
        return False
    if strictly or len(digits) < 10:
        return phonenumbers.is_valid_number(number)
    return phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE


@cache
def _pattern(form: str) -> re.Pattern[str]:
    """Every Arab country's numbers: `dialled` with the trunk prefix or the country's code, or `national`."""
    patterns = []
    for country in ARAB_COUNTRIES:
        known: Any = phonenumbers.PhoneMetadata.metadata_for_region(country)
        kinds = [known.mobile, known.fixed_line, known.toll_free, known.shared_cost, known.uan]
        numbers = "|".join(filter(None, (kind and kind.national_number_pattern for kind in kinds)))
        # With neither a plus nor zeros before the code, any long figure might be a fixed line.
        dialled = [f"{known.country_code}0?(?:{known.mobile.national_number_pattern})"]
        dialled += [f"{known.national_prefix}(?:{numbers})"] * bool(known.national_prefix)
        patterns += dialled if form == "dialled" else [numbers]
    return re.compile("|".join(patterns))


def _ascii_digits(text: str) -> str:
    return text if text.isascii() else "".join(_SEEN.findall(text)).translate(_AS_ASCII)


def _with_signs(text: str, start: int, end: int) -> tuple[int, int]:
    """The span with its plus, and with the other half of a bracket that it holds."""
    if plus := _PLUS.search(text, max(start - 4, 0), start):
        start = plus.end() - len(plus[0].lstrip("("))
    elif text[end : end + 1] == "+" and not text[end + 1 : end + 2].isdigit():
        end += 1
    unclosed = text.count("(", start, end) - text.count(")", start, end)
    return start - (unclosed < 0 and text[start - 1 : start] == "("), end + (
        unclosed > 0 and text[end : end + 1] == ")"
    )
