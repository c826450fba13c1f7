"""Output folders that each release wrote from the model-written text under `in`. Never make them anew.

Those of 0.2.0 cover Parquet, Arrow, JSON, JSON Lines, CSV, a workbook and a bundle of plain text files.
Its `interrupted` is a `clean` that was killed between two files of one shard.
"""

import json
from pathlib import Path

import pytest
from support.files import PLAIN, snapshot

import ghirbal
from ghirbal.jobs.score import score

ARCHIVE = "folders-of-{}.tar.gz"
JOBS = {
    "cleaned": lambda out, **more: ghirbal.clean("in", out, settings=PLAIN, **more),
    "audited": lambda out, **more: ghirbal.audit("in", output=out, **more),
    "repaired": lambda out, **more: ghirbal.repair_files("in", out, **more),
    "scored": lambda out, **more: score("in", out, **more),
}


def replace(folder, job):
    """The old folder is left whole until --overwrite, and then nothing of it is left."""
    before = snapshot(Path(folder))
    with pytest.raises(ghirbal.GhirbalError, match="--overwrite"):
        job(folder)
    assert snapshot(Path(folder)) == before
    report = job(folder, overwrite=True).as_dict()
    job("fresh")
    assert snapshot(Path(folder)) == snapshot(Path("fresh"))
    return report


@pytest.mark.parametrize(
    ("release", "folder", "rows", "damaged"),
    [
        ("0.1.0", "cleaned", 12, 0),
        ("0.2.0", "cleaned", 14, 0),
        ("0.2.0", "repaired", 21, 0),
        ("0.2.0", "scored", 21, 7),
    ],
    indirect=["release"],
)
def test_a_folder_is_input(release, folder, rows, damaged):
    report = ghirbal.audit(folder)
    assert (report.rows, report.damaged_rows, report.complete) == (rows, damaged, True)


@pytest.mark.parametrize(
    ("release", "folder"),
    [("0.1.0", "cleaned"), ("0.1.0", "audited"), *(("0.2.0", folder) for folder in JOBS)],
    indirect=["release"],
)
def test_a_folder_is_known_for_ours_and_its_report_keeps_its_fields(release, folder):
    then = json.loads(Path(folder, "report.json").read_bytes())
    now = replace(folder, JOBS[folder])
    assert then.keys() <= now.keys()
    same = ("format", "rows", "unreadable", "rules", "repaired", "damaged_rows")
    assert [now.get(name) for name in same] == [then.get(name) for name in same]
    assert then.get("decisions", {}).items() <= now.get("decisions", {}).items()


@pytest.mark.parametrize("release", ["0.2.0"], indirect=True)
def test_an_interrupted_folder_is_no_input_and_is_never_mixed_with_new_output(release):
    with pytest.raises(ghirbal.GhirbalError, match="has not finished"):
        ghirbal.audit("interrupted")
    assert replace("interrupted", JOBS["cleaned"])["rows"] == 21
