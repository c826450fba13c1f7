"""What a report shows of web pages: their removed lines struck out, and the sites that lose and keep most."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import htpy as h

from ghirbal.report import html, wording
from ghirbal.report.results import Report
from ghirbal.report.text import counted, percent

_PAGES = 4
_SITES = 10


def sections(report: Report) -> h.Node:
    stripped = _stripped(report.pages.get("examples", []), is_preview=bool(report.sample))
    return [stripped, _sites(report.pages.get("sites", []))]


def _stripped(examples: Sequence[Mapping[str, Any]], *, is_preview: bool) -> h.Node:
    about = "Kept pages, picked at random. Removed lines are struck out."
    about += "" if is_preview else " changes/ lists them all."
    pages = [
        h.details(open=not place)[
            h.summary[html.label(wording.place(dict(example)))],
            map(_passage, example["passages"]),
            bool(example["more_passages"]) and h.p(".soft")["The rest of the page is not shown."],
        ]
        for place, example in enumerate(examples[:_PAGES])
    ]
    return bool(pages) and html.section("Removed lines", h.p(".soft")[about], pages)


def _passage(passage: Mapping[str, Any]) -> h.Node:
    outcome = "removed" if passage["removed"] else "kept"

    def lines(texts: Sequence[str]) -> Iterator[h.Node]:
        return (h.del_[html.arabic(text)] if passage["removed"] else html.arabic(text) for text in texts)

    between = passage["between"] > 0 and h.p(".soft")[f"{counted(passage['between'], 'more line')} {outcome}"]
    return h.div(class_=["passage", outcome])[
        h.span(".soft")[outcome], h.div[lines(passage["first"]), between, lines(passage["last"])]
    ]


def _sites(sites: Sequence[Mapping[str, Any]]) -> h.Node:
    def table(title: str, ranked: list[Mapping[str, Any]]) -> h.Node:
        rows = [
            (
                *(site[name] for name in ("site", "rows", "kept_rows")),
                site["bytes"] - min(site["kept_bytes"], site["bytes"]),
                site["kept_bytes"],
                html.Figure(0, percent(site["kept_bytes"], site["bytes"])),
            )
            for site in ranked[:_SITES]
        ]
        return h.h3[title], html.table(
            ("site", "rows", "rows kept", "bytes lost", "bytes kept", "share kept"), rows
        )

    about = (
        f"Of the {counted(len(sites), 'site')} with the most pages. A site loses the lines that are removed "
        "from its pages, and the pages that are dropped."
    )
    return bool(sites) and html.section(
        "Sites",
        h.p(".soft")[about],
        table("Those that lose most", sorted(sites, key=lambda site: site["kept_bytes"] - site["bytes"])),
        table("Those that keep most", sorted(sites, key=lambda site: -site["kept_bytes"])),
    )
