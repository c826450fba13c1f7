import json

import pytest
from support.copies import corpus_with_copies, document, edited
from support.files import ARTICLE, PLAIN, SCORE, SHORT, cli, read, snapshot, write
from support.labels import visual
from support.saved import save
from support.scale import results

import ghirbal
from ghirbal import GhirbalError
from ghirbal.duplicates import rounds
from ghirbal.duplicates.choose import choose
from ghirbal.jobs.duplicates import _few_inputs
from ghirbal.run.folder import MANIFEST, Folder
from ghirbal.run.storage import Location

TEXT = document(0)


def kept_by(tmp_path, texts, job=ghirbal.dedup, **options):
    source = write(tmp_path / "in.jsonl", [{"id": row, "text": text} for row, text in enumerate(texts)])
    report = job(source, tmp_path / "out", jobs=1, **options)
    assert report.rows == report.kept + report.dropped == len(texts)
    return [row["id"] for row in read(tmp_path / "out/kept")]


def test_the_fullest_copy_stays_and_then_the_first(tmp_path):
    vocalised, other = TEXT.replace("ل", "لَ"), document(1)
    assert kept_by(tmp_path, [TEXT, other, vocalised, f"{other}.", edited(TEXT, 50)]) == [1, 2]
    lines = read(tmp_path / "out/duplicates")
    assert lines[0] == {"file": "in.jsonl", "row": 0, "kept_file": "in.jsonl", "kept_row": 2, "similarity": 1}
    assert [(line["row"], line["kept_row"]) for line in lines[1:]] == [(3, 1), (4, 2)]
    assert 0.85 < lines[2]["similarity"] < 1
    assert {row["ghirbal_decision"] for row in read(tmp_path / "out/dropped")} == {"duplicate"}


def test_a_chain_of_neighbours_does_not_collapse(tmp_path):
    words = document(0, 1000).split()
    texts = [" ".join(words[start : start + 200]) for start in range(0, 800, 5)]
    assert len(kept_by(tmp_path, texts)) > 12
    # Documents 9 steps apart are 63% alike.
    assert max(abs(line["row"] - line["kept_row"]) for line in read(tmp_path / "out/duplicates")) < 9


def test_short_texts_empty_texts_and_a_template_are_not_duplicates(tmp_path):
    texts = [
        "",
        "",
        None,
        None,
        " ",
        " ",
        "...",
        "...",
        "علم",
        "عَلَم",
        "نعم 😀",
        "نعم 😢",
        SHORT,
        "مساء الخير",
    ]
    texts += [f"{document(0, 150)} {document(seed, 50)}" for seed in range(1, 400)]
    assert kept_by(tmp_path, [*texts, SHORT]) == list(range(len(texts)))


@pytest.mark.parametrize(("similarity", "kept"), [(0.3, [0]), (0.75, [0, 2]), (1, [0, 1, 2])])
def test_the_similarity_can_be_set(tmp_path, similarity, kept):
    longest = f"{TEXT} والحمد"
    assert kept_by(tmp_path, [longest, TEXT, TEXT[:400], longest], similarity=similarity) == kept


@pytest.mark.parametrize(
    "text",
    ["The Council said that work on the old bridge would end soon", "市政府表示旧桥的工程将在冬天之前完成"],
)
def test_any_language_and_its_column(tmp_path, text):
    rows = [
        {"id": "a", "body": text},
        {"id": "b", "body": f"{text.upper()}!"},
        {"id": "c", "body": text[::-1]},
    ]
    assert ghirbal.dedup(write(tmp_path / "in.jsonl", rows), tmp_path / "out").decisions == {
        "duplicate": 1,
        "kept": 2,
    }


