"""A result as one self-contained page, for a reader who may not read Arabic."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import htpy as h

from ghirbal.damage import RULES
from ghirbal.decisions import KEPT
from ghirbal.report import duplicates, html, pages, samples, site_evidence, wording
from ghirbal.report.results import AuditReport, Report, Result
from ghirbal.report.text import counted, percent

_COLUMNS = 4  # with evidence, for each rule
_CHARACTERS = 8
_EXAMPLES = 4
# The histograms' drawing area.
_WIDTH, _HEIGHT = 280, 70

# A corpus may have a million, and the JSON report lists them all.
_FILES = 1000


def render(report: Result) -> str:
    sections: list[h.Node] = [html.sentences(wording.notes(report))]
    if not report.complete:
        sections.append(
            h.div(".card.alert")[h.strong[wording.unread(report)], html.sentences(wording.problems(report))]
        )
    if isinstance(report, AuditReport):
        sections += [_rates(report), _columns(report), _damage(report), _deliberate(report), _tokens(report)]
    elif isinstance(report, Report) and report.command in ("clean", "dedup"):
        sections += [
            _decisions(report),
            site_evidence.section(report.site_evidence) if report.site_evidence else None,
            pages.sections(report),
            duplicates.section(report.duplicates) if report.duplicates else None,
            _signals(report),
            samples.sections(report),
            _damage(report),
            _settings(report),
        ]
    else:
        sections += [_rates(report), _damage(report)]
    return html.document(report.command, wording.headline(report), sections)


def _decisions(report: Report) -> h.Node:
    order = sorted(report.meanings, key=lambda name: (name not in KEPT, -report.decisions[name]))
    rows = [(name, report.meanings[name], report.decisions[name], name in KEPT) for name in order]
    rows += [("unreadable", "Could not be parsed, and set aside.", report.unreadable, False)] * bool(
        report.unreadable
    )
    about = bool(report.text_bytes) and h.p(".soft")["Rows, and the bytes of their text as it was read."]
    return html.section("Decisions", about, html.bars(rows, report.rows, report.text_bytes))


def _signals(report: Report) -> h.Node:
    about = (
        "Every row, by each value that the filter measured. The dashed line is the threshold, and colour "
        "marks the side that counts. Heights are logarithmic, and the last bar holds all that is higher."
    )
    figures = h.div(".grid")[map(_histogram, report.signals.values())]
    return bool(report.signals) and html.section("Signals", h.p(".soft")[about], figures)


def _histogram(signal: Mapping[str, Any]) -> h.Node:
    bins, width, threshold = signal["bins"], signal["bin_width"], signal["threshold"]
    step, tallest, line = _WIDTH / len(bins), math.log1p(max(bins)), threshold / width
    rescue = signal["decision"] in KEPT
    shapes: list[h.Node] = []
    for place, rows in enumerate(bins):
        if rows:
            height = _HEIGHT * math.log1p(rows) / tallest
            box = {"x": place * step, "y": _HEIGHT - height, "width": step * 0.85, "height": height}
            fails = (place + 0.5 < line) == signal["drops_below"]
            side = {"good": not fails} if rescue else {"fails": fails}
            tip = h.title[f"from {place * width:.3g}: {counted(rows, 'row')}"]
            shapes.append(h.rect({key: f"{value:.1f}" for key, value in box.items()}, class_=side)[tip])
    x, base = f"{line * step:.1f}", _HEIGHT + 12
    shapes += [
        h.line(x1=x, x2=x, y1=0, y2=_HEIGHT),
        h.text(x=0, y=base)["0"],
        h.text(x=_WIDTH, y=base, text_anchor="end")[
            f"{(len(bins) - 1) * width:,.{0 if width >= 1 else 2}f}+"
        ],
    ]
    when = f"under {threshold:g}" if signal["drops_below"] != rescue else f"{threshold:g} or more"
    return h.figure[
        h.figcaption[signal["label"], h.small[f"{when}: counts towards {signal['decision']}"]],
        h.svg(viewBox=f"0 0 {_WIDTH} {base + 2}", role="img", aria_label=f"{signal['label']}, by rows")[
            shapes
        ],
    ]


def _rates(report: Result) -> h.Node:
    rows = [(rule, RULES[rule].finds, number, False) for rule, number in report.rules.items()]
    return bool(rows) and html.section("Rows with damage", html.bars(rows, report.rows - report.unreadable))


def _columns(report: AuditReport) -> h.Node:
    worst = sorted(report.columns.items(), key=lambda item: -item[1]["damaged_fields"])
    rows = [(path, one["fields"], one["damaged_fields"], one["verdict"]) for path, one in worst]
    files = [
        (name, one["rows"], one["damaged_rows"], html.Figure(share, percent(share)))
        for name, one in sorted(report.by_file.items(), key=lambda item: -item[1]["damaged_rows"])[:_FILES]
        for share in [one["damaged_rows"] / (one["rows"] or 1)]
    ]
    by_file = html.table(("file or split", "rows read", "damaged", "share"), files, sortable=True)
    return html.section(
        "Columns",
        html.table(("column", "fields", "damaged", "verdict"), rows),
        len(files) > 1
        and h.details[
            h.summary["By file" + f" (the worst {_FILES:,})" * (len(report.by_file) > _FILES)], by_file
        ],
    )


def _damage(report: Result) -> h.Node:
    cards = [
        h.div(".card")[
            h.h3[h.span(".name")[rule], f" · {counted(rows, 'row')}, {wording.rate(report, rule, rows)}"],
            h.p[
                RULES[rule].finds,
                " ",
                RULES[rule].harm,
                rule in report.notices and " This is not counted as damage.",
            ],
            map(evidence, sorted(report.evidence[rule], key=lambda found: -found["rows"])[:_COLUMNS]),
        ]
        for rule, rows in (report.rules | report.notices).items()
    ]
    about = "On screen, glyph forms look like the letters that they stand for. Code points tell them apart."
    return bool(cards) and html.section("The evidence", h.p(".soft")[about], cards)


def evidence(found: Mapping[str, Any], examples: int = _EXAMPLES) -> h.Node:
    """One rule in one column: its characters, and examples beside their repairs."""
    return [
        h.p[h.strong["In ", html.label(found["column"])], f": {wording.extent(dict(found))}."],
        bool(found["characters"]) and _characters(found["characters"], _CHARACTERS),
        [_repair(example) for example in found["examples"][:examples]],
    ]


def _repair(example: dict[str, Any]) -> h.Node:
    before, after = example["before"], example["after"]
    marked = list(dict.fromkeys(example["characters"]))
    names = ", ".join(map(html.named, marked[:3])) + f" and {len(marked) - 3} more" * (len(marked) > 3)
    return h.div(".example")[
        h.p(".soft")[html.label(wording.place(example)), " · ", html.label(example["evidence"])],
        h.div(".pair")[
            h.span(".soft")["before"],
            html.arabic(before, example["marks"]),
            h.span(".soft")["after"],
            h.span(".soft")["left as it is: the text proves no repair"]
            if after is None
            else html.arabic(after),
        ],
        names and h.p(".soft")[f"Marked: {names}"],
    ]


def _characters(characters: Sequence[Mapping[str, Any]], most: int) -> h.Node:
    rows = [
        (one["count"], f"{one['code_point']} {one['name']}", html.arabic(chr(int(one["code_point"][2:], 16))))
        for one in characters
    ]
    return html.table(("count", "character", ""), rows, most=most)


def _deliberate(report: AuditReport) -> h.Node:
    about = "These share a Unicode block with the glyph forms, but people type them on purpose."
    listed = _characters(report.deliberate, html.MOST_ROWS)
    return bool(report.deliberate) and html.section("Seen and passed", h.p(".soft")[about], listed)


def _tokens(report: AuditReport) -> h.Node:
    if not report.tokens:
        return None
    header = (
        "tokenizer",
        "damaged words",
        "unknown token",
        "identical",
        "other tokens",
        "tokens",
        "after repair",
    )
    rows = [
        (
            one.name,
            one.words,
            one.unknown,
            one.identical,
            one.changed,
            one.tokens_damaged,
            one.tokens_repaired,
        )
        for one in report.tokens.tokenizers
    ]
    missing = [f"{name} could not be loaded: {cause}" for name, cause in report.tokens.not_loaded.items()]
    return html.section("What it costs a tokenizer", html.table(header, rows), html.sentences(missing))


def _settings(report: Report) -> h.Node:
    rows = [(key, str(value)) for key, value in report.settings.items() if value is not None]
    return h.details[h.summary["Settings"], html.table(("setting", "value"), rows)]
