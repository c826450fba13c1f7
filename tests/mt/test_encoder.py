import json
from hashlib import sha256
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from huggingface_hub import constants
from hypothesis import given
from hypothesis import strategies as st
from support import needs
from support.hub import Answer, as_the_hub, error
from support.translation import document, tiny_modernbert

from ghirbal.errors import GhirbalError
from ghirbal.mt.encoder import EncoderScorer, autocast, batches_by_length, translated_label
from ghirbal.mt.pretrained import load_pretrained
from ghirbal.mt.scorer import load_scorer


@pytest.fixture
def classifier(tmp_path):
    return tiny_modernbert(tmp_path, ["machine_translated", "human"])


def edit_config(folder, **changes):
    config = Path(folder, "config.json")
    config.write_text(json.dumps(json.loads(config.read_text()) | changes))


def test_batched_scores_are_those_of_each_text_alone(classifier):
    texts = [document(False, seed, words) for seed, words in enumerate([5, 300, 40, 90] * 10)]
    pipeline = needs("transformers").pipeline("text-classification", classifier, top_k=None, device="cpu")
    alone = [
        next(label["score"] for label in labels if label["label"] == "machine_translated")
        for labels in pipeline(texts, truncation=True, max_length=128)
    ]
    assert load_scorer(classifier).score(pa.array(texts)) == pytest.approx(alone, abs=1e-5)


@pytest.mark.parametrize("kind", [pa.string(), pa.string_view(), pa.dictionary(pa.int32(), pa.string())])
def test_it_abstains_where_there_is_no_text(classifier, kind):
    texts = pa.array(["sliced off", None, "في البيت", " \n", "", "\N{NO-BREAK SPACE}"]).cast(kind).slice(1)
    assert np.isnan(load_scorer(classifier).score(texts)).tolist() == [True, False, True, True, True]


def test_invalid_utf8_and_empty_arrays_are_scored(classifier):
    scorer = load_scorer(classifier)
    assert 0 < scorer.score(pa.array([b"\xd9 in"]).view(pa.string()))[0] < 1
    assert np.isnan(scorer.score(pa.nulls(2))).all()
    assert len(scorer.score(pa.array([], pa.string()))) == 0


def test_a_scorer_is_loaded_once_until_its_folder_changes(classifier):
    first = load_scorer(classifier)
    assert load_scorer(classifier) is first
    edit_config(classifier, ghirbal={"format": 1, "threshold": 0.7})
    second = load_scorer(classifier)
    assert (first.threshold, second.threshold) == (0.1, 0.7)
    assert first.fingerprint != second.fingerprint


def test_a_newer_format_is_refused(classifier):
    edit_config(classifier, ghirbal={"format": 3})
    with pytest.raises(GhirbalError, match="format 3"):
        load_scorer(classifier)


def test_a_model_from_a_later_major_release_of_transformers_is_refused(classifier):
    edit_config(classifier, transformers_version="99.0.0")
    with pytest.raises(GhirbalError, match="saved by transformers 99"):
        load_scorer(classifier)


def test_an_encoder_without_a_trained_head_is_refused(tmp_path):
    with pytest.raises(GhirbalError, match="not a trained classifier"):
        load_scorer(tiny_modernbert(tmp_path))


def test_weights_cut_short_are_named(classifier):
    weights = Path(classifier, "model.safetensors")
    weights.write_bytes(weights.read_bytes()[:500])
    with pytest.raises(GhirbalError, match="Cannot load"):
        load_scorer(classifier)


def test_a_classifier_without_its_tokenizer_is_refused(tmp_path):
    transformers = needs("transformers")
    config = transformers.BertConfig(vocab_size=8, hidden_size=12, intermediate_size=4, num_hidden_layers=1)
    transformers.BertForSequenceClassification(config).save_pretrained(tmp_path)
    with pytest.raises(GhirbalError, match=r"no tokenizer files|Cannot load the model"):
        load_scorer(tmp_path)


def test_a_missing_folder_is_not_looked_for_on_the_hub(tmp_path):
    with pytest.raises(GhirbalError, match="no scorer folder"):
        load_scorer(tmp_path / "misspelt")


@pytest.mark.parametrize(
    ("labels", "index"),
    [
        (["LABEL_0", "LABEL_1"], 1),
        (["LABEL_0"], 0),
        (["MT", "HT"], 0),
        (["synthetic", "Native"], 0),
        (["not_translated", "translated"], 1),
        (["native", "human-translated", "machine translated"], 2),
        (["NEGATIVE", "POSITIVE"], None),
        (["LABEL_0", "LABEL_1", "LABEL_2"], None),
        (["native"], None),
    ],
)
def test_the_translated_label_is_found_by_name_or_not_at_all(labels, index):
    if index is None:
        with pytest.raises(GhirbalError, match="id2label"):
            translated_label(dict(enumerate(labels)), "model")
    else:
        assert translated_label(dict(enumerate(labels)), "model") == index


