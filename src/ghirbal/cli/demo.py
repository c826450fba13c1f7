import argparse
from pathlib import Path

import ghirbal
from ghirbal.cli import options, output


def configure(parser: argparse.ArgumentParser) -> None:
    options.add(parser, "--output", default="ghirbal-demo", help="the output folder (default: ghirbal-demo)")
    options.add(parser, "--json", "--html")


def run(args: argparse.Namespace) -> int:
    output.check_targets(args)
    sample = Path(ghirbal.__file__).with_name("data") / "demo.jsonl"
    # The default folder is the demo's own. One that the user names may hold real work.
    overwrite, blocklist = args.output == "ghirbal-demo", sample.with_name("demo-blocklist.txt")
    return output.conclude(args, ghirbal.clean(sample, args.output, blocklist=blocklist, overwrite=overwrite))
