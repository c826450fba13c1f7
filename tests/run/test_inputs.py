import json
import os
import shutil

import pytest
from support.files import ARTICLE, PLAIN, SHAPED, SHORT, cli, documents, write
from support.saved import save

import ghirbal
from ghirbal import GhirbalError
from ghirbal.jobs.inputs import resolve
from ghirbal.run.claim import Claim
from ghirbal.run.inputs import Inputs, Source, combined
from ghirbal.run.storage import Location


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a/x.jsonl", "a/deep/[y].JSONL", "b/x.jsonl", "b/lines.json", "b/.hidden.jsonl"):
        write(tmp_path / name, documents(5))
    (tmp_path / "b/info.json").write_text('{"rows": 5}\n')
    (tmp_path / "b/table.csv").write_text("text\n")
    (tmp_path / "b/README.md").write_text("# b\n")
    return tmp_path


@pytest.mark.parametrize(
    ("inputs", "names"),
    [
        ("a/x.jsonl", ["x.jsonl"]),
        ("a/deep/[y].JSONL", ["[y].JSONL"]),
        ("a/", ["deep/[y].JSONL", "x.jsonl"]),
        ("a/*", ["deep/[y].JSONL", "x.jsonl"]),
        ("**/x.jsonl", ["a/x.jsonl", "b/x.jsonl"]),
        (["a/x.jsonl", "b/x.jsonl"], ["a/x.jsonl", "b/x.jsonl"]),
        (["a", "a/x.jsonl"], ["deep/[y].JSONL", "x.jsonl"]),
        ("b", ["lines.json", "table.csv", "x.jsonl"]),
    ],
)
def test_names_keep_the_tree(tree, inputs, names):
    assert [source.name for source in resolve(inputs).sources] == names


@pytest.mark.parametrize("command", ["audit", "repair", "clean"])
def test_a_file_that_may_hold_rows_is_read_or_excluded_or_the_exit_code_is_2(tree, command):
    write(tree / "b/part-00000.gz", documents(5))
    done = cli(command, "b", "-o", "out")
    assert (done.returncode, "No damage found" in done.stdout) == (2, False)
    assert "Not read: part-00000.gz. Say what they are with --format" in done.stderr
    for options, rows in (("--format", "JSONL"), 15), (("--exclude", "part-*"), 10):
        done = cli(command, "b", "-o", rows, "--json", "-", *options)
        assert (done.returncode, json.loads(done.stdout)["rows"]) == (command == "audit", rows)


@pytest.mark.parametrize("pattern", ["deep/", "a/deep", "*.JSONL", "/deep/*"])
def test_exclude_takes_a_line_of_gitignore(tree, pattern):
    report = ghirbal.audit("a", exclude=pattern)
    assert (report.rows, report.ignored) == (5, ["deep/[y].JSONL"])


def test_for_subtitles_lint_is_named(tree):
    write(tree / "a/film.srt", SHAPED.encode())
    assert all("lint --fix" in cli("audit", address).stderr for address in ("a", "a/film.srt"))


def test_a_last_json_shard_of_one_row_is_read(tree):
    write(tree / "b/last.json", documents(1))
    assert ghirbal.audit("b").rows == 11


def test_a_file_without_the_named_column_is_named(tree):
    write(tree / "a/other.jsonl", [{"content": "x"}])
    report = ghirbal.audit("a", columns="text")
    assert (report.unexamined, report.exit_code) == (["other.jsonl (it lacks the columns named)"], 2)


def test_a_folder_that_cannot_be_listed_is_not_passed_over(tree, monkeypatch):
    # Permissions do not bind root, who runs the tests in containers.
    monkeypatch.setattr(os, "access", lambda path, mode: not path.endswith("deep"))
    with pytest.raises(GhirbalError, match="deep: cannot be listed"):
        resolve("a")


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("c", "no such file"),
        ("b/README.md", "not a format"),
        ("b/*.md", "no file to read"),
        ("nope://x", "address"),
    ],
)
def test_input_that_cannot_be_read_is_refused(tree, address, cause):
    with pytest.raises(GhirbalError, match=cause):
        resolve(address)


@pytest.mark.posix
def test_links_are_followed_but_not_round_in_circles(tree):
    (tree / "a/file.jsonl").symlink_to(tree / "b/x.jsonl")
    (tree / "a/folder").symlink_to(tree / "b")
    (tree / "a/up").symlink_to(tree)
    (tree / "b/back").symlink_to(tree / "a")
    assert ghirbal.audit("a").rows == 20


