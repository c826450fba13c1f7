import subprocess
import sys
from pathlib import Path

import pyarrow.compute as pc
import pytest
from support import needs
from support.files import ARTICLE, SCORE, SHAPED, SHORT, documents, read, write

import ghirbal
from ghirbal import GhirbalError

needs("datatrove")

from datatrove.data import Document  # noqa: E402
from datatrove.executor import LocalPipelineExecutor  # noqa: E402
from datatrove.pipeline.readers import JsonlReader  # noqa: E402
from datatrove.pipeline.writers import JsonlWriter  # noqa: E402

from ghirbal.integrations.datatrove import GhirbalFilter, GhirbalRepair  # noqa: E402


def run(folder, step, **options):
    """Returns the step's statistics."""
    for index in range(2):
        write(folder / f"in/{index}.jsonl", documents(101)[1 + 50 * index : 51 + 50 * index])
    steps = [JsonlReader(str(folder / "in")), step, JsonlWriter(str(folder / "kept"))]
    stats = LocalPipelineExecutor(steps, logging_dir=str(folder / "logs"), **options).run()
    return {name: metric.total for name, metric in stats.stats[1].stats.items()}


def given(*texts, **metadata):
    return [Document(text, str(index), metadata=dict(metadata)) for index, text in enumerate(texts)]


@pytest.mark.parametrize(("preset", "options"), [("default", {"tasks": 2, "workers": 2}), ("aramix", {})])
def test_the_filter_decides_as_clean_does(tmp_path, preset, options):
    step = GhirbalFilter(JsonlWriter(str(tmp_path / "dropped")), preset=preset, batch_size=16)
    stats = run(tmp_path, step, **options)
    report = ghirbal.clean(tmp_path / "in", tmp_path / "clean", preset=preset, jobs=1)
    assert [row["text"] for row in read(tmp_path / "kept")] == [
        row["text"] for row in read(tmp_path / "clean/kept")
    ]
    assert [(row["text"], row["metadata"]["filter_reason"]) for row in read(tmp_path / "dropped")] == [
        (row["text"], row["ghirbal_decision"]) for row in read(tmp_path / "clean/dropped")
    ]
    assert (stats["total"], stats["forwarded"], stats.get("repaired", 0)) == (
        100,
        report.kept,
        report.repaired,
    )
    assert stats["dropped_translated"] == report.decisions["translated"] > 0


def test_the_repair_step_keeps_every_document(tmp_path):
    stats = run(tmp_path, GhirbalRepair(batch_size=7))
    assert [row["text"] for row in read(tmp_path / "kept")] == [
        ghirbal.repair(row["text"]) for row in read(tmp_path / "in")
    ]
    assert (stats["total"], stats["repaired"], stats["repaired_shaped"]) == (100, 20, 20)


def test_a_dropped_document_is_not_repaired():
    batch = given(SHAPED, **{SCORE: 0.9})
    assert (GhirbalFilter().filter(batch[0]), batch[0].text) == ((False, "translated"), SHAPED)


def test_odd_text_passes_through_unharmed():
    texts = ["", "\0", f"{ARTICLE} \ud83d", f"{SHAPED} \N{GRINNING FACE}"]
    expected = [*texts[:3], f"{ARTICLE} \N{GRINNING FACE}"]
    assert [document.text for document in GhirbalRepair()(given(*texts))] == expected
    assert [document.text for document in GhirbalFilter()(given(*texts))] == expected[2:]


def test_settings_scores_and_tags():
    step = GhirbalFilter(
        settings={"min_words": 2, "builtin_scorer": False}, score_key="mt", tag=True, batch_size=1
    )
    batch = [*given("في البيت", mt="0.01"), *given(ARTICLE, mt="0.5"), *given(ARTICLE)]
    assert list(step(batch)) == [batch[0], batch[2]]
    assert [document.metadata["ghirbal_decision"] for document in batch] == ["kept", "translated", "kept"]


def test_own_rules_and_a_blocklist_read_the_metadata(tmp_path):
    (tmp_path / "list.txt").write_text("spam.example\n")
    batch = [*given(ARTICLE, url="https://www.spam.example/"), *given(ARTICLE, url="https://a.example/tag/b")]
    rule = ghirbal.Rule(
        "tag_page", "", lambda rows: pc.match_substring(rows["url"], "/tag/"), columns=["url"]
    )
    step = GhirbalFilter(blocklist=tmp_path / "list.txt", rules=[rule])
    assert step.filter_batch([*batch, *given(ARTICLE)]) == [(False, "blocked"), (False, "tag_page"), True]
    assert step.filter_batch(given(ARTICLE)) == [True]
    with pytest.raises(GhirbalError, match="only domains"):
        GhirbalFilter(blocklist=tmp_path / "list.txt").filter_batch(given(ARTICLE))


def test_a_scorer_stands_in_for_the_score():
    verdict = ghirbal.judge(ARTICLE, preset="aramix", scorer="builtin")
    results = GhirbalFilter(preset="aramix", scorer="builtin").filter_batch(given(ARTICLE, SHORT))
    assert results == [verdict.keep or (False, verdict.decision), (False, "too_little_arabic")]


@pytest.mark.parametrize(
    ("options", "metadata", "cause"),
    [
        ({"preset": "aramix"}, {}, f"no '{SCORE}' in their metadata"),
        ({"score_key": "mt"}, {SCORE: 0}, "no 'mt' in their metadata"),
        ({}, {SCORE: "high"}, "Document 0: .* not a number"),
    ],
)
def test_a_missing_or_wrong_score_stops_the_pipeline(options, metadata, cause):
    with pytest.raises(GhirbalError, match=cause):
        list(GhirbalFilter(**options)(given(ARTICLE, **metadata)))


def test_the_example_finds_a_damaged_copy_to_be_a_duplicate(tmp_path):
    needs("trafilatura")
    texts = {
        "first": f"{ARTICLE} 1",
        "damaged copy": f"{SHAPED} 1",
        "other": f"{SHAPED} 2",
        "short": SHORT * 3,
    }
    page = "<html><body><nav><a href='/'>الرئيسية</a></nav><article><p>{}</p></article></body></html>"
    write(
        tmp_path / "pages/a.jsonl", [{"id": name, "html": page.format(text)} for name, text in texts.items()]
    )
    example = Path(__file__).parents[2] / "examples/datatrove_pipeline.py"
    subprocess.run([sys.executable, example, tmp_path / "pages", tmp_path], check=True)
    assert [row["text"] for row in read(tmp_path / "kept")] == [f"{ARTICLE} 1", f"{ARTICLE} 2"]
    assert [[row["id"] for row in read(tmp_path / name)] for name in ("duplicates", "dropped")] == [
        ["damaged copy"],
        ["short"],
    ]
