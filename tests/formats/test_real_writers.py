"""Files as pandas, DuckDB, Spark and Delta Lake write them, read back with the same tools."""

import shutil
from pathlib import Path

import pyarrow as pa
import pytest
from support import needs
from support.files import ARTICLE, PLAIN, SHAPED, SHORT, cli, content, documents, write

import ghirbal

TEXTS = [SHAPED, SHORT, ARTICLE]


@pytest.fixture
def pandas():
    return needs("pandas")


@pytest.mark.parametrize("name", ["id", None])
@pytest.mark.parametrize("ending", ["parquet", "feather"])
def test_an_index_of_consecutive_ids_outlasts_a_dropped_row(pandas, tmp_path, name, ending):
    frame = pandas.DataFrame({"text": TEXTS}, pandas.RangeIndex(1001, 1007, 2, name=name))
    getattr(frame, f"to_{ending}")(tmp_path / f"in.{ending}")
    ghirbal.clean(tmp_path / f"in.{ending}", tmp_path / "out", settings=PLAIN)
    cleaned = (
        getattr(pandas, f"read_{ending}")(tmp_path / f"out/{kind}/in.{ending}")
        for kind in ("kept", "dropped")
    )
    for kept, dropped in cleaned, (part.to_pandas() for part in ghirbal.sift(frame, settings=PLAIN)):
        assert (list(kept.index), list(dropped.index), kept.index.name) == ([1001, 1005], [1003], name)
        assert list(kept.columns) == ["text"]


def test_an_index_that_only_counts_rows_adds_no_column(pandas, tmp_path):
    frame = pandas.DataFrame({"text": TEXTS * 2})
    (tmp_path / "in").mkdir()
    frame[:3].to_parquet(tmp_path / "in/train.parquet")
    frame[3:].to_parquet(tmp_path / "in/test.parquet")
    ghirbal.clean(tmp_path / "in", tmp_path / "out", settings=PLAIN)
    assert [pa.parquet.read_schema(path).names for path in (tmp_path / "out/kept").iterdir()] == [
        ["text"]
    ] * 2


def test_each_part_of_a_repaired_file_has_its_part_of_the_index(pandas, tmp_path, monkeypatch):
    monkeypatch.setattr("ghirbal.run.plan.SMALLEST_PART", 1000)
    frame = pandas.DataFrame(documents(100), pandas.RangeIndex(500, 600, name="key"))
    frame.to_parquet(tmp_path / "in.parquet", row_group_size=10)
    assert ghirbal.repair_files(tmp_path / "in.parquet", tmp_path / "out", jobs=1).shards > 1
    parts = map(pandas.read_parquet, sorted((tmp_path / "out/kept").iterdir()))
    assert pandas.concat(parts).index.equals(frame.index)


@pytest.mark.parametrize("columns", [["id", "text"], ["text", "id"], ["text"]])
def test_a_tsv_of_pandas_with_line_breaks_and_tabs_in_its_cells(pandas, tmp_path, columns):
    texts = [f"{SHAPED}\n{SHORT}\t{SHORT}", f"{SHORT}\t{SHORT}\n{SHORT}\t{SHORT}", f'{SHORT} "{SHORT}"']
    frame = pandas.DataFrame({"id": range(3), "text": texts})[columns]
    frame.to_csv(tmp_path / "in.tsv", sep="\t", index=False)
    assert ghirbal.repair_files(tmp_path / "in.tsv", tmp_path / "out").rows == 3
    repaired = pandas.read_csv(tmp_path / "out/kept/in.tsv", sep="\t")
    assert list(repaired["text"]) == [text.replace(SHAPED, ARTICLE) for text in texts]


def test_the_backslashes_of_spark(tmp_path):
    """Spark 4 wrote the file with its default options, from model-written rows."""
    source = Path(shutil.copy(Path(__file__).with_name("spark.csv"), tmp_path))
    report = ghirbal.repair_files(source, tmp_path / "out")
    assert (report.rows, report.repaired, report.exit_code) == (6, 5, 0)
    assert content(tmp_path / "out/kept/spark.csv") == source.read_bytes().replace(
        SHAPED.encode(), ARTICLE.encode()
    )


@pytest.mark.parametrize("value", ["interval 3 day", "'12:00:00+02'::timetz", "{'a': 1}::variant", "uuid()"])
def test_a_type_of_duckdb_stays_or_is_refused(tmp_path, value):
    sql = needs("duckdb").sql
    sql(f"copy (select '{SHAPED}' as text, {value} as other) to '{tmp_path}/in.parquet'")
    done = cli("repair", tmp_path / "in.parquet", "-o", tmp_path / "out")
    if value.startswith(("interval", "{")) or ("timetz" in value and pa.__version__ < "23"):
        assert (
            done.returncode,
            "in.parquet: pyarrow cannot write the type of the column 'other'" in done.stderr,
        ) == (2, True)
        assert not (tmp_path / "out/kept").exists()
    else:
        before, after = (
            sql(f"select other from '{tmp_path / name}'").types
            for name in ("in.parquet", "out/kept/in.parquet")
        )
        assert before == after


@pytest.mark.parametrize("address", ["", "table", "table/part=0", "table/**/*.parquet"])
def test_a_delta_table_is_refused(tmp_path, address):
    deltalake = needs("deltalake")
    rows = pa.Table.from_pylist([row | {"part": 0} for row in documents(100)])
    deltalake.write_deltalake(tmp_path / "table", rows, partition_by="part")
    deltalake.DeltaTable(tmp_path / "table").delete("id < 10")
    with pytest.raises(ghirbal.GhirbalError, match="table of Delta Lake, whose files hold deleted rows"):
        ghirbal.audit(f"{tmp_path}/{address}")


@pytest.mark.parametrize(
    ("kind", "mark", "data"),
    [
        ("Iceberg", "metadata/00001-a.metadata.json", "data/day=1/a.parquet"),
        ("Hudi", ".hoodie/hoodie.properties", "2024/05/01/a.parquet"),
    ],
)
def test_other_tables_with_a_log_are_refused(tmp_path, kind, mark, data):
    write(tmp_path / mark, b"{}")
    for address in tmp_path, write(tmp_path / data, documents(5)).parent:
        with pytest.raises(ghirbal.GhirbalError, match=kind):
            ghirbal.audit(address)
