"""What the `default` preset adds to the card."""

import math

import pytest
from support.filtering import DEMO, DEMO_ROWS, NEWS, NO_SCORER, card, default, document

import ghirbal
from ghirbal.filter.settings import load

NATIVE_INDUSTRY = [
    DEMO["news-quarry"],
    "تبدأ صناعة الأسمنت من المحجر، فيقلع الحجر الجيري ويحمل إلى الكسارة حتى يصير قطعا صغيرة، ثم يخلط "
    "بالطين ويدخل المطاحن، فإذا نعم المسحوق أحرق في الفرن وخرج منه الكلنكر، وهو الذي يطحن بعد ذلك مع "
    "قليل من الجبس ويعبأ للبيع.",
    "وقعت الشركة أمس عقدا مع أحد المصنعين في الصين لتوريد معدات خط الإنتاج الثاني، وقال مديرها إن "
    "المصنع سيوفر مئتي فرصة عمل، وأضاف أن منتجاتنا تصل اليوم إلى تسع دول وأن قيمة العقد تبلغ ستين "
    "مليون درهم.",
]
REFRAIN = "يا ليل طول وخلي القمر سهران"
SONG = f"\n{REFRAIN}\n".join(
    [
        "",
        "حبيبي غاب والدار بقت ضلمة\nوانا قاعد بعد نجوم السما",
        "سألت عنه الطير وموج البحر\nقالوا لي راجع بعد طلعة الفجر",
        "فرشت له الطريق ورد وريحان\nونسيت معاه كل اللي كان",
        "لو طال غيابه عمري ما أنساه\nده القلب من يومه ماشي وراه",
        "",
    ]
)


def test_the_demo_sample_meets_every_decision():
    sifted = ghirbal.sift({key: [row[key] for row in DEMO_ROWS] for key in DEMO_ROWS[0]})
    assert all(sifted.counts[decision] for decision in load().meanings)
    assert len(sifted.assessment.repairs) == 4
    assert all(rows.any() for rows in sifted.assessment.flagged.values())


@pytest.mark.parametrize("name", ["drawn-backwards", "wrong-encoding"])
def test_repairs_before_it_judges(name):
    verdict = ghirbal.judge(DEMO[name])
    assert (verdict.decision, verdict.text) == ("kept", ghirbal.repair(DEMO[name]))
    assert verdict.signals == ghirbal.judge(verdict.text).signals
    assert default(DEMO[name], repair=False) != "kept"


@pytest.mark.parametrize(("length", "decision"), [(2000, "mojibake"), (2001, "kept")])
def test_mojibake_weighs_length(length, decision):
    assert default((NEWS + " \ufffd" * 10).ljust(length)) == decision


def test_nine_bad_characters_never_drop():
    assert default(NEWS + " \ufffd" * 9) == "kept"


@pytest.mark.parametrize(
    ("signal", "name"),
    [
        ("other_language_share", "persian"),
        ("catalog_evidence", "catalog-crusher"),
        ("stuffing", "stuffed-towns"),
        ("builtin_score", "translated-by-builtin"),
    ],
)
def test_a_value_at_its_threshold_drops_and_one_under_it_does_not(signal, name):
    ((rule, check),) = ((r, c) for r in load().rules for c in r.checks if c.signal == signal)
    value = ghirbal.judge(DEMO[name]).signals[signal]
    assert default(DEMO[name]) == default(DEMO[name], **{check.setting: value}) == rule.decision
    assert default(DEMO[name], **{check.setting: math.nextafter(value, math.inf)}) != rule.decision


@pytest.mark.parametrize(("words", "decision"), [(200, "kept"), (201, "garbled")])
def test_cadence(words, decision):
    assert default(document(words, 7), repair=False, **NO_SCORER) == decision


@pytest.mark.parametrize(
    "text",
    [
        DEMO["persian"],
        DEMO["persian"].replace("ی", "ي").replace("ک", "ك"),
        "کل ہم اپنے دوستوں کے ساتھ پرانے بازار گئے اور وہاں سے کچھ کتابیں خریدیں۔ دکاندار بہت مہربان تھا "
        "اور اس نے ہمیں چائے بھی پلائی۔",
        "پرون موږ له خپلو ملګرو سره زاړه بازار ته لاړو او له یوه کوچني پلورنځي څخه مو څو کتابونه واخیستل "
        "چې ډېر ښه وو.",
        "دوێنێ لەگەڵ هاوڕێکانم چووینە بازاڕی کۆنی شار و لە کتێبخانەیەکی بچووک چەند کتێبێکمان کڕی کە زۆر "
        "باش بوون و پاشان گەڕاینەوە بۆ ماڵەوە.",
    ],
)
def test_other_languages(text):
    assert default(text) == "other_language"


@pytest.mark.parametrize(
    "text",
    [
        "چان اكو واحد گاعد يم الباب، گلتله شبيك ما تفوت؟ گال آني أنتظر أخوي من الصبح وما اجه، وچنت أريد "
        "أروح وياه للسوگ نشتري پرده وچاي للبيت.",
        "البارح مشيت ڤالسوق مع خويا باش نشريو شي حوايج ديال العيد، ولكن ڭالينا مول الحانوت بلي السلعة "
        "مازال ما وصلاتش وخاصنا نرجعو من بعد.",
        NEWS.replace("ي", "ی").replace("ك", "ک"),
        f"{NEWS} وأنشد: از در درآمدی و من از خود به در شدم",
    ],
)
def test_dialects_other_keyboards_and_quotations_are_arabic(text):
    assert default(text) == "kept"


