import datetime as dt
import json
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.files import ARTICLE, PLAIN, SHAPED, SHORT, documents, read, write
from support.labels import shaped

import ghirbal
from ghirbal.formats.tables import OLD_ARROW
from ghirbal.jobs.inputs import resolve

TEXTS = [ARTICLE, SHORT, SHAPED, None, ""]
TEXT_TYPES = [pa.string(), pa.large_string(), pa.string_view(), pa.dictionary(pa.int32(), pa.string())]


def cleaned(tmp_path, table, exit_code=0, **options):
    source = write(tmp_path / "in.parquet", table, **options)
    report = ghirbal.clean(source, tmp_path / "out", settings=PLAIN)
    assert report.exit_code == exit_code
    return source, tmp_path / "out/kept/in.parquet", tmp_path / "out/dropped/in.parquet"


@pytest.mark.parametrize("type_", TEXT_TYPES, ids=str)
def test_each_kind_of_text_column_keeps_its_type_and_its_nulls(tmp_path, type_):
    _, kept, dropped = cleaned(tmp_path, pa.table({"text": pa.array(TEXTS, type_)}))
    assert pq.read_table(kept).schema.field("text").type == type_
    assert pq.read_table(kept)["text"].to_pylist() == [ARTICLE, ARTICLE]
    assert pq.read_table(dropped).to_pylist() == [
        {"text": text, "ghirbal_decision": "too_little_arabic"} for text in (SHORT, None, "")
    ]


def test_every_other_column_and_all_metadata_survive(tmp_path):
    def five(value, type_):
        return pa.array([value, value, None, value, value], type_)

    table = pa.table(
        {
            "small": five(7, pa.int8()),
            "huge": five(2**64 - 1, pa.uint64()),
            "single": five(0.5, pa.float32()),
            "text": TEXTS,
            "price": five(Decimal("1.10"), pa.decimal128(5, 2)),
            "when": five(dt.datetime(2020, 1, 2), pa.timestamp("s", "Asia/Riyadh")),
            "nanos": five(123456789, pa.timestamp("ns")),
            "day": five(dt.date(2020, 1, 2), pa.date64()),
            "blob": five(b"\xff\x00", pa.binary()),
            "view": five("a" * 40, pa.string_view()),
            "nested": five([{"a": "x"}], pa.list_(pa.struct([("a", pa.string())]))),
            "inner_view": five({"a": "b" * 40}, pa.struct([("a", pa.string_view())])),
            "views": five(["b" * 40], pa.list_(pa.string_view())),
            "map": five([("k", 1)], pa.map_(pa.string(), pa.int32())),
            "nothing": pa.nulls(5),
        },
        metadata={"huggingface": '{"info": {}}', "mine": b"\xff"},
    )
    table = table.cast(table.schema.set(0, table.field(0).with_metadata({"unit": "kg"})))
    source, kept, dropped = cleaned(tmp_path, table)
    as_read = pq.read_table(source)
    assert pq.read_schema(kept).equals(as_read.schema, check_metadata=True)
    assert pq.read_schema(dropped).metadata == as_read.schema.metadata
    expected = pa.concat_tables([as_read.slice(0, 1), as_read.slice(2, 1)])
    assert pq.read_table(kept).drop_columns("text").equals(expected.drop_columns("text"))


@pytest.mark.parametrize("nested", [False, True])
def test_dropped_values_do_not_stay_in_a_dictionary(tmp_path, nested):
    labels = pa.array(["public", "SECRET"]).dictionary_encode()
    column = pa.ListArray.from_arrays([0, 1, 2], labels) if nested else labels
    _, kept, _ = cleaned(tmp_path, pa.table({"text": [ARTICLE, SHORT], "label": column}), compression="none")
    assert b"public" in kept.read_bytes()
    assert b"SECRET" not in kept.read_bytes()


@pytest.mark.parametrize("codec", ["none", "snappy", "gzip", "zstd", "lz4", "brotli"])
def test_output_has_the_codec_of_the_input_and_a_page_index(tmp_path, codec):
    source, kept, _ = cleaned(tmp_path, documents(10), compression=codec)
    before, after = (pq.read_metadata(path).row_group(0).column(1) for path in (source, kept))
    assert after.compression == before.compression
    assert after.has_offset_index


def test_small_row_groups_are_gathered(tmp_path):
    _, kept, _ = cleaned(tmp_path, documents(100), row_group_size=2)
    assert pq.read_metadata(kept).num_row_groups == 1
    assert [row["id"] for row in read(kept.parent)] == [n for n in range(100) if n % 5 in (0, 2, 4)]


