import random
import uuid
from collections import Counter
from itertools import cycle

import fsspec
import pytest
from support import store
from support.files import ARTICLE, cli, complaints, documents, write
from support.scale import NAMES, results

import ghirbal
from ghirbal import GhirbalError
from ghirbal.run import plan


@pytest.fixture
def no_waits(monkeypatch):
    monkeypatch.setattr("tenacity.nap.time", type("Clock", (), {"sleep": staticmethod(float)}))


def writes(bucket):
    return [path for method, path in bucket.proxy.requests if method in ("PUT", "POST", "DELETE")]


@pytest.mark.parametrize("jobs", [1, 2])
def test_s3_to_s3_gives_what_a_disk_gives(bucket, corpus, cleaned, jobs):
    ghirbal.clean(bucket.put(corpus), f"{bucket.url}/out", jobs=jobs)
    assert bucket.results() == cleaned


def test_the_command_is_quiet_with_forked_workers(bucket, corpus, cleaned):
    done = cli("clean", bucket.put(corpus), "-o", f"{bucket.url}/out/", "--jobs", 2)
    assert (done.returncode, complaints(done)) == (0, [])
    assert bucket.results() == cleaned


@pytest.mark.parametrize(("address", "files"), [("in/", 6), ("in/b/*.jsonl*", 2), ("in/b/d [1].jsonl.gz", 1)])
def test_input_is_a_folder_a_glob_or_a_file(bucket, corpus, address, files):
    bucket.put(corpus)
    assert ghirbal.audit(f"{bucket.url}/{address}", jobs=1) == ghirbal.audit(corpus / address[3:], jobs=1)
    assert ghirbal.audit(f"{bucket.url}/{address}", jobs=1).files == files


def test_a_large_file_is_read_in_parts(bucket, tmp_path, monkeypatch):
    monkeypatch.setattr(plan, "SMALLEST_PART", 4000)
    write(tmp_path / "in/a.parquet", documents(2000), row_group_size=100)
    assert ghirbal.clean(bucket.put(tmp_path / "in"), tmp_path / "far", jobs=2).shards > 1
    ghirbal.clean(tmp_path / "in", tmp_path / "near", jobs=1)
    assert results(tmp_path / "far") == results(tmp_path / "near")


def test_files_go_up_once_under_their_own_names_and_before_their_receipt(bucket, corpus, cleaned):
    ghirbal.clean(corpus, f"{bucket.url}/out", jobs=1)
    written = [path.removeprefix(f"/{bucket.name}/out/") for path in writes(bucket)]
    receipts = [f".ghirbal/receipts/{name}.json" for name in NAMES]
    assert sorted(written) == sorted([".ghirbal/run.json", *cleaned, *receipts])
    assert (written[0], written[-1]) == (".ghirbal/run.json", "report.json")
    assert all(
        written.index(f"kept/{name}") < written.index(f".ghirbal/receipts/{name}.json") for name in NAMES
    )


def test_a_store_that_goes_down_leaves_whole_files_and_the_run_resumes(bucket, corpus, cleaned, no_waits):
    bucket.proxy.fault = lambda method, path: 502 if len(writes(bucket)) > 10 else None
    with pytest.raises(GhirbalError, match=r"still fails after 6 tries .* again"):
        ghirbal.clean(corpus, f"{bucket.url}/out", jobs=1)
    assert {}.items() < bucket.results().items() < cleaned.items()
    bucket.proxy.fault = lambda method, path: None
    assert ghirbal.clean(corpus, f"{bucket.url}/out", jobs=1).resumed_shards == 2
    assert bucket.results() == cleaned


def test_passing_faults_of_every_kind_change_nothing(bucket, corpus, cleaned, no_waits):
    address, tries, faults = bucket.put(corpus), Counter(), cycle([502, "drop", 500, "cut", "lose", 503, 429])

    def every_third_try(*request):
        tries[request] += 1
        return next(faults) if tries[request] % 3 == 1 else None

    bucket.proxy.fault = every_third_try
    ghirbal.clean(address, f"{bucket.url}/out", jobs=2)
    assert bucket.results() == cleaned


def test_a_store_that_fails_is_not_blamed_on_the_file(bucket, corpus, tmp_path, no_waits):
    bucket.proxy.fault = lambda method, path: 502 if method == "GET" and path.endswith("f.parquet") else None
    with pytest.raises(GhirbalError, match=r"in/f\.parquet: the store still fails"):
        ghirbal.clean(bucket.put(corpus), tmp_path, jobs=1)


def test_changes_that_others_make_are_seen_by_one_process(bucket, corpus, cleaned, tmp_path):
    address, output = bucket.put(corpus), f"{bucket.url}/out"
    ghirbal.clean(address, output, jobs=1)
    assert ghirbal.clean(address, output, jobs=1).resumed_shards == 6
    bucket.fs.rm_file(f"{bucket.name}/out/kept/b/c.jsonl")
    assert ghirbal.clean(address, output, jobs=1).resumed_shards == 5
    assert bucket.results() == cleaned

    write(tmp_path / "b/c.jsonl", documents(5))
    bucket.put(tmp_path)
    with pytest.raises(GhirbalError, match=r"b/c\.jsonl has changed"):
        ghirbal.clean(address, output, jobs=1)
    assert ghirbal.audit(f"{address}/b/c.*", jobs=1).rows == 5


