import json

import pytest
from support.files import ARTICLE, PLAIN, SCORE, SHAPED, SHORT, cli, documents, read, snapshot, write

import ghirbal
from ghirbal import GhirbalError
from ghirbal.cli.main import main
from ghirbal.filter.settings import load

formats = pytest.mark.parametrize("name", ["in.parquet", "in.jsonl"])


@formats
def test_the_layout_of_a_run(tmp_path, name):
    rows, out = documents(5), tmp_path / "out"
    ghirbal.clean(write(tmp_path / name, rows), out, settings=PLAIN)
    assert read(out / "kept") == [rows[0], rows[2] | {"text": f"{ARTICLE} 2"}, rows[4]]
    assert read(out / "dropped") == [
        rows[1] | {"ghirbal_decision": "too_little_arabic"},
        rows[3] | {"ghirbal_decision": "translated"},
    ]
    assert read(out / "changes") == [
        {"file": name, "row": 2, "column": "text", "rules": ["shaped"], "original": rows[2]["text"]}
    ]
    report = json.loads((out / "report.json").read_text(encoding="utf-8"))
    assert next(iter(report.items())) == ("format", 1)
    assert (report["rows"], report["repaired"], report["unreadable"]) == (5, 1, 0)
    assert report["decisions"] == dict.fromkeys(load().decisions, 0) | {
        "kept": 3,
        "too_little_arabic": 1,
        "translated": 1,
    }
    assert report["flagged"] == {"score_column": 1}
    assert sum(report["signals"]["arabic_words"]["bins"]) == 5
    assert report["examples"]["translated"]["random"][0]["why"][0]["value"] == 0.9
    assert "| translated | 1 | 20.00% |" in (out / "README.md").read_text(encoding="utf-8")


@formats
def test_a_dropped_row_stays_as_it_came_and_other_columns_are_not_repaired(tmp_path, name):
    rows = [{"text": SHAPED, "title": SHAPED, SCORE: score} for score in (0.0, 0.9)]
    ghirbal.clean(write(tmp_path / name, rows), tmp_path / "out", settings=PLAIN)
    assert read(tmp_path / "out/kept") == [rows[0] | {"text": ARTICLE}]
    assert read(tmp_path / "out/dropped") == [rows[1] | {"ghirbal_decision": "translated"}]


@formats
def test_tag_keeps_every_row_and_agrees_with_judge(tmp_path, name):
    rows = documents(5)
    ghirbal.clean(write(tmp_path / name, rows), tmp_path / "out", tag=True)
    assert not (tmp_path / "out/dropped").exists()
    for row, tagged in zip(rows, read(tmp_path / "out/kept"), strict=True):
        verdict = ghirbal.judge(row["text"], row[SCORE])
        assert (tagged["ghirbal_decision"], tagged["text"]) == (verdict.decision, verdict.text)
        assert tagged["ghirbal_arabic_words"] == verdict.signals["arabic_words"]


@formats
def test_aramix_repairs_nothing_and_drops_a_null_score(tmp_path, name):
    rows = [{"text": f"{ARTICLE} \ufe91يت", SCORE: score} for score in (0.0, None)]
    report = ghirbal.clean(write(tmp_path / name, rows), tmp_path / "out", preset="aramix")
    assert (read(tmp_path / "out/kept"), report.decisions["translated"]) == (rows[:1], 1)


@formats
def test_columns_are_found_by_path_and_in_any_letter_case(tmp_path, name):
    source = write(tmp_path / name, [{"Doc": {"Body": SHAPED, "p": p}} for p in (0, 1)])
    ghirbal.clean(source, tmp_path / "out", column="doc.body", score_column="Doc.p", settings=PLAIN)
    assert read(tmp_path / "out/kept") == [{"Doc": {"Body": ARTICLE, "p": 0}}]


