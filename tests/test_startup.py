import platform
import subprocess
import sys

import pytest
from support.manual import ROOT


@pytest.mark.parametrize(
    "code",
    [
        "ghirbal.repair('\\ufe91')",
        "main(['lint', 'LICENSE'])",
        *(f"main([{name!r}, '--help'])" for name in ("clean", "audit", "mt", "survey", "tokens", "explain")),
    ],
)
def test_light_work_loads_nothing_heavy(code):
    probe = (
        "import atexit, sys; atexit.register(lambda: print({'numpy', 'pyarrow', 'numba'} & set(sys.modules)))"
    )
    script = f"{probe}; import ghirbal; from ghirbal.cli.main import main; {code}"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True
    )
    assert done.stdout.splitlines()[-1] == "set()"


def modules_loaded_by(command, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": "\\ufe91\\ufeb4\\ufee2"}\n')
    probe = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
    script = f"{probe}; from ghirbal.cli.main import main; main([{command!r}, 'in.jsonl', '-o', 'out'])"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    return set(done.stdout.splitlines()[-1].split())


@pytest.mark.parametrize("command", ["audit", "repair"])
def test_audit_and_repair_load_nothing_of_the_filter(command, tmp_path):
    loaded = modules_loaded_by(command, tmp_path)
    assert "ghirbal.screen" in loaded
    assert "ghirbal.filter" not in loaded


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc's heap is shared")
@pytest.mark.parametrize("chosen", [None, "mimalloc"])
def test_a_command_has_arrow_share_the_heap_unless_the_user_chose_a_pool(chosen, tmp_path, monkeypatch):
    monkeypatch.delenv("ARROW_DEFAULT_MEMORY_POOL", raising=False)
    if chosen:
        monkeypatch.setenv("ARROW_DEFAULT_MEMORY_POOL", chosen)
    (tmp_path / "in.jsonl").write_text('{"text": "a"}\n')
    probe = "import pyarrow; print(pyarrow.default_memory_pool().backend_name)"
    script = f"from ghirbal.cli.main import script; script(); {probe}"
    done = subprocess.run(
        [sys.executable, "-c", script, "audit", "in.jsonl"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.splitlines()[-1] == (chosen or "system")


def test_the_default_preset_loads_no_whole_corpus_stage(tmp_path):
    loaded = modules_loaded_by("clean", tmp_path)
    assert "ghirbal.filter" in loaded
    assert not loaded & {"ghirbal.duplicates.stage", "ghirbal.site_evidence", "ghirbal.web.sites"}
