import argparse

from ghirbal.cli import options, output


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_inputs(parser)
    options.add(parser, "--output")
    options.add(
        parser,
        "--column",
        help="the column to judge (default: text, or the only one with Arabic; repeatable)",
    )
    options.add(
        parser,
        "--preset",
        "--score-column",
        "--url-column",
        "--scorer",
        "--blocklist",
        "--config",
        "--set",
        "--against",
    )
    parser.add_argument(
        "--exempt-site",
        action="append",
        metavar="DOMAIN",
        help="judge this site's pages alone, without site evidence (repeatable)",
    )
    parser.add_argument("--tag", action="store_true", help="keep every row, and add the decision and signals")
    options.add(parser, *options.RUNNING)


def run(args: argparse.Namespace) -> int:
    from ghirbal.jobs.clean import clean

    output.check_targets(args)
    report = clean(
        args.inputs,
        preset=args.preset,
        column=args.columns,
        score_column=args.score_column,
        url_column=args.url_column,
        scorer=args.scorer,
        config=args.config,
        settings=args.settings,
        blocklist=args.blocklist,
        against=args.against,
        exempt_sites=args.exempt_site,
        tag=args.tag,
        **options.running(args),
    )
    return output.conclude(args, report)
