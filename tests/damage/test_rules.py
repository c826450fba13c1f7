import random
import re

import pytest
from bidi import algorithm
from support.damaged import SENTENCES, misread, reshape, reverse_words, swap_lam_alef

from ghirbal import repair, scan
from ghirbal.damage import RULES
from ghirbal.damage.drawing import drawn as get_display

LINE, OTHER = SENTENCES[1], "تحدث الضيوف عن مستقبل الطاقة الشمسية"
ONLY_REPORT = {"lost-text", "unreadable-text"}


def recipe(text):
    return get_display(reshape(text))


def marks_first(text):
    """As python-bidi drew marks before version 0.7."""
    return re.sub("(.)([\u064b-\u0652]+)", lambda cluster: cluster[0][::-1], get_display(text))


def unmirrored(text):
    return get_display(text).translate(str.maketrans("()«»", ")(»«"))


TOOLS = {
    "reshape": reshape,
    "recipe": recipe,
    "get_display": get_display,
    "bidi.algorithm": lambda text: algorithm.get_display(reshape(text)),
    "marks first": marks_first,
    "unmirrored": unmirrored,
    "1256": lambda text: misread(text, "utf-8", "cp1256"),
    "1252": lambda text: misread(text, "utf-8", "cp1252"),
    "Latin-1": lambda text: misread(text, "utf-8", "latin-1"),
    "1251": lambda text: misread(text, "utf-8", "cp1251"),
    "1252 twice": lambda text: misread(misread(text, "utf-8", "cp1252"), "utf-8", "cp1252"),
    "1256 twice": lambda text: misread(misread(text, "utf-8", "cp1256"), "utf-8", "cp1256"),
    "recipe then 1256": lambda text: misread(recipe(text), "utf-8", "cp1256"),
}


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("sentence", SENTENCES, ids=range(len(SENTENCES)))
def test_damage_is_undone(tool, sentence):
    assert repair(TOOLS[tool](sentence)) == sentence


@pytest.mark.parametrize("page", ["cp1252", "latin-1", "cp1251"])
def test_windows_1256_read_as_another_page(page):
    assert repair(misread(SENTENCES[4], "cp1256", page)) == SENTENCES[4]


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_each_rule_finds_its_example(rule):
    assert rule.name in {finding.rule for finding in scan(rule.example)}
    assert (repair(rule.example) == rule.example) == (rule.notice or rule.name in ONLY_REPORT)


def test_the_articles_label_is_shaped_and_in_logical_order():
    printed = "بدأت قراءة الصفحات الأولى على نغمات"
    [finding] = scan(reshape(printed))
    assert (finding.rule, finding.repair) == ("shaped", printed)
    assert finding.counts == {"words": 6, "words_beginning_with_final_form": 0}
    assert "logical order" in finding.evidence


def test_shaping_and_order_are_reported_apart():
    assert [finding.rule for finding in scan(get_display(LINE))] == ["visual-order"]
    shaped, order = scan(recipe(LINE))
    assert (shaped.rule, order.rule) == ("shaped", "visual-order")
    assert shaped.counts["words_beginning_with_final_form"] == 4


def test_offsets_are_those_of_the_text_as_given():
    text = f"\ufeff{recipe(LINE)}\r\nid\tاشترى \ufe91يتا"
    stray = scan(text)[-1]
    assert (stray.rule, text[stray.start : stray.end], stray.characters) == ("stray-form", "\ufe91", "\ufe91")


@pytest.mark.parametrize(
    "frame",
    [
        '{{"title": "{}", "body": "{}", "year": 2020}}',
        '<p class="a">{}</p><p>{}</p>',
        "print('{}', '{}')",
        "7\t{}\t{}\tnews",
        "\x1b[31m{}\x1b[0m {}\x00",
        "# {}\n    {}",
    ],
)
@pytest.mark.parametrize("tool", [recipe, get_display])
def test_syntax_round_reversed_text_keeps_its_place(frame, tool):
    assert repair(frame.format(tool(SENTENCES[0]), tool(OTHER))) == frame.format(SENTENCES[0], OTHER)


@pytest.mark.parametrize("first", [str, reshape])
def test_correct_words_beside_a_reversed_run_stay(first):
    assert repair(f"{first(LINE)}: {recipe(OTHER)}") == f"{LINE}: {OTHER}"


def test_correct_words_after_a_reversed_run_of_plain_letters_stay():
    assert repair(f"{get_display(f'{LINE} {LINE}')} - {OTHER}") == f"{LINE} {LINE} - {OTHER}"


def test_a_short_line_is_reversed_only_in_a_reversed_document():
    short = "عن حرب"
    assert repair(short[::-1]) == short[::-1]
    assert repair("\n".join(map(get_display, [LINE, OTHER, short]))) == f"{LINE}\n{OTHER}\n{short}"


