from itertools import combinations

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from support import needs

from ghirbal.errors import GhirbalError
from ghirbal.mt.examples import Example
from ghirbal.mt.split import split


@pytest.fixture(autouse=True, scope="module")
def _scipy():
    needs("scipy")


def example(text, translated, publisher="", pair=""):
    return Example(
        str(text), "mt" if translated else "native", translated, float(translated), publisher, pair
    )


ROWS = st.tuples(
    st.integers(0, 200), st.booleans(), st.sampled_from("abcdefghijkl"), st.sampled_from([*[""] * 9, *"xyz"])
)


@given(st.lists(ROWS, min_size=12, max_size=60), st.integers(0, 9))
def test_no_publisher_pair_or_text_straddles_a_split(rows, seed):
    examples = [example(*row) for row in rows]
    try:
        made = split(examples, 0.2, seed)
    except GhirbalError:
        assume(False)
    assume(made.by_publisher)
    sides = (made.train, made.calibration, made.test)
    for one, other in combinations(sides, 2):
        for key in ("publisher", "pair", "text"):
            assert not {getattr(row, key) for row in one} & {getattr(row, key) for row in other} - {""}
    assert sum(map(len, sides)) == len({row.text for row in examples})
    assert {row.translated for row in made.train} == {False, True}
    assert not all(row.translated for row in made.calibration)
    assert split(examples[::-1], 0.2, seed) == made


def test_pairs_of_one_publisher_are_split_by_pair_at_the_share_asked_for():
    made = split(
        [example((n, kind), kind, "only", str(n)) for n in range(100) for kind in (False, True)], 0.2, 0
    )
    assert (made.by_publisher, len(made.train), len(made.calibration), len(made.test)) == (False, 120, 40, 40)


def test_one_native_publisher_cannot_give_a_held_out_threshold():
    with pytest.raises(GhirbalError, match="--publisher-column"):
        split([example(n, n % 2 == 1, "ab"[n % 2]) for n in range(20)], 0.2, 0)