@pytest.mark.parametrize(
    ("unit", "ticks"),
    [("us", -40_077_000_000_000_000), ("us", 253_402_214_400_000_000), ("ns", 1_600_000_000_123_456_789)],
)
def test_int96_keeps_the_years_700_and_9999_and_nanoseconds(tmp_path, unit, ticks):
    if ticks < 0 and OLD_ARROW:
        pytest.skip("This pyarrow cannot write the input.")
    table = pa.table({"text": [ARTICLE], "at": pa.array([ticks], pa.timestamp(unit))})
    _, kept, _ = cleaned(tmp_path, table, use_deprecated_int96_timestamps=True, store_schema=False)
    assert pq.read_table(kept, coerce_int96_timestamp_unit=unit)["at"].cast(pa.int64()).to_pylist() == [ticks]


def test_invalid_utf8_is_judged_and_written_as_it_came(tmp_path):
    raw = [ARTICLE.encode() + b" \xd8", b"\xf0\x9f"]
    _, kept, dropped = cleaned(tmp_path, pa.table({"text": pa.array(raw).view(pa.string())}), exit_code=2)
    written = [pq.read_table(path)["text"].chunk(0).view(pa.binary()).to_pylist() for path in (kept, dropped)]
    assert written == [raw[:1], raw[1:]]


def test_a_file_without_rows_keeps_its_schema(tmp_path):
    table = pa.Table.from_pylist(documents(1)).slice(0, 0)
    _, kept, dropped = cleaned(tmp_path, table)
    assert pq.read_table(kept).equals(table)
    assert not dropped.exists()


def test_batches_are_sized_by_bytes(tmp_path):
    write(tmp_path / "in.parquet", [{"text": f"{n} {ARTICLE * 3000}"} for n in range(20)])
    with resolve(tmp_path).sources[0].open() as reader:
        assert [len(block) for block in reader.read()] == [7, 7, 6]


def test_batches_of_rows_that_repeat_are_sized_by_their_decoded_bytes(tmp_path):
    write(tmp_path / "in.parquet", pa.table({"text": [ARTICLE * 100] * 2000}))
    with resolve(tmp_path).sources[0].open() as reader:
        assert max(block.data.nbytes for block in reader.read()) < 9 << 20


def test_a_corrupt_row_group_costs_its_own_rows_only(tmp_path):
    source = write(tmp_path / "in.parquet", documents(30), row_group_size=10, compression="zstd")
    data = bytearray(source.read_bytes())
    start = pq.read_metadata(source).row_group(1).column(1).dictionary_page_offset
    data[start : start + 60] = b"\xff" * 60
    source.write_bytes(data)
    report = ghirbal.clean(source, tmp_path / "out", settings=PLAIN)
    assert (report.rows, report.kept, report.dropped, report.unreadable) == (30, 12, 8, 10)
    assert report.problems[0]["place"] == "rows 10 to 19"
    assert (tmp_path / "out/unreadable/in.parquet.corrupt").read_bytes() == data


NESTED = {
    "list": (pa.list_(pa.string()), lambda text: ["x", None, text]),
    "large": (pa.large_list(pa.large_string()), lambda text: [text, text]),
    "fixed": (pa.list_(pa.string(), 2), lambda text: ["x", text]),
    "struct": (pa.struct([("n", pa.int8()), ("s", pa.string_view())]), lambda text: {"n": 1, "s": text}),
    "map": (pa.map_(pa.string(), pa.string()), lambda text: [(SHAPED, text)]),
    "dictionary": (pa.list_(pa.dictionary(pa.int32(), pa.string())), lambda text: [text, "x"]),
    "deep": (
        pa.list_(pa.struct([("a", pa.list_(pa.string()))])),
        lambda text: [None, {"a": None}, {"a": [text]}],
    ),
}


@pytest.mark.parametrize("name", NESTED)
def test_repair_reaches_nested_text_and_moves_nothing(tmp_path, name):
    if name == "fixed" and OLD_ARROW:
        pytest.skip("This pyarrow cannot write the input.")
    type_, wrap = NESTED[name]

    def table(text):
        return pa.table({"c": pa.array([wrap(SHORT), None, wrap(text), wrap(None), wrap(text)], type_)})

    source = write(tmp_path / "in.parquet", table(SHAPED))
    report = ghirbal.repair_files(source, tmp_path / "out")
    kept = pq.read_table(tmp_path / "out/kept/in.parquet")
    assert kept.schema == pq.read_schema(source)
    assert kept.to_pylist() == table(ARTICLE).to_pylist()
    assert report.repaired == 2
    assert {change["row"] for change in read(tmp_path / "out/changes")} == {2, 4}
    assert ghirbal.audit(source, sample=2).rows == 2


