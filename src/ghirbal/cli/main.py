"""The `ghirbal` entry point. Only the chosen command's module is imported."""

import argparse
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from ghirbal import __version__
from ghirbal.errors import GhirbalError, IncompleteWarning
from ghirbal.report.visible import visible

# Each name is a module of this package with `configure(parser)` and `run(args) -> exit code`.
COMMANDS = {
    "clean": "Repair, then keep or drop each document, and report",
    "demo": "Run clean on a small bundled sample that meets every decision",
    "repair": "Repair the text columns and keep every row",
    "dedup": "Drop exact and near duplicates, in any language",
    "audit": "Measure damage and show the evidence; changes nothing",
    "lint": "Check a source tree for the same damage",
    "explain": "Show one document's findings, repair and filter values",
    "survey": "Audit many Hub datasets and state the coverage",
    "tokens": "Show what the damage costs under real tokenizers",
    "mt": "Build and use a machine-translation classifier",
}
_IN_BATCHES = ("clean", "repair", "dedup", "audit")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="ghirbal",
        description="Make Arabic corpora fit to train on.",
        epilog="Exit codes: 0 done, 1 audit or lint found damage, 2 the job could not be done in full.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"ghirbal {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary}.", allow_abbrev=False)
        if argv and argv[0] == name:
            module = import_module(f"ghirbal.cli.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    return parser.parse_args(argv or ["--help"])


def main(argv: Sequence[str] | None = None) -> int:
    # A Windows pipe or an old locale has no Arabic.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    args = parse(sys.argv[1:] if argv is None else argv)
    try:
        # Each command lists what it could not read, and exits with 2.
        with warnings.catch_warnings(action="ignore", category=IncompleteWarning):
            return args.run(args)
    except BrokenPipeError:
        # The reader (`head`, a pager) has left. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (GhirbalError, OSError) as error:
        print(f"ghirbal: {visible(str(error), keep_newlines=True)}", file=sys.stderr)
    except MemoryError:
        print("ghirbal: out of memory. Run it again with fewer --jobs, or smaller files.", file=sys.stderr)
    except KeyboardInterrupt:
        print("ghirbal: interrupted. Run the same command again to go on.", file=sys.stderr)
    except Exception:
        # Python's own exit code would be 1, which means that damage was found.
        import traceback

        print(visible(traceback.format_exc(), keep_newlines=True), file=sys.stderr)
    return 2


def script() -> int:
    """`main`, for a process of its own."""
    # Numba's objects live to the end, and a batch's findings are freed without the collector's help. Walking
    # them again and again took a third of a small run. Fine-tuning is left alone: its cycles hold tensors.
    if not any(word.startswith("--encoder") for word in sys.argv):
        gc.set_threshold(1_000_000)
    if sys.argv[1:] and sys.argv[1] in _IN_BATCHES:
        from ghirbal.cli.allocator import share_one_heap

        share_one_heap()
    try:
        return main()
    finally:
        gc.freeze()
