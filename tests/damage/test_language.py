import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghirbal.damage import hashed, language, light_marks, punctuation, vowels
from ghirbal.damage.alphabet import spell
from ghirbal.damage.habit import enough_gain
from ghirbal.damage.tables import NAT


@pytest.mark.parametrize("bits", [8, 16])
@given(drawn=st.dictionaries(st.binary(min_size=1, max_size=6), st.integers(0, 2**16 - 1), max_size=60))
def test_a_hashed_table_gives_back_what_was_written(tmp_path_factory, bits, drawn):
    values = {key: value % 2**bits for key, value in drawn.items()}
    hashed.write(path := tmp_path_factory.mktemp("table") / "table", values, bits)
    table = hashed.read(path)
    assert {key: hashed.look_up(table, key, bits) for key in values} == values
    assert hashed.look_up(table, b"never written", bits) == hashed.ABSENT


@pytest.mark.parametrize("word", ["دلوقتي", "شلونك", "بزاف", "جمييييييييل", "آلمدرسة", "وبمستشفياتهم"])
def test_dialect_elongation_ornament_and_affixes_are_known(word):
    assert language.known_cost(spell(word)) is not None
    assert language.cost(spell(word)) < language.cost(spell(word[::-1]))


def test_an_unlisted_form_of_a_common_word_costs_more_than_a_rare_listed_word():
    assert language.cost(spell("لصالحية")) > language.cost(spell("لصلاحية"))


def test_words_are_likelier_in_their_order():
    keys = spell("أعلنت وزارة الصحة عن افتتاح مستشفى جديد").split()
    assert language.order_gain(keys) > language.order_gain(keys[::-1]) + 10 * NAT


@pytest.mark.parametrize(
    ("left", "agreeing", "clashing"),
    [("الزغبورشات", "الخنظروفية", "خنظروفي"), ("لم", "يتزغبرش", "الزغبرشة"), ("في", "الزغبرشة", "يتزغبرشون")],
)
def test_words_that_were_never_seen_agree_or_clash_by_their_parts(left, agreeing, clashing):
    assert language.listed_cost(spell(agreeing)) is None
    gain, loss = (language.pair_gain(spell(left), spell(right)) for right in (agreeing, clashing))
    assert gain > loss + NAT


def test_punctuation_is_likelier_in_its_place():
    assert punctuation.cost("المادة (12) من القانون") < punctuation.cost("المادة )12( من القانون")


def test_a_letter_is_likelier_with_its_own_vowel():
    assert vowels.cost(spell("قال"), 0, "\u064e") < vowels.cost(spell("قال"), 0, "\u0652")


def test_people_mark_an_adverb_and_a_passive_verb_and_not_their_look_alikes():
    assert (
        light_marks.cost(spell("سريعا"), 4, "\u064b") < light_marks.cost(spell("فيها"), 3, "\u064b") - 3 * NAT
    )
    costs = [light_marks.cost(spell("تستخدم"), at, "\u064f") for at in range(6)]
    assert costs.index(min(costs)) == 0


def test_witnesses_lower_the_gain_that_a_part_needs_and_those_against_raise_it():
    def needed(*nats):
        return enough_gain([gain * NAT for gain in nats], proof=20 * NAT, doubt=16 * NAT)

    assert needed(12) is None
    assert needed(12, 12, 12) is not None
    assert needed(*[30] * 20) < needed(*[30] * 20, *[-30] * 20) < needed(30, -30)
    # Among very many sound parts, a few gain by chance.
    assert needed(12, 12, 12, *[-30] * 3000) is None
