from functools import partial

import pytest
from support.files import ARTICLE, PLAIN, SHAPED, SHORT, content, documents, read, snapshot, write
from support.labels import GOOD, visual

import ghirbal
from ghirbal.formats import lines


def test_a_document_a_file(tmp_path):
    files = {"a.txt": f"\ufeff{ARTICLE}\r\n\r\n{SHAPED}\r\n", "b/short.TXT": SHORT, "empty.txt": ""}
    for name, text in files.items():
        write(tmp_path / "in" / name, text.encode())
    write(tmp_path / "in/bad.txt", ARTICLE.encode() + b"\xff")
    report = ghirbal.clean(tmp_path / "in", tmp_path / "out", settings=PLAIN)
    assert (report.rows, report.kept, report.dropped, report.unreadable) == (4, 1, 2, 1)
    assert snapshot(tmp_path / "out/kept") == {"a.txt": files["a.txt"].replace(SHAPED, ARTICLE).encode()}
    assert snapshot(tmp_path / "out/dropped") == {"b/short.TXT": SHORT.encode(), "empty.txt": b""}
    assert snapshot(tmp_path / "out/unreadable") == {"bad.txt": ARTICLE.encode() + b"\xff"}
    assert read(tmp_path / "out/decisions") == [
        {"file": name, "row": 0, "ghirbal_decision": "too_little_arabic"}
        for name in ("b/short.TXT", "empty.txt")
    ]
    assert ghirbal.clean(tmp_path / "in", tmp_path / "out", settings=PLAIN).resumed_shards == 1


def test_lines_keep_their_numbers_through_repair_and_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "_SMALLEST_PART", 1)
    monkeypatch.setattr("ghirbal.run.plan.SMALLEST_PART", 2000)
    text = f"\n{SHORT}\n\n{SHAPED}\n" * 20
    report = ghirbal.repair_files(write(tmp_path / "in.txt", text.encode()), tmp_path / "out", lines=True)
    parts = sorted((tmp_path / "out/kept").iterdir())
    assert (report.rows, len(parts) > 1) == (40, True)
    assert b"".join(map(content, parts)).decode() == text.replace(SHAPED, ARTICLE)
    assert [change["row"] for change in read(tmp_path / "out/changes")] == list(range(3, 80, 4))


def test_tags_go_beside_the_text(tmp_path):
    source = write(tmp_path / "in.txt", f"{SHORT}\n{ARTICLE}\n".encode())
    ghirbal.clean(source, tmp_path / "out", settings=PLAIN, lines=True, tag=True)
    assert content(tmp_path / "out/kept/in.txt") == source.read_bytes()
    tags = [(one["row"], one["ghirbal_decision"]) for one in read(tmp_path / "out/decisions")]
    assert tags == [(0, "too_little_arabic"), (1, "kept")]


def test_lines_and_files_are_never_mixed(tmp_path):
    source = write(tmp_path / "in.txt", ARTICLE.encode())
    ghirbal.repair_files(source, tmp_path / "out")
    with pytest.raises(ghirbal.GhirbalError, match="lines was not set"):
        ghirbal.repair_files(source, tmp_path / "out", lines=True)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        ("img/1.jpg\t@\nimg/2.jpg\tب\n", {}),
        ("ID\tText\n1\t@\n2\tب\n", {}),
        ("1;@\n2;ب\n", {"delimiter": ";"}),
        ("name\treview\nعمر\t@\nهند\tب\n", {}),
        ("img/1.jpg\t@\nimg/2.jpg\tب\n", {"lines": True}),
    ],
)
def test_a_table_with_this_ending_is_a_table(tmp_path, table, options):
    source = write(tmp_path / "gt.txt", table.replace("@", visual(GOOD)).encode("utf-16"))
    assert ghirbal.repair_files(source, tmp_path / "out", **options).rows == 2
    assert content(tmp_path / "out/kept/gt.txt").decode("utf-8-sig") == table.replace("@", GOOD)


@pytest.mark.parametrize("text", [f"{GOOD}\t{SHORT}\n" * 5, f"سؤال\tجواب\n{ARTICLE}\n{GOOD}; {SHORT}\n"])
def test_prose_with_tabs_is_a_document(tmp_path, text):
    source = write(tmp_path / "a.txt", text.encode())
    assert (ghirbal.audit(source).rows, ghirbal.audit(source, delimiter=";").rows) == (1, 1)


def test_mojibake_that_is_valid_utf8_is_read_as_utf8(tmp_path):
    source = write(tmp_path / "gt.txt", "زيت".encode().decode("latin-1").encode())
    assert ghirbal.audit(source).read_as[0]["encoding"] == "utf-8"


@pytest.mark.parametrize("job", [ghirbal.repair_files, partial(ghirbal.clean, tag=True), ghirbal.clean])
def test_files_run_together_give_what_they_give_apart(tmp_path, monkeypatch, job):
    for index, row in enumerate(documents(25)):
        write(
            tmp_path / f"in/{index % 2}/{index}.txt", row["text"].encode(["utf-8", "utf-16"][index % 3 == 0])
        )
    write(tmp_path / "in/0/bad.txt", SHORT.encode() * 9 + b"\xff")
    results = []
    for files in (1, 10):
        monkeypatch.setattr("ghirbal.run.plan._BUNDLE_FILES", files)
        report, audit = job(tmp_path / "in", tmp_path / f"{files}"), ghirbal.audit(tmp_path / "in")
        rows = {
            name: data
            for name, data in snapshot(tmp_path / f"{files}").items()
            if "txt" in name and name[0] != "."
        }
        examples = sorted(map(str, audit.evidence["shaped"][0]["examples"]))
        results.append((rows, report.decisions, report.problems, audit.by_file, examples))
    assert (report.shards, report.unreadable, results[0]) == (3, 1, results[1])

    write(tmp_path / "in/0/bad.txt", ARTICLE.encode())
    mended = job(tmp_path / "in", tmp_path / "10")
    assert (mended.resumed_shards, mended.complete, snapshot(tmp_path / "10/unreadable")) == (2, True, {})


@pytest.mark.parametrize(
    ("files", "lines", "asks"), [(1, 12, True), (1, 5, False), (12, 30, False), (12, 300, True)]
)
def test_clean_asks_whether_many_lines_are_one_document(tmp_path, files, lines, asks):
    for index in range(files):
        write(tmp_path / f"in/{index}.txt", f"{ARTICLE}\n".encode() * lines)
    if asks:
        with pytest.raises(ghirbal.GhirbalError, match=f"{lines} lines.*--lines.*--no-lines"):
            ghirbal.clean(tmp_path / "in", tmp_path / "out")
    assert ghirbal.clean(tmp_path / "in", tmp_path / "out", lines=False if asks else None).rows == files
    assert ghirbal.clean(tmp_path / "in", tmp_path / "lines", lines=True).rows == files * lines
