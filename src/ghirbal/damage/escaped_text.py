"""`escaped-text`: Arabic stored as the escapes of HTML, JSON, Python, an address or an e-mail."""

import json
import re
from collections.abc import Callable
from string import hexdigits
from typing import NamedTuple

from ghirbal.damage import language, mojibake
from ghirbal.damage.alphabet import spell
from ghirbal.damage.cell import Cell
from ghirbal.damage.characters import RIGHT_TO_LEFT
from ghirbal.damage.finding import Finding
from ghirbal.damage.habit import cell_by_cell
from ghirbal.damage.rule import Rule
from ghirbal.damage.signs import Sign, searcher
from ghirbal.damage.tables import NAT

_NAME = "escaped-text"


def _entity(escape: str) -> str:
    from html import unescape

    return unescape(re.sub("^&(?:amp;)+", "&", escape))


def _units(escapes: str) -> str:
    return str(json.loads('"{}"'.format(re.sub(r"\\*u", r"\\u", escapes))))


def _utf8(escapes: str) -> str:
    return bytes.fromhex("".join(re.findall(f"[{hexdigits}]{{2}}", escapes))).decode(errors="surrogateescape")


class _Syntax(NamedTuple):
    name: str
    #: One escape, or as many as make one character.
    pattern: str
    meaning: Callable[[str], str]
    #: What shows that the escapes of a line are at work in it.
    at_work: str
    signs: tuple[Sign, ...]


_HEX = f"[{hexdigits}]"
_MARKUP = r"</?[A-Za-z][\w:-]*[ >/]|`"
# A string in a call, a list or a record, a class in a pattern, or the value of a setting.
_CODE = rf"""{_MARKUP}|["']\s*:|^[^\\]+["']\\|["'][,;]$|\[\^?\\|^\s*[\w.-]+\s*="""


def _bytes(prefix: str) -> str:
    tail = f"{prefix}[89ABab]{_HEX}"
    leads = ("[0-7]", "[CDcd]", "[Ee]", "[Ff]")
    return "|".join(f"{prefix}{lead}{_HEX}(?:{tail}){{{size}}}" for size, lead in enumerate(leads))


# The signs are the first digits of the Arabic block and of the glyph forms.
_SYNTAXES = (
    _Syntax(
        "HTML character references",
        f"&(?:amp;)*(?:#[0-9]{{2,7}}|#[xX]{_HEX}{{2,6}}|[A-Za-z][A-Za-z0-9]{{1,7}});",
        _entity,
        _MARKUP,
        (
            Sign("#", ("&;",), ("126", "14567")),
            Sign("#", ("&;",), ("xX", "06fF")),
            Sign("&", (";",), ("COU", "cgs", "elr")),  # Mojibake, escaped: &Ccedil; &Oslash; &Ugrave;
        ),
    ),
    _Syntax(
        "\\u escapes",
        rf"(?<!\\)\\++u(?:[Dd][89ABab]{_HEX}{{2}}\\++u)?{_HEX}{{4}}",
        _units,
        _CODE,
        (Sign("\\", after=("u", "0fF", "6bBeE")),),
    ),
    _Syntax(
        "\\u escapes without their backslashes",
        f"u(?:06{_HEX}|20[0-2]){_HEX}",
        _units,
        rf"{_CODE}|\\",
        (Sign("6", (hexdigits, "u", "0"), (hexdigits, hexdigits)),),
    ),
    _Syntax("\\x escapes of UTF-8", _bytes(r"\\x"), _utf8, _CODE, (Sign("\\", after=("x", "dD", "89")),)),
    _Syntax(
        "percent-encoding",
        _bytes("%"),
        _utf8,
        # An address, a path or a file name is a key. So is a slug, which has no space between its words.
        rf"{_CODE}|[/=]|%2[Ff]|\.[A-Za-z0-9]{{2,4}}$|^(?!.*%{_HEX}{{2}}(?: |%20|\+)%)",
        (Sign("%", after=("dD", "89", "%")),),
    ),
    _Syntax(
        "quoted-printable", _bytes("="), _utf8, rf"{_MARKUP}|=\?|=$", (Sign("=", after=("D", "89", "=")),)
    ),
)
_SIGNS = tuple(sign for syntax in _SYNTAXES for sign in syntax.signs)
_shows_sign = searcher(*_SIGNS)

# Spelt out, these could end a string, a tag or a row. Halves of a surrogate pair are no characters.
_STAYS_ESCAPED = "[\0-\x1f\"&'<>\\\\\u2028\u2029\ud800-\udfff\ufffd]"
_IN_A_WORD = f"[{RIGHT_TO_LEFT}](?:&#\\w+;)+|&#\\w+;[{RIGHT_TO_LEFT}]"
# A sentence about escapes shows a letter, a word or a greeting.
_MOST_WORDS_SHOWN = 3
# One word in three million.
_REAL_WORD = 15 * NAT


def _decoded(text: str, syntax: _Syntax) -> str:
    def meaning(escape: re.Match[str]) -> str:
        meant = syntax.meaning(escape[0])
        return escape[0] if not meant or re.search(_STAYS_ESCAPED, meant) else meant

    return re.sub(syntax.pattern, meaning, text)


def _is_the_text(cell: Cell, decoded: str, syntax: _Syntax) -> bool:
    """Whether the escapes spell words, which the rest of the line is not about."""
    rest = re.sub(syntax.pattern, " ", cell.text)
    written, words = spell(rest).split(), spell(decoded).split()
    if words == written:
        return any(finding.repair for finding in mojibake.find(Cell(decoded)))
    # A page in Windows-1256 has references for just the letters that it lacks.
    if syntax.name in cell.support or (written and re.search(_IN_A_WORD, cell.text)):
        return True
    new = set(words).difference(written)
    # Three letters in a row of the alphabet are a table, and a word that nobody knows may be one.
    if not any(len(key) > 2 and min(map(language.cost, (key, key[::-1]))) < _REAL_WORD for key in new):
        return len([key for key in new if len(key) > 2]) > _MOST_WORDS_SHOWN
    if len(new) > _MOST_WORDS_SHOWN:
        return True
    return not written and len(re.findall("[A-Za-z]+", rest)) < len(new)


def find(cell: Cell) -> list[Finding]:
    text = cell.text
    for syntax in _SYNTAXES if _shows_sign(text) else ():
        if (decoded := _decoded(text, syntax)) == text or re.search(syntax.at_work, text):
            continue
        if _is_the_text(cell, decoded, syntax):
            cell.habits.add(syntax.name)
            escapes = list(re.finditer(syntax.pattern, text))
            start, end = escapes[0].start(), escapes[-1].end()
            repair = decoded[start : len(decoded) - len(text) + end]
            evidence = f"The text is stored as {syntax.name}."
            return [Finding(_NAME, start, end, evidence, repair, "", {syntax.name: len(escapes)})]
    return []


RULE = Rule(
    _NAME,
    finds="Arabic stored as escapes: HTML character references, `\\u` and `\\x` escapes, percent-encoding "
    "and quoted-printable.",
    harm="A model learns the escapes, at ten times the tokens, and every count of Arabic words misses it.",
    example="&#1603;&#1604;&#1605;&#1577; &#1575;&#1604;&#1605;&#1585;&#1608;&#1585;",
    leaves_alone="Escapes in markup, code, settings, addresses and file names, and the few that a sentence "
    "shows as its subject. Line breaks, quotation marks, `<`, `>` and `&` stay escaped.",
    find=cell_by_cell(find),
    signs=_SIGNS,
    needs_sign=True,
)
