"""Splitting, workers and samples."""

import gc
import json
import os
import sys
import tempfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.files import ARTICLE, PLAIN, SHAPED, content, documents, read, snapshot, write

import ghirbal
from ghirbal.formats import lines, record_reader
from ghirbal.formats.json_rows import JsonRows
from ghirbal.formats.tables import TableBlock
from ghirbal.run import plan, sample


@pytest.mark.parametrize(("name", "options"), [("big.parquet", {"row_group_size": 50}), ("big.jsonl", {})])
def test_a_large_file_comes_out_as_ordered_parts_whatever_the_workers(tmp_path, monkeypatch, name, options):
    source = write(tmp_path / name, documents(1000), **options)
    whole = ghirbal.clean(source, tmp_path / "whole", settings=PLAIN)
    monkeypatch.setattr(plan, "SMALLEST_PART", source.stat().st_size // 12)
    monkeypatch.setattr(lines, "_SMALLEST_PART", 1)
    for jobs in (1, 3):
        split = ghirbal.clean(source, tmp_path / str(jobs), settings=PLAIN, jobs=jobs)
        assert (split.shards, split) == (16, whole)
    assert snapshot(tmp_path / "1") == snapshot(tmp_path / "3")
    for kind in ("kept", "dropped", "changes"):
        assert read(tmp_path / "3" / kind) == read(tmp_path / "whole" / kind)


LINES = st.one_of(
    st.sampled_from([*documents(5), {}, {"text": None}]).map(lambda row: json.dumps(row).encode()),
    st.text().map(lambda text: json.dumps({"text": text}).encode()),
    st.binary(max_size=12).map(lambda data: data.replace(b"\n", b"")),
)


@settings(max_examples=40)
@given(st.lists(LINES, max_size=15))
def test_rows_read_are_kept_plus_dropped_plus_unreadable(lines):
    lines = [json.dumps({"text": ARTICLE}).encode(), *lines]
    with tempfile.TemporaryDirectory() as folder:
        source = write(Path(folder, "in.jsonl"), b"".join(line + b"\n" for line in lines))
        report = ghirbal.clean(source, Path(folder, "out"))
        written = [
            content(path).count(b"\n") if (path := Path(folder, "out", kind, "in.jsonl")).exists() else 0
            for kind in ("kept", "dropped", "unreadable")
        ]
    assert written == [report.kept, report.dropped, report.unreadable]
    assert report.rows == sum(written) == sum(bool(line.strip()) for line in lines)


@given(st.integers(0, 5000), st.integers(1, 5000), st.integers(1, 100))
def test_windows_are_disjoint_and_hold_the_rows_asked_for(population, rows, windows):
    taken = [
        row for start, size in sample.spread(population, rows, windows) for row in range(start, start + size)
    ]
    assert taken == sorted(set(taken) & set(range(population)))
    assert len(taken) == min(rows, population)


@pytest.mark.parametrize("suffix", [".parquet", ".jsonl", ".jsonl.gz"])
@pytest.mark.parametrize("scan_bytes", [1 << 30, 0])
def test_a_sample_reaches_the_end_of_the_input(tmp_path, monkeypatch, suffix, scan_bytes):
    monkeypatch.setattr(sample, "_SCAN_BYTES", scan_bytes)
    monkeypatch.setattr(record_reader, "BATCH_BYTES", 1 << 20)
    write(tmp_path / f"a{suffix}", [{"text": ARTICLE, "n": n} for n in range(2000)])
    write(tmp_path / f"b{suffix}", [{"text": SHAPED if n >= 6000 else ARTICLE, "n": n} for n in range(8000)])
    report = ghirbal.audit(tmp_path, sample=500)
    low, high = report.intervals["shaped"]
    assert 450 <= report.rows <= 500
    assert 0.1 < low < 0.2 < high < 0.4
    assert all(
        example["row"] is None or example["row"] >= 6000
        for example in report.evidence["shaped"][0]["examples"]
    )
    if report.sample["population_exact"]:
        assert (report.rows, report.damaged_rows) == (500, 100)


@pytest.mark.parametrize("job", [ghirbal.clean, ghirbal.repair_files, lambda path, _: ghirbal.audit(path)])
@pytest.mark.parametrize("name", ["in.parquet", "in.jsonl"])
def test_a_batch_is_freed_without_waiting_for_the_collector(tmp_path, job, name):
    source = write(tmp_path / name, documents(50))
    job(source, tmp_path / "first")  # Compiling a kernel leaves cycles of its own.
    gc.collect()
    gc.disable()
    try:
        job(source, tmp_path / "out")
        assert not any(type(held) in (TableBlock, JsonRows, pq.FileMetaData) for held in gc.get_objects())
    finally:
        gc.enable()


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked on Linux alone")
def test_a_worker_that_ends_in_the_middle_of_a_receipt_does_not_hang_the_run(tmp_path, monkeypatch):
    def cut_short(self, shard, threads, advance):
        os.write(advance.__self__.fileno(), (100_000).to_bytes(4, "big") + b"the start of a receipt")
        os._exit(1)

    for name in "ab":
        write(tmp_path / f"{name}.jsonl", documents(1))
    monkeypatch.setattr("ghirbal.run.task.Task.__call__", cut_short)
    with pytest.raises(ghirbal.GhirbalError, match="A worker was killed"):
        ghirbal.audit(tmp_path, jobs=2)
