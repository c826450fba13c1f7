"""The hooks that this repository publishes, run by pre-commit itself."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support import needs
from support.labels import GOOD, shaped

HOOKS = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_bytes())
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 12345\n".encode()


@pytest.fixture
def commit(tmp_path):
    """Runs one hook on these files, with the installed ghirbal in place of the one it would build."""
    needs("pre_commit")
    tree = tmp_path / "tree"
    subprocess.run(["git", "init", "-q", tree], check=True)

    def run(hook, files, args=()):
        entry = f"{sys.executable} -m "
        hooks = [
            one | {"language": "system", "entry": entry + one["entry"], "args": list(args)} for one in HOOKS
        ]
        (tmp_path / "config.yaml").write_text(yaml.safe_dump({"repos": [{"repo": "local", "hooks": hooks}]}))
        for name, content in files.items():
            (tree / name).write_bytes(content)
        subprocess.run(["git", "add", "."], cwd=tree, check=True)
        command = [sys.executable, "-m", "pre_commit", "run", hook, "-av", "-c", tmp_path / "config.yaml"]
        home = {"PRE_COMMIT_HOME": str(tmp_path / "home")}
        return subprocess.run(command, cwd=tree, env=os.environ | home, capture_output=True, text=True)

    return run


def test_a_name_may_start_with_a_dash_beside_the_user_s_options(commit, tmp_path):
    files = dict.fromkeys(["-dash.txt", "--quiet", "left.txt"], shaped(GOOD).encode())
    done = commit("ghirbal-fix", files, ["--exclude", "left.txt", "--unsafe-fixes"])
    assert "Fixed 2 findings." in done.stdout
    assert [(tmp_path / "tree" / name).read_text("utf-8") for name in files] == [GOOD, GOOD, shaped(GOOD)]


def test_lfs_pointers_are_counted_and_do_not_stop_a_commit(commit):
    done = commit("ghirbal", dict.fromkeys(["rows.jsonl", "rows.parquet", "weights.dat"], POINTER))
    assert (done.returncode, "skipped as not text" in done.stdout) == (0, True)


def test_files_in_other_scripts_do_not_stop_a_commit(commit):
    files = {
        "ja.txt": "これは日本語の説明です。\n".encode("shift_jis"),
        "fr.txt": "Un café.\n".encode("latin-1"),
    }
    done = commit("ghirbal", files)
    assert (done.returncode, "1 file read as shift_jis" in done.stdout) == (0, True)


def test_damage_stops_a_commit(commit):
    done = commit("ghirbal", {"a.txt": shaped(GOOD).encode()})
    assert (done.returncode, "a.txt:1:1 shaped" in done.stdout) == (1, True)
