"""Train a scorer, set its threshold on publishers that it has not seen, test it on others, and save it."""

import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from ghirbal import __version__
from ghirbal.errors import GhirbalError, require
from ghirbal.filter.linear import DESCRIPTION, LinearScorer
from ghirbal.filter.scorer import Scorer
from ghirbal.locks import alone
from ghirbal.mt import linear
from ghirbal.mt.checkpoint import Checkpoint
from ghirbal.mt.encoder import EncoderScorer, enough_memory
from ghirbal.mt.evaluate import RECORD, Progress, score_examples, silently, texts_of
from ghirbal.mt.examples import Example, Examples
from ghirbal.mt.finetune import Recipe, finetune
from ghirbal.mt.metrics import FALSE_POSITIVES, measure, threshold_for
from ghirbal.mt.split import Split, split

STAGING, LOCK = ".staging", ".train.lock"
_DESCRIPTIONS = ("config.json", DESCRIPTION)
HELD_OUT = 0.15
# The linear model beside an encoder learns from at most this many examples, which take it a few gigabytes.
BASELINE_EXAMPLES = 100_000
# Logits: far below any that a model gives, and a step that survives the rounding of a score.
_LOWEST_LOGIT, _LOGIT_STEP = -100.0, 1e-6


def train(
    examples: Examples,
    output: str | Path,
    *,
    encoder: Recipe | None = None,
    false_positives: float = FALSE_POSITIVES,
    held_out: float = HELD_OUT,
    seed: int = 0,
    overwrite: bool = False,
    progress: Progress = silently,
) -> dict[str, Any]:
    """Write the linear model, or `encoder` fine-tuned, to the folder `output`. Returns its record."""
    if not (0 < held_out < 0.5 and 0 < false_positives < 1):
        raise GhirbalError("--held-out must lie between 0 and 0.5, and --false-positives between 0 and 1.")
    if not 0 <= seed < 2**63:
        raise GhirbalError("--seed must be 0 or more, and fit in 63 bits.")
    if encoder:
        require("torch", "neural")
    replaceable(output, overwrite)
    usable = [example for example in examples.rows if example.trainable and example.translated is not None]
    if len({example.translated for example in usable}) < 2:
        raise GhirbalError(f"Training needs both native and translated text. {examples.advice()}")
    # A threshold from one set of publishers moves tenfold with the draw. The linear model is quick enough
    # to hold each out in turn, and then to learn from them all.
    sides = split(usable, held_out, seed, None if encoder else linear.FOLDS)

    native = sum(not example.translated for example in sides.calibration or sides.train)
    enough = native >= 1 / false_positives
    checkpoint = Checkpoint(Path(output), overwrite)
    with _staged(checkpoint.folder, overwrite) as staging:
        # First, so that a fault in it costs no hours of fine-tuning.
        baseline = _baseline(sides, false_positives, enough) if encoder else None
        scorer: EncoderScorer | LinearScorer
        if encoder:
            with enough_memory("Lower --max-tokens, or add --freeze-embeddings."):
                scorer = finetune(sides.train, encoder, seed, checkpoint, partial(progress, "Fine-tuning"))
            _place_line(scorer, sides, false_positives, enough, progress)
        else:
            scorer = _linear(sides, false_positives, enough)
        scorer.save(staging)
        record = {
            "format": 1,
            "ghirbal": __version__,
            "kind": "encoder" if encoder else "linear",
            "recipe": asdict(encoder) | {"max_tokens": scorer.max_tokens}
            if encoder and isinstance(scorer, EncoderScorer)
            else None,
            "seed": seed,
            "threshold": scorer.threshold,
            "line": scorer.line,
            "false_positives": false_positives,
            "split": {name: _describe(getattr(sides, name)) for name in ("train", "calibration", "test")},
            "skipped": _skipped(examples, len(usable) - len(sides.train + sides.calibration + sides.test)),
            "test": _tested(scorer, sides, progress),
            "linear": baseline,
            "warnings": list(_warnings(sides, None if enough else native)),
            "files": sorted(file.name for file in staging.iterdir()),
        }
        (staging / RECORD).write_bytes(orjson.dumps(record, option=orjson.OPT_INDENT_2))
    checkpoint.remove()
    return record


