import io
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import needs
from support.filtering import DEMO, NEWS

import ghirbal
from ghirbal import arrays

DAMAGED = DEMO["pasted-ligature"]
TEXTS = [NEWS, None, DAMAGED, "\ufefb", NEWS]
DECISIONS = ["kept", "too_little_arabic", "kept", "too_little_arabic", "kept"]
CODED = pa.dictionary(pa.int8(), pa.string())
KINDS = [
    pa.string(),
    pa.large_string(),
    pa.string_view(),
    CODED,
    pa.dictionary(pa.int32(), pa.large_string()),
]


@pytest.mark.parametrize("kind", KINDS, ids=str)
@pytest.mark.parametrize("layout", ["whole", "sliced", "chunked"])
def test_every_kind_of_text_column(kind, layout):
    column = {
        "whole": pa.array(TEXTS).cast(kind),
        "sliced": pa.array(["x", None, "y", *TEXTS, "z"]).cast(kind).slice(3, len(TEXTS)),
        "chunked": pa.chunked_array([TEXTS[:2], [], TEXTS[2:]], pa.string()).cast(kind),
    }[layout]
    schema = pa.schema(
        [pa.field("id", pa.int16(), False), pa.field("text", kind, metadata={"a": "b"})], {"k": "v"}
    )
    sifted = ghirbal.sift(pa.table([pa.array(range(5), pa.int16()), column], schema=schema))
    kept, dropped = sifted
    assert sifted.decisions.to_pylist() == DECISIONS
    assert kept.to_pydict() == {"id": [0, 2, 4], "text": [NEWS, ghirbal.repair(DAMAGED), NEWS]}
    assert dropped.to_pydict() == {
        "id": [1, 3],
        "text": [None, "\ufefb"],
        "ghirbal_decision": DECISIONS[1::2],
    }
    assert sifted.texts.to_pylist() == [text and ghirbal.repair(text) for text in TEXTS]
    assert kept.schema.equals(schema, check_metadata=True)
    assert dropped.schema.remove(2).equals(schema, check_metadata=True)


@pytest.mark.parametrize(
    "column",
    [pa.nulls(2), pa.array([None] * 2, CODED), pa.array([], pa.string()), pa.chunked_array([], pa.string())],
)
def test_columns_with_no_text(column):
    sifted = ghirbal.sift({"text": column})
    assert (len(sifted.kept), sifted.counts["too_little_arabic"]) == (0, len(column))


def test_bytes_under_a_null_are_not_read():
    _, offsets, data = pa.array([NEWS]).buffers()
    hidden = pa.Array.from_buffers(pa.string(), 1, [pa.py_buffer(b"\0"), offsets, data])
    assert ghirbal.sift({"text": hidden}).counts["too_little_arabic"] == 1


def test_offsets_that_leave_the_data_are_refused():
    buffers = [None, pa.py_buffer(np.array([0, 1 << 20, 2], np.int32)), pa.py_buffer(b"ab")]
    with pytest.raises(ghirbal.GhirbalError, match="corrupt"):
        arrays.utf8(pa.Array.from_buffers(pa.string(), 2, buffers))


@pytest.mark.parametrize("maker", ["batch", "dict", "pandas", "polars"])
def test_anything_that_makes_a_table(maker):
    data = {"body": TEXTS}
    if maker != "dict":
        data = pa.record_batch(data) if maker == "batch" else needs(maker).DataFrame(data)
    assert ghirbal.sift(data, "body").decisions.to_pylist() == DECISIONS


