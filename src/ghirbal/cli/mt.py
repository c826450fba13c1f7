"""The four `mt` commands. Only their options are built here; each imports its library call when it runs."""

from __future__ import annotations

import argparse
import math
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ghirbal.cli import options, output
from ghirbal.errors import GhirbalError
from ghirbal.mt.finetune import PRECISIONS, Recipe
from ghirbal.report import mt as tables
from ghirbal.report.visible import visible

if TYPE_CHECKING:
    from ghirbal.jobs.examples import Corpus

# Seconds between two lines of progress where standard error is a log.
_LOG_SECONDS = 60
# What `train` and `backtranslate` write, which does not exist yet when the options are checked.
_OWN_FILE = re.compile(r"pairs\.jsonl|(?:linear|config|tokenizer\w*)\.json|\..*")


def configure(parser: argparse.ArgumentParser) -> None:
    steps = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for step, add_options, summary in (
        (_backtranslate, _backtranslate_options, "Make training pairs: native text to English and back"),
        (_train, _train_options, "Train a scorer on pairs, labelled rows or a score column"),
        (_evaluate, _evaluate_options, "Measure a scorer on pairs, labelled rows or a score column"),
        (_score, _score_options, "Add a column of translation scores to a corpus"),
    ):
        name = step.__name__.lstrip("_")
        command = steps.add_parser(name, help=summary, description=f"{summary}.", allow_abbrev=False)
        options.add_inputs(command)
        options.add(
            command, "--column", help="the text column (default: text, or the only one with Arabic prose)"
        )
        add_options(command)
        command.set_defaults(step=step)


def run(args: argparse.Namespace) -> int:
    output.check_targets(args)
    if args.json and args.step in (_train, _backtranslate):
        report = Path(args.json).resolve()
        if report.parent == Path(args.output).resolve() and _OWN_FILE.fullmatch(report.name):
            raise GhirbalError(f"{args.json} is one of the folder's own files. Name another for the report.")
    args.column, *others = args.columns or [None]
    if others:
        raise GhirbalError("A translation score is of one text. Give --column once.")
    return args.step(args)


def _corpus_options(parser: argparse.ArgumentParser) -> None:
    options.add(parser, "--sample", *options.READING, "--json")
    truth = parser.add_mutually_exclusive_group()
    truth.add_argument("--label-column", metavar="NAME", help="the column that says native or mt, 0 or 1")
    truth.add_argument("--score-column", **options.SHARED["--score-column"])
    parser.add_argument(
        "--publisher-column",
        metavar="NAME",
        help="the column that tells publishers apart (default: publisher, repo, domain, url or source)",
    )


def _corpus(args: argparse.Namespace) -> Corpus:
    from ghirbal.jobs.examples import Corpus

    return Corpus(**_given(args, Corpus))


def _backtranslate_options(parser: argparse.ArgumentParser) -> None:
    options.add(parser, "--output", required=True, help="the local folder for pairs.jsonl")
    add = parser.add_argument
    add(
        "--server",
        metavar="URL",
        help="an OpenAI-compatible server; its key, if any, goes in GHIRBAL_API_KEY",
    )
    systems: dict[str, Any] = {"action": "append", "default": [], "metavar": "MODEL[@URL]"}
    add("--system", **systems, help="a chat model, or Seed-X by that name (repeatable)")
    add("--raw-system", **systems, help="a model that takes Seed-X's raw prompt under another name")
    add("--concurrency", type=options.positive, metavar="N", help="requests in flight (default: 16)")
    add("--min-characters", type=options.positive, metavar="N", help="skip shorter documents (default: 500)")
    add("--max-characters", type=options.positive, metavar="N", help="cut longer documents (default: 3000)")
    add(
        "--max-tokens",
        type=options.positive,
        metavar="N",
        help="of one answer (default: by the text's length)",
    )
    add("--temperature", type=_at_least_zero(float), metavar="T", help="(default: 0)")
    add("--retries", type=_at_least_zero(int), metavar="N", help="of a 429, a 5xx or no answer (default: 6)")
    add("--timeout", type=options.positive, metavar="SECONDS", help="for one answer (default: 600)")
    options.add(parser, "--overwrite")
    _corpus_options(parser)


def _backtranslate(args: argparse.Namespace) -> int:
    from ghirbal.mt.backtranslate import Settings, backtranslate
    from ghirbal.mt.servers import System, with_keys

    systems = [System.parse(spec, args.server) for spec in args.system]
    systems += [System.parse(spec, args.server, raw=True) for spec in args.raw_system]
    skipped: Counter[str] = Counter()
    with _progress() as progress:
        report = backtranslate(
            _corpus(args).documents(skipped),
            args.output,
            with_keys(systems, args.server),
            Settings(**_given(args, Settings)),
            progress=progress,
            **_given(args, "concurrency", "retries", "timeout", "overwrite"),
        )
    report["skipped"] |= skipped
    output.emit(args, tables.backtranslation(report, args.output), report)
    if report["failed"]:
        said = f"{report['failed']:,} failed; run the same command again. The last: {report['last_failure']}"
        print(visible(said), file=sys.stderr)
    return 2 if report["failed"] else 0


