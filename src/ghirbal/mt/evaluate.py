"""A scorer measured on labelled examples."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pyarrow as pa

from ghirbal import arrays
from ghirbal.errors import GhirbalError
from ghirbal.filter.scorer import Scorer
from ghirbal.mt.examples import Example, Examples
from ghirbal.mt.metrics import FALSE_POSITIVES, measure

# Told what is being done, how much of it is done, and how much there is (0 where that is not known).
Progress = Callable[[str, int, int], None]
# Texts scored between two reports of progress.
STRIDE = 1024
# What `mt train` writes beside a scorer.
RECORD = "training.json"


def silently(task: str, done: int, total: int) -> None:
    """The `Progress` of a caller that shows none."""


def evaluate(
    examples: Examples, scorer: Scorer, seen: Collection[str] = (), progress: Progress = silently
) -> dict[str, Any]:
    """The JSON report of `ghirbal mt evaluate`. `seen` are the publishers that the scorer learned from."""
    if not any(example.translated is not None for example in examples.rows):
        raise GhirbalError(f"There is nothing to evaluate on. {examples.advice()}")
    figures = measure(
        examples.rows, score_examples(scorer.score, examples.rows, "Scoring", progress), scorer.threshold
    )
    native = figures["overall"]["native"]
    warnings = []
    if known := {example.publisher for example in examples.rows}.intersection(seen):
        warnings.append(f"The scorer was trained on {len(known):,} of these publishers, so this flatters it.")
    if figures["overall"]["abstained"] == native + figures["overall"]["translated"]:
        warnings.append(
            "The scorer gave no text a score, so these figures say nothing of it. Are they too short?"
        )
    if 0 < native < 1 / FALSE_POSITIVES:
        warnings.append(
            f"{native} native documents are too few to place a threshold for {FALSE_POSITIVES:.1%}."
        )
    return {
        "format": 1,
        "scorer": scorer.name,
        **figures,
        "skipped": dict(examples.skipped),
        "warnings": warnings,
    }


def trained_on(scorer: str | Path) -> list[str]:
    """The publishers that a scorer learned from, where it is a folder that says so."""
    try:
        return orjson.loads(Path(scorer, RECORD).read_bytes())["split"]["train"]["publishers"]
    except (OSError, ValueError, KeyError, TypeError):
        return []


def score_examples(
    score: Callable[[pa.Array], np.ndarray], examples: Sequence[Example], task: str, progress: Progress
) -> np.ndarray:
    scores = np.empty(len(examples))
    for start in range(0, len(examples), STRIDE):
        stretch = examples[start : start + STRIDE]
        scores[start : start + STRIDE] = score(texts_of(stretch))
        progress(task, start + len(stretch), len(examples))
    return scores


def texts_of(examples: Sequence[Example]) -> pa.Array:
    return arrays.from_strings([example.text for example in examples], pa.large_string())
