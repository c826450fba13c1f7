"""Text that reads as no language is reported, whatever made it so, and odd text that is language is not."""

import random

import pytest
from support.damaged import SENTENCES
from support.filtering import DEMO, NEWS
from support.printed import FIRST, SECOND

import ghirbal
from ghirbal import repair, scan
from ghirbal.damage.alphabet import ARABIC

PAGE = """\
أعلنت إدارة المكتبة العامة عن مواعيد العمل الجديدة في فصل الصيف لهذا العام
{}
ويستطيع الزوار استعارة الكتب من الفروع كلها بعد تسجيل أسمائهم في مكتب الاستقبال
عند المدخل."""


def chopped(text):
    chance = random.Random(0)
    return "".join(char + " " * (chance.random() < 0.4) for char in text)


UNKNOWN_DAMAGE = {
    "a font with the wrong map": lambda text: text.translate(str.maketrans(ARABIC, ARABIC[7:] + ARABIC[:7])),
    "each letter the next one": lambda text: text.translate(str.maketrans(ARABIC, ARABIC[1:] + ARABIC[0])),
    "letters sorted": lambda text: " ".join("".join(sorted(word)) for word in text.split()),
    "letters spaced out": " ".join,
    "words in pieces": chopped,
}


@pytest.mark.parametrize("damage", UNKNOWN_DAMAGE)
def test_damage_of_no_known_kind_is_reported_and_dropped(damage):
    text = UNKNOWN_DAMAGE[damage](NEWS)
    assert "unreadable-text" in {finding.rule for finding in scan(repair(text))}
    assert ghirbal.judge(text).decision == "damaged"


def test_only_the_unreadable_passage_is_reported_and_its_document_is_kept():
    bad = UNKNOWN_DAMAGE["a font with the wrong map"](SENTENCES[1])
    text = "\n".join([NEWS, bad, NEWS])
    [finding] = scan(text)
    assert (finding.rule, finding.repair) == ("unreadable-text", None)
    assert text[finding.start : finding.end] in bad
    assert ghirbal.judge(text).keep


@pytest.mark.parametrize(
    ("line", "seam"),
    [
        pytest.param(
            "وتضم المكتبة قاعة للأطفال وقاعة للباحثين فيها أكثر من%20 من)كتب التاريخ",
            "من)كت",
            marks=pytest.mark.xfail(
                reason="Two odd gaps alone are under the threshold of a page.", strict=True
            ),
        ),
        ("\u064b وتضم المكتبة قاعة للأطفال وقاعة للباحثين فيها أكثر من ألف كتاب جديد", "\u064b"),
    ],
    ids=ascii,
)
def test_a_seam_is_shown_where_it_stands(line, seam):
    text = PAGE.format(line)
    [finding] = scan(text)
    assert seam in text[finding.start : finding.end] in line


def test_lost_spaces_are_repaired_or_reported():
    text = NEWS.replace(" ", "")
    assert " " in repair(text) or {finding.rule for finding in scan(text)} == {"lost-text"}


def test_the_seams_of_a_page_are_reported_and_the_same_slip_in_a_paragraph_is_not():
    line = "وتضم المكتبة قاعة للأطفال وقاعة للباحثينََ فيها أكثر من ألف كتاب في التاريخ"
    assert {finding.rule for finding in scan(repair(PAGE.format(line)))} == {"unreadable-text"}
    assert scan(PAGE.format(line).replace("\n", " ")) == []
    assert scan(PAGE.format(line.replace("\u064e", ""))) == []


@pytest.mark.parametrize(
    "text",
    [
        DEMO["persian"],
        DEMO["review-egyptian"],
        DEMO["football-lineup"],
        DEMO["classical-advice"],
        DEMO["tag-cloud"],
        "یہ کتاب بہت اچھی ہے اور میں نے اسے کل رات پڑھا تھا، مگر وہ نہیں آیا",
        "بۈگۈن ھاۋا ناھايىتى ياخشى، بىز باغقا بېرىپ ئويناپ كەلدۇق",
        "شنوة أحوالك برشا ما ريتكش نحبك تجي غدوة باش نمشيو للقهوة",
        "ٱلْحَمْدُ لِلَّهِ رَبِّ ٱلْعَٰلَمِينَ ۝ ٱلرَّحْمَٰنِ ٱلرَّحِيمِ ۝ مَٰلِكِ يَوْمِ ٱلدِّينِ",
        "صًـبّـاٌحً اٌلَخٌـيِّرٌ يّاٌ حًـلَوٌيّنٌ وٌيّاٌ طٌيّبّيّنٌ",
        "ههههههههههههههههههههههههههه وااااااو حلوووووو مررررررره",
        " ".join(ARABIC),
        "\n".join(f"{root}\t{' '.join(root)}\tفعل" for root in ("كتب", "ضحح", "عقق", "زلل", "صرر")),
        "ضم الوفد كشيشتوف شتشيباينسكي وغجيغوج بجنتشيتش ونغوين فان ثيو",
        'if (س > ص) { اطبع("ن = " + ن); }',
    ],
    ids=lambda text: ascii(text[:8]),
)
def test_odd_text_that_is_language_has_no_findings(text):
    assert scan(text) == []


def test_a_page_whose_hamzas_became_spaces_is_not_called_clean():
    page = (
        "وصل الوفد إلى المدينة في الصباح ثم أخذ يزور المدارس واحدة بعد أخرى\n"
        "وقال رئيسه إن الأهالي أظهروا من الكرم ما لم يكن أحد منهم يتوقعه في\n"
        "مثل هذه الأيام، وإن الزيارة سوف تتكرر في العام المقبل."
    )
    assert scan(page) == []
    assert scan(repair(page.replace("أ", "ا  ").replace("إ", "ا  ")))


def test_a_page_whose_words_were_cut_and_listed_from_the_left_is_reported():
    def scrambled(line):
        return "".join(reversed([line[start : start + 13] for start in range(0, len(line), 13)]))

    third = "وقال الوزير إن العمل سيبدأ في جميع المحافظات قبل نهاية هذا العام الجاري"
    findings = scan("\n".join(map(scrambled, [FIRST, SECOND, third])))
    assert {(finding.rule, finding.repair) for finding in findings} == {("unreadable-text", None)}


def test_a_page_with_many_odd_words_and_plain_seams_is_dropped():
    stored = [
        "أعلنت وزارة النقلq أمس عن خطة جديدة لتطوير شبكة الطرق في المدن الكبيرة",
        "وتشمل الخطة إنشاء جسور وأنفاق في المناطق2 التي تعاني من الازدحام الشديد",
        "وقال الوزير إن العمل سيبدأ في جميع المحافظات قبل نهاية هذا العام الجاري",
    ]
    cut = ["".join(reversed([line[at : at + 6] for at in range(0, len(line), 6)])) for line in stored]
    assert ghirbal.judge("\n".join(cut)).decision == "damaged"
    assert ghirbal.judge("\n".join(stored)).decision != "damaged"
