"""E-mail addresses in a text, in any script, as RFC 6531 allows them.

Pages often lose the space beside an address. So where nothing else shows its ends, a change between a script
with capitals, such as Latin, and one without, such as Arabic, does.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from ghirbal.web.phones import INVISIBLE
from ghirbal.web.sites import has_known_suffix

# The limits of RFC 5321 and RFC 1035, in characters.
_LONGEST_MAILBOX, _LONGEST_DOMAIN = 64, 253
# These run on the `_kind` of each character. A mark goes with the letter before it.
_MAILBOX = re.compile(r"(?:[c0]|u(?![mi]*c))(?:[c0.+mi-]|u(?![mi]*c))*\Z")
_INNER_LABELS = re.compile(r"i*(?:[cu0][cu0mi-]{0,62}\.){1,8}")
_LAST_LABEL = re.compile(r"(?<=\.)(?:c[c0m-]*|u[um]*)")
# Where a word may be glued to the last label, as in "com-", "com050" or "comTel".
_GLUED = re.compile(r"(?<=[a-z])[A-Z]|[\d-]")
# Typists leave a space beside the sign or a stop. So does code, as in "x @ w.data", so such an address needs
# longer parts in ASCII, and a country's suffix or an old one. A sentence starts after ". " as often.
_SPACED_MAILBOX = re.compile(r"[A-Za-z0-9][A-Za-z0-9._+-]{2,} ?\Z")
_SPACED_DOMAIN = re.compile(
    r" ?[A-Za-z0-9-]{3,63}(?:\.[a-z]{2,63}){0,3}(?: \. ?|\.|\. (?=com|net|org))"
    r"(?P<suffix>com|net|org|edu|gov|[a-z]{2})(?:\.[a-z]{2})?(?![A-Za-z0-9_(])"
)
_INVISIBLE = re.compile(f"[{INVISIBLE}]")
#: What people put round "at" and "dot", to hide an address from harvesters.
OPENING, CLOSING = "([{<", ")]}>"
_BRACKETED = f"[{re.escape(OPENING)}] ?(?:%s) ?[{re.escape(CLOSING)}]"
_AT = re.compile(f"@|{_BRACKETED % '[Aa][Tt]|@'}| [Aa][Tt] ")
_DOT = rf" ?{_BRACKETED % 'dot|[.]'} ?| dot | \. |\."
_DISGUISE = re.compile(f"{_BRACKETED % 'at|@|dot|[.]'}| dot ", re.IGNORECASE)
_DISGUISED_MAILBOX = re.compile(
    rf"[a-z0-9][\w+-]*+(?:(?! \. )(?:{_DOT})[\w+-]++)* ?\Z", re.IGNORECASE | re.ASCII
)
_FIRST_LABEL = re.compile(" ?[A-Za-z0-9][A-Za-z0-9-]{0,62}")
_NEXT_LABEL = re.compile(f"(?:{_DOT})([a-z0-9][a-z0-9-]{{0,62}})", re.IGNORECASE | re.ASCII)
_MOST_LABELS = 8
# A bare "at" is mostly a word, and prose shows any one of the signs of `_is_spelt_out`: "look at example dot
# com", "sign in at gmail.com", "get python3 at example.com".
_FEWEST_SIGNS = 2
_PROVIDER = re.compile(
    r"(?:[gy]mail|hotmail|yahoo|outlook|icloud|proton(?:mail)?|yandex|gmx|aol)\b", re.IGNORECASE
)
# What stands before a mailbox that is no word of an English sentence: Arabic, or a label.
_INTRODUCTION = re.compile(r"(?:[\u0621-\u0652]|mail ?:)[ :(]{0,3}\Z", re.IGNORECASE)
_LONGEST_INTRODUCTION = 9


def find(text: str) -> Iterator[tuple[int, int]]:
    """Where each address starts and ends, in order."""
    for sign in _AT.finditer(text):
        if span := _disguised(text, *sign.span()) or (sign[0] == "@" and _written(text, *sign.span())):
            yield span


def _written(text: str, at: int, after: int) -> tuple[int, int] | None:
    if end := _domain_size(text[after : after + _LONGEST_DOMAIN].partition(" ")[0].partition("@")[0]):
        before = text[max(at - _LONGEST_MAILBOX, 0) : at].rpartition(" ")[2]
        if mailbox := _MAILBOX.search(_kinds(before)):
            return at - len(mailbox[0]), after + end
    domain = _SPACED_DOMAIN.match(text, after)
    mailbox = domain and _SPACED_MAILBOX.search(text, max(at - _LONGEST_MAILBOX, 0), at)
    return (mailbox.start(), domain.end()) if domain and mailbox and _is_suffix(domain["suffix"]) else None


def _disguised(text: str, at: int, after: int) -> tuple[int, int] | None:
    """An address in ASCII whose sign or stops are spelt out or in brackets."""
    label, end = _FIRST_LABEL.match(text, after), 0
    for _ in range(_MOST_LABELS):
        if not (label := label and _NEXT_LABEL.match(text, label.end())) or (end and label[0][:2] == " ."):
            break
        if _is_suffix(label[1].lower()):
            end = label.end()
    mailbox = _DISGUISED_MAILBOX.search(text, max(at - _LONGEST_MAILBOX, 0), at) if end else None
    if mailbox and text[at] == " ":
        return (mailbox.start(), end) if _is_spelt_out(text, mailbox, after, end) else None
    if not mailbox or not _DISGUISE.search(text, mailbox.start(), end):
        return None
    # "Follow us (at) example.com/news" gives a page, and "follow @example dot com" an account.
    is_page, is_account = text.startswith("/", end), text[at - 1 : after] == " @" and text[after] != " "
    return None if (is_page and text[at - 1] == " ") or is_account else (mailbox.start(), end)


def _is_spelt_out(text: str, mailbox: re.Match[str], after: int, end: int) -> bool:
    """Whether the words round a bare "at" are an address."""
    start = mailbox.start()
    is_introduced = _INTRODUCTION.search(text, max(start - _LONGEST_INTRODUCTION, 0), start)
    is_name = is_introduced or not mailbox[0].replace("-", "").isalpha()
    signs = is_name, _PROVIDER.match(text, after), _DISGUISE.search(text, after, end)
    # "In 2019 at" and "5pm at" give a time, and a path gives a page.
    return text[start].isalpha() and not text.startswith("/", end) and sum(map(bool, signs)) >= _FEWEST_SIGNS


def _domain_size(text: str) -> int:
    """How much of the start of `text` is a domain under a known suffix. `2x.png` is none."""
    if not (inner := _INNER_LABELS.match(kinds := _kinds(text))):
        return 0
    # The next sentence may follow a stop with no space, so each label may be the last.
    size, script = 0, ""
    for label in _LAST_LABEL.finditer(kinds):
        start, stop = label.span()
        # Some Arabic words are suffixes too, but they do not follow ".com".
        if start > inner.end() or (size and kinds[start] != script):
            break
        glued = _GLUED.search(text, start, stop)
        for end in (glued.start(), stop) if glued else (stop,):
            if _is_suffix(text[start:end]):
                size, script = end, kinds[start]
    return size


@lru_cache(1 << 12)
def _is_suffix(label: str) -> bool:
    # Some countries, such as South Africa, are listed only with their second level.
    return any(
        has_known_suffix(f"{second}.{unicodedata.normalize('NFC', label)}") for second in ("co", "com")
    )


def _kinds(text: str) -> str:
    return "".join(map(_kind, text))


@lru_cache(1 << 12)
def _kind(character: str) -> str:
    """`c` and `u` are cased and uncased letters, `m` a mark, `i` invisible, and `+` a sign of mailboxes."""
    if character in ".-":
        return character
    if character in "_%+'":
        return "+"
    if _INVISIBLE.match(character):
        return "i"
    category = unicodedata.category(character)
    return {"Lu": "c", "Ll": "c", "Lo": "u", "Lm": "m", "Mn": "m", "Mc": "m", "Nd": "0"}.get(category, " ")
