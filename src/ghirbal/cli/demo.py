import argparse
from pathlib import Path

import ghirbal
from ghirbal.cli import options, output


def configure(parser: argparse.ArgumentParser) -> None:
    options.add(parser, "--output", default="ghirbal-demo", help="the output folder (default: ghirbal-demo)")
    options.add(parser, "--json", "--html")


def run(args: argparse.Namespace) -> int:
    output.check_targets(args)
    data = Path(ghirbal.__file__).with_name("data")
    report = ghirbal.clean(
        data / "demo.jsonl",
        args.output,
        settings={"dedup": True},
        blocklist=data / "demo-blocklist.txt",
        # The default folder is the demo's own. One that the user names may hold real work.
        overwrite=args.output == "ghirbal-demo",
    )
    return output.conclude(args, report)
