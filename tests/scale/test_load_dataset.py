import json
import re

import pytest
from support.files import ARTICLE, SCORE, SHORT, documents, read, write

import ghirbal
from ghirbal.run import plan

NOTHING_KEPT = [{"id": 1, "text": SHORT, SCORE: 0.0}]


def clean(folder, names, empty=()):
    """Returns the kept rows of each file, in the order of their names."""
    for index, name in enumerate(sorted([*names, *empty])):
        rows = NOTHING_KEPT if name in empty else documents(10 * index + 10)[-10:]
        # The format goes by an ending that the test's own writer knows.
        plain = name.lower().replace("gzip", "gz").replace("zstd", "zst").replace(".pq", ".parquet")
        made = write(folder / "plain" / plain, rows)
        (folder / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "in" / name).write_bytes(made.read_bytes())
    ghirbal.clean(folder / "in", folder / "out", jobs=1)
    ghirbal.clean(folder / "plain", folder / "expected", jobs=1)
    return read(folder / "expected/kept")


def by_id(rows):
    return sorted(rows, key=lambda row: row["id"])


@pytest.mark.parametrize("streaming", [False, True])
@pytest.mark.parametrize(
    ("names", "empty"),
    [
        (["a.parquet", "b/c/d.parquet", "contest/invalid.parquet"], []),
        (["a.jsonl.zst", "b.jsonl", "c/d.jsonl.gz", "e.ndjson", "f.json", "g.json.gz"], []),
        (["a.jsonl.gzip", "b.jsonl.zstd"], []),
        (["b.parquet"], ["a.parquet", "c.parquet"]),
        (["b.jsonl"], ["a.jsonl", "c.jsonl.gz", "d.jsonl.zst"]),
        (["b.jsonl"], ["a.parquet"]),
        (["__a/b.parquet", "c.parquet"], []),
        (["a.jsonl", "config.json"], []),
        (["a.csv.txt.jsonl", "b.parquet.jsonl"], []),
        (["a [1].parquet", 'b "#: x.parquet', "c*.parquet", "نص \N{GRINNING FACE}.parquet"], ["cc.parquet"]),
    ],
)
def test_load_dataset_gives_the_kept_rows_in_order(datasets, tmp_path, names, empty, streaming):
    kept = clean(tmp_path, names, empty)
    loaded = datasets.load_dataset(str(tmp_path / "out"), streaming=streaming)
    assert list(loaded) == ["train"]
    assert list(loaded["train"]) == kept != []


def test_parts_load_in_order(datasets, tmp_path, monkeypatch):
    monkeypatch.setattr(plan, "SMALLEST_PART", 1000)
    write(tmp_path / "in/a.parquet", documents(640), row_group_size=20)
    assert ghirbal.clean(tmp_path / "in", tmp_path / "out", jobs=1).shards > 10
    assert list(datasets.load_dataset(str(tmp_path / "out"), split="train")) == read(tmp_path / "out/kept")


@pytest.mark.parametrize(
    "names", [["a.parquet", "b.jsonl", "c.jsonl.gz"], ["a.parquet", "b.pq"], ["a.jsonl", "b.JSONL"]]
)
def test_what_datasets_cannot_load_whole_is_refused_and_the_card_says_how(
    datasets, tmp_path, monkeypatch, names
):
    kept = clean(tmp_path, names)
    with pytest.raises((ValueError, FileNotFoundError), match=r"Config name is missing|supported extension"):
        datasets.load_dataset(str(tmp_path / "out"))
    monkeypatch.chdir(tmp_path / "out")
    calls = re.findall(r"^ +(load_dataset\(.*\))$", (tmp_path / "out/README.md").read_text(), re.M)
    assert by_id(row for call in calls for row in eval(call, vars(datasets))) == kept


def test_where_nothing_was_kept_no_other_rows_are_loaded(datasets, tmp_path):
    assert clean(tmp_path, [], ["a.parquet"]) == []
    with pytest.raises(ValueError, match="no data"):
        datasets.load_dataset(str(tmp_path / "out"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", f"A title\n\nid;text\n1;{ARTICLE}\n2;{SHORT}\n3;{ARTICLE}\n"),
        ("a.tsv", f"1\t{ARTICLE}\n2\t{ARTICLE}\n"),
        ("a.json", json.dumps([{"text": ARTICLE}, {"text": SHORT}, {"text": ARTICLE}])),
        ("a.txt", f"{ARTICLE}\n\n{ARTICLE}"),
    ],
    ids=lambda value: value[:6],
)
def test_the_card_says_how_each_text_format_is_laid_out(datasets, tmp_path, name, text):
    kept = ghirbal.clean(write(tmp_path / name, text.encode()), tmp_path / "out").kept
    rows = list(datasets.load_dataset(str(tmp_path / "out"), split="train"))
    assert len(rows) == kept > 0
    assert all(list(row.values())[-1].startswith(ARTICLE) for row in rows)


