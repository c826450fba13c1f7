"""The documents that a page shows of each decision, with what counted against each."""

from collections.abc import Iterator, Mapping
from typing import Any

import htpy as h

from ghirbal.decisions import KEPT
from ghirbal.report import html, wording
from ghirbal.report.results import Report
from ghirbal.report.text import counted


def sections(report: Report) -> h.Node:
    # The page's other parts show rows too, and no row stands under two headings.
    elsewhere = set(_places({key: value for key, value in vars(report).items() if key != "examples"}))
    names = sorted(report.examples, key=lambda name: -report.decisions[name])

    def section(title: str, kept: bool) -> h.Node:
        chosen = [name for name in names if (name in KEPT) == kept]
        groups = [_decision(report, name, elsewhere, opened=name == chosen[0]) for name in chosen]
        return bool(groups) and html.section(title, groups)

    return [section("Dropped documents", kept=False), section("Kept documents", kept=True)]


def _places(value: Any) -> Iterator[tuple[str, int]]:
    if isinstance(value, dict) and "file" in value and isinstance(value.get("row"), int):
        yield value["file"], value["row"]
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _places(item)


def _decision(report: Report, name: str, elsewhere: set[tuple[str, int]], *, opened: bool) -> h.Node:
    titles = {
        "random": "Picked at random",
        "borderline": f"Closest to being {'dropped' if name in KEPT else 'kept'}",
    }
    lists = {
        title: [one for one in report.examples[name][kind] if (one["file"], one["row"]) not in elsewhere]
        for kind, title in titles.items()
    }
    return h.details(open=opened)[
        h.summary[
            h.span(".name")[name], f" · {counted(report.decisions[name], 'row')} · {report.meanings[name]}"
        ],
        [
            (h.h3[title], [_document(one, name in KEPT) for one in some])
            for title, some in lists.items()
            if some
        ],
        not any(lists.values()) and h.p(".soft")["Its rows are shown in other parts of this page."],
    ]


def _document(example: Mapping[str, Any], kept: bool) -> h.Node:
    why = "; ".join(
        f"{one['label']} {'missing' if one['value'] is None else format(one['value'], '.4g')} "
        f"(threshold {one['threshold']:g})"
        for one in example["why"]
    )
    why = "dropped for its site" if example.get("by_site") else why
    damage = [(f" · {rule}: ", html.label(evidence)) for rule, evidence in sorted(example["damage"].items())]
    clues = [
        h.li[
            html.arabic(clue["text"]),
            " ",
            html.label(clue["gloss"]),
            f" ×{clue['times']:,}" * (clue["times"] > 1),
        ]
        for clue in example["clues"]
    ]
    return h.div(".example")[
        h.p(".soft")[
            html.label(wording.place(dict(example))), why and f" · {'closest check: ' * kept}{why}", damage
        ],
        bool(clues) and h.ul(".clues")[clues],
        html.arabic(example["text"]) if example["text"] else h.p["(no text)"],
    ]