@contextmanager
def _staged(folder: Path, overwrite: bool) -> Iterator[Path]:
    """A place to write a scorer, which then replaces the folder's. A kill never leaves a mix of the two."""
    staging = folder / STAGING
    with alone(folder / LOCK, f"Another training is writing to {folder}."):
        # Asked again, since another run may have ended while this one read its examples.
        earlier = replaceable(folder, overwrite)
        shutil.rmtree(staging, ignore_errors=True)
        # Made before the long work, so that a folder that cannot be written to is found at once.
        staging.mkdir()
        try:
            yield staging
            # A scorer is loaded by its description, which goes first and comes last. The record stays
            # throughout, so that `--overwrite` can tell what is ours.
            for file in sorted(earlier, key=lambda file: file.name not in _DESCRIPTIONS):
                if file.name != RECORD:
                    file.unlink(missing_ok=True)
            for file in sorted(
                staging.iterdir(), key=lambda file: (file.name != RECORD, file.name in _DESCRIPTIONS)
            ):
                file.replace(folder / file.name)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def replaceable(output: str | Path, overwrite: bool) -> list[Path]:
    """The files of an earlier scorer in `output`. Refuses a folder that holds anything it may not replace."""
    folder = Path(output)
    if "://" in str(output) or folder.is_file():
        raise GhirbalError(f"{output} is not a local folder. A scorer is written to one.")
    present = [file for file in folder.glob("*") if not file.name.startswith(".")]
    if not present:
        return []
    try:
        written = {RECORD, *orjson.loads((folder / RECORD).read_bytes())["files"]}
    except (OSError, ValueError, KeyError, TypeError):
        raise GhirbalError(f"{output} holds files that are not a scorer's. Choose an empty folder.") from None
    if not overwrite:
        raise GhirbalError(f"{output} already holds a scorer. Add --overwrite, or choose another folder.")
    return [file for file in present if file.name in written]


def _linear(sides: Split, false_positives: float, enough: bool) -> LinearScorer:
    targets = np.array([example.target for example in sides.train])
    scorer = linear.fit(texts_of(sides.train), targets, np.array(sides.groups), false_positives)
    if not sides.calibration:
        return scorer
    native = [example for example in sides.calibration if not example.translated]
    threshold = threshold_for(scorer.score(texts_of(native)), false_positives)
    # A few native scores say nothing of the rare high ones, so the model's own line is the floor.
    return replace(scorer, threshold=threshold if enough else max(threshold, scorer.threshold))


def _place_line(
    scorer: EncoderScorer, sides: Split, false_positives: float, enough: bool, progress: Progress
) -> None:
    native = [example for example in sides.calibration if not example.translated]
    logits = score_examples(scorer.log_odds, native, "Setting the threshold", progress)
    line = threshold_for(logits, false_positives, _LOWEST_LOGIT) + _LOGIT_STEP
    scorer.line = line if enough else max(line, 0.0)


def _tested(scorer: Scorer, sides: Split, progress: Progress) -> dict[str, Any] | None:
    scores = score_examples(scorer.score, sides.test, "Testing", progress)
    return measure(sides.test, scores, scorer.threshold) if sides.test else None


def _baseline(sides: Split, false_positives: float, enough: bool) -> dict[str, Any] | None:
    """The linear model's figures on an encoder's split, unless the texts are too short or too few for it."""
    # A side is in the order of its texts' digests, so its start is a random sample.
    sides = replace(sides, train=sides.train[:BASELINE_EXAMPLES], groups=sides.groups[:BASELINE_EXAMPLES])
    try:
        tested = _tested(_linear(sides, false_positives, enough), sides, silently)
    except GhirbalError:
        return None
    return tested and {"trained_on": len(sides.train), "overall": tested["overall"]}


def _warnings(sides: Split, too_few: int | None) -> Iterator[str]:
    if too_few:
        yield f"{too_few} native documents are too few to place the threshold. Expect more false positives."
    if not sides.by_publisher:
        yield (
            "The rows name no two publishers, so only pairs were kept together. The figures will flatter "
            "the model on other publishers; name a column with --publisher-column."
        )
    if not sides.test:
        yield "No publisher was left for a test. Measure with `ghirbal mt evaluate` on other text."


def _describe(side: Sequence[Example]) -> dict[str, Any]:
    translated = sum(bool(example.translated) for example in side)
    publishers = sorted({example.publisher for example in side} - {""})
    return {"native": len(side) - translated, "translated": translated, "publishers": publishers}


def _skipped(examples: Examples, repeats: int) -> dict[str, int]:
    left_out = Counter(
        f"labelled {example.label}" if example.translated is None else "from a source marked train: false"
        for example in examples.rows
        if example.translated is None or not example.trainable
    )
    return dict(examples.skipped + left_out + Counter({"repeated text": repeats}))
