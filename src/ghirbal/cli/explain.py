import argparse
import math
import os
import sys

from ghirbal.cli import options, output
from ghirbal.errors import GhirbalError

# Far past any one document. A corpus piped in by mistake is refused before it fills the memory.
MAX_BYTES = 64 << 20


def _score(text: str) -> float:
    if not 0 <= (number := float(text)) < math.inf:
        raise ValueError(text)
    return number


_score.__name__ = "score"  # argparse names the type in its message.


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", help="the document, or - to read it from standard input")
    parser.add_argument("--score", type=_score, help="its translation score, as a score column would give it")
    options.add(parser, "--preset", "--scorer", "--config", "--set")
    options.add(parser, "--json", nargs="?", const="-")


def run(args: argparse.Namespace) -> int:
    from ghirbal.filter.settings import load
    from ghirbal.jobs.explain import explain
    from ghirbal.report.explanation import render

    settings = load(args.preset, args.config, args.settings)
    output.check_targets(args)
    if args.text != "-" and os.path.isfile(args.text):  # noqa: PTH113 (Path raises on a name that is too long)
        print(
            "ghirbal: TEXT is the document itself. For a file, run: ghirbal explain - < FILE", file=sys.stderr
        )
    data = (
        sys.stdin.buffer.read(MAX_BYTES + 1)
        if args.text == "-"
        else args.text.encode(errors="surrogateescape")
    )
    if len(data) > MAX_BYTES:
        raise GhirbalError(
            f"explain takes one document of up to {MAX_BYTES >> 20} MB. For more, use audit or clean."
        )
    fields = explain(data.decode(errors="replace"), settings, args.score, args.scorer)
    output.emit(args, render(fields), fields)
    return 0
