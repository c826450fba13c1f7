"""A report's duplicates, for the terminal and for the page."""

import re
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from typing import Any

import htpy as h

from ghirbal.report import html, wording
from ghirbal.report.text import counted, percent, table
from ghirbal.report.visible import visible

_OVERLAPS = 10  # in the terminal


def _removed(found: Mapping[str, Any]) -> str:
    if not found["rows"]:
        return f"No duplicates in the {counted(found['bytes_compared'], 'byte')} of text compared."
    return (
        f"Duplicates: {counted(found['rows'], 'row')} and {counted(found['bytes'], 'byte')} of text, "
        f"{percent(found['bytes'], found['bytes_compared'])} of the text compared. "
        f"Word for word like the kept copy: {counted(found['same_key'], 'row')}."
    )


def _groups(found: Mapping[str, Any]) -> list[tuple[str, int]]:
    def sizes(low: int, high: int | None) -> str:
        return f"{low:,} or more" if high is None else f"{low:,}" + f" to {high:,}" * (high > low)

    return [(sizes(one["from"], one["to"]), one["groups"]) for one in found["groups"]]


def _overlap(found: Mapping[str, Any]) -> list[tuple[str, str, int]]:
    rows = [(one["dropped_from"], one["kept_in"], one["rows"]) for one in found["overlap"]]
    return sorted(rows, key=lambda row: -row[2]) if any(own != kept for own, kept, _ in rows) else []


def text(found: Mapping[str, Any]) -> Iterator[str]:
    yield _removed(found)
    if groups := _groups(found):
        yield table([("documents in a group", "groups"), *groups], right=(1,))
    if overlap := [(visible(own), visible(kept), rows) for own, kept, rows in _overlap(found)[:_OVERLAPS]]:
        yield table([("dropped from", "as a copy of a row in", "rows"), *overlap], right=(2,))


def section(found: Mapping[str, Any]) -> h.Node:
    about = (
        "The start of each document, with the words that differ marked. The least alike come first, and the "
        "rest are picked at random. Marks, punctuation and spelling variants do not count against a pair."
    )
    return html.section(
        "Duplicates",
        h.p[_removed(found)],
        bool(found["groups"]) and html.table(("documents in a group", "groups"), _groups(found)),
        bool(_overlap(found))
        and html.table(("dropped from", "as a copy of a row in", "rows"), _overlap(found)),
        bool(found["pairs"]) and [h.h3["Pairs"], h.p(".soft")[about], map(_pair, found["pairs"])],
    )


def _pair(pair: Mapping[str, Any]) -> h.Node:
    documents = pair["kept"], pair["dropped"]
    marks = differences(*(one["text"] for one in documents))
    sides = (
        h.div[h.p(".soft")[f"{role}: ", html.label(wording.place(one))], html.arabic(one["text"], spans)]
        for role, one, spans in zip(("kept", "dropped"), documents, marks, strict=True)
    )
    return h.div(".example")[h.p[f"{percent(pair['similarity'])} alike"], h.div(".sides")[sides]]


def differences(first: str, second: str) -> list[list[tuple[int, int]]]:
    """For each text, the spans of the words that the other lacks."""
    words = [list(re.finditer(r"\S+", one)) for one in (first, second)]
    matcher = SequenceMatcher(None, [word[0] for word in words[0]], [word[0] for word in words[1]], False)
    spans: list[list[tuple[int, int]]] = [[], []]
    for change, *ends in matcher.get_opcodes():
        for side, (start, stop) in enumerate((ends[:2], ends[2:])):
            if change != "equal" and start < stop:
                spans[side].append((words[side][start].start(), words[side][stop - 1].end()))
    return spans
