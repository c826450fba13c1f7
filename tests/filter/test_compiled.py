"""The cache of compiled code, tried with a small kernel in a copy of the modules that it needs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ghirbal

KERNEL = """
import numpy as np
from ghirbal.filter.compiled import entry
from ghirbal.filter.constant import FACTOR
from ghirbal.filter.vectors import select

@entry
def total(values, flags, out):
    count = select(values, flags, 100, out)
    return FACTOR * out[count - 1] + count

values = np.arange(200, dtype=np.uint16)
print(total(values, (values % 7 == 0).astype(np.uint8), np.zeros_like(values)))
"""


@pytest.fixture
def install(tmp_path):
    source, package = Path(ghirbal.__file__).parent / "filter", tmp_path / "ghirbal" / "filter"
    package.mkdir(parents=True)
    (package.parent / "__init__.py").touch()
    for name in ("__init__.py", "compiled.py", "vectors.py"):
        shutil.copy(source / name, package)
    (package / "constant.py").write_text("FACTOR = 1")
    (package / "small.py").write_text(KERNEL)
    (tmp_path / "temporary").mkdir()
    return package


def run(package, **variables):
    """The kernel's answer, and whether it had to be compiled."""
    root = package.parents[1]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("NUMBA_", "XDG_"))}
    environment = inherited | {"HOME": str(root / "home"), "TMPDIR": str(root / "temporary")} | variables
    command = [sys.executable, "-B", "-c", "import ghirbal.filter.small"]
    done = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True, check=True)
    return int(done.stdout), "compiling" in done.stderr


def test_compiles_once_and_again_when_another_file_changes(install):
    assert [run(install), run(install)] == [(113, True), (113, False)]
    (install / "constant.py").write_text("FACTOR = 2")
    assert run(install) == (211, True)


def test_is_cached_where_neither_the_install_nor_home_can_be_written(install):
    # Files in the folders' places stop root too, which permissions would not.
    (install / "__pycache__").touch()
    (install.parents[1] / "home").touch()
    assert [run(install), run(install)] == [(113, True), (113, False)]
    (folder,) = (install.parents[1] / "temporary").iterdir()
    folder.chmod(0o777)
    assert run(install) == (113, True), "code that others could have written is not loaded"


def test_a_damaged_cache_is_made_again(install):
    run(install)
    for file in (install / "__pycache__").iterdir():
        file.write_bytes(file.read_bytes()[:40])
    assert [run(install), run(install)] == [(113, True), (113, False)]


def test_runs_on_a_processor_without_vector_instructions(install):
    assert run(install, NUMBA_CPU_NAME="generic") == (113, True)
