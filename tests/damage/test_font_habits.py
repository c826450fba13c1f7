"""Glyphs that a font names wrongly throughout, which the words of a text show together."""

import re

import pytest
from support.damaged import swap_lam_alef
from support.printed import page, rules, wrapped

from ghirbal import repair

ARTICLE = """وقال رئيس المجلس إن العمل على الطريق الجديد يتطلب خطة واضحة للتعليم
والتدريب وإن الكلية مسؤولة عن تعليم الطلبة قواعد السلامة في المختلف
من المواقع كما تعلم اللجنة المحلية أن المعلومات التي وصلت إليها قليلة
ولذلك طلبت من المعلمين كتابة تقرير عن العملية كلها قبل نهاية الجلسة
وتختلف المشكلة من بلد إلى آخر لكن الحلول متشابهة في أغلب الأحيان
ويعتمد نجاح المشروع على مشاركة العاملين وعلى وضوح التعليمات المتعلقة
بالعمل وقد بلغت التكلفة الكلية نحو مليون دينار تدفعها الحكومة كاملة
وتنتهي المرحلة الأولى في الصيف ثم تبدأ مرحلة التسليم بعد ذلك بقليل."""
RICH = "وتقول الشركة إن أكبر مشروع في مصر يحتاج إلى عشرة أشهر من العمل السريع"


def swapped(text, pairs):
    return re.sub(pairs, lambda pair: pair[0][::-1], text)


@pytest.mark.parametrize(
    ("line", "pairs"),
    [
        (RICH, "[سشصضبتني]ر"),
        ("وقال لي صديقي إنه يعطي كل وقته للعمل في دبي حتى نهاية الصيف الحالي", r"[^\sاأإدذرزو][يى]\b"),
    ],
    ids=["reh", "final yeh"],
)
def test_any_ligatures_that_a_font_has_are_turned(line, pairs):
    assert repair(wrapped(swapped(page(line), pairs))) == page(line)


def test_a_rare_word_is_no_swap_in_a_font_without_ligatures():
    text = page("وقد نسف المهندسون الصخرة التي كانت تسد طريق أربيل")
    assert repair(wrapped(text)) == text


def test_a_space_beside_a_swapped_ligature_goes_with_it():
    written = page("وتشمل الخطة شبكة اتصالات خلال العام")
    stored = swap_lam_alef(written).replace("اتصاالت", "اتصا الت").replace("خالل", "خ الل")
    assert repair(wrapped(stored)) == written


def test_not_stays_apart_from_its_verb():
    written = page("وقال الأمين إن الإدارة لا تزال تتابع الأعمال")
    assert repair(wrapped(swap_lam_alef(written))) == written


@pytest.mark.parametrize("name", ["أا", "اأ", "لأا", "ا\u043f", "ا(cid:29)", "أ "], ids=ascii)
def test_a_hamza_comes_back_whatever_it_is_named(name):
    written = page("وأكد أحمد أن أعمال أغلب الشركات تنطلق أول الشهر")
    assert repair(wrapped(written.replace("أ", name))) == written


def test_junk_becomes_the_letters_that_all_its_words_need():
    written = page("وهذه علامات على أن الطلاب يطلبون السلامة خلال الرحلات")
    assert repair(wrapped(written.replace("لا", "\u03a2"))) == written


def test_junk_at_the_last_alef_of_words_is_their_tanwin():
    written = page("ويدفع خمسين جنيه\u064bا شهري\u064bا لمدة ثلاثين يوم\u064bا")
    assert repair(wrapped(written.replace("\u064b", "\ue823"))) == written


def test_the_dots_that_a_font_draws_apart_are_taken_out():
    stored = re.sub("([تق])", "\\1\x08", page())
    assert repair(wrapped(stored)) == page()


@pytest.mark.parametrize(
    "line", ["وفيها 3أبواب و3أعمدة و3أقواس", "\uf0b7إنشاء الجسور \uf0b7إصلاح الطرق"], ids=ascii
)
def test_digits_and_bullets_are_no_junk(line):
    assert re.sub("[^3\uf0b7]", "", repair(wrapped(page(line)))) == re.sub("[^3\uf0b7]", "", line)