@pytest.mark.parametrize("name", ["a.parquet", "a.csv", "a.json", "a.xlsx", "a.txt"])
def test_each_format_and_the_count_under_tag(tmp_path, name):
    source = save(tmp_path / name, [{"text": text} for text in (TEXT, ARTICLE, TEXT, TEXT)])
    assert ghirbal.dedup(source, tmp_path / "out", lines=True).kept == 2
    assert ghirbal.audit(tmp_path / "out", lines=True).rows == 2
    if name == "a.parquet":
        ghirbal.dedup(source, tmp_path / "tagged", tag=True)
        assert [row["ghirbal_duplicates"] for row in read(tmp_path / "tagged/kept")] == [3, 1, 0, 0]


def test_a_document_a_file(tmp_path):
    for name, text in {"a": TEXT, "b": ARTICLE, "c": TEXT}.items():
        write(tmp_path / f"in/{name}.txt", text.encode())
    ghirbal.dedup(tmp_path / "in", tmp_path / "out")
    assert sorted(snapshot(tmp_path / "out/kept")) == ["a.txt", "b.txt"]
    assert [(line["file"], line["kept_file"]) for line in read(tmp_path / "out/duplicates")] == [
        ("c.txt", "a.txt")
    ]


def test_against_drops_what_a_test_set_has_and_writes_nothing_of_it(tmp_path):
    secret = f"{document(1)} سريللغاية"
    write(tmp_path / "test/a.jsonl", [{"question": secret}, {"question": document(5)}])
    assert kept_by(tmp_path, [TEXT, f"{document(1)} {SHORT} {SHORT}", TEXT], against=tmp_path / "test") == [0]
    assert [line["kept_file"] for line in read(tmp_path / "out/duplicates")] == [
        "--against/a.jsonl",
        "in.jsonl",
    ]
    assert not any("سريللغاية".encode() in data for data in snapshot(tmp_path / "out").values())

    write(tmp_path / "test/a.jsonl", b'{"question": "a b"}\n{"question\n')
    with pytest.raises(GhirbalError, match=r"other settings \(against"):
        kept_by(tmp_path, [TEXT], against=tmp_path / "test")
    with pytest.raises(GhirbalError, match=r"--against/a\.jsonl, line 2"):
        kept_by(tmp_path, [TEXT], against=tmp_path / "test", overwrite=True)
    with pytest.raises(GhirbalError, match="in the input and in --against"):
        kept_by(tmp_path, [TEXT], against=tmp_path / "in.jsonl", overwrite=True)


def test_the_report(tmp_path):
    done = cli("dedup", corpus_with_copies(tmp_path / "in"), "-o", tmp_path / "out")
    found = json.loads((tmp_path / "out/report.json").read_text())["duplicates"]
    dropped = read(tmp_path / "out/dropped")
    assert (found["rows"], found["bytes"]) == (60, sum(len(row["text"].encode()) for row in dropped))
    assert sum(one["rows"] for one in found["overlap"]) == 60
    assert {(one["dropped_from"], one["kept_in"]) for one in found["overlap"]} >= {
        ("b", "a.parquet"),
        ("b", "b"),
    }
    assert sum(one["groups"] for one in found["groups"]) == len(
        {(line["kept_file"], line["kept_row"]) for line in read(tmp_path / "out/duplicates")}
    )
    assert ("Kept 90 of 150 rows" in done.stdout, "documents in a group" in done.stdout) == (True, True)
    assert "<mark>بديل</mark>" in (tmp_path / "out/report.html").read_text()
    assert not (tmp_path / "out/.ghirbal/stages").exists()
    assert ghirbal.dedup(tmp_path / "in", sample=1000).duplicates["rows"] == 60


def test_partitions_parts_workers_and_ranks_change_no_row(tmp_path, monkeypatch):
    corpus = corpus_with_copies(tmp_path / "in")
    ghirbal.dedup(corpus, tmp_path / "plain", jobs=1)
    monkeypatch.setattr("ghirbal.run.stages.PARTITION_BYTES", 10_000)
    ghirbal.dedup(corpus, tmp_path / "workers", jobs=2)
    assert [
        ghirbal.dedup(corpus, tmp_path / "ranks", rank=rank, world_size=4).waiting_shards
        for rank in (3, 1, 0, 2)
    ] == [3, 2, 1, 0]
    assert results(tmp_path / "ranks") == results(tmp_path / "workers")
    assert snapshot(tmp_path / "workers/duplicates") == snapshot(tmp_path / "plain/duplicates")


