"""`repair` and `scan` on what a data frame's column really holds."""

import math
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.damaged import texts
from support.labels import GOOD, shaped

import ghirbal
from ghirbal import damage, screen


@pytest.mark.parametrize("missing", [None, math.nan])
def test_a_missing_value_stays_missing(missing):
    assert ghirbal.repair(missing) is missing
    assert ghirbal.scan(missing) == []


@pytest.mark.parametrize("dtype", [None, object, "string", "string[pyarrow]"])
def test_a_pandas_column_with_gaps_can_be_mapped(dtype):
    pandas = pytest.importorskip("pandas")
    column = pandas.Series([shaped(GOOD), None, math.nan], dtype=dtype)
    repaired = column.map(ghirbal.repair)
    assert (repaired[0], repaired.isna().tolist()) == (GOOD, [False, True, True])
    assert column.map(ghirbal.scan).map(len).tolist() == [1, 0, 0]


@pytest.mark.parametrize("function", [ghirbal.repair, ghirbal.scan])
@pytest.mark.parametrize("value", [b"text", 7, 1.5, [GOOD]])
def test_anything_else_is_refused_by_its_type(function, value):
    with pytest.raises(TypeError, match=f"not {type(value).__name__}. Decode bytes"):
        function(value)


@given(texts | st.tuples(texts, st.just("\ud800"), texts).map("".join))
def test_the_screen_changes_no_result(text):
    assert screen.mend(text) == damage.mend(text)


def test_the_screen_is_imported_only_once_much_text_has_been_read():
    program = f"""
import sys, ghirbal
page = {GOOD!r} * 100
assert ghirbal.repair(page) is page and "pyarrow" not in sys.modules
assert all(ghirbal.repair(page) is page for _ in range(6_000_000 // len(page)))
assert "ghirbal.screen" in sys.modules
assert ghirbal.repair(page + "\\n" + {shaped(GOOD)!r}) == page + "\\n" + {GOOD!r}
"""
    subprocess.run([sys.executable, "-X", "utf8", "-"], input=program.encode(), check=True)
