import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_python_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(encoding="utf-8"), re.S)
    exec("\n".join(blocks), {})
    assert (tmp_path / "cleaned/report.json").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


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
