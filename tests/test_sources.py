"""One manifest credits everything that ships, and no build gets into the package without it."""

import gzip
import json
import re

import pytest

from ghirbal import sources
from ghirbal.damage import build

SECTIONS = json.loads(sources.MANIFEST.read_bytes())


def test_every_shipped_table_and_model_is_in_a_section():
    covered = {
        pattern: set(sources.PACKAGE.glob(pattern)) for one in SECTIONS.values() for pattern in one["files"]
    }
    assert all(covered.values())
    shipped = {
        path
        for path in sources.PACKAGE.rglob("*.*")
        if path.suffix not in (".py", ".typed", ".css") and "__pycache__" not in path.parts
    }
    assert shipped - set().union(*covered.values()) == {sources.MANIFEST}


@pytest.mark.parametrize("model", SECTIONS)
def test_every_source_has_its_commit_credit_and_licence(model):
    section = sources.listed(model)
    assert section["licence"]
    for text in section["texts"]:
        assert re.fullmatch(r"[\w.-]+/[\w.-]+", text["repo"]) and re.fullmatch("[0-9a-f]{40}", text["commit"])
    assert all(one["credit"] and one["licence"] for one in section["texts"] + section.get("word_lists", []))


def test_a_build_into_the_package_needs_exactly_the_credited_sources(tmp_path):
    first, *rest = [text["source"] for text in sources.listed("scorer")["texts"]]
    sources.check("scorer", [first, *rest], sources.PACKAGE / "data")
    sources.check("scorer", ["mine"], tmp_path)
    for used, differing in ((rest, first), ([first, *rest, "mine"], "mine")):
        with pytest.raises(SystemExit, match=f"differ in: {differing}\\."):
            sources.check("scorer", used, sources.PACKAGE / "data")


def test_the_shipped_tables_are_not_replaced_from_uncredited_text(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "PACKAGE", tmp_path.resolve())
    (tmp_path / "mine.jsonl.gz").write_bytes(gzip.compress(b'{"text": "words"}'))
    with pytest.raises(SystemExit, match="mine"):
        build.build([tmp_path], tmp_path / "tables", None)
    assert not (tmp_path / "tables").exists()
