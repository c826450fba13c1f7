import json
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.labels import GOOD, OTHER, shaped
from support.translation import write_rows

from ghirbal.errors import GhirbalError
from ghirbal.jobs.examples import Corpus


@pytest.fixture(params=["jsonl", "parquet"])
def corpus(request, tmp_path):
    def write(rows, **options):
        path = tmp_path / f"rows.{request.param}"
        if request.param == "parquet":
            pq.write_table(pa.Table.from_pylist(rows), path)
        else:
            write_rows(path, rows)
        return Corpus(path, **options)

    return write


@pytest.mark.parametrize("labels", [("Native", "machine_translated"), (0, 1), (False, True)])
def test_labels_may_be_names_numbers_or_booleans(corpus, labels):
    rows = [{"text": "نص", "label": label} for label in (*labels, None)] + [
        {"text": None, "label": labels[0]}
    ]
    examples = corpus(rows).examples()
    assert [example.translated for example in examples.rows] == [False, True]
    assert examples.skipped == {"no label or score": 1, "no text": 1}


def test_a_score_is_a_soft_target_and_is_cut_where_the_card_cuts_it(corpus):
    rows = [{"text": "نص", "mmbert_translated_score": score} for score in (0.09, 0.1, None)]
    assert [(one.translated, one.target) for one in corpus(rows).examples().rows] == [
        (False, pytest.approx(0.47, abs=0.01)),
        (True, 0.5),
    ]


def test_a_score_outside_zero_to_one_is_refused(corpus):
    with pytest.raises(GhirbalError, match="from 0 to 1"):
        corpus([{"text": "نص", "stars": 4}], score_column="stars").examples()


def test_a_native_text_counts_once_however_many_systems_translated_it(corpus):
    rows = (
        corpus([{"native": "أصل", "translated": f"ترجمة {name}", "system": name} for name in "ab"])
        .examples()
        .rows
    )
    assert [(one.translated, one.system) for one in rows] == [(False, ""), (True, "a"), (True, "b")]
    assert len({one.pair for one in rows}) == 1


def test_named_columns_may_be_nested_and_a_list_of_sources_is_no_publisher(corpus):
    rows = [
        {"body": "نص", "source": ["a", "b"], "meta": {"kind": "mt", "link": "https://www.news.example/1"}}
    ]
    named = {"column": "body", "label_column": "meta.kind"}
    assert corpus(rows, **named).examples().rows[0].publisher == ""
    assert corpus(rows, **named, publisher_column="meta.link").examples().rows[0].publisher == "news.example"
    with pytest.raises(GhirbalError, match=r"Did you mean 'meta\.link'"):
        corpus(rows, **named, publisher_column="meta.lnk").examples()


def test_a_sources_file_joins_sources_into_publishers(corpus, tmp_path):
    sources = [{"source": "a", "repo": "one/paper"}, {"source": "b", "repo": "one/paper", "train": False}]
    (tmp_path / "sources.json").write_text(json.dumps(sources))
    rows = corpus([{"text": "نص", "label": "native", "source": source} for source in "abc"]).examples().rows
    assert [(one.publisher, one.trainable) for one in rows] == [
        ("one/paper", True),
        ("one/paper", False),
        ("c", True),
    ]


def test_text_that_scores_as_translated_is_not_taken_for_native(corpus):
    skipped = Counter()
    rows = [
        {"text": f"نص {score}", "label": "sport", "mmbert_translated_score": score} for score in (0.0, 0.9)
    ]
    assert [one.text for one in corpus(rows).documents(skipped)] == ["نص 0.0"]
    assert skipped.total() == 1


def test_a_sample_is_spread_over_the_input(corpus):
    rows = corpus([{"text": "نص", "label": int(n >= 50)} for n in range(100)], sample=10).examples().rows
    assert [one.translated for one in rows] == [False] * 5 + [True] * 5


def test_a_broken_line_is_named(tmp_path):
    (tmp_path / "rows.jsonl").write_text('{"text": "a", "label": 0}\n{"text": \n')
    with pytest.raises(GhirbalError, match=r"rows\.jsonl, line 2"):
        Corpus(tmp_path).examples()


def test_examples_are_the_repaired_text_that_a_scorer_will_meet(corpus):
    rows = [{"text": shaped(GOOD), "label": "mt", "native": None, "translated": None}]
    rows += [dict.fromkeys(rows[0]) | {"native": shaped(OTHER), "translated": shaped(GOOD)}]
    assert [one.text for one in corpus(rows).examples().rows] == [GOOD, OTHER, GOOD]


def test_a_spreadsheets_export_gives_the_same_examples(tmp_path):
    table = f"My corpus\r\n\r\nBody;LABEL;Source\r\n{GOOD};0;007\r\n{OTHER}; 1; 007\r\n"
    (tmp_path / "rows.csv").write_bytes(table.encode("cp1256"))
    assert [one[:5] for one in Corpus(tmp_path).examples().rows] == [
        (GOOD, "0", False, 0, "007"),
        (OTHER, "1", True, 1, "007"),
    ]


def test_plain_text_is_native_by_file_or_by_line_and_what_was_not_read_is_named(tmp_path):
    (tmp_path / "a.txt").write_text(f"{GOOD}\n{OTHER}", "utf-8")
    assert [len(list(Corpus(tmp_path, lines=lines).documents(Counter()))) for lines in (False, True)] == [
        1,
        2,
    ]
    (tmp_path / "b.docx").write_bytes(b"PK")
    with pytest.raises(GhirbalError, match=r"b\.docx may hold rows"):
        list(Corpus(tmp_path).documents(Counter()))


def test_two_columns_of_prose_are_not_guessed_between(corpus):
    with pytest.raises(GhirbalError, match="Choose from: title, body"):
        corpus([{"title": GOOD, "body": OTHER, "label": 1}]).examples()


@pytest.mark.parametrize(
    ("names", "meanings"),
    [
        (["mt", "native"], [True, False]),
        (["human-translated", "mt", "native"], [None, True, False]),
        (["human", "gpt"], [False, True]),
    ],
)
def test_a_class_label_of_datasets_is_read_by_its_names(tmp_path, names, meanings):
    features = {"info": {"features": {"label": {"names": names, "_type": "ClassLabel"}}}}
    columns = {"text": ["نص"] * len(names), "label": range(len(names))}
    pq.write_table(pa.table(columns, metadata={"huggingface": json.dumps(features)}), tmp_path / "a.parquet")
    for sample in (None, 10):
        assert [one.translated for one in Corpus(tmp_path, sample=sample).examples().rows] == meanings


def test_addresses_without_a_scheme_have_one_publisher(corpus):
    urls = ["www.news.example/a/1", "news.example/b", "https://news.example/c"]
    rows = corpus([{"text": "نص", "label": 0, "url": url} for url in urls]).examples().rows
    assert {one.publisher for one in rows} == {"news.example"}


@pytest.mark.parametrize("step", [1, -1])
def test_json_lines_may_mix_pairs_and_labelled_texts(tmp_path, step):
    rows = [{"native": GOOD, "translated": OTHER}, {"text": f"{GOOD} {OTHER}", "label": "native"}][::step]
    assert len(Corpus(write_rows(tmp_path / "rows.jsonl", rows)).examples().rows) == 3
