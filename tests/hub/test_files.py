"""Whole runs on `hf://` addresses."""

import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from support.files import ARTICLE
from support.hub import TOKEN, Dataset, error, jsonl, parquet
from support.labels import GOOD, shaped

import ghirbal
from ghirbal.formats import Reading
from ghirbal.hub.files import data_files
from ghirbal.hub.layout import splits_of

ROWS = [{"text": shaped(f"{GOOD} {ARTICLE} {GOOD}")}] * 3
CARD = {
    "configs": [
        {"config_name": "a", "data_files": [{"split": "train", "path": "a/train-*"}]},
        {"config_name": "b", "data_files": "b/*.jsonl"},
        {"config_name": "all", "data_files": [{"split": "train", "path": ["a/*", "b/*"]}]},
    ]
}
FILES = {"README.md": b"#", "a/train-0.parquet": parquet(ROWS), "b/x y#1.jsonl": jsonl(ROWS)}


def names(address):
    return [source.name for source in data_files(address, Reading())[1].sources]


@pytest.mark.parametrize(
    ("paths", "card", "expected"),
    [
        ("x.jsonl dataset_infos.json .a/y.jsonl", {}, {"default/train": "x.jsonl"}),
        ("x.parquet raw.jsonl", {}, {"default/train": "x.parquet"}),
        ("data/hard-00000-of-00001.parquet", {}, {"default/hard": "data/hard-00000-of-00001.parquet"}),
        ("dev/a.csv my_test.csv", {}, {"default/validation": "dev/a.csv", "default/test": "my_test.csv"}),
        ("train.jsonl contest.jsonl", {}, {"default/train": "train.jsonl"}),
        ("a.jsonl b.jsonl sample.parquet", {}, {"default/train": "a.jsonl b.jsonl"}),
        ("p/test.csv q.csv", {"configs": [{"config_name": 1, "data_dir": "p"}]}, {"1/test": "p/test.csv"}),
        ("p/a.csv", {"configs": [{"data_files": {"x": "./p/**.csv"}}]}, {"default/x": "p/a.csv"}),
        ("a.csv", {"configs": ["old", "style"]}, {"default/train": "a.csv"}),
    ],
)
def test_files_are_given_to_splits_as_the_hub_does(paths, card, expected):
    found = splits_of(dict.fromkeys(paths.split(), 1), card)
    assert {str(split): " ".join(files) for split, files in found.items()} == expected


def test_an_address_may_name_a_revision_a_folder_a_file_or_a_glob(hub):
    hub.datasets["o/n"] = Dataset(files=FILES, card=CARD)
    hub.renamed["o/old"] = "o/n"
    assert names("hf://datasets/o/n") == names("hf://datasets/o/old/") == list(FILES)[1:]
    assert names("hf://datasets/o/n@main/a") == ["train-0.parquet"]
    assert names("hf://datasets/o/n/a/train-0.parquet") == ["train-0.parquet"]
    assert names("hf://datasets/o/n/*/*.jsonl") == ["b/x y#1.jsonl"]
    assert names("hf://datasets/o/n/**") == list(FILES)[1:]


@pytest.mark.parametrize(
    ("address", "said"),
    [
        ("o", "OWNER/NAME"),
        ("../x", "OWNER/NAME"),
        ("o/absent", "missing or private"),
        ("o/n@nope", "no such branch"),
        ("o/n/nope", "no data files"),
        ("o/closed", "Accept its terms"),
        ("o/table", "a.zip is not in a format"),
    ],
)
def test_what_cannot_be_read_is_explained(hub, address, said):
    hub.datasets["o/n"] = Dataset(files=FILES)
    hub.datasets["o/closed"] = Dataset(files=FILES, gated="closed")
    hub.datasets["o/table"] = Dataset(files={"a.zip": b"x"})
    with pytest.raises(ghirbal.GhirbalError, match=said):
        ghirbal.audit(f"hf://datasets/{address}")


def test_every_config_is_read_once_at_one_commit_despite_rate_limits(hub):
    hub.datasets["o/n"] = Dataset(files=FILES, card=CARD, gated=True)
    for service in ("api", "resolvers"):
        hub.faults[service].append(error(429, ""))
    report = ghirbal.audit("hf://datasets/o/n", jobs=2)
    assert (report.rows, report.damaged_rows, report.complete) == (6, 6, True)
    assert all("/resolve/" + "1" * 40 in request.path for request in hub.asked("resolvers"))
    assert len(hub.asked("api")) == 3
    assert not hub.asked("viewer")


