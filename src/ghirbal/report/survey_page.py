"""A survey as one self-contained page."""

from collections.abc import Iterable
from typing import Any

import htpy as h
from markupsafe import Markup

from ghirbal.report import html, page
from ghirbal.report.survey import Surveyed, SurveyReport
from ghirbal.report.text import counted, percent

# With these the page stays under 5 MB for a survey of the whole Hub. The JSON report holds everything.
_ROWS = 2000
_SHORT = 120
_EVIDENCE_BYTES = 1_500_000
_EXAMPLES = 2


def render(report: SurveyReport) -> str:
    coverage = [
        ("read", "A sample of it was examined.", len(report.having("read")), True),
        ("unreadable", "Asking again would not help.", len(report.having("unreadable")), False),
        ("not reached yet", "Nothing is known of it yet.", len(report.having("not_reached")), False),
    ]
    return html.document(
        "survey",
        report.verdict,
        html.sentences(report.notes),
        html.section("Coverage", html.bars(coverage, len(report.datasets))),
        _read(report),
        _evidence(report.damaged),
        _gaps("Unreadable", report.having("unreadable"), report.causes("unreadable")),
        _gaps("Not reached yet", report.having("not_reached"), report.causes("not_reached")),
        bool(said := list(_shortfalls(report.datasets)))
        and html.section("Read in part", html.sentences(said)),
    )


def _downloads(dataset: Surveyed) -> html.Figure:
    return html.Figure(dataset.downloads or 0, "?" if dataset.downloads is None else f"{dataset.downloads:,}")


def _read(report: SurveyReport) -> h.Node:
    def row(dataset: Surveyed) -> tuple[Any, ...]:
        share, rarest = dataset.damaged_rows / dataset.rows, dataset.rarest_defect or 0
        return (
            html.label(dataset.name, _SHORT),
            html.Figure(share, percent(share) if dataset.fields else "no text"),
            ", ".join(dataset.rules),
            dataset.rows,
            dataset.fields,
            _downloads(dataset),
            html.Figure(rarest, f"1 in {1 / rarest:,.0f}" if rarest else "all read"),
            (dataset.revision or "")[:7],
        )

    header = ("dataset", "damaged", "rules", "rows", "fields", "downloads", "rarest caught", "revision")
    rows = [*map(row, report.damaged), *(row(one) for one in report.having("read") if not one.damaged_rows)]
    return bool(rows) and html.section("Read", html.table(header, rows, sortable=True, most=_ROWS))


def _evidence(damaged: list[Surveyed]) -> h.Node:
    cards: list[h.Node] = []
    size = 0
    for dataset in damaged:
        interval = dataset.interval and " to ".join(map(percent, dataset.interval))
        card = h.details(open=not cards)[
            h.summary[html.label(dataset.name), f" · {counted(dataset.damaged_rows, 'damaged row')}"],
            h.p[html.label(dataset.verdict or "")],
            bool(interval and dataset.rarest_defect) and h.p(".soft")[f"95% interval: {interval}."],
            [
                (
                    h.h3[rule],
                    page.evidence(max(dataset.evidence[rule], key=lambda one: one["rows"]), _EXAMPLES),
                )
                for rule in dataset.rules
            ],
        ]
        rendered = Markup(str(card))
        size += len(rendered.encode())
        if size > _EVIDENCE_BYTES:
            cards.append(h.p(".soft")[f"The JSON report lists {len(damaged) - len(cards):,} more."])
            break
        cards.append(rendered)
    return bool(cards) and html.section("The evidence", cards)


def _gaps(title: str, datasets: list[Surveyed], causes: dict[str, int]) -> h.Node:
    rows = [(html.label(one.name, _SHORT), one.cause, _downloads(one), one.detail or "") for one in datasets]
    listed = html.table(("dataset", "cause", "downloads", "detail"), rows, sortable=True)
    by_cause = html.table(("cause", "datasets"), list(causes.items()))
    return bool(rows) and html.section(title, by_cause, h.details[h.summary["Each dataset"], listed])


def _shortfalls(datasets: list[Surveyed]) -> Iterable[str]:
    return (f"{dataset.name}: {said}" for dataset in datasets for said in dataset.shortfalls)
