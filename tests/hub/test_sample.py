"""`audit hf://... --sample N`."""

import base64
import json
import logging
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.hub import TEXT, TOKEN, Dataset, error, jsonl, parquet
from support.labels import GOOD, HERITAGE, shaped

import ghirbal
from ghirbal.cli.main import main
from ghirbal.hub.errors import Later
from ghirbal.hub.sample import sample_of
from ghirbal.hub.shares import share_out

TRAIN = ("default", "train")
CLEAN, DAMAGED = {"text": GOOD}, {"text": shaped(GOOD)}


def audit(hub, dataset, rows=100, **options):
    hub.datasets["o/n"] = dataset
    return ghirbal.audit("hf://datasets/o/n", sample=rows, **options)


def routes(report):
    return {(split["config"], split["split"]): split["via"] for split in report.sample["splits"]}


def test_a_shaped_ocr_set_is_read_from_ten_windows(hub):
    report = audit(hub, Dataset({TRAIN: [DAMAGED] * 20_000}), 1000)
    assert (report.rows, report.rules, report.columns["text"]["order"]) == (1000, {"shaped": 1000}, "logical")
    offsets = [
        int(one.query["offset"]) for one in hub.asked("viewer", "rows") if one.query["length"] == "100"
    ]
    assert offsets == list(range(950, 20_000, 2000))
    assert (report.sample["windows"], report.sample["revision"]) == (10, "1" * 40)
    assert not hub.asked("api")


def test_a_heritage_set_reads_none(hub):
    report = audit(hub, Dataset({TRAIN: [{"text": HERITAGE}] * 5000}), 1000)
    assert (report.rows, report.damaged_rows, report.exit_code) == (1000, 0, 0)
    assert report.deliberate


def test_text_is_found_by_its_feature(hub):
    bad = DAMAGED["text"]
    columns = {
        "image": ({"_type": "Image"}, {"src": bad}),
        "blob": ({"_type": "Value", "dtype": "binary"}, base64.b64encode(b"x").decode()),
        "messages": (
            {"_type": "List", "feature": {"content": TEXT, "_type": TEXT}},
            [{"content": bad}, None],
        ),
        "old": ([TEXT], [bad]),
        "answers": ({"_type": "Sequence", "feature": {"text": TEXT}}, {"text": [bad]}),
        "pair": ({"_type": "Translation", "languages": ["ar"]}, {"ar": bad}),
        "free": ({"_type": "Json"}, {"a": [1, bad]}),
        "empty": (TEXT, None),
    }
    features, row = ({name: pair[part] for name, pair in columns.items()} for part in (0, 1))
    dataset = Dataset({TRAIN: [row]}, features=features)
    expected = {"messages[].content", "old[]", "answers.text[]", "pair.ar", "free.a[]"}
    assert set(audit(hub, dataset).columns) == expected
    assert set(audit(hub, dataset, columns="messages[].content").columns) == {"messages[].content"}


def test_every_split_is_seen_however_small(hub):
    splits = {
        TRAIN: [CLEAN] * 90_000,
        ("default", "test"): [CLEAN] * 10_000,
        ("tiny", "train"): [DAMAGED] * 3,
    }
    report = audit(hub, Dataset(splits), 1000)
    assert (report.rows, report.damaged_rows) == (1000, 3)
    assert [file["rows"] for file in report.by_file.values()] == [100, 897, 3]


@given(st.lists(st.integers(0, 10**6) | st.integers(0, 5)), st.integers(1, 2000))
def test_shares_add_up(sizes, rows):
    shares = share_out(dict(enumerate(sizes)), rows)
    assert sum(shares.values()) == min(rows, sum(sizes))
    assert all(0 <= shares[index] <= size for index, size in enumerate(sizes))
    assert rows < len(sizes) or all(shares[index] for index, size in enumerate(sizes) if size)


