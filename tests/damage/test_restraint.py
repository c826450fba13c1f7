"""Correct text that looks like damage. It is passed, or reported and left, and never changed."""

from itertools import permutations

import pytest
from bidi import get_display
from support.damaged import SENTENCES, misread, reshape, reverse_words, swap_lam_alef

from ghirbal import repair, scan

LINE = "أعلنت وزارة الصحة عن افتتاح مستشفى جديد في العاصمة خلال الأسبوع."


@pytest.mark.parametrize(
    "text",
    [
        "U+FE91 \ufe91 ARABIC LETTER BEH INITIAL FORM",
        "الرمز \ufefb هو 0xfefb في يونيكود",
        "| د | \ufea9 | \ufeaa | dal |",
        "'\ufe8d': 'ا',",
        '"\ufefb" => "لا"',
        "يكتب حرف الهاء هكذا \ufeeb أو \ufeec",
        "خالل صديقا وفيا وخالل الأخيار",
        "اال البيت الكرام",
        "حزين )جدا :(",
        "أعطوا؛ إذا؛ الصدقات؛ رضوا؛ فإن؛ في؛ لم؛ من؛ منها؛ هم؛ وإن؛ ومنهم",
        " - ".join(reversed(LINE[:-1].split())),
    ],
    ids=ascii,
)
def test_forms_on_show_rare_words_and_lists_have_no_findings(text):
    assert scan(text) == []


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        ("stray-form", "\ufe91 is the initial form of beh"),
        ("stray-form", "(\u0e51•\u3142•)\ufeed"),
        ("stray-form", "[\ufb50-\ufdff\ufe70-\ufefc]"),
        ("ligature-swap", "خالل من تثق به"),
        ("ligature-swap", "اهلل وكبر وسبح"),
        ("mojibake", "ط²ط³ تربيع وتكعيب"),
        ("mojibake", "Ø½Ø¾ pipe"),
        ("mojibake", "ШЁЩЁ ШІЩІ"),
    ],
    ids=ascii,
)
def test_what_the_text_does_not_prove_is_reported_and_left(rule, text):
    assert {(finding.rule, finding.repair) for finding in scan(text)} == {(rule, None)}
    assert repair(text) == text


@pytest.mark.parametrize("text", ["لا", "Windows و Linux", "لا \U0001f602", "120 م²", "أ) 5"], ids=ascii)
def test_a_lone_form_that_a_reshaper_writes_is_folded(text):
    assert repair(reshape(text)) == text


@pytest.mark.parametrize("word", ["زر", "صرف", "خس", "من"])
@pytest.mark.parametrize("page", ["cp1252", "cp1256", "cp1251"])
def test_a_few_sequences_are_decoded_where_they_give_a_word(word, page):
    assert repair(misread(word, "utf-8", page)) == word


def test_a_doubt_does_not_hold_up_a_proven_repair():
    assert repair("أعلنت اإلدارة أن ط²ط³ هو الحل") == "أعلنت الإدارة أن ط²ط³ هو الحل"


@pytest.mark.parametrize(
    ("damage", "neighbour"),
    [
        *((get_display, text) for text in ("ملف", "هل", "لو", "راقي", "كلام.", "الـ router", "لحم")),
        *((reverse_words, text) for text in ("طبيبة أطفال مقيمة في", "أفضل من هذا، أليس")),
        *((swap_lam_alef, text) for text in ("والي مصر", "توفير نسخة ثالثة", "فَمَا بَالُ الْقَوْمِ")),
        (lambda text: misread(text, "cp1256", "cp1251"), "%s тег"),
    ],
    ids=lambda value: ascii(value) if isinstance(value, str) else "",
)
def test_one_damaged_line_does_not_condemn_its_neighbour(damage, neighbour):
    assert repair(f"{damage(LINE)}\n{neighbour}") == f"{LINE}\n{neighbour}"


def test_the_more_lines_show_a_fault_the_less_proof_the_rest_need():
    def with_witnesses(count, line):
        return repair("\n".join([get_display(LINE)] * count + [line])).split("\n")[-1]

    assert (with_witnesses(1, "جورخ"), with_witnesses(30, "جورخ")) == ("جورخ", "خروج")
    # No line is drawn with its stop at the right.
    assert with_witnesses(30, "جورخ.") == "جورخ."


def test_a_lam_with_its_own_vowel_was_in_no_ligature():
    lines = [swap_lam_alef(SENTENCES[1])] * 30
    assert repair("\n".join([*lines, "الحصة الثَّالِثَةُ"])).endswith("الثَّالِثَةُ")


def test_a_name_that_ends_in_a_capital_is_not_spelt_backwards():
    line = "أطلقت شركة spaceX صاروخا جديدا"
    assert repair(reshape(line)) == repair(get_display(reshape(line))) == line


@pytest.mark.parametrize(
    "frame", ["لا شك أن {} في ازدهار", "قال لنا أو {} إن الأمر هيحتاج إلى صبر", "هذا {} هتحتاج له"]
)
def test_correct_words_round_a_pasted_reversed_phrase_stay(frame):
    phrase = "مهنة التمريض"
    assert repair(frame.format(get_display(reshape(phrase)))) == frame.format(phrase)


def test_a_phrase_pasted_into_a_book_on_one_line_is_repaired_on_its_own():
    half = f"{LINE} حدث ذلك عام2021  في الصيف " * 60
    [finding] = scan(f"{half}{reshape('وصل الوفد')} {half}")
    assert (finding.start, finding.repair) == (len(half), "وصل الوفد")


@pytest.mark.parametrize(
    ("label", "page"), [("Größe", "cp1252"), ("Århus", "cp1252"), ("está", "cp1252"), ("Заголовок", "cp1251")]
)
def test_a_correct_word_beside_misread_windows_1256_stays(label, page):
    assert repair(f"{label}: {misread(LINE, 'cp1256', page)}") == f"{label}: {LINE}"


def test_a_page_pasted_into_a_book_says_nothing_of_the_other_pages():
    # The name al-Salim is also "peace" with its lam-alef swapped.
    page, name = "\n".join([LINE, LINE, *SENTENCES[:5]]), "كان السالم في بيته"
    chapter = "\n".join([*[LINE] * 200, name, *[LINE] * 200])
    assert repair(f"{chapter}\n{swap_lam_alef(page)}\n{chapter}") == f"{chapter}\n{page}\n{chapter}"


def test_a_list_of_roots_stays_though_many_spell_words_backwards():
    roots = "\n".join(map("".join, permutations("بحدرسعقلمن", 3)))
    assert repair(roots) == roots