@given(st.lists(st.integers(1, 50)), st.integers(1, 100))
def test_batches_hold_every_text_once_within_the_budget(lengths, budget):
    batches = list(batches_by_length(lengths, budget))
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    assert all(len(batch) == 1 or len(batch) * max(lengths[n] for n in batch) <= budget for batch in batches)


@pytest.mark.parametrize("name", ["mine/linear.json", "mine/misspelt", "./misspelt"])
@pytest.mark.parametrize("load", [load_scorer, load_pretrained])
def test_a_path_that_is_no_model_is_not_sent_to_the_hub(hub, tmp_path, monkeypatch, name, load):
    monkeypatch.chdir(tmp_path)
    Path("mine").mkdir()
    Path("mine/linear.json").touch()
    with pytest.raises(GhirbalError, match=r"There is no \w+ folder"):
        load(name)
    assert hub.requests == []


def publish(hub, folder, request):
    """Serve a model whose `main` lacks safetensors. `request` is the author and parent of a copy."""
    main, converted = "1" * 40, "2" * 40
    now = "2026-01-01T00:00:00.000Z"

    def resolve(parts, query, headers):
        file, commit = Path(folder, parts[-1]), main if parts[3] in ("main", main) else converted
        if not file.exists() or (file.suffix == ".safetensors" and commit == main):
            raise error(404, "EntryNotFound")
        data = file.read_bytes()
        return Answer(200, data, {"ETag": sha256(data).hexdigest(), "X-Repo-Commit": commit})

    def api(parts, query, headers):
        if parts[4:5] == ["discussions"]:
            found = {"title": "", "num": 1, "status": "open", "isPullRequest": True, "createdAt": now}
            found |= {"repo": {"name": "o/n", "type": "model"}, "author": {"name": request and request[0]}}
            listed = [found] if request else []
            return Answer(200, {"count": len(listed), "start": 0, "discussions": listed})
        if parts[4:5] == ["commits"]:
            commits = [main] if parts[5] == "main" else [converted, request[1] * 40]
            rest = {"authors": [], "date": now, "title": "", "message": ""}
            return Answer(200, [{"id": commit, **rest} for commit in commits])
        commit = converted if "refs/pr/1" in "/".join(parts) else main
        return Answer(200, [] if parts[4:5] == ["tree"] else {"id": "o/n", "sha": commit, "siblings": []})

    hub._resolvers, hub._api = resolve, api


def test_the_hubs_converted_copy_is_taken(hub, classifier):
    publish(hub, classifier, ("SFconvertbot", "1"))
    assert EncoderScorer.load("o/n").fingerprint == load_scorer(classifier).fingerprint


@pytest.mark.parametrize("request_", [None, ("stranger", "1"), ("SFconvertbot", "0")], ids=str)
def test_without_a_current_copy_no_conversion_service_is_asked(hub, classifier, request_):
    publish(hub, classifier, request_)
    with pytest.raises(GhirbalError, match="it has no safetensors weights"):
        EncoderScorer.load("o/n")


def as_a_pickle(folder):
    """Returns the fingerprint that the model had before."""
    scorer = EncoderScorer.load(folder)
    needs("torch").save(scorer.model.state_dict(), Path(folder, "pytorch_model.bin"))
    Path(folder, "model.safetensors").unlink()
    return scorer.fingerprint


def test_pickled_weights_are_read_in_a_folder_on_the_hub_and_offline(hub, classifier, monkeypatch):
    fingerprint = as_a_pickle(classifier)
    assert EncoderScorer.load(classifier).fingerprint == fingerprint
    publish(hub, classifier, None)
    assert EncoderScorer.load("o/n").fingerprint == fingerprint
    assert "discussions" not in str(hub.requests)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr("transformers.utils.hub._is_offline_mode", True, raising=False)
    assert EncoderScorer.load("o/n").fingerprint == fingerprint


def test_pickled_weights_need_a_torch_that_reads_them_safely(classifier, monkeypatch):
    as_a_pickle(classifier)
    torch = needs("torch")
    monkeypatch.setattr(torch, "__version__", type(torch.__version__)("2.9.1+cu128"))
    with pytest.raises(GhirbalError, match=r"torch 2\.10 or later"):
        EncoderScorer.load(classifier)


def test_a_line_moves_the_logits_and_is_not_rounded_to_bf16(classifier):
    texts = pa.array([document(False, seed) for seed in range(40)])
    logits = load_scorer(classifier).log_odds(texts)
    edit_config(classifier, ghirbal={"format": 2, "line": float(np.median(logits))})
    scorer = load_scorer(classifier)
    assert (scorer.score(texts) >= scorer.threshold).tolist() == (logits > np.median(logits)).tolist()
    with autocast("cpu", "bf16"):
        assert scorer.logits(scorer.pad([[3, 4]])).dtype == needs("torch").float32


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with as_the_hub(monkeypatch, tmp_path / "home") as running:
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        yield running
