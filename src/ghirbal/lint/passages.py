"""A passage is a stretch of a file that holds text. Here are the two readers that the others lean on."""

import re
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from ghirbal.damage import RULES
from ghirbal.damage.signs import EDGE, Sign
from ghirbal.lint import escapes
from ghirbal.lint.escapes import Escapes


def _ascii_signs() -> Iterator[Sign]:
    """The signs of the rules that find damage in plain ASCII, as far as ASCII can show them."""

    def narrowed(classes: Iterable[str]) -> tuple[str, ...]:
        # Where a passage starts and ends is not known yet, so any character may be its edge.
        return tuple("".join(filter(str.isascii, chars)) for chars in classes if EDGE not in chars)

    for sign in (sign for rule in RULES.values() if rule.example.isascii() for sign in rule.signs):
        anchor, before, after = map(narrowed, ([sign.anchor], sign.before, sign.after))
        if anchor and all(anchor + before + after):
            yield Sign(anchor[0], before, after)


def _suspect() -> re.Pattern[str]:
    """Damage needs a character beyond ASCII, written out or by number, or else one of those signs."""
    signs = [*_ascii_signs()]
    # A pattern that starts with one class is searched for ten times faster than a list of choices.
    others = "".join(sorted(set(map(chr, range(128))).difference("\\&", *(sign.anchor for sign in signs))))
    escape = r"(?<=\\)(?:[uU][0-9a-fA-F{]|x\{)|(?<=&)(?:#|(?:rlm|lrm|[A-Z][a-z]{3,5});)"
    choices = [r"(?<![\x00-\x7f])", escape, *(sign.pattern() for sign in signs)]
    return re.compile(f"[^{re.escape(others)}](?:{'|'.join(choices)})")


SUSPECT = _suspect()
LINE = re.compile(r"[^\r\n]+")
MEDIA = r"\.(?i:png|jpe?g|gif|webp|svg|tiff?|bmp|wav|mp[34]|flac|ogg|pdf|txt|html?|json|csv|docx?|[ot]tf)"
# A tag of markup or of a subtitle, or a terminal's colour code.
TAG = r"</?[A-Za-z0-9][^<>\r\n]*>|\{\\[^{}\r\n]*\}|\x1b\[[0-9;]*m"
# A call, an attribute or a list of quoted strings.
CODE = r"""["'](?:(?<=[A-Za-z_]\(.)|(?<=[=\[{].)|[ \t]*[:,][ \t]*["'\[{0-9])"""


class Role(Enum):
    """What the syntax says that a passage is for. The grade of a fix starts from it."""

    # Written to be shown: a subtitle, a translation, a string that a program prints.
    MESSAGE = auto()
    # A line of a document or of a comment.
    PROSE = auto()
    # A field of a data file.
    FIELD = auto()
    # A string that a program stores, in a variable or a table.
    CONSTANT = auto()
    # Anything else: an argument, an operand, a code sample, a syntax that we do not know.
    CODE = auto()


class Passage(NamedTuple):
    start: int
    end: int
    escapes: Escapes = escapes.NONE
    # Something else may refer to it by this exact spelling.
    key: bool = False
    # Both ends are known to be the text's own, so its order can be undone.
    whole: bool = True
    # Characters that have a meaning to the syntax here. A fix neither moves nor makes them.
    reserved: str = ""
    # A string in a program, where odd characters are often the very subject.
    literal: bool = False
    # The syntax of what it holds, where that is more than text.
    inner: "Syntax | None" = None
    role: Role = Role.CODE
    # The span of the string that it is a line of. No comment can stand inside that.
    within: tuple[int, int] | None = None


class Syntax(NamedTuple):
    passages: Callable[[str], Iterable[Passage]]
    # Its passages are one document, and are evidence for each other. Otherwise each is a field of its own.
    document: bool = False
    # What a real lexer makes of everything but the text. A fix must leave it as it was.
    outline: Callable[[str], object] | None = None
    # Finding its passages is slow, so it is done only for Arabic, or where a rough reading shows damage.
    slow: bool = False
    # Escapes of any kind may be meant for whatever reads the text next, so they are never damage here.
    markup: bool = False
    # Its entries end at a blank line, so a comment above one covers all its lines.
    blocks: bool = False


