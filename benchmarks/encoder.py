"""A fine-tuned encoder beside the linear model, trained, calibrated and tested on the same documents.

    OMP_NUM_THREADS=1 python benchmarks/encoder.py CORPUS WORK

CORPUS holds labelled rows and a sources.json. An encoder that is already in WORK is not trained again.
"""

import argparse
import json
import time
from collections import defaultdict
from pathlib import Path

from ghirbal.jobs.examples import Corpus
from ghirbal.mt.evaluate import RECORD, texts_of
from ghirbal.mt.examples import Examples, digest
from ghirbal.mt.finetune import Recipe
from ghirbal.mt.scorer import load_scorer
from ghirbal.mt.train import train
from ghirbal.report.mt import training

# Sized for twenty minutes of one CPU core.
RECIPE = Recipe(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    max_tokens=256,
    batch_size=16,
    learning_rate=5e-5,
    precision="bf16",
    freeze_embeddings=True,
)
PER_PUBLISHER = 250
MIN_CHARACTERS = 500
HELD_OUT = 0.2
# Labelled native, but they hold unmarked translations.
MIXED_SOURCES = ("arwiki", "reviews-travel")
TIMED_DOCUMENTS = 100


def chosen(corpus):
    by_publisher = defaultdict(list)
    for row in Corpus(corpus).examples().rows:
        clear = row.trainable and row.label in ("native", "mt") and not row.source.startswith(MIXED_SOURCES)
        if clear and len(row.text) >= MIN_CHARACTERS:
            by_publisher[row.publisher].append(row)
    shuffled = (
        sorted(rows, key=lambda row: (digest(row.text), row.source)) for rows in by_publisher.values()
    )
    return [row for rows in shuffled for row in rows[:PER_PUBLISHER]]


def seconds_a_pass(scorer, texts):
    scorer.score(texts[:1])
    started, passes = time.process_time(), 0
    while (spent := time.process_time() - started) < 1:
        scorer.score(texts)
        passes += 1
    return spent / passes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("work", type=Path)
    args = parser.parse_args()
    rows, encoder = chosen(args.corpus), args.work / "encoder"
    if not (encoder / RECORD).exists():
        train(Examples(rows), encoder, encoder=RECIPE, held_out=HELD_OUT)
    print(training(json.loads((encoder / RECORD).read_bytes()), str(encoder)), end="\n\n")
    texts = texts_of(rows[:: len(rows) // TIMED_DOCUMENTS])
    fast, slow = (seconds_a_pass(load_scorer(folder), texts) for folder in (None, encoder))
    print(f"The encoder takes {slow / fast:,.0f} times the linear model's CPU time.")


if __name__ == "__main__":
    main()
