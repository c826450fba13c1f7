"""Resuming, refusing and overwriting."""

import os
import signal
import subprocess
import time
from functools import partial

import pytest
from support.files import PLAIN, cli, command, documents, read, snapshot, write

import ghirbal
from ghirbal import GhirbalError
from ghirbal.jobs.clean import CleanJob
from ghirbal.run.storage import Location


@pytest.fixture
def corpus(tmp_path):
    for name in ("a.parquet", "deep/b.jsonl", "deep/c.jsonl.gz"):
        write(tmp_path / "in" / name, documents(10))
    return tmp_path / "in"


def clean(corpus, out="out", **options):
    return ghirbal.clean(corpus, corpus.parent / out, **{"settings": PLAIN, "jobs": 1} | options)


def test_a_second_run_does_no_work_and_changes_nothing(corpus, tmp_path):
    first, before = clean(corpus), snapshot(tmp_path)
    second = clean(corpus)
    assert (second.resumed_shards, second, snapshot(tmp_path)) == (3, first, before)


@pytest.mark.parametrize("harm", [os.remove, lambda path: os.truncate(path, 5)])
def test_lost_or_shortened_output_is_made_again(corpus, tmp_path, harm):
    clean(corpus)
    before = snapshot(tmp_path)
    harm(tmp_path / "out/kept/a.parquet")
    harm(tmp_path / "out/.ghirbal/receipts/deep/b.jsonl.json")
    assert (clean(corpus).resumed_shards, snapshot(tmp_path)) == (1, before)


def test_stopped_before_any_one_file_is_published_a_run_ends_as_an_unbroken_one(
    corpus, tmp_path, monkeypatch
):
    clean(corpus, "whole")
    whole, publish = snapshot(tmp_path / "whole"), Location.publish
    for stop in range(len(whole.keys() - {".ghirbal/lock"})):
        allowed = iter(range(stop))

        def stopping(self, staged, allowed=allowed):
            if next(allowed, None) is None:
                raise KeyboardInterrupt
            publish(self, staged)

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Location, "publish", stopping)
            clean(corpus, f"out{stop}")
        assert "report.json" not in snapshot(tmp_path / f"out{stop}")
        clean(corpus, f"out{stop}")
        assert snapshot(tmp_path / f"out{stop}") == whole


@pytest.mark.posix
@pytest.mark.parametrize(("name", "code"), [("SIGKILL", -9), ("SIGINT", 2)])
def test_killed_with_its_workers_busy_and_run_again(tmp_path, name, code):
    for index in range(60):
        write(tmp_path / f"in/{index}.{'parquet' if index % 2 else 'jsonl'}", documents(1000))
    arguments = ("clean", tmp_path / "in", "--jobs", 2, "-o")
    assert cli(*arguments, tmp_path / "whole").returncode == 0
    whole, out = snapshot(tmp_path / "whole"), tmp_path / "out"
    # A shell that runs the tests in the background has them ignore Ctrl-C, and children inherit that.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    process = subprocess.Popen(command(*arguments, out), stderr=subprocess.PIPE, text=True, preexec_fn=heed)
    while not any(out.glob("kept/*")) and process.poll() is None:
        time.sleep(0.002)
    process.send_signal(getattr(signal, name))
    # The workers share this pipe, so it ends only when they have gone too.
    assert "Traceback" not in process.communicate(timeout=30)[1]
    assert process.returncode == code
    published = {name: data for name, data in snapshot(out).items() if ".ghirbal/tmp" not in name}
    assert published.items() < whole.items()
    assert cli(*arguments, out).returncode == 0
    assert snapshot(out) == whole


@pytest.mark.posix
@pytest.mark.parametrize("name", ["a.parquet", "a.jsonl", "a.jsonl.zst"])
def test_a_full_disk_leaves_nothing_half_written(tmp_path, name):
    import resource

    source = write(tmp_path / name, documents(20_000))
    assert cli("clean", source, "-o", tmp_path / "whole").returncode == 0
    arguments = ("clean", source, "-o", tmp_path / "out")
    done = cli(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000)))
    assert (done.returncode, list(snapshot(tmp_path / "out"))) == (2, [".ghirbal/lock", ".ghirbal/run.json"])
    assert "Make room" in done.stderr
    assert "Traceback" not in done.stderr
    cli(*arguments)
    assert snapshot(tmp_path / "out") == snapshot(tmp_path / "whole")


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda corpus: None, {"settings": PLAIN | {"min_words": 1}}, "min_words was 20, and is now 1"),
        (lambda corpus: None, {"tag": True}, "tag was False"),
        (lambda corpus: write(corpus / "a.parquet", documents(5)), {}, "a.parquet has changed"),
        (lambda corpus: write(corpus / "d.parquet", documents(5)), {}, "d.parquet is new"),
        (lambda corpus: (corpus / "a.parquet").unlink(), {}, "a.parquet is gone"),
    ],
)
def test_other_output_is_refused_then_replaced_but_for_the_users_files(
    corpus, tmp_path, change, options, cause
):
    clean(corpus)
    mine = {"notes.txt": b"mine", "kept/mine.txt": b"mine"}
    for name, data in mine.items():
        (tmp_path / "out" / name).write_bytes(data)
    change(corpus)
    before = snapshot(tmp_path / "out")
    with pytest.raises(GhirbalError, match=cause):
        clean(corpus, **options)
    assert snapshot(tmp_path / "out") == before
    clean(corpus, overwrite=True, **options)
    clean(corpus, "fresh", **options)
    assert snapshot(tmp_path / "out") == snapshot(tmp_path / "fresh") | mine