def test_a_swap_that_is_also_a_word_is_undone_only_among_proven_ones():
    assert repair("وصل في الساعة الثالثة وهو عالم بذلك") == "وصل في الساعة الثالثة وهو عالم بذلك"
    line = "قال الأمين العام إن السلام يحتاج ثلاثة أعوام"
    assert repair(swap_lam_alef(line)) == line
    assert repair("ذهب املعلم إىل املدرسة يف الصباح") == "ذهب المعلم إلى المدرسة في الصباح"


def test_reversed_words_keep_their_stop_and_their_latin_phrase():
    line = "أعلنت الشركة عن إطلاق خدمة Cloud Print في عدد من الدول العربية خلال الشهر المقبل."
    assert repair(reverse_words(line).replace("Print Cloud", "Cloud Print")) == line


def test_lost_spaces_and_non_joiners_come_back():
    assert repair("".join(map(reshape, LINE.split()))) == LINE
    persian = "کتاب\u200cها را به خانه می\u200cبرم"
    assert repair(algorithm.get_display(reshape(persian))) == persian


def test_pdftotext_wrappers_and_the_spaces_they_move():
    assert repair("\u202bبلغ عدد الزوار\u202a 1250 \u202cزائرا في عام \u202a.2019\u202c\u202c") == (
        "بلغ عدد الزوار 1250 زائرا في عام 2019."
    )


def test_the_name_of_god_gets_its_marks_back():
    line = "قَالَ عَبْدُ اللَّهِ"
    assert "\ufdf2" in reshape(line)
    assert repair(reshape(line)) == line


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffنص يبدأ بعلامة الترتيب",
        "الرقم \u2066+966 50\u2069 والعنوان \u202aC:\\temp\u202c هنا",
        "\u202bWindows هو النظام\u202c",
        "٢\u200f- تصدر الهيئة قرارا",
        "1) البند الأول 2) البند الثاني (مؤقت)",
        "هل وصل الخط؟ ضغط، حفظ، ثم «رابط»",
        "لأ، لأ، لأ.",
        "كسارة ثالثية",
        "يصول بها قهرا على كل مفضال",
        "ئۇيغۇر تىلى تۈركىي تىللار ئائىلىسىگە تەۋە",
        "سنڌي ٻولي هڪ پراڻي ٻولي آهي",
        "Мощность 5 кВт, ток 20 мА, сеть вКонтакте",
        "Ïðèâåò, êàê äåëà ñåãîäíÿ",
        "L'été «\xa0créée\xa0» à São João; hääyö; þúsund",
        "שָׁלוֹם \u202bעולם",
        "| الاسم | القيمة |\n|---|---|\n| `x[0]` | **نعم** |",
    ],
    ids=ascii,
)
def test_correct_text_has_no_findings(text):
    assert scan(text) == []
    assert repair(text) is text


def test_damage_in_one_place_of_a_long_line_proves_nothing_about_the_rest():
    rest = " ".join(["سافر الطالب سالم في جولة ثالثة إلى مدغشقروفا وتوكل على \ufdf2 في ذلك"] * 40)
    rest = f"{OTHER} " * 20 + rest
    assert repair(f"أعلنت اإلدارة عن األسعار {rest}") == f"أعلنت الإدارة عن الأسعار {rest}"
    assert repair(f"{reshape('كتب')}{reshape('عن مصر')} {rest}") == f"كتب عن مصر {rest}"


def test_invented_words_are_not_reversed():
    chance = random.Random(0)
    for size in (8, 40, 200) * 50:
        words = ["".join(chance.choices("بتثجحخدذرزسشصضطظعغفقكمنهوي", k=5)) for _ in range(size)]
        assert {one.rule for one in scan(" ".join(["هذا", *words, "التي", "كان."]))} <= {"unreadable-text"}


@pytest.mark.parametrize(
    "text",
    [
        "الدالة معرفة على ]أ، ب[ فقط",
        "المجال ]0، 1[ والمجال ]س، ص[",
        "مي\u200fخواهم بروم",
        "نامه\u200fها را ديدم",
        "خيارات لغة \u202aC++",
        "(=\ufecc=) قطة",
        "\ufba9٨ـ\ufba9\ufba9٨ـ",
        "كىرگۈزۈش يوق",
        "كۆپ تاللا",
        "األف مبروك يا غالي",
        "informação, ações",
        "حرف العين: \ufec9 \ufecb \ufecc \ufeca",
        "أعطوا إذا الصدقات رضوا فإن في لم من منها هم وإن ومنهم",
    ],
    ids=ascii,
)
def test_text_that_only_resembles_damage_has_no_findings(text):
    assert scan(text) == []


