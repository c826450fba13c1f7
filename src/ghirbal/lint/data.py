"""Where the text is in JSON, notebooks, gettext catalogues, tables, YAML and key-value files."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ghirbal.keys import is_key_name
from ghirbal.lint import code, escapes
from ghirbal.lint.documents import MARKDOWN
from ghirbal.lint.passages import LINE, SUSPECT, UNKNOWN, Passage, Role, Syntax, prose, unwrapped

_BODY = r'[^"\\\r\n]*+(?:\\.[^"\\\r\n]*+)*+'
# A string that is never closed matches too, so that the search does not start again at each quote inside it.
_STRING = re.compile(rf'"({_BODY})(?:(")(\s*:)?)?')


def _json(text: str) -> Iterator[Passage]:
    name = None
    for string in _STRING.finditer(text):
        start, end = string.span(1)
        if SUSPECT.search(text, start, end):
            key = bool(string[3] or (name and is_key_name(name[1])))
            passage = Passage(start, end, escapes.JSON, key=key, whole=bool(string[2]), role=Role.FIELD)
            yield unwrapped(text, passage) if text[start] == "<" else passage
        name = string if string[3] else None


_SOURCE = re.compile(rf'"source"\s*:\s*(?:\[\s*\]|\[\s*"((?:{_BODY}"\s*,\s*")*+{_BODY})"\s*\]|"({_BODY})")')


def _notebook(text: str) -> Iterator[Passage]:
    try:
        notebook = json.loads(text)
        language = code.named(notebook.get("metadata", {}).get("language_info", {}).get("name", "python"))
        kinds = {
            "".join(cell["source"]): {"code": language, "markdown": MARKDOWN}.get(cell["cell_type"], UNKNOWN)
            for cell in notebook["cells"]
        }
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        kinds = {}  # Not a notebook after all: every string is still read, as text of an unknown syntax.
    position = 0
    for string in _STRING.finditer(text):
        if string.start() < position:
            continue
        if cell := _SOURCE.match(text, string.start()):
            position = cell.end()
            if cell.lastindex:
                spelling = escapes.JSON_LINES_OF_A_CELL
                inner = kinds.get(spelling.decode(cell[cell.lastindex]), UNKNOWN)
                yield Passage(*cell.span(cell.lastindex), spelling, inner=inner)
        else:
            # Outputs are what a program printed: tables, reprs and markup.
            yield Passage(*string.span(1), escapes.JSON, key=bool(string[3]), inner=UNKNOWN)


_ENTRY = re.compile(
    rf"(?<![^\r\n])[ \t]*(?:#~[ \t]*)?(msg\w+)(?:\[[0-9]+\])?[ \t]*"
    rf'"({_BODY}(?:"[ \t]*(?:\r\n?|\n)[ \t]*(?:#~[ \t]*)?"{_BODY})*+)"'
)


def _gettext(text: str) -> Iterator[Passage]:
    for entry in _ENTRY.finditer(text):
        yield Passage(*entry.span(2), escapes.GETTEXT, key=entry[1] != "msgstr", role=Role.MESSAGE)


_DELIMITERS = ",;\t|"
# Enough rows to outvote a title above the header.
_HEAD = 65_536


def _table(text: str, delimiter: str | None = None) -> Iterator[Passage]:
    if not delimiter:
        rows = LINE.findall(re.sub(r'"[^"]*"', "", text[:_HEAD]))
        delimiter = max(_DELIMITERS, key=lambda mark: sum(mark in row for row in rows))
    mark = re.escape(delimiter)
    first_row = LINE.search(text)
    # A first row with several fields and no number names the columns.
    named = first_row and delimiter in first_row[0] and not re.search("[0-9]", first_row[0])
    header = first_row.end() if first_row and named else 0
    for field in re.finditer(rf' *"((?:[^"]++|"")*+)"(?= *(?:[{mark}\r\n]|\Z))|[^{mark}\r\n]+', text):
        if field.lastindex:
            yield Passage(*field.span(1), escapes.DOUBLED_QUOTE, key=field.start() < header, role=Role.FIELD)
        else:
            passage = Passage(
                *field.span(), key=field.start() < header, reserved=_DELIMITERS + '"', role=Role.FIELD
            )
            yield unwrapped(text, passage)


_PAIR = re.compile(
    r"""[ \t]*+(?:[#;!]+(?P<comment>.*)
      | \[(?P<section>.*)\][ \t]*
      | (?P<key>(?:"[^"]*"|\\.|[^=:\\])*+)[=:][ \t]*(?:"(?P<quoted>.*)"[ \t;]*|(?P<bare>.*)))""",
    re.VERBOSE,
)
_REMARK = re.compile(r"[ \t][#;]")


def _pairs(text: str) -> Iterator[Passage]:
    for line in LINE.finditer(text):
        if not (pair := _PAIR.fullmatch(text, *line.span())):
            continue
        for part in ("section", "key"):
            if pair[part]:
                yield Passage(*pair.span(part), escapes.BACKSLASH, key=True)
        if pair["comment"]:
            yield from prose(text, Passage(*pair.span("comment"), role=Role.PROSE), labelled=True)
        elif pair["quoted"]:
            yield Passage(*pair.span("quoted"), escapes.BACKSLASH, reserved='"', role=Role.FIELD)
        elif pair["bare"]:
            remark = _REMARK.search(text, *pair.span("bare"))
            end = remark.start() if remark else pair.end("bare")
            bare = Passage(pair.start("bare"), end, escapes.BACKSLASH, reserved="#;\"'", role=Role.FIELD)
            yield unwrapped(text, bare)


# PyYAML looks at every open bracket for each token. Real files nest a few levels deep.
_DEEPEST_YAML = 100
_YAML_COMMENT = re.compile(r"#+([^\r\n]*)")


def _yaml_tokens(text: str) -> list[Any]:
    """No token where it cannot be scanned, which most often means a template. That is an unknown syntax."""
    import yaml

    tokens, depth = [], 0
    try:
        for token in yaml.scan(text):
            depth += isinstance(token, yaml.FlowSequenceStartToken | yaml.FlowMappingStartToken)
            depth -= isinstance(token, yaml.FlowSequenceEndToken | yaml.FlowMappingEndToken)
            if depth > _DEEPEST_YAML:
                return []
            tokens.append(token)
    except (yaml.YAMLError, ValueError, OverflowError):  # The last two are for an escape past U+10FFFF.
        return []
    return tokens


def _yaml(text: str) -> Iterator[Passage]:
    key, end = False, 0
    for token in _yaml_tokens(text):
        for comment in _YAML_COMMENT.finditer(text, end, token.start_mark.index):
            yield from prose(text, Passage(*comment.span(1), role=Role.PROSE), labelled=True)
        start, end = token.start_mark.index, token.end_mark.index
        field = Passage(start, end, role=Role.FIELD, within=(start, end - 1))
        if token.id == "<scalar>" and token.style in ("|", ">"):
            header = LINE.match(text, start)
            yield from prose(
                text, field._replace(start=header.end() if header else start, whole=token.style == "|")
            )
        elif token.id == "<scalar>":
            whole = token.start_mark.line == token.end_mark.line
            if token.plain:
                yield field._replace(key=key, whole=whole, reserved=":#,[]{}&*|>'\"%@`")
            else:
                spelling = escapes.BACKSLASH if token.style == '"' else escapes.DOUBLED_APOSTROPHE
                yield field._replace(start=start + 1, end=end - 1, escapes=spelling, key=key, whole=whole)
        key = token.id == "?"


JSON = Syntax(_json)
NOTEBOOK = Syntax(_notebook, markup=True)
GETTEXT = Syntax(_gettext, blocks=True)
CSV = Syntax(_table)
TSV = Syntax(lambda text: _table(text, "\t"))
PAIRS = Syntax(_pairs)
YAML = Syntax(_yaml, outline=lambda text: [token.id for token in _yaml_tokens(text)], slow=True)