def test_a_large_component_is_decided_in_rounds_with_the_same_result(tmp_path, monkeypatch):
    words = document(0, 1000).split()
    texts = [" ".join(words[start : start + 200 + start % 7]) for start in range(0, 800, 5)]
    texts += [edited(TEXT, n % 40) for n in range(400)] + [document(1)] * 100
    source = tmp_path / "in"
    for part in range(6):
        write(source / f"{part}.jsonl", [{"text": text} for text in texts[part::6]])
    against = write(tmp_path / "test.jsonl", [{"text": text} for text in (texts[50], texts[50], document(1))])
    ghirbal.dedup(source, tmp_path / "at once", against=against, jobs=1)

    held = []
    monkeypatch.setattr(rounds, "ROUND_DOCUMENTS", 30)
    monkeypatch.setattr(rounds, "_MOVED_AT_ONCE", 4)
    monkeypatch.setattr("ghirbal.duplicates.stage._LINKS_AT_ONCE", 50)
    monkeypatch.setattr(rounds, "choose", lambda some, line: held.append(len(some)) or choose(some, line))
    report = ghirbal.dedup(source, tmp_path / "in rounds", against=against, jobs=1)
    assert results(tmp_path / "in rounds") == results(tmp_path / "at once")
    assert max(held) <= 2 * (report.kept + 30) < len(texts) / 4


@pytest.mark.parametrize(("folders", "few"), [(1, True), (100, True), (101, False)])
def test_a_batch_does_not_read_the_name_of_every_file(folders, few):
    class Names(list):
        looks = 0

        def __getitem__(self, index):
            self.looks += 1
            return super().__getitem__(index)

        def __iter__(self):
            return map(self.__getitem__, range(len(self)))

    names = Names(sorted(f"{number % folders}/{number}.jsonl" for number in range(50_000)))
    assert (_few_inputs(names), names.looks < 5000) == (few, True)


def test_a_large_file_in_parts(tmp_path, monkeypatch):
    monkeypatch.setattr("ghirbal.run.plan.SMALLEST_PART", 5000)
    source = write(
        tmp_path / "in.parquet", [{"text": document(n % 70)} for n in range(200)], row_group_size=20
    )
    report = ghirbal.dedup(source, tmp_path / "out", jobs=1)
    assert (report.shards > 3, report.kept) == (True, 70)
    assert all(line["kept_row"] == line["row"] % 70 for line in read(tmp_path / "out/duplicates"))


def test_stopped_before_any_one_file_is_published_a_run_goes_on_from_there(tmp_path, monkeypatch):
    corpus, publish, published = corpus_with_copies(tmp_path / "in"), Location.publish, []

    def stopping(self, staged):
        if len(published) == stop:
            raise KeyboardInterrupt
        published.append(self.path)
        publish(self, staged)

    monkeypatch.setattr(Location, "publish", stopping)
    stop = None
    ghirbal.dedup(corpus, tmp_path / "whole", jobs=1)
    whole, files = snapshot(tmp_path / "whole"), len(published)
    for at in range(files):
        stop, published[:] = at, []
        with pytest.raises(KeyboardInterrupt):
            ghirbal.dedup(corpus, tmp_path / f"{at}", jobs=1)
        stop = None
        ghirbal.dedup(corpus, tmp_path / f"{at}", jobs=1)
        # Only the files of the task that was stopped are made again.
        assert (snapshot(tmp_path / f"{at}"), len(published) <= files + 3) == (whole, True)
    assert ghirbal.dedup(corpus, tmp_path / "whole", jobs=1).resumed_shards == 3


