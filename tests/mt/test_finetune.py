"""Fine-tuning the tiny ModernBERT: what it learns, and how it resumes."""

from dataclasses import replace

import pyarrow as pa
import pytest
from support import needs
from support.files import snapshot
from support.translation import labelled, tiny_modernbert, write_rows

from ghirbal.errors import GhirbalError
from ghirbal.jobs.examples import Corpus
from ghirbal.mt.checkpoint import NAME
from ghirbal.mt.finetune import Recipe
from ghirbal.mt.scorer import load_scorer
from ghirbal.mt.train import train
from ghirbal.report.mt import training


@pytest.fixture
def run(tmp_path):
    examples = Corpus(write_rows(tmp_path / "rows.jsonl", labelled())).examples()
    base = tmp_path / "base"
    recipe = Recipe(tiny_modernbert(base), max_tokens=48, learning_rate=0.01, epochs=2)
    config = base / "config.json"
    config.write_text(config.read_text().replace('"mlp_dropout": 0.0', '"mlp_dropout": 0.1'))

    def fine_tune(folder="out", step=lambda done: None, overwrite=False, **changes):
        def progress(task, done, _):
            if task == "Fine-tuning":
                step(done)

        encoder = replace(recipe, **changes)
        return train(examples, tmp_path / folder, encoder=encoder, overwrite=overwrite, progress=progress)

    return fine_tune


@pytest.fixture
def stopped(run, monkeypatch):
    def stop(done):
        if done == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr("ghirbal.mt.finetune.CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        run(step=stop)


def test_a_stopped_training_goes_on_to_the_same_model(run, stopped, tmp_path):
    steps = []
    run(step=steps.append)
    run("whole")
    assert steps[0] == 4
    assert snapshot(tmp_path / "out") == snapshot(tmp_path / "whole")
    assert not (tmp_path / "out" / NAME).exists()


@pytest.mark.parametrize("fault", ["other options", "cut short"])
def test_a_checkpoint_that_does_not_fit_is_replaced_only_on_request(run, stopped, tmp_path, fault):
    steps, file = [], tmp_path / "out" / NAME
    if fault == "cut short":
        file.write_bytes(file.read_bytes()[:-10])
    changes = {"epochs": 1} if fault == "other options" else {}
    with pytest.raises(GhirbalError, match="--overwrite"):
        run(**changes)
    run(step=steps.append, overwrite=True, **changes)
    assert steps[0] == 1


def test_cudnn_attention_is_off_for_the_training_alone(run):
    enabled, during = needs("torch").backends.cuda.cudnn_sdp_enabled, set()
    before = enabled()
    run(step=lambda _: during.add(enabled()), epochs=1)
    assert (during, enabled()) == ({False}, before)


def test_outputs_do_not_saturate_and_the_linear_model_is_shown_beside_them(run, tmp_path):
    record = run(epochs=12)
    texts = pa.array([row["text"] for row in labelled(start=100)])
    # Smoothed targets are met at a logit of 2.9. Hard ones take this model past 9.
    assert 2 < abs(load_scorer(tmp_path / "out").log_odds(texts)).max() < 5
    ours, linear = record["test"]["overall"], record["linear"]["overall"]
    assert (linear["native"], linear["translated"]) == (ours["native"], ours["translated"])
    assert linear["recall"]["value"] == 1
    assert "linear model, same split" in training(record, "out")
