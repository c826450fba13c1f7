"""A short run of `fuzz.py`: with bounds checks, and compiled for lesser processors."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from ghirbal.kernels.vectors import LANES

HERE = Path(__file__).parent


def run(**variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_CPU")}
    paths = os.pathsep.join([str(HERE.parent), *filter(None, [os.environ.get("PYTHONPATH")])])
    command = [sys.executable, str(HERE / "fuzz.py"), "0", "60"]
    done = subprocess.run(
        command, env=inherited | variables | {"PYTHONPATH": paths}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def native():
    return run()


def test_no_kernel_reads_or_writes_outside_its_arrays(native):
    assert run(NUMBA_BOUNDSCHECK="1") == native


def test_a_processor_without_vector_instructions_gives_the_same(native):
    assert run(NUMBA_CPU_NAME="generic") == native


@pytest.mark.skipif(LANES < 64, reason="AVX2 is the best that this processor has, or it has none")
def test_avx2_gives_the_same(native):
    assert run(NUMBA_CPU_NAME="haswell", NUMBA_CPU_FEATURES="+avx2") == native
