import json
import os
import warnings

import pyarrow as pa
import pytest
from support.files import ARTICLE, cli, read, snapshot, write
from support.labels import GOOD, HERITAGE, shaped, visual

import ghirbal
from ghirbal import GhirbalError
from ghirbal.cli.main import main

formats = pytest.mark.parametrize("name", ["in.parquet", "in.jsonl"])
BAD = shaped(GOOD)
STRAY = "اشترى الرجل \ufe91يتا صغيرا"


def chat(text, key):
    return {
        "docID": key,
        "image": {"path": key},
        "origin": f"notes/{key}.md",
        "messages": [{"role": "user", "content": None}, {"role": "bot", "content": text}],
        "valid": text,
        "src": text,
    }


@formats
def test_repair_mends_nested_text_and_reports_keys_without_touching_them(tmp_path, name):
    report = ghirbal.repair_files(write(tmp_path / name, [chat(GOOD, "a"), chat(BAD, BAD)]), tmp_path / "out")
    assert read(tmp_path / "out/kept") == [chat(GOOD, "a"), chat(GOOD, BAD)]
    assert [(one["row"], one["column"], one["original"]) for one in read(tmp_path / "out/changes")] == [
        (1, "messages[].content", BAD),
        (1, "src", BAD),
        (1, "valid", BAD),
    ]
    assert (report.rows, report.repaired, report.dropped) == (2, 1, 0)
    assert report.spared_keys == {"docID": 1, "image.path": 1, "origin": 1}


@formats
def test_a_key_is_repaired_when_it_is_named(tmp_path, name):
    ghirbal.repair_files(
        write(tmp_path / name, [chat(BAD, BAD)]), tmp_path / "out", columns=["docID", "image"]
    )
    assert read(tmp_path / "out/kept") == [chat(BAD, BAD) | {"docID": GOOD}]


def test_rows_of_different_shapes_are_repaired_and_their_keys_left(tmp_path):
    def rows(text):
        return [{"a": text}, {"a": [1, text, None, [text]]}, {"a": {BAD: text}}]

    ghirbal.repair_files(write(tmp_path / "in.jsonl", rows(BAD)), tmp_path / "out")
    assert read(tmp_path / "out/kept") == rows(GOOD)


@formats
def test_audit_gives_each_number_its_evidence(tmp_path, name):
    source = write(
        tmp_path / name, [{"text": f"{ARTICLE} {STRAY} {ARTICLE}" if n == 7 else HERITAGE} for n in range(50)]
    )
    before = snapshot(tmp_path)
    report = ghirbal.audit(source)
    assert (report.rows, report.damaged_rows, report.rules, report.exit_code) == (50, 1, {"stray-form": 1}, 1)
    assert "A few strays" in report.verdict
    (found,) = report.evidence["stray-form"]
    assert found["characters"] == [
        {"code_point": "U+FE91", "name": "ARABIC LETTER BEH INITIAL FORM", "count": 1}
    ]
    (example,) = found["examples"]
    assert (example["file"], example["row"]) == (name, 7)
    assert [example["before"][start:end] for start, end in example["marks"]] == ["\ufe91"]
    assert example["after"] == example["before"].replace("\ufe91", "ب")
    assert {"code_point": "U+FD3E", "name": "ORNATE LEFT PARENTHESIS", "count": 49} in report.deliberate
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(("damage", "order"), [(shaped, "logical"), (visual, "visual")])
def test_audit_measures_order_apart_from_shaping(tmp_path, damage, order):
    column = ghirbal.audit(write(tmp_path / "in.jsonl", [{"label": damage(GOOD)}] * 20)).columns["label"]
    assert "A pipeline shaped" in column["verdict"]
    assert (column["order"], column["words_beginning_with_final_form"] > 0) == (order, order == "visual")


def test_reversed_plain_rows_say_nothing_of_the_shaped_ones(tmp_path):
    column = ghirbal.audit(write(tmp_path / "in.jsonl", [{"t": BAD}, {"t": GOOD[::-1]}])).columns["t"]
    assert column["order"] == "logical"
    assert "unshaped, in 1 of 2 fields" in column["verdict"]


