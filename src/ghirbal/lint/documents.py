"""Where the text is in Markdown, reStructuredText, markup and subtitles."""

import re
from collections.abc import Iterator

from ghirbal.lint import escapes
from ghirbal.lint.escapes import Escapes
from ghirbal.lint.passages import LINE, SUSPECT, Passage, Role, Syntax, prose, unwrapped

_MARKERS = re.compile(r"(?:[ \t]*(?:#{1,6} |>|[-*+] (?:\[[ xX]\] )?|[0-9]{1,9}[.)] ))*")
_EMPHASIS = re.compile(r"(\*{1,3}|_{1,3})[^*_]+\1")
_FENCE = re.compile(r"[ \t]*(```|~~~)")


def _markdown(text: str) -> Iterator[Passage]:
    fence = None
    for line in LINE.finditer(text):
        opening = _FENCE.match(line[0])
        if fence:
            fence = None if line[0].lstrip().startswith(fence) else fence
        elif opening or (line.start() == 0 and line[0] in ("---", "+++")):
            fence = opening[1] if opening else line[0]
        elif markers := _MARKERS.match(text, *line.span()):
            role = Role.CODE if line[0].startswith(("    ", "\t")) and not markers[0] else Role.PROSE
            for cell in prose(text, Passage(markers.end(), line.end(), reserved="*_`[]#", role=role)):
                emphasis = _EMPHASIS.fullmatch(text, cell.start, cell.end)
                width = len(emphasis[1]) if emphasis else 0
                yield cell._replace(start=cell.start + width, end=cell.end - width)


def _restructured(text: str) -> Iterator[Passage]:
    """What is indented is a literal block, a directive's body or a quotation."""
    for line in LINE.finditer(text):
        role = Role.CODE if line[0].startswith((" ", "\t", ">>>")) else Role.PROSE
        yield from prose(text, Passage(*line.span(), role=role), labelled=True)


_NODE = re.compile(
    r"""<!--(?P<comment>.*?)(?:-->|\Z)
      | <!\[CDATA\[(?P<data>.*?)(?:\]\]>|\Z)
      | <(?P<program>script|style)\b.*?(?:</(?P=program)>|\Z)
      | <\?.*?(?:\?>|\Z)
      | </?(?P<name>[^\W\d][\w:.-]*+)(?:"[^"<]*+"|'[^'<]*+'|[^<>"'])*+>""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_ATTRIBUTE = re.compile(r"""(?<![\w:.-])([\w:.-]++)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_REFERENCES = {"id", "name", "key", "for", "class", "href", "src", "action", "resname", "xlink:href"}
# Elements that stand inside a sentence. Any other one ends the passage.
_INLINE = {"a", "b", "i", "u", "em", "strong", "span", "font", "sub", "sup", "small", "mark", "code"}
_INLINE |= {"abbr", "bdi", "bdo", "q", "tspan", "xliff:g", "g", "x", "ph", "pc"}
# Elements that show their content as a sample.
_VERBATIM = {"pre", "samp", "kbd", "textarea"}
# An inline sample, or a piece of a template's program.
_SAMPLE = re.compile(r"</?code\b|\{[{%]", re.IGNORECASE)
# Attributes that are shown to the reader.
_SHOWN = {"title", "alt", "placeholder", "label", "aria-label"}


def _markup(text: str, spelling: Escapes, role: Role) -> Iterator[Passage]:
    """`role` is that of the text between the tags."""
    start, samples = 0, 0
    for node in _NODE.finditer(text):
        name = (node["name"] or "").lower()
        if name in _INLINE and not SUSPECT.search(node[0]):
            continue
        # A tag with text in an attribute has to be read by itself, and may cut a sentence in two.
        before = Passage(start, node.start(), spelling, whole=name not in _INLINE)
        yield from _text_nodes(text, before._replace(role=Role.CODE if samples else role))
        start = node.end()
        if name in _VERBATIM:
            samples = max(samples + (-1 if node[0][1] == "/" else 1), 0)
        if node["name"]:
            for attribute in _ATTRIBUTE.finditer(text, *node.span()):
                span = attribute.span(attribute.lastindex or 0)
                key, shown = (attribute[1].lower() in names for names in (_REFERENCES, _SHOWN))
                yield Passage(*span, spelling, key, reserved="\"'", role=role if shown else Role.CODE)
        elif node.lastgroup in ("comment", "data"):
            own = Role.PROSE if node.lastgroup == "comment" else role
            yield from prose(text, Passage(*node.span(node.lastgroup), reserved="-]", role=own))
    yield from _text_nodes(text, Passage(start, len(text), spelling, role=role))


def _text_nodes(text: str, model: Passage) -> Iterator[Passage]:
    for line in LINE.finditer(text, model.start, model.end):
        role = Role.CODE if _SAMPLE.search(line[0]) else model.role
        yield unwrapped(text, model._replace(start=line.start(), end=line.end(), role=role))


# The text is the tenth field of an event.
_EVENT = re.compile(r"(?:Dialogue|Comment):(?:[^,]*,){9}")
# Lyrics and MicroDVD put the time on the line of the text.
_TIMES = re.compile(r"(?:\[[0-9:.]+\]|\{[0-9]+\})*")


def _substation(text: str) -> Iterator[Passage]:
    for line in LINE.finditer(text):
        if event := _EVENT.match(text, *line.span()):
            yield unwrapped(text, Passage(event.end(), line.end(), escapes.SUBSTATION, role=Role.MESSAGE))


def _cues(text: str) -> Iterator[Passage]:
    for line in LINE.finditer(text):
        if "-->" not in line[0] and (times := _TIMES.match(text, *line.span())):
            yield from prose(text, Passage(times.end(), line.end(), role=Role.MESSAGE))


MARKDOWN = Syntax(_markdown, document=True, markup=True, blocks=True)
RESTRUCTURED = Syntax(_restructured, document=True, markup=True, blocks=True)
HTML = Syntax(lambda text: _markup(text, escapes.MARKUP, Role.PROSE), document=True, markup=True)
XML = Syntax(lambda text: _markup(text, escapes.XML, Role.FIELD), markup=True)
TIMED_TEXT = Syntax(lambda text: _markup(text, escapes.MARKUP, Role.MESSAGE), document=True, markup=True)
SUBSTATION = Syntax(_substation, document=True)
SUBTITLES = Syntax(_cues, document=True, blocks=True)
WEBVTT = SUBTITLES._replace(markup=True)
