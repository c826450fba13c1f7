import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.files import ARTICLE, PLAIN, SCORE, SHAPED, SHORT, cli, content, read, write
from support.labels import GOOD, shaped, visual
from support.saved import load

import ghirbal
from ghirbal.formats import Reading, reader_for, record_reader

# `@` stands for a damaged label. Each table has two rows, and the names and header line given.
TABLES = {
    "semicolons": ("id;text;price\n007;@;1,50\n008;نعم, لا;2,75\n", ["id", "text", "price"], 1),
    "tabs": ("id\ttext\n1\t@\n2\tأ, ب; ج\n", ["id", "text"], 1),
    "bars": ("id|text\n1|@\n2|ب\n", ["id", "text"], 1),
    "all quoted": ('"id","text"\n"1","@"\n"2",""\n', ["id", "text"], 1),
    "quoted line breaks": ('id,text\r\n1,"أ\r\n\r\n@\nب, ""ج"""\r\n2,"\n"\r\n', ["id", "text"], 1),
    "a title": ("تقرير الشهر\n\nid,text\n1,@\n2,ب\n", ["id", "text"], 3),
    "a padded title": ("Export,,\n,,\nA,B,C\n1,@,x\n,,\n2,ب,y\n,,\n", ["A", "B", "C"], 3),
    "a title as wide as the table": ("Labels, May\nDate,2024-05-01\nid,text\n1,@\n2,ب\n", ["id", "text"], 3),
    "a title that is a usual name": ("Text\nno,utterance\n1,@\n2,ب\n", ["no", "utterance"], 2),
    "a title above one column": ("My labels\ntext\n@\nب\n", ["text"], 2),
    "Excel's sep line": ("sep=;\nID;TEXT\n1;@\n2;ب\n", ["ID", "TEXT"], 2),
    "Arabic names": ("الكلمة,المعنى\nقمر,@\nشمس,نجم\n", ["الكلمة", "المعنى"], 1),
    "questions as names": (
        "الوقت,ما رأيك في الخدمة اليوم\n10:05,@\n11:30,ب\n",
        ["الوقت", "ما رأيك في الخدمة اليوم"],
        1,
    ),
    "spaces round names": ("id , text \n1,@\n2,ب\n", ["id", "text"], 1),
    "an index without a name": (",text\n0,@\n1,ب\n", ["column_1", "text"], 1),
    "a name twice": ("id,text,text\n1,@,أ\n2,ب,ج\n", ["id", "text_2", "text_3"], 1),
    "cells left out": ("id,text,note\n1,@\n2,ب,ج\n", ["id", "text", "note"], 1),
    "empty cells added": ("id,text\n1,@,,\n2,ب,\n", ["id", "text"], 1),
    "one column with commas": ("text\n@, نعم\nأ, ب, ج\n", ["text"], 1),
    "no header, file names": ("a.png\t@\nb.png\tب\n", ["column_1", "column_2"], None),
    "no header, numbers": ("1,قمر\n2,@\n", ["column_1", "column_2"], None),
    "no header, numbered keys": ("w_01,قمر\nw_02,@\n", ["column_1", "column_2"], None),
    "no header, categories": ("pos,جيد\npos,@\n", ["column_1", "column_2"], None),
    "no header, a language": ("ar,قمر\nar,@\n", ["column_1", "column_2"], None),
    "no header, a usual word": ("a.png\tرقم\nb.png\t@\n", ["column_1", "column_2"], None),
    "no header, semicolons in labels": ("0.png,نعم; لا\n1.png,@; لا\n", ["column_1", "column_2"], None),
    "labels with commas": ("filename,words\n0.png,@, نعم\n1.png,ب\n", ["filename", "words"], 1),
    "one column with bars": ("headline\n@ | أخبار\nخبر | أخبار\n", ["headline"], 1),
    "a column without a name": ("name,,review\nعمر,x,@\nهند,y,ب\n", ["name", "column_2", "review"], 1),
    "a block of notes": (
        "Source,Us\nDate,2024-01-01\n\nالاسم,التعليق\nعمر,@\nهند,ب\n",
        ["الاسم", "التعليق"],
        4,
    ),
    "Arabic names above prose": (f"نص المنشور,رد\n{ARTICLE},@\n{ARTICLE} ب,ب\n", ["نص المنشور", "رد"], 1),
    "the numbers that pandas gives": ("0,1\n7,@\n8,ب\n", ["0", "1"], 1),
    "backslash escapes": ('id,text\n1,"قال \\"نعم\\",\n@"\n2,"ب\\\\"\n', ["id", "text"], 1),
    "a line break and a tab in a cell": ('id\ttext\n1\t"@\nأ\tب"\n2\tب\n', ["id", "text"], 1),
    "R's row names": ('"id"\t"text"\n"1"\t7\t"@"\n"2"\t8\t"ب"\n', ["column_1", "id", "text"], 1),
    "two lines between tabs": ('id\ttext\tn\n1\t"@\nب"\t1\n2\t"أ\nب"\t1\n', ["id", "text", "n"], 1),
    "CR, and a last LF": ("id,text\r1,@\r2,ب\n", ["id", "text"], 1),
    "pandas' unquoted CRs": ("id,text\n1,@\rأ\rب\rج\n2,ب\rج\rد\n", ["id", "text"], 1),
    "an indented second line": ('id\ttext\n1\t"@\n\tب"\n2\tب\n', ["id", "text"], 1),
    "Arabic names without the article": ("تغريدة\n@\nب\n", ["تغريدة"], 1),
    "bare quotes": ('id\ttext\n1\t"نعم" قال\n2\tقال "لا" @\n', ["id", "text"], 1),
    "a quote that is never closed": ('id\ttext\n1\t"قال\n2\t@\n', ["id", "text"], 1),
    "a quoted word before more": ('id,text\n1,"نعم" @\n2,5" قرص\n', ["id", "text"], 1),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_table_as_people_save_it(tmp_path, name):
    table, names, header_line = TABLES[name]
    source = write(tmp_path / "in.csv", table.replace("@", shaped(GOOD)).encode())
    audit = ghirbal.audit(source)
    assert (audit.rows, audit.damaged_rows, audit.exit_code) == (2, 1, 1)
    assert (sorted(audit.columns), audit.read_as[0]["header_line"]) == (sorted(names), header_line)
    ghirbal.repair_files(source, tmp_path / "out")
    assert content(tmp_path / "out/kept/in.csv") == table.replace("@", GOOD).encode()

    column = next(name for name, found in audit.columns.items() if found["damaged_rows"])
    ghirbal.clean(source, tmp_path / "clean", column=column)
    dropped = ghirbal.audit(tmp_path / "clean/dropped", header=bool(header_line))
    assert (dropped.rows, dropped.damaged_rows, dropped.exit_code) == (2, 1, 1)
    assert dropped.columns["ghirbal_decision" if header_line else f"column_{len(names) + 1}"]["fields"] == 2


@pytest.mark.parametrize(
    ("table", "option", "told", "rows"),
    [
        ("قمر\nشمس\n", "--no-header", {"header": False}, 2),
        ("بيت\thouse\nقمر\tmoon\n", "--no-header", {"header": False}, 2),
        ("نص المنشور,رد\nصباح الخير,أهلا\n", "--header", {"header": True}, 1),
        ("الدولة,2019,2020\nمصر,5,7\n", "--header", {"header": True}, 1),
        ("قمر;أ,ب\nقمر;ج,د\n", "--delimiter", {"delimiter": ";"}, 2),
        ('id\ttext\n1\t"قال\n2\tقالت لا"\n', "--quoting none", {"quoting": "none"}, 2),
        ('id\ttext\n1\t"قال\n2\tقالت لا"\n', "--quoting double", {"quoting": "double"}, 1),
    ],
)
def test_a_table_that_can_be_read_in_two_ways_names_the_option(tmp_path, table, option, told, rows):
    source = write(tmp_path / "in.csv", table.encode())
    with pytest.raises(ghirbal.GhirbalError, match=f"^in.csv: .*{option}"):
        ghirbal.repair_files(source, tmp_path / "out")
    assert not (tmp_path / "out/kept").exists()
    assert ghirbal.audit(source, **told).rows == rows


def test_what_was_learnt_is_said_and_can_be_overridden(tmp_path):
    source = write(tmp_path / "in.csv", "1;أ,ب\n2;ج\n".encode())
    said = cli("audit", source).stdout
    assert ("2 rows" in said, "cells separated by semicolons, no header" in said) == (True, True)
    said = cli("audit", source, "--header", "--delimiter", ",").stdout
    assert ("1 row " in said, "cells separated by commas, the header on line 1" in said) == (True, True)


@pytest.mark.parametrize("delimiter", ",\t")
@pytest.mark.parametrize("header", ["text", "id,text"])
@pytest.mark.parametrize(
    "end", ["", f"\n{SHORT}", f"\n{SHORT}\n{SHORT}\n"], ids=["line 1", "line 2", "line 3"]
)
def test_a_table_cut_inside_a_quoted_cell_does_not_pass_as_whole(tmp_path, delimiter, header, end):
    key = "1," * ("id" in header)
    table = f'{header}\n{key}{SHORT}\n{key}"{ARTICLE}{end}'.replace(",", delimiter)
    report = ghirbal.audit(write(tmp_path / f"in.{'ct'[delimiter != ',']}sv", table.encode()))
    assert (report.rows, report.unreadable, report.exit_code) == (2, 1, 2)
    assert "never closed" in report.problems[0]["cause"]


@pytest.mark.parametrize(
    ("text", "repaired"),
    [
        ("=1+1 قمر", "'=1+1 قمر"),
        ("@قمر+SUM(1)", "'@قمر+SUM(1)"),
        ("-قمر+cmd|' /C a'!A0", "'-قمر+cmd|' /C a'!A0"),
        ("- صباح الخير", "- صباح الخير"),
    ],
)
def test_a_repair_uncovers_no_formula(tmp_path, text, repaired):
    wrapped = f"\N{POP DIRECTIONAL FORMATTING}{text}"
    assert ghirbal.repair(wrapped) == text
    ghirbal.repair_files(write(tmp_path / "in.csv", f"id,text\n1,{wrapped}\n".encode()), tmp_path / "out")
    assert load(tmp_path / "out/kept/in.csv")[0]["text"] == repaired


def test_tags_name_their_columns_and_so_are_added_once(tmp_path):
    source = write(tmp_path / "in.csv", f"1,{ARTICLE}\n2,{SHORT}\n".encode())
    ghirbal.clean(source, tmp_path / "once", tag=True)
    ghirbal.clean(tmp_path / "once/kept/in.csv", tmp_path / "twice", tag=True)
    assert content(tmp_path / "twice/kept/in.csv") == content(tmp_path / "once/kept/in.csv")
    assert [row["column_2"] for row in load(tmp_path / "twice/kept/in.csv")] == [ARTICLE, SHORT]


def test_the_limit_of_the_csv_module_is_left_alone(tmp_path):
    ghirbal.audit(write(tmp_path / "in.csv", b'id,text\n1,"a"b\n'))
    assert csv.field_size_limit() == 128 << 10


@pytest.mark.parametrize(
    ("row", "cause"),
    [(b"2,a,b\n", "3 cells, not 2"), (b"2,\xff\n", "not UTF-8"), (b'2,"cut\n', "never closed")],
)
def test_a_bad_row_is_named_and_set_aside(tmp_path, row, cause):
    good = f'1,"{ARTICLE}\n."\n'.encode()
    report = ghirbal.repair_files(
        write(tmp_path / "in.csv", b"id,text\n" + good + row + good), tmp_path / "out"
    )
    assert (report.rows, report.unreadable, report.problems[0]["place"]) == (3, 1, "line 4")
    assert cause in report.problems[0]["cause"]
    assert content(tmp_path / "out/kept/in.csv") == b"id,text\n" + good * 2
    assert content(tmp_path / "out/unreadable/in.csv") == row


@pytest.mark.parametrize(
    ("score", "decision"), [("0.9", "translated"), ("0,9", "translated"), ("0,01", "kept"), ("NA", "kept")]
)
def test_scores_as_spreadsheets_spell_them(tmp_path, score, decision):
    source = write(tmp_path / "in.csv", f"text;{SCORE}\n{ARTICLE};{score}\n".encode())
    assert ghirbal.clean(source, tmp_path / "out", settings=PLAIN).decisions[decision] == 1


def test_tags_replace_those_of_an_earlier_run(tmp_path):
    source = write(tmp_path / "in.csv", f"ghirbal_decision,text\nold,{SHAPED}\nold,{SHORT}".encode())
    ghirbal.clean(source, tmp_path / "out", settings=PLAIN, tag=True)
    first, second = load(tmp_path / "out/kept/in.csv")
    assert (first["ghirbal_decision"], first["text"]) == ("kept", ARTICLE)
    assert (second["ghirbal_decision"], second["ghirbal_arabic_words"]) == ("too_little_arabic", "2")


def test_a_book_fits_in_a_cell_of_the_first_row(tmp_path):
    book = f"{ARTICLE}\n" * 3000
    source = write(tmp_path / "in.csv", f'1,"{book}{SHAPED}"\n2,"{book}"\n3,ب\n'.encode())
    report = ghirbal.repair_files(source, tmp_path / "out")
    assert (report.rows, [change["row"] for change in read(tmp_path / "out/changes")]) == (3, [0])


CELLS = st.lists(st.text('ab ",;\n\r\x00ب', max_size=5), min_size=2, max_size=2)


@settings(max_examples=200)
@given(st.lists(CELLS), st.sampled_from(",;"), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), st.data())
def test_what_python_writes_is_read_and_edited_cell_for_cell(rows, delimiter, quoting, data):
    rows = [[str(index), *row] for index, row in enumerate(rows)]
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, quoting=quoting).writerows([["id", "text", "note"], *rows])
    stored, written, found = out.getvalue().encode(), io.BytesIO(), []
    written.close = lambda: None
    new = data.draw(st.text('a",;\nب', min_size=1, max_size=3))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(record_reader, "BATCH_BYTES", data.draw(st.integers(1, 99)))
        reader = reader_for("a.csv", io.BytesIO(stored), len(stored), Reading())
        writer = reader.writer(written)
        for batch in (block.texts() for block in reader.read()):
            found += zip(*(field.values.to_pylist() for field in batch.fields), strict=True)
            edits = [(batch.fields[1], dict.fromkeys(range(len(batch.rows)), new))]
            writer.write(batch.select(batch.rows >= 0, edits))
    assert [[cell or "" for cell in row] for row in found] == rows
    again = csv.reader(io.StringIO(written.getvalue().decode(), newline=""), delimiter=delimiter)
    assert list(again)[1:] == [[index, new, note] for index, _, note in rows]


