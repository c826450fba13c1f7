"""The same rows in each format, and read back by other libraries than the product's."""

import csv
import io
import json

import openpyxl
import pyarrow as pa
import xlsxwriter

from support.files import content, write


def table_text(rows, delimiter=",", **options):
    out = io.StringIO()
    writer = csv.DictWriter(out, list(rows[0]), delimiter=delimiter, **{"lineterminator": "\n"} | options)
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


TEXTS = {
    ".csv": table_text,
    ".tsv": lambda rows: table_text(rows, "\t"),
    ".json": lambda rows: json.dumps(rows, ensure_ascii=False, indent=1) + "\n",
    ".jsonl": lambda rows: "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows),
    ".txt": lambda rows: "".join(row["text"] + "\n" for row in rows),
}


def workbook(path, **sheets):
    path.parent.mkdir(parents=True, exist_ok=True)
    with xlsxwriter.Workbook(
        path, {"strings_to_formulas": False, "default_date_format": "yyyy-mm-dd"}
    ) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    return path


def save(path, rows):
    suffix = path.suffixes[0].lower()
    if suffix in TEXTS:
        return write(path, TEXTS[suffix](rows).encode())
    if suffix == ".xlsx":
        return workbook(path, Sheet1=[list(rows[0]), *(list(row.values()) for row in rows)])
    if suffix == ".parquet":
        return write(path, rows)
    table, sink = pa.Table.from_pylist(rows), pa.BufferOutputStream()
    with (pa.ipc.new_stream if suffix == ".arrow" else pa.ipc.new_file)(sink, table.schema) as writer:
        writer.write_table(table, max_chunksize=7)
    return write(path, sink.getvalue().to_pybytes())


def load(path):
    suffix, data = path.suffixes[0].lower(), content(path)
    if suffix == ".xlsx":
        names, *rows = openpyxl.load_workbook(path).active.values
        return [dict(zip(names, row, strict=True)) for row in rows]
    if suffix in (".arrow", ".feather"):
        return (pa.ipc.open_stream if suffix == ".arrow" else pa.ipc.open_file)(data).read_all().to_pylist()
    text = data.decode("utf-8-sig")
    if suffix == ".json":
        return json.loads(text)
    if suffix in (".csv", ".tsv"):
        limit = csv.field_size_limit(len(text))
        rows = list(csv.DictReader(io.StringIO(text, newline=""), delimiter=",\t"[suffix == ".tsv"]))
        csv.field_size_limit(limit)
        return rows
    lines = [line for line in text.splitlines() if line.strip()]
    return [{"text": line} if suffix == ".txt" else json.loads(line) for line in lines]
