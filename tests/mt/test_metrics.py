import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import needs

from ghirbal.mt.examples import Example
from ghirbal.mt.metrics import measure, threshold_for


def examples(kinds, publishers=None):
    return [
        Example(
            f"text {n}",
            "mt" if kind else "native",
            bool(kind),
            float(kind),
            publishers[n] if publishers else "",
        )
        for n, kind in enumerate(kinds)
    ]


@given(st.lists(st.floats(0, 1), min_size=1), st.floats(0, 0.9))
def test_the_threshold_is_the_lowest_that_keeps_to_the_rate(scores, rate):
    scores = np.array(scores)
    threshold = threshold_for(scores, rate)
    assert (scores >= threshold).mean() <= rate + 1e-9
    assert (scores >= np.nextafter(threshold, -1)).mean() > rate


def test_figures_agree_with_scikit_learn():
    reference = needs("sklearn.metrics")
    draw = np.random.default_rng(0)
    kinds = draw.integers(2, size=4000)
    scores = 1 / (1 + np.exp(-draw.normal(4 * kinds - 2)))
    overall = measure(examples(kinds), scores, 0.6)["overall"]
    false, true, _ = reference.roc_curve(kinds, scores, drop_intermediate=False)
    expected = {
        "accuracy": reference.accuracy_score(kinds, scores >= 0.6),
        "f1": reference.f1_score(kinds, scores >= 0.6),
        "recall": reference.recall_score(kinds, scores >= 0.6),
        "false_positives": 1 - reference.recall_score(kinds, scores >= 0.6, pos_label=0),
        "recall_at_target": true[false <= 0.003].max(),
    }
    for name, value in expected.items():
        assert overall[name]["value"] == pytest.approx(value)
        assert overall[name]["low"] < value < overall[name]["high"]


def test_a_count_of_zero_is_not_certainty_and_an_abstention_is_a_miss():
    overall = measure(examples([0] * 100 + [1] * 2), np.array([0.0] * 100 + [1.0, np.nan]), 0.5)["overall"]
    assert overall["false_positives"] == {"value": 0, "low": 0, "high": pytest.approx(0.037, abs=0.001)}
    assert (overall["recall"]["value"], overall["abstained"]) == (0.5, 1)


def test_misses_that_cluster_by_publisher_widen_the_interval():
    scores = np.repeat([0.0, 1.0], 200)
    clustered, spread = (
        measure(examples([1] * 400, [str(publisher(n)) for n in range(400)]), scores, 0.5)["overall"][
            "recall"
        ]
        for publisher in (lambda n: n // 50, lambda n: n % 8)
    )
    assert clustered["high"] - clustered["low"] > 4 * (spread["high"] - spread["low"])


def test_a_column_of_addresses_is_broken_down_by_its_largest_groups_only():
    rows = [row._replace(source=f"page {min(n, 1500)}") for n, row in enumerate(examples([0, 1] * 1000))]
    report = measure(rows, np.zeros(len(rows)), 0.5)
    assert (len(report["by"]["source"]), report["omitted_groups"]) == (1000, {"source": 501})
    assert (report["by"]["source"]["page 1500"]["native"], report["overall"]["native"]) == (250, 1000)