@pytest.mark.parametrize("table", ["@\nid,text\n1,ب\n", "id,@\n1,ب\n2,ج\n"])
def test_damage_in_a_title_or_header_is_reported_and_left(tmp_path, table):
    source = write(tmp_path / "in.csv", table.replace("@", shaped("تقرير الشهر")).encode())
    done = cli("audit", source)
    assert (done.returncode, "in.csv (shaped)" in done.stdout) == (1, True)
    assert ghirbal.repair_files(source, tmp_path / "out").damaged_headers == {"in.csv": "shaped"}
    assert content(tmp_path / "out/kept/in.csv") == source.read_bytes()


def test_a_quote_that_a_repair_brings_to_the_front_is_quoted(tmp_path):
    source = write(tmp_path / "in.csv", f"id,text\n1,{visual(chr(34) + GOOD)}\n2,ب\n".encode())
    ghirbal.repair_files(source, tmp_path / "out")
    assert [row["text"] for row in load(tmp_path / "out/kept/in.csv")] == [f'"{GOOD}', "ب"]


@pytest.mark.parametrize("table", ["", '""\n', "id,text\n", "\xa0\n"])
def test_a_table_without_rows(tmp_path, table):
    report = ghirbal.clean(write(tmp_path / "in.csv", table.encode()), tmp_path / "out", tag=True)
    assert (report.rows, report.exit_code) == (0, 0)
