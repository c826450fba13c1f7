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
