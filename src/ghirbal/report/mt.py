"""The reports of the `mt` commands as terminal text."""

from collections.abc import Mapping
from typing import Any

from ghirbal.report.text import counted, percent, table
from ghirbal.report.visible import visible

Fields = Mapping[str, Any]

# Of each breakdown. The JSON report holds the rest.
SHOWN_ROWS = 100


def evaluation(report: Fields) -> str:
    return _joined(visible(f"Scorer: {report['scorer']}"), *_figures(report), _notes(report))


def training(record: Fields, folder: str) -> str:
    sides = [
        (name, side["native"], side["translated"], len(side["publishers"]))
        for name, side in record["split"].items()
        if side["native"]
    ]
    return _joined(
        visible(f"Wrote the {record['kind']} scorer to {folder}. Use it with --scorer."),
        table([("split", "native", "translated", "publishers"), *sides], right=(1, 2, 3)),
        *(_figures(record["test"], record.get("linear"))[:2] if record["test"] else ()),
        _notes(record),
    )


def backtranslation(report: Fields, folder: str) -> str:
    causes = list(report["systems"][0]["discarded"])
    header = ("system", "pairs", *(cause.replace("_", " ") for cause in causes), "failed")
    rows = [
        (one["name"], one["pairs"], *one["discarded"].values(), one["failed"]) for one in report["systems"]
    ]
    resumed = f" {counted(report['resumed'], 'document')} had been done before." if report["resumed"] else ""
    return _joined(
        visible(f"{folder} holds {counted(report['pairs'], 'pair')}.{resumed}"),
        table([header, *rows], right=range(1, len(header))),
        _notes(report),
    )


def _figures(report: Fields, linear: Fields | None = None) -> list[str]:
    overall, at_target = report["overall"], f"recall at {report['target_false_positives']:.1%}"
    names = {
        "accuracy": "accuracy",
        "f1": "F1",
        "false_positives": "native false positives",
        "recall": "recall",
        "recall_at_target": at_target,
    }
    models = [overall, linear["overall"]] if linear else [overall]
    compared = [(label, *(_figure(model[name]) for model in models)) for name, label in names.items()]
    parts = [
        f"Tested on {overall['native']:,} native and {overall['translated']:,} translated documents, "
        f"{overall['abstained']:,} of them without a score, at the threshold {report['threshold']:.6g}. "
        "Brackets hold 95% intervals.",
        table([("", "encoder", "linear model, same split"), *compared] if linear else compared),
    ]
    for breakdown, groups in report["by"].items():
        # A column that no group can fill, such as false positives by system, is left out.
        shown = [name for name in names if any(group[name] for group in groups.values())]
        rows = [
            (key, group["native"], group["translated"], *(_figure(group[name]) for name in shown))
            for key, group in list(groups.items())[:SHOWN_ROWS]
        ]
        if rows:
            header = (breakdown, "native", "translated", *(names[name] for name in shown))
            parts.append(table([header, *rows], right=range(1, len(header))))
    parts += [
        f"{counted(number, 'smaller group')} by {name} left out."
        for name, number in report["omitted_groups"].items()
    ]
    if others := list(report["other_labels"].items())[:SHOWN_ROWS]:
        rows = [(label, group["rows"], _figure(group["flagged"])) for label, group in others]
        parts.append(table([("other labels", "rows", "flagged"), *rows], right=(1, 2)))
    return parts


def _figure(figure: Mapping[str, float] | None) -> str:
    return (
        f"{percent(figure['value'])} [{100 * figure['low']:.1f}, {100 * figure['high']:.1f}]"
        if figure
        else "-"
    )


def _notes(report: Fields) -> str:
    skipped = ", ".join(f"{rows:,} {cause}" for cause, rows in list(report["skipped"].items())[:SHOWN_ROWS])
    return "\n".join(map(visible, [f"Left out: {skipped}."] * bool(skipped) + report.get("warnings", [])))


def _joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
