import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
from support import needs
from support.files import ARTICLE, PLAIN, SHAPED, SHORT, documents, read
from support.saved import load, save

import ghirbal
from ghirbal.formats import arrow


def table(text):
    columns = {
        "text": pa.array([text, SHORT, None] * 100, pa.string_view()),
        "kind": pa.array([text, "b", "c"] * 100).dictionary_encode(),
        "messages": [[{"content": text}], [], None] * 100,
        "n": pa.array(range(300), pa.int16()),
    }
    return pa.table(columns).replace_schema_metadata({"about": "this"})


@pytest.mark.parametrize("codec", [None, "lz4", "zstd"])
@pytest.mark.parametrize(
    ("new", "opened"), [(pa.ipc.new_stream, pa.ipc.open_stream), (pa.ipc.new_file, pa.ipc.open_file)]
)
@pytest.mark.parametrize("rows_a_batch", [7, 300])
def test_kind_codec_schema_and_metadata_stay(tmp_path, monkeypatch, codec, new, opened, rows_a_batch):
    monkeypatch.setattr(arrow, "BATCH_BYTES", 20_000)
    with new(
        tmp_path / "in.arrow", table(SHAPED).schema, options=pa.ipc.IpcWriteOptions(compression=codec)
    ) as out:
        out.write_table(table(SHAPED), rows_a_batch)
    assert ghirbal.repair_files(tmp_path / "in.arrow", tmp_path / "out").repaired_fields == 300
    written = (tmp_path / "out/kept/in.arrow").read_bytes()
    kept = opened(written).read_all()
    assert kept.schema.equals(table(ARTICLE).schema, check_metadata=True)
    assert kept.to_pylist() == table(ARTICLE).to_pylist()
    assert [name for magic, name in arrow._CODECS.items() if magic in written] == [codec] * bool(codec)
    assert ghirbal.clean(tmp_path / "in.arrow", tmp_path / "clean", settings=PLAIN).dropped == 200
    assert opened((tmp_path / "clean/dropped/in.arrow").read_bytes()).read_all().num_rows == 200


def test_a_cut_off_stream_gives_up_its_whole_batches(tmp_path):
    source = save(tmp_path / "in.arrow", documents(70))
    source.write_bytes(source.read_bytes()[:-100])
    report = ghirbal.repair_files(source, tmp_path / "out")
    assert report.rows == len(load(tmp_path / "out/kept/in.arrow")) == 63
    assert "past row 63" in report.unreadable_files["in.arrow"]


@pytest.mark.parametrize("tag", [False, True])
def test_a_saved_dataset_comes_out_as_one(tmp_path, tag):
    datasets = needs("datasets")
    rows = datasets.Dataset.from_list([row | {"label": row["id"] % 2} for row in documents(20)])
    rows = rows.cast_column("label", datasets.ClassLabel(names=["a", "b"]))
    datasets.DatasetDict(train=rows, test=rows.select([1])).save_to_disk(
        tmp_path / "in", num_shards={"train": 2}
    )
    before = datasets.load_from_disk(tmp_path / "in")
    before.map(lambda row: {"id": 0})  # Leaves its cache files beside the data.
    report = ghirbal.clean(tmp_path / "in", tmp_path / "out", settings=PLAIN, tag=tag)
    assert (report.rows, report.skipped) == (21, [])
    after = datasets.load_from_disk(tmp_path / "out/kept")
    assert after.num_rows == ({"train": 20, "test": 1} if tag else {"train": 12, "test": 0})
    assert after["train"].features["label"] == rows.features["label"]
    assert after["train"]._fingerprint != before["train"]._fingerprint
    assert ghirbal.repair_files(tmp_path / "in", tmp_path / "out", overwrite=True).rows == 21


def test_a_corrupt_length_is_named(tmp_path):
    source = save(tmp_path / "in.arrow", documents(1))
    body = list(pa.ipc.MessageReader.open_stream(source.read_bytes()))[-1].body.size.to_bytes(8, "little")
    source.write_bytes(source.read_bytes().replace(body, (1 << 60).to_bytes(8, "little"), 1))
    assert "past row 0" in ghirbal.audit(source).unreadable_files["in.arrow"]


def test_views_bring_no_text_of_other_rows_along(tmp_path):
    texts = [row["text"] for row in documents(200)]
    views = pa.table(
        {
            "text": pa.array(texts, pa.string_view()),
            "more": pa.array([[t] for t in texts], pa.list_(pa.string_view())),
        }
    )
    with pa.ipc.new_file(tmp_path / "in.arrow", views.schema) as writer:
        writer.write_table(views)
    ghirbal.clean(tmp_path / "in.arrow", tmp_path / "out", settings=PLAIN)
    kept, dropped = ((tmp_path / "out" / kind / "in.arrow").read_bytes() for kind in ("kept", "dropped"))
    assert (SHORT.encode() in kept, ARTICLE.encode() in dropped) == (False, False)
    assert len(kept) < (tmp_path / "in.arrow").stat().st_size
    assert pa.ipc.open_file(kept).schema == views.schema


def test_views_that_cannot_be_parted_from_other_rows_are_read_but_not_written(tmp_path):
    turns = pa.array([[SHAPED], [SHORT]], pa.list_view(pa.string_view()))
    pyarrow.feather.write_feather(pa.table({"turns": turns}), source := tmp_path / "in.feather")
    assert ghirbal.audit(source).damaged_rows == 1
    with pytest.raises(ghirbal.GhirbalError, match=r"'turns'.*plain list"):
        ghirbal.repair_files(source, tmp_path / "out")


