"""`ghirbal lint`."""

import argparse
import json
import os
import sys
from pathlib import Path

from ghirbal.cli import options
from ghirbal.cores import usable_cores
from ghirbal.damage import RULES
from ghirbal.errors import GhirbalError
from ghirbal.lint import LintReport, baseline, lint, output
from ghirbal.report.visible import visible


def _names(text: str) -> list[str]:
    return text.replace(",", " ").split()


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = f"Rules: {', '.join(RULES)}."
    add = parser.add_argument
    add("paths", nargs="*", default=["."], metavar="PATH", help="a file, a folder, or - for standard input")
    action = parser.add_mutually_exclusive_group().add_argument
    action(
        "--fix",
        action="store_true",
        help="repair the files in place, where the text is plainly a message or prose",
    )
    action("--diff", action="store_true", help="print what --fix would change, and change nothing")
    action("--write-baseline", metavar="FILE", help="accept every present finding, and record it in FILE")
    add("--unsafe-fixes", action="store_true", help="also fix where a program may depend on the damage")
    add("--baseline", metavar="FILE", help="report only findings that FILE does not record")
    for flag, verb in (("--select", "report only"), ("--ignore", "leave out")):
        add(flag, action="extend", type=_names, default=[], metavar="RULE,...", help=f"{verb} these rules")
    add("--exclude", action="append", default=[], metavar="PATTERN", help="as a .gitignore line (repeatable)")
    add("--format", choices=["text", "json", "github"], default="text", help="github writes annotations")
    add("-q", "--quiet", action="store_true", help="print only the summary")
    add(
        "--stdin-filename", default="-", metavar="NAME", help="the name, and so the syntax, of standard input"
    )
    options.add(
        parser, "--encoding", help="the encoding of files that are not UTF-8 and have no byte order mark"
    )
    options.add(parser, "--json", "--jobs")
    add("--hook", nargs=argparse.REMAINDER, help="what follows comes from a commit hook: options, then files")
    parser.set_defaults(parser=parser)


def _from_hook(args: argparse.Namespace) -> argparse.Namespace:
    """pre-commit puts no `--` between the user's options and the names, of which some start with a dash."""
    words = [f"./{word}" if word.startswith("-") and os.path.lexists(word) else word for word in args.hook]
    parser: argparse.ArgumentParser = args.parser
    return parser.parse_args(words, args)


def run(args: argparse.Namespace) -> int:
    if hook := args.hook is not None:
        args = _from_hook(args)
    json_to = set(filter(None, [args.json, "-" if args.format == "json" else ""]))
    piped = args.fix and "-" in args.paths
    if "-" in json_to and (piped or args.diff):
        raise GhirbalError("Standard output cannot hold both the text and JSON. Use --json FILE.")
    for target in filter(None, [args.json, args.write_baseline]):
        from ghirbal.cli.output import check_targets

        # `--json a.json b.json` is an easy slip, and would cost a.json.
        check_targets(argparse.Namespace(json=target))
    report = lint(
        args.paths,
        fix=args.fix,
        unsafe_fixes=args.unsafe_fixes,
        diff=args.diff,
        select=args.select,
        ignore=args.ignore,
        exclude=args.exclude,
        encoding=args.encoding,
        baseline=None if args.write_baseline else args.baseline,
        stdin_name=args.stdin_filename,
        jobs=args.jobs or usable_cores(),
        hook=hook,
    )
    for file in report.failed:
        print(output.as_error(file), file=sys.stderr)
    for destination in json_to:
        # ASCII, so that the report can be printed and linted like any other file.
        document = json.dumps(report.as_dict(), indent=2) + "\n"
        sys.stdout.write(document) if destination == "-" else Path(destination).write_text(document, "ascii")
    # Where standard output carries JSON, a patch or the fixed text, the words go beside it.
    stream = sys.stderr if piped or args.diff or "-" in json_to else sys.stdout
    if args.write_baseline:
        baseline.write(args.write_baseline, report.damage)
        print(visible(f"Recorded {len(report.damage):,} in {args.write_baseline}."), file=stream)
        return 2 if report.failed else 0
    _write_text(report)
    if not args.quiet and "-" not in json_to:
        line = output.as_annotation if args.format == "github" else output.as_text
        shown = (problem for problem in report.problems if problem.not_fixable or not args.diff)
        stream.writelines(f"{line(problem)}\n" for problem in shown)
    print(output.summary(report), file=stream)
    return report.exit_code


def _write_text(report: LintReport) -> None:
    for file in report.files:
        if file.output is not None:
            sys.stdout.buffer.write(file.output)
        elif file.diff and sys.stdout.isatty():
            sys.stdout.write(visible(file.diff.replace("\r\n", "\n").expandtabs(), keep_newlines=True))
        elif file.diff:
            # Exact, so that `git apply` takes it.
            sys.stdout.buffer.write(file.diff.encode("utf-8", "surrogateescape"))
    sys.stdout.flush()