@pytest.mark.parametrize("name", ["README.md", "kept/a.parquet"])
def test_a_file_of_the_users_is_never_replaced(corpus, tmp_path, name):
    (tmp_path / "out/kept").mkdir(parents=True)
    (tmp_path / "out" / name).write_text("mine")
    with pytest.raises(GhirbalError, match="not written by ghirbal"):
        clean(corpus, overwrite=True)
    assert snapshot(tmp_path / "out") == {name: b"mine"}


@pytest.mark.posix
def test_input_is_never_written_to(corpus, tmp_path):
    clean(corpus)
    (tmp_path / "link").symlink_to(tmp_path / "out")
    before = snapshot(tmp_path / "out")
    for source, out in [(corpus, corpus), (tmp_path / "link/kept", tmp_path / "out")]:
        with pytest.raises(GhirbalError, match="inside the output folder"):
            ghirbal.clean(source, out, overwrite=True)
    assert snapshot(tmp_path / "out") == before


def test_a_corrupt_file_is_set_aside_and_once_mended_costs_only_its_own_work(corpus, tmp_path):
    (corpus / "a.parquet").write_bytes((corpus / "a.parquet").read_bytes()[:-20])
    done = cli("clean", corpus, "-o", tmp_path / "out", "--set", "builtin_scorer=false")
    assert done.returncode == 2
    assert "a.parquet: cannot be read as Parquet" in done.stderr
    assert len(read(tmp_path / "out/kept")) == 12
    assert list(clean(corpus).unreadable_files) == ["a.parquet"]
    write(corpus / "a.parquet", documents(10))
    assert clean(corpus).resumed_shards == 2
    clean(corpus, "fresh")
    assert snapshot(tmp_path / "out") == snapshot(tmp_path / "fresh")


def test_a_folder_from_a_newer_format_is_refused(corpus, tmp_path):
    clean(corpus)
    (tmp_path / "out/.ghirbal/run.json").write_text('{"format": 2}')
    with pytest.raises(GhirbalError, match="newer ghirbal"):
        clean(corpus, overwrite=True)


def test_an_edited_card_outlasts_a_second_run(corpus, tmp_path):
    clean(corpus)
    (tmp_path / "out/README.md").write_text("with a licence")
    clean(corpus)
    assert (tmp_path / "out/README.md").read_text() == "with a licence"


def test_an_audit_owns_no_card_and_no_rows(corpus, tmp_path):
    ghirbal.audit(corpus, output=tmp_path / "out")
    mine = {"README.md": b"mine", "kept/a.parquet": b"mine"}
    (tmp_path / "out/kept").mkdir()
    for name, data in mine.items():
        (tmp_path / "out" / name).write_bytes(data)
    ghirbal.audit(corpus, output=tmp_path / "out", columns="text", overwrite=True)
    assert mine.items() < snapshot(tmp_path / "out").items()


def test_a_bad_line_may_be_mended(tmp_path):
    source = write(tmp_path / "a.jsonl", b'{"text": "a"}\n{\n')
    assert clean(source).unreadable == 1
    assert clean(write(source, documents(5))).complete


def test_an_unfinished_folder_is_no_input(corpus, tmp_path):
    clean(corpus, rank=0, world_size=2)
    with pytest.raises(GhirbalError, match="has not finished"):
        ghirbal.audit(tmp_path / "out")


@pytest.mark.parametrize("options", [(), ("--set", "min_words=1", "--overwrite")])
def test_a_second_run_is_refused_while_the_first_writes(corpus, tmp_path, monkeypatch, options):
    clean(corpus, "whole", settings=None)
    publish, others = Location.publish, []

    def interrupted(self, staged):
        publish(self, staged)
        if self.path.endswith("kept/a.parquet"):
            others.append(cli("clean", corpus, "-o", tmp_path / "out", *options))

    monkeypatch.setattr(Location, "publish", interrupted)
    clean(corpus, settings=None)
    assert [(one.returncode, "Another run is writing" in one.stderr) for one in others] == [(2, True)]
    assert snapshot(tmp_path / "out") == snapshot(tmp_path / "whole")


def test_on_a_store_a_run_stops_once_another_has_taken_its_folder(corpus, monkeypatch):
    out, process = f"memory://{corpus.parent.name}", CleanJob.process
    other = partial(ghirbal.repair_files, corpus, out, overwrite=True, jobs=1)

    def overtaken(*arguments):
        other()
        return process(*arguments)

    monkeypatch.setattr(CleanJob, "process", overtaken)
    with pytest.raises(GhirbalError, match="another run, with other input or settings, has taken"):
        ghirbal.clean(corpus, out, settings=PLAIN, jobs=1)
    assert (other().resumed_shards, ghirbal.audit(out).rows) == (3, 30)


def test_runs_started_together_leave_the_output_of_one(corpus, tmp_path):
    commands = [command("clean", corpus, "--set", f"min_words={words}", "-o") for words in (1, 20, 1, 20)]
    started = [
        subprocess.Popen([*one, tmp_path / "out"], stderr=subprocess.PIPE, text=True) for one in commands
    ]
    assert all("Traceback" not in process.communicate()[1] for process in started)
    assert {process.returncode for process in started} == {0, 2}
    winner = next(one for one, process in zip(commands, started, strict=True) if process.returncode == 0)
    subprocess.run([*winner, tmp_path / "whole"], check=True)
    assert snapshot(tmp_path / "out") == snapshot(tmp_path / "whole")
