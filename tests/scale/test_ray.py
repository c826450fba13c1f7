import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing, suppress
from operator import itemgetter
from pathlib import Path

import pytest
from support import needs
from support.cluster import Cluster, private_environment
from support.files import cli, documents, read, write
from support.scale import results

from ghirbal.cli.main import main

linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.fixture(scope="module")
def cluster(cleaned):
    """Comes after a local run, which compiles the kernels and says so on standard error."""
    needs("ray")
    with private_environment() as (environment, _), closing(Cluster(environment)) as started:
        started.add(num_cpus=1)
        started.add(num_cpus=1)
        yield started


def on(cluster, *arguments, **options):
    return cli(
        *arguments, "--engine", "ray", "--address", cluster.address, env=cluster.environment, **options
    )


def probe(environment, folder, address=None, **options):
    """Starts support/probe.py, whose job notes in `folder` where each shard ran."""
    script = [sys.executable, "-m", "support.probe", str(folder), json.dumps({"address": address} | options)]
    return subprocess.Popen(
        script, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def notes(process, folder):
    errors = process.communicate()[1]
    assert (errors, process.returncode) == ("", 0), errors
    return sorted(
        (json.loads(path.read_text()) for path in folder.glob("notes/*")), key=lambda note: note["at"]
    )


@pytest.mark.parametrize("job", ["clean", "repair", "audit", "mt score --score-column ours"])
def test_workers_ranks_and_ray_give_the_same_bytes(cluster, corpus, tmp_path, job):
    def run(name, *options):
        return main([*job.split(), str(corpus), "-o", str(tmp_path / name), *options])

    code = run("one", "--jobs", "1")
    assert run("two", "--jobs", "2") == code == int(job == "audit")
    assert [run("ranks", "--rank", rank, "--world-size", "2") for rank in "10"][-1] == code
    done = on(cluster, *job.split(), corpus, "-o", tmp_path / "ray")
    # On a busy machine the job takes over a minute, and then logs its progress.
    said = [line for line in done.stderr.splitlines() if not line.endswith(("B/s]", "s/B]"))]
    assert (said, done.returncode) == ([], code)
    expected = results(tmp_path / "one")
    assert json.loads(expected["report.json"])["rows"] == len(read(corpus))
    assert [results(tmp_path / name) for name in ("two", "ranks", "ray")] == [expected] * 3


@pytest.mark.posix
def test_a_node_that_joins_gets_work_and_its_loss_changes_nothing(cluster, corpus, cleaned, tmp_path):
    # Each worker holds its first shard until it is let go, so the run is surely under way on all three nodes.
    process = probe(cluster.environment, tmp_path, cluster.address, corpus=str(corpus), hold=True)

    def wait_for(workers):
        while len(list(tmp_path.glob("notes/*"))) < workers:
            assert process.poll() is None, process.communicate()
            time.sleep(0.05)

    wait_for(2)
    node = cluster.add(num_cpus=1)
    wait_for(3)
    cluster.remove(node)
    # A real node takes its worker along. Here the worker would outlive it by a second, and finish its shard.
    third = max((json.loads(path.read_text()) for path in tmp_path.glob("notes/*")), key=itemgetter("at"))
    with suppress(ProcessLookupError):
        os.kill(third["process"], signal.SIGKILL)
    (tmp_path / "go").touch()
    seen = notes(process, tmp_path)
    assert len({note["node"] for note in seen}) == 3
    assert [note["file"] for note in seen].count(seen[2]["file"]) == 2
    assert results(tmp_path / "out") == cleaned


def test_jobs_caps_the_workers_of_a_ray_that_the_caller_keeps(cluster, corpus, tmp_path):
    seen = notes(
        probe(cluster.environment, tmp_path, cluster.address, corpus=str(corpus), jobs=1, own=True), tmp_path
    )
    assert (len(seen), len({note["process"] for note in seen})) == (6, 1)


def test_a_heavy_job_stays_in_one_process_on_the_gpu(cluster, corpus, tmp_path):
    node = cluster.add(num_cpus=1, num_gpus=1)  # Ray takes our word for it.
    try:
        seen = notes(
            probe(cluster.environment, tmp_path, cluster.address, corpus=str(corpus), heavy=True), tmp_path
        )
    finally:
        cluster.remove(node)
    assert [(note["process"], note["gpus"]) for note in seen] == [(seen[0]["process"], "0")] * 6


@pytest.mark.parametrize(
    ("fault", "message", "tries"),
    [
        ("die", "a.parquet: 4 workers were lost on this file", 4),
        ("raise", "(ZeroDivisionError: division", 1),
        ("start", "4 workers were lost", 0),
        ("build", "has another build of ghirbal", 0),
    ],
)
def test_a_fault_that_lasts_ends_the_job(cluster, corpus, tmp_path, fault, message, tries):
    process = probe(
        cluster.environment, tmp_path, cluster.address, corpus=str(corpus / "a.parquet"), fault=fault
    )
    assert message in process.communicate()[1]
    assert (process.returncode, len(list(tmp_path.glob("notes/*")))) == (2, tries)
    assert not (tmp_path / "out/report.json").exists()


@linux
@pytest.mark.parametrize("hidden", ["in", "out"])
def test_a_path_that_the_nodes_do_not_share_is_named(cluster, tmp_path, hidden):
    write(tmp_path / "in/a.jsonl", documents(5))
    # As on separate disks, this path leads each process somewhere else.
    paths = {name: Path("/proc/self/cwd" if name == hidden else tmp_path, name) for name in ("in", "out")}
    done = on(cluster, "clean", paths["in"], "-o", paths["out"], cwd=tmp_path)
    assert done.returncode == 2
    assert done.stderr.startswith(f"ghirbal: {paths[hidden]}")
    assert "does not see this" in done.stderr


def test_an_unreadable_file_is_reported_as_it_is_locally(cluster, tmp_path):
    write(tmp_path / "in/a.jsonl", documents(5))
    (tmp_path / "in/b.parquet").write_bytes(b"PAR1 and no more")
    assert on(cluster, "clean", tmp_path / "in", "-o", tmp_path / "ray").returncode == 2
    assert main(["clean", str(tmp_path / "in"), "-o", str(tmp_path / "local")]) == 2
    assert results(tmp_path / "ray") == results(tmp_path / "local")


def test_an_address_where_nothing_listens_is_refused(cluster, corpus):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        done = cli("audit", corpus, "--engine", "ray", "--address", address, env=cluster.environment)
    assert (done.returncode, done.stderr.split(" (")[0]) == (
        2,
        f"ghirbal: {address}: cannot join this Ray cluster",
    )


def test_our_own_ray_asks_nobody_and_leaves_workers_their_home_and_keys(bucket, corpus, cleaned, tmp_path):
    needs("ray")
    with private_environment() as (environment, asked):
        home = Path(environment["HOME"])
        # Left to ghirbal. Should it fail, Ray's requests end at the recorder, which is its proxy.
        (home / "ray_bootstrap_config.yaml").unlink()
        del environment["RAY_USAGE_STATS_ENABLED"]
        for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SHARED_CREDENTIALS_FILE"):
            del environment[name]
        (home / ".aws").mkdir()
        (home / ".aws/credentials").write_text(
            "[default]\naws_access_key_id=dummy\naws_secret_access_key=dummy\n"
        )
        process = probe(environment, tmp_path, corpus=bucket.put(corpus), output=f"{bucket.url}/out", jobs=2)
        assert {(note["home"], note["ip"]) for note in notes(process, tmp_path)} == {(str(home), "127.0.0.1")}
    assert asked == []
    assert bucket.results() == cleaned


def test_the_rule_of_a_script_reaches_the_nodes(cluster, corpus, tmp_path):
    script = """if True:
        import sys, ghirbal
        STEP = 7
        rule = ghirbal.Rule("seventh", "", lambda batch: batch["id"].to_numpy() % STEP == 0, columns=["id"])
        corpus, folder, address = sys.argv[1:]
        assert ghirbal.clean(corpus, f"{folder}/here", rules=[rule]).decisions["seventh"]
        ghirbal.clean(corpus, f"{folder}/ray", rules=[rule], engine="ray", address=address)
    """
    command = [sys.executable, "-c", script, corpus, tmp_path, cluster.address]
    subprocess.run(command, env=cluster.environment, check=True)
    assert results(tmp_path / "ray") == results(tmp_path / "here")
