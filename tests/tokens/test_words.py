import pytest
from arabic_reshaper import reshape
from bidi import get_display

from ghirbal.damage import Finding, repair, scan
from ghirbal.tokens.words import PROBES, word_pairs

SENTENCE = "ذهب الطالب إلى المكتبة وقرأ كتابا عن تاريخ المدينة القديمة"


def pairs_in(text):
    return word_pairs(text, scan(text))


def finding(start, end, replacement):
    return Finding("shaped", start, end, "", replacement, "", {})


@pytest.mark.parametrize(("damaged", "repaired"), PROBES)
def test_each_probe_is_a_word_with_one_stray_form(damaged, repaired):
    assert sum(one != other for one, other in zip(damaged, repaired, strict=True)) == 1
    assert repair(damaged) == repaired
    assert pairs_in(f"هذا {damaged} كبير") == [(damaged, repaired)]


def test_clean_text_has_no_pairs():
    assert pairs_in(SENTENCE) == []


def test_shaped_words_meet_their_own_repairs():
    assert pairs_in(reshape(SENTENCE)) == [(reshape(word), word) for word in SENTENCE.split()]


def test_reversed_words_meet_their_own_repairs_not_their_mirror_images():
    expected = {get_display(reshape(word)): word for word in SENTENCE.split()}
    assert dict(pairs_in(get_display(reshape(SENTENCE)))) == expected


def test_mojibake_words_are_matched_in_order_and_not_cut_at_its_false_spaces():
    words = ["محمد", "يمشي"]
    damaged = [word.encode().decode("latin-1") for word in words]
    text = " ".join(damaged)
    assert word_pairs(text, [finding(0, len(text), " ".join(words))]) == list(
        zip(damaged, words, strict=True)
    )


def test_glued_words_meet_all_their_parts():
    text = f"{reshape('في')}{reshape('البيت')} {reshape('كتاب')}"
    assert sorted(repaired for _, repaired in word_pairs(text, [finding(0, len(text), "في البيت كتاب")])) == [
        "في البيت",
        "كتاب",
    ]


def test_two_findings_in_one_word_give_one_pair_and_an_unrepaired_finding_none():
    findings = [
        finding(2, 3, "A"),
        finding(4, 5, "C"),
        finding(4, 5, "C"),
        finding(6, 7, None),
        finding(9, 10, ""),
    ]
    assert word_pairs("x abc y z!", findings) == [("abc", "AbC"), ("z!", "z")]


def test_anagrams_in_a_reversed_line_meet_their_own_repairs():
    words = ["علم", "ثم", "عمل", "كثيرا"]
    text = get_display(reshape(" ".join(words)))
    found = word_pairs(text, [finding(0, len(text), " ".join(words))])
    assert dict(found) == {get_display(reshape(word)): word for word in words}