@pytest.mark.posix
@pytest.mark.parametrize("inputs", ["data", "data/*", "data/*/*.jsonl", ["data/v2", "data/latest"]])
def test_a_linked_folder_is_read_once(tree, inputs):
    write(tree / "data/v2/x.jsonl", documents(5))
    (tree / "data/latest").symlink_to("v2")
    assert ghirbal.audit(inputs).rows == 5


@pytest.mark.posix
def test_folders_that_link_to_each_other_are_read_once(tree):
    (tree / "top").mkdir()
    for link, target in ("top/a", "a"), ("a/b", "b"), ("b/a", "a"):
        (tree / link).symlink_to(tree / target)
    assert ghirbal.audit("top").rows == 20


@pytest.mark.posix
def test_two_names_of_one_blob_in_the_cache_of_the_hub_are_two_files(tree):
    (tree / "snapshot").mkdir()
    for name in "train.jsonl", "test.jsonl":
        (tree / "snapshot" / name).symlink_to(tree / "a/x.jsonl")
    assert ghirbal.audit("snapshot").rows == 10


@pytest.mark.parametrize("name", ["in.csv", "in.jsonl", "in.parquet"])
def test_an_input_that_is_saved_again_during_the_run_is_refused(tmp_path, monkeypatch, name):
    source = save(tmp_path / name, documents(50))
    monkeypatch.setattr(Claim, "reopen", lambda *_: source.write_bytes(b""))
    with pytest.raises(GhirbalError, match=f"{name} was saved again"):
        ghirbal.clean(source, tmp_path / "out", settings=PLAIN)
    assert not (tmp_path / "out/kept").exists()


def test_output_inside_the_input_is_not_read_again(tree):
    first = ghirbal.clean("a", "a/out", settings=PLAIN)
    assert ghirbal.clean("a", "a/out", settings=PLAIN) == first


def test_an_output_folder_as_input_means_its_kept_rows(tree):
    kept = ghirbal.clean("a", "out", settings=PLAIN).kept
    report = ghirbal.audit("out")
    assert (report.rows, report.damaged_rows) == (kept, 0)


def test_what_is_no_data_is_listed(tree):
    ghirbal.clean("a", "b/earlier", settings=PLAIN)
    cli("audit", "a", "--json", "b/audit.json")
    for name in (
        "README.txt",
        "LICENSE",
        ".git/objects/1",
        "~$book.xlsx",
        *(f"img/{n}.png" for n in range(11)),
    ):
        write(tree / "b" / name, ARTICLE.encode())
    report = ghirbal.audit("b")
    assert report.rows == 10
    assert report.ignored == [
        *("*.png (11 files)", ".git/", ".hidden.jsonl", "LICENSE", "README.md", "README.txt"),
        *("audit.json", "earlier/", "info.json", "~$book.xlsx"),
    ]
    assert "Ignored (not data, or excluded): *.png (11 files), .git/" in cli("audit", "b").stdout


def test_a_glob_does_not_reach_into_an_output_folder(tree):
    ghirbal.clean("a", "a/out", settings=PLAIN)
    assert [source.name for source in resolve("a/**/*.jsonl").sources] == ["x.jsonl"]


def test_side_files_without_arabic_are_ignored_and_those_with_it_are_read(tree):
    write(tree / "a/sources.json", json.dumps([{"source": "news"}, {"source": "books"}]).encode())
    write(tree / "a/meta.json", json.dumps({"about": ARTICLE}).encode())
    write(tree / "a/counts.csv", b"source,rows\nnews,5\n")
    write(tree / "a/story.txt", ARTICLE.encode())
    report = ghirbal.clean("a", "out", settings=PLAIN)
    assert (report.rows, report.ignored, report.exit_code) == (12, ["counts.csv", "sources.json"], 0)


@pytest.mark.parametrize("name", ["الأهرام", "&#1575;&#1604;&#1571;&#1607;&#1585;&#1575;&#1605;"])
def test_audit_and_repair_read_a_side_file_with_any_arabic_and_the_card_leaves_it_out(tree, name):
    write(tree / "a/sources.csv", f"name,rows\n{name},5\n".encode())
    assert ghirbal.audit("a").by_file["sources.csv"]["rows"] == 1
    ghirbal.repair_files("a", "out")
    assert (tree / "out/kept/sources.csv").exists()
    assert "csv" not in (tree / "out/README.md").read_text().split("---")[1]


def test_a_folder_of_one_object_a_file_is_read(tmp_path):
    for index, row in enumerate(documents(5)):
        write(tmp_path / f"in/{index}.json", json.dumps(row, indent=1).encode())
    assert ghirbal.clean(tmp_path / "in", tmp_path / "out", settings=PLAIN).kept == 3