@formats
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"column": "txet"}, "Did you mean 'text'"),
        ({"column": "id"}, "does not hold text"),
        ({"column": ["text", "titel"]}, "titel"),
        ({"score_column": "p"}, "--score-column"),
        ({"preset": "aramix"}, "needs a score"),
        ({"settings": ["min_word=3"]}, "min_words"),
        ({"encoding": "arabic-ish"}, "no encoding"),
        ({"rank": 2, "world_size": 2}, "counts from 0"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(tmp_path, name, options, cause):
    write(tmp_path / "in/a.parquet", [row | {"tags": ["x"]} for row in documents(5)])
    write(tmp_path / "in" / name, [{"id": 1, "text": ARTICLE, "tags": ["x"]}])
    with pytest.raises(GhirbalError, match=cause):
        ghirbal.clean(tmp_path / "in", tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_a_corpus_of_sentences_is_stopped_at_the_start(tmp_path):
    source = write(tmp_path / "in.jsonl", [{"text": SHORT}] * 200)
    with pytest.raises(GhirbalError, match=r"`ghirbal repair`.*--set min_words"):
        ghirbal.clean(source, tmp_path / "out")
    assert not (tmp_path / "out").exists()
    assert ghirbal.clean(source, tmp_path / "out", settings={"min_words": 2}).rows == 200


@formats
def test_short_rows_at_the_start_alone_do_not_stop_a_run(tmp_path, name):
    source = write(tmp_path / name, [{"text": SHORT}] * 300 + [{"text": ARTICLE}] * 300)
    assert ghirbal.clean(source, tmp_path / "out", settings=PLAIN).kept == 300


def test_a_preview_needs_no_folder_and_writes_nothing(tmp_path, capsys):
    source = write(tmp_path / "in.parquet", documents(1000))
    assert (
        main(["clean", str(source), "--sample", "500", "--set", "builtin_scorer=false", "--json", "-"]) == 0
    )
    out, err = capsys.readouterr()
    assert json.loads(out)["decisions"]["kept"] == 300
    assert "Would keep 300 of 500 sampled rows" in err
    assert list(snapshot(tmp_path)) == ["in.parquet"]


@pytest.mark.parametrize("tag", [[], ["--tag"]])
def test_a_preview_speaks_of_no_file_that_it_does_not_write(tmp_path, capsys, tag):
    source, page = write(tmp_path / "in.parquet", documents(50)), tmp_path / "preview.html"
    main(["clean", str(source), "--sample", "50", "--preset", "web", "--html", str(page), *tag])
    said = capsys.readouterr().out + page.read_text("utf-8")
    assert "no rows were written" in said
    assert not [words for words in ("changes/", "dropped/", "was written", "Repaired") if words in said]


def test_a_run_that_does_not_judge_translation_says_why(tmp_path, capsys):
    source = write(tmp_path / "in.jsonl", documents(5))
    main(["clean", str(source), "-o", str(tmp_path / "out"), "--set", "translated=off"])
    assert "`translated` is off" in capsys.readouterr().out


def test_a_run_without_any_score_says_so(tmp_path, capsys):
    source = write(tmp_path / "in.jsonl", [{"text": ARTICLE}])
    main(["clean", str(source), "-o", str(tmp_path / "out"), "--set", "builtin_scorer=false"])
    assert "no translation score" in capsys.readouterr().out


def test_a_report_is_not_written_over_the_input(tmp_path, capsys):
    source = write(tmp_path / "in.json", documents(5))
    assert main(["audit", str(tmp_path), "--json", str(source)]) == 2
    assert "holds data" in capsys.readouterr().err
    assert read(tmp_path) == documents(5)


def test_the_demo_meets_every_decision_and_can_be_run_again(tmp_path):
    assert [cli("demo", cwd=tmp_path).returncode for _ in range(2)] == [0, 0]
    report = json.loads((tmp_path / "ghirbal-demo/report.json").read_text(encoding="utf-8"))
    assert all(report["decisions"].values())
    assert report["repaired"] > 0


def test_html_replaces_only_a_report(tmp_path):
    source, page = write(tmp_path / "in.jsonl", documents(1)), tmp_path / "page.html"
    assert [cli("audit", source, "--html", page).returncode for _ in range(2)] == [0, 0]
    page.write_text(own := "<!doctype html><title>Mine</title>")
    assert (cli("audit", source, "--html", page).returncode, page.read_text()) == (2, own)
