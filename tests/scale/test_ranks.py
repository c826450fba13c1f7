import os
import subprocess
import sys
from itertools import permutations
from pathlib import Path

import pytest
from support.files import command
from support.scale import results

import ghirbal
from ghirbal import GhirbalError

SBATCH = Path(__file__).parents[2] / "examples/clean.sbatch"


def together(commands, environments=None):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    environments = environments or [None] * len(commands)
    started = [
        subprocess.Popen(one, env=env, **pipes) for one, env in zip(commands, environments, strict=True)
    ]
    assert [(process.communicate()[1], process.returncode) for process in started] == [("", 0)] * len(started)


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_in_any_order_the_last_rank_writes_the_report(corpus, cleaned, tmp_path, order):
    waiting = []
    for rank in order:
        assert not (tmp_path / "report.json").exists()
        waiting.append(ghirbal.clean(corpus, tmp_path, jobs=1, rank=rank, world_size=3).waiting_shards)
    assert waiting == [4, 2, 0]
    assert results(tmp_path) == cleaned


def test_ranks_on_s3_take_turns(bucket, corpus, cleaned):
    address = bucket.put(corpus)
    for rank in (1, 0):
        assert "report.json" not in bucket.results()
        ghirbal.clean(address, f"{bucket.url}/out", jobs=1, rank=rank, world_size=2)
    assert bucket.results() == cleaned


def test_ranks_on_s3_run_at_once(bucket, corpus, cleaned):
    clean = command("clean", bucket.put(corpus), "-o", f"{bucket.url}/out", "--world-size", 3)
    together([[*clean, "--rank", str(rank)] for rank in range(3)])
    assert bucket.results() == cleaned


@pytest.mark.posix
def test_a_slurm_array_runs_at_once(corpus, cleaned, tmp_path):
    slurm = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "SLURM_ARRAY_TASK_MIN": "1",
        "SLURM_ARRAY_TASK_COUNT": "3",
        "SLURM_CPUS_PER_TASK": "2",
    }
    environments = [os.environ | slurm | {"SLURM_ARRAY_TASK_ID": task} for task in "123"]
    together([["bash", SBATCH, corpus, tmp_path / "the output", "--preset", "default"]] * 3, environments)
    assert results(tmp_path / "the output") == cleaned


def test_ranks_beyond_the_shards_have_nothing_to_do(corpus, cleaned, tmp_path):
    for rank in reversed(range(8)):
        ghirbal.clean(corpus, tmp_path, jobs=1, rank=rank, world_size=8)
    assert results(tmp_path) == cleaned


def test_what_ranks_left_undone_is_finished_by_any_other_schedule(corpus, cleaned, tmp_path):
    ghirbal.clean(corpus, tmp_path, rank=0, world_size=3)
    ghirbal.clean(corpus, tmp_path, rank=1, world_size=2)
    assert ghirbal.clean(corpus, tmp_path).resumed_shards == 4
    assert results(tmp_path) == cleaned


def test_a_rank_with_other_settings_is_refused_even_with_overwrite(corpus, tmp_path):
    ghirbal.clean(corpus, tmp_path, rank=0, world_size=2)
    before = results(tmp_path)
    with pytest.raises(GhirbalError, match="ranks cannot clear"):
        ghirbal.clean(corpus, tmp_path, preset="aramix", rank=1, world_size=2, overwrite=True)
    assert results(tmp_path) == before