@pytest.mark.posix
@pytest.mark.parametrize("name", ["مقالات ٢٠٢٤.CSV", "ب" * 125 + ".csv", "\udce4\udcd5.csv", "-a *.csv"])
def test_any_file_name_will_do(tmp_path, name):
    write(tmp_path / "in" / name, f"text\n{SHAPED}\n".encode())
    for _ in range(2):
        assert cli("repair", tmp_path / "in", "-o", tmp_path / "out").returncode == 0
    assert (tmp_path / "out/kept" / name).read_text() == f"text\n{ARTICLE}\n"
    assert len(list((tmp_path / "out/changes").iterdir())) == 1


@pytest.mark.parametrize("key", ["../../escaped.jsonl", "a/..\\..\\escaped.jsonl"])
def test_no_name_leads_out_of_the_output_folder(tmp_path, key):
    place = Location.of(write(tmp_path / "x.jsonl", documents(1)))
    with pytest.raises(GhirbalError, match="outside the output folder"):
        combined([("bucket", Inputs([Source(key, place, 1, "")]))])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Label.txt", '1.jpg\t[{"points": [%s], "transcription": "@"}]\n' % ("10, " * 9000)),
        ("license_plates.csv", "text\n@\n"),
        ("document.json", '{"format": "article", "text": "@"}'),
    ],
    ids=lambda value: value[:12],
)
def test_damage_is_never_passed_over(tree, name, text):
    write(tree / "a" / name, text.replace("@", SHAPED).encode())
    assert ghirbal.audit("a").by_file[name]["damaged_rows"] == 1


def test_clean_passes_over_small_tables_that_lack_its_column_and_no_others(tree):
    write(tree / "a/sources.csv", "name,country\nالأهرام,مصر\nالنهار,لبنان\n".encode())
    write(tree / "a/more.csv", f"id,body\n1,{ARTICLE}\n2,{ARTICLE}\n".encode())
    assert ghirbal.clean("a", "out", settings=PLAIN).ignored == ["sources.csv"]
    with pytest.raises(GhirbalError, match=r"more\.csv has no column 'text'"):
        ghirbal.clean("a", "named", settings=PLAIN, column="text")


def test_a_note_does_not_outrank_the_corpus(tmp_path):
    write(tmp_path / "in/a.csv", ("tweet\n" + f"{SHORT} يا أصدقاء\n" * 100).encode())
    write(tmp_path / "in/notes.txt", ARTICLE.encode())
    assert ghirbal.clean(tmp_path / "in", tmp_path / "out", settings={"min_words": 3}).rows == 101


def test_a_file_that_cannot_be_read_is_no_side_file(tree):
    write(tree / "a/rows.json", str(documents(3)).encode())
    assert ghirbal.audit("a").unreadable_by_file == {"rows.json": 3}


@pytest.mark.parametrize("address", ["out/*", "out/**/*.jsonl", "copy"])
def test_a_pattern_or_a_copy_of_an_output_folder_means_its_kept_rows(tree, address):
    ghirbal.clean("a/x.jsonl", "out", settings=PLAIN)
    shutil.copytree("out", "copy", ignore=shutil.ignore_patterns(".*"))
    assert ghirbal.audit(address).rows == 3


def test_documents_are_not_passed_over_for_their_name_or_one_more_key(tmp_path):
    for index, more in enumerate([{}, {}, {"author": "x"}]):
        write(tmp_path / f"{index}.json", json.dumps({"title": SHORT, "body": ARTICLE} | more).encode())
    write(tmp_path / "notice_12.txt", ARTICLE.encode())
    assert ghirbal.audit(tmp_path).rows == 4


@pytest.mark.parametrize("options", [{"column": "body"}, {"preset": "aramix"}])
def test_a_note_that_lacks_a_column_which_the_run_needs_must_be_excluded(tmp_path, options):
    write(tmp_path / "in/a.jsonl", [row | {"body": ARTICLE} for row in documents(50)])
    write(tmp_path / "in/notes.txt", ARTICLE.encode())
    with pytest.raises(GhirbalError, match=r"notes\.txt has no column"):
        ghirbal.clean(tmp_path / "in", tmp_path / "out", **options)
    assert ghirbal.clean(tmp_path / "in", tmp_path / "out", exclude="notes.txt", **options).rows == 50


@pytest.mark.posix
def test_a_link_into_a_hidden_folder_of_the_input_is_read(tree):
    write(tree / "annex/.objects/1/x.jsonl", documents(5))
    write(tree / "annex/.objects/2/y.jsonl", documents(5))
    (tree / "annex/x.jsonl").symlink_to(".objects/1/x.jsonl")
    (tree / "annex/more").symlink_to(".objects/2")
    assert list(ghirbal.audit("annex").by_file) == ["more/y.jsonl", "x.jsonl"]
