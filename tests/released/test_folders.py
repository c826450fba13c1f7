"""Output folders of version 0.1.0, which wrote the archive from model-written text. Never make it anew."""

import json
from pathlib import Path

import pytest
from support.files import PLAIN, snapshot

import ghirbal

ARCHIVE = "folders-of-0.1.0.tar.gz"


def test_a_folder_is_input():
    report = ghirbal.audit("cleaned")
    assert (report.rows, report.exit_code) == (12, 0)


@pytest.mark.parametrize(
    ("folder", "job"),
    [
        ("cleaned", lambda out, **more: ghirbal.clean("in", out, settings=PLAIN, **more)),
        ("audited", lambda out, **more: ghirbal.audit("in", output=out, **more)),
    ],
)
def test_a_folder_is_known_for_ours_and_its_report_keeps_its_fields(folder, job):
    before = snapshot(Path(folder))
    with pytest.raises(ghirbal.GhirbalError, match="--overwrite"):
        job(folder)
    assert snapshot(Path(folder)) == before
    now = job(folder, overwrite=True).as_dict()
    job("fresh")
    assert snapshot(Path(folder)) == snapshot(Path("fresh"))
    then = json.loads(before["report.json"])
    assert then.keys() <= now.keys()
    same = ("format", "rows", "unreadable", "rules", "decisions", "repaired", "damaged_rows")
    assert [now.get(name) for name in same] == [then.get(name) for name in same]
