"""What users stored with each release still opens.

Each release wrote its archive, from the model-written text of tests/support. Never make one anew.
"""

import json
from pathlib import Path

import pyarrow as pa
import pytest
from support import needs
from support.hub import Dataset, as_the_hub, jsonl
from support.labels import GOOD
from support.translation import document, labelled, read_rows, translation_server, write_rows

from ghirbal.cli.main import main
from ghirbal.hub.journal import digest
from ghirbal.jobs.survey import survey
from ghirbal.lint import lint
from ghirbal.mt.scorer import load_scorer

ARCHIVE = "stored-by-{}.tar.gz"
# What each release's models gave a native and a translated document.
SCORES = {
    "0.1.0": {"linear": [6.020492e-05, 0.9078371], "encoder": [0.001041139, 0.9990406]},
    "0.2.0": {"linear": [6.045103e-05, 0.9081782], "encoder": [8.018750e-05, 0.9999091]},
}


def test_a_baseline_takes_the_same_findings():
    report = lint("lint/ar.json", baseline="lint/baseline.json")
    assert (report.exit_code, report.total("baselined"), report.total("stale")) == (0, 4, 0)


@pytest.mark.parametrize(("name", "threshold"), [("linear", 0.1), ("encoder", 0.5)])
def test_a_trained_model_gives_the_same_scores_and_can_be_replaced(release, name, threshold, capsys):
    if name == "encoder" and needs("torch") and needs("transformers").__version__.startswith("4."):
        pytest.skip("these releases needed transformers 5, whose models 4 cannot read")
    scorer = load_scorer(name)
    texts = pa.array([document(translated, "released") for translated in (False, True)])
    assert (scorer.threshold, scorer.score(texts).tolist()) == (
        threshold,
        pytest.approx(SCORES[release][name], rel=0.02 if name == "encoder" else 1e-6),
    )
    rows = write_rows(Path("rows.jsonl"), labelled())
    assert main(["mt", "evaluate", rows, "--scorer", name]) == 0
    assert "trained on" in capsys.readouterr().out
    assert main(["mt", "train", rows, "-o", name, "--overwrite"]) == 0


def test_a_backtranslation_goes_on_where_it_stopped():
    before = Path("pairs/pairs.jsonl").read_bytes()
    write_rows(Path("native.jsonl"), [*read_rows(Path("native.jsonl")), {"text": document(False, "new", 30)}])
    with translation_server() as (url, requests):
        options = ["--system", f"model@{url}", "--min-characters", "50", "--json", "report.json"]
        assert main(["mt", "backtranslate", "native.jsonl", "-o", "pairs", *options]) == 0
    report = json.loads(Path("report.json").read_bytes())
    assert (report["resumed"], report["pairs"], len(requests)) == (3, 3, 2)
    assert Path("pairs/pairs.jsonl").read_bytes().startswith(before)


@pytest.mark.parametrize("output", ["survey", None])
def test_a_survey_goes_on_and_says_what_other_rules_read(tmp_path, monkeypatch, output):
    with as_the_hub(monkeypatch, tmp_path / "home") as hub:
        hub.datasets = {"o/shaped": Dataset(), "o/empty": Dataset()}
        hub.datasets["o/new"] = Dataset(files={"a.jsonl": jsonl([{"text": GOOD}])})
        # The loopback Hub has another port each time, and a journal is bound to its Hub.
        journal = Path("survey/.ghirbal/survey.jsonl")
        first, *rest = journal.read_text("utf-8").splitlines(keepends=True)
        header = json.loads(first) | {"hub": digest(hub.urls["hub"])}
        if output is None:
            settings = {key: value for key, value in header.items() if key != "format"}
            journal = tmp_path / f"home/ghirbal/surveys/{digest([settings, [], None])}.jsonl"
            journal.parent.mkdir(parents=True)
        journal.write_text("".join([f"{json.dumps(header)}\n", *rest]), "utf-8")
        report = survey(sample=20, rate=10_000, output=output)
    assert (report.resumed, report.outdated, report.total("rows")) == (2, 1, 4)
    assert report.damaged[0].evidence["shaped"][0]["examples"][0]["after"] == GOOD
    assert "earlier version" in report.notes[0]