@pytest.mark.parametrize(
    "fault",
    [
        {"viewer_error": (501, "DatasetWithScriptNotSupportedError")},
        {"viewer_error": (500, "ResponseNotReady")},
        {"viewer_error": (429, "")},
        {"rows_error": (500, "DatasetGenerationError")},
        {"longest_window": 1},
        {"partial": True},
    ],
    ids=str,
)
@pytest.mark.parametrize(("name", "write"), [("train.parquet", parquet), ("train.jsonl", jsonl)])
def test_the_files_stand_in_for_the_viewer(hub, fault, name, write):
    rows = [CLEAN] * 1000 + [DAMAGED] * 1000
    report = audit(hub, Dataset({TRAIN: rows[:1000]}, {name: write(rows)}, **fault), 400)
    assert (report.rows, report.damaged_rows, routes(report)) == (400, 200, {TRAIN: "files"})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("name", "line"), [("a.txt", "{}\n"), ("a.csv", '7,"{}",x\r\n'), ("a.tsv", "7\t{}\n")]
)
def test_text_and_tables_are_sampled_from_end_to_end(hub, name, line, encoding):
    content = "".join(line.format(row["text"]) * 1000 for row in (CLEAN, DAMAGED)).encode(encoding)
    report = audit(hub, Dataset(files={name: content}), 200)
    assert (report.rows, report.rules, report.sample["windows"]) == (200, {"shaped": 100}, 10)
    assert report.sample["population"] == 2000


def test_a_large_table_is_sampled_from_the_hubs_copy_which_can_be_entered_anywhere(hub):
    table = f"text\n{f'{GOOD}{chr(10)}' * 100_000}".encode()
    copy = {"default/train/0000.parquet": parquet([DAMAGED] * 500)}
    assert audit(hub, Dataset(files={"a.csv": table}, converted=copy)).damaged_rows == 100
    assert not hub.asked("resolvers", "a.csv")


def test_the_encoding_is_learnt_or_told(hub):
    dataset = Dataset(files={"a.txt": f"{GOOD}\n".encode("cp1256") * 9})
    assert (audit(hub, dataset).fields, audit(hub, dataset).exit_code) == (9, 0)
    dataset.files["a.txt"] = f"{GOOD}\n".encode("utf-16-le") * 9
    with pytest.raises(ghirbal.GhirbalError, match="--encoding"):
        audit(hub, dataset)
    assert audit(hub, dataset, encoding="utf-16-le").fields == 9


def test_what_a_loading_script_starts_from_is_not_the_dataset(hub):
    with pytest.raises(ghirbal.GhirbalError, match="loading script"):
        audit(hub, Dataset(files={"n.py": b"#", "urls.txt": b"addresses"}))
    assert ghirbal.audit("hf://datasets/o/n/urls.txt", sample=5).rows == 1


def test_a_window_that_is_too_big_is_asked_for_in_pieces(hub):
    report = audit(hub, Dataset({TRAIN: [DAMAGED] * 2000}, longest_window=20), 500)
    assert (report.rows, routes(report)) == (500, {TRAIN: "viewer"})


def test_a_large_file_is_sampled_without_being_downloaded(hub):
    noise = random.Random(0)
    rows = [
        {"text": f"{shaped(GOOD) if n >= 10_000 else GOOD} {base64.b64encode(noise.randbytes(900)).decode()}"}
        for n in range(20_000)
    ]
    content = parquet(
        rows, row_group_size=1000, data_page_size=64 << 10, write_batch_size=16, use_dictionary=False
    )
    report = audit(hub, Dataset(files={"a.parquet": content}, viewer_error=(500, "UnexpectedError")), 100)
    assert (report.rows, report.damaged_rows) == (100, 50)
    assert sum(request.sent for request in hub.requests) < len(content) / 5


