"""A result as terminal text."""

from collections.abc import Iterator
from typing import Any

from ghirbal.decisions import KEPT
from ghirbal.report import duplicates, site_evidence, wording
from ghirbal.report.results import AuditReport, Report, Result
from ghirbal.report.text import counted, percent, size, table
from ghirbal.report.visible import visible

# The JSON and HTML reports hold the rest.
_CHARACTERS = 5
_EXAMPLES = 2
_COLUMNS = 10
_PROBLEMS = 20


def render(report: Result) -> str:
    parts = [visible(wording.headline(report))]
    if isinstance(report, AuditReport):
        parts += _audit(report)
    elif isinstance(report, Report) and report.command in ("clean", "dedup"):
        parts += _decisions(report)
        parts += [site_evidence.terminal(report.site_evidence)] if report.site_evidence else ()
        parts += duplicates.text(report.duplicates) if report.duplicates else ()
    else:
        parts += _evidence(report)
    parts.append("\n".join(map(visible, [*wording.notes(report), *_run(report)])))
    return "\n\n".join(filter(None, parts))


def render_problems(report: Result) -> str:
    said = wording.problems(report)
    more = [f"The JSON report lists {len(said) - _PROBLEMS:,} more."] * (len(said) > _PROBLEMS)
    aside = f" See {report.output}/unreadable." if report.output and isinstance(report, Report) else ""
    last = wording.unread(report) + aside * bool(report.unreadable or report.unreadable_files)
    return "\n".join(map(visible, [*said[:_PROBLEMS], *more, last]))


def _decisions(report: Report) -> Iterator[str]:
    kept_first = sorted(report.meanings, key=lambda name: (name != "kept", name not in KEPT))
    rows = [(name, report.decisions[name], visible(report.meanings[name])) for name in kept_first]
    rows += [("unreadable", report.unreadable, "Could not be parsed, and set aside.")] * bool(
        report.unreadable
    )
    sizes = {name: size(number) for name, number in report.text_bytes.items()}
    cells = [
        (name, count, percent(count, report.rows), sizes.get(name, ""), text) for name, count, text in rows
    ]
    yield table([("decision", "rows", "share", "text" * bool(sizes), ""), *cells], right=(1, 2, 3))
    if report.rules:
        repairs = [
            (rule, number, report.unrepaired.get(rule, 0), visible(_commonest(report.evidence[rule][0])))
            for rule, number in report.rules.items()
        ]
        yield table([("damage in kept rows", "rows", "unrepaired", "evidence"), *repairs], right=(1, 2))


def _commonest(found: dict[str, Any]) -> str:
    if not found["characters"]:
        return found["examples"][0]["evidence"]
    return "most often {code_point} {name} ({count:,})".format_map(found["characters"][0])


def _audit(report: AuditReport) -> Iterator[str]:
    if report.intervals:
        yield f"Damaged rows: {wording.rate(report, 'damaged_rows', report.damaged_rows)}"
    worst = sorted(report.columns.items(), key=lambda item: -item[1]["damaged_fields"])
    if len(worst) > 1:
        rows = [
            (path, one["fields"], one["damaged_fields"], one["verdict"])
            for path, one in worst[: 3 * _COLUMNS]
        ]
        yield table([("column", "fields", "damaged", ""), *rows], right=(1, 2))
    yield from _evidence(report)
    if report.deliberate:
        yield "Deliberate characters, seen and passed\n" + _characters(
            report.deliberate, 2 * _CHARACTERS, "  "
        )
    if report.tokens:
        from ghirbal.report.tokens import render as render_costs

        yield render_costs(report.tokens)


def _evidence(report: Result) -> Iterator[str]:
    for rule, rows in (report.rules | report.notices).items():
        notice = " (a notice, not damage)" * (rule in report.notices)
        lines = [f"{rule}{notice}: {counted(rows, 'row')}, {wording.rate(report, rule, rows)}"]
        for found in sorted(report.evidence[rule], key=lambda found: -found["rows"])[:_COLUMNS]:
            lines.append(f"  in {visible(found['column'])}: {wording.extent(found)}")
            lines += [_characters(found["characters"], _CHARACTERS, "    ")] * bool(found["characters"])
            for example in found["examples"][:_EXAMPLES]:
                lines.append(f"    {visible(wording.place(example))}: {visible(example['evidence'])}")
                lines.append(f"      before  {visible(example['before'])}")
                if example["after"] is not None:
                    lines.append(f"      after   {visible(example['after'])}")
        yield "\n".join(lines)


def _characters(characters: list[dict[str, Any]], most: int, indent: str) -> str:
    rows = [(one["count"], one["code_point"], one["name"]) for one in characters[:most]]
    if rest := characters[most:]:
        rows.append((sum(one["count"] for one in rest), "", counted(len(rest), "other character")))
    return table(rows, right=(0,), indent=indent)


def _run(report: Result) -> Iterator[str]:
    if report.sample and isinstance(report, Report):
        yield "This is a preview: no rows were written."
    if report.resumed_shards:
        yield f"Resumed: {report.resumed_shards:,} of {counted(report.shards, 'shard')} already done."
    if report.waiting_shards:
        yield (
            f"These figures are partial: other ranks have {report.waiting_shards:,} of "
            f"{counted(report.shards, 'shard')}. The last rank to finish writes the report."
        )
    elif report.output:
        yield f"Done in {report.seconds:.1f} s. Open {report.output.rstrip('/')}/report.html"