# Runs of question marks are here because lost words leave them.
_WORDY = r"(?:[^\x00-\x7f]|\?{2,}+|\\u[0-9a-fA-F]{4}|\\u\{[0-9a-fA-F]{1,5}\})"
_RUN = re.compile(rf"{_WORDY}(?:[ 0-9A-Za-z]*+{_WORDY})*+")
_OPENS_VALUE = re.compile(r"(?:[\r\n=\t|]|[\w\]]:|\s#|\s//) *\Z")
_ENDS_VALUE = re.compile(r" *(?:[\r\n\t|]|\Z)")
# Further than anyone indents or pads a value.
_NEAR = 200


def loose(text: str, start: int = 0, end: int | None = None) -> Iterator[Passage]:
    """Runs of words in a syntax that we do not know. One is whole only between quotes, tags or line ends."""
    for run in _RUN.finditer(text, start, len(text) if end is None else end):
        first, last = run.span()
        before = ("\n" if first <= _NEAR else "") + text[max(first - _NEAR, 0) : first]
        after = text[last : last + _NEAR]
        walls = before.rstrip(" ")[-1:] + after.lstrip(" ")[:1]
        quoted = walls in ('""', "''", "``")
        whole = quoted or walls == "><" or bool(_OPENS_VALUE.search(before) and _ENDS_VALUE.match(after))
        key = names_something(text, last + quoted) and (quoted or after.lstrip(" ")[:1] == "=")
        key = key or bool(re.match(MEDIA, after)) or before[-1:] in ("/", "_")
        yield Passage(first, last, escapes.BACKSLASH, key=key, whole=whole, literal=quoted)


_NAMES = re.compile(r":|[ \t]*=(?!=)")


def names_something(text: str, end: int) -> bool:
    """Whether the string that closes at `end` is the left side of a pair."""
    return bool(_NAMES.match(text, end))


_LEADING = re.compile(rf"(?:[ \t\0]|{TAG})*+")
_TRAILING = re.compile(rf"(?:[ \t\0]|{TAG})++")


def unwrapped(text: str, passage: Passage) -> Passage:
    """The passage without the tags and the indentation round it."""
    leading = _LEADING.match(text, passage.start, passage.end)
    start, end = leading.end() if leading else passage.start, passage.end
    if start < end and text[end - 1] in " \t\0>}m":
        for wrapping in _TRAILING.finditer(text, start, end):
            if wrapping.end() == end:
                end = wrapping.start()
    return passage._replace(start=start, end=end)


# What stands before the text on a line of a label list, a locale file, a transcript or a log.
_LABEL = re.compile(
    rf"""[ \t]*(?:
        [ -<>-~]{{0,200}}=+(?!["'])                      # key = text
      | [!-~]{{1,200}}{MEDIA}[ ,;|:]                     # page_01.png text
      | (?:\[[0-9:.,\ T>-]+\]|\{{[0-9]+\}})+             # [00:12.30] text
      | (?:[0-9-]+[ T])?[0-9]+:[0-9]{{2}}:[0-9]{{2}}[0-9.,]*\   # 00:12:30 text
      | [A-Za-z0-9_.-]{{1,200}}(?:[,;](?![0-9])|:\ )     # 17,text
    )""",
    re.VERBOSE,
)
_CELL = re.compile(r"[^\t|]+")
_CODE = re.compile(CODE)
# Most lines of prose: nothing to take off either end, and nothing to cut at.
_PLAIN = re.compile(r"""[^\x00-\x7f][^"'\t|]*+(?<![ \0>}m])""")


def prose(text: str, model: Passage, *, labelled: bool = False) -> Iterator[Passage]:
    """A passage for each line, and each cell of a line, within `model`. Lines of code are left to `loose`."""
    for line in LINE.finditer(text, model.start, model.end):
        start, end = line.span()
        if _PLAIN.fullmatch(text, start, end):
            yield Passage(start, end, *model[2:])
            continue
        if not SUSPECT.search(text, start, end):
            yield Passage(start, end, *model[2:])  # Sound, but it shows what language the file is in.
            continue
        start, end = unwrapped(text, Passage(start, end))[:2]
        if _CODE.search(text, start, end):
            continue
        while labelled and (label := _LABEL.match(text, start, end)):
            start = label.end()
        for cell in _CELL.finditer(text, start, end):
            yield unwrapped(text, model._replace(start=cell.start(), end=cell.end()))


TEXT = Syntax(lambda text: prose(text, Passage(0, len(text), role=Role.PROSE), labelled=True), document=True)
UNKNOWN = Syntax(lambda text: (), markup=True)
