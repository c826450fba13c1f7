"""Every Python block of docs/recipes.md, run as it stands."""

import re

import pytest
from support import needs
from support.files import documents, read, write
from support.manual import ROOT, blocks

import ghirbal

BLOCKS = [block.text for block in blocks(ROOT / "docs/recipes.md") if block.language == "python"]


def rows_of(made):
    if hasattr(made, "to_dicts"):
        return made.to_dicts()
    return made.to_dict("records") if hasattr(made, "iloc") else list(made)


def texts(rows):
    return [row["text"] for row in rows]


@pytest.mark.parametrize("block", BLOCKS, ids=range(len(BLOCKS)))
def test_a_recipe_gives_the_rows_that_clean_gives(block, tmp_path, monkeypatch, request):
    for package in re.findall(r"^(?:from|import) (\w+)", block, re.M):
        request.getfixturevalue("datasets") if package == "datasets" else needs(package)
    monkeypatch.chdir(tmp_path)
    # The first batch keeps nothing.
    rows = sorted(documents(5100), key=lambda row: row["id"] % 5 != 1)
    write(tmp_path / "corpus/0.parquet", rows[:3000])
    write(tmp_path / "corpus/1.parquet", rows[3000:])
    assert ghirbal.clean("corpus", "expected", jobs=1).repaired
    kept, dropped = read(tmp_path / "expected/kept"), read(tmp_path / "expected/dropped")

    made = {}
    exec(block, made)
    if "datatrove" in block:
        assert texts(read(tmp_path / "kept")) == texts(kept)
        assert texts(read(tmp_path / "dropped")) == texts(dropped)
    elif "unrepaired" in made:
        ids = {row["id"] for row in kept}
        assert rows_of(made["unrepaired"]) == [row for row in rows if row["id"] in ids]
    else:
        assert rows_of(made["kept"]) == kept
        assert "dropped" not in made or rows_of(made["dropped"]) == dropped
