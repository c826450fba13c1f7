import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.files import ARTICLE, PLAIN, SHAPED, SHORT, content, documents, write

import ghirbal
from ghirbal.formats import Reading, reader_for, record_reader

# `@` stands for a damaged text. With each, its rows.
DOCUMENTS = {
    "on one line": ('[{"text":"@","n":1.10},{"text":"ب"}]', 2),
    "an object a line": ('[\n{"text": "@"},\n{"text": "ب"}\n]\n', 2),
    "spaces everywhere": (' [ {"text": "@"} , {"a": "],\\"\\\\"} ] \n\n', 2),
    "strings": ('["@", "ب", null]', 3),
    "a null before strings": ('[null, "@"]', 2),
    "a list a line": ('[{"content": "@"}]\n[{"content": "ب"}]\n', 2),
    "objects with no break": ('{"text": "@"}{"text": "ب"}', 2),
    "commas on lines of their own": ('[\n{"text": "@"}\n,\n{"a": "ب"}\n,\n{}\n,\n{}\n]', 4),
    "one string on a line": ('"@"\n', 1),
    "conversations": ('[[{"role": "user", "content": "@"}], []]', 2),
    "objects over several lines": ('{\n "text": "@"\n}\n{\n "text": "ب"\n}\n', 2),
    "one object that holds the rows": ('{"data": [\n{"text": "@"},\n{"text": "ب"}\n]}', 1),
    "labels by file name": ('{\n "1.png": "@",\n "2.png": "ب"\n}', 1),
    "empty": ("[]", 0),
}


@pytest.mark.parametrize("name", DOCUMENTS)
@pytest.mark.parametrize("suffix", [".json", ".jsonl", ".json.gz"])
def test_a_repair_changes_the_text_and_no_other_byte(tmp_path, name, suffix):
    document, rows = DOCUMENTS[name]
    source = write(tmp_path / f"in{suffix}", document.replace("@", SHAPED).encode())
    report = ghirbal.repair_files(source, tmp_path / "out")
    assert (report.rows, report.exit_code) == (rows, 0)
    assert content(tmp_path / f"out/kept/in{suffix}") == document.replace("@", ARTICLE).encode()


@pytest.mark.parametrize("texts", [[SHORT], [SHORT, SHAPED], [SHAPED, SHORT, SHORT, SHAPED]])
@pytest.mark.parametrize("bare", [False, True])
def test_kept_and_dropped_are_arrays(tmp_path, texts, bare):
    def row(text):
        return text if bare else {"text": text}

    source = write(tmp_path / "in.json", json.dumps(list(map(row, texts)), indent=2).encode())
    ghirbal.clean(source, tmp_path / "out", settings=PLAIN)
    assert json.loads(content(tmp_path / "out/kept/in.json")) == [row(ARTICLE)] * texts.count(SHAPED)
    dropped = {"text": SHORT, "ghirbal_decision": "too_little_arabic"}
    assert json.loads(content(tmp_path / "out/dropped/in.json")) == [dropped] * texts.count(SHORT)


def test_a_bad_element_is_set_aside_and_a_last_comma_is_none(tmp_path):
    source = write(tmp_path / "in.json", b'[{"text": "a"},\n{"text": b},\n7,\n{"text": "c"},\n]')
    report = ghirbal.repair_files(source, tmp_path / "out")
    assert (report.rows, report.unreadable, report.problems[0]["place"]) == (4, 2, "line 2")
    assert json.loads(content(tmp_path / "out/kept/in.json")) == [{"text": "a"}, {"text": "c"}]


@pytest.mark.parametrize("ending", ["", ",", ', {"text": "cut', "] and more", "}"])
def test_an_array_that_does_not_end_is_not_called_whole(tmp_path, ending):
    source = write(tmp_path / "in.json", (json.dumps(documents(10))[:-1] + ending).encode())
    report = ghirbal.repair_files(source, tmp_path / "out")
    assert "cut short or malformed" in report.unreadable_files["in.json"]
    assert len(json.loads(content(tmp_path / "out/kept/in.json"))) == report.rows >= 9
    assert (tmp_path / "out/unreadable/in.json.corrupt").read_bytes() == source.read_bytes()


SIGNS = st.text('a"\\[]{},\n ب', max_size=4)
VALUES = st.recursive(
    SIGNS | st.none(), lambda inner: st.lists(inner, max_size=2) | st.dictionaries(SIGNS, inner)
)


@settings(max_examples=200)
@given(
    st.lists(st.fixed_dictionaries({"text": SIGNS, "x": VALUES})),
    st.sampled_from([None, 1]),
    st.integers(1, 99),
)
def test_elements_are_found_wherever_a_block_ends(rows, indent, block_bytes):
    stored = json.dumps(rows, indent=indent, ensure_ascii=False).encode()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(record_reader, "BATCH_BYTES", block_bytes)
        blocks = reader_for("a.json", io.BytesIO(stored), len(stored), Reading()).read()
        texts = [
            text for one in blocks for text in one.columns({("text",): "text"}).fields[0].values.to_pylist()
        ]
    assert texts == [row["text"] for row in rows]
