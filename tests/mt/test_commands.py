"""train, evaluate, score and clean, end to end, with the linear model and with a tiny ModernBERT."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from arabic_reshaper import reshape
from hypothesis import given
from hypothesis import strategies as st
from support.translation import document, labelled, read_rows, tiny_modernbert, translation_server, write_rows

from ghirbal.cli.main import main
from ghirbal.decisions import SCORE_COLUMN
from ghirbal.jobs.score import on_published_scale
from ghirbal.mt.encoder import EncoderScorer
from ghirbal.mt.scorer import load_scorer
from ghirbal.mt.train import LOCK

UNSEEN = labelled(publishers=4, start=100)


def ghirbal(*arguments):
    return main([str(argument) for argument in arguments])


def trained(folder, rows, *options):
    corpus = write_rows(folder / "rows.jsonl", rows)
    assert ghirbal("mt", "train", corpus, "-o", folder / "scorer", *options) == 0
    return folder / "scorer"


def tiny_recipe(folder):
    return "--encoder", tiny_modernbert(folder / "base"), "--learning-rate", 0.01, "--epochs", 6


def record_of(scorer):
    return json.loads((scorer / "training.json").read_bytes())


def flags(scorer, rows):
    model = load_scorer(scorer)
    return model.score(pa.array([row["text"] for row in rows])) >= model.threshold


@pytest.fixture(scope="module", params=["linear", "encoder"])
def scorer(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    return trained(folder, labelled(), *(tiny_recipe(folder) if request.param == "encoder" else ()))


def test_training_learns_and_records_a_split_by_publisher(scorer):
    record = record_of(scorer)
    sides = [record["split"][side]["publishers"] for side in ("train", "calibration", "test")]
    assert list(map(bool, sides)) == [True, record["kind"] == "encoder", True]
    assert sorted(name for side in sides for name in side) == sorted({row["source"] for row in labelled()})
    assert (record["format"], record["threshold"]) == (1, load_scorer(scorer).threshold)
    assert "too few" in record["warnings"][0]
    assert flags(scorer, UNSEEN).tolist() == [row["label"] == "mt" for row in UNSEEN]
    assert not {file.suffix for file in scorer.iterdir()} & {".bin", ".pt", ".pkl", ".py", ".joblib"}


def test_evaluate_breaks_figures_down_and_keeps_other_labels_apart(scorer, tmp_path, capsys):
    human = {"text": document(True, "human"), "label": "human-translated", "source": "\x1b[2J"}
    corpus = write_rows(tmp_path / "unseen.jsonl", [*UNSEEN, human, human | {"label": "mt", "text": "قصير"}])
    assert ghirbal("mt", "evaluate", corpus, "--scorer", scorer, "--json", tmp_path / "report.json") == 0
    report = json.loads((tmp_path / "report.json").read_bytes())
    assert (report["overall"]["native"], report["overall"]["translated"]) == (24, 25)
    assert report["overall"]["false_positives"]["value"] == 0
    assert {name: group["recall"]["value"] for name, group in report["by"]["system"].items()} == {
        f"system-{n}": 1 for n in range(3)
    }
    assert list(report["by"]["genre"]) == ["news", "tech"]
    assert list(report["by"]["length"]) == ["under 500", "500-999"]
    assert report["other_labels"]["human-translated"]["rows"] == 1
    out = capsys.readouterr().out
    assert "recall at 0.3%" in out
    assert "\x1b" not in out


def test_evaluate_says_when_the_scorer_has_seen_the_publishers(scorer, capsys):
    assert ghirbal("mt", "evaluate", scorer.parent / "rows.jsonl", "--scorer", scorer) == 0
    assert "flatters" in capsys.readouterr().out


def test_score_adds_one_column_that_clean_cuts_where_the_scorer_would(scorer, tmp_path):
    rows = [*UNSEEN, UNSEEN[1] | {"text": reshape(UNSEEN[1]["text"])}, UNSEEN[0] | {"text": None}]
    table = pa.Table.from_pylist(rows).replace_schema_metadata({"note": "kept"})
    pq.write_table(table, tmp_path / "rows.parquet")
    assert (
        ghirbal("mt", "score", tmp_path / "rows.parquet", "-o", tmp_path / "scored", "--scorer", scorer) == 0
    )
    scored = pq.read_table(tmp_path / "scored/kept/rows.parquet")
    assert scored.drop_columns(SCORE_COLUMN).equals(table, check_metadata=True)
    *scores, shaped, null = scored[SCORE_COLUMN].to_pylist()
    assert (shaped, null) == (pytest.approx(scores[1]), None)
    assert json.loads((tmp_path / "scored/report.json").read_bytes())["abstained"] == 1

    assert ghirbal("clean", tmp_path / "scored", "-o", tmp_path / "clean", "--preset", "aramix") == 0
    assert pq.read_table(tmp_path / "clean/kept/rows.parquet")["label"].to_pylist() == ["native"] * 24


def test_clean_takes_the_scorer_and_shows_an_encoder_only_rows_that_passed(scorer, tmp_path, monkeypatch):
    seen, encode = [], EncoderScorer.encode
    monkeypatch.setattr(
        EncoderScorer, "encode", lambda self, texts: seen.extend(texts) or encode(self, texts)
    )
    corpus = write_rows(tmp_path / "rows.jsonl", [*UNSEEN, {"text": "قصير"}])
    assert ghirbal("clean", corpus, "-o", tmp_path / "out", "--preset", "aramix", "--scorer", scorer) == 0
    assert [row["label"] for row in read_rows(tmp_path / "out/kept/rows.jsonl")] == ["native"] * 24
    assert seen == ([row["text"] for row in UNSEEN] if load_scorer(scorer).heavy else [])


def test_score_never_replaces_a_column_and_ranks_share_the_work(tmp_path, capsys):
    (tmp_path / "in").mkdir()
    for name in "ab":
        write_rows(tmp_path / f"in/{name}.jsonl", [row | {SCORE_COLUMN: 0.5} for row in UNSEEN])
    command = ("mt", "score", tmp_path / "in", "-o", tmp_path / "out")
    assert ghirbal(*command) == 2
    assert "--score-column" in capsys.readouterr().err
    for rank in (0, 1):
        assert ghirbal(*command, "--score-column", "ours", "--rank", rank, "--world-size", 2) == 0
    rows = [row for name in "ab" for row in read_rows(tmp_path / f"out/kept/{name}.jsonl")]
    assert len(rows) == 2 * len(UNSEEN)
    assert all(row[SCORE_COLUMN] == 0.5 and 0 <= row["ours"] <= 1 for row in rows)


@given(st.lists(st.floats(0, 1)), st.floats(0, 1.0000001))
def test_the_published_scale_keeps_every_verdict(scores, threshold):
    scaled = on_published_scale(np.array([*scores, np.nan]), threshold)
    assert np.isnan(scaled[-1])
    assert (scaled[:-1] >= 0.1).tolist() == [score >= threshold for score in scores]
    assert ((scaled[:-1] >= 0) & (scaled[:-1] <= 1)).all()


def test_the_threshold_keeps_to_the_rate_on_the_held_out_publishers(tmp_path):
    rows = labelled(publishers=4, each=80)
    scorer = trained(tmp_path, rows, "--false-positives", 0.1)
    held_out = record_of(scorer)["split"]["calibration"]["publishers"]
    native = [row for row in rows if row["source"] in held_out and row["label"] == "native"]
    assert flags(scorer, native).sum() == len(native) // 10 == 4


def test_a_score_column_teaches_the_linear_model(tmp_path):
    rows = [
        {"text": row["text"], "source": row["source"], "teacher": 0.9 * (row["label"] == "mt")}
        for row in labelled()
    ]
    scorer = trained(tmp_path, rows, "--score-column", "teacher")
    assert flags(scorer, UNSEEN).tolist() == [row["label"] == "mt" for row in UNSEEN]


def test_a_backtranslation_folder_trains_a_scorer(tmp_path):
    corpus = write_rows(tmp_path / "rows.jsonl", labelled())
    with translation_server() as (url, _):
        options = ("--system", f"model@{url}", "--label-column", "label", "--min-characters", 100)
        assert ghirbal("mt", "backtranslate", corpus, "-o", tmp_path / "pairs", *options) == 0
    assert ghirbal("mt", "train", tmp_path / "pairs", "-o", tmp_path / "scorer") == 0
    test = record_of(tmp_path / "scorer")["test"]
    assert (test["overall"]["accuracy"]["value"], list(test["by"]["system"])) == (1, ["model"])


def test_bf16_training_learns_and_overwrite_swaps_one_kind_for_the_other(tmp_path, capsys):
    scorer = trained(tmp_path, labelled(), *tiny_recipe(tmp_path), "--precision", "bf16")
    assert record_of(scorer)["test"]["overall"]["accuracy"]["value"] > 0.9
    (scorer / "notes.txt").write_text("mine")
    assert ghirbal("mt", "train", tmp_path / "rows.jsonl", "-o", scorer) == 2
    assert "--overwrite" in capsys.readouterr().err
    trained(tmp_path, labelled(), "--overwrite")
    assert (load_scorer(scorer).heavy, (scorer / "notes.txt").read_text()) == (False, "mine")


def test_a_loss_that_is_not_a_number_stops_training_and_leaves_no_scorer(tmp_path, capsys):
    corpus = write_rows(tmp_path / "rows.jsonl", labelled())
    assert (
        ghirbal(
            "mt", "train", corpus, "-o", tmp_path / "out", *tiny_recipe(tmp_path), "--learning-rate", 1e30
        )
        == 2
    )
    assert "not a number" in capsys.readouterr().err
    assert {file.name for file in (tmp_path / "out").iterdir()} <= {LOCK}


@pytest.mark.parametrize(
    ("rows", "options", "said"),
    [
        ([{"text": "نص", "label": "native"}], (), "both native and translated"),
        ([{"body": "نص"}], (), "--column"),
        (UNSEEN, ("--epochs", 2), "Add --encoder"),
        (UNSEEN, ("--held-out", 0.5), "--held-out"),
        (UNSEEN, ("--seed", 2**70), "--seed"),
        (UNSEEN, ("--json", "out/linear.json"), "own files"),
        (UNSEEN, ("-o", "."), "not a scorer's"),
    ],
)
def test_training_refuses_what_it_cannot_do(tmp_path, monkeypatch, capsys, rows, options, said):
    monkeypatch.chdir(tmp_path)
    assert ghirbal("mt", "train", write_rows(tmp_path / "rows.jsonl", rows), "-o", "out", *options) == 2
    assert said in capsys.readouterr().err
