"""The pieces that pages are made of. htpy escapes every string, so no text can become markup."""

import base64
import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import htpy as h
from markupsafe import Markup

from ghirbal import __version__
from ghirbal.damage import characters
from ghirbal.report.text import percent, size
from ghirbal.report.visible import HIDDEN, visible

_SORT = """
for (const head of document.querySelectorAll("th:has(button)")) head.onclick = () => {
  const way = head.ariaSort === "descending" ? 1 : -1, body = head.closest("table").tBodies[0];
  for (const other of head.parentNode.children) other.ariaSort = null;
  head.ariaSort = way > 0 ? "ascending" : "descending";
  const key = ({cells: {[head.cellIndex]: cell}}) => cell.dataset.key ? +cell.dataset.key : cell.textContent;
  body.append(...[...body.rows].sort((a, b) => way * (key(a) > key(b) ? 1 : key(a) < key(b) ? -1 : 0)));
};
"""
# The page may load nothing, and run nothing but the script above.
_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    f"script-src 'sha256-{base64.b64encode(hashlib.sha256(_SORT.encode()).digest()).decode()}'"
)
# With the caps on examples and rows, these keep a page under 5 MB whatever the corpus holds.
_LONGEST_LABEL = 400
MOST_ROWS = 200


class Figure(NamedTuple):
    """A table cell that sorts by `key` and shows `text`."""

    key: float
    text: str


def document(command: str, verdict: str, *sections: h.Node) -> str:
    head = h.head[
        h.meta(charset="utf-8"),
        h.meta({"http-equiv": "Content-Security-Policy"}, content=_POLICY),
        h.meta(name="viewport", content="width=device-width, initial-scale=1"),
        h.link(rel="icon", href="data:,"),
        h.title[f"ghirbal {command}"],
        h.style[Markup(Path(__file__).with_name("page.css").read_text(encoding="utf-8"))],
    ]
    first, stop, rest = verdict.partition(". ")
    top = h.header[
        h.p(".soft")[f"ghirbal {command} · version {__version__}"],
        h.h1[label(first + stop)],
        rest and h.p[label(rest, 3 * _LONGEST_LABEL)],
    ]
    return str(h.html(lang="en")[head, h.body[top, h.main[sections], h.script[Markup(_SORT)]]]) + "\n"


def label(text: str, longest: int = _LONGEST_LABEL) -> h.Node:
    """Left-to-right text that may hold a user's file or column name."""
    shown = visible(text[:longest]) + "…" * (len(text) > longest)
    return shown if shown.isascii() else h.bdi(dir="ltr")[shown]


def section(title: str, *content: h.Node) -> h.Node:
    return h.section[h.h2[title], content]


def sentences(said: Sequence[str]) -> h.Node:
    return bool(said) and h.ul[(h.li[label(sentence)] for sentence in said[:MOST_ROWS])]


def arabic(text: str, marks: Iterable[Sequence[int]] = ()) -> h.Node:
    """Corpus text: right to left, isolated, with invisible characters spelled out and `marks` highlighted."""
    pieces: list[h.Node] = []
    at = 0
    for start, end in marks:
        title = named(text[start]) if end - start == 1 else None
        pieces += [_spelled(text[at:start]), h.mark(title=title)[_spelled(text[start:end])]]
        at = end
    return h.bdi(".arabic", dir="rtl", lang="ar")[pieces, _spelled(text[at:])]


def named(char: str) -> str:
    return f"U+{ord(char):04X} {characters.name(char)}"


def _spelled(text: str) -> Iterator[h.Node]:
    at = 0
    for found in HIDDEN.finditer(text):
        yield text[at : found.start()]
        yield " ↵ " if found[0] == "\n" else h.bdi(".hidden")[f"U+{ord(found[0]):04X}"]
        at = found.end()
    yield text[at:]


def table(
    header: Sequence[str], rows: Sequence[Sequence[Any]], *, sortable: bool = False, most: int = MOST_ROWS
) -> h.Node:
    def cell(value: Any) -> h.Node:
        if isinstance(value, int):
            value = Figure(value, f"{value:,}")
        if isinstance(value, Figure):
            return h.td(".figure", data_key=str(value.key) if sortable else None)[value.text]
        return h.td[label(value) if isinstance(value, str) else value]

    numeric = [isinstance(value, int | Figure) for value in rows[0]] if rows else [False] * len(header)
    heads = (
        h.th(class_={"figure": right})[h.button[name] if sortable else name]
        for name, right in zip(header, numeric, strict=True)
    )
    body = h.tbody[(h.tr[map(cell, row)] for row in rows[:most])]
    more = len(rows) > most and h.p(".soft")[f"The JSON report lists {len(rows) - most:,} more."]
    return [h.div(".scroll")[h.table[h.thead[h.tr[heads]], body]], more]


def bars(
    rows: Iterable[tuple[str, str, int, bool]], total: int, sizes: Mapping[str, int] | None = None
) -> h.Node:
    """A bar for each (name, meaning, count, whether it is good). `sizes` are bytes by name."""

    def figures(name: str, count: int) -> Iterator[h.Node]:
        yield h.div[f"{count:,}", h.small[percent(count, total)]]
        if sizes:
            yield h.div[
                name in sizes and (size(sizes[name]), h.small[percent(sizes[name], sum(sizes.values()))])
            ]

    return h.div(".card.bars")[
        (
            (
                h.div[h.span(".name")[name], h.small[meaning]],
                h.div(".track")[
                    count > 0 and h.div(class_=["bar", good and "good"], style=f"width:{count / total:.2%}")
                ],
                h.div(".figure")[figures(name, count)],
            )
            for name, meaning, count, good in rows
        )
    ]