@pytest.mark.parametrize(("each", "opened"), [(50, 10), (2, 100)])
def test_only_some_of_many_files_are_opened(hub, each, opened):
    files = {f"data/{n:03}.jsonl": jsonl([{"text": f"{GOOD} {n:03}"}] * each) for n in range(300)}
    report = audit(hub, Dataset(files=files))
    assert (report.rows, report.sample["population"], report.sample["population_exact"]) == (
        100,
        300 * each,
        False,
    )
    touched = sorted({request.path for request in hub.asked("resolvers")})
    assert opened <= len(touched) <= opened + 10
    assert touched[-1][-9:] > "280"


def test_a_partial_copy_is_never_called_the_whole(hub):
    report = audit(hub, Dataset({TRAIN: [CLEAN] * 50}, {"a.zip": b"x"}, partial=True))
    assert "only the first 50 rows" in report.sample["notes"][0]
    assert report.intervals["damaged_rows"][1] > 0


def test_configs_that_the_viewer_lacks_are_read_from_files_or_named(hub):
    card = {"configs": [{"config_name": name, "data_files": f"{name}.*"} for name in ("default", "p", "f")]}
    files = {"default.zip": b"x", "p.jsonl": jsonl([DAMAGED] * 5), "f.zip": b"x"}
    report = audit(hub, Dataset({TRAIN: [CLEAN] * 5}, files, card=card, pending=["p"], failed=["f"]))
    assert routes(report) == {TRAIN: "viewer", ("p", "train"): "files", ("f", "train"): None}
    assert (report.rows, report.exit_code, list(report.unreadable_files)) == (10, 2, ["f/train"])


def test_a_push_between_windows_does_not_mix_two_revisions(hub):
    dataset = Dataset({TRAIN: [CLEAN] * 1000}, {"a.jsonl": jsonl([DAMAGED] * 1000)})

    def push(service, path, query):
        if int(query.get("offset", 0)) > 500:
            dataset.sha = "2" * 40

    hub.before_request = push
    report = audit(hub, dataset)
    assert (report.damaged_rows, report.sample["revision"]) == (100, "2" * 40)


def test_a_renamed_dataset_is_followed_and_a_revision_is_read_from_files(hub):
    hub.datasets["o/n"] = Dataset({TRAIN: [CLEAN]}, {"a.jsonl": jsonl([CLEAN])})
    hub.renamed["o/old"] = "o/n"
    assert routes(ghirbal.audit("hf://datasets/o/old", sample=5)) == {TRAIN: "viewer"}
    assert routes(ghirbal.audit("hf://datasets/o/n@main", sample=5)) == {TRAIN: "files"}


def test_a_rate_limit_is_not_a_verdict_on_the_dataset(hub):
    with pytest.raises(Later, match="rate limited"):
        audit(hub, Dataset({TRAIN: [CLEAN]}, {"a.zip": b"x"}, rows_error=(429, "")))


def test_a_survey_reads_only_its_language_of_many(hub):
    configs = ["20231101.ar", "arz_Arab", "arn", *(f"x{n}" for n in range(10))]
    hub.datasets["o/n"] = Dataset({(config, "train"): [CLEAN] for config in configs})
    sample = sample_of("o/n", 100, languages=["ar", "arz"])
    assert [split["config"] for split in sample.origin["splits"]] == configs[:2]
    assert "2 of 13" in sample.notes[0]


def test_gated_data_is_read_with_the_token_which_is_never_shown(hub, tmp_path, capsys, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG)
    hub.datasets["o/n"] = Dataset({TRAIN: [DAMAGED]}, {"a.jsonl": jsonl([DAMAGED])}, gated=True)
    echo = error(500, "")
    echo.body = f"Authorization: Bearer {TOKEN}".encode()
    hub.faults["viewer"].append(echo)
    command = [
        "audit",
        "hf://datasets/o/n",
        "--sample",
        "5",
        "--json",
        "-",
        "--html",
        str(tmp_path / "a.html"),
    ]
    assert main(command) == 1
    out, err = capsys.readouterr()
    assert json.loads(out)["damaged_rows"] == 1
    assert TOKEN not in out + err + caplog.text + (tmp_path / "a.html").read_text("utf-8")