def test_rare_types_keep_their_rows_or_are_named(tmp_path, monkeypatch):
    monkeypatch.setattr(arrow, "BATCH_BYTES", 100)
    texts = pa.array([SHAPED, None, SHORT, ARTICLE])
    rare = {
        "text": texts.dictionary_encode("encode"),
        "views": pa.ListViewArray.from_arrays([3, 2, 1, 0], [1] * 4, texts),
        "runs": pa.RunEndEncodedArray.from_arrays([4], [SHAPED]),
    }
    with pa.ipc.new_file(tmp_path / "in.arrow", pa.table(rare).schema) as writer:
        writer.write_table(pa.table(rare))
    report = ghirbal.repair_files(tmp_path / "in.arrow", tmp_path / "out")
    assert [(one["row"], one["column"]) for one in read(tmp_path / "out/changes")] == [
        (0, "text"),
        (3, "views[]"),
    ]
    assert report.unexamined == ["runs (its type is not read)"]
    assert pa.ipc.open_file(tmp_path / "out/kept/in.arrow").read_all()["text"].to_pylist() == [
        ARTICLE,
        None,
        SHORT,
        ARTICLE,
    ]


def test_a_large_dictionary_is_not_stored_again_with_each_batch(tmp_path, monkeypatch):
    monkeypatch.setattr(arrow, "BATCH_BYTES", 50_000)
    texts = [f"{ARTICLE if index % 200 else SHORT} {index}" for index in range(2000)]
    coded = pa.table({"text": pa.array(texts).dictionary_encode()})
    with pa.ipc.new_stream(tmp_path / "in.arrow", coded.schema) as writer:
        writer.write_table(coded, 100)
    assert ghirbal.clean(tmp_path / "in.arrow", tmp_path / "out", settings=PLAIN).kept == 1990
    kept = (tmp_path / "out/kept/in.arrow").read_bytes()
    assert (len(kept) < 1.1 * (tmp_path / "in.arrow").stat().st_size, SHORT.encode() in kept) == (True, False)


def test_repaired_categories_fit_their_index_type(tmp_path, monkeypatch):
    monkeypatch.setattr(arrow, "BATCH_BYTES", 50_000)
    labels = [*(f"{SHAPED} {index}" for index in range(100)), *[SHORT] * 100_000]
    coded = pa.table(
        {"label": pa.array(labels).dictionary_encode().cast(pa.dictionary(pa.int8(), pa.string()))}
    )
    with pa.ipc.new_file(tmp_path / "in.feather", coded.schema) as writer:
        writer.write_table(coded, 30_000)
    assert ghirbal.repair_files(tmp_path / "in.feather", tmp_path / "out").repaired == 100
    kept = [row["label"] for row in load(tmp_path / "out/kept/in.feather")]
    assert kept == [label.replace(SHAPED, ARTICLE) for label in labels]


def test_a_column_of_compressed_blobs_is_no_compression(tmp_path):
    source = save(
        tmp_path / "in.arrow", [{"blob": pa.compress(b"x" * 99, "zstd", asbytes=True), "text": SHAPED}]
    )
    assert ghirbal.audit(source).damaged_rows == 1


def ordered(values):
    levels = sorted(set(values))
    return pa.DictionaryArray.from_arrays(list(map(levels.index, values)), levels, ordered=True)


@pytest.mark.parametrize("tag", [False, True])
@pytest.mark.parametrize("sound", [ARTICLE, "ذهب الولد إلى السوق"])
@pytest.mark.parametrize("ending", ["parquet", "feather"])
def test_an_ordered_dictionary_holds_nothing_dropped_or_masked(tmp_path, monkeypatch, ending, sound, tag):
    monkeypatch.setattr(arrow, "BATCH_BYTES", 100)
    texts = [sound, sound, f"{sound} a@b.com", SHORT]
    notes = ordered([f"note {row} {'x' * 60}" for row in range(4)])
    rows, source = pa.table({"text": ordered(texts), "note": notes}), tmp_path / f"in.{ending}"
    if ending == "parquet":
        pq.write_table(rows, source, row_group_size=2, compression="none")
    else:
        pyarrow.feather.write_feather(rows, source, chunksize=2, compression="uncompressed")
    ghirbal.clean(source, tmp_path / "out", settings=PLAIN | {"mask": True, "min_words": 4}, tag=tag)
    written = tmp_path / "out/kept" / source.name
    kept = pq.read_table(written) if ending == "parquet" else pyarrow.feather.read_table(written)
    assert kept["text"].to_pylist() == [sound, sound, f"{sound} [EMAIL]", *[SHORT] * tag]
    assert kept["text"].type.ordered
    stored = [value.encode() in written.read_bytes() for value in ("a@b.com", SHORT, "note 3")]
    assert stored == [False, tag, tag]


def test_an_enum_is_refused_unless_it_is_a_scale(tmp_path):
    polars = needs("polars")
    grades = polars.Series(["high", "low"], dtype=polars.Enum(["low", "mid", "high"]))
    frame = polars.DataFrame({"text": [ARTICLE, SHORT], "grade": grades})
    frame.write_ipc(tmp_path / "scale.arrow")
    ghirbal.clean(tmp_path / "scale.arrow", tmp_path / "scale", settings=PLAIN)
    assert polars.read_ipc(tmp_path / "scale/kept/scale.arrow").equals(frame[:1])
    frame.with_columns(title=frame["text"].cast(polars.Enum([ARTICLE, SHORT]))).write_ipc(
        tmp_path / "in.arrow"
    )
    with pytest.raises(ghirbal.GhirbalError, match="'title' is a Polars Enum"):
        ghirbal.clean(tmp_path / "in.arrow", tmp_path / "out", settings=PLAIN)
