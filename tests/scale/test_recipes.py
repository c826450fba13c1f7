"""Every Python block of docs/reference/recipes.md, run as it stands."""

import re
from functools import partial

import pytest
from support import needs
from support.files import documents, read, write
from support.manual import ROOT, blocks

import ghirbal
from ghirbal.jobs.sift import sift

BLOCKS = [block.text for block in blocks(ROOT / "docs/reference/recipes.md") if block.language == "python"]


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


@pytest.mark.parametrize(
    "block", [block for block in BLOCKS if "batched=True" in block], ids=["map", "filter", "stream"]
)
def test_a_recipe_does_not_reuse_what_another_version_returned(block, datasets, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "corpus/0.parquet", documents(10))
    counts = []
    for fewest_words in (20, 1000):
        monkeypatch.setattr(ghirbal, "sift", partial(sift, settings={"min_words": fewest_words}))
        exec(block, made := {})
        counts.append(len(list(made["unrepaired" if "unrepaired" in made else "kept"])))
    assert counts[0] > counts[1]