def test_views_inside_a_struct_are_written_at_any_length(tmp_path):
    table = pa.table({"text": [ARTICLE, SHORT] * 1500, "s": [{"a": str(n)} for n in range(3000)]})
    table = table.cast(table.schema.set(1, pa.field("s", pa.struct([("a", pa.string_view())]))))
    source, kept, _ = cleaned(tmp_path, table, write_batch_size=3000)
    assert pq.read_schema(kept).equals(pq.read_schema(source), check_metadata=True)
    assert pq.read_table(kept).to_pylist() == table.to_pylist()[::2]


def test_row_groups_with_other_categories_are_not_merged_past_their_index_type(tmp_path):
    schema = pa.schema([("text", pa.string()), ("site", pa.dictionary(pa.int8(), pa.string()))])
    sites = [f"site {n}" for n in range(200)]
    with pq.ParquetWriter(tmp_path / "in.parquet", schema) as writer:
        for half in (sites[:100], sites[100:]):
            writer.write_table(pa.table({"text": [ARTICLE] * 100, "site": half}, schema))
    ghirbal.clean(tmp_path / "in.parquet", tmp_path / "out", settings=PLAIN)
    assert [row["site"] for row in read(tmp_path / "out/kept")] == sites


def test_an_ordered_dictionary_keeps_its_scale(tmp_path):
    scale = ["low", shaped(SHORT), "high"]
    grades = pa.DictionaryArray.from_arrays([2] * 100 + [1, 0], scale, ordered=True)
    source, kept, _ = cleaned(
        tmp_path, pa.table({"text": [ARTICLE] * 100 + [SHORT, ARTICLE], "grade": grades})
    )
    assert ghirbal.repair_files(source, tmp_path / "repaired").spared_keys == {"grade": 1}
    for path in (kept, tmp_path / "repaired/kept/in.parquet"):
        assert pq.read_table(path)["grade"].chunk(0).dictionary.to_pylist() == scale


def test_a_page_that_fails_its_checksum_is_unreadable(tmp_path):
    options = {"write_page_checksum": True, "compression": "none", "write_statistics": False}
    source = write(tmp_path / "in.parquet", [{"text": f"{ARTICLE} abc"}], **options)
    source.write_bytes(source.read_bytes().replace(b"abc", b"abd"))
    assert ghirbal.audit(source).unreadable == 1


def test_columns_of_json_documents_are_repaired_inside(tmp_path):
    def table(text):
        documents = [
            None,
            json.dumps(text),
            json.dumps({"n": 1.5, "a": ["x", text], "url": SHAPED}, indent=1),
        ]
        column = pa.array(documents, pa.json_())
        return pa.table({"j": column, "list": pa.ListArray.from_arrays([0, 0, 0, 3], column)})

    source = write(tmp_path / "in.parquet", table(SHAPED))
    assert ghirbal.audit(source).columns["list[].a[]"]["damaged_rows"] == 1
    ghirbal.repair_files(source, tmp_path / "out")
    assert read(tmp_path / "out/kept") == table(ARTICLE).to_pylist()


@pytest.mark.parametrize("encoding", ["utf-8", "cp1256", "utf-16"])
def test_a_binary_column_of_text_is_not_called_clean(tmp_path, encoding):
    rows = [{"id": "a", "body": ARTICLE.encode(encoding), "image": b"\x89PNG\r\n\x1a\n\0\0"}]
    report = ghirbal.audit(source := write(tmp_path / "in.parquet", rows))
    assert (report.unexamined, report.exit_code) == (["body (its type is not read)"], 2)
    assert "No damage found" not in report.verdict
    assert ghirbal.audit(source, columns="id").exit_code == 0


def test_a_batch_with_nothing_dropped_does_not_carry_the_categories_of_dropped_rows(tmp_path):
    rows = {"text": [ARTICLE] * 300 + ["x"], "site": pa.array(["a"] * 300 + ["dropped"]).dictionary_encode()}
    ghirbal.clean(write(tmp_path / "in.parquet", pa.table(rows)), tmp_path / "out", settings=PLAIN)
    sites = pq.read_table(tmp_path / "out/kept/in.parquet")["site"]
    assert [chunk.dictionary.to_pylist() for chunk in sites.chunks] == [["a"]]
