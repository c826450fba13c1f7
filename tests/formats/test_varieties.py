"""A file as people save it gives what a clean one does."""

import json

import pytest
from support.files import ARTICLE, PLAIN, SHAPED, SHORT, cli, content, documents, read, write
from support.saved import TEXTS, load, save

import ghirbal
from ghirbal.formats import record_reader

# Damage that Windows-1256 can hold.
REVERSED = ARTICLE[::-1]
ROWS = [{"id": "007", "text": ARTICLE}, {"id": "1,50", "text": SHORT}, {"id": "9", "text": REVERSED}]
VARIETIES = {
    "clean": lambda text: text.encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "CR CR LF": lambda text: text.replace("\n", "\r\r\n").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n\n")).encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16, big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "windows-1256": lambda text: text.encode("cp1256"),
}


@pytest.mark.parametrize("variety", VARIETIES)
@pytest.mark.parametrize("suffix", TEXTS)
def test_each_variety_of_each_text_format(tmp_path, suffix, variety):
    source = write(tmp_path / f"in{suffix}", VARIETIES[variety](TEXTS[suffix](ROWS)))
    audit = ghirbal.audit(source, lines=True)
    assert (audit.rows, audit.damaged_rows, audit.exit_code) == (3, 1, 1)
    encoding = variety.partition(",")[0] if variety.startswith(("utf", "win")) else "utf-8"
    assert audit.read_as[0]["encoding"] == encoding

    report = ghirbal.clean(source, tmp_path / "clean", settings=PLAIN, lines=True)
    assert (report.kept, report.dropped, report.repaired) == (2, 1, 1)
    assert ghirbal.audit(tmp_path / "clean/dropped", lines=True).rows == 1

    ghirbal.repair_files(source, tmp_path / "out", lines=True)
    expected = VARIETIES[variety](TEXTS[suffix](ROWS).replace(REVERSED, ARTICLE))
    if encoding != "utf-8":
        expected = expected.decode(encoding).encode("utf-8-sig" if "sv" in suffix else "utf-8")
    kept = content(tmp_path / f"out/kept/in{suffix}")
    assert (
        kept.split() == expected.split()
        if (suffix, variety) == (".jsonl", "blank lines")
        else kept == expected
    )


@pytest.mark.parametrize(
    "name",
    [
        *("a.csv", "a.TSV.gz", "a.csv.zst", "a.JSON", "a.json.gz", "a.jsonl.xz", "a.jsonl.bz2", "a.txt.gz"),
        *("a.arrow", "a.feather", "a.xlsx"),
    ],
)
@pytest.mark.parametrize("jobs", [1, 2])
def test_every_row_is_accounted_for_over_many_blocks(tmp_path, monkeypatch, name, jobs):
    monkeypatch.setattr(record_reader, "BATCH_BYTES", 3000)
    source, out = save(tmp_path / name, documents(500)), tmp_path / "out"
    report = ghirbal.clean(source, out, settings=PLAIN, lines=True, jobs=jobs)
    plain = ".txt" in name
    kept = [n for n in range(500) if n % 5 in (0, 2, 4, *[3] * plain)]
    assert [row["text"] for row in load(out / "kept" / name)] == [f"{ARTICLE} {n}" for n in kept]
    assert [change["row"] for change in read(out / "changes")] == list(range(2, 500, 5))
    dropped = load(out / "dropped" / name)
    assert (report.rows, report.dropped) == (500, len(dropped)) == (500, 500 - len(kept))
    decisions = read(out / "decisions") if plain else dropped
    assert [row["ghirbal_decision"] for row in decisions][:2] == [
        "too_little_arabic",
        "too_little_arabic" if plain else "translated",
    ]
    sample = ghirbal.audit(source, sample=50, lines=True)
    assert (sample.rows, sample.sample["population"]) == (50, 500)


@pytest.mark.parametrize("name", ["in.json", "in.JSON.gz", "in.ndjson"])
def test_json_lines_under_any_name(tmp_path, name):
    write(tmp_path / "in" / name, ROWS)
    assert ghirbal.repair_files(tmp_path / "in", tmp_path / "out").repaired == 1
    assert read(tmp_path / "out/kept")[2] == {"id": "9", "text": ARTICLE}


def test_the_encoding_is_named_and_can_be_overridden(tmp_path):
    source = write(tmp_path / "in.csv", TEXTS[".csv"](ROWS).encode("cp1256"))
    assert "in.csv: read as windows-1256" in cli("audit", source).stdout
    source.write_bytes(TEXTS[".csv"](ROWS).encode("utf-16-le"))
    assert "--encoding utf-16-le" in cli("audit", source).stderr
    report = ghirbal.audit(source, encoding="UTF-16-LE")
    assert (report.rows, report.damaged_rows, report.read_as[0]["encoding"]) == (3, 1, "utf-16-le")


@pytest.mark.parametrize("bad", [b"\xff", b"\xff\xfe", "نص".encode()[:3], SHORT.encode("cp1256")])
@pytest.mark.parametrize("padding", [0, 5000])
def test_one_bad_line_does_not_make_utf8_another_encoding(tmp_path, bad, padding):
    good = json.dumps({"path": "x" * padding, "text": ARTICLE}, ensure_ascii=False).encode() + b"\n"
    report = ghirbal.audit(write(tmp_path / "in.jsonl", b'{"text": "' + bad + b'"}\n' + good * 20))
    assert (report.unreadable, report.damaged_rows, report.read_as[0]["encoding"]) == (1, 0, "utf-8")


def test_a_stray_byte_among_escapes_is_no_encoding(tmp_path):
    data = json.dumps({"text": ARTICLE}).encode() + b'\n{"text": "\xff\xfe broken"}\n'
    assert ghirbal.audit(write(tmp_path / "in.jsonl", data)).unreadable == 1


@pytest.mark.parametrize("suffix", [".csv", ".json", ".parquet"])
class TestTheTextColumn:
    def cleaned(self, tmp_path, suffix, row, **options):
        return ghirbal.clean(
            save(tmp_path / f"in{suffix}", [row]), tmp_path / "out", settings=PLAIN, **options
        )

    @pytest.mark.parametrize("name", ["TEXT", "Content", "المقال"])
    def test_is_found_by_its_name_or_its_arabic(self, tmp_path, suffix, name):
        report = self.cleaned(tmp_path, suffix, {"id": "1", "topic": "رياضة", name: SHAPED, "url": "x"})
        assert (report.repaired, report.settings["column"]) == (1, name)

    def test_is_asked_for_where_there_are_several(self, tmp_path, suffix):
        row = {"id": "1", "question": ARTICLE, "answer": SHAPED}
        with pytest.raises(ghirbal.GhirbalError, match=r"--column. Choose from: question, answer\."):
            self.cleaned(tmp_path, suffix, row)
        assert not (tmp_path / "out").exists()
        assert self.cleaned(tmp_path, suffix, row, column="ANSWER").repaired == 1

    def test_is_found_for_a_preview(self, tmp_path, suffix):
        assert self.cleaned(tmp_path, suffix, {"id": "1", "body": SHAPED}, sample=5).repaired == 1
