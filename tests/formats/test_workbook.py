import datetime

import pytest
import xlsxwriter
from support import needs
from support.files import ARTICLE, SHAPED, cli, content, snapshot, write
from support.saved import workbook

import ghirbal

ROWS = [["id", "text"], ["1", SHAPED]]


def test_a_workbook_is_written_as_csv_and_the_run_says_so(tmp_path):
    cells = ["007", f'{SHAPED}\n"."', "1,50", 12, 1.5, True, datetime.date(2024, 5, 1)]
    source = workbook(
        tmp_path / "in.XLSX", Data=[["تقرير"], [], list("ABCDEFG"), cells, [], ["2", "ب"]], Empty=[]
    )
    audit = ghirbal.audit(source)
    assert (audit.rows, audit.by_file) == (2, {"in.XLSX": {"rows": 2, "damaged_rows": 1}})
    assert "an Excel workbook, written as CSV" in cli("repair", source, "-o", tmp_path / "out").stdout
    assert content(tmp_path / "out/kept/in.csv").decode() == (
        "\ufeffتقرير,,,,,,\r\n\r\nA,B,C,D,E,F,G\r\n"
        f'007,"{ARTICLE}\n"".""","1,50",12,1.5,TRUE,2024-05-01\r\n\r\n2,ب,,,,,\r\n'
    )


def test_each_sheet_has_a_file_and_none_takes_another_input_s_name(tmp_path):
    workbook(tmp_path / "in/a.xlsx", **{"ورقة 1": ROWS, "..": [["text"], [ARTICLE], [], [SHAPED]]})
    workbook(tmp_path / "in/b.xlsx", One=ROWS)
    write(tmp_path / "in/b.csv", f"text\n{ARTICLE}\n".encode())
    report = ghirbal.repair_files(tmp_path / "in", tmp_path / "out")
    assert (report.rows, report.repaired) == (5, 3)
    assert sorted(snapshot(tmp_path / "out/kept")) == ["a....csv", "a.ورقة 1.csv", "b.csv", "b.xlsx.csv"]
    (tmp_path / "in/a.xlsx").unlink()
    ghirbal.repair_files(tmp_path / "in", tmp_path / "out", overwrite=True)
    assert sorted(snapshot(tmp_path / "out/kept")) == ["b.csv", "b.xlsx.csv"]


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
    assert (report.rows, report.skipped) == (1, ["in.xlsx[Notes]"])


def test_the_older_format(tmp_path):
    book = needs("xlwt").Workbook()
    sheet = book.add_sheet("One")
    for row, cells in enumerate(ROWS):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(tmp_path / "in.xls")
    ghirbal.repair_files(tmp_path / "in.xls", tmp_path / "out")
    assert content(tmp_path / "out/kept/in.csv").decode("utf-8-sig") == f"id,text\r\n1,{ARTICLE}\r\n"


def test_sheets_whose_file_names_would_be_alike_stay_apart_and_a_mended_workbook_resumes(tmp_path):
    source = write(tmp_path / "in/b.xlsx", b"cut short")
    assert not ghirbal.repair_files(tmp_path / "in", tmp_path / "out").complete
    workbook(source, **{">5": ROWS, "<5": [*ROWS, ["2", "ب"]]})
    first, second = (ghirbal.repair_files(tmp_path / "in", tmp_path / "out") for _ in range(2))
    assert (first.rows, first.complete, second, second.resumed_shards) == (3, True, first, 2)