def test_mending_one_file_decides_the_others_again(tmp_path):
    write(tmp_path / "in/b.jsonl", [{"text": TEXT}])
    write(tmp_path / "in/a.parquet", [{"text": TEXT}]).write_bytes(b"cut short")
    assert ghirbal.dedup(tmp_path / "in", tmp_path / "out").exit_code == 2
    write(tmp_path / "in/a.parquet", [{"text": TEXT}])
    assert ghirbal.dedup(tmp_path / "in", tmp_path / "out").exit_code == 0
    assert [line["file"] for line in read(tmp_path / "out/duplicates")] == ["b.jsonl"]


class TestInClean:
    def test_damaged_copies_are_found(self, tmp_path):
        texts = [visual(ARTICLE), ARTICLE.encode().decode("cp1256"), ARTICLE]
        assert kept_by(tmp_path, texts, ghirbal.clean, settings=PLAIN | {"dedup": True}) == [0]
        assert read(tmp_path / "out/kept")[0]["text"] == ARTICLE

    @pytest.mark.parametrize("preset", ["default", "aramix"])
    def test_the_choice_is_among_the_rows_that_the_filter_keeps(self, tmp_path, preset):
        rows = [{"text": f"{ARTICLE} أيضا", SCORE: 0.9}, *[{"text": ARTICLE, SCORE: 0.0}] * 2]
        source = write(tmp_path / "in.parquet", rows)
        ghirbal.clean(source, tmp_path / "out", preset=preset, settings={"dedup": True}, tag=True)
        tags = [(row["ghirbal_decision"], row["ghirbal_duplicates"]) for row in read(tmp_path / "out/kept")]
        assert tags == [("translated", 0), ("kept", 2), ("duplicate", 0)]

    def test_against_needs_no_score_and_is_repaired_too(self, tmp_path):
        other = write(tmp_path / "test.jsonl", [{"text": visual(ARTICLE)}])
        assert kept_by(tmp_path, [ARTICLE], ghirbal.clean, settings=PLAIN, against=other) == []

    def test_a_scorer_sees_each_row_once(self, tmp_path):
        seen = []

        class Scorer:
            threshold, fingerprint = 0.5, "counting"

            def score(self, texts):
                seen.extend(texts.to_pylist())
                return [float(text.endswith("أيضا")) for text in texts.to_pylist()]

        texts, settings = [f"{ARTICLE} أيضا", ARTICLE, SHORT, ARTICLE], PLAIN | {"dedup": True}
        assert kept_by(tmp_path, texts, ghirbal.clean, settings=settings, scorer=Scorer()) == [1]
        assert len(seen) == 3


@pytest.mark.parametrize(("text", "files"), [(TEXT, 1), ("a few words in another language " * 9, 2)])
def test_english_notes_are_data_only_beside_a_corpus_that_is_not_arabic(tmp_path, text, files):
    write(tmp_path / "in/a.jsonl", [{"text": text}] * 3)
    write(tmp_path / "in/sources.json", b'[{"notes": "where each of the files came from"}]')
    assert ghirbal.dedup(tmp_path / "in", tmp_path / "out").files == files


def test_a_rank_is_not_refused_when_another_takes_the_folder_just_after_its_look(tmp_path, monkeypatch):
    source, holder, armed = write(tmp_path / "in.jsonl", [{"text": TEXT}] * 2), Folder.holder, [True]

    def look_and_be_overtaken(self):
        seen = holder(self)
        if armed and armed.pop():
            ghirbal.dedup(source, tmp_path / "other")
            (tmp_path / "out" / MANIFEST).write_bytes((tmp_path / "other" / MANIFEST).read_bytes())
        return seen

    monkeypatch.setattr(Folder, "holder", look_and_be_overtaken)
    assert ghirbal.dedup(source, tmp_path / "out").kept == 1
