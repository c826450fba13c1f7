import argparse

from ghirbal.cli import options, output
from ghirbal.duplicates import SIMILARITY


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_inputs(parser)
    options.add(parser, "--output")
    options.add(parser, "--column", help="the column to compare (default: text, or the only one with prose)")
    parser.add_argument(
        "--similarity",
        type=float,
        default=SIMILARITY,
        metavar="SHARE",
        help=f"the share of word 5-grams that makes a duplicate (default: {SIMILARITY})",
    )
    options.add(parser, "--against")
    parser.add_argument(
        "--tag", action="store_true", help="keep every row, and add the decision and the count"
    )
    options.add(parser, *options.RUNNING)


def run(args: argparse.Namespace) -> int:
    from ghirbal.jobs.dedup import dedup

    output.check_targets(args)
    chosen = {"column": args.columns, "similarity": args.similarity, "against": args.against, "tag": args.tag}
    return output.conclude(args, dedup(args.inputs, **chosen, **options.running(args)))
