import datetime

import openpyxl
import pytest
import xlsxwriter
from support import needs
from support.files import ARTICLE, PLAIN, SHAPED, SHORT, cli, snapshot, write
from support.saved import load, workbook

import ghirbal

ROWS = [["id", "text"], ["1", SHAPED]]


def cells_of(path):
    return {sheet.title: [list(row) for row in sheet.values] for sheet in openpyxl.load_workbook(path)}


def test_a_workbook_is_written_back_as_a_workbook(tmp_path):
    cells = ["007", f'{SHAPED}\r\n"."', "1,50", 12, 1.5, True, datetime.datetime(2024, 5, 1)]
    source = workbook(
        tmp_path / "in.xlsx", Data=[["تقرير"], [], list("ABCDEFG"), cells, [], ["2", "ب"]], Empty=[]
    )
    assert ghirbal.audit(source).by_file == {"in.xlsx": {"rows": 2, "damaged_rows": 1}}
    for name in ("out", "again"):
        ghirbal.repair_files(source, tmp_path / name)
    title, _, header, first, second = cells_of(tmp_path / "out/kept/in.xlsx")["Data"]
    assert (title[0], header, second[:2]) == ("تقرير", list("ABCDEFG"), ["2", "ب"])
    assert first == ["007", f'{ARTICLE}_x000D_\n"."', *cells[2:]]
    assert snapshot(tmp_path / "out") == snapshot(tmp_path / "again")


@pytest.mark.parametrize("engine", ["openpyxl", "xlsxwriter"])
def test_what_pandas_stored_as_a_formula_is_text(tmp_path, engine):
    texts = ["=1+1", f"={SHAPED}", "{=1}", "http://example.org/a"]
    needs("pandas").DataFrame({"id": range(4), "text": texts}).to_excel(
        tmp_path / "in.xlsx", engine=engine, index=False
    )
    assert ghirbal.repair_files(tmp_path / "in.xlsx", tmp_path / "out").repaired == 1
    _, *cells = openpyxl.load_workbook(tmp_path / "out/kept/in.xlsx").active["B"]
    assert [cell.value for cell in cells[:2]] == ["=1+1", f"={ARTICLE}"]
    assert [(cell.data_type, cell.hyperlink) for cell in cells] == [("s", None)] * 4
    assert [row["id"] for row in load(tmp_path / "out/kept/in.xlsx")] == [0, 1, 2, 3]


def test_a_blank_workbook_has_no_rows(tmp_path):
    report = ghirbal.clean(workbook(tmp_path / "in.xlsx", Empty=[]), tmp_path / "out", settings=PLAIN)
    assert (report.rows, report.complete) == (0, True)


def test_formats_values_of_formulas_and_hidden_sheets_stay(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        sheet, hidden = book.add_worksheet("Data"), book.add_worksheet("Answers")
        sheet.write_row(0, 0, ["id", "text", "sum"])
        sheet.write_number(1, 0, 7, book.add_format({"num_format": "00000"}))
        sheet.write_string(1, 1, ARTICLE)
        sheet.write_formula(1, 2, "=1+2", None, 3)
        hidden.write_column(0, 0, ["text", ARTICLE, SHORT])
        hidden.very_hidden()
    report = ghirbal.clean(tmp_path / "in.xlsx", tmp_path / "out", settings=PLAIN)
    kept, dropped = (openpyxl.load_workbook(tmp_path / f"out/{kind}/in.xlsx") for kind in ("kept", "dropped"))
    assert (report.kept, kept["Data"]["A2"].number_format, kept["Data"]["C2"].value) == (2, "00000", 3)
    assert kept["Answers"].sheet_state == dropped["Answers"].sheet_state == "veryHidden"
    assert list(dropped["Answers"].values) == [("text", "ghirbal_decision"), (SHORT, "too_little_arabic")]
    assert "xlsx" not in (tmp_path / "out/README.md").read_text().split("---")[1]


def test_a_repair_that_outgrows_a_cell_is_refused(tmp_path):
    source = workbook(tmp_path / "in.xlsx", One=[["text"], [((SHAPED + " ") * 200)[:32_767]]])
    with pytest.raises(ghirbal.GhirbalError, match=r"in\.xlsx: line 2 would not fit"):
        ghirbal.repair_files(source, tmp_path / "out")


def test_sheets_stay_together_and_no_workbook_takes_another_s_name(tmp_path):
    workbook(tmp_path / "in/a.xlsx", **{"ورقة 1": ROWS, "..": [["text"], [ARTICLE], [], [SHAPED]]})
    workbook(tmp_path / "in/a.xlsm", One=ROWS)
    report = ghirbal.repair_files(tmp_path / "in", tmp_path / "out")
    assert (report.rows, report.repaired) == (4, 3)
    assert sorted(snapshot(tmp_path / "out/kept")) == ["a.xlsm.xlsx", "a.xlsx"]
    assert cells_of(tmp_path / "out/kept/a.xlsx") == {
        "ورقة 1": [["id", "text"], ["1", ARTICLE]],
        "..": [["text"], [ARTICLE], [ARTICLE]],
    }
    (tmp_path / "in/a.xlsx").unlink()
    ghirbal.repair_files(tmp_path / "in", tmp_path / "out", overwrite=True)
    assert sorted(snapshot(tmp_path / "out/kept")) == ["a.xlsx"]


@pytest.mark.parametrize("keep", [0, 10, -30])
def test_a_damaged_workbook_is_named(tmp_path, keep):
    source = workbook(tmp_path / "in.xlsx", One=ROWS)
    source.write_bytes(source.read_bytes()[:keep])
    report = ghirbal.repair_files(source, tmp_path / "out")
    assert "cannot be read as a workbook" in report.unreadable_files["in.xlsx"]


def test_a_stray_cell_in_the_far_corner_is_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "text"])
        sheet.write("XFD2", "x")
        sheet.write("A1048576", "x")
    assert "Delete stray cells" in cli("audit", tmp_path / "in.xlsx").stderr


def test_clean_passes_over_a_sheet_of_notes(tmp_path):
    source = workbook(tmp_path / "in.xlsx", Data=ROWS, Notes=[["made by", "on"], ["us", "Monday"]])
    report = ghirbal.clean(source, tmp_path / "out")
    assert (report.rows, report.ignored) == (1, ["in.xlsx[Notes]"])


def test_the_older_format(tmp_path):
    book = needs("xlwt").Workbook()
    sheet = book.add_sheet("One")
    for row, cells in enumerate(ROWS):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(tmp_path / "in.xls")
    ghirbal.repair_files(tmp_path / "in.xls", tmp_path / "out")
    assert load(tmp_path / "out/kept/in.xlsx") == [{"id": "1", "text": ARTICLE}]


def test_a_mended_workbook_resumes(tmp_path):
    source = write(tmp_path / "in/b.xlsx", b"cut short")
    assert not ghirbal.repair_files(tmp_path / "in", tmp_path / "out").complete
    workbook(source, **{">5": ROWS, "<5": [*ROWS, ["2", "ب"]]})
    first, second = (ghirbal.repair_files(tmp_path / "in", tmp_path / "out") for _ in range(2))
    assert (first.rows, first.complete, second, second.resumed_shards) == (3, True, first, 1)
