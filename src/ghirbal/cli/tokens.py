"""`ghirbal tokens`."""

import argparse
import sys

from ghirbal.cli import options, output
from ghirbal.errors import GhirbalError
from ghirbal.report.visible import visible


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_inputs(parser, nargs="*")
    options.add(parser, "--tokenizer", "--column", "--sample", "--json", *options.READING, "--jobs")
    parser.epilog = (
        "Put INPUT before --tokenizer. With no INPUT, eight ordinary words with one stray form are used."
    )


def run(args: argparse.Namespace) -> int:
    from ghirbal.report.tokens import render
    from ghirbal.tokens import cost

    output.check_targets(args)
    if not args.inputs and (args.columns or args.sample):
        raise GhirbalError("--column and --sample need an INPUT. Put it before --tokenizer.")
    fields, notes, complete = {}, ["Ordinary words, each with one letter stored as a glyph form."], True
    if args.inputs:
        from ghirbal.jobs.audit import audit
        from ghirbal.report import terminal, wording
        from ghirbal.report.text import counted

        names = ("columns", "sample", "jobs", *(flag.removeprefix("--") for flag in options.READING))
        chosen = {name: getattr(args, name) for name in names}
        report = audit(args.inputs, tokenizers=args.tokenizers or (), progress=True, **chosen)
        assert report.tokens
        costs, complete = report.tokens, report.complete
        coverage = ("rows", "damaged_rows", "unreadable", "unreadable_files", "skipped", "sample")
        fields = {name: getattr(report, name) for name in coverage}
        notes = [
            f"{counted(report.rows, 'row')} read, {report.damaged_rows:,} damaged.",
            *wording.notes(report),
        ]
        if not complete:
            print(terminal.render_problems(report), file=sys.stderr)
    else:
        costs = cost.measure(names=args.tokenizers)
    text = "\n".join([*map(visible, notes), "", render(costs)])
    output.emit(args, text, {"format": 1, **fields, **costs.as_dict()})
    # The defaults are only tried. A tokenizer that was asked for is part of the job.
    return 0 if complete and not (args.tokenizers and costs.not_loaded) else 2
