import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.files import ARTICLE, PLAIN, SCORE, SHAPED, SHORT, content, documents, read, write

import ghirbal
from ghirbal.formats import limits, record_reader, splice
from ghirbal.formats.values import leaves

TEXT = f'"text": "{ARTICLE}"'
ODD_LINES = {
    "date": f'{{{TEXT}, "at": "2020-01-02T03:04:05+03:00"}}\n',
    "huge integer": f'{{{TEXT}, "n": {"9" * 5000}}}\n',
    "spelt float": f'{{{TEXT}, "n": 1.10, "m": 1E5}}\n',
    "number, then string": f'{{{TEXT}, "n": 1}}\n{{{TEXT}, "n": "one"}}\n',
    "other keys": f'{{"a": 1, {TEXT}}}\n{{{TEXT}, "b": {{}}, "a": 2}}\n',
    "NaN": f'{{{TEXT}, "n": NaN}}\n',
    "repeated key": f'{{"text": "x", {TEXT}}}\n',
    "lone surrogate": f'{{{TEXT}, "s": "\\ud800"}}\n',
    "line separators": f'{{{TEXT}, "s": "a\u2028b\x85c"}}\n',
    "BOM and CRLF": f"\ufeff{{{TEXT}}}\r\n  {{ {TEXT} }} \r\n",
    "no last line break": f"{{{TEXT}}}",
    "long line": f'{{{TEXT}, "s": "{"x" * 5_000_000}"}}\n{{{TEXT}}}\n',
    "empty file": "",
}


def cleaned(tmp_path, data, name="in.jsonl", **options):
    report = ghirbal.clean(write(tmp_path / name, data), tmp_path / "out", settings=PLAIN, **options)
    return report, content(tmp_path / "out/kept" / name)


@pytest.mark.parametrize("name", ODD_LINES)
def test_unchanged_lines_are_copied_byte_for_byte(tmp_path, name):
    data = ODD_LINES[name].encode()
    report, kept = cleaned(tmp_path, data)
    assert (report.exit_code, kept) == (0, data)


@pytest.mark.parametrize("name", ODD_LINES)
@pytest.mark.parametrize("job", [ghirbal.repair_files, lambda *paths: ghirbal.clean(*paths, settings=PLAIN)])
def test_a_repair_changes_the_text_and_no_other_byte(tmp_path, name, job):
    job(write(tmp_path / "in.jsonl", ODD_LINES[name].replace(ARTICLE, SHAPED).encode()), tmp_path / "out")
    assert content(tmp_path / "out/kept/in.jsonl") == ODD_LINES[name].encode()


def test_escaped_text_stays_escaped(tmp_path):
    _, kept = cleaned(tmp_path, json.dumps({"text": SHAPED}).encode())
    assert kept == json.dumps({"text": ARTICLE}).encode()


def test_a_lone_surrogate_in_the_text_is_kept(tmp_path):
    data = json.dumps({"text": f"{ARTICLE} \ud83d"}).encode()
    assert cleaned(tmp_path, data)[1] == data


@pytest.mark.parametrize(("suffix", "magic"), [(".gz", b"\x1f\x8b"), (".zst", b"\x28\xb5"), ("", b'{"')])
def test_output_has_the_codec_of_the_input(tmp_path, monkeypatch, suffix, magic):
    monkeypatch.setattr(record_reader, "BATCH_BYTES", 5000)
    report, _ = cleaned(tmp_path, documents(500), f"in.jsonl{suffix}", jobs=2)
    assert (tmp_path / f"out/kept/in.jsonl{suffix}").read_bytes().startswith(magic)
    assert [row["id"] for row in read(tmp_path / "out/kept")] == [n for n in range(500) if n % 5 in (0, 2, 4)]
    assert [change["row"] for change in read(tmp_path / "out/changes")] == list(range(2, 500, 5))
    assert report.dropped == len(read(tmp_path / "out/dropped")) == 200


BAD_LINES = {
    b'{"text": "cut\n': "not valid JSON",
    b'{"text": "\xff"}\n': "not UTF-8",
    b"[1, 2]\n": "not a JSON object",
    b"null\n": "not a JSON object",
    b'{"text": ["a"]}\n': "text is not text",
    f'{{"text": "a", "{SCORE}": "high"}}\n'.encode(): f"{SCORE} is not a number",
    b'{"text": "a"} {"text": "b"}\n': "not valid JSON",
    b'{"text": "a", "x": ' + b"[" * 100_000 + b"]" * 100_000 + b"}\n": "nested more than",
}


@pytest.mark.parametrize("line", BAD_LINES, ids=BAD_LINES.values())
def test_a_bad_line_is_named_and_set_aside(tmp_path, line):
    good = f'{{{TEXT}, "{SCORE}": 0}}\n'.encode()
    report, kept = cleaned(tmp_path, good + b"\n" + line + good)
    assert (report.rows, report.kept, report.unreadable, report.exit_code) == (3, 2, 1, 2)
    assert (kept, content(tmp_path / "out/unreadable/in.jsonl")) == (good * 2, line)
    assert report.problems[0]["place"] == "line 3"
    assert BAD_LINES[line] in report.problems[0]["cause"]


