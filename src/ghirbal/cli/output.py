"""Show a result, and write it where the options ask."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ghirbal.errors import GhirbalError

if TYPE_CHECKING:
    from ghirbal.report.results import Result


def check_targets(args: argparse.Namespace) -> None:
    """Before the work, so that a long run does not end on a mistyped path, or write over its input."""
    for option in ("json", "html"):
        target = getattr(args, option, None)
        if not target or target == "-":
            continue
        path = Path(target).resolve()
        in_output = getattr(args, "output", None) and path.parent == Path(args.output).resolve()
        if path.is_dir() or not (path.parent.is_dir() or in_output):
            raise GhirbalError(f"{target}: cannot write a report there. Name a file in a folder that exists.")
        if path.is_file() and not _is_report(path):
            raise GhirbalError(f"{target} holds data, and the report would replace it. Name another file.")
        if in_output and path.name == "README.md":
            raise GhirbalError(f"{target} is the dataset card. Name another file.")


def _is_report(path: Path) -> bool:
    from ghirbal.report.documents import is_report

    with path.open("rb") as file:
        start = file.read(1024)
    return not start or is_report(start)


def emit(
    args: argparse.Namespace, text: str, fields: Mapping[str, Any], html: Callable[[], str] | None = None
) -> None:
    """`text` goes to standard output, unless a report is sent there with `-`."""
    from ghirbal.report.documents import as_json

    wanted = [(getattr(args, "json", None), lambda: as_json(fields)), (getattr(args, "html", None), html)]
    for target, render in wanted:
        if target == "-" and render:
            sys.stdout.write(render())
        elif target and render:
            Path(target).parent.mkdir(exist_ok=True)
            Path(target).write_text(render(), encoding="utf-8")
    print(text, file=sys.stderr if any(target == "-" for target, _ in wanted) else sys.stdout)


def conclude(args: argparse.Namespace, report: Result) -> int:
    from ghirbal.report import page, terminal

    emit(args, terminal.render(report), report.as_dict(), lambda: page.render(report))
    if not report.complete:
        print(terminal.render_problems(report), file=sys.stderr)
    return report.exit_code