@pytest.mark.parametrize("text", NATIVE_INDUSTRY)
def test_native_text_about_factories_and_china_is_not_a_catalog(text):
    assert (default(text), card(text)) == ("kept", "kept")


def test_a_translated_page_on_any_product_is_a_catalog():
    text = (
        "تم تصميم حقائب الظهر الخاصة بنا من قماش النايلون عالي الجودة، مما يجعلها خفيفة الوزن وسهلة "
        "التنظيف. سواء كنت تبحث عن المتانة أو الأناقة، يمكن أن توفر لك هذه المنتجات خيارات تخصيص متنوعة "
        "لتلبية احتياجاتك الخاصة."
    )
    assert default(text) == "catalog_mt"


@pytest.mark.parametrize(
    "text",
    [
        DEMO["stuffed-towns"],
        DEMO["tag-cloud"],
        "الرئيسية | من نحن | خدماتنا | المدونة | الأسئلة الشائعة | اتصل بنا | تسجيل الدخول | سياسة "
        "الخصوصية | الشروط والأحكام | خريطة الموقع | عن الشركة | جميع الحقوق محفوظة",
        "هذه هي الجملة التي لا تنتهي أبدا في هذه الصفحة " * 40,
    ],
)
def test_garbled(text):
    assert default(text) == "garbled"


@pytest.mark.parametrize(
    "text",
    [
        DEMO["football-lineup"],
        DEMO["review-egyptian"],
        SONG,
        "استقبل صاحب السمو الشيخ سالم بن راشد بن حمد حاكم الإمارة في قصره سمو الشيخ حمد بن سالم بن راشد "
        "ولي العهد وسمو الشيخ راشد بن سالم بن راشد نائب الحاكم ومعالي الشيخ ماجد بن حمد بن راشد رئيس "
        "الديوان.",
        "صَبْرٌ جَمِيلٌ، قَلْبٌ سَلِيمٌ، لِسَانٌ صَادِقٌ، عَمَلٌ صَالِحٌ، رِزْقٌ حَلَالٌ، جَارٌ كَرِيمٌ، "
        "صَدِيقٌ وَفِيٌّ، عِلْمٌ نَافِعٌ، عَيْشٌ هَنِيءٌ، خَاتِمَةٌ حَسَنَةٌ.",
    ],
)
def test_names_dialect_refrains_and_vocalised_text_are_not_garbled(text):
    assert default(text) == "kept"


def test_a_short_item_may_repeat_its_summary_and_a_template_may_not():
    summary = (
        "ارتفعت صادرات ميناء الشمال خلال الربع الأول من 2024 بنسبة 12 بالمئة، مدفوعة بزيادة شحنات الأسمدة "
        "والحمضيات والرخام المتجهة نحو أسواق شرق أفريقيا وجنوب أوروبا"
    )
    item = f"{summary}\n{summary}، وهي النسبة التي توقعتها غرفة التجارة مطلع العام بعد توسعة رصيف الحاويات."
    assert default(item, **NO_SCORER) == "kept"
    towns = ["الرياض", "جدة", "الدمام", "تبوك", "حائل", "نجران", "ينبع", "الجبيل"]
    lines = (f"هل تعلم أن سعر كيلو الطماطم الذي يباع في أسواق {t} {n} ريال" for n, t in enumerate(towns, 3))
    assert default("\n".join(lines), **NO_SCORER) == "garbled"


def test_a_partly_vocalised_translation_is_not_rescued():
    text = DEMO["translated-by-builtin"].replace("يمكن", "يُمكّن").replace("صعبا", "صعبًا")
    assert (card(text, 0.9), default(text, 0.9)) == ("kept_classical", "translated")
    evidence = ghirbal.judge(text).signals["classical_evidence"]
    assert default(text, rescue_evidence=evidence) == "kept_classical"
    assert default(text, rescue_evidence=math.nextafter(evidence, 1)) == "translated"


def test_lightly_and_fully_vocalised_native_text_still_is():
    light = DEMO["essay-grandmother"].replace("جدتي", "جَدّتي").replace("تحدثنا", "تُحدِّثنا")
    assert default(light, 0.9) == default(DEMO["classical-advice"], 0.9) == "kept_classical"


def test_either_score_drops_and_a_null_one_says_nothing():
    texts = [NEWS, NEWS, DEMO["translated-by-builtin"], "قصير"]
    sifted = ghirbal.sift({"text": texts, "mmbert_translated_score": [None, 0.1, 0.0, 0.9]})
    assert sifted.decisions.to_pylist() == ["kept", "translated", "translated", "too_little_arabic"]
    flagged = {source: rows.nonzero()[0].tolist() for source, rows in sifted.assessment.flagged.items()}
    assert flagged == {"score_column": [1], "builtin": [2]}
    assert default(texts[2], **NO_SCORER) == "kept"


def test_a_book_is_not_dropped_for_being_long():
    native = [text for name, text in DEMO.items() if name.startswith(("news", "essay", "review"))]
    assert default("\n".join([*native, *NATIVE_INDUSTRY[1:]] * 300) + " \ufffd" * 50) == "kept"