def test_a_marker_beside_a_word_may_be_a_stop_and_so_stays():
    text = wrapped(page("وانتهى العمل(cid:17) ثم بدأ غيره"))
    assert "(cid:17)" in repair(text)
    assert ("lost-text", False) in rules(text)


def test_a_shape_that_is_named_as_another_letter_comes_back():
    written = page(ARTICLE)
    stored = re.sub(r"(?<=[^\sاأإآدذرزوؤءة])ل(?=[ب-ي])", "م", written)
    assert "عمى" in stored
    wrong = [word for word in repair(wrapped(stored)).split() if word not in written.split()]
    assert len(wrong) <= len([word for word in stored.split() if word not in written.split()]) // 5


def test_a_text_with_all_its_shapes_has_no_letter_changed():
    assert repair(wrapped(page(ARTICLE))) == page(ARTICLE)


def test_the_scraps_of_poor_ocr_prove_no_habit():
    scraps = "\n".join(["اج اموام از ا د اكه اب يج ات اكب ام اكج ايد انز اكر اات اكط ايه اتنها"] * 4)
    assert repair(wrapped(scraps)) == scraps


@pytest.mark.parametrize(
    "line",
    [
        "فتكون النسبة \u03b1 أكبر أو \u03b1 أصغر",
        "وكلمة λόγος أي الكلمة وكلمة φίλος أي الصديق",
        "وزار مدينة Łódź أو Plzeň أمس",
    ],
    ids=["variable", "Greek", "Latin"],
)
def test_a_foreign_letter_that_touches_no_arabic_is_no_junk(line):
    assert repair(wrapped(page(line))) == page(line)


def test_what_only_looks_like_a_marker_is_not_rewritten():
    stored = re.sub("([تق])", "\\1\x08", page()) + " (cid:007)"
    assert repair(wrapped(stored)).endswith("(cid:007)")


def test_a_stop_that_is_junk_elsewhere_does_not_join_two_strange_words():
    stored = re.sub("([تق])(?=[ء-ي])", "\\1!", page()) + "\nثم صاح زغنبوطخ! إشخضوفج وانصرف"
    assert repair(wrapped(stored)).endswith("زغنبوطخ! إشخضوفج وانصرف")


def test_a_common_misspelling_of_the_hamza_proves_no_habit():
    text = page("ويعتمد الإقتصاد على الإستثمار وعلى الإتصال بين الآلة والعامل").replace("الازدحام", "الزحام")
    assert repair(wrapped(text)) == text


def test_the_rhymes_of_a_poem_prove_no_swap():
    rhymes = "حمال", "معطال", "مفضال", "وأفضال", "بخال", "إجلال"
    verse = "\n".join(
        f"وفي ديار لنا قوم إذا نزلوا بالأرض كانوا لأهل الأرض خير فتى {rhyme}" for rhyme in rhymes
    )
    text = f"{verse}\nوقد مضى عام ال أربعين وما زال الفتى بين أهل الحي ذا كرم وذا نوال"
    assert repair(text).startswith(verse)


def test_a_ligature_has_its_own_habit_in_each_place_of_a_word():
    """The font joins beh and reh only after another letter, so the words that start so prove nothing."""
    written = page("وتعتبر الشركة أن أكبر برج في المدينة برهان على الخبرة وبرنامج كبير")
    assert repair(wrapped(swapped(written, r"(?<=[^\sاأإدذرزو])[بتني]ر|[سش]ر"))) == written


def test_an_alef_that_is_lost_before_a_swapped_lam_alef_comes_back():
    written = page("وقال الأمين إن الاقتصاد يحتاج إلى شبكة اتصالات وإلى الاستثمار خلال العام")
    stored = swap_lam_alef(written).replace("اتصاالت", "اتص الت").replace("اال", "ال")
    assert repair(wrapped(stored)) == written
