"""`lint` on a tree that someone else made, and on a machine that fails."""

import io
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.files import cli, snapshot
from support.labels import GOOD, shaped

from ghirbal.cli.main import main
from ghirbal.lint import files, lint

BAD = shaped(GOOD)


@pytest.fixture(autouse=True)
def tree(tmp_path, monkeypatch):
    (tmp_path / "tree/.git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "tree")


@pytest.mark.posix
@pytest.mark.parametrize("named", [".", "link.txt"])
@pytest.mark.parametrize("target", ["../private.txt", ".git/description", "door/private.txt"])
def test_a_fix_never_goes_through_a_link_out_of_the_tree(named, target):
    Path("door").symlink_to("..")
    Path(target).write_text(BAD, "utf-8")
    Path("link.txt").symlink_to(target)
    report = lint(named, fix=True)
    assert (Path(target).read_text("utf-8"), report.exit_code) == (BAD, 1)
    assert "link out of the tree" in report.problems[0].not_fixable
    assert not any(file.diff for file in lint(named, diff=True).files)
    assert lint(target, fix=True, unsafe_fixes=True).total("fixed") == 1


@pytest.mark.posix
def test_pipes_devices_and_loops_in_a_folder_are_not_waited_for():
    os.mkfifo("../pipe")
    for name, target in {"a.txt": "../pipe", "b.txt": os.devnull, "c.txt": "c.txt"}.items():
        Path(name).symlink_to(target)
    Path("d.txt").write_text(BAD, "utf-8")
    done = cli("lint", timeout=60)
    assert "1 finding in 1 of 1 file" in done.stdout
    assert "2 paths skipped as not text. 1 file could not be read" in done.stdout


@pytest.mark.posix
@pytest.mark.parametrize("action", [["--fix"], ["--write-baseline", "base.json"]])
def test_a_full_disk_leaves_every_file_as_it_was(action):
    import resource

    Path("a.txt").write_text(BAD, "utf-8")
    assert main(["lint", "--write-baseline", "base.json"]) == 0
    before = snapshot(Path())
    done = cli("lint", *action, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20)))
    assert (done.returncode, "too large" in done.stderr, snapshot(Path())) == (2, True, before)


@pytest.mark.parametrize("option", ["--json", "--write-baseline"])
def test_a_report_never_takes_the_place_of_a_source_file(option):
    for name in ("a.json", "b.json"):
        Path(name).write_text(f'{{"title": "{BAD}"}}', "utf-8")
    assert main(["lint", option, "a.json", "b.json"]) == 2
    assert Path("a.json").read_bytes() == Path("b.json").read_bytes()


@pytest.mark.posix
@pytest.mark.parametrize("style", ["text", "github"])
@pytest.mark.parametrize("name", ["::warning::x.txt", " ::warning::x.txt", "a\r::warning::x.txt"])
def test_a_file_name_is_never_a_workflow_command(capsys, name, style):
    Path(name).write_text(BAD, "utf-8")
    main(["lint", "--format", style])
    finding, _ = capsys.readouterr().out.splitlines()
    if style == "github":
        assert (finding.startswith("::error file="), finding.count("::")) == (True, 2)
    else:
        assert not finding.lstrip().startswith("::")


def test_nor_is_it_one_of_the_older_kind(capsys):
    Path("##[error].txt").write_text(BAD, "utf-8")
    Path("##vso[task.complete].parquet").touch()
    main(["lint"])
    out, err = capsys.readouterr()
    assert ("##<U+005B>error]" in out, "##vso<U+005B>task" in err) == (True, True)


@pytest.mark.posix
@pytest.mark.parametrize("name", ['a"b\tc\\.txt', "a\n--- b.txt", "نص عربي.txt"])
def test_a_patch_names_its_own_file_and_no_other(name):
    Path(name).write_text(f"{BAD}\n", "utf-8")
    Path("link.txt").symlink_to(name)
    patch = lint(str(Path("link.txt").absolute()), diff=True).files[0].diff
    subprocess.run(["git", "apply", "-"], input=patch.encode(), check=True)
    assert Path(name).read_text("utf-8") == f"{GOOD}\n"


def test_standard_input_has_the_limit_of_a_file(monkeypatch):
    monkeypatch.setattr(files, "LARGEST", 10)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(GOOD.encode())))
    assert "ghirbal audit" in lint("-").failed[0].error


def test_a_tree_deeper_than_the_stack_is_walked():
    deep = Path(*"a" * 300)
    deep.mkdir(parents=True)
    (deep / "b.txt").write_text(BAD, "utf-8")
    script = "import sys; from ghirbal.lint import lint; sys.setrecursionlimit(200); print(lint().exit_code)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "1\n"


@pytest.mark.parametrize(
    ("name", "start"),
    [("a.yaml", "[" * 200_000), ("a.ini", " " * 1_000_000), ("a.yaml", 'a: "\\UFFFFFFFF"\n')],
    ids=["brackets", "spaces", "escape"],
)
def test_damage_is_found_behind_what_would_stall_a_parser(name, start):
    Path(name).write_text(start + BAD, "utf-8")
    assert [problem.rule for problem in lint().problems] == ["shaped"]


@pytest.mark.parametrize("arguments", [[""], ["--select", "shaped", "--ignore", "shaped"]])
def test_an_empty_path_or_an_empty_set_of_rules_is_a_mistake(arguments):
    Path("a.txt").write_text(BAD, "utf-8")
    assert (main(["lint", "--fix", *arguments]), Path("a.txt").read_text("utf-8")) == (2, BAD)
