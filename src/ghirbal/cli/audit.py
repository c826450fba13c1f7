import argparse

from ghirbal.cli import options, output


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_inputs(parser)
    options.add(parser, "--column", "--tokenizer")
    options.add(parser, "--output", help="keep receipts and reports here, to resume or to share among ranks")
    options.add(parser, *options.RUNNING)


def run(args: argparse.Namespace) -> int:
    from ghirbal.jobs.audit import audit

    output.check_targets(args)
    report = audit(args.inputs, columns=args.columns, tokenizers=args.tokenizers, **options.running(args))
    return output.conclude(args, report)
