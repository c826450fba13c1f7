"""Model-written sentences, and the same after the usual recipe."""

import arabic_reshaper
from bidi import get_display

GOOD = "تحدث الضيوف عن مستقبل الطاقة الشمسية"
OTHER = "انتهت الجلسة الأخيرة قبل غروب الشمس"
HERITAGE = (
    "قال تعالى \N{ORNATE RIGHT PARENTHESIS}الْحَمْدُ لِلَّهِ رَبِّ الْعَالَمِينَ\N{ORNATE LEFT PARENTHESIS} "
    "وقال النبي \ufdfa ثم شرحه المؤلف \ufd40"
)


def shaped(text):
    return arabic_reshaper.reshape(text)


def visual(text):
    return get_display(shaped(text))
