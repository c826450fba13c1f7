import os

import pytest
from support.files import PLAIN, documents, write

import ghirbal
from ghirbal import GhirbalError
from ghirbal.run.inputs import resolve


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a/x.jsonl", "a/deep/[y].JSONL", "b/x.jsonl", "b/lines.json", "b/.hidden.jsonl"):
        write(tmp_path / name, documents(5))
    (tmp_path / "b/info.json").write_text('{"rows": 5}\n')
    (tmp_path / "b/table.csv").write_text("text\n")
    (tmp_path / "b/README.md").write_text("# b\n")
    return tmp_path


@pytest.mark.parametrize(
    ("inputs", "names"),
    [
        ("a/x.jsonl", ["x.jsonl"]),
        ("a/deep/[y].JSONL", ["[y].JSONL"]),
        ("a/", ["deep/[y].JSONL", "x.jsonl"]),
        ("a/*", ["deep/[y].JSONL", "x.jsonl"]),
        ("**/x.jsonl", ["a/x.jsonl", "b/x.jsonl"]),
        (["a/x.jsonl", "b/x.jsonl"], ["a/x.jsonl", "b/x.jsonl"]),
        (["a", "a/x.jsonl"], ["deep/[y].JSONL", "x.jsonl"]),
        ("b", ["lines.json", "x.jsonl"]),
    ],
)
def test_names_keep_the_tree(tree, inputs, names):
    assert [source.name for source in resolve(inputs).sources] == names


def test_files_passed_over_are_named(tree):
    (tree / "b/part-00000").touch()
    assert ghirbal.audit("b").skipped == ["info.json", "part-00000", "table.csv"]


def test_a_last_json_shard_of_one_row_is_read(tree):
    write(tree / "b/last.json", documents(1))
    assert ghirbal.audit("b").rows == 11


def test_a_file_without_the_named_column_is_named(tree):
    write(tree / "a/other.jsonl", [{"content": "x"}])
    assert ghirbal.audit("a", columns="text").unexamined == ["other.jsonl (it lacks the columns named)"]


def test_a_folder_that_cannot_be_listed_is_not_passed_over(tree, monkeypatch):
    # Permissions do not bind root, who runs the tests in containers.
    monkeypatch.setattr(os, "access", lambda path, mode: not path.endswith("deep"))
    with pytest.raises(GhirbalError, match="deep: cannot be listed"):
        resolve("a")


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("c", "no such file"),
        ("b/table.csv", "not a format"),
        ("b/*.csv", "no file to read"),
        ("nope://x", "address"),
    ],
)
def test_input_that_cannot_be_read_is_refused(tree, address, cause):
    with pytest.raises(GhirbalError, match=cause):
        resolve(address)


def test_links_are_followed_but_not_round_in_circles(tree):
    (tree / "a/file.jsonl").symlink_to(tree / "b/x.jsonl")
    (tree / "a/folder").symlink_to(tree / "b")
    (tree / "a/up").symlink_to(tree)
    (tree / "b/back").symlink_to(tree / "a")
    assert ghirbal.audit("a").rows == 25


def test_output_inside_the_input_is_not_read_again(tree):
    first = ghirbal.clean("a", "a/out", settings=PLAIN)
    assert ghirbal.clean("a", "a/out", settings=PLAIN) == first


def test_an_output_folder_as_input_means_its_kept_rows(tree):
    kept = ghirbal.clean("a", "out", settings=PLAIN).kept
    report = ghirbal.audit("out")
    assert (report.rows, report.damaged_rows) == (kept, 0)
