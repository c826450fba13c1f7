"""The sites that were judged by their pages together, with samples to check them by."""

from collections.abc import Mapping
from typing import Any

import htpy as h

from ghirbal.report import html, wording
from ghirbal.report.text import counted, percent, table
from ghirbal.report.visible import visible

Fields = Mapping[str, Any]

_VERDICTS = {"spam": "spam", "catalog_mt": "translated catalog", "translated": "reads as translated"}
_ADVICE = "If a site here is sound, run again with --exempt-site and its name."
# The JSON and HTML reports hold the rest.
_IN_TERMINAL = 5


def section(found: Fields) -> h.Node:
    sites = [
        h.div(".card")[
            h.h3[html.label(site["site"]), f" · {_VERDICTS[site['decision']]}"],
            h.p(".soft")[
                f"About {percent(site['share'])} of its {counted(site['pages'], 'page')}. "
                f"{counted(site['dropped'], 'page')} would have passed alone."
            ],
            map(_sample, site["samples"]),
        ]
        for site in found["sites"]
    ]
    listed = f" The {len(sites):,} largest are listed." * (len(sites) < found["sites_judged"])
    notes = [f"{_total(found)}{listed} {_ADVICE}"] * bool(sites) + _cleared(found)
    title = "Sites judged translated or spam" if sites else "Site evidence"
    return bool(notes) and html.section(title, h.p(".soft")[" ".join(notes)], sites)


def terminal(found: Fields) -> str:
    rows = [
        (visible(site["site"]), site["pages"], percent(site["share"]), _VERDICTS[site["decision"]])
        for site in found["sites"][:_IN_TERMINAL]
    ]
    listed = [_total(found), table([("site", "pages", "share", ""), *rows], right=(1, 2))] if rows else []
    return "\n".join(listed + _cleared(found))


def _cleared(found: Fields) -> list[str]:
    pages = found.get("cleared")
    return [f"Native sites cleared {counted(pages, 'page')} that the scorer flags."] if pages else []


def _total(found: Fields) -> str:
    return (
        f"Site evidence found translation or spam on {counted(found['sites_judged'], 'site')}, and dropped "
        f"{counted(sum(found['dropped'].values()), 'page')} that would have passed alone."
    )


def _sample(sample: Fields) -> h.Node:
    about = [html.label(wording.place(dict(sample))), " · dropped for its site" * sample["dropped_by_site"]]
    return h.div(".example")[h.p(".soft")[about], html.arabic(sample["text"])]
