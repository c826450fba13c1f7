"""Model-written sentences, the ways to damage them, and a strategy that mixes it all up."""

import re

from arabic_reshaper import ArabicReshaper
from bidi import get_display
from hypothesis import strategies as st

from ghirbal.damage import RULES
from ghirbal.damage.engine import SIGNS

SENTENCES = (
    "افتتحت الوزارة مستشفى جديدا في شمال العاصمة.",
    "قال المدير إن الإنتاج ارتفع خلال الأشهر الثلاثة الأخيرة",
    "وصل عبد الله إلى المطار (قبل الموعد) بساعتين",
    "بلغت نسبة النجاح 87.5% في امتحان 2024-06-15 لهذا العام",
    "نكتب أدوات المعالجة بلغة Python 3.12 منذ سنوات، ونختبرها كل يوم.",
    "صدر القرار رقم ٤٧٥ في «الجريدة الرسمية» أمس",
    "ذَهَبَ الوَلَدُ إِلَى المَدْرَسَةِ مُبَكِّرًا",
    "امبارح رحنا السوق واشترينا حاجات كتير للبيت",
)

reshape = ArabicReshaper({"delete_harakat": False}).reshape


def misread(text, written, read):
    """As a browser does it: a byte that the page lacks becomes a C1 control."""
    return "".join(
        bytes([byte]).decode(read, "ignore") or chr(byte) for byte in text.encode(written, "replace")
    )


def swap_lam_alef(text):
    return re.sub("(ل)([اأإآ])", r"\2\1", text)


def reverse_words(text):
    return " ".join(reversed(text.split(" ")))


DAMAGES = (
    str,
    reshape,
    get_display,
    lambda text: text[::-1],
    reverse_words,
    swap_lam_alef,
    lambda text: text.replace(" ", "", 3),
    lambda text: f"\u202b{text}\u202c",
    lambda text: misread(text, "utf-8", "cp1256"),
    lambda text: misread(text, "utf-8", "cp1252"),
    lambda text: misread(text, "cp1256", "cp1251"),
    lambda text: misread(text, "cp1256", "latin-1"),
)


@st.composite
def _damaged(draw):
    words = draw(st.sampled_from([*SENTENCES, *(rule.example for rule in RULES.values())])).split(" ")
    text = " ".join(words[draw(st.integers(0, 3)) :]) if draw(st.booleans()) else " ".join(words)
    for damage in draw(st.lists(st.sampled_from(DAMAGES), max_size=3)):
        text = damage(text)
    return text


@st.composite
def _sign(draw):
    sign = draw(st.sampled_from(SIGNS))
    return "".join(draw(st.sampled_from(sorted(chars))) for chars in (*sign.before, sign.anchor, *sign.after))


_AWKWARD = " \n\n\t\r\x0c\x00\x1b\x85.،()[]«»\"'<>%1a"
_AWKWARD += "\u064e\u0651\u0640\u200c\u200d\u200f\ufeff\ufdf2\ud800\U0001f600"
texts = st.lists(
    st.one_of(
        _damaged(),
        _damaged(),
        _sign(),
        st.text(st.sampled_from(_AWKWARD), min_size=1, max_size=3),
        st.text(st.characters(min_codepoint=0x600, max_codepoint=0x6FF), max_size=6),
        st.text(st.characters(min_codepoint=0xFB50, max_codepoint=0xFEFF), max_size=6),
        st.text(max_size=3),
    ),
    max_size=6,
).map("".join)
