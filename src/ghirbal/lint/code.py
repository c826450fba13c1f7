"""Where the text is in a program: its strings and comments, as Pygments finds them."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby, pairwise
from typing import Any

from ghirbal.lint import escapes
from ghirbal.lint.passages import LINE, SUSPECT, Passage, Role, Syntax, names_something, prose, unwrapped

_QUOTED = re.compile(r"""[A-Za-z0-9@$]{0,3}#*("{3}|'{3}|["'`])(.*)\1#*\s*""", re.DOTALL)
_COMMENT = re.compile(r"""[ \t]*(?:<!--|[#/*;%]+[!<:]?|--+|\(\*|\{[-#]|')?(.*?)(?:\*+/|-->|\*\)|[-#]\})?""")
# What lies between two strings that make one sentence.
_JOINED = re.compile(r"[\s+.\\]*")
# What stands before a string that is printed, logged, raised or called a message. gettext's `_()` is not
# here, because it takes a key.
_PRINTS = re.compile(
    r"""(?: \b(?:e?print(?:f|ln)?!?|Print(?:f|ln)?|puts|echo|WriteLine|alert|confirm)
          | \b(?i:log|logger|logging|console|messages)\.\w+
          | (?:Error|Exception|Warning)
          | (?i:message|msg)["']?[ ]*(?:=>?|:=?)
        )\s*+\(?\s*+\Z""",
    re.VERBOSE,
)
# An assignment, a pair, an item of a list or a return. A bracket straight after a name is a subscript.
_STORES = re.compile(r"(?:(?<![=!<>])=>?|[:,{]|(?<![\w\])])\[|\breturn)\s*+\Z")
_COMPARED_NEXT = re.compile(r"\s*+(?:[=!]=|(?:not )?in\b|\.equals)")
# Further than anyone indents.
_NEAR = 200


def _kind(token: Any) -> str:
    if token[:2] == ("Literal", "String"):
        return "docstring" if token[2:3] == ("Doc",) else "string"
    if token[:1] == ("Comment",) and token[1:2] not in (("Preproc",), ("PreprocFile",)):
        return "comment"
    return "name" if token[:1] == ("Name",) else "other"


def _runs(text: str, lexer: Any) -> Iterator[tuple[str, int, int]]:
    """Each run of tokens of one kind, with its place."""
    # Lexers expect LF, and one at the end. The swap keeps every offset.
    source = text.replace("\r\n", " \n").replace("\r", "\n") + "\n"
    position = 0
    for kind, tokens in groupby(lexer.get_tokens_unprocessed(source), key=lambda token: _kind(token[1])):
        run = "".join(token[2] for token in tokens)
        if not source.startswith(run, position):
            return  # The lexer has dropped something. The rest is read as an unknown syntax.
        yield kind, position, min(position + len(run), len(text))
        position += len(run)


def _passages(text: str, lexer: Any) -> Iterator[Passage]:
    runs = [
        (kind, start, end)
        for kind, start, end in _runs(text, lexer)
        if kind in ("comment", "docstring") or (kind != "other" and SUSPECT.search(text, start, end))
    ]
    for index, (kind, start, end) in enumerate(runs):
        if kind == "name":
            yield Passage(start, end, key=True)
        elif kind == "comment":
            for line in LINE.finditer(text, start, end):
                if body := _COMMENT.fullmatch(text, line.start(), line.start() + len(line[0].rstrip())):
                    yield from prose(
                        text, Passage(*body.span(1), reserved="*/", role=Role.PROSE), labelled=True
                    )
        elif quoted := _QUOTED.fullmatch(text, start, end):
            near = runs[max(index - 1, 0) : index + 2]
            joined = any(
                left[0] == right[0] and _JOINED.fullmatch(text, left[2], right[1])
                for left, right in pairwise(near)
            )
            key = names_something(text, end) and not text.endswith(("= ", "in "), 0, start)
            reserved = quoted[1][0] + "{}$"
            role = Role.PROSE if kind == "docstring" else _role(text, start, end)
            model = Passage(
                *quoted.span(2), escapes.BACKSLASH, key, not joined, reserved, literal=True, role=role
            )
            if "\n" in quoted[2] or "\r" in quoted[2]:
                yield from prose(text, model._replace(within=quoted.span(2)), labelled=True)
            else:
                yield unwrapped(text, model)


def _role(text: str, start: int, end: int) -> Role:
    """What the program does with a string, as far as the tokens on either side of it show."""
    before = text[max(start - _NEAR, 0) : start]
    if _COMPARED_NEXT.match(text, end):
        return Role.CODE
    if _PRINTS.search(before):
        return Role.MESSAGE
    return Role.CONSTANT if _STORES.search(before) else Role.CODE


def _outline(text: str, lexer: Any) -> list[str]:
    """The kinds of the runs, with the ASCII of all that is neither string nor comment."""
    return [
        kind if kind in ("string", "docstring", "comment") else re.sub("[^!-~]+", "", text[start:end])
        for kind, start, end in _runs(text, lexer)
        if not SUSPECT.search(text, start, end) or kind != "other"
    ]


def _syntax(find_lexer: Callable[[], Any]) -> Syntax:
    lexer = cache(find_lexer)
    return Syntax(
        lambda text: _passages(text, lexer()),
        outline=lambda text: _outline(text, lexer()),
        slow=True,
        markup=True,
    )


@cache
def _aliases() -> dict[str, list[str]]:
    """Pygments' lexers by file pattern. Its own search compiles every pattern, which doubles start-up."""
    from pygments.lexers import get_all_lexers

    found: dict[str, list[str]] = {}
    for _, aliases, patterns, _ in get_all_lexers(plugins=False):
        for pattern in patterns:
            found.setdefault(pattern, []).extend(aliases[:1])
    return found


def _lexer(alias: str) -> Any:
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return get_lexer_by_name(alias)
    except ClassNotFound:
        return get_lexer_by_name("text")


@cache
def named(language: str) -> Syntax:
    return _syntax(lambda: _lexer(language))


@cache
def for_pattern(pattern: str) -> Syntax:
    """The syntax of files like `*.py` or `Makefile`. One that Pygments lacks has no strings or comments."""

    def find() -> Any:
        lexers = map(_lexer, _aliases().get(pattern) or ["text"])
        return max(lexers, key=lambda lexer: (pattern[2:] in lexer.aliases, lexer.priority))

    return _syntax(find)
