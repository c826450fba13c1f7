import io
import json

import pytest
from support.filtering import DEMO, NEWS, document

import ghirbal
from ghirbal.cli import explain
from ghirbal.cli.main import main


def line_of(output, label):
    (line,) = (line for line in output.splitlines() if label in line)
    return " ".join(line.split())


def test_shows_findings_the_repair_and_each_value_beside_its_threshold(capsys):
    assert main(["explain", DEMO["pasted-ligature"], "--score", "0.25", "--set", "min_words=5"]) == 0
    output = capsys.readouterr().out
    assert output.startswith("Decision: translated (drop).")
    assert "U+FEFB ARABIC LIGATURE LAM WITH ALEF ISOLATED FORM" in output
    assert ghirbal.repair(DEMO["pasted-ligature"]) in output
    assert line_of(output, "score, given").endswith("0.250 < 0.1 FAIL score_threshold")
    assert line_of(output, "min_words").endswith(">= 5 pass min_words")


def test_json_from_standard_input_agrees_with_judge(capsys, monkeypatch):
    text = DEMO["drawn-backwards"]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert main(["explain", "-", "--json"]) == 0
    fields, verdict = json.loads(capsys.readouterr().out), ghirbal.judge(text)
    assert (fields["decision"], fields["signals"], fields["repaired"]) == (
        "kept",
        verdict.signals,
        verdict.text,
    )
    assert {finding["rule"] for finding in fields["findings"]} == {"shaped", "visual-order"}


def test_a_value_is_not_rounded_across_its_threshold(capsys):
    main(["explain", document(201, 7), "--preset", "aramix", "--score", "0"])
    assert "0.0348" in line_of(capsys.readouterr().out, "stopwords per word")


def test_the_text_cannot_steer_the_terminal(capsys):
    assert main(["explain", "\x1b[2J \ufefb \u202e\udcff " + NEWS]) == 0
    output = capsys.readouterr().out
    assert "<U+001B>" in output
    assert not set(output) & set("\x1b\u202e")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1256"])
def test_a_file_is_judged_and_not_its_name(tmp_path, capsys, encoding):
    (page := tmp_path / "page.txt").write_text(NEWS, encoding)
    assert main(["explain", str(page), "--json"]) == 0
    fields = json.loads(capsys.readouterr().out)
    assert (fields["text"], fields["keep"]) == (NEWS, True)


def test_text_cut_in_the_middle_of_a_letter_loses_only_that_letter(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(NEWS[:3].encode()[:-1])))
    assert main(["explain", "-", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["text"] == NEWS[:2]


@pytest.mark.parametrize(
    ("name", "advice"),
    [("typo.txt", "no such file"), ("rows.jsonl", "audit"), (".", "audit"), ("page.pdf", "Extract")],
)
def test_a_name_that_is_not_one_document_is_refused(tmp_path, capsys, name, advice):
    (tmp_path / "rows.jsonl").write_text("{}")
    (tmp_path / "page.pdf").write_text("%PDF-1.7")
    assert main(["explain", str(tmp_path / name)]) == 2
    assert advice in capsys.readouterr().err


def test_refusals(capsys, monkeypatch):
    assert main(["explain", NEWS, "--preset", "aramix"]) == 2
    assert "--score" in capsys.readouterr().err
    with pytest.raises(SystemExit):
        main(["explain", NEWS, "--score", "nan"])
    monkeypatch.setattr(explain, "MAX_BYTES", 10)
    assert main(["explain", NEWS]) == 2
    assert "one document" in capsys.readouterr().err