@pytest.mark.parametrize("frame", ["العنوان: {}", "menu.title={}", "label = {}"])
@pytest.mark.parametrize("tool", [recipe, get_display])
def test_a_label_or_key_before_reversed_text_keeps_its_place(frame, tool):
    assert repair(frame.format(tool(SENTENCES[0]))) == frame.format(SENTENCES[0])


@pytest.mark.parametrize(
    "line",
    [
        "He wrote هل تريد أن تذهب معنا؟ on it",
        "لا، لا، لا.",
        "يعمل الجهاز بضغط 0.2-0.6 MPa في البيوت",
        "نشرح الأمر في دليل WebDAV (Windows أو غيره من الأنظمة التي يستعملها الناس) بالتفصيل",
    ],
    ids=ascii,
)
def test_punctuation_and_ranges_settle_lines_that_are_drawn_alike(line):
    assert repair(recipe(line)) == line


def test_numbers_beside_an_override_keep_their_digits():
    line = "زادت الصادرات في عام 2021"
    assert repair(f"\u202d{recipe(line)}\u202c") == line


def test_words_spelt_backwards_in_place_keep_their_order_and_their_stop():
    line = "قررت اللجنة تأجيل الاجتماع إلى الأسبوع المقبل."
    assert repair(re.sub(r"\w+", lambda word: word[0][::-1], line)) == line


def test_one_reversed_word_that_begins_with_teh_marbuta():
    assert repair("جامعة"[::-1]) == "جامعة"


def test_windows_1256_misread_and_then_misread_as_utf_8():
    assert repair(misread(misread(OTHER, "cp1256", "cp1252"), "utf-8", "cp1252")) == OTHER


def test_a_shaped_document_says_nothing_of_the_order_of_a_plain_line():
    assert repair(f"{recipe(LINE)}\nفرع") == f"{LINE}\nفرع"


def test_the_article_before_a_foreign_word_is_no_swapped_lam_alef():
    line = "أعلنت الإدارة أن الـ router يخدم ال25 مكتبا"
    assert repair(swap_lam_alef(line)) == line


def test_one_swapped_word_is_proof_if_no_word_is_spelt_so():
    line = "يحق لكل عضو الاطلاع على التقرير"
    assert repair(swap_lam_alef(line)) == line


@pytest.mark.parametrize("line", [SENTENCES[6], "يعمل التطبيق الجديد على الهاتف وiOS"], ids=ascii)
def test_windows_1256_with_marks_or_beside_a_latin_word(line):
    assert repair(misread(line, "cp1256", "cp1252")) == line


def test_a_vocalised_book_on_one_line_keeps_every_mark_in_its_place():
    book = " ".join([SENTENCES[6]] * 4000)
    assert repair(" ".join([recipe(SENTENCES[6])] * 4000)) == book


@pytest.mark.parametrize(
    "frame",
    [
        "word_0.jpg {0}",
        "{0} images/0001.PNG",
        "utt_0042 {0}",
        "10,20,30,40,Arabic,{0}",
        "{0} 10 20 30 40 0",
        "10 20 30 40 {0}",
        "5,{0}",
        "5,{0},{1},news",
        "7|{0}|{1}|ok",
        "{0};positive",
    ],
)
@pytest.mark.parametrize("tool", [recipe, get_display])
def test_the_other_fields_of_a_record_keep_their_places(frame, tool):
    assert repair(frame.format(tool(SENTENCES[0]), tool(OTHER))) == frame.format(SENTENCES[0], OTHER)


@pytest.mark.parametrize(
    "line",
    [
        "بلغ عدد السكان في المدينة 1,250,000",
        "3,5 ملايين زائر وصلوا إلى المدينة",
        "عدل الملف الذي اسمه config.json",
    ],
    ids=ascii,
)
def test_a_number_or_name_that_ends_a_sentence_is_no_field(line):
    assert repair(recipe(line)) == line


def test_stacked_damage_gives_one_finding_a_rule_however_long_the_line():
    text = " ".join(["أعلنت اإلدارة عن األسعار في \ufe91يت"] * 50)
    swap, stray = scan(text)
    assert (stray.characters, swap.counts) == ("\ufe91" * 50, {"lam_alef_swaps": 100})
    assert stray.repair == swap.repair == " ".join(["أعلنت الإدارة عن الأسعار في بيت"] * 50)


def test_misread_windows_1256_is_found_from_its_first_letter_to_its_last():
    [finding] = scan(f"1. {misread(OTHER, 'cp1256', 'cp1252')}.")
    assert (finding.start, finding.repair) == (3, OTHER)


def test_a_reversed_sentence_of_short_dialect_words_comes_back():
    line = "لا انا ولا انت ولا هو يا خوي"
    assert repair(line[::-1]) == line
    assert repair(line) == line