@pytest.mark.parametrize("job", ["clean", "repair_files"])
def test_clean_and_repair_keep_the_repositorys_tree(hub, tmp_path, job):
    hub.datasets["o/n"] = Dataset(files=FILES, card=CARD)
    report = getattr(ghirbal, job)("hf://datasets/o/n", tmp_path / "out", jobs=1)
    assert (report.rows, report.repaired) == (6, 6)
    assert pq.read_table(tmp_path / "out/kept/a/train-0.parquet")["text"][0].as_py().startswith(GOOD)
    assert json.loads((tmp_path / "out/kept/b/x y#1.jsonl").read_bytes().splitlines()[0])["text"].endswith(
        GOOD
    )
    assert not any(TOKEN.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_another_format_is_read_from_the_hubs_copy_unless_that_is_partial(hub):
    converted = {"default/train/0000.parquet": parquet(ROWS)}
    hub.datasets["o/n"] = Dataset(files={"a.zip": b"x"}, converted=converted)
    assert ghirbal.audit("hf://datasets/o/n", jobs=1).rows == 3
    hub.datasets["o/n"].converted = {"default/partial-train/0000.parquet": parquet(ROWS)}
    with pytest.raises(ghirbal.GhirbalError, match="not in a format"):
        data_files("hf://datasets/o/n", Reading())


def arrow(rows):
    table, sink = pa.Table.from_pylist(rows), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()


def table(rows, mark):
    return "".join(f"{a}{mark}{b}\r\n" for a, b in [("id", "text"), *(("007", row["text"]) for row in rows)])


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("train.csv", lambda rows: table(rows, ";").encode("utf-16")),
        ("train.tsv.gz", lambda rows: gzip.compress(table(rows, "\t").encode())),
        ("train.json", lambda rows: json.dumps(rows, indent=1).encode()),
        ("train/data-00000-of-00001.arrow", arrow),
        ("train.txt", lambda rows: "".join(f"{row['text']}\n" for row in rows).encode()),
    ],
)
def test_every_format_is_audited_repaired_and_cleaned_as_itself(hub, tmp_path, name, write):
    files = {name: write(ROWS), "README.txt": b"Notes" * 999, "dataset_info.json": b"{}"}
    hub.datasets["o/n"] = Dataset(files=files, converted={"default/train/0000.parquet": parquet(ROWS[:1])})
    for sample in (None, 10):
        assert ghirbal.audit("hf://datasets/o/n", sample=sample, jobs=1).damaged_rows == 3
    for job in (ghirbal.repair_files, ghirbal.clean):
        assert job("hf://datasets/o/n", tmp_path / job.__name__, jobs=1).repaired == 3
        written = ghirbal.audit(tmp_path / job.__name__ / "kept" / name, lines=True, jobs=1)
        assert (written.rows, written.damaged_rows) == (3, 0)


def test_rows_inside_one_object_are_read_from_the_hubs_copy_where_there_is_one(hub):
    hub.datasets["o/n"] = Dataset(files={"a.json": json.dumps({"data": ROWS}, indent=1).encode()})
    assert ghirbal.audit("hf://datasets/o/n", jobs=1).fields == 3
    hub.datasets["o/n"].converted = {"default/train/0000.parquet": parquet(ROWS)}
    assert ghirbal.audit("hf://datasets/o/n", jobs=1).rows == 3


def test_notes_beside_the_data_of_a_folder_are_listed_and_not_read(hub):
    hub.datasets["o/n"] = Dataset(files={"d/a.jsonl": jsonl(ROWS), "d/counts.csv": b"n\n3\n"})
    report = ghirbal.audit("hf://datasets/o/n/d", jobs=1)
    assert (report.rows, report.ignored) == (3, ["counts.csv"])


def test_shards_beside_a_parquet_sample_are_the_dataset(hub):
    files = {f"{n}.jsonl": jsonl(ROWS) for n in range(5)} | {"sample.parquet": parquet(ROWS)}
    hub.datasets["o/n"] = Dataset(files=files)
    report = ghirbal.audit("hf://datasets/o/n", jobs=1)
    assert (report.rows, report.skipped, report.complete) == (15, ["sample.parquet"], False)
    assert ghirbal.audit("hf://datasets/o/n", exclude="sample.*", jobs=1).complete


@pytest.mark.parametrize(
    ("name", "data", "config", "rows"),
    [
        ("a.txt", f"{GOOD}\n{GOOD}\n\n{GOOD}\n", {"sample_by": "document"}, 1),
        ("a.txt", f"{GOOD}\n{GOOD}\n\n{GOOD}\n", {"sample_by": "paragraph"}, 2),
        ("a.json", json.dumps({"other": [1], "data": ROWS, "version": 1}), {"field": "data"}, 3),
    ],
    ids=lambda value: str(value)[:12],
)
def test_the_card_says_what_a_row_is(hub, name, data, config, rows):
    card = {"configs": [{"data_files": name} | config]}
    hub.datasets["o/n"] = Dataset(files={name: data.encode(), "raw/b.jsonl": jsonl(ROWS)}, card=card)
    report = ghirbal.audit("hf://datasets/o/n", jobs=1)
    assert (report.rows, report.ignored, report.complete) == (rows, ["raw/b.jsonl"], True)


def test_the_output_has_the_configs_and_splits_of_the_repository(hub, tmp_path):
    hub.datasets["o/n"] = Dataset(
        files={name.replace("b/x y#1.jsonl", "b/x.parquet"): parquet(ROWS) for name in FILES},
        card={
            "configs": [
                {
                    "config_name": "a",
                    "data_files": [{"split": "train", "path": "a/*"}, {"split": "test", "path": "b/*"}],
                },
                {"config_name": "b", "data_files": "b/*", "default": True},
            ]
        },
    )
    ghirbal.clean("hf://datasets/o/n", tmp_path, jobs=1)
    first, second = yaml.safe_load((tmp_path / "README.md").read_text().split("---")[1])["configs"]
    assert first["data_files"][1] == {"split": "test", "path": ["kept/b/x.parquet"]}
    assert (first["config_name"], second["config_name"], second["default"]) == ("a", "b", True)