def test_a_shaped_phrase_in_every_book_is_no_pipeline(tmp_path):
    report = ghirbal.audit(write(tmp_path / "in.jsonl", [{"t": f"{ARTICLE}\n" * 20 + BAD}] * 3))
    assert "Partly shaped: 3 of 3" in report.verdict


def test_font_glyph_codes_are_a_notice(tmp_path):
    report = ghirbal.audit(write(tmp_path / "in.jsonl", [{"text": "\ufb51\ufb52\ufb53\ufb54\ufb55"}]))
    assert (report.exit_code, report.rules, report.notices) == (0, {}, {"font-glyph-codes": 1})


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("in.jsonl", b'{"text": "a"}\n{"text\n'),
        ("in.parquet", pa.table({"text": pa.array([b"a", b"\xff"]).view(pa.string())})),
    ],
)
def test_what_was_not_read_is_never_called_clean(tmp_path, capsys, name, rows):
    assert main(["audit", str(write(tmp_path / name, rows))]) == 2
    out, err = capsys.readouterr()
    assert "could not be read" in out
    assert err.startswith((f"{name}, line 2:", f"{name}, row 1:"))


def test_arabic_is_printed_whatever_the_locale(tmp_path):
    source = write(tmp_path / "in.jsonl", [{"text": BAD}])
    done = cli("audit", source, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, encoding="utf-8")
    assert (done.returncode, GOOD in done.stdout) == (1, True)


@pytest.mark.parametrize(
    ("rows", "columns", "cause"),
    [
        ([{"n": 1}], None, "no text column"),
        ([chat(GOOD, "a")], "messages[].contnet", r"Did you mean 'messages\[\].content'"),
        ([{"by_id": {str(n): "x"}} for n in range(3000)], None, "over 2000 text columns"),
    ],
)
def test_columns_that_will_not_do_are_refused(tmp_path, rows, columns, cause):
    with pytest.raises(GhirbalError, match=cause):
        ghirbal.audit(write(tmp_path / "in.jsonl", rows), columns=columns)


def test_the_command_prints_evidence_and_writes_its_reports(tmp_path, capsys):
    source = write(tmp_path / "in.jsonl", [{"text": STRAY}])
    assert (
        main(["audit", str(source), "--json", str(tmp_path / "r.json"), "--html", str(tmp_path / "r.html")])
        == 1
    )
    for shown in (capsys.readouterr().out, (tmp_path / "r.html").read_text(encoding="utf-8")):
        assert "ARABIC LETTER BEH INITIAL FORM" in shown
        assert "in.jsonl, row 0" in shown
    assert json.loads((tmp_path / "r.json").read_text(encoding="utf-8"))["rules"] == {"stray-form": 1}


@pytest.mark.parametrize("job", ["audit", "repair_files", "clean", "dedup"])
def test_a_call_warns_its_caller_of_input_that_it_could_not_read(tmp_path, job):
    source = write(tmp_path / "in.jsonl", [{"text": ARTICLE}])
    with warnings.catch_warnings(action="error", category=ghirbal.IncompleteWarning):
        assert getattr(ghirbal, job)(source, output=tmp_path / "whole").complete
    source.write_bytes(source.read_bytes() + b'{"text": \n')
    with pytest.warns(ghirbal.IncompleteWarning, match=r"1 row\. in\.jsonl, line 2: not valid JSON") as said:
        assert not getattr(ghirbal, job)(source, output=tmp_path / "part").complete
    assert said[0].filename == __file__


def test_the_command_says_so_once(tmp_path):
    done = cli("audit", write(tmp_path / "in.jsonl", b'{"text": "a"}\n{"text": \n'))
    assert (done.returncode, done.stderr.count("Could not read")) == (2, 1)


def test_a_wrong_keyword_is_named(tmp_path):
    with pytest.raises(TypeError, match="This call has no keyword 'column'"):
        ghirbal.audit(tmp_path, column="text")
