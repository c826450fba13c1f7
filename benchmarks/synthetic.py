"""Synthetic spam of the kinds that the reference corpus has few of, made from its real text."""

import random
import re

from ghirbal.filter.wordlists import STOPWORDS

TOWNS = (
    "الرياض جدة مكة الدمام الخبر الطائف تبوك أبها حائل القصيم نجران جازان ينبع الجبيل القطيف الأحساء القاهرة "
    "الجيزة الإسكندرية طنطا المنصورة أسيوط دبي الشارقة عجمان حولي الجهراء إربد الزرقاء وهران فاس مراكش صفاقس"
)
BUTTONS = ("الحصول على السعر", "دردشة على الإنترنت", "احصل على السعر", "اتصل بالمورد", "اقرأ أكثر", "")
CHEMICALS = ("Paracetamol", "CAS 103-90-2", "HCl", "sodium benzoate", "Amoxicillin", "pH", "USP", "mg/ml")
_FUNCTION_WORD = re.compile(f"[وف]?(?:{re.sub('[اأإآ]', '[اأإآ]', '|'.join(STOPWORDS.split()))})")


def garbled(prose, each, seed=0):
    """Pairs of a kind and a page, with words drawn from the documents in `prose`."""
    chance = random.Random(seed)
    for _ in range(each):
        words = re.findall("[ء-ي]+", " ".join(chance.sample(prose, 4)))
        content = [not _FUNCTION_WORD.fullmatch(word) and len(word) > 2 for word in words]
        tags = [word for word, wanted in zip(words, content, strict=True) if wanted]
        phrases = [" ".join(words[i : i + 2]) for i in range(len(words) - 1) if all(content[i : i + 2])]
        size, join = chance.randint(15, 75), chance.choice((" ", "، ", " | ", "\n", " - ")).join
        yield "tag cloud", join(chance.choices(tags, k=2 * size))
        yield "menu", join(chance.choices(phrases, k=size))
        lead = " ".join(chance.choices(phrases, k=chance.randint(1, 2))) + chance.choice((" في ", " ب", " "))
        yield "a phrase over towns", join(lead + town for town in chance.sample(TOWNS.split(), 20))
        key = chance.choice(phrases)
        variants = (chance.choice((f"{key} {x}", f"{x} {key}", f"{key} في {x}")) for x in tags[:size])
        yield "variants of a keyword", join(variants)


def stitched(articles, count, seed=0):
    """The older crusher spam: cut-off snippets of real catalog pages, with dates, ellipses and buttons."""
    chance = random.Random(seed)
    for _ in range(count):
        snippets = []
        for article in chance.sample(articles, chance.randint(3, 12)):
            title, _, body = article.partition("\n")
            words = body.split()
            start = chance.randrange(max(len(words) - 30, 1))
            date = chance.choice(("", f"{chance.randint(1, 28)} آذار {chance.randint(2012, 2021)} · "))
            snippets.append(
                f"{title}\n{date}{' '.join(words[start : start + 30])} ... {chance.choice(BUTTONS)}"
            )
        yield "\n".join(snippets)


def with_chemicals(text, chance):
    """`text` with a Latin technical term after about every eighth word."""
    return " ".join(
        f"{w} {chance.choice(CHEMICALS)}" if chance.random() < 1 / 8 else w for w in text.split(" ")
    )
