"""Whole-corpus stages give the same output wherever they run."""

import subprocess
from contextlib import closing

import pytest
from support import needs
from support.cluster import Cluster, private_environment
from support.copies import corpus_with_copies
from support.files import cli, command
from support.scale import results

import ghirbal


@pytest.fixture(scope="module")
def copies(tmp_path_factory):
    """A corpus, and what one worker makes of it."""
    folder = tmp_path_factory.mktemp("copies")
    assert ghirbal.dedup(corpus_with_copies(folder / "in"), folder / "out", jobs=1).dropped == 60
    return folder / "in", results(folder / "out")


def test_two_ranks_at_once_on_s3(bucket, copies):
    dedup = command("dedup", bucket.put(copies[0]), "-o", f"{bucket.url}/out", "--world-size", 2, "--rank")
    ranks = [subprocess.Popen([*dedup, rank], stdout=subprocess.DEVNULL) for rank in "01"]
    assert [rank.wait() for rank in ranks] == [0, 0]
    assert bucket.results() == copies[1]
    assert not bucket.fs.find(f"{bucket.name}/out/.ghirbal/stages/")


def test_two_ray_nodes(copies, tmp_path):
    needs("ray")
    with private_environment() as (environment, _), closing(Cluster(environment)) as cluster:
        for _ in range(2):
            cluster.add(num_cpus=1)
        on_ray = ("--engine", "ray", "--address", cluster.address)
        done = cli("dedup", copies[0], "-o", tmp_path, *on_ray, env=cluster.environment)
    assert (done.returncode, results(tmp_path)) == (0, copies[1]), done.stderr