def _train_options(parser: argparse.ArgumentParser) -> None:
    options.add(parser, "--output", required=True, help="the local folder for the scorer")
    add = parser.add_argument
    add("--false-positives", type=float, metavar="RATE", help="native text to flag, at most (default: 0.003)")
    add(
        "--held-out",
        type=float,
        metavar="SHARE",
        help="for the threshold, and again for a test (default: 0.15)",
    )
    add("--seed", type=_at_least_zero(int), metavar="N", help="of the split and the training (default: 0)")
    options.add(parser, "--overwrite")
    _corpus_options(parser)
    add = parser.add_argument_group("an encoder in place of the linear model (extra `neural`)").add_argument
    add(
        "--encoder",
        dest="model",
        nargs="?",
        const=Recipe.model,
        help=f"fine-tune MODEL (default: {Recipe.model})",
    )
    add("--max-tokens", type=options.positive, metavar="N", help=f"(default: {Recipe.max_tokens})")
    add("--epochs", type=options.positive, metavar="N", help=f"(default: {Recipe.epochs})")
    add(
        "--batch-size",
        type=options.positive,
        metavar="N",
        help=f"documents a step (default: {Recipe.batch_size})",
    )
    add(
        "--learning-rate",
        type=_at_least_zero(float),
        metavar="RATE",
        help=f"(default: {Recipe.learning_rate})",
    )
    add("--precision", choices=PRECISIONS, help="(default: auto, which is bf16 on a GPU that has it)")
    add(
        "--freeze-embeddings",
        action="store_true",
        default=None,
        help="saves most of the memory, and time on a CPU",
    )


def _train(args: argparse.Namespace) -> int:
    from ghirbal.mt.train import replaceable, train

    recipe = _given(args, Recipe)
    if recipe and not args.model:
        raise GhirbalError(f"--{next(iter(recipe)).replace('_', '-')} is for an encoder. Add --encoder.")
    replaceable(args.output, args.overwrite)
    with _progress() as progress:
        record = train(
            _corpus(args).examples(),
            args.output,
            encoder=Recipe(**recipe) if recipe else None,
            progress=progress,
            **_given(args, "false_positives", "held_out", "seed", "overwrite"),
        )
    output.emit(args, tables.training(record, args.output), record)
    return 0


def _evaluate_options(parser: argparse.ArgumentParser) -> None:
    options.add(parser, "--scorer")
    _corpus_options(parser)


def _evaluate(args: argparse.Namespace) -> int:
    from ghirbal.mt.evaluate import evaluate, trained_on
    from ghirbal.mt.scorer import load_scorer

    scorer, seen = load_scorer(args.scorer), trained_on(args.scorer) if args.scorer else ()
    with _progress() as progress:
        report = evaluate(_corpus(args).examples(), scorer, seen, progress)
    output.emit(args, tables.evaluation(report), report)
    return 0


def _score_options(parser: argparse.ArgumentParser) -> None:
    options.add(parser, "--output", "--scorer", *options.RUNNING)
    options.add(parser, "--score-column", help="the column to add (default: mmbert_translated_score)")


def _score(args: argparse.Namespace) -> int:
    from ghirbal.jobs.score import score

    chosen = _given(args, "scorer", "column", "score_column")
    return output.conclude(args, score(args.inputs, **chosen, **options.running(args)))


def _given(args: argparse.Namespace, *wanted: Any) -> dict[str, Any]:
    """The named options, or a dataclass's fields, where they were typed. Defaults stay in the library."""
    names = wanted if isinstance(wanted[0], str) else [key.name for key in fields(wanted[0])]
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


def _at_least_zero(kind: Callable[[str], float]) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not 0 <= kind(text) < math.inf:
            raise argparse.ArgumentTypeError(f"{text!r} is not a number of 0 or more")
        return kind(text)

    return number


@contextmanager
def _progress() -> Iterator[Callable[[str, int, int], None]]:
    from tqdm import tqdm

    pause = 0.2 if sys.stderr.isatty() else _LOG_SECONDS
    bars: dict[str, Any] = {}

    def close() -> None:
        for bar in bars.values():
            bar.close()

    def show(task: str, done: int, total: int) -> None:
        if task not in bars:
            close()
            bars[task] = tqdm(
                desc=task, total=total or None, leave=False, delay=pause, mininterval=pause, maxinterval=pause
            )
        bars[task].update(done - bars[task].n)

    try:
        yield show
    finally:
        close()
