import tarfile
from pathlib import Path

import pytest


@pytest.fixture(autouse=True, params=["0.1.0", "0.2.0"])
def release(request, tmp_path, monkeypatch):
    """Each test runs in a copy of its module's `ARCHIVE`, once for each release."""
    with tarfile.open(Path(__file__).with_name(request.module.ARCHIVE.format(request.param))) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return request.param