def test_dropped_rows_can_be_sifted_again():
    again = ghirbal.sift(ghirbal.sift({"text": TEXTS}).dropped, settings={"min_words": 0})
    assert again.dropped.to_pydict()["ghirbal_decision"] == ["garbled"]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ({"Text": ["a"]}, {}, "Did you mean 'Text'"),
        ({"text": [1]}, {}, "holds int64"),
        ({"text": ["a"], "s": ["high"]}, {"score_column": "s"}, "must be numbers"),
        ({"text": ["a"]}, {"score_column": "s"}, "no column 's'"),
        (pa.table([["a"], ["b"]], names=["text", "text"]), {}, "2 columns"),
        (["a"], {}, "cannot make a table of this list"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(ghirbal.GhirbalError, match=message):
        ghirbal.sift(data, **options)


def test_judge_takes_one_text():
    with pytest.raises(TypeError, match="use sift"):
        ghirbal.judge([NEWS])
    assert ghirbal.judge(NEWS + "\ud800").text == NEWS + "\ud800"


@pytest.mark.parametrize(
    "column",
    [pa.array([9, None, 1], kind) for kind in (pa.float32(), pa.float64(), pa.int8())]
    + [pa.array([Decimal(9), None, Decimal(1)]), pa.array([9.0, None, 1.0]).dictionary_encode()],
)
def test_scores_of_any_numeric_type(column):
    np.testing.assert_array_equal(arrays.scores(pa.chunked_array([column.slice(1)])), [np.nan, 1])


class Recorder:
    name, fingerprint, threshold, heavy = "recorder", "0", 0.7, False

    def score(self, texts):
        self.texts = texts.to_pylist()
        return np.array([0.69, 0.7, np.nan])


@pytest.mark.parametrize("builtin", [True, False])
def test_a_scorer_can_be_spared_the_rows_that_plainly_read_as_native(builtin):
    foreign, short, scorer = DEMO["translated-by-builtin"], " ".join(NEWS.split()[:15]), Recorder()
    settings = {"scorer_only_unsure": True, "builtin_scorer": builtin, "builtin_threshold": 1, "min_words": 3}
    ghirbal.sift({"text": [NEWS, foreign, short, foreign]}, scorer=scorer, settings=settings)
    assert scorer.texts == [foreign, short, foreign]


def test_a_scorer_sees_only_repaired_rows_that_the_rules_passed():
    scorer = Recorder()
    sifted = ghirbal.sift({"text": TEXTS}, scorer=scorer)
    assert scorer.texts == [NEWS, ghirbal.repair(DAMAGED), NEWS]
    assert sifted.decisions.to_pylist()[::2] == ["kept", "translated", "kept"]
    assert sifted.assessment.flagged["scorer"].nonzero()[0].tolist() == [2]
    assert (
        ghirbal.sift({"text": TEXTS}, scorer=scorer, settings={"scorer_threshold": 0.5}).counts["translated"]
        == 2
    )


def awkward_table():
    words = [None if row == 4 else f"word-{row}" for row in range(8)]
    columns = {
        "view": pa.array(words, pa.string_view()),
        "views": pa.array([[word] * 2 for word in words], pa.list_(pa.string_view())),
        "coded": pa.array(words, CODED),
        "list": pa.array([word and [word] for word in words], pa.list_(CODED)),
        "struct": pa.array(
            [word and {"a": word, "n": 1} for word in words], pa.struct({"a": CODED, "n": pa.int8()})
        ),
        "map": pa.array([word and [("k", word)] for word in words], pa.map_(pa.string(), CODED)),
        "long": [word and word * 10_000 for word in words],
    }
    table = pa.table(columns)
    return pa.concat_tables([table.slice(1, 3), table.slice(4)])


@given(st.lists(st.booleans(), min_size=7, max_size=7))
def test_taking_rows_keeps_every_type_and_leaves_no_trace_of_the_others(mask):
    table = awkward_table()
    taken = arrays.take_rows(table, np.array(mask))
    taken.validate(full=True)
    assert taken.schema == table.schema
    assert taken.to_pylist() == [row for row, wanted in zip(table.to_pylist(), mask, strict=True) if wanted]
    written = io.BytesIO()
    pq.write_table(taken, written, compression="none")
    stored = {word for word in table["view"].to_pylist() if word and word.encode() in written.getvalue()}
    assert stored == set(taken["view"].to_pylist()) - {None}


def test_a_few_rows_do_not_hold_their_whole_batch_in_memory():
    table = pa.table({"text": [NEWS * 100] * 100})
    assert arrays.take_rows(table, np.arange(100) == 7).get_total_buffer_size() < table.nbytes / 10


def test_an_ordered_dictionary_keeps_its_whole_scale():
    column = pa.DictionaryArray.from_arrays([2, 1, 0], ["low", "mid", "high"], ordered=True)
    taken = arrays.take_rows(pa.table({"level": column}), np.array([True, False, True]))
    assert taken["level"].chunk(0).dictionary.to_pylist() == ["low", "mid", "high"]


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.string_view(), CODED])
@pytest.mark.parametrize("step", [2, 3000])
def test_many_repairs_and_few_land_in_their_own_rows(kind, step):
    rows = [DAMAGED if row % step == 0 else [None, NEWS][row % 3 > 0] for row in range(3001)]
    chunks = [pa.array(["before", *part], kind)[1:] for part in (rows[:7], rows[7:])]
    texts = ghirbal.sift({"text": pa.chunked_array(chunks)}).texts
    repaired = ghirbal.repair(DAMAGED)
    assert (texts.type, texts.to_pylist()) == (kind, [repaired if row == DAMAGED else row for row in rows])
