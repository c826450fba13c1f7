"""Input past each real limit is refused by a process whose memory and time are capped."""

import sys
import zipfile
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.files import ARTICLE, PLAIN, SHAPED, cli
from support.saved import load, save, workbook

import ghirbal

resource = pytest.importorskip("resource")
MIB = 1 << 20
# Unpacked, each of the bombs below would pass this, or take far longer.
MEMORY, SECONDS = 3 << 30, 60


def capped(*arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))

    return cli(*arguments, "--jobs", 1, preexec_fn=cap if sys.platform == "linux" else None)


def packed(path, start, repeated, codec):
    """8 GiB: both codecs take any number of frames."""
    start, more = (
        pa.compress(data, codec, asbytes=True) for data in (start, repeated * (8 * MIB // len(repeated)))
    )
    path.write_bytes(start + more * 1024)


def endless(path, start):
    """8 GiB that takes no room on the disk."""
    with path.open("wb") as file:
        file.write(start + b"x" * MIB)
        file.truncate(8 << 30)


def huge_text():
    offsets = pa.array([0, 260 * MIB], pa.int32()).buffers()[1]
    return pa.table(
        {"text": pa.Array.from_buffers(pa.string(), 1, [None, offsets, pa.py_buffer(bytes(260 * MIB))])}
    )


def huge_arrow(path):
    table = huge_text()
    with pa.ipc.new_stream(path, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
        writer.write_table(table)


def deep_parquet(path):
    kind = pa.string()
    for _ in range(110):
        kind = pa.struct({"a": kind})
    pq.write_table(pa.table({"text": ["x"], "deep": pa.nulls(1, kind)}), path, store_schema=False)


def huge_workbook(path):
    workbook(path, One=[["text"], ["x"]])
    with (
        zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive,
        archive.open("xl/sheet2.xml", "w") as part,
    ):
        for _ in range(260):
            part.write(b" " * MIB)


UNPACKS, LARGE = "200 times its size", "256 MiB"
PAST_A_LIMIT = {
    "blank.jsonl.gz": (partial(packed, start=b'{"text": "x"}', repeated=b"\n", codec="gzip"), UNPACKS),
    "rows.csv.zst": (partial(packed, start=b"id,text\n", repeated=b"1,x\n", codec="zstd"), UNPACKS),
    "document.txt.gz": (partial(packed, start=b"", repeated=b"x", codec="gzip"), UNPACKS),
    "line.jsonl": (partial(endless, start=b'{"text": "'), LARGE),
    "element.json": (partial(endless, start=b'[{"text": "'), LARGE),
    "cell.csv": (partial(endless, start=b'id,text\n1,"'), LARGE),
    "header.csv": (partial(endless, start=b'"'), LARGE),
    "document.txt": (partial(endless, start=b""), "pass --lines"),
    "text.parquet": (lambda path: pq.write_table(huge_text(), path, write_statistics=False), LARGE),
    "text.arrow": (huge_arrow, UNPACKS),
    "sheet.xlsx": (huge_workbook, UNPACKS),
    "deep.json": (lambda path: path.write_bytes(b"[" * (64 * MIB)), "100 levels"),
    "deep.jsonl": (lambda path: path.write_bytes(b'{"a":' * MIB + b"1" + b"}" * MIB), "100 levels"),
    "deep.parquet": (deep_parquet, "nested"),
    "wide.csv": (lambda path: path.write_bytes(b"a," * MIB + b"\n" + b"1," * MIB + b"\n"), "16,384 columns"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_quick_and_clear_refusal(tmp_path, name):
    make, cause = PAST_A_LIMIT[name]
    make(tmp_path / name)
    done = capped("audit", tmp_path / name)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False), done.stderr
    assert name in done.stderr and cause in done.stderr


@pytest.mark.parametrize("name", ["a.parquet", "a.arrow", "a.jsonl.gz", "a.json", "a.csv", "a.txt"])
def test_a_whole_book_fits(tmp_path, name):
    book = f"{ARTICLE}\n" * 40_000
    source = save(tmp_path / name, [{"text": book + SHAPED}])
    report = ghirbal.clean(source, tmp_path / "out", settings=PLAIN, tag=True, lines=False)
    assert (report.rows, report.repaired, report.complete) == (1, 1, True)
    if name.endswith((".arrow", ".json", ".csv")):
        assert load(tmp_path / "out/kept" / name)[0]["text"] == book + ARTICLE
