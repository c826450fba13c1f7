"""A model is data, and a model's folder has one writer."""

import json
import pickle
from pathlib import Path

import pyarrow as pa
import pytest
from support.files import snapshot
from support.translation import document, labelled, tiny_modernbert, write_rows

from ghirbal.cli.main import main
from ghirbal.errors import GhirbalError
from ghirbal.jobs.examples import Corpus
from ghirbal.mt.scorer import load_scorer
from ghirbal.mt.train import train


class Marking:
    """Unpickled, it makes a file."""

    def __init__(self, marker):
        self.marker = marker

    def __reduce__(self):
        return open, (str(self.marker), "w")


def edit(file, **changes):
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


@pytest.fixture
def model(tmp_path, monkeypatch):
    """A classifier beside a pickle and a module, each of which would leave a marker."""
    folder, marker = Path(tiny_modernbert(tmp_path / "model", ["native", "translated"])), tmp_path / "marker"
    for name in ("pytorch_model.bin", "adapter_model.bin", "spiece.model"):
        (folder / name).write_bytes(pickle.dumps(Marking(marker), 2))
    (folder / "own.py").write_text(f"open({str(marker)!r}, 'w')")
    touched = []
    monkeypatch.setattr("builtins.input", lambda *_: touched.append("a prompt") or "y")
    yield folder
    assert (marker.exists(), touched) == (False, [])


def only_a_pickle(folder):
    (folder / "model.safetensors").unlink()


def a_pickle_in_the_index(folder):
    only_a_pickle(folder)
    index = {"metadata": {}, "weight_map": {"classifier.weight": "pytorch_model.bin"}}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))


def a_pickle_in_the_configuration(folder):
    edit(folder / "config.json", transformers_weights="adapter_model.bin")


def its_own_architecture(folder):
    edit(folder / "config.json", model_type="own", auto_map={"AutoConfig": "own.Config"})


def quantised(folder):
    edit(folder / "config.json", quantization_config={"quant_method": "eetq"})


@pytest.mark.parametrize(
    "trap",
    [only_a_pickle, a_pickle_in_the_index, a_pickle_in_the_configuration, its_own_architecture, quantised],
)
@pytest.mark.parametrize("use", [("evaluate", "--scorer"), ("train", "-o", "out", "--encoder")], ids=str)
def test_a_model_that_needs_a_pickle_or_code_is_refused(model, monkeypatch, capsys, trap, use):
    monkeypatch.chdir(model.parent)
    trap(model)
    assert main(["mt", use[0], write_rows(Path("rows.jsonl"), labelled()), *use[1:], str(model)]) == 2
    assert "no code of its own" in (said := capsys.readouterr().err)
    assert "weights_only" not in said


def test_code_that_a_known_architecture_offers_is_passed_over(model, capsys):
    offered = {"AutoConfig": "own.Config", "AutoModelForSequenceClassification": "own.Model"}
    edit(model / "config.json", auto_map=offered, attn_implementation="./own", experts_implementation="own")
    edit(model / "tokenizer_config.json", auto_map={"AutoTokenizer": ["own.Slow", "own.Fast"]})
    assert 0 < load_scorer(model).score(pa.array([document(False, 0)]))[0] < 1
    assert main(["tokens", "--tokenizer", str(model)]) == 0
    pickles = [str(model / name) for name in ("spiece.model", "pytorch_model.bin")]
    assert main(["tokens", "--tokenizer", str(model), *pickles]) == 2
    assert capsys.readouterr().out.count("cannot be read as a tokenizer") == 2


def test_weights_in_several_safetensors_files_are_read(model):
    whole = load_scorer(model)
    only_a_pickle(model)
    whole.model.save_pretrained(model, max_shard_size="8KB")
    assert (model / "model.safetensors.index.json").exists()
    assert load_scorer(model).fingerprint == whole.fingerprint


@pytest.mark.parametrize(
    "own",
    [
        "x",
        {"format": 2},
        {"format": 2, "line": "high"},
        {"threshold": "high"},
        {"threshold": 50},
        {"max_tokens": 1.5},
    ],
    ids=str,
)
def test_settings_that_were_edited_badly_are_named(model, own):
    edit(model / "config.json", ghirbal=own if isinstance(own, str) else {"format": 1} | own)
    with pytest.raises(GhirbalError, match="threshold from 0 to 1"):
        load_scorer(model)


def test_another_models_tokenizer_is_named(model):
    described = json.loads((model / "tokenizer.json").read_bytes())
    described["model"]["vocab"]["stranger"] = 999
    (model / "tokenizer.json").write_text(json.dumps(described))
    with pytest.raises(GhirbalError, match="not its model's"):
        load_scorer(model).score(pa.array(["stranger"]))


@pytest.fixture
def examples(tmp_path):
    return Corpus(write_rows(tmp_path / "rows.jsonl", labelled())).examples()


def test_a_second_training_leaves_a_running_ones_folder_alone(examples, tmp_path):
    refusals = []

    def intrude(*_):
        with pytest.raises(GhirbalError, match="Another training") as refusal:
            train(examples, tmp_path / "raced", seed=1, overwrite=True)
        refusals.append(refusal)

    train(examples, tmp_path / "raced", progress=intrude)
    train(examples, tmp_path / "alone")
    assert refusals
    assert snapshot(tmp_path / "raced") == snapshot(tmp_path / "alone")


@pytest.mark.parametrize("moves", range(3))
def test_a_training_stopped_while_it_publishes_leaves_no_mixed_scorer(examples, tmp_path, monkeypatch, moves):
    train(examples, tmp_path / "out")
    left, move = iter(range(moves)), Path.replace

    def move_or_stop(file, target):
        if target.parent == tmp_path / "out" and next(left, None) is None:
            raise KeyboardInterrupt
        return move(file, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", move_or_stop)
        train(examples, tmp_path / "out", seed=1, overwrite=True)
    with pytest.raises(GhirbalError, match="not a usable scorer"):
        load_scorer(tmp_path / "out")
    assert (
        train(examples, tmp_path / "out", overwrite=True)["threshold"]
        == load_scorer(tmp_path / "out").threshold
    )
