import pytest
from support.hub import as_the_hub

from ghirbal.hub import pace


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    """Every test here has one, so that none can reach the real Hub."""
    monkeypatch.setattr(pace, "_WIDEST_GAP", 0.002)
    monkeypatch.setattr(pace, "_FIRST_GAP", 0.001)
    with as_the_hub(monkeypatch, tmp_path / "home") as running:
        yield running
