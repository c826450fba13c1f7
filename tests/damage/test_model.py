import subprocess
import sys
from array import array

from hypothesis import given
from hypothesis import strategies as st

from ghirbal.damage import model
from ghirbal.damage.alphabet import spell

WORDS = spell("في المدرسة وبمستشفياتهم جمييييل آلمدرسة گلت و ا كتب عن مصر").split()
keys = st.one_of(
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=5).map(b"".join),
    st.lists(st.integers(0x41, 0x7F), min_size=1, max_size=30).map(bytes),
    st.sampled_from(model.OTHER_TOKENS),
)


@given(keys, keys, st.lists(st.sampled_from([0, -20, 36, model.NO_SPACE]), min_size=1, max_size=7))
def test_the_compiled_loops_give_what_the_interpreted_ones_do(key, other, prices):
    model.LOOPS.compile()
    tables = model.load()
    for function in (model.cost, model.known_cost, model.listed_cost):
        assert getattr(model.LOOPS, function.__name__)(key) == function(tables, key)
    assert model.LOOPS.pair_gain(key, other) == model.pair_gain(tables, key, other)
    size = len(key) + 1
    compiled, interpreted = ((array("q", (prices * size)[:size]), array("q", [0] * size)) for _ in range(2))
    assert model.LOOPS.likeliest_words(key, *compiled) == model.likeliest_words(tables, key, *interpreted)
    assert compiled == interpreted


def test_numba_is_imported_only_once_there_is_much_to_repair():
    program = """
import sys, ghirbal
from ghirbal.damage import language
assert ghirbal.repair("رهنلا ةفض ىلع ةميدقلا ةنيدملا عقت") == "تقع المدينة القديمة على ضفة النهر"
assert "numba" not in sys.modules
assert len({language.cost(b"ABCDEFGHIJ") for _ in range(20_000)}) == 1
assert "numba" in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
