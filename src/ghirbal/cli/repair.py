import argparse

from ghirbal.cli import options, output


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_inputs(parser)
    options.add(parser, "--output", "--column", *options.RUNNING)


def run(args: argparse.Namespace) -> int:
    from ghirbal.jobs.repair import repair_files

    output.check_targets(args)
    return output.conclude(args, repair_files(args.inputs, columns=args.columns, **options.running(args)))