def test_overwrite_replaces_only_what_ghirbal_wrote(bucket, corpus, tmp_path):
    ghirbal.clean(corpus, f"{bucket.url}/out", jobs=1)
    bucket.fs.pipe_file(f"{bucket.name}/out/kept/notes.txt", b"mine")
    with pytest.raises(GhirbalError, match="--overwrite"):
        ghirbal.repair_files(corpus / "b", f"{bucket.url}/out", jobs=1)
    ghirbal.repair_files(corpus / "b", f"{bucket.url}/out", jobs=1, overwrite=True)
    ghirbal.repair_files(corpus / "b", tmp_path, jobs=1)
    assert bucket.results() == results(tmp_path) | {"kept/notes.txt": b"mine"}


def test_resuming_asks_for_footers_and_receipts_side_by_side_and_once(bucket, tmp_path):
    for index in range(24):
        write(tmp_path / f"{index}.parquet", documents(5))
    address = bucket.put(tmp_path)
    ghirbal.clean(address, f"{bucket.url}/out", jobs=2)
    bucket.proxy.requests.clear(), bucket.proxy.crowds.clear()
    bucket.proxy.delay = 0.05
    assert ghirbal.clean(address, f"{bucket.url}/out").resumed_shards == 24
    assert len(bucket.proxy.requests) < 2 * 24 + 20
    for ending in (".parquet", ".parquet.json"):
        assert max(sum(path.endswith(ending) for _, path in crowd) for crowd in bucket.proxy.crowds) > 1


@pytest.mark.parametrize("name", ["a.parquet", "a.jsonl"])
def test_a_sample_fetches_little_and_a_whole_read_takes_few_requests(bucket, tmp_path, name):
    noise = random.Random(0)
    rows = [{"text": f"{ARTICLE} {noise.randbytes(1000).hex()}"} for _ in range(20_000)]
    size = write(tmp_path / name, rows, row_group_size=200).stat().st_size
    address = bucket.put(tmp_path)
    assert ghirbal.audit(address, sample=100).rows == 100
    assert bucket.proxy.sent < size / 3
    bucket.proxy.requests.clear()
    assert ghirbal.audit(address, jobs=1).rows == len(rows)
    assert len(bucket.proxy.requests) < 50


def refusal(*arguments):
    done = cli("clean", *arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1), done.stderr
    return done.stderr


def test_a_missing_bucket_is_named(bucket, corpus, tmp_path):
    assert "s3://absent/in: no such file or folder" in refusal("s3://absent/in", "-o", tmp_path)
    assert "s3://absent/out: cannot be listed (The specified bucket" in refusal(
        corpus, "-o", "s3://absent/out"
    )
    assert writes(bucket) == []


@pytest.mark.parametrize("address", ["s3://", "s3://no such/out"])
def test_an_address_that_no_store_takes_is_refused(bucket, corpus, address):
    with pytest.raises(GhirbalError, match="Check the address"):
        ghirbal.clean(corpus, address)


def test_wrong_keys_are_named(bucket, store_port, corpus, tmp_path):
    address = bucket.put(corpus)
    # moto checks keys once this many more requests have passed.
    store.forward(store_port, "POST", "/moto-api/reset-auth", b"0", {"Content-Type": "text/plain"})
    try:
        assert f"{address}: the store refused access (The AWS Access Key" in refusal(address, "-o", tmp_path)
        with pytest.raises(GhirbalError, match="/out: the store refused access"):
            ghirbal.clean(corpus, f"{bucket.url}/out")
    finally:
        store.forward(store_port, "POST", "/moto-api/reset-auth", b"inf", {"Content-Type": "text/plain"})


def test_missing_keys_are_named(bucket, tmp_path, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID"), monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    assert "refused access (Unable to locate credentials)" in refusal(f"{bucket.url}/in", "-o", tmp_path)


def test_a_store_with_real_folders_gets_files_by_rename(corpus, cleaned, tmp_path):
    # fsspec's `dir` wrapper is not taken for the local disk, and needs its folders made.
    output = f"dir://out::file://{tmp_path}"
    ghirbal.clean(f"dir://b::file://{corpus}", output, jobs=2)
    assert ghirbal.clean(f"dir://b::file://{corpus}", output).resumed_shards == 2
    ghirbal.clean(corpus, output, jobs=2, overwrite=True)
    assert results(tmp_path / "out") == cleaned


def test_output_in_memory_is_not_lost_with_the_workers(corpus, cleaned):
    memory, root = fsspec.filesystem("memory"), f"/{uuid.uuid4().hex}/"
    ghirbal.clean(corpus, f"memory:/{root}", jobs=2)
    paths = [path for path in memory.find(root) if "/.ghirbal/" not in path]
    assert {path.removeprefix(root): memory.cat_file(path) for path in paths} == cleaned
    assert ghirbal.audit(f"memory:/{root}", jobs=2).damaged_rows == 0