def test_an_object_over_two_lines_is_not_taken_for_a_row(tmp_path):
    report, _ = cleaned(tmp_path, f'{{{TEXT}}}\n{{"a":\n{{}}}}\n{{{TEXT}}}{{{TEXT}}}\n'.encode())
    assert (report.kept, report.unreadable) == (1, 3)


def test_a_key_first_seen_late_is_read(tmp_path):
    rows = [{"text": ARTICLE}] * 2000 + [{"text": ARTICLE, "note": SHAPED, SCORE: "0.9"}]
    assert cleaned(tmp_path, rows)[0].decisions["translated"] == 1
    assert ghirbal.audit(tmp_path / "in.jsonl").columns["note"]["damaged_rows"] == 1


def test_a_cut_off_archive_gives_up_its_whole_lines_and_is_set_aside(tmp_path):
    source = write(tmp_path / "in.jsonl.gz", documents(5000))
    source.write_bytes(source.read_bytes()[:-3000])
    report = ghirbal.clean(source, tmp_path / "out", settings=PLAIN)
    assert 3000 < report.rows == len(read(tmp_path / "out/kept")) + report.dropped < 5000
    assert f"past line {report.rows}" in report.unreadable_files["in.jsonl.gz"]
    assert (tmp_path / "out/unreadable/in.jsonl.gz.corrupt").read_bytes() == source.read_bytes()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (gzip.compress(b"{}", mtime=0), "Rename it"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_not_json_lines_is_named_for_what_it_is(tmp_path, data, cause):
    assert cause in ghirbal.audit(write(tmp_path / "in.json", data)).unreadable_files["in.json"]


def test_rows_keyed_by_their_data_are_read_one_by_one(tmp_path, monkeypatch):
    rows = [{"text": SHAPED, "counts": {f"{row}-{n}": 1 for n in range(50)}} for row in range(32)]
    monkeypatch.delattr("pyarrow.json.read_json")
    assert ghirbal.audit(write(tmp_path / "in.jsonl", rows)).damaged_rows == 32


def test_an_endless_line_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LARGEST_ROW", 1 << 20)
    report = ghirbal.audit(write(tmp_path / "in.jsonl", b'{"text": "' + b"x" * (9 << 20)))
    assert "is over 1 MiB" in report.unreadable_files["in.jsonl"]


def test_a_decision_is_added_once(tmp_path):
    cleaned(tmp_path, f'{{}}\n{{"ghirbal_decision": "old", "text": "{SHORT}"}} \r\n'.encode())
    assert content(tmp_path / "out/dropped/in.jsonl").decode() == (
        '{"ghirbal_decision":"too_little_arabic"}\n'
        f'{{"ghirbal_decision": "too_little_arabic", "text": "{SHORT}"}} \r\n'
    )


KEYS = st.text('ab"\\{,:é', max_size=2)
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats(-9, 9) | KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
)


@settings(max_examples=200)
@given(st.dictionaries(KEYS, VALUES), st.booleans(), st.data())
def test_splicing_replaces_exactly_the_string_asked_for(row, escaped, data):
    before = leaves(row | {"z": ""})
    target = data.draw(
        st.sampled_from([index for index, (_, value, _) in enumerate(before) if isinstance(value, str)])
    )
    steps, _, element = before[target]
    ordinal = sum(path == steps and isinstance(value, str) for path, value, _ in before[:target])
    line = json.dumps(row | {"z": ""}, ensure_ascii=escaped).encode()
    after = leaves(json.loads(splice.strings(line, {(steps, ordinal): 'ج"'})))
    assert after == [*before[:target], (steps, 'ج"', element), *before[target + 1 :]]


@pytest.mark.parametrize(
    "junk", [b"[INFO] start\n", b"[\n", b'{"text": "a",\n', b"[1, 2]\n", b"\0" * 40 + b"\n"]
)
def test_a_bad_first_line_costs_only_itself(tmp_path, junk):
    report, kept = cleaned(tmp_path, junk + f"{{{TEXT}}}\n".encode() * 2)
    assert (report.unreadable, report.unreadable_files, kept.count(b"\n")) == (1, {}, 2)


def test_a_first_row_with_raw_line_breaks_costs_only_its_own_lines(tmp_path):
    report, _ = cleaned(tmp_path, b'{"text": "a' + b"\nb" * 12 + b'"}\n' + f"{{{TEXT}}}\n".encode() * 3)
    assert (report.kept, report.unreadable, report.unreadable_files) == (3, 13, {})


@pytest.mark.parametrize("before", [3, 3000])
def test_rows_whose_text_has_another_key_are_not_dropped_as_short(tmp_path, before):
    rows = (
        [{"text": ARTICLE}] * before
        + [{"content": ARTICLE}] * 2
        + [{"id": 1}, {"text": None, "title": ARTICLE}]
    )
    report, _ = cleaned(tmp_path, rows)
    assert (report.kept, report.dropped, report.unreadable, report.exit_code) == (before, 2, 2, 2)
    assert "has text under 'content'" in report.problems[0]["cause"]
    assert ghirbal.clean(tmp_path / "out/unreadable", tmp_path / "rest", settings=PLAIN).kept == 2
