"""Model-written web pages, as a crawler's text has them."""

import random

from support.files import write
from support.filtering import DEMO

HEAD = ["الرئيسية", "أخبار البلد", "اقتصاد", "رياضة", "ثقافة", "اتصل بنا", "تسجيل الدخول"]
FOOT = [
    *("شارك الخبر", "فيسبوك", "تويتر", "الأكثر قراءة"),
    *("افتتاح معرض الكتاب في العاصمة بمشاركة عربية واسعة", "3 مارس 2024"),
    *("ارتفاع أسعار الخضار مع بداية موسم الأمطار", "2 مارس 2024"),
    *("المنتخب يبدأ معسكره استعدادا لتصفيات كأس آسيا", "1 مارس 2024"),
    *("سياسة الخصوصية", "جميع الحقوق محفوظة © 2024 صوت الساحل"),
]
TITLE = "توسعة ميناء الصيد تنتهي قبل الصيف"
VERSE = [
    "سألت النخل عن أهلي فمالا",
    "وأطرق ثم لم يحر السؤالا",
    "وكنت إذا مررت به صغيرا",
    "أمد يدي فيملؤها ظلالا",
    "فما للدار قد سكتت وكانت",
    "تفيض على مجاورها جمالا",
    "مضوا والباب مفتوح كأني",
    "أراهم يعقدون به الرحالا",
]
RECIPE = [
    "هذه شوربة تعدها أمي في ليالي الشتاء، وهي لا تحتاج إلى أكثر من نصف ساعة إذا نقعت العدس من الصباح.",
    *("المقادير:", "كوب عدس أحمر", "بصلة كبيرة", "جزرتان", "ملعقة كمون", "ملح", "طريقة التحضير:"),
    "يغسل العدس ثم يسلق مع البصل والجزر حتى ينضج، وبعد ذلك يطحن ويعاد إلى النار ويضاف إليه الكمون.",
]
DIALOGUE = [
    "دخل الفتى على جده وهو يصلح شبكة الصيد، فجلس إلى جانبه ولم يتكلم حتى رفع الشيخ رأسه ونظر إليه.",
    *("- أين كنت؟", "- عند البحر.", "- وحدك؟", "- نعم.", "- لا تعد إلى ذلك."),
    "ثم عاد إلى شبكته كأن شيئا لم يكن، وبقي الفتى ينظر إلى يديه حتى غابت الشمس.",
]
CODE = [
    "نكتب في هذا الدرس دالة تجمع الأعداد التي في القائمة، ثم نطبع النتيجة لنتأكد من أنها صحيحة:",
    *(
        "def total(numbers):",
        "    result = 0",
        "    for number in numbers:",
        "        result += number",
        "    return result",
    ),
    "لاحظ أن المتغير يبدأ من الصفر، ولذلك تعيد الدالة صفرا إذا كانت القائمة فارغة.",
]
HADITH = [
    "بسم الله الرحمن الرحيم",
    "حدثنا أحمد بن سعيد، قال: حدثنا يحيى، عن أبيه، قال:",
    "كان شيخنا إذا جلس للدرس بدأ بأصغر الطلبة فسأله عما حفظ، ثم لا يزال يرتقي حتى يبلغ أكبرهم.",
    "والله أعلم.",
]
_WORDS = " ".join(DEMO[name] for name in ("news-port", "news-quarry", "essay-grandmother")).split()


def article(number):
    """Two paragraphs of prose that no other number has."""
    chance = random.Random(number)
    starts = [[chance.randrange(len(_WORDS) - 4) for _ in range(12)] for _ in range(2)]
    return [
        " ".join(word for at in some for word in _WORDS[at : at + 4]).strip(".،") + "." for some in starts
    ]


def page(body, title=TITLE):
    return "\n".join([f"{title} - صوت الساحل", *HEAD, title, "4 مارس 2024", *body, *FOOT])


def crawl(count, host="news.example.com"):
    return [{"url": f"https://{host}/story/{n}", "text": page(article(n))} for n in range(count)]


LISTING = "\n".join(["أخبار البلد - صوت الساحل", *HEAD, *FOOT[4:10], "الصفحة التالية", *FOOT[10:]])


def reference_folder(folder):
    """As docs/models.md describes it."""
    for site in "abcdef":
        main = [len(HEAD) + 1, len(HEAD) + 3, len(HEAD) + 4]
        rows = [row | {"main": main} for row in crawl(3)] + [{"url": "", "text": LISTING, "main": []}]
        write(folder / "web" / f"{site}.jsonl.gz", rows)
        texts = ["\n".join([TITLE, *article(n)]) for n in range(3)]
        write(
            folder / "corpus" / f"{site}.jsonl.gz",
            [{"source": site, "label": "native", "text": t} for t in texts],
        )