def test_test_rows_do_not_pass_for_training_data(datasets, tmp_path):
    write(tmp_path / "in/train-00000.parquet", documents(10))
    write(tmp_path / "in/test/0.parquet", documents(5))
    ghirbal.clean(tmp_path / "in", tmp_path / "out", jobs=1)
    assert datasets.load_dataset(str(tmp_path / "out")).num_rows == {"train": 6, "test": 3}


def splits(datasets, folder):
    """The ids in each split of each config, and those that are loaded where no config is named."""

    def ids(*config):
        return {
            split: sorted(rows["id"]) for split, rows in datasets.load_dataset(str(folder), *config).items()
        }

    names = datasets.get_dataset_config_names(str(folder))
    return {name: ids(name) for name in names if name != "unassigned"}, ids()


def carded(folder, configs):
    write(folder / "README.md", f"---\n{json.dumps({'configs': configs})}\n---\n".encode())


HOLDOUT = [{"split": "train", "path": "rows.jsonl"}, {"split": "test", "path": "holdout.jsonl"}]
LAYOUTS = {
    "eval": ("train.jsonl eval.jsonl", None),
    "a file in no split": ("train.jsonl testing_1.jsonl unsupervised.jsonl", None),
    "folders": ("train/a.jsonl train/test.jsonl dev-set/b.jsonl", None),
    "shards": (
        " ".join(f"data/{split}-00000-of-00001.parquet" for split in ("train", "test", "unsupervised")),
        None,
    ),
    "a card": ("rows.jsonl holdout.jsonl raw.jsonl", [{"config_name": "only", "data_files": HOLDOUT}]),
    "configs": (
        "msa/train.jsonl msa/test.jsonl egy/train.jsonl",
        [
            {"config_name": "msa", "data_dir": "msa", "default": True},
            {"config_name": "egy", "data_files": "egy/*"},
            {"config_name": "all", "data_files": "*/train.jsonl"},
        ],
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_output_has_the_splits_of_the_input(datasets, tmp_path, layout):
    names, configs = LAYOUTS[layout]
    for index, name in enumerate(names.split()):
        write(tmp_path / "in" / name, [{"id": index, "text": ARTICLE}])
    if configs:
        carded(tmp_path / "in", configs)
    ghirbal.repair_files(tmp_path / "in", tmp_path / "repaired", jobs=1)
    assert ghirbal.clean(tmp_path / "repaired", tmp_path / "out", jobs=1).kept == len(names.split())
    assert splits(datasets, tmp_path / "out") == splits(datasets, tmp_path / "in")


def test_a_saved_dataset_keeps_a_split_of_any_name(datasets, tmp_path):
    parts = {
        name: datasets.Dataset.from_list([{"id": name, "text": ARTICLE}])
        for name in ("train", "unsupervised")
    }
    datasets.DatasetDict(parts).save_to_disk(tmp_path / "in")
    ghirbal.clean(tmp_path / "in", tmp_path / "out", jobs=1)
    assert splits(datasets, tmp_path / "out")[1] == {name: [name] for name in parts}


@pytest.mark.parametrize(
    ("name", "text", "config"),
    [
        ("a.txt", f"{ARTICLE}\n{SHORT}\n{ARTICLE}\n", {}),
        ("a.txt", f"{SHORT}\n{ARTICLE}\n\n{SHORT}\n\n{ARTICLE}", {"sample_by": "paragraph"}),
        (
            "a.json",
            json.dumps({"v": [1], "data": [{"text": one} for one in (ARTICLE, SHORT, ARTICLE)], "n": {}}),
            {"field": "data"},
        ),
        ("a.csv", f"a;{ARTICLE}\nb;{SHORT}\nc;{ARTICLE}\n", {"sep": ";", "column_names": ["key", "text"]}),
    ],
    ids=["lines", "paragraphs", "field", "names"],
)
def test_files_are_read_as_their_card_says_and_the_new_card_says_it_again(
    datasets, tmp_path, name, text, config
):
    write(tmp_path / "in" / name, text.encode())
    carded(tmp_path / "in", [{"config_name": "default", "data_files": name} | config])
    assert ghirbal.clean(tmp_path / "in", tmp_path / "out").rows == 3
    first, _, last = datasets.load_dataset(str(tmp_path / "in"), split="train")
    assert list(datasets.load_dataset(str(tmp_path / "out"), split="train")) == [first, last]
