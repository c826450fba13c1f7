"""Train a scorer, set its threshold on publishers that it has not seen, test it on others, and save it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import orjson

from ghirbal import __version__
from ghirbal.errors import GhirbalError
from ghirbal.mt.evaluate import Progress, score_examples, silently, texts_of
from ghirbal.mt.examples import Example, Examples
from ghirbal.mt.finetune import Recipe, finetune
from ghirbal.mt.metrics import FALSE_POSITIVES, measure, threshold_for
from ghirbal.mt.split import split

RECORD = "training.json"
HELD_OUT = 0.15
# With too few native scores to place the threshold, it stays at least where the model itself is undecided.
UNDECIDED = 0.5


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
    earlier = replaceable(output, overwrite)
    usable = [example for example in examples.rows if example.trainable and example.translated is not None]
    if len({example.translated for example in usable}) < 2:
        raise GhirbalError(f"Training needs both native and translated text. {examples.advice()}")
    sides = split(usable, held_out, seed)

    folder = Path(output)
    folder.mkdir(parents=True, exist_ok=True)
    # Made before the long work, so that a folder that cannot be written to is found at once.
    with TemporaryDirectory(dir=folder, prefix=".") as staging:
        scorer = _fit(sides.train, encoder, seed, progress)
        native = [example for example in sides.calibration if not example.translated]
        scores = score_examples(scorer, native, "Setting the threshold", progress)
        threshold, warnings = threshold_for(scores, false_positives), []
        if (judged := int((~np.isnan(scores)).sum())) < 1 / false_positives:
            threshold = max(threshold, UNDECIDED)
            warnings.append(
                f"Only {judged} held-out native documents were scored, too few to place a threshold "
                f"for {false_positives:.1%}. Expect more false positives than that."
            )
        if not sides.by_publisher:
            warnings.append(
                "The rows name no two publishers, so only pairs were kept together. The figures will flatter "
                "the model on other publishers; name a column with --publisher-column."
            )
        if not sides.test:
            warnings.append(
                "No publisher was left for a test. Measure with `ghirbal mt evaluate` on other text."
            )
        scorer = replace(scorer, threshold=threshold)
        scorer.save(Path(staging))
        tested = score_examples(scorer, sides.test, "Testing", progress)
        record = {
            "format": 1,
            "ghirbal": __version__,
            "kind": "encoder" if encoder else "linear",
            "recipe": asdict(encoder) | {"max_tokens": scorer.max_tokens} if encoder else None,
            "seed": seed,
            "threshold": threshold,
            "false_positives": false_positives,
            "split": {name: _describe(getattr(sides, name)) for name in ("train", "calibration", "test")},
            "skipped": _skipped(examples, len(usable) - len(sides.train + sides.calibration + sides.test)),
            "test": measure(sides.test, tested, threshold) if sides.test else None,
            "warnings": warnings,
            "files": sorted(file.name for file in Path(staging).iterdir()),
        }
        Path(staging, RECORD).write_bytes(orjson.dumps(record, option=orjson.OPT_INDENT_2))
        for file in earlier:
            file.unlink(missing_ok=True)
        for file in Path(staging).iterdir():
            file.replace(folder / file.name)
    return record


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


def _fit(examples: Sequence[Example], encoder: Recipe | None, seed: int, progress: Progress) -> Any:
    if encoder:
        return finetune(examples, encoder, seed, partial(progress, "Fine-tuning"))
    from ghirbal.mt import linear

    progress("Fitting", 0, 1)
    scorer = linear.fit(
        texts_of(examples),
        np.array([example.target for example in examples]),
        np.array([example.publisher for example in examples]),
    )
    progress("Fitting", 1, 1)
    return scorer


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
