"""The cache of compiled code, tried with a small kernel in a copy of the modules that it needs."""

import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.files import snapshot

import ghirbal
from ghirbal.kernels.disk_cache import MOST_FOLDERS, SOURCES

KERNEL = """
import os
import numpy as np
from ghirbal.kernels.compiled import entry
from ghirbal.kernels.constant import FACTOR
from ghirbal.kernels.vectors import LANES, load, reduce_add

@entry
def vector(values, start):
    return FACTOR * reduce_add(load(values, start))

if os.environ.get("FULL_DISK"):
    # Room for a small file such as an index, and none for the code.
    import resource
    resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))
start = np.dtype(os.environ.get("TYPE", "int64")).type(os.environ.get("START", 0))
try:
    print(vector(np.array([6, *[0] * LANES, 34], np.uint16)[:-1], start))
except IndexError:
    print(-1)
"""


@pytest.fixture
def install(tmp_path):
    source, package = Path(ghirbal.__file__).parent / "kernels", tmp_path / "ghirbal" / "kernels"
    package.mkdir(parents=True)
    (package.parent / "__init__.py").touch()
    for name in ("__init__.py", "cache_folder.py", "compiled.py", "disk_cache.py", "vectors.py"):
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
    command = [sys.executable, "-B", "-c", "import ghirbal.kernels.small"]
    done = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True, check=True)
    return int(done.stdout), "compiling" in done.stderr


def test_compiles_once_and_again_when_another_file_changes(install):
    assert [run(install), run(install)] == [(6, True), (6, False)]
    (install / "constant.py").write_text("FACTOR = 2")
    assert run(install) == (12, True)


@pytest.mark.posix
def test_a_failed_write_does_not_bring_the_old_kernel_back(install):
    run(install)
    (install / "constant.py").write_text("FACTOR = 2")
    assert [run(install, FULL_DISK="1"), run(install), run(install)] == [(12, True), (12, True), (12, False)]


@pytest.mark.parametrize("other", [{"NUMBA_CPU_NAME": "generic"}, {"TYPE": "int32"}])
def test_two_cpus_or_signatures_that_compile_at_once_share_no_file(install, tmp_path, other):
    # Each starts from an empty cache, as in a race.
    written = []
    for name, variables in (("one", {}), ("other", other)):
        assert run(install, NUMBA_CACHE_DIR=str(tmp_path / name), **variables) == (6, True)
        written.append(set(snapshot(tmp_path / name)))
    assert all(written) and not written[0] & written[1]


def test_only_the_folders_used_last_are_kept(install):
    run(install)
    (root,) = (install / "__pycache__").iterdir()
    (used,) = root.iterdir()
    for age in range(MOST_FOLDERS):
        (root / f"old-{age}").mkdir()
        os.utime(root / f"old-{age}", (100 - age, 100 - age))
    os.utime(used, (0, 0))
    assert [run(install), run(install, NUMBA_CPU_NAME="generic")] == [(6, False), (6, True)]
    left = {folder.name for folder in root.iterdir()}
    assert len(left) == MOST_FOLDERS and {used.name, "old-0"} <= left


def test_the_cache_watches_every_package_that_has_kernels():
    package = Path(ghirbal.__file__).parent
    files = [file for file in package.rglob("*.py") if b"kernels.compiled" in file.read_bytes()]
    assert {"filter"} <= {file.relative_to(package).parts[0] for file in files} <= set(SOURCES)


@pytest.mark.posix
def test_is_cached_where_neither_the_install_nor_home_can_be_written(install):
    # Files in the folders' places stop root too, which permissions would not.
    (install / "__pycache__").touch()
    (install.parents[1] / "home").touch()
    assert [run(install), run(install)] == [(6, True), (6, False)]
    (folder,) = (install.parents[1] / "temporary").iterdir()
    folder.chmod(0o777)
    assert run(install) == (6, True), "code that others could have written is not loaded"


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.posix
@pytest.mark.parametrize("opened", ["the folder", "its parent", "a link", "another user's", "nothing"])
def test_a_cache_that_another_user_could_write_is_never_read(install, tmp_path, opened):
    shared, marker = tmp_path / "shared", tmp_path / "ran"
    run(install, NUMBA_CACHE_DIR=str(shared))
    (folder,), (code,) = shared.iterdir(), shared.rglob("*.vector-*")
    # Without its last byte, so that it runs and is then taken for a damaged file.
    code.write_bytes(pickle.dumps(Touch(marker), protocol=0)[:-1])
    if opened == "a link":
        folder.symlink_to(folder.rename(tmp_path / "elsewhere"))
    elif opened == "another user's":
        if os.geteuid():
            pytest.skip("only root can give a folder away")
        os.chown(folder, 12345, -1)
    elif opened != "nothing":
        (folder if opened == "the folder" else shared).chmod(0o777)
    assert run(install, NUMBA_CACHE_DIR=str(shared)) == (6, True)
    assert marker.exists() == (opened == "nothing")


def test_a_damaged_cache_is_made_again(install):
    run(install)
    for file in (install / "__pycache__").rglob("*.vector-*"):
        file.write_bytes(file.read_bytes()[:40])
    assert [run(install), run(install)] == [(6, True), (6, False)]


def test_bounds_checks_cover_vectors_and_the_cache_does_not_defeat_them(install):
    assert run(install, START="2") == (34, True)
    checked = [run(install, START=start, NUMBA_BOUNDSCHECK="1")[0] for start in ("1", "2", "-1")]
    assert checked == [0, -1, -1]
    assert run(install, START="2") == (34, False)
