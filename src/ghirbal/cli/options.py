"""Options that several commands share. Each is defined once, so it means the same everywhere."""

import argparse
from typing import Any


def positive(text: str) -> int:
    digits = text.replace(",", "").replace("_", "")
    if not digits.isdecimal() or int(digits) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(digits)


SHARED: dict[str, dict[str, Any]] = {
    "--output": {"metavar": "DIR", "help": "the output folder, local or an fsspec address"},
    "--column": {
        "action": "append",
        "dest": "columns",
        "metavar": "PATH",
        "help": "a text column, or a path such as messages[].content (repeatable)",
    },
    "--jobs": {"type": positive, "metavar": "N", "help": "workers (default: one per core)"},
    "--sample": {"type": positive, "metavar": "N", "help": "read only N rows, spread over the input"},
    "--json": {"metavar": "FILE", "help": "also write the report as JSON (- for standard output)"},
    "--html": {"metavar": "FILE", "help": "also write the report as one HTML page"},
    "--preset": {
        "metavar": "NAME",
        "help": "default, web for raw crawl text, or aramix for the published rules to the letter",
    },
    "--url-column": {
        "metavar": "NAME",
        "help": "the column of the pages' addresses (default: url, where present)",
    },
    "--score-column": {
        "metavar": "NAME",
        "help": "the column of translation scores (default: mmbert_translated_score, where present)",
    },
    "--scorer": {"metavar": "MODEL", "help": "a folder from `ghirbal mt train`, or a Hub classifier"},
    "--blocklist": {"metavar": "FILE", "help": "drop rows with these words, phrases or domains, one a line"},
    "--config": {"metavar": "FILE", "help": "a TOML file of settings"},
    "--set": {
        "action": "append",
        "dest": "settings",
        "metavar": "KEY=VALUE",
        "help": "change one setting (repeatable)",
    },
    "--encoding": {"metavar": "NAME", "help": "the encoding of text files (default: learnt from each)"},
    "--lines": {
        "action": argparse.BooleanOptionalAction,
        "help": "whether a .txt file holds a document a line, or one in all",
    },
    "--format": {
        "metavar": "NAME",
        "help": "what files with an unknown ending are: parquet, arrow, jsonl, json, csv, tsv, txt or xlsx",
    },
    "--exclude": {
        "action": "append",
        "metavar": "PATTERN",
        "help": "leave out files, as a .gitignore line (repeatable)",
    },
    "--quoting": {
        "choices": ["double", "backslash", "none"],
        "help": "how a table writes a quote inside a cell (default: learnt from each)",
    },
    "--delimiter": {
        "type": lambda text: "\t" if text.lower() in ("tab", "\\t") else text,
        "metavar": "CHAR",
        "help": "what separates the cells of CSV and TSV, or the word tab (default: learnt from each)",
    },
    "--header": {
        "action": argparse.BooleanOptionalAction,
        "help": "whether a table has a row of column names (default: learnt from each)",
    },
    "--against": {
        "action": "append",
        "metavar": "OTHER",
        "help": "also drop rows that duplicate this corpus or test set, which is only read (repeatable)",
    },
    "--overwrite": {"action": "store_true", "help": "replace what an earlier run wrote in the output folder"},
    "--tokenizer": {
        "action": "extend",
        "nargs": "+",
        "dest": "tokenizers",
        "metavar": "NAME",
        "help": "a Hub name, a folder or a tokenizer.json file",
    },
    "--engine": {"choices": ["local", "ray"], "default": "local", "help": "where shards run"},
    "--address": {"metavar": "HOST:PORT", "help": "a running Ray cluster (default: start one here)"},
    "--rank": {"type": int, "metavar": "R", "help": "run only share R of the shards, counted from 0"},
    "--world-size": {"type": positive, "metavar": "N", "help": "the number of ranks"},
}
READING = ("--exclude", "--format", "--encoding", "--lines", "--delimiter", "--header", "--quoting")
# What every command that runs a job takes, beside --output. All but the reports go on to the library.
_FOR_JOBS = (
    "--sample",
    *READING,
    "--overwrite",
    "--jobs",
    "--engine",
    "--address",
    "--rank",
    "--world-size",
)
RUNNING = ("--json", "--html", *_FOR_JOBS)


def add(parser: argparse.ArgumentParser, *flags: str, **changes: Any) -> None:
    for flag in flags:
        names = ("-o", flag) if flag == "--output" else (flag,)
        parser.add_argument(*names, **(SHARED[flag] | changes))


def add_inputs(parser: argparse.ArgumentParser, nargs: str = "+") -> None:
    parser.add_argument(
        "inputs", nargs=nargs, metavar="INPUT", help="a file, folder, glob or address (hf://..., s3://...)"
    )


def running(args: argparse.Namespace) -> dict[str, Any]:
    """`--output` and the `RUNNING` options as the library's keyword arguments."""
    names = (flag[2:].replace("-", "_") for flag in ("--output", *_FOR_JOBS))
    return {name: getattr(args, name) for name in names} | {"progress": True}
