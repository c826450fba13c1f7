"""`ghirbal survey`."""

import argparse
import sys
from pathlib import Path

from ghirbal.cli import options, output
from ghirbal.errors import GhirbalError
from ghirbal.formats.encoding import encoding_of


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "names", nargs="*", metavar="OWNER/NAME", help="datasets to survey (default: all those tagged Arabic)"
    )
    add(
        "--from", dest="inputs", action="append", default=[], metavar="FILE", help="a file with a name a line"
    )
    add(
        "--language", action="append", metavar="TAG", help="a language tag, in place of Arabic's (repeatable)"
    )
    add("--limit", type=options.positive, metavar="N", help="only the N most downloaded, or first named")
    options.add(parser, "--sample", help="rows to read of each dataset (default: 1000)")
    add("--rate", type=options.positive, metavar="N", help="at most N requests a second (default: 25)")
    add(
        "--max-wait", type=options.positive, metavar="SECONDS", help="to wait out a rate limit (default: 660)"
    )
    options.add(parser, "--output", help="keep the progress and the reports here")
    options.add(parser, "--overwrite", help="start again, forgetting an earlier run's progress")
    options.add(parser, "--json", "--html")


def _names_in(file: str) -> list[str]:
    data = sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
    text = data.decode(encoding_of(data), "replace").removeprefix("\ufeff")
    return [name for line in text.splitlines() if (name := line.partition("#")[0].strip())]


def run(args: argparse.Namespace) -> int:
    from ghirbal.jobs.survey import survey
    from ghirbal.report import survey_page
    from ghirbal.report.survey import render

    output.check_targets(args)
    named = args.names or args.inputs
    if named and args.language:
        raise GhirbalError("Survey either named datasets or a --language, not both.")
    names = [*args.names, *(name for file in args.inputs for name in _names_in(file))] if named else None
    given = {key: getattr(args, key) for key in ("sample", "limit", "rate", "max_wait") if getattr(args, key)}
    report = survey(
        names, languages=args.language, output=args.output, overwrite=args.overwrite, progress=True, **given
    )
    output.emit(args, render(report), report.as_dict(), lambda: survey_page.render(report))
    return report.exit_code
